// The lessons, the hash lab and the languages, as a reader meets them.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { after, test } from "node:test";
import axe from "axe-core";
import { button, cluster, exec, ready, start } from "./harness.mjs";

/** @typedef {import("./harness.mjs").Page} Page */

const site = await start();
after(() => site.stop());

/** @param {Page} page */
const card = (page) => page.locator(".lesson");

/** @param {Page} page @param {string} name */
const press = (page, name) => card(page).getByRole("button", { name, exact: true }).dispatchEvent("click");

/** @param {string} fragment @param {import("playwright-core").BrowserContextOptions} [options] */
async function open(fragment, options) {
  const opened = await site.blank({ reducedMotion: "reduce", ...options });
  await opened.page.goto(site.address + fragment);
  await ready(opened.page);
  return opened;
}

/** Answers, runs or solves the step that is open, and skips its animation. @param {Page} page */
async function finishStep(page) {
  await page.locator(".lesson:is(.ready, .done)").waitFor();
  if (await page.locator(".lesson.done").count()) return;
  if (await page.locator(".challenge").count()) {
    await press(page, "Check");
    await card(page).getByText("Not yet.").waitFor();
    for (const name of ["Hint", "Solution", "Run it"]) await press(page, name);
  } else {
    await card(page).locator(".answers button, .onward").first().dispatchEvent("click");
  }
  await page.locator(".lesson:is(.playing, .done)").waitFor();
  // In one turn of the page, since the script may end by itself meanwhile.
  await card(page).evaluate((card) => card.matches(".playing") && card.querySelector(".onward")?.dispatchEvent(new MouseEvent("click", { bubbles: true })));
  await page.locator(".lesson.done").waitFor();
}

