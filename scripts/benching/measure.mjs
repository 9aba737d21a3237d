// The clocks of the benchmark. Times are CPU times unless they say otherwise.
import { spawnSync } from "node:child_process";
import { cluster, keepMemories, ready, runner, start } from "../../tests/browser/harness.mjs";

/** @typedef {import("../../tests/browser/harness.mjs").Page} Page */
/** @typedef {import("../../tests/browser/harness.mjs").Cluster} Cluster */

const REPEATS = 3;
export const browser = await start();

/**
 * Prints a row of a table, with the median of some runs for each figure, unless another row was asked for.
 * @param {string} name
 * @param {(() => Promise<number> | number)[]} figures
 */
export async function report(name, figures, repeats = REPEATS) {
  if (!name.toLowerCase().includes(process.argv[2]?.toLowerCase() ?? "")) return;
  /** @type {number[][]} */
  const values = figures.map(() => []);
  // In turn, so that a busy moment falls on all alike.
  for (let repeat = 0; repeat < repeats; repeat++) {
    for (const [index, figure] of figures.entries()) values[index].push(await figure());
  }
  const medians = values.map((runs) => runs.sort((a, b) => a - b)[repeats >> 1].toLocaleString("en", { maximumSignificantDigits: 3 }));
  console.log(`| ${name} | ${medians.join(" | ")} |`);
}

/** @param {string[]} columns */
export const heading = (...columns) => console.log(`\n| ${columns.join(" | ")} |\n|${"---|".repeat(columns.length)}`);

/**
 * The seconds of CPU time that the page's main thread spends on some work.
 * @param {Page} page
 * @param {() => Promise<unknown>} work
 */
export async function busy(page, work) {
  const tools = await page.context().newCDPSession(page);
  await tools.send("Performance.enable", { timeDomain: "threadTicks" });
  const spent = async () => (await tools.send("Performance.getMetrics")).metrics.find(({ name }) => name === "ThreadTime")?.value ?? NaN;
  const before = await spent();
  await work();
  return (await spent()) - before;
}

/**
 * Opens an element with a script, measures something, and closes it.
 * @param {string} script
 * @param {(page: Page) => Promise<number>} measure
 */
export async function inPage(script, measure, attributes = "app") {
  const body = `<ringside-cluster ${attributes}><script type="text/plain">${script}</script></ringside-cluster>`;
  const { page } = await browser.embed(body, keepMemories);
  await ready(page);
  return measure(page).finally(() => page.close());
}

/**
 * @param {string[]} command
 * @param {string} [input]
 */
export function processSeconds(command, input) {
  const timed = spawnSync("bash", ["-c", 'TIMEFORMAT="%U %S"; time "$@" >/dev/null', "bash", ...command], { input, encoding: "utf8" });
  if (timed.status !== 0) throw new Error(`${command[0]} failed: ${timed.stderr}`);
  return timed.stderr.split(" ").reduce((sum, seconds) => sum + Number(seconds), 0);
}

/** @typedef {(setup: string, work: string) => Promise<number> | number} Interface gives the seconds that the work takes */

/** @type {Interface} */
export const byRunner = (setup, work) =>
  Math.max(0, processSeconds([runner, "run", "-"], `${setup}\n${work}`) - processSeconds([runner, "run", "-"], setup));

/** @type {Interface} */
export function byExec(setup, work) {
  const run = async (/** @type {Cluster} */ element, /** @type {string} */ work) => {
    const failed = (await element.exec(work)).find((record) => !record.ok);
    if (failed) throw new Error(failed.text);
  };
  return inPage(setup, (page) => busy(page, () => cluster(page).evaluate(run, work)), 'view="console" autoplay="false"');
}

/** The app at its top speed, with the work in a file for SOURCE. This counts the frames drawn meanwhile. @type {Interface} */
export const byConsole = (setup, work) =>
  inPage(setup, async (page) => {
    await page.getByRole("button", { name: /^Speed/ }).click();
    await page.getByRole("button", { name: "100×" }).click();
    const file = { name: "work.cql", mimeType: "text/plain", buffer: Buffer.from(`${work}\nSHOW VERSION`) };
    await page.getByRole("region", { name: "Console" }).locator("input[type=file]").setInputFiles(file);
    const run = await page.getByRole("button", { name: "Run that" }).elementHandle();
    const isDone = (/** @type {Element} */ log) =>
      new Promise((resolve) => {
        const check = () => log.lastElementChild?.lastElementChild?.textContent?.includes("CQL spec") && resolve(0);
        new MutationObserver(check).observe(log, { childList: true, subtree: true, characterData: true });
      });
    const done = page.getByRole("log", { name: "Transcript" }).evaluate(isDone);
    return busy(page, () => Promise.all([run?.click(), done]));
  });
