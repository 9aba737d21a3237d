// The element in somebody else's page: on another origin, under a strict content-security policy.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { after, test } from "node:test";
import { button, cluster, downloadBytes, exec, keepMemories, node, ready, runner, start } from "./harness.mjs";

/** @typedef {import("./harness.mjs").Cluster} Cluster */

/** A ratchet just above the present size. The aim is 500 kB: lower this whenever the download shrinks. */
const BUDGET_BYTES = 500_000;

const browser = await start();
after(() => browser.stop());

const pair = `
  <ringside-cluster view="ring" seed="7"><script type="text/plain">cluster nodes=4</script></ringside-cluster>
  <ringside-cluster view="ring console">cluster nodes=2</ringside-cluster>`;

/** Touches every part of the engine whose arithmetic or ordering could differ between targets. */
const story = `
cluster nodes=5 racks=3 num_tokens=8
config memtable_heap_space 12KiB
CREATE KEYSPACE k WITH replication = {'class': 'NetworkTopologyStrategy', 'replication_factor': 3};
CREATE TABLE k.t (id int, at int, note text, score double, PRIMARY KEY (id, at));
CONSISTENCY QUORUM
traffic k.t rate=40 deletes=10 keys=60 rows=5 hot
add
crash n2
lose MUTATION_REQ 10%
run 40s
INSERT INTO k.t (id, at, note) VALUES (1000, 1, 'é') IF NOT EXISTS;
heal
start n2
poweroff n4
start n4
nodetool -h n1 repair
nodetool -h n3 decommission
skip 4h
nodetool status
SELECT id, token(id), at, writetime(note), score FROM k.t LIMIT 50;`;

test("the download stays within its budget", () => {
  const bytes = downloadBytes();
  assert.ok(bytes <= BUDGET_BYTES, `${bytes} bytes gzipped, over the budget of ${BUDGET_BYTES}`);
});

test("two elements work side by side, from one download", async () => {
  let downloads = 0;
  const { page, errors } = await browser.embed(pair, async (page) =>
    page.on("request", (request) => (downloads += Number(request.url().endsWith(".wasm")))),
  );
  await Promise.all([ready(page, 0), ready(page, 1)]);
  await button(page, "Add node").first().click();
  await page.getByRole("button", { name: /^n5, up/ }).waitFor();
  assert.equal(await cluster(page, 1).locator(".seat").count(), 2);
  assert.deepEqual({ downloads, errors, stored: await page.evaluate(() => localStorage.length) }, { downloads: 1, errors: [], stored: 0 });
  await page.close();
});

for (const seed of ["1", "42"]) {
  test(`the shipped wasm and the runner give the same records and digest on seed ${seed}`, async () => {
    const native = spawnSync(runner, ["run", "-", "--json", "--digest", "--seed", seed], { input: story, encoding: "utf8" });
    assert.equal(native.status, 0, native.stdout + native.stderr);
    const { page } = await browser.embed(`<ringside-cluster view="console" autoplay="false" seed="${seed}"></ringside-cluster>`);
    assert.deepEqual(await exec(page, story), native.stdout.trim().split("\n").map((line) => JSON.parse(line)));
    assert.equal(await cluster(page).evaluate((/** @type {Cluster} */ element) => element.digest()), native.stderr.trim());
    await page.close();
  });
}

test("a trap in one element leaves the other alive, and its run can be copied and resumed", async () => {
  // The second comes later, so that the first memory is surely the first element's.
  const [first, second] = pair.trim().split("\n");
  const { page } = await browser.embed(first, keepMemories);
  await exec(page, "crash n2", 0);
  await page.evaluate((html) => document.body.insertAdjacentHTML("beforeend", html), second);
  await ready(page, 1);
  // Ruins the first instance's heap, so that it really traps.
  await page.evaluate("new Uint8Array(memories[0].deref().buffer).fill(255)");
  await assert.rejects(exec(page, "nodetool status", 0), /has stopped/);
  assert.match(await page.getByLabel("Script of the run").inputValue(), /cluster nodes=4\n(@at .*\n)?crash n2/);

  const [added] = await exec(page, "add", 1);
  assert.ok(added.ok);
  await node(page, "n3").waitFor();
  await button(page, "Go back to just before it").click();
  await node(page, "n2, down").waitFor();
  await page.evaluate("new Uint8Array(memories[2].deref().buffer).fill(255)");
  await assert.rejects(exec(page, "nodetool status", 0), /has stopped/);
  await button(page, "Start again").click();
  await node(page, "n4").waitFor();
  await page.close();
});

test("an element shows why it could not start, and keeps its keys from the page", async () => {
  const { page } = await browser.embed(`<ringside-cluster view="rnig"></ringside-cluster><ringside-cluster view="console"></ringside-cluster>`);
  await assert.rejects(ready(page, 0), /no view 'rnig'/);
  await page.getByRole("alert").getByText("no view 'rnig'").waitFor();
  await ready(page, 1);
  await page.evaluate("window.keys = 0; document.addEventListener('keydown', () => keys++)");
  await page.getByLabel("Console input").pressSequentially("nodetool status\n");
  await page.getByText("Datacenter: datacenter1").waitFor();
  assert.equal(await page.evaluate("keys"), 0);
  await page.close();
});
