// The wasm is fetched and compiled once. Each element gets an instance of its own, so a trap in one leaves the others
// running, and the garbage collector frees an instance with its element.
import { createBindings } from "ringside-glue";
import { ownFile, shared } from "./files.js";

/**
 * Compiling from bytes works whatever MIME type the server gives.
 * @param {string} name
 */
const compiled = (name) => shared(async () => WebAssembly.compile(await (await ownFile(name)).arrayBuffer()));
const [whole, first, rest] = ["web_bg", "first", "rest"].map((part) => compiled(`ringside-${part}.wasm`));

/** @param {Promise<WebAssembly.Module>} module */
async function bind(module) {
  const bindings = createBindings();
  return { bindings, exports: await bindings({ module_or_path: await module }) };
}

/** @typedef {{ bindings: Bindings, complete?: () => Promise<void> }} Instance */

/** @returns {Promise<Instance>} */
export const instantiate = () => bind(whole());

/**
 * An instance of just what the app's first seconds need, as scripts/splitting cuts it. Until `complete` has brought the
 * rest, anything else traps.
 * @returns {Promise<Instance>}
 */
export async function instantiateFirst() {
  const { bindings, exports } = await bind(first());
  const complete = async () => {
    const module = await rest();
    const image = new Uint8Array(WebAssembly.Module.customSections(module, "memory")[0]);
    const memory = new Uint8Array(/** @type {WebAssembly.Memory} */ (exports.memory).buffer);
    for (let address = 0; address < image.length; address++) memory[address] |= image[address];
    await WebAssembly.instantiate(module, { primary: exports });
  };
  return { bindings, complete };
}
