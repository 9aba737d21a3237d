// The simulation beside its peers, and every feature through every interface.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { browser, busy, byConsole, byExec, byRunner, heading, processSeconds, report } from "./measure.mjs";
import { FEATURES, lines, table } from "./workloads.mjs";

const ROWS = 20_000;
const inserts = lines(ROWS, (id) => `INSERT INTO t (id, note) VALUES (${id}, 'note ${id}');`);
const reads = lines(ROWS, (id) => `SELECT note FROM t WHERE id = ${(id * 7919) % ROWS};`);

/** Builds the peer on first use, and gives its path. @returns {string} */
function turmoil() {
  const built = execFileSync("cargo", ["build", "--release", "--locked", "--features=peers", "--bench=turmoil", "--message-format=json"], {
    encoding: "utf8",
    maxBuffer: 1 << 26,
    stdio: ["ignore", "pipe", "ignore"],
  });
  const messages = built.trim().split("\n").map((line) => JSON.parse(line));
  return messages.findLast((message) => message.executable && message.target.name === "turmoil").executable;
}

/** The same statements one at a time on sql.js, tuned, in the same browser. @type {import("./measure.mjs").Interface} */
async function bySqlJs(setup, work) {
  const { page } = await browser.blank();
  await page.addScriptTag({ path: "node_modules/sql.js/dist/sql-wasm.js" });
  const wasm = readFileSync("node_modules/sql.js/dist/sql-wasm.wasm", "base64");
  await page.evaluate(`initSqlJs({ wasmBinary: Uint8Array.from(atob("${wasm}"), (c) => c.charCodeAt(0)) }).then((SQL) => {
    window.db = new SQL.Database();
    db.run("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA locking_mode = EXCLUSIVE");
    db.run("CREATE TABLE t (id INTEGER PRIMARY KEY, note TEXT)");
  })`);
  const run = (/** @type {string} */ text) =>
    page.evaluate((text) => text.split("\n").map((line) => Reflect.get(window, "db").exec(line)).length, text);
  await run(setup);
  return busy(page, () => run(work)).finally(() => page.close());
}

/**
 * @param {number} amount
 * @param {string} setup
 * @param {string} work
 */
const rates = (amount, setup, work) => [byExec, byRunner].map((by) => async () => amount / (await by(setup, work)));

export async function measureEngine() {
  heading("In one CPU second", "Wasm", "Native", "Peer");
  for (const [nodes, seconds, peerSeconds] of [[6, 21_600, 3_600], [100, 600, 60]]) {
    const peer = () => peerSeconds / processSeconds([turmoil(), String(nodes), String(peerSeconds)]);
    await report(`Simulated seconds of ${nodes} idle nodes, beside turmoil`, [...rates(seconds, `cluster nodes=${nodes}`, `run ${seconds}s`), peer]);
  }
  const one = `cluster nodes=1${table(1)}`;
  await report("Inserts from text on one node, beside sql.js", [...rates(ROWS, one, inserts), async () => ROWS / (await bySqlJs("", inserts))]);
  await report("Point reads from text on one node, beside sql.js", [
    ...rates(ROWS, `${one}\nfill t rows=${ROWS}`, reads),
    async () => ROWS / (await bySqlJs(inserts, reads)),
  ]);
  const six = `cluster nodes=6${table(3)}\nCONSISTENCY QUORUM`;
  await report("QUORUM reads and writes on six nodes", rates(50_000, six, "traffic t rate=5000 keys=10000\nrun 10s"));
}

export async function measureFeatures() {
  heading("Milliseconds", "Runner", "× 10", "`exec`", "× 10", "Console", "× 10");
  for (const [name, unit, usual, scripts] of FEATURES) {
    const time = (/** @type {import("./measure.mjs").Interface} */ by, /** @type {number} */ size) => async () => {
      const [setup, work] = scripts(size);
      return 1000 * (await by(setup, work));
    };
    const figures = [byRunner, byExec, byConsole].flatMap((by) => [time(by, usual), time(by, 10 * usual)]);
    await report(`${name}: ${usual.toLocaleString("en")} ${unit}`, figures, 1);
  }
}
