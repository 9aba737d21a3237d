// Trunk's last step: puts wasm-bindgen's glue inside the loader, wrapped in a function. Each call of that function
// gives fresh bindings for a new wasm instance, which the garbage collector frees with its element.
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const staging = process.env.TRUNK_STAGING_DIR ?? "dist";
const gluePath = join(staging, "ringside-web.js");
const glue = readFileSync(gluePath, "utf8");
const loader = readFileSync("static/ringside.js", "utf8");

writeFileSync(
  join(staging, "ringside.js"),
  `(() => {\n"use strict";\nfunction createBindings() {\n${glue}\nreturn wasm_bindgen;\n}\n${loader}})();\n`,
);
rmSync(gluePath);

// The stylesheet is kept as one file for each part of the page, and fetched as one.
const parts = ["theme", "layout", "controls", "stage", "panels", "storage", "console", "dialog"];
const styles = parts.map((part) => readFileSync(`static/styles/${part}.css`, "utf8"));
writeFileSync(join(staging, "ringside.css"), styles.join("\n"));
