// The entry of ringside.js, a classic script that finds its other files beside itself.
import { install } from "./install.js";

const base = /** @type {HTMLScriptElement | null} */ (document.currentScript)?.src || document.baseURI;
install((name) => new URL(name, base));
