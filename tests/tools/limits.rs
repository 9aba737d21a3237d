//! Each limit in `docs/script.md`: what passes it is refused by name, and changes nothing.

use ringside::session::Session;

use crate::manual::SCRIPT;
use crate::{Terminal, assert_has, runner};

const SCHEMA: &str = "CREATE TABLE t (a int, b int, c int, n decimal, v text, l list<int>, PRIMARY KEY ((a, b), c));
    CREATE TYPE u0 (x int); INSERT INTO t (a, b, c, v) VALUES (0, 0, 0, 'kept');";

fn list(count: usize, item: impl Fn(usize) -> String) -> String {
    (0..count).map(item).collect::<Vec<_>>().join(",")
}

fn numbers(count: usize) -> String {
    list(count, |number| number.to_string())
}

fn nested(open: &str, inner: &str, close: &str, depth: usize) -> String {
    format!("{}{inner}{}", open.repeat(depth), close.repeat(depth))
}

fn set(assignment: &str) -> String {
    format!("UPDATE t SET {assignment} WHERE a = 0 AND b = 0 AND c = 0;")
}

fn state(terminal: &mut Terminal) -> String {
    let shown = ["DESCRIBE SCHEMA", "SELECT * FROM t;", "nodetool gossipinfo"].map(|query| terminal.ok(query));
    let world = terminal.session.world();
    let counts = (shown[2].matches("generation").count(), world.clients().len(), world.workloads().count());
    format!("{}{}{counts:?}{:?}", shown[0], shown[1], terminal.files.take_written())
}

