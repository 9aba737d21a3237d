#!/usr/bin/env node
// The package's command: serves the built app on 127.0.0.1. It needs nothing but Node.js.
import { readdirSync, readFileSync, statSync } from "node:fs";
import { createServer } from "node:http";
import { extname, join, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";

const USAGE = "Usage: ringside-cluster [--port 8080]\nServes Ringside on 127.0.0.1. Port 0 takes any that is free.";

/** @type {Record<string, string>} */
const TYPES = {
  ".css": "text/css",
  ".html": "text/html",
  ".js": "text/javascript",
  ".json": "application/json",
  ".mjs": "text/javascript",
  ".svg": "image/svg+xml",
  ".wasm": "application/wasm",
};

/** @param {unknown} error */
function refuse(error) {
  console.error(`ringside-cluster: ${error instanceof Error ? error.message : error}\n${USAGE}`);
  process.exit(2);
}

/** @param {number} port */
function serve(port) {
  const site = fileURLToPath(new URL("../dist", import.meta.url));
  // A request is only ever looked up in this list, so none can name another file.
  const names = readdirSync(site, { recursive: true, encoding: "utf8" }).filter((name) => statSync(join(site, name)).isFile());
  const files = new Map(names.map((name) => [`/${name.replaceAll(sep, "/")}`, readFileSync(join(site, name))]));

  const server = createServer((request, response) => {
    const path = (request.url ?? "").split("?")[0].replace(/^\/$/, "/index.html");
    const body = files.get(path);
    // The header lets a page on another origin embed the element.
    const headers = { "Content-Type": TYPES[extname(path)] ?? "text/plain; charset=utf-8", "Access-Control-Allow-Origin": "*" };
    response.writeHead(body ? 200 : 404, headers).end(body);
  });
  server.on("error", refuse).listen(port, "127.0.0.1", () => {
    const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
    console.log(`Ringside is at http://127.0.0.1:${port}/`);
  });
}

try {
  const { values } = parseArgs({ options: { port: { type: "string", default: "8080" }, help: { type: "boolean", short: "h" } } });
  if (values.help) console.log(USAGE);
  else serve(Number(values.port));
} catch (error) {
  refuse(error);
}
