// Long work leaves the page live, says how far it is, and can be cancelled. Memory that runs short pauses the run.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { button, cluster, exec, keepMemories, linkTo, node, ready, start } from "./harness.mjs";

/** @typedef {import("./harness.mjs").Page} Page */

const site = await start();
after(() => site.stop());

const TABLE = `cluster nodes=4 num_tokens=256
CREATE KEYSPACE k WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 3};
CREATE TABLE k.t (id text PRIMARY KEY, note text);`;
const ENDLESS = "traffic k.t rate=1000 keys=100\nrun 14d";

/** @param {Page} page */
async function cancel(page) {
  await page.locator(".busy").getByRole("button", { name: "Cancel" }).click();
  await page.locator(".busy").waitFor({ state: "detached" });
}

/** @param {Page} page */
const digest = (page) => cluster(page).evaluate((/** @type {any} */ element) => element.digest());

for (const [name, work] of [
  ["fills without end", "fill k.t rows=1000000\n".repeat(100)],
  ["runs for a fortnight under heavy traffic", ENDLESS],
  ["only looks, a hundred thousand times", `fill k.t rows=300\n${"check\nnodetool ring\n".repeat(50_000)}`],
]) {
  test(`a link that ${name} can be cancelled, also after a reload`, async () => {
    const { page, errors } = await site.blank();
    await page.goto(site.address + linkTo(`${TABLE}\n${work}`));
    await cancel(page);
    await page.reload();
    await page.locator(".busy").getByText("Opening the run").waitFor();
    await cancel(page);
    assert.deepEqual((await exec(page, "expect nodes = 4")).map(({ ok }) => ok), [true]);
    assert.deepEqual(errors, []);
    await page.close();
  });
}

test("exec waits for a link that is being opened, and a figure with no controls can cancel it", async () => {
  const { page } = await site.app();
  await page.evaluate((link) => (location.hash = link), linkTo(`${TABLE}\n${ENDLESS}`));
  await page.locator(".busy").waitFor();
  const [[record]] = await Promise.all([exec(page, "expect nodes = 4"), cancel(page)]);
  assert.ok(record.ok);
  await page.close();

  const { page: host } = await site.embed(`<ringside-cluster view="ring" controls="none">${TABLE}</ringside-cluster>`);
  const [records] = await Promise.all([exec(host, `${ENDLESS}\ncrash n1`), cancel(host)]);
  assert.deepEqual(records.map(({ input }) => input), [ENDLESS.split("\n")[0]]);
  await host.close();
});

test("a kept run that is opened only in part stays whole in the browser", async () => {
  const { page } = await site.blank();
  const kept = `-- kept 5 5 5 own\n@recording format=1 engine=1 defaults=cassandra-5.0 seed=1\n${TABLE}\n${ENDLESS}\n@end 14d\n`;
  await page.goto(`${site.address}icon.svg`);
  await page.evaluate((kept) => (localStorage.setItem("ringside-run-0", kept)), kept);
  await page.goto(site.address);
  await page.evaluate(() => history.replaceState(5, ""));
  await page.reload();
  await cancel(page);
  await exec(page, "crash n2");
  await page.reload();
  await node(page, "n2, down").waitFor();
  assert.equal(await page.evaluate(() => localStorage.getItem("ringside-run-0")), kept);
  await page.close();
});

/**
 * Has the instance's memory grow to this size. Pages that nothing touches cost nothing.
 * @param {Page} page
 * @param {number} mebibytes
 */
const grow = (page, mebibytes) =>
  page.evaluate(`{ const memory = memories.at(-1).deref(); memory.grow(${mebibytes * 16} - memory.buffer.byteLength / 65536); }`);

test("past its memory budget the page pauses, in a link, in exec and in play, and what it saves opens", async () => {
  const { page, errors } = await site.blank();
  await keepMemories(page);
  const saved = async () => {
    await page.getByRole("alert").getByText("MiB of memory, so the run is paused").waitFor();
    await button(page, "Play").waitFor();
    const [download] = await Promise.all([page.waitForEvent("download"), button(page, "Save as a file").click()]);
    await button(page, "Dismiss").click();
    const other = await site.app();
    await other.page.locator(".console input[type=file]").setInputFiles(await download.path());
    await node(other.page, "n5").waitFor({ state: "detached" });
    assert.deepEqual([await digest(other.page), await other.page.getByRole("alert").count()], [await digest(page), 0]);
    await other.page.close();
  };
  await page.goto(site.address + linkTo(`${TABLE}\nfill k.t rows=1000000`));
  await page.locator(".busy").waitFor();
  await grow(page, 1537);
  await ready(page);
  await saved();

  // The fill goes on with the clock, and so needs more.
  await assert.rejects(exec(page, "run 14d"), /768 MiB of memory/);
  assert.match(await cluster(page).evaluate((/** @type {any} */ element) => element.link()), /#run=/);

  await page.goto("about:blank");
  await page.goto(site.address + linkTo(`${TABLE}\n@view playing=true`));
  await button(page, "Pause").waitFor();
  await grow(page, 769);
  await saved();
  assert.deepEqual(errors, []);
  await page.close();
});
