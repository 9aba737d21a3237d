// Clicks through the app and films it. The page's clock moves a frame at a time, so a slow machine drops none.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { button, node, start } from "../tests/browser/harness.mjs";

const FRAMES_A_SECOND = 20;
const COLOURS = "split[a][b];[a]palettegen=max_colors=160[palette];[b][palette]paletteuse=dither=none:diff_mode=rectangle";

const options = ["-y", "-loglevel", "error", "-framerate", String(FRAMES_A_SECOND), "-f", "image2pipe", "-i", "-", "-vf", COLOURS];
const encoder = spawn("ffmpeg", [...options, "docs/tour.gif"], { stdio: ["pipe", "inherit", "inherit"] });
const browser = await start();
const { page } = await browser.blank({ viewport: { width: 1440, height: 860 } });
await page.clock.install();
await page.goto(browser.address);
await page.locator("ringside-cluster").evaluate((/** @type {import("../tests/browser/harness.mjs").Cluster} */ app) => app.exec(""));
await page.clock.pauseAt(await page.evaluate(() => Date.now() + 1000));

/** @param {number} seconds */
async function film(seconds) {
  for (let frame = 0; frame < seconds * FRAMES_A_SECOND; frame++) {
    await page.clock.runFor(1000 / FRAMES_A_SECOND);
    encoder.stdin.write(await page.screenshot());
  }
}

/** @param {import("playwright-core").Locator} what */
async function filmUntil(what) {
  for (let seconds = 0; !(await what.isVisible()); seconds += 0.25) {
    if (seconds > 30) throw new Error(`${what} never appeared.`);
    await film(0.25);
  }
}

/** A screenshot has no pointer, so the control is outlined instead. @param {import("playwright-core").Locator} control */
async function press(control) {
  await control.evaluate((element) => (element.style.outline = "3px solid white"));
  await film(0.4);
  await control.evaluate((element) => (element.style.outline = ""));
  await control.click({ force: true });
}

await film(0.6);
await press(button(page, "Write"));
await filmUntil(page.getByText("The write is acknowledged"));
await film(1);
await press(node(page, await page.locator(".replicas .chip").last().innerText()));
await press(button(page, "Crash"));
await page.getByRole("button", { name: /^Speed/ }).click({ force: true });
await film(0.3);
await press(button(page, "4×"));
await filmUntil(page.getByText("is the first to convict"));
await film(1.5);
await press(button(page, "Start"));
await film(2);
await press(button(page, "Add node"));
await filmUntil(page.getByRole("button", { name: /^n7, up/ }));
await film(1.5);

encoder.stdin.end();
await Promise.all([once(encoder, "close"), browser.stop()]);
