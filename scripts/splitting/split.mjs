// Optimizes the wasm, and cuts from it a first part that is enough to show the app, and the rest.
//
// The first part has the functions that a rehearsal ran, and all the data that those can reach. Calling any other
// function traps, so it never goes on without something that it needs.
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { rehearse } from "./rehearse.mjs";
import { dataReachedBy, segmentsOf, withoutRelocations } from "./sections.mjs";

const FEATURES = ["bulk-memory", "nontrapping-float-to-int", "simd"].map((feature) => `--enable-${feature}`);

/**
 * @param {string} site where wasm-bindgen's output is, with its functions' names
 * @param {string} glue the source of a function that makes bindings for it
 */
export async function split(site, glue) {
  const [scratch, whole] = [mkdtempSync(join(tmpdir(), "ringside-")), resolve(site, "ringside-web_bg.wasm")];
  const run = (/** @type {string} */ tool, /** @type {string[]} */ ...options) =>
    execFileSync(tool, [...FEATURES, ...options], { cwd: scratch, encoding: "utf8", maxBuffer: 1 << 26 });
  const read = (/** @type {string} */ name) => readFileSync(join(scratch, name));

  writeFileSync(whole, withoutRelocations(readFileSync(whole)));
  // Inlining here would give a function the data of another. Neighbours by name are alike, and compress better.
  run("wasm-opt", whole, "-g", "--skip-pass=inlining-optimizing", "-Oz", "--reorder-functions-by-name", "-o", "named.wasm");
  run("wasm-opt", "named.wasm", "--strip-debug", "-o", whole);
  run("wasm-split", "--instrument", "named.wasm", "-o", "instrumented.wasm");
  const profiles = (await rehearse(glue, read("instrumented.wasm"))).map((profile, index) => {
    writeFileSync(join(scratch, `${index}.prof`), profile);
    return `${index}.prof`;
  });
  run("wasm-split", "--merge-profiles", ...profiles, "-o", "all.prof");
  run("wasm-split", "named.wasm", "--profile", "all.prof", "--no-placeholders", "-o1", "first.wasm", "-o2", "rest.wasm");

  const listing = run("wasm-split", "named.wasm", "--print-profile", "all.prof", "--unescape").split("\n");
  const ran = new Set(listing.filter((line) => line.startsWith("+ ")).map((line) => line.slice(2)));
  const linked = join(process.env.CARGO_TARGET_DIR ?? "target", "wasm32-unknown-unknown/web/ringside-web.wasm");
  const first = read("first.wasm");
  const deferred = takeData(first, dataReachedBy(readFileSync(linked), ran));
  writeFileSync(join(site, "ringside-first.wasm"), first);
  writeFileSync(join(site, "ringside-rest.wasm"), Buffer.concat([read("rest.wasm"), customSection("memory", deferred)]));
  rmSync(scratch, { recursive: true });
}

/**
 * Zeroes all of a module's data but some, and gives an image of memory with just what was taken.
 * @param {Buffer} wasm
 * @param {import("./sections.mjs").Extent[]} kept
 */
function takeData(wasm, kept) {
  const segments = segmentsOf(wasm);
  const image = Buffer.alloc(Math.max(...segments.map(({ address, bytes }) => address + bytes.length)));
  for (const { address, bytes } of segments) bytes.copy(image, address);
  for (const { address, size } of kept) image.subarray(address, address + size).fill(0);
  for (const { address, bytes } of segments) bytes.forEach((byte, index) => (bytes[index] = byte ^ image[address + index]));
  return image;
}

/**
 * @param {string} name
 * @param {Buffer} content
 */
function customSection(name, content) {
  const length = 1 + name.length + content.length;
  const leb = [0, 7, 14, 21].map((shift) => ((length >> shift) & 127) | (shift < 21 ? 128 : 0));
  return Buffer.concat([Buffer.from([0, ...leb, name.length]), Buffer.from(name), content]);
}
