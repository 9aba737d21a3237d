//! COPY, and files that do not fit it.

use crate::{Terminal, assert_has};

const PEOPLE: &str = "CREATE TABLE people (id int PRIMARY KEY, born timestamp, fee double, name text, ok boolean);";

#[test]
fn every_type_survives_a_round_trip() {
    let mut terminal = Terminal::new(
        r#"CREATE TYPE place (street text, "No" int);
        CREATE TABLE "Kinds" (k int PRIMARY KEY, a ascii, b blob, c timestamp, d decimal, e time, f float, g date, h duration,
            i inet, j uuid, l list<frozen<list<text>>>, m map<text, timestamp>, p place, s set<inet>, t tuple<int, text>,
            v vector<float, 2>, "select" text, w varint);
        INSERT INTO "Kinds" (k, a, b, c, d, e, f, g, h, i, j, l, m, p, s, t, v, "select", w) VALUES (-1, 'a', 0xcafe,
            '2024-01-02 03:04:05.678', 1.50, '08:12:54', NaN, '2024-01-02', 1h30m, '::1', 11111111-1111-1111-1111-111111111111,
            [['it''s', 'a, b]'], ['']], {'a:b': '2024-01-02'}, {street: 's', "No": 3}, {'10.0.0.1'}, (null, 'null'), [1.5, 2],
            'two
lines, "quoted" \ ''); DROP TABLE x; --', 123456789012345678901234567890);
        INSERT INTO "Kinds" (k) VALUES (2);"#,
    );
    let before = terminal.rows(r#"SELECT * FROM "Kinds";"#);
    for options in ["", r#"WITH HEADER = TRUE AND DELIMITER = '\t' AND ESCAPE = '"' AND NULL = 'NA'"#] {
        assert_has(
            &terminal.ok(&format!(r#"COPY "Kinds" TO '/tmp/kinds.csv' {options}"#)),
            "2 rows exported to 1 files",
        );
        assert_eq!(&*terminal.files.take_written()[0].0, "kinds.csv");
        assert_has(
            &terminal.ok(&format!(r#"TRUNCATE "Kinds"; COPY "Kinds" FROM 'kinds.csv' {options}"#)),
            "2 rows imported",
        );
        assert_eq!(terminal.rows(r#"SELECT * FROM "Kinds";"#), before);
    }
}

#[test]
fn options_read_a_european_spreadsheet() {
    let mut terminal = Terminal::new(PEOPLE);
    terminal
        .files
        .add("eu.csv", "\u{feff}Members\r\n\r\n1;31.1.24 7:05;x;1.234,5;\"Ann \"\"A\"\"\";JA\r\n2;;x;;;nein\r\n");
    let text = terminal.ok(
        r#"COPY people (id, born, note, fee, name, ok) FROM 'eu.csv' WITH DELIMITER = ';' AND ESCAPE = '"' AND SKIPROWS = 1
        AND SKIPCOLS = 'note' AND DECIMALSEP = ',' AND THOUSANDSSEP = '.' AND BOOLSTYLE = 'ja,nein' AND MAXROWS = 2
        AND DATETIMEFORMAT = '%d.%m.%y %H:%M' AND TTL = 3600"#,
    );
    assert_has(&text, "1 rows imported from 1 files");
    assert_eq!(terminal.rows("SELECT * FROM people;"), [r#"1|2024-01-31 07:05:00.000000+0000|1234.5|Ann "A"|True"#]);
    assert_eq!(terminal.rows("SELECT ttl(name) FROM people;"), ["3600"]);
}

#[test]
fn a_row_that_does_not_fit_is_named_and_the_rest_go_in() {
    let mut terminal = Terminal::new(PEOPLE);
    for (row, cause) in [
        ("id,born,fee,name,ok", "HEADER = true"),
        ("2;;;b;", "DELIMITER = ';'"),
        (",,,b,", "null value for primary key column 'id'"),
        ("two,,,b,", "'two' as id"),
        ("2,01/02/2024,,b,", "DATETIMEFORMAT"),
        ("2,20240102,,b,", "more than one way"),
        ("2,,\"1,5\",b,", "DECIMALSEP"),
        ("2,,,b,yes", "BOOLSTYLE"),
        ("2,,,\"a \"\"b\"\"\",", "ESCAPE"),
    ] {
        let text = terminal.error(&format!(
            "TRUNCATE people; COPY people FROM STDIN WITH ERRFILE = 'bad.csv';\n1,,,a,\n{row}\n3,,,c,\n\\."
        ));
        [cause, "STDIN, line 2: ", "2 rows imported"].into_iter().for_each(|part| assert_has(&text, part));
        assert_eq!(terminal.rows("SELECT id FROM people;"), ["1", "3"]);
        assert_eq!(*terminal.files.take_written()[0].1, format!("{row}\n"));
    }
}

#[test]
fn a_header_in_another_order_stops_the_import() {
    let mut terminal = Terminal::new("CREATE TABLE names (id int PRIMARY KEY, last text, first text);");
    terminal.files.add("names.csv", "ID,Last,First\n1,b,a\n");
    assert_has(&terminal.error("COPY names FROM 'names.csv' WITH HEADER = true"), "COPY depot.names (id, last, first)");
    terminal.ok("COPY names (id, last, first) FROM 'names.csv' WITH HEADER = true");
    assert_eq!(terminal.rows("SELECT first, last FROM names;"), ["a|b"]);
}

#[test]
fn counters_add_and_failed_writes_are_counted() {
    let mut terminal = Terminal::new("CREATE TABLE tally (id int PRIMARY KEY, n counter);");
    terminal.files.add("n.csv", "1,5\n1,-2\n  \n2,7\n");
    terminal.ok("COPY tally FROM 'n.csv, n.csv'");
    assert_eq!(terminal.rows("SELECT * FROM tally;"), ["1|6", "2|14"]);
    let text = terminal.error("stop n3\nCOPY tally FROM 'n.csv' WITH MAXINSERTERRORS = 1");
    assert_has(&text, "Unavailable - n.csv, line 2");
    assert_has(&text, "Exceeded maximum number of insert errors 1\nFailed to process 2 rows");
    assert_eq!(terminal.run("COPY tally TO 'out.csv'").error.as_ref().unwrap().kind, "Unavailable");
    assert_eq!(terminal.files.take_written(), []);
}
