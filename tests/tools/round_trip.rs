//! Names and values stay what they are in whatever is written: CSV, DESCRIBE, JSON, a recording and the terminal.

use ringside::cql::{Quoted, StringLiteral};
use ringside::model::Random;
use ringside::session::{Recording, Session};

use crate::{Terminal, assert_has, runner};

#[rustfmt::skip]
const PIECES: [&str; 44] = [
    "'", "\"", "\\", "\n", "\r", "\r\n", "\0", "\t", " ", ",", ";", "|", ":", "=", "+", "-", "@", "(", ")", "[", "]", "{", "}",
    "null", "NA", "0x", "k", "v", "1", "é", "‘", "”", "\u{feff}", "\u{a0}", "\x1b[2J", "\u{9b}", "\\.", "--", "/*", "$$", "&",
    "\ncqlsh> ", "\n...", "int",
];

/// Each native type but text, with its awkward values.
#[rustfmt::skip]
const NATIVE: [(&str, &str); 17] = [
    ("bigint", "0 -9223372036854775808 9223372036854775807 blob_as_bigint(0x)"),
    ("blob", "0x 0x00 0xcafe"),
    ("boolean", "true false blob_as_boolean(0x)"),
    ("date", "'2024-02-29' '0000-01-01' '1969-12-31' 0 4294967295"),
    ("decimal", "0 0.00 -1.50 1e400 -1E-400 1234567.891 12345678901234567890.12345678901234567890"),
    ("double", "0.0 -0.0 0.1 0.30000000000000004 1234567.125 4.9e-324 1.7976931348623157e308 1e-7 NaN -Infinity"),
    ("duration", "0s 1y2mo3d4h5m6s7ms8us9ns -1d 9223372036854775807ns"),
    ("float", "-0.0 3.1415927 16777216 1.4e-45 3.4028235e38 1234.5677 NaN Infinity"),
    ("inet", "'10.0.0.1' '::' 'fe80::1:2' ''"),
    ("int", "0 -2147483648 1000 blob_as_int(0x)"),
    ("smallint", "0 -32768"),
    ("time", "0 '23:59:59.999999999' '08:12:54.001'"),
    ("timestamp", "0 -1 1 1704164645678 -62135596800001 253402300800000 -9223372036854775808 ''"),
    ("timeuuid", "13814000-1dd2-11b2-8080-808080808080"),
    ("tinyint", "0 -128"),
    ("uuid", "00000000-0000-0000-0000-000000000000 12345678-9abc-4def-8000-00000000000e"),
    ("varint", "0 -123456789012345678901234567890"),
];

const OPTIONS: [&str; 6] = [
    "",
    "WITH HEADER = true AND NULL = 'NA'",
    r#"WITH ESCAPE = '"'"#,
    r#"WITH HEADER = true AND DELIMITER = '\t' AND ESCAPE = '"' AND NULL = 'null'"#,
    "WITH DELIMITER = ';' AND DECIMALSEP = ',' AND THOUSANDSSEP = '.' AND BOOLSTYLE = 'ja,nein' AND NULL = '0'",
    "WITH DELIMITER = '|' AND QUOTE = '~' AND THOUSANDSSEP = ','",
];

fn text(random: &mut Random) -> String {
    (0..random.below(4)).map(|_| *random.pick(&PIECES).unwrap()).collect()
}

/// Quoted as CQL. The number keeps it apart from its neighbours.
fn name(random: &mut Random, number: u32) -> String {
    Quoted(&format!("{}{number}{}", text(random), text(random))).to_string()
}

