// The examples of the manual that need a browser, taken from its pages. `ringside check` runs their scripts too.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";
import { button, cluster, node, start } from "./harness.mjs";

const site = await start();
after(() => site.stop());

/**
 * The fenced blocks of a page that are in one language.
 * @param {string} name
 * @param {string} language
 */
const blocks = (name, language) =>
  [...readFileSync(`docs/${name}.md`, "utf8").matchAll(/^(`{3,})(\w+)\n([^]*?)^\1$/gm)].filter((block) => block[2] === language).map((block) => block[3]);

const [first, steps, iframe, ...untested] = blocks("embedding", "html");

/**
 * A site with Ringside in `ringside/`, and the lesson of the manual as `away.md`.
 * @param {string} body
 */
async function open(body) {
  const opened = await site.blank();
  const [page, folder] = [opened.page, new URL("/mine/", site.address).href];
  await page.route(folder, (route) => route.fulfill({ contentType: "text/html; charset=utf-8", body }));
  await page.route(`${folder}away.md`, (route) => route.fulfill({ body: blocks("lessons", "markdown")[0] }));
  await page.route(`${folder}ringside/**`, (route) => route.continue({ url: route.request().url().replace(`${folder}ringside/`, site.address) }));
  await page.goto(folder);
  return opened;
}

const loader = first.split("\n")[0];

test("the first snippet shows four nodes, and the JavaScript example drives it", async () => {
  const { page, errors } = await open(first);
  /** @type {string[]} */
  const logged = [];
  page.on("console", (message) => logged.push(message.text()));
  for (const example of blocks("embedding", "js")) await page.evaluate(`(async () => { ${example} })()`);
  await node(page, "n2, down").waitFor();
  await Promise.all([page.waitForEvent("console"), button(page, "Crash").click()]);
  assert.match(logged.join("\n"), /DN +127\.0\.0\.2[^]*127\.0\.0\.4[^]*\ncrash n1 true$/);
  assert.deepEqual([errors, untested, blocks("embedding", "css")], [[], [], []]);
  await page.close();
});

test("the steps can be taken, and the iframe shows its cluster", async () => {
  const { page, errors } = await open(loader + steps + iframe);
  await button(page, "Run").click();
  await button(page, "Next").click();
  await button(page, "Begin again").waitFor();
  assert.match(await page.locator(".walkthrough").innerText(), /ALL does not[^]*Unavailable/);
  await page.locator("iframe").scrollIntoViewIfNeeded();
  await page.frameLocator("iframe").getByRole("button", { name: /^n4, up/ }).waitFor();
  assert.deepEqual(errors, []);
  await page.close();
});

test("the lesson can be shown in a page, in each way that the manual gives, and solved", async () => {
  const elements = readFileSync("docs/lessons.md", "utf8").match(/<ringside-cluster .*<\/ringside-cluster>/g) ?? [];
  const { page, errors } = await open(loader + elements.join(""));
  const own = cluster(page, 0);
  await own.getByRole("button", { name: "Yes" }).click();
  await own.getByText("now number 1").waitFor();
  for (const name of ["Next", "Hint", "Solution", "Run it"]) await own.getByRole("button", { name, exact: true }).click();
  await own.getByText("Solved.").waitFor();
  await cluster(page, 1).scrollIntoViewIfNeeded();
  await cluster(page, 1).getByRole("heading", { name: /hint/i }).first().waitFor();
  assert.deepEqual([elements.length, errors], [2, []]);
  await page.close();
});
