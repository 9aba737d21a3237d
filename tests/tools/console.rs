//! cqlsh's commands, pasted text, completion and highlighting.

use ringside::model::Random;
use ringside::session::Session;
use ringside::shell::{Script, Style, highlight, is_unfinished};

use crate::{Terminal, assert_has};

const CRATE: &str = "CREATE TABLE crate (id int PRIMARY KEY, label text);";

#[test]
fn source_runs_a_file_and_places_its_errors() {
    let mut terminal = Terminal::new(CRATE);
    terminal.files.add("outer.cql", "SOURCE 'inner.cql'\n\nSELECT nothing FROM crate;\nSOURCE 'outer.cql'");
    terminal.files.add("inner.cql", "INSERT INTO crate (id) VALUES (1)");
    let records = terminal.session.exec("SOURCE 'outer.cql';\nSELECT id FROM crate;");
    assert_eq!(records.iter().map(|record| record.ok).collect::<Vec<_>>(), [true, true, true, false, false, true]);
    assert!(records[3].text.starts_with("outer.cql:3:InvalidRequest: "));
    assert_has(&records[5].text, "(1 rows)");
    assert_has(&terminal.error("SOURCE 'missing.cql'"), "Could not open 'missing.cql'");
}

#[test]
fn cqlsh_connects_to_one_node_and_keeps_no_password() {
    let mut terminal = Terminal::new(CRATE);
    assert_has(
        &terminal.ok("./bin/cqlsh 127.0.0.2 9042 -u cassandra -p 'se cret' -k depot"),
        "Connected to Test Cluster at 127.0.0.2:9042",
    );
    assert_eq!(terminal.rows("SELECT listen_address FROM system.local;"), ["127.0.0.2"]);
    assert_eq!(terminal.ok("CONSISTENCY"), "Current consistency level is ONE.");
    assert!(!format!("{:?}", terminal.session.log()).contains("cret"));
    assert_has(&terminal.error("stop n3\ncqlsh n3"), "Connection error: ('Unable to connect to any servers'");
    assert_eq!(terminal.rows(r#"cqlsh n1 -e "SELECT listen_address FROM system.local""#), ["127.0.0.1"]);
}

#[test]
fn a_trace_shows_the_read_repair_that_happened() {
    let mut terminal = Terminal::new(&format!("{CRATE} via n1\nnodetool disablehandoff\nstop n3\nCONSISTENCY QUORUM"));
    terminal.ok("INSERT INTO crate (id) VALUES (1); start n3\nsettle\nCONSISTENCY ALL\nTRACING ON");
    let first = terminal.ok("SELECT * FROM crate WHERE id = 1;");
    assert_has(&first, "Digest mismatch");
    assert_has(&first, "Sending read-repair-mutation to /127.0.0.3:7000");
    assert!(!terminal.ok("SELECT * FROM crate WHERE id = 1;").contains("mismatch"));
    assert_has(&terminal.ok("nodetool netstats"), "Mismatch (Blocking): 1");
    let write = terminal.ok("slow n3 50ms\nCONSISTENCY ONE\nINSERT INTO crate (id) VALUES (2);");
    assert_eq!(write.matches("Adding to crate memtable").count(), 3);
    assert!(write.find("Request complete") < write.rfind("Adding to crate memtable"));
}

#[test]
fn a_read_failure_lists_its_reasons() {
    let mut terminal = Terminal::new(&format!("{CRATE} config tombstone_failure_threshold 1\nvia n1"));
    terminal.ok("INSERT INTO crate (id, label) VALUES (1, null); INSERT INTO crate (id, label) VALUES (2, null); CONSISTENCY ONE");
    assert_has(&terminal.error("SELECT * FROM crate;"), "'failures': 1, 'error_code_map': {'127.0.0.1': '0x0001'}}");
}

#[test]
fn pasted_text_runs_and_a_hash_comment_is_pointed_out_once() {
    let mut terminal = Terminal::new(CRATE);
    let pasted = "# one\r\ncqlsh:depot> INSERT INTO crate (id, label)\r\n         ... VALUES (1, 'a');\r\n# two\r\ncqlsh:depot> SELECT * FROM crate";
    let records = terminal.session.exec(pasted);
    assert_eq!(
        records.iter().map(|record| (record.ok, record.warnings.len())).collect::<Vec<_>>(),
        [(true, 1), (true, 0)]
    );
    assert_has(&records[0].text, "Cassandra 5.0 would refuse");
}

#[test]
fn a_wrong_datacenter_gets_the_real_error_and_a_hint() {
    let create = "CREATE KEYSPACE k WITH replication = {'class': 'NetworkTopologyStrategy', 'dc1': 3};";
    let text = Terminal::new("").error(create);
    assert_has(&text, "for keyspace k\nHint: there is no datacenter 'dc1'. This cluster has 'datacenter1'.");
}

#[test]
fn what_would_be_misread_is_refused() {
    let mut terminal = Terminal::new("CREATE TABLE t (k int PRIMARY KEY, d decimal);");
    for (statement, cause) in [
        (r#"INSERT INTO t JSON '{"k": 1, "d": ".-5"}';"#, "unable to make BigDecimal"),
        ("ALTER TABLE t ADD “” int;", "expecting a name"),
        ("CREATE ROLE r WITH PASSWORD = 'a' AND PASSWORD = 'b';", "Multiple definition"),
        ("config max_hint_window 1h on ,", "Expected a node"),
        ("fill 9..1 TRUNCATE t", "must rise"),
        ("/* the rest\nheal", "this comment is never closed"),
    ] {
        assert_has(&terminal.error(statement), cause);
    }
}

#[test]
fn a_password_may_hold_a_quote() {
    let mut terminal = Terminal::new("config authenticator PasswordAuthenticator\nLOGIN cassandra cassandra");
    terminal.ok("CONSISTENCY ONE\nCREATE ROLE r WITH PASSWORD = 'it''s' AND LOGIN = true;");
    terminal.ok("LOGIN r 'it''s'\ncqlsh -u r -p \"it's\" -e 'SHOW HOST'");
    let mut again = Session::new(1);
    assert!(again.exec(&terminal.session.recording().to_string()).iter().all(|record| record.ok));
}

/// Each of these would take minutes if any search ran on to the end of the text.
#[test]
fn a_long_script_of_open_quotes_and_comments_is_split() {
    for (piece, statements) in [("heal ‘a\n", 100_000), ("drop;", 100_000), ("heal'';", 100_000), ("x/*#", 1)] {
        let text = piece.repeat(100_000);
        assert_eq!(Script::new(&text).count(), statements, "{piece}");
        assert_eq!(highlight(&text).iter().map(|(_, run)| run.len()).sum::<usize>(), text.len());
    }
}

#[test]
fn completion_knows_the_schema_and_the_cluster() {
    let terminal = Terminal::new(CRATE);
    let complete = |text: &str| {
        let (before, after) = text.split_once('|').unwrap_or((text, ""));
        terminal.session.shell().complete(before, after, terminal.session.world())
    };
    for (text, wanted) in [
        ("sel", "SELECT "),
        ("heal\nSELECT * FROM c", "crate "),
        ("SELECT la| FROM crate", "label "),
        ("INSERT INTO depot.crate (id, la", "label "),
        ("nodetool -h n2 describer", "describering "),
        ("nodetool flush depot ", "crate "),
        ("consistency local_q", "LOCAL_QUORUM "),
        ("crash ", "n"),
    ] {
        assert_eq!(complete(text).common().as_deref(), Some(wanted), "{text}");
    }
    assert_eq!((complete("USE de").start, complete("USE x").common()), (4, None));
}

#[test]
fn highlighting_tells_options_from_comments() {
    let styled = |text| highlight(text).into_iter().filter(|(style, _)| *style != Style::Plain).collect::<Vec<_>>();
    let expected = [
        (Style::Keyword, "nodetool"),
        (Style::Keyword, "select"),
        (Style::Number, "1"),
        (Style::String, "'a''b'"),
        (Style::Comment, "-- c"),
    ];
    assert_eq!(styled("nodetool ring --all\nselect 1, run, 'a''b' -- c"), expected);
}

#[test]
fn no_jumble_of_words_breaks_the_shell() {
    let pieces = "COPY crate FROM TO STDIN STDOUT WITH HEADER DELIMITER DATETIMEFORMAT = ( ) , ; ' \" ‘ ’ $$ /* */ -- # \\. ... … & - . é \
        nodetool -h n1 all -t compact --user-defined snapshot help getendpoints depot sstabledump 1 * / cqlsh cqlsh> -e -k \
        SOURCE SHOW PAGING HELP ? BEGIN APPLY BATCH DESC LOGIN \n \r \n \u{a0} \u{feff}";
    let pieces: Vec<&str> = pieces.split(' ').collect();
    let (mut terminal, mut random) = (Terminal::new(CRATE), Random::new(1, "jumble", 0));
    for _ in 0..20_000 {
        let mut text =
            random.pick(&["", "COPY crate ", "nodetool ", "sstabledump ", "cqlsh ", "SELECT "]).unwrap().to_string();
        for _ in 0..random.below(8) {
            text.extend([*random.pick(&pieces).unwrap(), if random.chance(2, 3) { " " } else { "" }]);
        }
        assert_eq!(highlight(&text).into_iter().map(|(_, run)| run).collect::<String>(), text);
        assert!(terminal.session.shell().complete(&text, "", terminal.session.world()).start <= text.len());
        let records = terminal.session.exec(&text);
        assert!(!is_unfinished(&text) || !records.is_empty(), "{text:?}");
    }
}
