// Finds and fetches files: Ringside's own, which lie beside ringside.js, and those that a page's author names.

/** @type {(name: string) => string | URL | undefined} */
let locate = () => undefined;

/**
 * Says where Ringside's own files are. Each way of packaging it knows that differently.
 * @param {typeof locate} finder gives the address of a file by its name in the folder
 */
export function findFilesWith(finder) {
  locate = finder;
}

/**
 * @param {string | URL} address
 * @param {string} [name] what to call the file if it cannot be had
 */
export async function download(address, name = String(address)) {
  const response = await fetch(address).catch((cause) => {
    throw new Error(`${name} could not be fetched. Check the network, CORS and the page's connect-src.`, { cause });
  });
  if (!response.ok) throw new Error(`${response.url} answered ${response.status}`);
  return response;
}

/**
 * A name may come from a stranger's link, so it must not lead out of Ringside's folder.
 * @param {string} name
 */
export const isOwnName = (name) => /^([\w-]+\/)*\w[\w.-]*$/.test(name);

/**
 * One of Ringside's own files.
 * @param {string} name such as `lang/zh.json`
 */
export async function ownFile(name) {
  // Markdown ships as .txt: see scripts/bundle.mjs.
  const address = isOwnName(name) && locate(name.replace(/\.md$/, ".txt"));
  if (!address) throw new Error(`Ringside has no file ${name}`);
  return download(address, name);
}

/**
 * Where a link leads, without its fragment.
 * @param {boolean} isApp
 */
export const appAddress = (isApp) => (isApp ? location.href : String(locate("index.html") ?? "")).split("#")[0];

/**
 * Shares one result among all elements. A failure is not kept, so the next caller tries again.
 * @template Result
 * @param {() => Promise<Result>} load
 */
export function shared(load) {
  /** @type {Promise<Result> | undefined} */
  let result;
  return () =>
    (result ??= load().catch((error) => {
      result = undefined;
      throw error;
    }));
}
