//! Files as editors and spreadsheets save them: each gives the clean file's result, or a message that names the cause.

use ringside::shell::Topology;

use crate::{Terminal, assert_has, runner};

/// The same lines with other ends, marks and blanks.
fn resaved(text: &str) -> [String; 6] {
    [
        text.replace('\n', "\r\n"),
        text.replace('\n', "\r"),
        format!("\u{feff}{text}"),
        text.trim_end().into(),
        format!("\n\n{text}\n\n"),
        text.replace('\n', "\n\n"),
    ]
}

#[test]
fn a_script_gives_the_same_rows() {
    let clean = "-- People\nCREATE TABLE t (k int PRIMARY KEY,\n  v text);\nCOPY t FROM STDIN;\n1,a\n\\.\nadd rack='r 2' &\n\
        INSERT INTO t (k, v) VALUES (2, 'b');\nSELECT * FROM t;\n";
    let typed = [
        clean.replace(' ', "\u{a0}"),
        clean.replace("'b'", "‘b’").replace("'r 2'", "“r 2”"),
        clean.replace('\n', " \t\n").replace("1,a \t", "1,a"),
    ];
    for variant in resaved(clean).into_iter().chain(typed) {
        let mut terminal = Terminal::new(&variant);
        assert_eq!(terminal.rows("SELECT * FROM t;"), ["1|a", "2|b"], "{variant:?}");
        assert_eq!(terminal.session.world().machines().last().unwrap().location.rack.replace('\u{a0}', " "), "r 2");
    }
}

#[test]
fn a_csv_file_gives_the_same_rows() {
    let (header, rows) = ("id,fee,name\n", "1,1.5,Ann\n2,,\n");
    for (clean, options) in [(rows.into(), ""), (format!("{header}{rows}"), "WITH HEADER = true")] {
        let quoted = clean.lines().map(|line| format!("\"{}\"\n", line.replace(',', "\",\""))).collect();
        for variant in
            resaved(&clean).into_iter().chain([quoted, format!(",,\n{clean},,\n,,\n"), clean.replace("id,", "ID ,")])
        {
            let mut terminal = Terminal::new("CREATE TABLE t (id int PRIMARY KEY, fee double, name text);");
            terminal.files.add("t.csv", &variant);
            terminal.ok(&format!("COPY t FROM 't.csv' {options}"));
            assert_eq!(terminal.rows("SELECT * FROM t;"), ["1|1.5|Ann", "2|null|null"], "{variant:?}");
        }
    }
}

#[test]
fn a_first_row_is_not_lost_as_a_header() {
    let mut terminal = Terminal::new("CREATE TABLE t (id int PRIMARY KEY, name text);");
    assert_has(
        &terminal.error("COPY t FROM STDIN WITH HEADER = true;\n1,Ann\n2,Bo\n\\."),
        "line 1: this is a row, and no header",
    );
    terminal.ok("COPY t FROM STDIN WITH HEADER = true;\nNumber,Who\n2,Bo\n\\.");
    assert_eq!(terminal.rows("SELECT * FROM t;"), ["2|Bo"]);
}

#[test]
fn a_space_or_a_delimiter_too_many_is_pointed_out() {
    let mut terminal = Terminal::new("CREATE TABLE t (id int PRIMARY KEY, name text);");
    assert_has(&terminal.ok("COPY t FROM STDIN;\n1, Ann\n2, Bo\n\\."), "A space follows every delimiter");
    assert!(!terminal.ok("COPY t FROM STDIN;\n1, Ann\n2,Bo\n\\.").contains("space"));
    assert_has(&terminal.error("COPY t FROM STDIN;\n1,Al,\n\\."), "The line ends with a delimiter");
    terminal.ok("COPY t (id, name, rest) FROM STDIN WITH SKIPCOLS = 'rest';\n1,Al,\n\\.");
    assert_eq!(terminal.rows("SELECT name FROM t;"), ["Al", "Bo"]);
}

#[test]
fn a_page_is_checked_the_same() {
    let page = "<ringside-cluster>\n<script type=\"text/cql\">cluster nodes=1</script>\n</ringside-cluster>\n\n";
    let folder = std::path::Path::new(env!("CARGO_TARGET_TMPDIR"));
    for (name, block) in [
        ("saved.md", "```cql\n-- @run\nexpect nodes = 2\n```\n"),
        ("saved.html", "<pre>\n-- @run\nexpect nodes = 2\n</pre>\n"),
    ] {
        for variant in &resaved(&format!("{page}{block}"))[..4] {
            std::fs::write(folder.join(name), variant).unwrap();
            let (_, output) = runner(&["check", folder.join(name).to_str().unwrap()], b"");
            assert_has(&output, &format!("{name}:7: seed 1: ExpectationFailed: Expected nodes = 2, but"));
        }
    }
}

#[test]
fn pasted_output_gives_the_same_cluster() {
    let clean = "Datacenter: east\nUN  10.0.0.1  1.5 GiB  16  50%  8d5ed9f4-7764-4dbd-bad8-43fddce94b7c  a\n\
        DN  10.0.0.2  1,5 GiB  16  50%  8d5ed9f4-7764-4dbd-bad8-43fddce94b7d  b\n";
    let expected = Topology::parse(clean).unwrap();
    assert_eq!(expected.hosts.len(), 2);
    for variant in resaved(clean) {
        assert!(Topology::recognises(&variant), "{variant:?}");
        assert_eq!(Topology::parse(&variant).unwrap(), expected, "{variant:?}");
    }
}

#[test]
fn another_encoding_is_named() {
    for bytes in [&b"\xff\xfeh\0e\0a\0l\0"[..], b"-- caf\xe9\nheal"] {
        let (status, output) = runner(&["run", "-"], bytes);
        assert_eq!(status, 2);
        assert_has(&output, "Save it as UTF-8");
    }
}
