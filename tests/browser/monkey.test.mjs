// Seeded random clicks, keys, drags and seeks on the app. MONKEY_STEPS and MONKEY_SEED ask for a longer or another walk.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { cluster, exec, ready, start } from "./harness.mjs";

const [steps, seed] = [Number(process.env.MONKEY_STEPS ?? 300), Number(process.env.MONKEY_SEED ?? 1)];
/** A walk this long has usually wrecked its cluster, so the next starts in a fresh profile. */
const WALK = 500;

const KEYS = "Tab Shift+Tab Enter Space Escape ArrowLeft ArrowRight ArrowUp ArrowDown PageUp PageDown Home End Backspace a 7".split(" ");
const VALUES = ["", " ", "0", "-1", "3", "12", "1e9", "n2", "a:b", "it's", "環😀", "<b>x</b>", "30s", "Datacenter: x"];
const LINES = [
  "crash all",
  "start all",
  "start n1",
  "add &",
  "nodetool -h n2 decommission --force",
  "nodetool assassinate n3",
  "nodetool repair",
  "partition n1 n2",
  "heal",
  "run 40s",
  "skip 11d",
  "check",
  "TRACING ON",
  "CONSISTENCY ALL",
  "DROP TABLE users;",
  "DROP KEYSPACE demo;",
  "TRUNCATE users;",
  "ALTER TABLE users DROP city;",
  'CREATE TABLE "環" (a int, b text, c timeuuid, d map<int, text>, PRIMARY KEY ((a, b), c));',
  "fill rows=200",
  "SELECT * FROM users;",
  "DELETE FROM users WHERE login = 'alice' IF EXISTS;",
  "COPY users TO 'out.csv';",
  "SELECT 'never closed",
];
const SIZES = [[1440, 900], [1440, 900], [768, 1024], [390, 844]];

const browser = await start();
after(() => browser.stop());

/** Numbers from 0 up to 1, by Lehmer's generator. */
function randomFrom(seed) {
  let state = (seed * 2654435761) % 2147483647 || 1;
  return () => (state = (state * 48271) % 2147483647) / 2147483647;
}

/** Runs in the page: brings one of the matching controls into view, and tells where and what it is. */
function aim(element, [selector, draw]) {
  const within = element.shadowRoot.querySelector("dialog:modal") ?? element.shadowRoot;
  const leavesThePage = (control) => control.href && !control.getAttribute("href").startsWith("#");
  const controls = [...within.querySelectorAll(selector)].filter((one) => !one.disabled && one.checkVisibility() && !leavesThePage(one));
  const control = controls[Math.floor(draw * controls.length)];
  control?.scrollIntoView({ block: "nearest", inline: "nearest" });
  const { x, y, width, height } = control?.getBoundingClientRect() ?? {};
  return control && { x, y, width, height, name: (control.ariaLabel ?? control.textContent).slice(0, 40) };
}

/** Each does one thing, and says what, or does nothing if there is no such control. The likelier ones stand twice or more. */
function moves(page, random) {
  const pick = (choices) => choices[Math.floor(random() * choices.length)];
  const inside = ({ x, y, width, height }) => [x + width * random(), y + height * random()];
  const on = (selector, act) => async () => {
    const found = await cluster(page).evaluate(aim, [selector, random()]);
    return found && `${(await act(found)) ?? "click"}: ${found.name}`;
  };
  const press = ({ x, y, width, height }) => page.mouse.click(x + width / 2, y + height / 2);
  const type = (texts) => async (field) => {
    const text = pick(texts);
    await press(field);
    await page.keyboard.press("Control+a");
    await page.keyboard.insertText(text);
    await page.keyboard.press("Control+Enter");
    return `type ${text}`;
  };
  const key = async () => {
    const key = pick(KEYS);
    await page.keyboard.press(key);
    return key;
  };
  const drag = async (area) => {
    await page.mouse.move(...inside(area));
    await page.mouse.down();
    await page.mouse.move(...inside(area), { steps: 3 });
    await page.mouse.up();
    return "drag";
  };
  const click = on("button, summary, a[href], select, input[type=checkbox], input[type=radio], [tabindex]", press);
  const choose = on(".menu .items button", press);
  const [seek, poke] = [on("input[type=range]", drag), on("canvas, svg:not(.icon)", (area) => page.mouse.click(...inside(area)))];
  const fields = "input:not([type=range], [type=file], [type=checkbox], [type=radio]), textarea";
  // Seeks only ever go back, so without this a walk would stay in the run's first second.
  const wait = () => exec(page, "run 12s").then(() => "run 12s");
  const others = [wait, poke, on("canvas", drag), on(fields, type(VALUES)), on("textarea", type(LINES))];
  return [...Array(9).fill(click), ...Array(6).fill(choose), ...Array(4).fill(key), seek, seek, ...others];
}

for (let walk = 0; walk * WALK < steps; walk++) {
  test(`walk ${seed + walk} causes no trap and no console error`, async () => {
    const random = randomFrom(seed + walk);
    const [width, height] = SIZES[walk % SIZES.length];
    const { page, errors } = await browser.app({ viewport: { width, height } });
    // With a listener, the browser's own dialog stays shut.
    page.on("filechooser", () => {});
    const [choices, done] = [moves(page, random), []];
    while (done.length < Math.min(WALK, steps - walk * WALK)) {
      const did = await choices[Math.floor(random() * choices.length)]();
      if (did) done.push(did);
      const failures = await page.locator(".notice[role=alert] p").allInnerTexts();
      assert.deepEqual([...errors, ...failures], [], `${errors} ${failures} after:\n${done.slice(-25).join("\n")}`);
    }
    await page.reload();
    await ready(page);
    assert.deepEqual(errors, []);
    await page.close();
  });
}
