// The opening scene with a replica crashed, paused in the middle of a write.
import { button, exec, node, start } from "../tests/browser/harness.mjs";

const browser = await start();
const { page } = await browser.app({ deviceScaleFactor: 1.5 });
await button(page, "Pause").click();
await exec(page, "run 14s\ncrash n3\nvia n1\nrun 12s");
await node(page, "n4").click();
await button(page, "Write").click();
for (let step = 0; step < 5; step++) await button(page, "Step").click();
await page.mouse.click(1, 1);
await page.screenshot({ path: "docs/screenshot.png", animations: "disabled" });
await browser.stop();
