// Measures the release build in Chromium, and the runner natively.
import { cpus } from "node:os";
import { measureEngine, measureFeatures } from "./engine.mjs";
import { browser } from "./measure.mjs";
import { measurePage } from "./page.mjs";

console.log(`${cpus().length} × ${cpus()[0].model}`);
await measurePage();
await measureEngine();
await measureFeatures();
await browser.stop();
