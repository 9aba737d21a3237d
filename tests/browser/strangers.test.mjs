// Links, lessons and scripts come from strangers: their text stays text, and opening one reaches nothing.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";
import { button, cluster, exec, linkTo, node, ready, start } from "./harness.mjs";

/** @typedef {import("./harness.mjs").Page} Page */

const site = await start();
after(() => site.stop());

/** It has no space and no quote, so that it can be a name too. */
const TAG = "<img/src/onerror=ran()>";
const VALUE = `${TAG}</script><!-- "it's" &lt;\n\`\`\`setup\n-- @step Go.\n=1,2`;
const literal = (/** @type {string} */ text) => `'${text.replaceAll("'", "''")}'`;
const NAME = "<img/src>";
const RUN = `cluster nodes=2 dc='${NAME}' racks=1
node n3 dc=b rack='${NAME}'
CREATE KEYSPACE k WITH replication = {'class': 'NetworkTopologyStrategy', 'replication_factor': 2};
CREATE TABLE k.t (id text, at text, "${TAG}" text, PRIMARY KEY (id, at));
client '${NAME}'
INSERT INTO k.t (id, at, "${TAG}") VALUES ('${TAG}', '${TAG}', ${literal(VALUE)});
nodetool -h all flush
stop n2
INSERT INTO k.t (id, at, "${TAG}") VALUES ('${TAG}', 'b', '${TAG}');
SELECT * FROM k.t WHERE id = '${TAG}';
nodetool status`;
const READ = "SELECT * FROM k.t;";

/** A page with no policy, and a list of all that got out of it: requests, downloads, windows, errors and calls of `ran`. */
async function watched() {
  const { page, errors: escapes } = await site.blank({ reducedMotion: "reduce" });
  await page.exposeFunction("ran", () => escapes.push("a script ran"));
  page.on("request", (request) => request.url().startsWith(site.address) || escapes.push(request.url()));
  page.on("download", (download) => escapes.push(download.suggestedFilename()));
  page.on("popup", (popup) => escapes.push(popup.url()));
  return { page, escapes };
}

/**
 * @param {Page} page
 * @param {string} body
 */
async function host(page, body) {
  await page.route(`${site.address}host`, (route) => route.fulfill({ contentType: "text/html; charset=utf-8", body }));
  await page.goto(`${site.address}host`);
}

test("a link's values and names are text in every panel, menu and dialog, and in what is taken out again", async () => {
  const { page, escapes } = await watched();
  await page.goto(site.address + linkTo(`${RUN}\n@view key="${TAG}" keyspace=k table=t node=n1`));
  await ready(page);
  const shows = async (/** @type {string} */ part, text = "<img") => {
    await page.locator(part).filter({ hasText: text }).first().waitFor();
    assert.equal(await page.locator("img").count(), 0, part);
  };
  for (const part of [".console", ".inspector", ".corner.marked"]) await shows(part);
  for (const tab of ["Request", "Replicas", "Levels", "Ownership", "Hints", "Clients"]) {
    await button(page, tab).click();
    await shows(`.panel[aria-label=${tab}]`);
  }
  await page.locator(".sstable").first().click();
  await shows(".opened");
  await page.getByRole("log").getByRole("button", { name: "Why?" }).last().click();
  await shows(".why");
  for (const [part, ...path] of [[".items", "Faults"], ["dialog", "Faults", "Choose any fault…"], ["dialog", "What if"]]) {
    for (const name of path) await button(page, name).click();
    await shows(part);
    await page.keyboard.press("Escape");
    await page.locator(".items, dialog .card").waitFor({ state: "detached" });
  }
  const [{ rows }] = await exec(page, READ);
  assert.equal(rows.length, 2);
  await button(page, "Share").click();
  assert.deepEqual(escapes, []);

  const [saved] = await Promise.all([page.waitForEvent("download"), button(page, "Save as a file").click()]);
  await button(page, "Embed").click();
  const snippets = await Promise.all(["As an element", "As an iframe"].map((name) => page.getByLabel(name).inputValue()));
  await page.keyboard.press("Escape");
  const [csv] = await Promise.all([page.waitForEvent("download"), exec(page, "COPY k.t TO 'rows.csv';")]);
  const picker = page.locator(".console input[type=file]");
  await picker.setInputFiles({ name: `${TAG.replaceAll("/", " ")}.csv`, mimeType: "text/csv", buffer: readFileSync(await csv.path()) });
  await shows(".caption");
  const copied = await exec(page, `start n2\nTRUNCATE k.t;\nCOPY k.t FROM '${TAG.replaceAll("/", " ")}.csv';\nrun 1s\n${READ}`);
  assert.deepEqual(copied.at(-1).rows, rows);
  await picker.setInputFiles(await saved.path());
  await node(page, "n2, down").waitFor();
  assert.deepEqual([(await exec(page, READ))[0].rows, escapes], [rows, ["ringside-run.cql", "rows.csv"]]);
  await page.close();

  for (const snippet of snippets) {
    const { page, escapes } = await watched();
    await host(page, snippet);
    const inside = snippet.startsWith("<iframe") ? page.frameLocator("iframe") : page;
    await inside.getByRole("button", { name: /^n2, down/ }).waitFor();
    const [record] = await inside.locator("ringside-cluster").evaluate((/** @type {any} */ element, text) => element.exec(text), READ);
    assert.deepEqual([record.rows, await inside.locator("img, [role=alert], .walkthrough").count(), escapes], [rows, 0, []]);
    await page.close();
  }
});

