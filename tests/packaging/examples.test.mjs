// The sites that scripts/examples has built, as a reader meets them.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { button, cluster, exec, ready, runner, start } from "../browser/harness.mjs";

/** @typedef {import("playwright-core").Page} Page */

/** Each site's own theme switch, and whether it turns pages without reloading. */
const sites = {
  html: { routed: false, darken: (/** @type {Page} */ page) => page.getByLabel("Dark").check() },
  mdbook: {
    routed: false,
    darken: async (/** @type {Page} */ page) => {
      await page.getByRole("button", { name: "Change theme" }).click();
      await page.getByRole("menuitem", { name: "Navy" }).click();
    },
  },
  mkdocs: { routed: true, darken: (/** @type {Page} */ page) => page.locator("label[title='Switch to dark mode']").click() },
  sphinx: { routed: false, darken: (/** @type {Page} */ page) => page.locator(".theme-toggle:visible").click() },
  docusaurus: {
    routed: true,
    // From the system's theme to light, and on to dark.
    darken: async (/** @type {Page} */ page) => {
      const toggle = page.getByRole("button", { name: /Switch between dark and light/ });
      while ((await page.locator("html").getAttribute("data-theme")) !== "dark") await toggle.click();
    },
  },
};

/** @param {Page} page */
async function runTheBlock(page) {
  await page.locator("ringside-run").getByRole("button", { name: "Run" }).click();
  await page.getByRole("log", { name: "Result" }).getByText(/ada \| tea & <cake>/).waitFor();
  assert.equal(await page.locator("ringside-run .bad").count(), 0);
}

for (const [name, { routed, darken }] of Object.entries(sites)) {
  const home = name === "sphinx" ? "_static/ringside/" : "ringside/";
  const folder = `target/examples/${name}`;
  test(`the ${name} example`, { skip: !process.env.EXAMPLES?.split(" ").includes(name) }, async (context) => {
    const browser = await start(folder);
    context.after(() => browser.stop());
    const { page, errors } = await browser.blank({ colorScheme: "light" });
    // MkDocs routes only to the addresses in its sitemap, and the port was not known when that was written.
    await page.route("**/sitemap.xml", (route) =>
      route.fulfill({ body: readFileSync(`${folder}/sitemap.xml`, "utf8").replaceAll("http://127.0.0.1/site/", browser.address) }),
    );
    await page.goto(browser.address);
    await page.getByRole("button", { name: /^n4, up/ }).waitFor();
    await page.locator(".ringside[data-theme=light]").waitFor();
    await runTheBlock(page);

    // On these sites arrows turn the page, and letters turn it or open the search.
    await page.evaluate("window.stayed = true");
    await cluster(page).getByLabel("Key").fill("");
    await cluster(page).getByLabel("Key").pressSequentially("snp/");
    await button(page, "Pause").press("ArrowRight");
    await button(page, "Pause").press("n");
    assert.deepEqual([await cluster(page).getByLabel("Key").inputValue(), page.url()], ["snp/", browser.address]);

    await darken(page);
    await page.locator(".ringside[data-theme=dark]").waitFor();
    await page.screenshot({ path: `${folder}.png` });

    await page.getByRole("link", { name: "what a crash looks like" }).click();
    await page.getByRole("region", { name: "Steps" }).getByText("A crashed node says nothing").waitFor();
    await button(page, "Run").click();
    await button(page, "Skip ahead").click();
    await button(page, "Next").waitFor();
    assert.ok((await exec(page, "expect n1 down"))[0].ok);

    await page.getByRole("link", { name: "the first page" }).click();
    await page.getByRole("button", { name: /^n4, up/ }).waitFor();
    await ready(page);
    await runTheBlock(page);
    assert.deepEqual({ stayed: await page.evaluate("'stayed' in window"), errors }, { stayed: routed, errors: [] });

    // The generator must have copied the files that are fetched on demand, too.
    await page.goto(`${browser.address}${home}embed.html#lesson=hints&lang=en`);
    await page.locator(".lesson h3").waitFor();

    const plain = await browser.blank({ javaScriptEnabled: false });
    await plain.page.goto(browser.address);
    assert.match(await plain.page.locator("pre", { hasText: "@run" }).innerText(), /CONSISTENCY ALL\n+.*SELECT \* FROM/);

    const checked = spawnSync(runner, ["check", `${folder}/index.html`], { encoding: "utf8" });
    assert.equal(checked.stdout, "1 passed, 0 failed\n");
  });
}