test("every lesson and incident can be clicked through from the catalogue, and is then marked done", async () => {
  const { page, errors } = await open("", { viewport: { width: 900, height: 700 } });
  const files = readdirSync("static/lessons").filter((file) => file.endsWith(".md"));
  for (const file of files) {
    const text = readFileSync(`static/lessons/${file}`, "utf8");
    await button(page, "Learn").dispatchEvent("click");
    await page.locator(".catalogue").getByText(text.split("\n")[0].slice(2), { exact: true }).dispatchEvent("click");
    const titles = [...text.matchAll(/^## (.+)/gm)].map(([, title]) => title);
    for (const [index, title] of titles.entries()) {
      if (index > 0) await press(page, "Next");
      await card(page).getByRole("heading", { name: title, exact: true }).waitFor();
      await finishStep(page);
      assert.deepEqual(await card(page).locator(".unmet, .figure:text-is('…')").allTextContents(), [], `${file}: ${title}`);
    }
    assert.match(await card(page).innerText(), /Solved\./, file);
    assert.equal(new URL(page.url()).hash, `#lesson=${file.slice(0, -3)}&step=${titles.length}`);
  }
  await page.reload();
  await button(page, "Learn").click();
  await page.locator(".badge.done").first().waitFor();
  assert.equal(await page.locator(".badge.done").count(), files.length);
  assert.deepEqual(errors, []);
  await page.close();
});

test("a challenge is met by typing, and the visitor's own run is there afterwards", async () => {
  const { page, errors } = await open("");
  await exec(page, "CREATE TABLE mine (id int PRIMARY KEY);");
  await page.evaluate(() => (location.hash = "#lesson=hints&step=6"));
  await page.locator(".challenge .lesson.ready").waitFor();
  await page.locator("#draft").fill("nodetool repair");
  await page.keyboard.press("Enter");
  await card(page).getByText("Solved.").waitFor();
  await button(page, "Open in the sandbox").click();
  await button(page, "Back to the lesson").waitFor();
  assert.equal((await exec(page, "SELECT * FROM shop.users;"))[0].rows.length, 2);
  await page.goBack();
  await button(page, "Close the lesson").click();
  await card(page).waitFor({ state: "detached" });
  // The SELECT made the sandbox's cluster the visitor's run, and Undo leads back through it.
  for (let presses = 0; presses < 2; presses++) await button(page, "Undo").click();
  assert.equal((await exec(page, "SELECT * FROM demo.mine;"))[0].error, null);
  assert.deepEqual(errors, []);
  await page.close();
});

test("an embedded lesson and an author's own use no storage, and a stranger's words stay text", async () => {
  const own = "# Mine\n\n```setup\ncluster nodes=2\n```\n\n## One\n\n`<img src=x>` and \\<b>{{nodes}}\\</b>\n";
  const { page, errors } = await site.embed(
    `<ringside-cluster lesson="gossip"></ringside-cluster><ringside-cluster src="${site.address}mine.md"></ringside-cluster>`,
    (page) => page.route("**/mine.md", (route) => route.fulfill({ body: own, headers: { "Access-Control-Allow-Origin": "*" } })),
  );
  await Promise.all([ready(page, 0), ready(page, 1)]);
  await cluster(page, 0).getByRole("heading", { name: "Once a second" }).waitFor();
  assert.equal(await cluster(page, 1).locator(".prose").innerText(), "<img src=x> and <b>2</b>");
  assert.deepEqual(await page.evaluate(() => [localStorage.length, location.hash]), [0, ""]);
  assert.deepEqual(errors, []);
  await page.close();
});

test("the hash lab gives the classic figures", async () => {
  const { page, errors } = await site.embed(`<ringside-cluster view="hashlab"></ringside-cluster>`);
  const ring = page.getByRole("region", { name: "Ring", exact: true });
  /** @param {string[]} wanted */
  async function holds(wanted) {
    await ring.getByText(wanted[0], { exact: true }).waitFor();
    assert.deepEqual(await ring.locator(".load").allInnerTexts(), wanted);
    assert.match(await ring.innerText(), /16580”\s+on node 2/);
  }
  await holds(["5,891", "4,109"]);
  await button(page, "Add node").click();
  await holds(["4,703", "2,517", "2,780"]);
  assert.match(await page.locator(".lab").innerText(), /6,577 \(66%\)[^]*2,780 \(28%\)/);
  await button(page, "Remove node").click();
  await holds(["5,891", "4,109"]);
  assert.deepEqual(errors, []);
  await page.close();
});

test("the language follows the browser, the switch and the attribute, and the run goes on", async () => {
  const { page, errors } = await open("#lesson=hints", { locale: "zh-CN" });
  await page.locator('.app[lang="zh-Hans"] .lesson').getByRole("heading", { name: "提示移交" }).waitFor();
  await press(page, "运行");
  await press(page, "跳过动画");
  await page.locator(".lesson.done").waitFor();
  await button(page, "EN").click();
  await card(page).getByText("n1 has stored 2 hints").waitFor();
  assert.doesNotMatch((await page.locator(".app").innerText()).replace("中文", ""), /\p{Script=Han}/u);
  await page.reload();
  await page.locator('.app[lang="en"] .lesson').waitFor();
  assert.deepEqual(errors, []);
  await page.close();

  const { page: host } = await site.embed(`<ringside-cluster view="ring" lang="zh"></ringside-cluster>`);
  await button(host, "添加节点").waitFor();
  await cluster(host).evaluate((element) => element.setAttribute("lang", "en"));
  await button(host, "Add node").waitFor();
  await host.close();
});

test("axe finds nothing serious in a question, a challenge, the lab or the catalogue, and none is wider than a phone", async () => {
  const { page } = await open("#lesson=consistency&step=3", { viewport: { width: 390, height: 780 }, colorScheme: "light" });
  await page.evaluate(axe.source);
  /** @param {string} part */
  async function audit(part) {
    await page.locator(part).first().waitFor();
    const { violations } = /** @type {import("axe-core").AxeResults} */ (await page.evaluate("axe.run()"));
    const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
    assert.deepEqual(serious.map(({ id, nodes }) => `${id}: ${nodes[0].html}`), [], part);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 390, part);
  }
  await press(page, "Lima");
  await audit(".answers .wrong");
  await page.evaluate(() => (location.hash = "#lesson=consistency&step=6"));
  await audit(".challenge");
  await page.evaluate(() => (location.hash = "#hashlab"));
  await audit(".lab");
  await button(page, "Learn").click();
  await audit(".badge.begun");
  await page.close();
});
