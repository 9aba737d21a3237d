// Prints the capabilities with which wasm-bindgen-test starts Chromium.
import { browserPath, chromiumFlags } from "../tests/browser/launch.mjs";

console.log(JSON.stringify({ "goog:chromeOptions": { binary: browserPath("CHROMIUM"), args: chromiumFlags } }));
