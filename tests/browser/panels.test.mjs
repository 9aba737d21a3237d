// The stage's tools, the forms and the panels, by pointer, touch and keyboard.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";
import axe from "axe-core";
import { button, exec, node, start } from "./harness.mjs";

/** @typedef {import("./harness.mjs").Page} Page */

const browser = await start();
after(() => browser.stop());

const TABS = ["Request", "Replicas", "Levels", "Gossip", "Ownership", "Hints", "Repair", "Clients", "Latency", "History"];
const RING = readFileSync("tests/tools/recordings/nodetool.txt", "utf8").split(">>> nodetool ring depot\n")[1].split(">>>")[0];

/** @param {import("playwright-core").BrowserContextOptions} [options] */
async function paused(options) {
  const opened = await browser.app(options);
  await button(opened.page, "Pause").click();
  await button(opened.page, "Play").waitFor();
  return opened;
}

/**
 * Waits for a line in the console.
 * @param {Page} page
 * @param {string | RegExp} line
 */
const ran = (page, line) => page.getByRole("log").getByText(line).first().waitFor();

/**
 * @param {Page} page
 * @param {string} menu
 * @param {string} item
 */
async function pick(page, menu, item) {
  await button(page, menu).click();
  await button(page, item).click();
}

test("a message is opened from the diagram by keyboard and from the stage by touch, and dropped", async () => {
  const { page, errors } = await paused({ hasTouch: true });
  await exec(page, "UPDATE users SET city = 'Oslo' WHERE login = 'alice';\nrun 1s");
  const name = /^MUTATION_REQ from (?!n3)n\d to n3/;
  const card = page.getByRole("region", { name: "Message" });
  await page.locator(".arrows").getByRole("button", { name }).press("Enter");
  await card.getByText("alice: city = Oslo").waitFor();
  await page.keyboard.press("Escape");
  await card.waitFor({ state: "detached" });

  await page.locator(".stage").getByRole("button", { name }).tap();
  await button(page, "Drop it").tap();
  await ran(page, /drop MUTATION_REQ from n\d to n3/);
  await button(page, "Go on").tap();
  await page.getByText("nothing reaches n3").waitFor();
  assert.notEqual(await page.locator("canvas").first().getAttribute("style"), null, "the ring is still painted");
  assert.deepEqual(errors, []);
  await page.close();
});

test("a partition is drawn with the pointer or chosen by keyboard, and a rack is failed by its name", async () => {
  const { page, errors } = await paused();
  await button(page, "Draw a partition").click();
  await page.getByText("Draw a line between nodes").waitFor();
  const seat = /** @type {{x: number, y: number, width: number, height: number}} */ (await node(page, "n1").boundingBox());
  await page.mouse.move(seat.x, seat.y + seat.height + 8);
  await page.mouse.down();
  await page.mouse.move(seat.x + 200, seat.y + seat.height + 8, { steps: 5 });
  await page.mouse.up();
  await ran(page, "partition n1 n4");

  await button(page, "Draw a partition").click();
  await page.locator(".cutting").click({ position: { x: 300, y: 10 } });
  await page.keyboard.press("Escape");
  await page.locator(".cutting").waitFor({ state: "detached" });

  await button(page, "Draw a partition").press("Enter");
  await node(page, "n4").press("ArrowRight");
  await page.keyboard.press("Enter");
  await button(page, "Cut the network").press("Enter");
  await ran(page, "partition n5");

  await button(page, "Cause a fault in rack3").click();
  await page.getByRole("dialog").getByText("poweroff rack3").waitFor();
  await button(page, "Do it").click();
  await page.getByRole("button", { name: /^n6, down/ }).waitFor();
  assert.deepEqual(errors, []);
  await page.close();
});

test("the builder makes a shape, and the console a pasted ring", async () => {
  const { page, errors } = await paused();
  await pick(page, "Cluster", "Build a cluster…");
  await page.getByLabel("Or paste").fill("Datacenter: a\nUN 10.0.0.1 <img src=x>");
  await page.getByText("Line 2: ").waitFor();
  await page.getByLabel("Or paste").fill("");
  await page.getByLabel("Datacenters").fill("2");
  await page.getByText("12 nodes in 2 datacenters").waitFor();
  await page.keyboard.press("Enter");
  await node(page, "n12").waitFor();

  await page.getByLabel("Console input").fill(RING.trim());
  await page.keyboard.press("Enter");
  await page.getByText("3 nodes in one datacenter").waitFor();
  assert.match((await exec(page, "nodetool ring"))[0].text, /-9108466708986291185/);
  assert.deepEqual(errors, []);
  await page.close();
});