/// What sets the scene, the statement that goes past the limit, and the words that name it.
#[rustfmt::skip]
fn cases() -> Vec<(String, String, &'static str)> {
    let alone = |statement: &str, words| (String::new(), statement.to_string(), words);
    let (fifty, hundreds) = (numbers(50), numbers(400));
    let lines = |count: usize, line: &dyn Fn(usize) -> String| (0..count).map(line).collect::<Vec<_>>().join("\n");
    let doubled = |level: usize| format!("CREATE TYPE u{} (x frozen<u{level}>, y frozen<u{level}>);", level + 1);
    let wrapped = |level: usize| format!("CREATE TYPE u{} (x frozen<u{level}>);", level + 1);
    let wide = |columns: usize| format!("(k int PRIMARY KEY, {})", list(columns - 1, |column| format!("c{column} int")));
    let long_value = set(&format!("v = '{}'", "x".repeat(200_000)));
    let steep = (0..40).fold("a".to_string(), |inner, _| format!("({inner}{})", "+a".repeat(20)));
    vec![
        alone("add num_tokens=257", "num_tokens is at most 256"),
        alone(&format!("add tokens={}", numbers(257)), "at most 256 tokens"),
        alone(&format!("add rack={}", "r".repeat(65)), "at most 64 characters"),
        alone("ALTER KEYSPACE depot WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 65536};", "at most 65535"),
        alone("run 15d", "at most 14d"),
        alone("skip 20000d", "at most 50 years"),
        alone("freeze n1 99999999999999999999d", "at most 100 years"),
        alone("freeze n1 25h", "at most a day"),
        alone("client patient timeout=25h", "at most a day"),
        alone("skew n1 -3651d", "at most 10 years"),
        alone("client late skew=3651d", "at most 10 years"),
        alone("fill t rows=1000001", "rows is at most 1000000"),
        alone("fill 1..99999999999 TRUNCATE t", "at most 1000000 statements"),
        alone("traffic t rate=10001", "rate is at most 10000"),
        (lines(16, &|number| format!("traffic t rate=0.001 reads=100 name=w{number}")), "traffic t".into(), "At most 16 workloads"),
        (lines(999, &|number| format!("client c{number}")), "client more".into(), "at most 1000 clients"),
        alone(&set(&format!("v = '{}'", "x".repeat(16 << 20))), "at most 16 MiB"),
        alone(&set(&format!("l = [{}]", numbers(250_000))), "at most 500000 words"),
        alone(&format!("ALTER TABLE t ADD {} int;", "x".repeat(1001)), "at most 1000 bytes"),
        alone(&format!("SELECT {} FROM t;", nested("(", "a", ")", 64)), "at most 64 deep"),
        alone(&format!("SELECT a{} FROM t;", "+a".repeat(64)), "at most 64 deep"),
        alone(&format!("SELECT {steep} FROM t;"), "at most 64 deep"),
        alone(&format!("ALTER TABLE t ADD x {};", nested("tuple<", "int", ">", 65)), "at most 64 deep"),
        (lines(62, &wrapped), wrapped(62), "at most 64 deep"),
        (lines(6, &doubled), doubled(6), "at most 500 parts"),
        (lines(6, &doubled) + "CREATE TABLE deep (k int PRIMARY KEY, v tuple<u6>);", "ALTER TYPE u0 ADD z tuple<int, int>;".into(), "at most 500 parts"),
        alone(&format!("ALTER TABLE t ADD x frozen<{}>;", nested("map<", "int", ", int>", 5)), "at most 4 deep in the keys"),
        alone(&set(&format!("v = to_json({})", nested("{", "1", ": 1}", 50))), "at most 4 deep in the keys"),
        alone(&set(&format!("n = {}", "9".repeat(10_001))), "at most 10000 digits"),
        alone(&set(&format!("n = (decimal){} + (decimal)1", "9".repeat(10_000))), "at most 10000 digits"),
        alone(&set("n = (decimal)1e999999999 + (decimal)1"), "at most 10000 digits"),
        alone(&set("n = (decimal)1e2000000000 * (decimal)1e2000000000"), "at most 10000 digits"),
        alone(&set(&format!("n = blob_as_decimal(0x{})", "7f".repeat(100_000))), "at most 10000 digits"),
        alone("SELECT CAST((decimal)1e999999999 AS int) FROM t;", "at most 10000 digits"),
        alone(&format!(r#"INSERT INTO t JSON '{{"a": 0, "b": 0, "c": 0, "n": {}}}';"#, "9".repeat(20_000)), "at most 10000 digits"),
        alone(&format!("SELECT * FROM t WHERE a IN ({hundreds}) AND b IN ({hundreds});"), "at most 100000 keys or rows"),
        alone(&format!("DELETE FROM t WHERE a IN ({fifty}) AND b IN ({fifty}) AND c IN ({fifty});"), "at most 100000 keys or rows"),
        alone(&format!("SELECT * FROM t WHERE a = 0{};", " AND l CONTAINS 1".repeat(2000)), "at most 2000 relations"),
        alone(&format!("BEGIN BATCH {} APPLY BATCH;", set("v = ''").repeat(10_001)), "at most 10000 statements"),
        alone(&format!("UPDATE t SET v = '{}' WHERE a IN ({fifty}) AND b IN ({fifty}) AND c = 0;", "x".repeat(30_000)), "write at most 64 MiB"),
        (long_value.clone(), format!("SELECT collection_count([{}]) FROM t;", list(400, |_| "v".into())), "write at most 64 MiB"),
        alone(&set(&format!("v = {}", nested("to_json(", "'x'", ")", 60))), "write at most 64 MiB"),
        (long_value, format!("SELECT {} FROM t;", list(700, |_| "v".into())), "result may have at most 128 MiB"),
        alone(&format!("CREATE TABLE wide {};", wide(2001)), "at most 2000 columns"),
        (lines(49, &|number| format!("CREATE TABLE w{number} {};", wide(2000))), format!("CREATE TABLE more {};", wide(2000)), "at most 100000 columns"),
        (lines(997, &|number| format!("CREATE TYPE many{number} (x int);")), "CREATE TYPE more (x int);".into(), "at most 1000 keyspaces, tables and types"),
        alone("SOURCE '0.cql'", "at most 8 deep"),
        alone("COPY t (a, b, c) FROM 'rows.csv'", "at most 1000000 rows"),
        alone(&format!("COPY t FROM '{}'", list(1001, |_| "rows.csv".into())), "at most 1000 files"),
        (format!("UPDATE t SET v = '' WHERE a = 0 AND b = 0 AND c IN ({});", numbers(1001)), "COPY t TO 'out.csv' WITH MAXOUTPUTSIZE = 1".into(), "at most 1000 files"),
    ]
}

#[test]
fn past_a_limit_a_statement_is_refused_by_name_and_changes_nothing() {
    let documented = SCRIPT.split_once("## Limits").unwrap().1.replace(',', "");
    for (scene, statement, words) in cases() {
        let mut terminal = Terminal::new(&format!("{SCHEMA}\n{scene}"));
        terminal.files.add("rows.csv", &"1\n".repeat(1_000_001));
        (0..9).for_each(|depth| {
            drop(terminal.files.add(&format!("{depth}.cql"), &format!("SOURCE '{}.cql'", depth + 1)))
        });
        let before = state(&mut terminal);
        let record = terminal.run(&statement);
        let error = record.error.as_ref().unwrap_or_else(|| panic!("{statement:.80} was taken"));
        assert_eq!(error.kind, "LimitExceeded", "{statement:.80}: {:.200}", error.message);
        assert_has(&error.message, words);
        let most = words.split(|c: char| !c.is_ascii_digit()).find(|digits| !digits.is_empty()).unwrap_or("day");
        assert!(documented.split([' ', ';', '\n']).any(|word| word == most), "{words} is not in the manual");
        assert!(state(&mut terminal) == before, "{statement:.80} changed the cluster");
    }
}

#[test]
fn a_cluster_past_its_size_is_not_declared() {
    for (script, nodes) in [("cluster nodes=257", 3), ("cluster nodes=4\ncluster nodes=253 dc=west", 4)] {
        let mut session = Session::new(1);
        let error = session.exec(script).pop().unwrap().error.clone().unwrap();
        assert_eq!((error.kind, session.world().machines().count()), ("LimitExceeded", nodes));
        assert_has(&error.message, "at most 256");
    }
}

#[test]
fn at_a_limit_a_statement_runs() {
    let mut terminal = Terminal::new(SCHEMA);
    let digits = format!("-0.{}", "9".repeat(10_000));
    terminal.ok(&set(&format!("n = {digits}")));
    assert_eq!(terminal.rows("SELECT n FROM t;"), [digits]);
    assert_eq!(terminal.rows(&format!("SELECT c{} FROM t;", "+1".repeat(63))), ["63"]);
    assert_eq!(terminal.rows(&format!("SELECT {} FROM t;", nested("(", "v", ")", 63))), ["kept"]);
    terminal.ok(&format!("ALTER TABLE t ADD {} {};", "x".repeat(1000), nested("tuple<", "int", ">", 63)));
    terminal.ok(&format!("ALTER TABLE t ADD m frozen<{}>;", nested("map<", "int", ", int>", 4)));
}

#[test]
fn one_long_value_does_not_pad_a_large_result() {
    let mut terminal = Terminal::new(SCHEMA);
    terminal.ok(&format!("UPDATE t SET v = 'short' WHERE a = 0 AND b = 0 AND c IN ({});", numbers(1000)));
    terminal.ok(&set(&format!("v = '{}'", "x".repeat(1 << 20))));
    for layout in ["OFF", "ON"] {
        assert!(terminal.ok(&format!("PAGING OFF\nEXPAND {layout}\nSELECT v FROM t;")).len() < 40 << 20);
    }
}

#[test]
#[cfg(unix)]
fn an_endless_file_is_refused() {
    assert_eq!(
        runner(&["run", "/dev/zero"], b""),
        (2, "ringside: /dev/zero: A file may have at most 256 MiB.\n".into())
    );
    assert_has(
        &runner(&["run", "-"], b"SOURCE '/dev/zero'").1,
        "LimitExceeded: Could not open '/dev/zero': A file may",
    );
}
