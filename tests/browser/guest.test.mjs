// What the element promises the page that it is in.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { button, cluster, exec, keepMemories, node, ready, start } from "./harness.mjs";

/** @typedef {import("./harness.mjs").Cluster} Cluster */
/** @typedef {import("./harness.mjs").Page} Page */

const browser = await start();
after(() => browser.stop());

const TABLE = `CREATE KEYSPACE k WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 3};
  CREATE TABLE k.t (id text PRIMARY KEY, note text);`;
const FAR = "<br>".repeat(150);

/** @param {Page} page */
const heights = (page) => page.locator("ringside-cluster").evaluateAll((all) => all.map((one) => one.clientHeight));

/** Lets some frames go by, without asking for any through the counted function. @param {Page} page */
const frames = (page) => page.evaluate("(async () => { for (let n = 0; n < 12; n++) await new Promise(uncounted); })()");

/** @param {Page} page */
const countWork = (page) =>
  page.addInitScript(`
    window.work = 0;
    window.uncounted = requestAnimationFrame.bind(window);
    for (const name of ["requestAnimationFrame", "setTimeout", "setInterval", "queueMicrotask"]) {
      const schedule = window[name].bind(window);
      window[name] = (...input) => (work++, schedule(...input));
    }`);

/** @param {Page} page */
async function isIdle(page) {
  const before = await page.evaluate("work");
  await frames(page);
  return before === (await page.evaluate("work"));
}

for (const width of [360, 600, 1200]) {
  test(`at ${width} px each view has its height before it loads, keeps it, and fits in it`, async () => {
    const views = ["ring", "request", "storage", "gossip", "console", "ring request console", "full"];
    const scripts = [TABLE, `${TABLE}\n-- @step Go.\nstop n1`];
    const body = views.flatMap((view) =>
      scripts.map((script) => `<ringside-cluster view="${view}" autoplay="false">${script}</ringside-cluster>`),
    );
    let release = () => {};
    const held = new Promise((resolve) => (release = () => resolve(null)));
    const { page, errors } = await browser.embed(body.join(""), async (page) => {
      await page.setViewportSize({ width: width + 16, height: 900 });
      await page.route("**/*.wasm", (route) => held.then(() => route.continue()));
    });
    const reserved = await heights(page);
    release();
    for (const index of body.keys()) await exec(page, "INSERT INTO k.t (id) VALUES ('a');", index);
    assert.deepEqual(await heights(page), reserved);
    assert.ok(Math.min(...reserved) >= 250, String(reserved));
    const spilling = await page.locator(".ringside").evaluateAll((roots) =>
      roots.flatMap((root, index) => (root.scrollHeight > root.clientHeight || root.scrollWidth > root.clientWidth ? [index] : [])),
    );
    assert.deepEqual({ spilling, errors }, { spilling: [], errors: [] });
    await page.close();
  });
}

test("it loads when near, and does no work while paused or off screen", async () => {
  /** @type {string[]} */
  const fetched = [];
  const { page } = await browser.embed(`${FAR}<ringside-cluster view="ring"></ringside-cluster>`, async (page) => {
    page.on("request", (request) => request.resourceType() === "fetch" && fetched.push(request.url()));
    await countWork(page);
  });
  await frames(page);
  assert.deepEqual(fetched, []);

  await cluster(page).scrollIntoViewIfNeeded();
  await node(page, "n3").waitFor();
  assert.equal(await isIdle(page), false);

  await page.evaluate("scrollTo(0, 0)");
  await frames(page);
  const clock = await page.locator(".clock").textContent();
  assert.deepEqual([await isIdle(page), await page.locator(".clock").textContent()], [true, clock]);

  await button(page, "Pause").click();
  await button(page, "Play").waitFor();
  // What was fading takes a moment to go.
  for (let tries = 0; !(await isIdle(page)); tries++) assert.ok(tries < 30, "still working while paused");
  await page.close();
});

