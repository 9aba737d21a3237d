// The wasm is fetched and compiled once. Each element gets an instance of its own, so a trap in one leaves the others
// running, and the garbage collector frees an instance with its element.
import { createBindings } from "ringside-glue";
import { ownFile, shared } from "./files.js";

// Compiling from bytes works whatever MIME type the server gives.
const compile = shared(async () => WebAssembly.compile(await (await ownFile("ringside-web_bg.wasm")).arrayBuffer()));

/** @returns {Promise<Bindings>} */
export async function instantiate() {
  const module = await compile();
  const bindings = createBindings();
  await bindings({ module_or_path: module });
  return bindings;
}
