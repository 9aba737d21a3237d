// The app runs on the first part of its wasm while the rest is on the way.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { after, before, test } from "node:test";
import { button, cluster, node, ready, start } from "./harness.mjs";

let site;
before(async () => (site = await start()));
after(() => site.stop());

/** Opens the app, and holds the rest of its wasm back until `release` is called. */
async function held(options, fragment = "") {
  const { page, errors } = await site.blank(options);
  let release;
  const released = new Promise((resolve) => (release = resolve));
  await page.route("**/ringside-rest.wasm", (route) => released.then(() => route.continue()));
  await page.goto(site.address + fragment);
  return { page, errors, release };
}

const screens = [{}, { viewport: { width: 390, height: 844 }, deviceScaleFactor: 2, colorScheme: "light", reducedMotion: "reduce" }];
for (const screen of screens) {
  test(`the opening scene plays on the first part, and what is done meanwhile is not lost ${JSON.stringify(screen)}`, async () => {
    const { page, errors, release } = await held(screen);
    await ready(page);
    await node(page, "n2").hover();
    await button(page, "Add node").click();
    await page.getByLabel("Console input").fill("crash n3");
    await page.keyboard.press("Enter");
    await page.getByRole("group", { name: "Time" }).getByText(/^00:0[4-9]/).waitFor();
    release();
    await node(page, "n7").waitFor();
    await node(page, "n3, down").waitFor();
    assert.deepEqual(errors, []);
    await page.close();
  });
}

test("what needs the rest waits for it, and is then right", async () => {
  const { page, errors, release } = await held({}, "#hashlab");
  await page.waitForTimeout(500);
  release();
  await page.getByText("5,891").first().waitFor();
  await ready(page);
  assert.deepEqual(errors, []);
  await page.close();
});

test("if the rest cannot be had, the app says so", async () => {
  const { page } = await site.blank();
  await page.route("**/ringside-rest.wasm", (route) => route.abort());
  await page.goto(site.address);
  await cluster(page).getByRole("alert").getByText("ringside-rest.wasm could not be fetched").waitFor();
  await page.close();
});

test("every kind of event that a component hears is held back or dropped meanwhile", () => {
  const components = readdirSync("src/ui").map((name) => readFileSync(`src/ui/${name}`, "utf8")).join("");
  const heard = [...components.matchAll(/[ {]on([a-z]+)(?==\{|\})/g)].map(([, type]) => type);
  const interim = readFileSync("static/loader/interim.js", "utf8");
  assert.deepEqual([heard.includes("focus"), heard.filter((type) => !interim.includes(`"${type}"`))], [true, []]);
});
