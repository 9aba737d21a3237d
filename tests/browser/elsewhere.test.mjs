// Taking a run elsewhere: the Embed dialog's snippets, the iframe's address, and the offline file.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { copyFileSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { button, cluster, exec, node, runner, start } from "./harness.mjs";

const browser = await start();
const scratch = mkdtempSync(join(tmpdir(), "ringside-"));
after(() => browser.stop().then(() => rmSync(scratch, { recursive: true })));

const AWKWARD = '</script></pre><!-- <img src=x onerror="window.ran = 1"> &amp; `${x}` *a*\n\n```\n\r\n "é"';

test("both snippets bring the run along, and what was typed stays text", async () => {
  const app = await browser.app();
  await exec(app.page, `INSERT INTO users (login, city) VALUES ('odd', '${AWKWARD}');\nstop n6`);
  const query = "SELECT city FROM demo.users WHERE login = 'odd';";
  const [{ rows }] = await exec(app.page, query);
  await button(app.page, "Share").click();
  await button(app.page, "Embed").click();
  await button(app.page, "gossip").click();
  await app.page.getByRole("button", { name: "gossip", pressed: true }).waitFor();
  const [element, iframe] = await Promise.all(["As an element", "As an iframe"].map((name) => app.page.getByLabel(name).inputValue()));
  await app.page.close();

  for (const snippet of [element, iframe]) {
    // A page with no policy, in which markup that got loose would run.
    const { page, errors } = await browser.blank();
    await page.route(`${browser.address}host`, (route) => route.fulfill({ contentType: "text/html; charset=utf-8", body: snippet }));
    await page.goto(`${browser.address}host`);
    const inside = snippet === iframe ? page.frameLocator("iframe") : page;
    await inside.getByRole("button", { name: "n6, down" }).waitFor();
    const [record] = await inside.locator("ringside-cluster").evaluate((/** @type {any} */ element, query) => element.exec(query), query);
    assert.deepEqual([record.rows, await inside.locator("img, [role=alert]").count(), errors], [rows, 0, []]);
    await page.close();
  }
  writeFileSync(join(scratch, "page.md"), `${element}\n\n<pre>-- @run\nexpect n6 down</pre>`);
  const checked = spawnSync(runner, ["check", join(scratch, "page.md")], { encoding: "utf8" });
  assert.deepEqual([checked.stdout, checked.stderr], ["1 passed, 0 failed\n", ""]);
});

test("the iframe takes the element's options, and nothing else, from its address", async () => {
  const { page, errors } = await browser.blank({ viewport: { width: 600, height: 500 } });
  /** @type {string[]} */
  const requests = [];
  page.on("request", (request) => requests.push(request.url()));
  await page.addInitScript(`for (const name of ["localStorage", "sessionStorage", "indexedDB"]) {
    Object.defineProperty(window, name, { get: () => console.error(name) });
  }`);
  const open = (/** @type {Record<string, string>} */ options) => page.goto(`${browser.address}embed.html#${new URLSearchParams(options)}`);

  const script = "cluster nodes=5 -- </script><img src=x>";
  await open({ view: "ring", theme: "light", seed: "7", autoplay: "false", script, app: "", onclick: "ran = 1", style: "top:0" });
  await node(page, "n5").waitFor();
  await button(page, "Play").waitFor();
  assert.deepEqual(await cluster(page).evaluate((element) => [element.getAttributeNames(), element.children.length, element.clientHeight]), [
    ["view", "theme", "seed", "autoplay"],
    0,
    500,
  ]);

  const outside = new URL("/outside.cql", browser.address);
  for (const name of ["src", "lesson"]) {
    for (const address of [outside.href, `//${outside.host}/outside.cql`, "../outside.cql", "%2e%2e/outside.cql", "data:,add"]) {
      await page.goto("about:blank");
      await open({ [name]: address });
      await page.getByRole("alert").getByText(`${name} must name a file`).waitFor();
    }
  }
  await open({ run: "damaged" });
  await page.getByRole("alert").getByText("cut off or damaged").waitFor();
  assert.deepEqual([requests.filter((url) => !url.startsWith(browser.address)), errors], [[], []]);
  await page.close();
});

test("the offline file works alone, from a disk", async () => {
  const file = join(scratch, "Ringside.html");
  copyFileSync("dist/ringside-offline.html", file);
  const { page, errors } = await browser.blank({ offline: true });
  /** @type {string[]} */
  const requests = [];
  page.on("request", (request) => request.url().startsWith("data:") || requests.push(request.url()));
  await page.goto(pathToFileURL(file).href);
  await button(page, "Add node").click();
  await node(page, "n7").first().waitFor();
  await page.evaluate("document.querySelector('ringside-cluster').lang = 'zh'; location.hash = 'lesson=hints'");
  await page.locator(".lesson h3").waitFor();
  await page.getByRole("button", { name: /\p{Script=Han}/u }).nth(2).waitFor();
  assert.deepEqual([requests, errors], [[pathToFileURL(file).href], []]);
  await page.close();
});
