// The release build of the app, used as a visitor uses it.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";
import { button, exec, node, start } from "./harness.mjs";

const browser = await start();
after(() => browser.stop());

/** @param {import("./harness.mjs").Page} page */
const transcript = (page) => page.getByRole("log");

/**
 * @param {import("./harness.mjs").Page} page
 * @param {string} text
 */
async function type(page, text) {
  await page.getByLabel("Console input").fill(text);
  await page.keyboard.press("Enter");
}

test("clicks alone add a node, write, flush, crash a node until it is convicted, and remove two", async () => {
  const { page, errors } = await browser.app();
  await button(page, "Add node").click();
  await page.getByRole("button", { name: /^n7, up/ }).waitFor();

  // Without traffic, the newest SSTable will be the one that holds this key.
  await button(page, "Data").click();
  await button(page, "None").click();
  await page.getByLabel("Key").fill("grace");
  await button(page, "Write").click();
  await page.getByText("The write is acknowledged").waitFor();
  await transcript(page).getByText("VALUES ('grace'").waitFor();

  const replica = await page.locator(".replicas .chip").first().innerText();
  await node(page, replica).click();
  await button(page, "Flush").click();
  await transcript(page).getByText(`nodetool -h ${replica} flush`, { exact: true }).waitFor();
  assert.equal(await page.locator(".keys .marked").count(), 0);
  await page.getByText("0% full", { exact: true }).waitFor();
  await page.locator(".frozen:not(.sinking)").waitFor({ state: "detached" });
  const newest = Math.max(...(await page.locator(".sstable > b:first-child").allInnerTexts()).map((name) => Number(name.slice(3))));
  await page.locator(".sstable > b:first-child").getByText(`nb-${newest}`, { exact: true }).click();
  await page.getByRole("cell", { name: "grace" }).waitFor();

  await button(page, "Crash").click();
  await page.getByRole("button", { name: /^Speed/ }).click();
  await button(page, "4×").click();
  await page.getByText(`is the first to convict ${replica}`).waitFor();
  await button(page, "Gossip").click();
  await page.getByRole("cell", { name: "DN" }).nth(5).waitFor();
  await button(page, "Remove").click();
  await node(page, replica).waitFor({ state: "detached" });
  await transcript(page).getByText("removenode").waitFor();

  await node(page, "n7").click();
  await button(page, "Remove").click();
  await node(page, "n7").waitFor({ state: "detached" });

  const [read] = await exec(page, "SELECT login FROM users WHERE login = 'grace';");
  assert.deepEqual(read.rows, [["grace"]]);
  assert.equal(await page.locator(".seat").count(), 5);
  assert.deepEqual(errors, []);
  await page.close();
});

test("the console takes several lines, completes, recalls, and places a mistake", async () => {
  const { page, errors } = await browser.app();
  const input = page.getByLabel("Console input");
  await type(page, "SELECT city");
  await page.keyboard.type("FROM use");
  await page.keyboard.press("Tab");
  await page.locator(".draft pre", { hasText: "FROM users" }).waitFor();
  await page.keyboard.type("WHERE login = 'alice';");
  await page.keyboard.press("Enter");
  await transcript(page).getByText("(1 rows)").waitFor();

  await type(page, "SELECT * FORM users;");
  await transcript(page).getByText(/SyntaxException.*line 1:9/).waitFor();
  await page.keyboard.press("ArrowUp");
  await page.keyboard.press("ArrowUp");
  assert.equal(await input.inputValue(), "SELECT city\nFROM users WHERE login = 'alice';");
  assert.deepEqual(errors, []);
  await page.close();
});

test("COPY reads a picked file and offers what it writes as a download", async () => {
  const { page, errors } = await browser.app();
  await exec(page, "CREATE TABLE notes (id int PRIMARY KEY, body text);");
  await page.locator("input[type=file]").setInputFiles({ name: "in.csv", mimeType: "text/csv", buffer: Buffer.from("7,環\n") });
  await page.getByText("in.csv is ready").waitFor();
  const path = await browser.downloaded(() => type(page, "COPY notes FROM 'in.csv'; COPY notes TO 'out.csv';"));
  assert.equal(readFileSync(path, "utf8").trim(), "7,環");
  assert.deepEqual(errors, []);
  await page.close();
});

test("the timeline goes back, acting there forks, and undo returns", async () => {
  const { page, errors } = await browser.app();
  await button(page, "Pause").click();
  await exec(page, "run 20s\ncrash n3\nrun 10s");
  await page.getByRole("button", { name: /^n3, down/ }).waitFor();
  await page.getByLabel("Timeline").fill("100");
  await page.getByRole("button", { name: /^n3, up/ }).waitFor();
  await button(page, "Crash").click();
  await page.getByRole("button", { name: /^n1, down/ }).waitFor();
  await button(page, "Undo").click();
  await button(page, "Back to now").click();
  await page.getByRole("button", { name: /^n3, down/ }).waitFor();
  await page.getByRole("button", { name: /^n1, up/ }).waitFor();
  assert.deepEqual(errors, []);
  await page.close();
});

test("a paused page asks for no frames", async () => {
  const { page } = await browser.app();
  await button(page, "Pause").click();
  await button(page, "Play").waitFor();
  const asked = await page.evaluate(async () => {
    const request = window.requestAnimationFrame;
    let count = 0;
    window.requestAnimationFrame = (callback) => (count++, request(callback));
    for (let frame = 0; frame < 30; frame++) await new Promise(request);
    return count;
  });
  assert.equal(asked, 0);
  await page.close();
});
