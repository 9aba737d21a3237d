// Plays the app's first seconds outside a browser, on an instrumented wasm, to learn which functions they run.
import { Window } from "happy-dom";

const SECONDS = 8;
/** The stage's width and height, and whether motion is reduced. Each draws a little differently. */
const SCREENS = /** @type {const} */ ([
  [800, 720, false],
  [370, 370, true],
]);

/** Takes every call and gives itself, as far as the wasm cares what a canvas does. @type {any} */
const anything = new Proxy(() => anything, { get: (_, key) => (key === Symbol.toPrimitive ? () => 1 : anything), set: () => true });

/** Makes a page the global one, since that is where wasm-bindgen's glue looks for it. */
function openPage() {
  const page = new Window({ url: "http://127.0.0.1/" });
  for (const name of Object.getOwnPropertyNames(page).filter((name) => /^[A-Z]/.test(name) && !(name in globalThis))) {
    Reflect.set(globalThis, name, Reflect.get(page, name));
  }
  Object.assign(globalThis, { window: page, self: page, document: page.document, Window });
  Object.assign(page.HTMLCanvasElement.prototype, { getContext: () => anything });
  return page;
}

/**
 * @param {string} glue the source of a function that makes wasm-bindgen's bindings
 * @param {Uint8Array<ArrayBuffer>} wasm as `wasm-split --instrument` leaves it
 * @returns {Promise<Uint8Array[]>} a profile for each screen
 */
export async function rehearse(glue, wasm) {
  const [page, module] = [openPage(), await WebAssembly.compile(wasm)];
  const profiles = [];
  const pause = () => new Promise(setImmediate);
  for (const [width, height, calm] of SCREENS) {
    const sizes = { clientWidth: { value: width, configurable: true }, clientHeight: { value: height, configurable: true } };
    Object.defineProperties(page.HTMLDivElement.prototype, sizes);
    let resized = () => {};
    Reflect.set(globalThis, "ResizeObserver", function (/** @type {() => void} */ callback) {
      resized = callback;
      return anything;
    });
    const bindings = new Function(`return ${glue}`)()();
    const { memory, __write_profile } = await bindings({ module_or_path: module });
    const element = page.document.createElement("div");
    page.document.body.append(element);
    const root = element.attachShadow({ mode: "open" }).appendChild(page.document.createElement("div"));
    const cluster = new bindings.Cluster(root, anything, { app: "", view: "full", language: "en", home: page.location.href });
    cluster.restyle(calm);
    cluster.play(true);
    while (cluster.work() === undefined) await pause();
    await pause();
    resized();
    for (let frame = 0; frame < SECONDS * 60; frame++) {
      cluster.frame((frame * 1000) / 60);
      await pause();
    }
    cluster.keep();
    const start = memory.grow(16) * 65_536;
    profiles.push(new Uint8Array(memory.buffer, start, __write_profile(start, 16 * 65_536)).slice());
  }
  await page.happyDOM.close();
  return profiles;
}
