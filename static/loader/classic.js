// The entry of ringside.js, a classic script that finds its other files beside itself.
import { RingsideCluster } from "./element.js";
import { findFilesWith } from "./files.js";

const base = /** @type {HTMLScriptElement | null} */ (document.currentScript)?.src || document.baseURI;
findFilesWith((name) => new URL(name, base));

if (!customElements.get("ringside-cluster")) customElements.define("ringside-cluster", RingsideCluster);
