// Serves the built site and a host page on two loopback origins, and opens them in a browser.
import { once } from "node:events";
import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { extname, join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { deflateSync, gzipSync } from "node:zlib";
import { launch } from "./launch.mjs";

/** @typedef {import("playwright-core").Page} Page */
/** @typedef {import("../../static/ringside.js").RingsideCluster} Cluster */

const site = "dist";
export const runner = process.env.RINGSIDE ?? `${process.env.CARGO_TARGET_DIR ?? "target"}/release/ringside`;

/** @type {Record<string, string>} The wasm goes out with a wrong type on purpose, as many servers send it. */
const types = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml", ".xml": "text/xml" };

/** @param {import("node:http").RequestListener} listener */
async function listen(listener) {
  const server = createServer(listener).listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  return { server, origin: `http://127.0.0.1:${port}` };
}

/** @param {string} folder what to serve */
export async function start(folder = site) {
  /** @type {Map<string, Buffer>} */
  const packed = new Map();
  // Under a sub-path, which the loader must find for itself.
  const files = await listen(async (request, response) => {
    const path = new URL(request.url ?? "", "http://127.0.0.1").pathname.replace(/\/$/, "/index.html");
    if (path === "/favicon.ico") return response.writeHead(204).end();
    const name = /^\/site\/(.*)/.exec(path)?.[1] ?? "";
    const body = packed.get(name) ?? (await readFile(`${folder}/${name}`).then(gzipSync, () => undefined));
    response.setHeader("Access-Control-Allow-Origin", "*");
    if (!body) return response.writeHead(404).end();
    packed.set(name, body);
    response.writeHead(200, { "Content-Type": types[extname(name)] ?? "text/plain", "Content-Encoding": "gzip" });
    return response.end(body);
  });
  const address = `${files.origin}/site/`;

  let hostBody = "";
  const host = await listen((_, response) => {
    const policy = `default-src 'none'; script-src ${files.origin} 'wasm-unsafe-eval'; connect-src ${files.origin}`;
    response.writeHead(200, { "Content-Type": "text/html; charset=utf-8", "Content-Security-Policy": policy });
    response.end(`<!doctype html><html lang="en"><title>Host</title><script src="${address}ringside.js"></script>${hostBody}`);
  });

  const downloads = mkdtempSync(join(tmpdir(), "ringside-"));
  const browser = await launch(downloads);

  /**
   * A blank page in a fresh profile, and the errors that it logs.
   * @param {import("playwright-core").BrowserContextOptions} [options]
   */
  async function blank(options) {
    const page = await browser.newPage({ viewport: { width: 1440, height: 900 }, colorScheme: "dark", ...options });
    /** @type {string[]} */
    const errors = [];
    page.on("pageerror", (error) => errors.push(String(error)));
    page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
    page.setDefaultTimeout(60_000);
    return { page, errors };
  }

  return {
    address,
    blank,
    /** A fresh profile, whose pages share their storage. */
    profile: () => browser.newContext({ viewport: { width: 1440, height: 900 } }),
    /** @param {import("playwright-core").BrowserContextOptions} [options] */
    async app(options) {
      const opened = await blank(options);
      await opened.page.goto(address);
      // This waits for the rest of the wasm too. Until then keys are held back, which parts.test.mjs covers.
      await exec(opened.page, "");
      return opened;
    },
    /**
     * A plain page on another origin, under the strictest content-security policy that can work.
     * @param {string} body
     * @param {(page: Page) => Promise<unknown>} [prepare]
     */
    async embed(body, prepare) {
      hostBody = body;
      const opened = await blank();
      await prepare?.(opened.page);
      await opened.page.goto(host.origin);
      return opened;
    },
    /**
     * The path of the file that an action downloads. Playwright hears of none from Firefox, so this watches the folder.
     * @param {() => Promise<unknown>} action
     */
    async downloaded(action) {
      const before = readdirSync(downloads);
      await action();
      for (let tries = 0; tries < 600; tries++) {
        await setTimeout(100);
        const names = readdirSync(downloads).filter((name) => !before.includes(name));
        const path = names.length === 1 && !/\.(part|crdownload)$/.test(names[0]) && join(downloads, names[0]);
        if (path && statSync(path).size > 0) return path;
      }
      throw new Error("Nothing was downloaded.");
    },
    async stop() {
      await browser.close();
      rmSync(downloads, { recursive: true, force: true });
      files.server.close();
      host.server.close();
    },
  };
}

/** @param {Page} page */
export const cluster = (page, index = 0) => page.locator("ringside-cluster").nth(index);

/** @param {Page} page */
export const ready = (page, index = 0) => cluster(page, index).evaluate((/** @type {Cluster} */ element) => element.ready);

/**
 * @param {Page} page
 * @param {string} text
 */
export const exec = (page, text, index = 0) =>
  cluster(page, index).evaluate((/** @type {Cluster} */ element, text) => element.exec(text), text);

/**
 * @param {Page} page
 * @param {string} name
 */
export const button = (page, name) => page.getByRole("button", { name, exact: true });

/**
 * @param {Page} page
 * @param {string} name
 */
export const node = (page, name) => page.getByRole("button", { name: new RegExp(`^${name}\\b`) });

/**
 * The fragment of a link that runs a script.
 * @param {string} script
 */
export function linkTo(script) {
  const recording = `@recording format=1 engine=1 defaults=cassandra-5.0 seed=1\n${script}\n@end 0s\n`;
  return `#run=${deflateSync(recording).toString("base64url")}`;
}

/** What a visitor downloads before the first live frame, gzipped. */
export function downloadBytes() {
  const files = ["index.html", "ringside.js", "ringside.css", "ringside-first.wasm"];
  return files.reduce((sum, name) => sum + gzipSync(readFileSync(`${site}/${name}`), { level: 9 }).length, 0);
}

/**
 * Makes the page list the memory of each wasm instance, weakly, in `memories`.
 * @param {Page} page
 */
export const keepMemories = (page) =>
  page.addInitScript(`
    window.memories = [];
    const instantiate = WebAssembly.instantiate;
    WebAssembly.instantiate = async (...input) => {
      const instance = await instantiate(...input);
      if (instance.exports.memory) memories.push(new WeakRef(instance.exports.memory));
      return instance;
    };`);
