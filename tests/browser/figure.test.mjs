// What an author can do with the element: steps, controls, events, colours and runnable blocks.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { button, cluster, node, ready, start } from "./harness.mjs";

/** @typedef {import("./harness.mjs").Page} Page */

const browser = await start();
after(() => browser.stop());

const TABLE = `CREATE KEYSPACE k WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 3};
  CREATE TABLE k.t (id text PRIMARY KEY, note text);`;

/** @param {Page} page */
const listen = (page) =>
  page.addInitScript(`
    window.heard = [];
    document.addEventListener("ringside-result", ({ detail }) => heard.push([detail.input, detail.rows]));
    document.addEventListener("ringside-step", ({ detail }) => heard.push(detail));`);

test("the set-up is hidden, the reader takes the steps, and the page hears of them", async () => {
  const { page, errors } = await browser.embed(
    `<ringside-cluster view="request console"><script type="text/plain">${TABLE}
      -- @step Write <b>it</b>.
      INSERT INTO k.t (id) VALUES ('a');
      -- @step Read it.
      SELECT id FROM k.t WHERE id = 'a';
    </script></ringside-cluster>`,
    listen,
  );
  const steps = page.getByRole("region", { name: "Steps" });
  await steps.getByText("Write <b>it</b>.").waitFor();
  assert.equal(await page.getByRole("log", { name: "Transcript" }).textContent(), "");
  await button(page, "Run").press("Enter");
  await button(page, "Next").waitFor();
  // The button has kept the focus.
  await page.keyboard.press("Enter");
  await page.getByRole("log", { name: "Transcript" }).getByText("(1 rows)").waitFor();
  await button(page, "Begin again").click();
  await button(page, "Run").waitFor();
  assert.deepEqual(await page.evaluate("heard"), [
    ["INSERT INTO k.t (id) VALUES ('a');", null],
    { number: 1, count: 2, text: "Write <b>it</b>.", ok: true },
    ["SELECT id FROM k.t WHERE id = 'a';", [["a"]]],
    { number: 2, count: 2, text: "Read it.", ok: true },
  ]);
  assert.deepEqual(errors, []);
  await page.close();
});

test("the author chooses the controls", async () => {
  const { page } = await browser.embed(`<ringside-cluster view="ring">${TABLE}</ringside-cluster>`);
  await ready(page);
  const shown = async (/** @type {string | undefined} */ controls) => {
    if (controls) await cluster(page).evaluate((element, controls) => element.setAttribute("controls", controls), controls);
    const names = ["Add node", "Crash", "Write", "Pause"];
    const counts = await Promise.all(names.map((name) => button(page, name).count()));
    return names.filter((_, index) => counts[index]);
  };
  assert.deepEqual(await shown(undefined), ["Add node", "Crash", "Write", "Pause"]);
  assert.deepEqual(await shown("nodes time"), ["Crash", "Pause"]);
  assert.deepEqual(await shown("add requests"), ["Add node", "Write"]);
  assert.deepEqual(await shown("none"), []);
  await page.close();
});

test("a figure without the ring has its own way to choose a node", async () => {
  const { page } = await browser.embed(`<ringside-cluster view="gossip"></ringside-cluster>`);
  await node(page, "n2").click();
  await page.getByRole("button", { name: "n2", pressed: true }).waitFor();
  await button(page, "Crash").click();
  await button(page, "n2, down").waitFor();
  await button(page, "Start").click();
  await button(page, "n2").waitFor();
  await page.close();
});

test("the page's theme and colours reach the canvas, even while paused", async () => {
  const { page } = await browser.embed(`<ringside-cluster view="ring" autoplay="false"></ringside-cluster>`);
  await ready(page);
  const painted = (/** @type {number[]} */ colour) =>
    page.waitForFunction((colour) => {
      const canvas = document.querySelector("ringside-cluster")?.shadowRoot?.querySelector("canvas");
      const pixels = canvas?.getContext("2d")?.getImageData(0, 0, canvas.width, canvas.height).data ?? [];
      return [...pixels].some((_, at) => at % 4 === 0 && colour.every((value, channel) => pixels[at + channel] === value));
    }, colour);
  const firstNode = async () => {
    const hex = await page.locator(".ringside").evaluate((root) => getComputedStyle(root).getPropertyValue("--hue0"));
    return (hex.match(/\w\w/g) ?? []).map((pair) => parseInt(pair, 16));
  };
  const dark = await firstNode();
  await painted(dark);
  await page.evaluate("document.body.dataset.theme = 'light'");
  assert.notDeepEqual(await firstNode(), dark);
  await painted(await firstNode());
  await page.evaluate("document.body.style.setProperty('--ringside-node-1', 'rgb(255 0 255)')");
  await painted([255, 0, 255]);
  await page.close();
});

test("a marked block runs on its cluster, also one that comes later", async () => {
  const { page, errors } = await browser.embed(
    `<pre id="first">-- @run\nexpect nodes = 3</pre>
    <ringside-cluster view="console" id="three"></ringside-cluster>
    <ringside-cluster view="console"><pre><code>cluster nodes=5</code></pre></ringside-cluster>
    <pre id="near">-- @run\nexpect nodes = 5</pre>
    <pre id="named"><code><span>-- @run three<br></span><span>expect nodes = 3<br></span></code></pre>
    <pre id="lost">-- @run four</pre>
    <pre>-- @running\nadd</pre>`,
    listen,
  );
  const run = async (/** @type {string} */ id) => {
    const runner = page.locator(`#${id} + ringside-run`);
    await runner.getByRole("button", { name: "Run" }).click();
    return runner.locator("pre").textContent();
  };
  assert.deepEqual([await run("first"), await run("near"), await run("named")], ["Done.", "Done.", "Done."]);
  assert.match(String(await run("lost")), /no <ringside-cluster id="four">/);
  assert.deepEqual([await page.locator("ringside-run").count(), await page.evaluate("heard.length")], [4, 3]);

  await page.evaluate(`near.remove(); document.body.insertAdjacentHTML("beforeend", "<div><pre id=late>-- @run\\nUSE &lt;i>;</pre></div>")`);
  assert.match(String(await run("late")), /SyntaxException/);
  assert.deepEqual([await page.locator("ringside-run").count(), errors], [4, []]);
  await page.close();
});