test("pasted output, and an address that names a lesson, stay text", async () => {
  const { page, escapes } = await watched();
  await page.goto(`${site.address}#lesson=${TAG}`);
  await page.getByRole("alert").getByText("not the name of a lesson").waitFor();
  await page.getByLabel("Console input").fill(`Datacenter: ${TAG}\nUN 10.0.0.1 1 KiB 4 ? null ${TAG}`);
  await page.keyboard.press("Control+Enter");
  await page.getByRole("dialog").getByText(/^Line \d/).waitFor();
  assert.deepEqual([await page.locator("img").count(), escapes], [0, []]);
  await page.close();
});

test("a lesson with HTML, an image or a script for a link is refused, and one that writes a file starts no download", async () => {
  const { page, escapes } = await watched();
  const elsewhere = new URL("/elsewhere.png", site.address);
  const setup = `CREATE KEYSPACE k WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 1};
CREATE TABLE k.t (id int PRIMARY KEY);`;
  const lesson = (/** @type {string} */ words) => `# Mine\n\n\`\`\`setup\n${setup}\n\`\`\`\n\n## One\n\n${words}\n`;
  const open = async (/** @type {string} */ script) => {
    await page.goto("about:blank");
    await page.goto(`${site.address}embed.html#${new URLSearchParams({ script })}`);
  };
  for (const [words, reason] of [
    ["<script>ran()</script>", "cannot have HTML"],
    [`A <img src="${elsewhere}" onerror="ran()">`, "cannot have HTML"],
    [`![A](${elsewhere})`, "cannot have images"],
    ["[A](javascript:ran())", "A link may lead"],
    ["[A](&#106;avascript:ran())", "A link may lead"],
    ["<javascript:ran()>", "A link may lead"],
    ["[A](data:text/html,x)", "A link may lead"],
    ["[A](../../x.md)", "A link may lead"],
  ]) {
    await open(lesson(words));
    await page.getByRole("alert").getByText(reason).waitFor();
  }
  await open(lesson(`[\\${TAG}](${elsewhere})\n\n## Two\n\n\`\`\`setup\nCOPY k.t TO 'rows.csv';\n\`\`\`\n\nWritten.`));
  assert.equal(await page.getByRole("link", { name: TAG }).getAttribute("rel"), "noopener noreferrer");
  await button(page, "Next").click();
  await page.locator(".lesson.done").getByText("Written.").waitFor();
  assert.ok((await exec(page, "COPY k.t FROM 'rows.csv';"))[0].ok, "the file was written");
  assert.deepEqual([await page.locator("img").count(), escapes], [0, []]);
  await page.close();
});

test("SOURCE and COPY reach only files that were picked, and a link reaches not even those", async () => {
  const { page, escapes } = await watched();
  await page.goto(site.address);
  await exec(page, "");
  /** @type {string[]} */
  const requests = [];
  page.on("request", (request) => request.url().endsWith("/icon.svg") || requests.push(request.url()));
  for (const name of ["index.html", `${site.address}lessons/order.txt`, "../site/ringside.js", "/etc/hostname"]) {
    for (const record of await exec(page, `SOURCE '${name}'\nCOPY users FROM '${name}';`)) assert.match(record.text, /Pick it or drop it/);
  }
  const pick = (/** @type {Buffer} */ buffer) => page.locator(".console input[type=file]").setInputFiles({ name: "mine.cql", mimeType: "text/plain", buffer });
  await pick(Buffer.from("\ufeffcrash n2\r\n", "utf16le"));
  await page.getByRole("alert").getByText("mine.cql is not UTF-8").waitFor();
  await button(page, "Dismiss").click();
  await pick(Buffer.from("\ufeffcrash n2\r\n"));
  await button(page, "Run that").click();
  await node(page, "n2, down").waitFor();

  await page.evaluate((link) => (location.hash = link), linkTo("cluster nodes=4\nSOURCE 'mine.cql'\nCOPY system.local TO 'rows.csv';"));
  await page.getByRole("log").getByText("cannot use files").nth(1).waitFor();
  await cluster(page).getByRole("button", { name: /^n2, up/ }).waitFor();
  assert.deepEqual([requests, escapes], [[], []]);
  await page.close();
});
