// Measures the release build in Chromium, and the runner natively. Times are CPU times unless they say otherwise.
import { spawnSync } from "node:child_process";
import { cpus } from "node:os";
import { button, cluster, downloadBytes, exec, keepMemories, ready, runner, start } from "../tests/browser/harness.mjs";

/** @typedef {import("../tests/browser/harness.mjs").Page} Page */
/** @typedef {import("../tests/browser/harness.mjs").Cluster} Cluster */

const REPEATS = 3;
const browser = await start();

/** @param {number} factor */
const table = (factor) => `
CREATE KEYSPACE k WITH replication = {'class': 'NetworkTopologyStrategy', 'replication_factor': ${factor}};
CREATE TABLE k.t (id int PRIMARY KEY, note text);`;

/**
 * Prints a row of the table, with the median of some runs.
 * @param {string} name
 * @param {string} unit
 * @param {() => Promise<number> | number} run
 */
async function report(name, unit, run, repeats = REPEATS) {
  if (!name.toLowerCase().includes(process.argv[2]?.toLowerCase() ?? "")) return;
  const values = [];
  for (let repeat = 0; repeat < repeats; repeat++) values.push(await run());
  const median = values.sort((a, b) => a - b)[repeats >> 1];
  console.log(`| ${name} | ${median.toLocaleString("en", { maximumSignificantDigits: 3 })} ${unit} |`);
}

/**
 * The seconds of CPU time that the page's main thread spends on some work.
 * @param {Page} page
 * @param {() => Promise<unknown>} work
 */
async function busy(page, work) {
  const tools = await page.context().newCDPSession(page);
  await tools.send("Performance.enable", { timeDomain: "threadTicks" });
  const spent = async () => (await tools.send("Performance.getMetrics")).metrics.find(({ name }) => name === "ThreadTime")?.value ?? NaN;
  const before = await spent();
  await work();
  return (await spent()) - before;
}

/**
 * Opens the app's view of a script, measures something, and closes it.
 * @param {string} script
 * @param {(page: Page) => Promise<number>} measure
 */
async function inPage(script, measure, attributes = "app") {
  const { page } = await browser.embed(`<ringside-cluster ${attributes}>${script}</ringside-cluster>`, keepMemories);
  await ready(page);
  return measure(page).finally(() => page.close());
}

/** @param {Page} page */
async function frameCost(page) {
  const frames = (/** @type {number} */ count) =>
    page.evaluate(async (count) => {
      for (let frame = 0; frame < count; frame++) await new Promise(requestAnimationFrame);
    }, count);
  await frames(60);
  return ((await busy(page, () => frames(300))) * 1000) / 300;
}

/** @param {string} script */
function nativeSeconds(script) {
  const timed = spawnSync("bash", ["-c", 'TIMEFORMAT="%U %S"; time "$0" run - >/dev/null', runner], { input: script, encoding: "utf8" });
  if (timed.status !== 0) throw new Error(`The runner failed: ${timed.stderr}`);
  return timed.stderr.split(" ").reduce((sum, seconds) => sum + Number(seconds), 0);
}

/**
 * How much of some work is done in a CPU second, in wasm and natively.
 * @param {string} name
 * @param {string} unit
 * @param {number} amount
 * @param {string} setup
 * @param {string} work
 */
async function throughput(name, unit, amount, setup, work) {
  /** @param {Page} page */
  const run = (page) =>
    cluster(page).evaluate(async (/** @type {Cluster} */ element, work) => {
      if (!(await element.exec(work)).every((record) => record.ok)) throw new Error("A statement failed");
    }, work);
  const inWasm = () => inPage(setup, async (page) => amount / (await busy(page, () => run(page))), 'view="console" autoplay="false"');
  await report(`${name}, wasm`, unit, inWasm);
  await report(`${name}, native`, unit, () => amount / (nativeSeconds(`${setup}\n${work}`) - nativeSeconds(setup)));
}

async function firstFrame() {
  const { page } = await browser.blank();
  const tools = await page.context().newCDPSession(page);
  await tools.send("Network.enable");
  await tools.send("Network.emulateNetworkConditions", { offline: false, latency: 150, downloadThroughput: 200_000, uploadThroughput: 94_000 });
  await page.goto(browser.address, { waitUntil: "domcontentloaded" });
  const time = await cluster(page).evaluate(async (/** @type {Cluster} */ element) => {
    await element.ready;
    await new Promise(requestAnimationFrame);
    return performance.now();
  });
  await page.close();
  return time / 1000;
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

/** @param {(id: number) => string} statement */
const lines = (statement) => Array.from({ length: 20_000 }, (_, id) => statement(id)).join("\n");
const inserts = lines((id) => `INSERT INTO k.t (id, note) VALUES (${id}, 'note ${id}');`);
const reads = lines((id) => `SELECT note FROM k.t WHERE id = ${(id * 7919) % 20_000};`);
/** @param {string} cluster */
const loaded = (cluster) => `cluster ${cluster}${table(3)}\nCONSISTENCY QUORUM\ntraffic k.t rate=100`;

console.log(`${cpus().length} × ${cpus()[0].model}\n\n| Figure | Measured |\n|---|---|`);
await report("Download before the first live frame, gzip", "kB", () => downloadBytes() / 1000, 1);
await report("First live frame at 1.6 Mbit/s and 150 ms, by the clock", "s", firstFrame);
await report("Frame, opening scene", "ms", () => inPage("", frameCost));
await report("Frame, 100 nodes and 100 requests a second", "ms", () => inPage(loaded("nodes=100"), frameCost));
await report("Frame, 200 nodes and 100 requests a second", "ms", () => inPage(loaded("nodes=200"), frameCost));
await report("Frame, 30 nodes of 256 tokens and 100 requests a second", "ms", () => inPage(loaded("nodes=30 num_tokens=256"), frameCost));
await throughput("Idle cluster of 6", "simulated s a second", 21_600, "cluster nodes=6", "run 6h");
await throughput("Idle cluster of 100", "simulated s a second", 600, "cluster nodes=100", "run 10m");
await throughput("Inserts from CQL text, one node", "a second", 20_000, `cluster nodes=1${table(1)}`, inserts);
await throughput("Point reads from CQL text, one node", "a second", 20_000, `cluster nodes=1${table(1)}\nfill k.t rows=20000`, reads);
await throughput("QUORUM reads and writes, six nodes", "a second", 50_000, `cluster nodes=6${table(3)}\nCONSISTENCY QUORUM`, "traffic k.t rate=5000 keys=10000\nrun 10s");
await report("Slowest of eight seeks in an hour of the opening scene", "ms", () => inPage("", slowestSeek));
await report("skip 11d in the opening scene", "ms", () => inPage("", async (page) => 1000 * (await busy(page, () => exec(page, "skip 11d")))));
await report("Wasm memory after an hour of the opening scene", "MB", () => inPage("", memory), 1);
await report("Wasm memory after an hour of 100 nodes", "MB", () => inPage(`cluster nodes=100${table(3)}\ntraffic k.t rate=5`, memory), 1);
await browser.stop();
