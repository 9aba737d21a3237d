// The four ways to install Ringside, each tried in a folder outside the clone. scripts/packages runs this.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdirSync, mkdtempSync, readdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { get } from "node:http";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { stripVTControlCharacters } from "node:util";
import { exec, node, start } from "../browser/harness.mjs";

/** @typedef {import("node:test").TestContext} Context */

const scratch = mkdtempSync(join(tmpdir(), "ringside-"));
after(() => rmSync(scratch, { recursive: true }));

/** One target folder for all, so that each dependency is compiled once. */
const env = { ...process.env, CARGO_TARGET_DIR: resolve(process.env.CARGO_TARGET_DIR ?? "target/packages") };

/**
 * @param {string} cwd
 * @param {string[]} line
 */
const run = (cwd, ...[command, ...rest]) => execFileSync(command, rest, { cwd, env, encoding: "utf8", stdio: "pipe" });

const clone = join(scratch, "clone");
run(".", "git", "clone", "--quiet", ".", clone);
const gitUrl = pathToFileURL(clone).href;

/**
 * A new project, with these packages installed.
 * @param {string} name
 * @param {string[]} packages
 */
function project(name, ...packages) {
  const folder = join(scratch, name);
  mkdirSync(folder);
  writeFileSync(join(folder, "package.json"), JSON.stringify({ name, private: true, type: "module" }));
  run(folder, "npm", "install", "--no-audit", "--no-fund", ...packages);
  return folder;
}

/**
 * Starts one of a project's servers, where there is nothing on PATH but Node.js, and gives the address that it prints.
 * @param {Context} context
 * @param {string} cwd
 * @param {string[]} line
 */
async function serve(context, cwd, ...[command, ...rest]) {
  const PATH = mkdtempSync(join(scratch, "path-"));
  symlinkSync(process.execPath, join(PATH, "node"));
  const server = spawn(join(cwd, "node_modules/.bin", command), rest, { cwd, env: { PATH }, stdio: ["ignore", "pipe", "inherit"] });
  context.after(() => server.kill());
  for await (const output of server.stdout.iterator({ destroyOnReturn: false })) {
    const address = /http:\/\/127\.0\.0\.1:\d+\//.exec(stripVTControlCharacters(String(output)));
    if (address) return address[0];
  }
  throw new Error(`${command} ended without an address.`);
}

/**
 * Opens a page, and holds that its first cluster is drawn, styled and runs.
 * @param {Context} context
 * @param {string} folder served, unless there is an address
 * @param {string} [address]
 */
async function works(context, folder, address) {
  const browser = await start(folder);
  context.after(() => browser.stop());
  const { page, errors } = await browser.blank();
  await page.goto(address ?? browser.address);
  await node(page, "n3").first().waitFor();
  assert.equal(await page.locator(".stage").evaluate((stage) => getComputedStyle(stage).position), "relative");
  assert.match((await exec(page, "nodetool status"))[0].text, /UN +127\.0\.0\.3/);
  assert.deepEqual(errors, []);
  return page;
}

/**
 * @param {Context} context
 * @param {string} folder
 */
async function binWorks(context, folder) {
  const address = await serve(context, folder, "ringside-cluster", "--port", "0");
  await works(context, folder, address);
  for (const path of ["/../package.json", "/%2e%2e/package.json", "/..%2fpackage.json", "/package.json"]) {
    const [response] = await once(get(address, { path }), "response");
    assert.equal(response.resume().statusCode, 404, path);
  }
}

/** @param {string} script */
const pageWith = (script) =>
  `<!doctype html><link rel="icon" href="data:,">${script}<ringside-cluster view="ring">cluster nodes=4</ringside-cluster>`;

test("npm pack", async (context) => {
  run(clone, "npm", "pack", "--pack-destination", scratch);
  const archive = readdirSync(scratch).find((name) => /^ringside-cluster-.*\.tgz$/.test(name));
  const folder = project("packed", join(scratch, String(archive)), "vite@8");

  await context.test("from a script tag", async (context) => {
    writeFileSync(join(folder, "index.html"), pageWith(`<script src="node_modules/ringside-cluster/dist/ringside.js"></script>`));
    await works(context, folder);
  });

  await context.test("from a Vite import, served and built", async (context) => {
    writeFileSync(join(folder, "index.html"), pageWith(`<script type="module">import "ringside-cluster";</script>`));
    await works(context, folder, await serve(context, folder, "vite", "--host", "127.0.0.1"));
    run(folder, "node_modules/.bin/vite", "build", "--base", "./");
    const page = await works(context, join(folder, "dist"));
    await exec(page, "stop n4");
    await page.goto(await page.evaluate("document.querySelector('ringside-cluster').link()"));
    await page.getByRole("button", { name: /^n4, (stopped|down)/ }).waitFor();
  });

  await context.test("its types, and its import on a server", () => {
    cpSync("tests/packaging/usage.ts", join(folder, "usage.ts"));
    run(folder, resolve("node_modules/.bin/tsc"), "--strict", "--noEmit", "--module", "nodenext", "--target", "es2022", "usage.ts");
    assert.equal(run(folder, "node", "--eval", "import('ringside-cluster').then(() => console.log('loaded'))"), "loaded\n");
  });

  await context.test("its command, without Rust", (context) => binWorks(context, folder));
});

test("npm install from a git URL", (context) => binWorks(context, project("cloned", `git+${gitUrl}`)));

/**
 * @param {string} name
 * @param {string[]} source
 */
function runnerWorks(name, ...source) {
  const root = join(scratch, name);
  run(scratch, "cargo", "install", "--debug", "--locked", "--root", root, ...source);
  cpSync("docs/examples/html/index.html", join(root, "page.html"));
  assert.deepEqual(readdirSync(join(root, "bin")), ["ringside"]);
  assert.equal(run(root, "bin/ringside", "check", "page.html"), "1 passed, 0 failed\n");
}

test("cargo install from a cargo package archive", () => {
  run(clone, "cargo", "package", "--locked", "--no-verify");
  const archives = join(env.CARGO_TARGET_DIR, "package");
  const archive = String(readdirSync(archives).filter((name) => name.endsWith(".crate")).sort().at(-1));
  run(scratch, "tar", "-xzf", join(archives, archive));
  runnerWorks("from-archive", "--path", archive.replace(".crate", ""));
});

test("cargo install from a git URL", () => runnerWorks("from-git", "--git", gitUrl));
