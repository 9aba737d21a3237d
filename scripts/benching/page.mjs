// What a visitor waits for: the download, the frames, the answers to clicks, and seeks.
import { button, cluster, downloadBytes, exec, node, ready } from "../../tests/browser/harness.mjs";
import { browser, busy, heading, inPage, report } from "./measure.mjs";
import { lines, table } from "./workloads.mjs";

/** @typedef {import("./measure.mjs").Page} Page */
/** @typedef {import("./measure.mjs").Cluster} Cluster */

const PANELS = ["request", "replicas", "levels", "gossip", "ownership", "hints", "repair", "clients", "latency", "history", "storage"];

/** @param {string} cluster */
const loaded = (cluster) => `cluster ${cluster}${table(3)}\nCONSISTENCY QUORUM\ntraffic t rate=100`;

/** @param {Page} page */
async function frameCost(page, count = 300) {
  const frames = (/** @type {number} */ count) =>
    page.evaluate(async (count) => {
      for (let frame = 0; frame < count; frame++) await new Promise(requestAnimationFrame);
    }, count);
  await frames(60);
  return ((await busy(page, () => frames(count))) * 1000) / count;
}

/** @param {Page} page */
async function frameRate(page) {
  await frameCost(page, 1);
  return page.evaluate(async () => {
    const start = await new Promise(requestAnimationFrame);
    for (let frame = 1; frame < 300; frame++) await new Promise(requestAnimationFrame);
    return 300_000 / ((await new Promise(requestAnimationFrame)) - start);
  });
}

/** @param {boolean} whole until it answers `exec`, too */
async function firstFrame(whole) {
  const { page } = await browser.blank();
  const tools = await page.context().newCDPSession(page);
  await tools.send("Network.enable");
  await tools.send("Network.emulateNetworkConditions", { offline: false, latency: 150, downloadThroughput: 200_000, uploadThroughput: 94_000 });
  await page.goto(browser.address, { waitUntil: "domcontentloaded" });
  const time = await cluster(page).evaluate(async (/** @type {Cluster} */ element, whole) => {
    await (whole ? element.exec("") : element.ready);
    await new Promise(requestAnimationFrame);
    return performance.now();
  }, whole);
  await page.close();
  return time / 1000;
}

/**
 * By the clock, from a click to the end of the frame after it, in milliseconds.
 * @param {import("playwright-core").Locator} control
 */
const response = (control) =>
  control.evaluate(async (/** @type {HTMLElement} */ control) => {
    await new Promise(requestAnimationFrame);
    await new Promise((resolve) => setTimeout(resolve));
    const start = performance.now();
    control.click();
    await new Promise(requestAnimationFrame);
    await new Promise((resolve) => setTimeout(resolve));
    return performance.now() - start;
  });

/** @param {Page} page */
async function slowestClick(page) {
  await exec(page, "run 10m");
  const names = ["Write", "Read", "Add node", "Flush", "Crash", "Faults", "Faults", "Pause", "Step", "Step back", "Undo"];
  const controls = [node(page, "n2"), ...names.map((name) => button(page, name)), button(page, "Why?").first(), button(page, "Share")];
  const times = [];
  for (const control of controls) times.push(await response(control));
  return Math.max(...times);
}

/** @param {Page} page */
async function anHourLater(page) {
  await button(page, "Pause").click();
  await exec(page, "run 1h");
}

/** @param {Page} page */
async function slowestSeek(page) {
  await anHourLater(page);
  const times = [];
  for (const place of [900, 130, 555, 20, 777, 340, 610, 480]) {
    const seek = (/** @type {HTMLInputElement} */ input, /** @type {number} */ place) => {
      input.value = String(place);
      input.dispatchEvent(new Event("input", { bubbles: true }));
      return new Promise(requestAnimationFrame);
    };
    times.push(await busy(page, () => page.getByLabel("Timeline").evaluate(seek, place)));
  }
  return Math.max(...times) * 1000;
}

/** @param {Page} page */
async function memory(page) {
  await anHourLater(page);
  return Number(await page.evaluate("memories[0].deref().buffer.byteLength")) / 1e6;
}

/** @param {number} minutes of the opening scene, with a write in each ten seconds */
const openLink = (minutes) =>
  inPage("", async (page) => {
    await exec(page, lines(minutes * 6, (id) => `INSERT INTO users (login, city) VALUES ('u${id}', 'Oslo');\nrun 10s`));
    const fragment = new URL(await cluster(page).evaluate((/** @type {Cluster} */ element) => element.link())).hash;
    const open = async () => {
      await page.evaluate((fragment) => new Promise((resolve) => ((location.hash = fragment), (onhashchange = resolve))), fragment);
      await exec(page, "");
    };
    return 1000 * (await busy(page, open));
  });

/** @param {number} count */
async function embeds(count) {
  const { page } = await browser.embed(lines(count, () => '<ringside-cluster view="ring">cluster nodes=6</ringside-cluster>'));
  for (let index = 0; index < count; index++) await ready(page, index);
  return frameCost(page).finally(() => page.close());
}

export async function measurePage() {
  heading("The page", "Measured");
  await report("Download before the first live frame, gzip kB", [() => downloadBytes() / 1000], 1);
  await report("First live frame at 1.6 Mbit/s and 150 ms, s by the clock", [() => firstFrame(false)]);
  await report("The same until clicks are answered", [() => firstFrame(true)]);
  await report("Frame, opening scene, ms", [() => inPage("", frameCost)]);
  await report("Frame, 100 nodes and 100 requests a second, ms", [() => inPage(loaded("nodes=100"), frameCost)]);
  await report("Frames a second, 200 nodes", [() => inPage(loaded("nodes=200"), frameRate)]);
  await report("Frames a second, 30 nodes of 256 tokens", [() => inPage(loaded("nodes=30 num_tokens=256"), frameRate)]);
  await report("Slowest of 14 clicks, ms by the clock", [() => inPage("", slowestClick)]);
  await report("Slowest of eight seeks in an hour of the opening scene, ms", [() => inPage("", slowestSeek)]);
  await report("skip 11d in the opening scene, ms", [() => inPage("", async (page) => 1000 * (await busy(page, () => exec(page, "skip 11d"))))]);
  await report("Wasm memory after an hour of the opening scene, MB", [() => inPage("", memory)], 1);
  await report("Wasm memory after an hour of 100 nodes, MB", [() => inPage(`cluster nodes=100${table(3)}\ntraffic t rate=5`, memory)], 1);

  heading("Milliseconds", "Usual", "Ten times that");
  await report("Opening a link to 6 minutes", [6, 60].map((minutes) => () => openLink(minutes)));
  await report("Frame, page of one embed", [1, 10].map((count) => () => embeds(count)), 1);
  for (const panel of PANELS) {
    const script = (/** @type {number} */ nodes) => `${loaded(`nodes=${nodes}`)}\nnodetool repair -pr\ncrash n2\nrun 30s\nSELECT * FROM t WHERE id = 1;`;
    const cost = (/** @type {number} */ nodes) => () => inPage(script(nodes), (page) => frameCost(page, 120), `view="${panel}"`);
    await report(`Frame, ${panel} panel of 10 nodes`, [10, 100].map(cost), 1);
  }
}