enum Kind {
    Text,
    Native(&'static str),
    /// Its brackets, and the kinds of an element's parts.
    Collection(&'static str, Vec<Kind>),
    /// Its brackets, and each part with what stands before it. Only those of a vector cannot be null.
    Fixed(&'static str, Vec<(String, Kind)>),
}

/// A type as CQL, and how to make its values. The user types that it needs are added to `types`.
fn kind(random: &mut Random, depth: u32, is_key: bool, types: &mut Vec<String>) -> (String, Kind) {
    let choice = if depth == 0 { random.below(3) } else { random.below(9) };
    let mut part = |random: &mut Random, is_key| kind(random, depth - 1, is_key, types);
    match choice {
        0 => ("text".into(), Kind::Text),
        1 | 2 => match *random.pick(&NATIVE).unwrap() {
            ("duration", _) if is_key => ("text".into(), Kind::Text),
            (name, values) => (name.into(), Kind::Native(values)),
        },
        3 | 4 => {
            let (name, brackets) = if choice == 3 { ("list", "[]") } else { ("set", "{}") };
            let (ty, element) = part(random, is_key || choice == 4);
            (format!("frozen<{name}<{ty}>>"), Kind::Collection(brackets, vec![element]))
        }
        5 => {
            let ((key_type, key), (value_type, value)) = (part(random, true), part(random, is_key));
            (format!("frozen<map<{key_type}, {value_type}>>"), Kind::Collection("{}", vec![key, value]))
        }
        6 => {
            let (names, parts): (Vec<_>, Vec<_>) = (0..=random.below(2)).map(|_| part(random, is_key)).unzip();
            (
                format!("tuple<{}>", names.join(", ")),
                Kind::Fixed("()", parts.into_iter().map(|part| (String::new(), part)).collect()),
            )
        }
        7 => (
            "vector<float, 2>".into(),
            Kind::Fixed("[]", [0, 1].map(|_| (String::new(), Kind::Native(NATIVE[7].1))).into()),
        ),
        _ => {
            let fields = [0, 1].map(|number| (name(random, number), part(random, is_key)));
            let name = if types.is_empty() { "\"int\"".into() } else { name(random, types.len() as u32) };
            let definitions = fields.each_ref().map(|(field, (ty, _))| format!("{field} {ty}"));
            types.push(format!("CREATE TYPE {name} ({});", definitions.join(", ")));
            (format!("frozen<{name}>"), Kind::Fixed("{}", fields.map(|(field, (_, part))| (field + ": ", part)).into()))
        }
    }
}

impl Kind {
    fn value(&self, random: &mut Random) -> String {
        let (brackets, items): (_, Vec<String>) = match self {
            Kind::Text => return StringLiteral(&text(random)).to_string(),
            Kind::Native(values) => return random.pick(&values.split(' ').collect::<Vec<_>>()).unwrap().to_string(),
            Kind::Collection(brackets, parts) => {
                let count = random.below(3);
                let mut element = || parts.iter().map(|part| part.value(random)).collect::<Vec<_>>().join(": ");
                (brackets, (0..count).map(|_| element()).collect())
            }
            Kind::Fixed(brackets, parts) => {
                let item = |(label, part): &(String, Kind)| {
                    let is_null = *brackets != "[]" && random.chance(1, 4);
                    label.clone() + &if is_null { "null".into() } else { part.value(random) }
                };
                (brackets, parts.iter().map(item).collect())
            }
        };
        format!("{}{}{}", &brackets[..1], items.join(", "), &brackets[1..])
    }
}

/// A table `t` of random types, names and rows, and a SELECT of its exact bytes.
fn random_table(seed: u64) -> (Terminal, String) {
    let (random, mut types) = (&mut Random::new(seed, "table", 0), Vec::new());
    let mut columns = Vec::new();
    for number in 0..7 {
        let (ty, kind) = kind(random, number % 4, false, &mut types);
        let ty = ty
            .strip_prefix("frozen<list")
            .or(ty.strip_prefix("frozen<map"))
            .filter(|_| number == 5)
            .map_or(ty.clone(), |_| ty[7..ty.len() - 1].into());
        columns.push((name(random, number), ty, kind));
    }
    let each = |item: &mut dyn FnMut(&(String, String, Kind)) -> String| {
        columns.iter().map(item).collect::<Vec<_>>().join(", ")
    };
    let (definitions, names) =
        (each(&mut |(name, ty, _)| format!("{name} {ty}")), each(&mut |(name, ..)| name.clone()));
    let comment = StringLiteral(&text(random)).to_string();
    let mut script = types.concat();
    script += &format!(
        "CREATE TABLE t (k text, c text, s text static, {definitions}, PRIMARY KEY (k, c)) WITH comment = {comment};"
    );
    for _ in 0..8 {
        let [key, clustering, shared] = [(); 3].map(|()| Kind::Text.value(random));
        let key = if key == "''" { "'k'".into() } else { key };
        let values = each(&mut |(.., kind)| if random.chance(1, 5) { "null".into() } else { kind.value(random) });
        script += &match random.below(6) {
            0 => format!("INSERT INTO t (k, s) VALUES ({key}, {shared});"),
            _ => format!("INSERT INTO t (k, c, {names}) VALUES ({key}, {clustering}, {values});"),
        };
    }
    let bytes = each(&mut |(name, ..)| format!("(blob){name}"));
    (Terminal::new(&script), format!("SELECT (blob)k, (blob)c, (blob)s, {bytes} FROM t;"))
}

#[test]
fn copy_to_and_from_gives_the_same_bytes() {
    for seed in 0..120 {
        let (mut terminal, select) = random_table(seed);
        let (before, options) = (terminal.rows(&select), OPTIONS[seed as usize % OPTIONS.len()]);
        terminal.ok(&format!("COPY t TO 't.csv' {options}\nTRUNCATE t;"));
        let (file, record) = (terminal.files.take_written(), terminal.run(&format!("COPY t FROM 't.csv' {options}")));
        assert!(record.ok, "seed {seed}: {}\n{file:?}", record.text);
        assert_eq!(terminal.rows(&select), before, "seed {seed}: {file:?}");
    }
}

#[test]
fn rows_that_look_like_something_else_come_back() {
    for (table, rows) in [
        ("(word text PRIMARY KEY)", "INSERT INTO t (word) VALUES ('word'); INSERT INTO t (word) VALUES (' ');"),
        ("(k text PRIMARY KEY, v text)", "INSERT INTO t (k, v) VALUES ('k', 'v');"),
        ("(a text, b text, PRIMARY KEY ((a, b)))", "INSERT INTO t (a, b) VALUES ('', '');"),
        (
            "(k int, c int, s counter static, a counter, b counter, PRIMARY KEY (k, c))",
            "UPDATE t SET a = a - 2 WHERE k = 1 AND c IN (1, 2); UPDATE t SET s = s + 5 WHERE k IN (1, 2);",
        ),
    ] {
        for options in OPTIONS {
            let mut terminal = Terminal::new(&format!("CREATE TABLE t {table}; CREATE TABLE u {table}; {rows}"));
            terminal.ok(&format!("COPY t TO 't.csv' {options}\nCOPY u FROM 't.csv' {options}"));
            assert_eq!(terminal.rows("SELECT * FROM u;"), terminal.rows("SELECT * FROM t;"), "{table} {options}");
        }
    }
}

#[test]
fn a_static_counter_that_is_no_repeat_is_added() {
    let mut terminal = Terminal::new("CREATE TABLE t (k int, c int, s counter static, n counter, PRIMARY KEY (k, c));");
    terminal.files.add("t.csv", "2,1,5,1\n2,2,7,1\n2,3,7,1\n");
    terminal.ok("COPY t (k, c, s, n) FROM 't.csv'");
    assert_eq!(terminal.rows("SELECT DISTINCT k, s FROM t;"), ["2|12"]);
}

#[test]
fn a_column_that_came_back_is_described_once() {
    for name in ["a", "b", "c", "d", "e", "f"] {
        let mut terminal = Terminal::new(&format!(
            "CREATE TABLE t (k int PRIMARY KEY);
            ALTER TABLE t ADD {name} text; ALTER TABLE t DROP {name}; ALTER TABLE t ADD {name} blob;"
        ));
        let described = terminal.ok("DESCRIBE TABLE t WITH INTERNALS");
        assert!(described.contains(&format!("{name} blob")), "{described}");
        assert!(!described.contains(" text") && !described.contains("DROP"), "{described}");
    }
}

#[test]
fn a_file_holds_no_formula() {
    let mut terminal = Terminal::new(
        r#"CREATE TABLE t (k int PRIMARY KEY, "=a" text, b text, c text);
        INSERT INTO t (k, "=a", b, c) VALUES (-1, '=1+1', '@SUM(A1,A2)', '+44 20');"#,
    );
    terminal.ok("COPY t TO 't.csv' WITH HEADER = true");
    assert_eq!(&*terminal.files.take_written()[0].1, "k,\\=a,b,c\n-1,\\=1+1,\"\\@SUM(A1,A2)\",+44 20\n");
}

#[test]
fn describe_runs_again_and_dumps_are_json() {
    for seed in 0..60 {
        let (mut terminal, _) = random_table(seed);
        let dump = terminal.ok("nodetool flush\nsstabledump t");
        serde_json::from_str::<Vec<&serde_json::value::RawValue>>(&dump)
            .unwrap_or_else(|error| panic!("seed {seed}: {error}\n{dump}"));
        terminal.ok("ALTER TABLE t ADD again int; ALTER TABLE t DROP again; ALTER TABLE t ADD again int; ALTER TABLE t DROP again;");
        let described = terminal.ok("DESCRIBE SCHEMA");
        for form in ["DESCRIBE SCHEMA WITH INTERNALS", "DESCRIBE KEYSPACE depot"] {
            let schema = terminal.ok(form);
            terminal.ok(&format!("DROP KEYSPACE depot;\n{schema}"));
            assert_eq!(terminal.ok("DESCRIBE SCHEMA"), described, "seed {seed}");
        }
    }
}

#[test]
fn a_recording_holds_each_statement_as_it_was() {
    for seed in 0..40 {
        let (mut terminal, select) = random_table(seed);
        terminal.ok("COPY t TO 't.csv'\nTRUNCATE t; COPY t FROM 't.csv'");
        let (recording, mut again) = (terminal.session.recording(), Session::new(1));
        let texts = |recording: &Recording| {
            recording.statements.iter().map(|one| one.statement.text.clone()).collect::<Vec<_>>()
        };
        assert_eq!(texts(&Recording::parse(&recording.to_string()).unwrap()), texts(&recording), "seed {seed}");
        again.exec(&recording.to_string());
        assert_eq!(again.exec(&select)[0].rows, terminal.run(&select).rows, "seed {seed}");
    }
}

#[test]
fn no_control_character_reaches_the_terminal() {
    let odd = "\x1b[2J\u{9b}\x07\r\x7f";
    let script = format!(
        "CREATE KEYSPACE k WITH replication = {{'class': 'SimpleStrategy', 'replication_factor': 3}}; USE k; CONSISTENCY ALL
        CREATE TYPE u (\"{odd}\" int); CREATE TABLE t (\"{odd}\" text PRIMARY KEY, u u) WITH comment = '{odd}';
        INSERT INTO t (\"{odd}\", u) VALUES ('{odd}', {{\"{odd}\": 1}}); SELECT * FROM t; DESCRIBE SCHEMA
        COPY t TO STDOUT
        nodetool flush
        sstabledump t
        SELECT \"x{odd}\" FROM t;"
    );
    for arguments in [&["run", "-"][..], &["run", "-", "--json"], &["check", "-"]] {
        let (_, output) = runner(arguments, script.as_bytes());
        assert!(!output.contains(|c: char| c.is_control() && c != '\n'), "{output:?}");
        assert_has(&output, r"\u001b[2J\u009b\u0007");
    }
    let (_, output) = runner(&["run", "-", "--json"], script.as_bytes());
    let records: Vec<serde_json::Value> = output.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(records[6]["columns"][0], odd);
}
