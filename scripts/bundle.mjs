// Trunk's last step: bundles the loader and the stylesheets, copies the files that are fetched on demand, and makes
// the module for bundlers and the offline file.
import { cpSync, existsSync, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build, transform } from "esbuild";
import { writeCatalogues } from "./catalogue.mjs";
import { split } from "./splitting/split.mjs";

const site = process.env.TRUNK_STAGING_DIR ?? "dist";

/** These come first, in this order, so that a part's stylesheet can override them. */
const FOUNDATIONS = ["theme.css", "layout.css", "controls.css"];

/** @param {string} text */
const minifyStyles = async (text) => (await transform(text, { loader: "css", minify: true })).code;

/** @param {string} path */
const read = (path) => readFileSync(path, "utf8");

// Each call of this function gives fresh bindings, for a new wasm instance.
const glue = `function createBindings() {\n${read(join(site, "ringside-web.js"))}\nreturn wasm_bindgen;\n}`;
rmSync(join(site, "ringside-web.js"));

// scripts/setup.sh sets this, along with the flags that splitting needs.
const inParts = Boolean(process.env.RINGSIDE_SPLIT);
if (inParts) await split(site, glue);

/** @type {import("esbuild").Plugin} */
const imports = {
  name: "glue and styles",
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^ringside-glue$/ }, ({ path }) => ({ path, namespace: "glue" }));
    onLoad({ filter: /./, namespace: "glue" }, () => ({ contents: `export ${glue}` }));
    onLoad({ filter: /\.css$/ }, async ({ path }) => ({ contents: await minifyStyles(read(path)), loader: "text" }));
  },
};

/** @param {string} entry */
async function bundle(entry) {
  const entryPoints = [`static/loader/${entry}.js`];
  const built = await build({ entryPoints, bundle: true, minify: true, target: "es2022", plugins: [imports], write: false });
  return built.outputFiles[0].text;
}

/**
 * @param {string} name
 * @param {string} text
 */
const write = (name, text) => writeFileSync(join(site, name), text);

write("ringside.js", await bundle("classic"));
write("embed.js", await bundle("frame"));
for (const name of ["embed.html", "ringside.d.ts"]) cpSync(`static/${name}`, join(site, name));

const sheets = new Set([...FOUNDATIONS, ...readdirSync("static/styles").sort()]);
const styles = [...sheets].map((name) => read(`static/styles/${name}`));
write("ringside.css", await minifyStyles(styles.join("\n")));

for (const folder of ["lessons", "lang"].filter((folder) => existsSync(`static/${folder}`))) {
  cpSync(`static/${folder}`, join(site, folder), { recursive: true });
}
writeCatalogues(site);

const files = () => readdirSync(site, { recursive: true, encoding: "utf8" }).filter((name) => statSync(join(site, name)).isFile());

// Site generators copy any file but Markdown, which they turn into pages or leave out.
for (const name of files().filter((name) => name.endsWith(".md"))) {
  renameSync(join(site, name), join(site, name.replace(/\.md$/, ".txt")));
}

/** Whatever the loader may fetch: all but the pages, the scripts and the app's own parts. */
const fetched = files()
  .filter((name) => !/\.(html|m?js|ts|svg)$|-(first|rest)\.wasm$/.test(name))
  .map((name) => name.replaceAll("\\", "/"))
  .sort();
const listed = await bundle("listed");

/** @param {string[][]} list the name of each, and JavaScript for its address */
const withList = (list) =>
  `const ringsideFiles = {\n${list.map(([name, address]) => `"${name}": ${address},\n`).join("")}};\n${listed}`;

/**
 * Bundlers find files by just this form. The query tells Vite to keep each a file, and not to make a script of CSS.
 * @param {string} name
 */
const beside = (name) => `new URL("./${name}?no-inline${name.endsWith(".css") ? "&direct" : ""}", import.meta.url)`;
// The app's own files would not be found, so links lead to the offline file.
const modular = [...fetched.map((name) => [name, beside(name)]), ["index.html", beside("ringside-offline.html")]];
// On a server there is no element to define.
write("ringside.mjs", `if (globalThis.customElements) {\n${withList(modular)}}\n`);

/** @param {string} name */
const inline = (name, type = "application/octet-stream") => `data:${type};base64,${readFileSync(join(site, name), "base64")}`;
write(
  "ringside-offline.html",
  read(join(site, "index.html"))
    .replace(/<link rel="preload"[^>]*>\s*/g, "")
    .replace('"icon.svg"', `"${inline("icon.svg", "image/svg+xml")}"`)
    .replace(/<script src="ringside.js"[^>]*>/, () => `<script type="module">${withList(fetched.map((name) => [name, `"${inline(name)}"`]))}`),
);

if (inParts) {
  const page = read(join(site, "index.html")).replace("ringside-web_bg.wasm", "ringside-first.wasm");
  write("index.html", page.replace("<ringside-cluster app", "<ringside-cluster app in-parts"));
}