test("it leaves the page's address, storage, focus, scrolling, keys and downloads alone", async () => {
  const script = `${TABLE} COPY k.t TO 'rows.csv';`;
  const { page, errors } = await browser.embed(`<input>${FAR}<ringside-cluster>${script}</ringside-cluster>`, (page) =>
    page.addInitScript(`
      window.touched = [];
      for (const name of ["localStorage", "sessionStorage", "indexedDB"]) {
        Object.defineProperty(window, name, { get: () => void touched.push(name) });
      }
      URL.createObjectURL = () => void touched.push("download");`),
  );
  const state = () =>
    page.evaluate("({ address: location.href, pages: history.length, scrollY, focus: document.activeElement.localName, touched })");
  await page.locator("body > input").focus();
  const before = await state();
  await exec(page, "add\nnodetool status");
  await cluster(page).evaluate((/** @type {Cluster} */ element) => element.link());
  await page.keyboard.type("p s ");
  assert.deepEqual([await state(), await page.locator("body > input").inputValue()], [before, "p s "]);

  await button(page, "Add node").click();
  await button(page, "Share").click();
  await page.getByRole("dialog").waitFor();
  assert.deepEqual(await page.evaluate("[location.hash, touched, document.cookie]"), ["", [], ""]);
  assert.deepEqual(errors, []);
  await page.close();
});

test("an element survives a move, and 200 that come and go do not grow the page", async () => {
  const { page, errors } = await browser.embed("<main></main>", keepMemories);
  const devtools = await page.context().newCDPSession(page);
  const churn = async (/** @type {number} */ rounds) => {
    const status = await page.evaluate(async (rounds) => {
      let text = "";
      for (let round = 0; round < rounds; round++) {
        const element = document.createElement("ringside-cluster");
        element.setAttribute("view", "ring console");
        document.body.append(element);
        await element.exec("stop n3");
        document.querySelector("main")?.append(element);
        text = (await element.exec("nodetool status"))[0].text;
        await new Promise(requestAnimationFrame);
        element.remove();
      }
      await new Promise(requestAnimationFrame);
      return text;
    }, rounds);
    assert.match(status, /DN +127\.0\.0\.3/);
    for (let round = 0; round < 3; round++) await page.requestGC();
    const { nodes, jsEventListeners } = await devtools.send("Memory.getDOMCounters");
    const instances = await page.evaluate("(memories = memories.filter((memory) => memory.deref())).length");
    return { instances: Number(instances), nodes, jsEventListeners, heap: (await devtools.send("Runtime.getHeapUsage")).usedSize };
  };
  const [before, later] = [await churn(10), await churn(200)];
  const figures = JSON.stringify({ before, later });
  // The browser itself may hold on to the last one.
  assert.ok(later.instances <= 1 && later.nodes - before.nodes < 200 && later.jsEventListeners - before.jsEventListeners < 100, figures);
  assert.ok(later.heap - before.heap < 1_000_000, figures);
  assert.deepEqual(errors, []);
  await page.close();
});

test("a file that is missing is named in the element, which can then try again", async () => {
  const body = `<ringside-cluster view="ring"></ringside-cluster><ringside-cluster src="${browser.address}gone.cql"></ringside-cluster>`;
  const { page } = await browser.embed(body, (page) => page.route("**/*.wasm", (route) => route.abort()));
  await cluster(page, 0).getByRole("alert").getByText(/\.wasm could not be fetched/).waitFor();
  await page.unrouteAll();
  await button(page, "Start again").first().click();
  await node(page, "n3").waitFor();
  await cluster(page, 1).evaluate((/** @type {Cluster} */ element) => element.ready.catch(() => element.reset()));
  await assert.rejects(ready(page, 1), /gone\.cql answered 404/);
  await cluster(page, 1).getByRole("alert").getByText("gone.cql answered 404").waitFor();
  await page.close();
});
