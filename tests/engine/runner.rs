//! The `ringside` binary, and what a script does with bad input.

use std::io::Write;
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use super::{SCHEMA, started};

fn ringside(arguments: &[&str], script: &str) -> (Option<i32>, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_ringside"));
    let mut child =
        command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    if !script.is_empty() {
        child.stdin.take().unwrap().write_all(script.as_bytes()).unwrap();
    }
    let output = child.wait_with_output().unwrap();
    (output.status.code(), String::from_utf8(output.stdout).unwrap())
}

#[test]
fn json_has_one_record_for_each_statement() {
    let (status, out) =
        ringside(&["run", "-", "--json"], &format!("{SCHEMA}INSERT INTO t (k) VALUES (1);\nSELECT * FROM t;"));
    let mut records: Vec<Value> = out.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!((status, records.len()), (Some(0), 6));
    assert!(records[5]["time_us"].take().as_i64() > records[4]["time_us"].as_i64());
    let expected = json!({
        "line": 7, "input": "SELECT * FROM t;", "time_us": null, "ok": true,
        "text": "\n k | v\n---+------\n 1 | null\n\n(1 rows)",
        "columns": ["k", "v"], "types": ["int", "int"], "rows": [["1", null]], "warnings": [], "error": null,
    });
    assert_eq!(records[5], expected);
}

#[test]
fn the_exit_status_tells_expected_errors_from_others() {
    assert_eq!(ringside(&["run", "-"], "USE nope;\nexpect error InvalidRequest").0, Some(0));
    assert_eq!(ringside(&["run", "-"], "USE nope;\nexpect error Unavailable").0, Some(1));
    assert_eq!(ringside(&["run", "-"], "expect n1 down").0, Some(1));
    let (status, out) = ringside(&["run", "-"], "USE nope;\nCONSISTENCY");
    assert_eq!((status, out.lines().last()), (Some(1), Some("Current consistency level is ONE.")));
    assert_eq!(ringside(&["run"], "").0, Some(2));
    assert_eq!(ringside(&["run", "no such file"], "").0, Some(2));
    assert_eq!(
        ringside(&["check", "-", "--seeds", "3"], "run 1s\nexpect nodes = 4"),
        (Some(1), "-:2: seed 1: ExpectationFailed: Expected nodes = 4, but it is 3.\n0 passed, 1 failed\n".into())
    );
    assert_eq!(ringside(&["sweep", "--seeds", "2"], "").0, Some(0));
}

#[test]
fn a_mistyped_statement_is_placed_and_changes_nothing() {
    let mut session = started(1, SCHEMA);
    let before = (session.world().time(), session.world().digest());
    for (text, position) in [
        ("INSERT INTO t (k, v) VALUSE (1, 2);", "line 1:21"),
        ("SELECT *\n  FORM t;", "line 2:2"),
        ("selct * FROM t;", "line 1:0"),
    ] {
        let error = session.exec(text)[0].error.clone().unwrap();
        assert_eq!((error.kind, &error.message[..position.len()]), ("SyntaxException", position));
    }
    assert_eq!((session.world().time(), session.world().digest()), before);
}

#[test]
fn a_bad_command_says_what_is_wrong_and_changes_nothing() {
    let mut session = started(1, SCHEMA);
    let before = (session.world().time(), session.world().digest());
    let cases = [
        ("crash n9", "Usage", "There is no node n9. The nodes are: n1, n2, n3."),
        ("crash n1 now", "Usage", "Did not expect 'now'"),
        ("run 30", "Usage", "a time with its unit"),
        ("run 99d", "LimitExceeded", "Use `skip`"),
        ("skip 20000d", "LimitExceeded", "50 years"),
        ("cluster nodes=4", "Usage", "must come before all else"),
        ("config nope 1", "Usage", "max_hint_window"),
        ("config phi_convict_threshold 99", "Usage", "from 5 to 16"),
        ("partition n1 / n1 n2", "Usage", "n1 cannot be on both sides"),
        ("lose WRITES", "Usage", "MUTATION_REQ"),
        ("traffic rate=1e9", "LimitExceeded", "rate is at most 10000"),
        ("fill nope", "Usage", "There is no table demo.nope"),
        ("add tokens=1e30", "Usage", "within the partitioner's range"),
        ("peek n1 DELETE FROM t WHERE k = 1;", "Usage", "peek takes a SELECT"),
        ("client c retry=always", "Usage", "default, fallthrough or downgrading"),
        ("until n1 sad", "Usage", "up, down, normal"),
    ];
    for (text, kind, part) in cases {
        let error = session.exec(text)[0].error.clone().unwrap();
        assert!(error.kind == kind && error.message.contains(part), "{text}: {error:?}");
    }
    assert_eq!((session.world().time(), session.world().digest()), before);
}
