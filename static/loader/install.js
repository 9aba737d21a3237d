// What every entry of the bundle does, once it knows where the files are.
import { RingsideRun, RUNNER, watchBlocks } from "./blocks.js";
import { RingsideCluster } from "./element.js";
import { findFilesWith } from "./files.js";

/** @param {Parameters<typeof findFilesWith>[0]} finder */
export function install(finder) {
  // A site that turns pages without reloading may run the script again.
  if (customElements.get("ringside-cluster")) return;
  findFilesWith(finder);
  customElements.define("ringside-cluster", RingsideCluster);
  customElements.define(RUNNER, RingsideRun);
  watchBlocks();
}