test("the saved picture has the theme's background and the ring on it", async () => {
  const { page } = await paused();
  const download = page.waitForEvent("download");
  await pick(page, "Cluster", "Save the stage as a picture");
  const bytes = readFileSync(await (await download).path());
  const [width, corner, band] = await page.evaluate(async (text) => {
    const image = await createImageBitmap(new Blob([Uint8Array.from(atob(text), (c) => c.charCodeAt(0))]));
    const context = /** @type {OffscreenCanvasRenderingContext2D} */ (new OffscreenCanvas(1800, 1800).getContext("2d"));
    context.drawImage(image, 0, 0);
    return [image.width, ...[[2, 2], [1000, 115]].map(([x, y]) => context.getImageData(x, y, 1, 1).data.join())];
  }, bytes.toString("base64"));
  assert.deepEqual([width, corner], [1800, "17,22,35,255"]);
  assert.notEqual(band, corner);
  await page.close();
});

/**
 * @param {Page} page
 * @param {string} state
 * @param {string} [within] a selector for the part that has changed
 */
async function inspect(page, state, within) {
  const scope = within ? JSON.stringify({ fromShadowDom: ["ringside-cluster", within] }) : "document";
  const { violations } = /** @type {import("axe-core").AxeResults} */ (await page.evaluate(`axe.run(${scope})`));
  const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
  assert.deepEqual(serious.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`)), [], state);
  const wide = await page.locator(".top, .transport, .panel > *, dialog .content").evaluateAll((parts) =>
    parts.filter((part) => part.scrollWidth > part.clientWidth + 1).map((part) => part.className),
  );
  assert.deepEqual([await page.evaluate(() => document.documentElement.scrollWidth), wide], [page.viewportSize()?.width, []], state);
}

const STORY = `ALTER TABLE users WITH compaction = {'class': 'STRATEGY'};
traffic users rate=20 reads=50 keys=20 consistency=ONE token_aware=false
nodetool -h all disablehandoff
lose MUTATION_REQ to n1 n2
run 8s
heal
run 3s
nodetool -h all enablehandoff
nodetool -h n1 repair
crash n4
run 24s
UPDATE users SET city = 'Oslo' WHERE login = 'alice' IF EXISTS;`;

for (const [width, colorScheme, scene, strategy] of /** @type {const} */ ([
  [1440, "light", "", "SizeTiered"],
  [360, "dark", "Two datacenters", "Leveled"],
  [1100, "light", "12 nodes in four racks", "Unified"],
])) {
  test(`at ${width} px in ${colorScheme}, no panel, menu or dialog overflows or has a serious accessibility fault`, async () => {
    const { page, errors } = await paused({ viewport: { width, height: 900 }, colorScheme, reducedMotion: "reduce" });
    if (scene) await pick(page, "Cluster", scene);
    await exec(page, STORY.replace("STRATEGY", `${strategy}CompactionStrategy`));
    await page.evaluate(axe.source);
    await button(page, "Catch a message").click();
    await page.locator(".letter").waitFor();
    await inspect(page, "the page");
    await page.keyboard.press("Escape");

    for (const tab of TABS) {
      await button(page, tab).click();
      await page.getByRole("region", { name: tab, exact: true }).waitFor();
      assert.equal(await page.locator(".panel .empty").count(), 0, tab);
      await inspect(page, tab, ".panel");
    }
    await page.locator(".sstable").first().press("Enter");
    await page.locator(".opened").waitFor();
    await inspect(page, "an SSTable", ".inspector");

    for (const path of [["Faults"], ["Faults", "Choose any fault…"], ["Cluster", "Build a cluster…"], ["Share"], ["Share", "Embed"], ["What if"], ["Learn"]]) {
      for (const name of path) await button(page, name).click();
      const part = path.join() === "Faults" ? ".items" : "dialog[open]";
      await page.locator(`${part} button`).nth(1).waitFor();
      await inspect(page, path.join(), part);
      await page.keyboard.press("Escape");
      await page.locator(`${part} button, dialog .card`).first().waitFor({ state: "detached" });
    }
    await button(page, "Why?").last().click();
    await page.locator(".why").waitFor();
    await inspect(page, "why", ".why");
    assert.deepEqual(errors, []);
    await page.close();
  });
}

test("each panel is a view of its own, with no serious accessibility fault", async () => {
  const script = `cluster nodes=5 num_tokens=2
CREATE KEYSPACE k WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 3};
USE k;
CREATE TABLE users (login text PRIMARY KEY, city text);
${STORY.replace("STRATEGY", "TimeWindowCompactionStrategy")}`;
  const views = [...TABS.map((tab) => tab.toLowerCase()), "ring", "storage", "console"];
  const { page } = await browser.embed(`<ringside-cluster autoplay="false" view="${views.join(" ")}">${script}</ringside-cluster>`);
  for (const tab of TABS) await page.getByRole("region", { name: tab, exact: true }).waitFor();
  await page.evaluate(axe.source);
  await inspect(page, "the views");
  await page.close();
});
