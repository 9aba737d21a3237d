// Prints the capabilities with which wasm-bindgen-test starts Chromium.
import { chromiumFlags, chromiumPath } from "../tests/browser/chromium.mjs";

console.log(JSON.stringify({ "goog:chromeOptions": { binary: chromiumPath(), args: chromiumFlags } }));
