// Trunk's last step: bundles the loader and the stylesheets, and copies the files that are fetched on demand.
import { cpSync, existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build, transform } from "esbuild";

const site = process.env.TRUNK_STAGING_DIR ?? "dist";

/** These come first, in this order, so that a part's stylesheet can override them. */
const FOUNDATIONS = ["theme.css", "layout.css", "controls.css"];

/** @param {string} text */
const minifyStyles = async (text) => (await transform(text, { loader: "css", minify: true })).code;

/** @param {string} path */
const read = (path) => readFileSync(path, "utf8");

// Each call of this function gives fresh bindings, for a new wasm instance.
const glue = `export function createBindings() {\n${read(join(site, "ringside-web.js"))}\nreturn wasm_bindgen;\n}`;
rmSync(join(site, "ringside-web.js"));

/** @type {import("esbuild").Plugin} */
const imports = {
  name: "glue and styles",
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^ringside-glue$/ }, ({ path }) => ({ path, namespace: "glue" }));
    onLoad({ filter: /./, namespace: "glue" }, () => ({ contents: glue }));
    onLoad({ filter: /\.css$/ }, async ({ path }) => ({ contents: await minifyStyles(read(path)), loader: "text" }));
  },
};

await build({
  entryPoints: { ringside: "static/loader/classic.js" },
  outdir: site,
  bundle: true,
  minify: true,
  target: "es2022",
  plugins: [imports],
});

const sheets = new Set([...FOUNDATIONS, ...readdirSync("static/styles").sort()]);
const styles = [...sheets].map((name) => read(`static/styles/${name}`));
writeFileSync(join(site, "ringside.css"), await minifyStyles(styles.join("\n")));

for (const folder of ["lessons", "lang"].filter((folder) => existsSync(`static/${folder}`))) {
  cpSync(`static/${folder}`, join(site, folder), { recursive: true });
}
