// Lists the lessons for the app's catalogue, in each language, so that adding one takes only its Markdown file.
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/**
 * Writes `index.txt` beside each language's lessons: a line of name, steps, title and summary for each.
 * @param {string} site
 */
export function writeCatalogues(site) {
  const files = readdirSync("static/lessons").filter((file) => file.endsWith(".md"));
  const present = files.map((file) => file.slice(0, -".md".length)).sort();
  const order = readFileSync("static/lessons/order.txt", "utf8").split(/\s+/);
  const names = [...new Set([...order.filter((name) => present.includes(name)), ...present])];
  const languages = readdirSync("static/lang", { withFileTypes: true }).filter((entry) => entry.isDirectory());

  for (const folder of ["lessons", ...languages.map(({ name }) => `lang/${name}`)]) {
    const lines = names.map((name) => {
      const own = `static/${folder}/${name}.md`;
      const text = readFileSync(existsSync(own) ? own : `static/lessons/${name}.md`, "utf8").replaceAll("\r", "");
      const [, title = name, summary = ""] = /^\W?# (.+)\n+((?:[^#`\n].*\n)*)/m.exec(text) ?? [];
      const plain = [title, summary].map((words) => words.replace(/[`*]/g, "").replace(/\s+/g, " ").trim());
      return [name, text.match(/^## /gm)?.length ?? 1, ...plain].join("\t");
    });
    writeFileSync(join(site, folder, "index.txt"), `${lines.join("\n")}\n`);
  }
}
