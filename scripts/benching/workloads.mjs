// One script for each feature, at a usual size and at ten times it.

/** @param {number} factor */
export const table = (factor, options = "") => `
CREATE KEYSPACE k WITH replication = {'class': 'NetworkTopologyStrategy', 'replication_factor': ${factor}};
USE k;
CREATE TABLE t (id int PRIMARY KEY, note text)${options};`;

/**
 * @param {number} count
 * @param {(index: number) => string} line
 */
export const lines = (count, line) => Array.from({ length: count }, (_, index) => line(index)).join("\n");

const six = `cluster nodes=6${table(3)}\nCONSISTENCY QUORUM`;
const filled = (/** @type {number} */ rows) => `${six}\nfill t rows=${rows}\nsettle`;
const wide = `${six}\nCREATE TABLE w (id int, seq int, note text, PRIMARY KEY (id, seq));`;

/** @param {string} strategy */
const compaction = (strategy) => (/** @type {number} */ rows) => [
  `cluster nodes=1\nconfig memtable_heap_space 16KiB${table(1, ` WITH compaction = {'class': '${strategy}CompactionStrategy'}`)}`,
  `fill t rows=${rows}\nsettle`,
];

/**
 * Each is a name, a unit, the usual size, and for a size the set-up and the work that is timed.
 * @type {[string, string, number, (size: number) => string[]][]}
 */
export const FEATURES = [
  ["Declaring a cluster", "nodes of 256 tokens", 20, (nodes) => ["config num_tokens 256", `cluster nodes=${nodes}`]],
  ["Join", "rows", 3_000, (rows) => [filled(rows), "add"]],
  ["Join", "nodes", 20, (nodes) => [`cluster nodes=${nodes}${table(3)}\nfill t rows=1000`, "add"]],
  ["Decommission", "rows", 3_000, (rows) => [filled(rows), "nodetool -h n2 decommission"]],
  ["Repair of a node that missed all", "rows", 3_000, (rows) => [
    `${six}\nconfig hinted_handoff_enabled false\nstop n2\nfill t rows=${rows}\nstart n2`,
    "nodetool -h n2 repair",
  ]],
  ["Hinted handoff", "rows", 3_000, (rows) => [`${six}\nstop n2\nfill t rows=${rows}`, "start n2\nuntil hints = 0"]],
  ["Writes under size-tiered compaction", "rows", 3_000, compaction("SizeTiered")],
  ["Writes under leveled compaction", "rows", 3_000, compaction("Leveled")],
  ["Writes under time-window compaction", "rows", 3_000, compaction("TimeWindow")],
  ["Writes under unified compaction", "rows", 3_000, compaction("Unified")],
  ["Scan", "rows", 3_000, (rows) => [filled(rows), "SELECT * FROM t;"]],
  ["Wide partition, written and read", "rows", 3_000, (rows) => [
    wide,
    `fill w rows=${rows} partitions=1\nSELECT * FROM w WHERE id = 0 ORDER BY seq DESC;`,
  ]],
  ["Ten index lookups", "rows", 3_000, (rows) => [
    `${six}\nCREATE INDEX ON t (note);\nfill 1..${rows} INSERT INTO t (id, note) VALUES ($i, 'note $i');`,
    lines(10, (index) => `SELECT * FROM t WHERE note = 'note ${1 + index * 97}';`),
  ]],
  ["Logged batches of five", "batches", 300, (batches) => [
    six,
    lines(batches, (batch) => `BEGIN BATCH ${lines(5, (row) => `INSERT INTO t (id, note) VALUES (${batch * 5 + row}, 'x');`)} APPLY BATCH;`),
  ]],
  ["Paxos", "writes", 500, (writes) => [six, lines(writes, (id) => `INSERT INTO t (id, note) VALUES (${id % 400}, 'x') IF NOT EXISTS;`)]],
  ["COPY FROM and TO", "rows", 2_000, (rows) => [six, `COPY t FROM STDIN;\n${lines(rows, (id) => `${id},"note, ${id}"`)}\n\\.\nCOPY t TO STDOUT`]],
  ["CREATE TABLE and DESCRIBE", "tables", 30, (tables) => [
    six,
    `${lines(tables, (index) => `CREATE TABLE t${index} (id int PRIMARY KEY, a text, b list<int>);`)}\nDESCRIBE KEYSPACE k`,
  ]],
  ["check", "statements", 1_200, (rate) => [`${six}\ntraffic t rate=${rate / 10}\nrun 10s`, "check"]],
];
