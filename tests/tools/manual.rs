//! The manual is true: its examples run and print what it shows, and its tables name what there is.

use std::collections::BTreeSet;
use std::fs;

use ringside::node::Config;
use ringside::session::Session;

use crate::Terminal;

pub const SCRIPT: &str = include_str!("../../docs/script.md");
const CQL: &str = include_str!("../../docs/cql.md");
const TOOLS: &str = include_str!("../../docs/tools.md");

/// Each fenced block, with its language.
fn blocks(page: &str) -> impl Iterator<Item = (&str, &str)> {
    page.split("\n```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap_or((block, "")))
}

/// What is written as code in one column of the tables whose heading begins so.
fn code_in(page: &str, heading: &str, column: usize) -> Vec<String> {
    let tables = page.split("\n\n").filter(|table| table.starts_with(heading));
    let cells = tables.flat_map(str::lines).map(|row| row[1..].split(" |").nth(column).unwrap_or_default());
    let found: Vec<_> =
        cells.flat_map(|cell| cell.split('`').skip(1).step_by(2)).map(|code| code.replace("\\|", "|")).collect();
    assert!(!found.is_empty(), "{heading}");
    found
}

/// Every `cql` example is a whole script. A `-- @run` block continues the embed above it, so `ringside check` runs
/// those.
#[test]
fn the_examples_run() {
    let pages = fs::read_dir("docs").unwrap().map(|entry| entry.unwrap().path()).chain(["README.md".into()]);
    let mut examples = 0;
    for page in pages.filter(|page| page.extension().is_some_and(|end| end == "md")) {
        let text = fs::read_to_string(&page).unwrap();
        for block in text.split("\n```cql\n").skip(1).filter(|block| !block.starts_with("-- @run")) {
            let mut session = Session::new(1).without_snapshots();
            session.exec(block.split_once("\n```").unwrap().0);
            assert_eq!(session.shell().failures(), [], "{}", page.display());
            examples += 1;
        }
    }
    assert!(examples > 0);
}

#[test]
fn each_output_is_that_of_the_statement_before_it() {
    let (mut last, mut outputs) = (None, 0);
    for (language, block) in [SCRIPT, CQL, TOOLS].into_iter().flat_map(blocks) {
        match language {
            "cql" => last = Session::new(1).exec(block).pop(),
            "json" => assert_eq!(
                serde_json::to_value(last.take().unwrap()).unwrap(),
                block.parse::<serde_json::Value>().unwrap()
            ),
            _ => assert_eq!(last.take().unwrap().text, block),
        }
        outputs += usize::from(language != "cql");
    }
    assert!(outputs > 0);
}

#[test]
fn each_command_is_written_as_its_table_says() {
    let stand_ins = [
        ("NODES", "n3"),
        ("KEYSPACE", "depot"),
        ("TABLE", "t"),
        ("KEY VALUE", "max_hint_window 1h"),
        ("VERB", "MUTATION_REQ"),
        ("CONDITION", "quiet"),
        ("STATEMENT", "INSERT INTO t (k) VALUES ($i)"),
        ("SELECT …", "SELECT * FROM t"),
        ("TOKEN", "0"),
        ("east west", "datacenter1 datacenter1"),
        ("n4", "n3"),
    ];
    let conditions = code_in(SCRIPT, "| Condition |", 0).into_iter().filter(|code| code.contains(' '));
    let commands = [code_in(SCRIPT, "| Command | Meaning |", 0), code_in(SCRIPT, "| Form |", 0)].concat();
    for form in commands.into_iter().chain(conditions.map(|condition| format!("expect {condition}"))) {
        let required: String = form.split('[').map(|part| part.rsplit(']').next().unwrap()).collect();
        let command = stand_ins.iter().fold(required, |command, (name, value)| command.replace(name, value));
        let record = match command.split(' ').next() {
            Some("cluster" | "node") => Session::new(1).exec(&command).remove(0),
            _ => Terminal::new("CREATE TABLE t (k int PRIMARY KEY); fill rows=1\nnodetool -h n2 flush").run(&command),
        };
        // It may not apply to this cluster, as `start` does not to a running node.
        let kind = record.error.as_ref().map_or("Refused", |error| error.kind);
        let is_misspelled = record.text.contains("Usage:") || record.text.contains("parameters");
        assert!(
            matches!(kind, "Refused" | "ExpectationFailed" | "Usage") && !is_misspelled,
            "{command}: {}",
            record.text
        );
    }
}

#[test]
fn the_tables_name_what_there_is() {
    let mut settings = BTreeSet::from_iter(code_in(SCRIPT, "| Setting |", 0));
    assert!(settings.remove("partitioner"));
    assert_eq!(settings, Config::keys().map(String::from).collect());

    let mut terminal = Terminal::new("CREATE TABLE t (k int PRIMARY KEY);");
    let help = terminal.ok("nodetool help");
    let mut listed: BTreeSet<String> =
        code_in(TOOLS, "| Commands |", 0).iter().map(|code| code.split(' ').next().unwrap().into()).collect();
    for switch in ["binary", "handoff"] {
        assert!(listed.remove(switch));
        listed.extend(["enable", "disable", "status"].map(|verb| format!("{verb}{switch}")));
    }
    assert_eq!(
        listed,
        help.lines().filter_map(|line| Some(line.strip_prefix("    ")?.split(' ').next()?.into())).collect()
    );

    for function in code_in(CQL, "| Kind | Functions |", 1).iter().filter(|code| !code.contains([' ', '[', 'C'])) {
        assert!(
            !terminal.run(&format!("SELECT {function}(k) FROM t;")).text.contains("Unknown function"),
            "{function}"
        );
    }
    let described = terminal.ok("DESCRIBE TABLE t WITH INTERNALS").to_lowercase();
    let options = described
        .split_once(") with ")
        .unwrap()
        .1
        .split("\n    and ")
        .map(|option| option.split(' ').next().unwrap().to_string());
    let documented = [0, 1].map(|column| code_in(CQL, "| Take effect |", column)).concat();
    assert_eq!(BTreeSet::from_iter(documented), options.collect());
    for option in code_in(TOOLS, "| Option |", 0) {
        assert!(
            !terminal.run(&format!("COPY t TO STDOUT WITH {option} = 1")).text.contains("Unrecognized"),
            "{option}"
        );
    }
    for key in code_in(SCRIPT, "| Key |", 0) {
        assert!(!terminal.run(&format!("client default {key}=?")).text.contains("no setting"), "{key}");
    }
}
