//! "Why" names the very write and fault behind a result, and "what if" shows what would have changed it.

use ringside::model::Consistency;
use ringside::session::{Change, Moment};
use ringside::view::{Comparison, Dialog, Intent, Player, Reasoning, Views, Why};

/// The same incident is played with each of these.
struct Names {
    keyspace: &'static str,
    table: &'static str,
    key: &'static str,
    values: [&'static str; 2],
    /// In the order of their tokens.
    nodes: [&'static str; 3],
}

const NAMES: [Names; 3] = [
    Names { keyspace: "depot", table: "crate", key: "1", values: ["old", "new"], nodes: ["n1", "n2", "n3"] },
    Names { keyspace: "zoo", table: "cage", key: "4", values: ["zebra", "ant"], nodes: ["n3", "n1", "n2"] },
    Names { keyspace: "k", table: "shelf", key: "2", values: ["it''s", "环"], nodes: ["n7", "n12", "n5"] },
];

struct Case {
    player: Player,
    names: &'static Names,
}

fn each_case(story: &str, test: impl Fn(&mut Case)) {
    for (seed, names) in (1..=6).zip(NAMES.iter().cycle()) {
        let mut case = Case { player: Player::new("run 1ms", seed, false), names };
        // Other writes, other faults and traffic must not be mistaken for the cause.
        let script = format!(
            "node $A tokens=-6000000000000000000\nnode $B tokens=0\nnode $C tokens=6000000000000000000\nvia $A
            CREATE KEYSPACE $K WITH replication = {{'class': 'SimpleStrategy', 'replication_factor': 3}};\nUSE $K;
            CREATE TABLE $T (id int PRIMARY KEY, label text) WITH speculative_retry = 'NONE';
            CREATE TABLE noise (id int PRIMARY KEY, label text);\ntraffic noise rate=5
            stop $C\nstart $C\npartition $B\nheal\nskew $C 3ms\nsettle
            INSERT INTO $T (id, label) VALUES (77, '$1');\n{story}"
        );
        case.player = Player::new(&case.named(&script), seed, true);
        case.player.work(&mut || true).unwrap();
        test(&mut case);
    }
}

impl Case {
    fn named(&self, text: &str) -> String {
        let Names { keyspace, table, key, values: [first, second], nodes: [a, b, c] } = *self.names;
        let pairs = [
            ("$K", keyspace),
            ("$T", table),
            ("$I", key),
            ("$0", first),
            ("$1", second),
            ("$A", a),
            ("$B", b),
            ("$C", c),
        ];
        pairs.iter().fold(text.into(), |text, (name, value)| text.replace(name, value))
    }

    /// The line of the nth statement that begins so.
    fn line(&self, start: &str, nth: usize) -> usize {
        let lines = self.player.session().journal().iter().enumerate();
        lines.filter(|(_, line)| line.text.starts_with(&self.named(start))).nth(nth).unwrap().0
    }

    fn why(&mut self, start: &str, nth: usize) -> Why {
        let digest = self.player.world().digest();
        self.player.apply(Intent::Why(Some(self.player.session().journal()[self.line(start, nth)].ticket)));
        assert_eq!(self.player.world().digest(), digest, "asking leaves no mark");
        Why::clone(&self.player.page(&Views::parse("full").unwrap()).why.unwrap())
    }

    /// Each reason has these words, and links to the last statement that begins so, if one is given.
    fn assert_reasons(&self, why: &Why, expected: &[(&str, &str)]) {
        assert_eq!(why.reasons.len(), expected.len(), "{:#?}", why.reasons);
        for (reason, (words, start)) in why.reasons.iter().zip(expected) {
            assert!(reason.text.contains(&self.named(words)), "{words} in {:#?}", why.reasons);
            let journal = self.player.session().journal();
            let line = journal.iter().rfind(|line| !start.is_empty() && line.text.starts_with(&self.named(start)));
            let link = reason.link.as_ref().map(|link| (link.time, &*link.quote));
            assert_eq!(link, line.map(|line| (line.time, &*line.text)), "{:#?}", why.reasons);
        }
    }

    fn compare(&mut self, intent: Intent) -> Comparison {
        self.player.apply(intent);
        self.player.frame(None, 0.0, &mut || true);
        match self.player.page(&Views::parse("full").unwrap()).dialog.as_deref() {
            Some(Dialog::WhatIf(form)) => form.comparison.clone().unwrap(),
            other => panic!("{other:?}"),
        }
    }

    fn suppose(&mut self, start: &str, nth: usize, change: Change) -> Comparison {
        let statement = self.line(start, nth);
        let moment = Moment { statement, time: self.player.session().journal()[statement].time };
        self.compare(Intent::Suppose(moment, Some(change)))
    }

    /// The outcomes of the statements that end differently.
    fn assert_changes(&self, comparison: &Comparison, expected: &[[&str; 2]]) {
        let changed = comparison.rows.iter().filter(|row| row.differs && row.subject.contains(self.names.table));
        let changed: Vec<_> = changed.map(|row| row.outcomes.clone().map(|(text, _)| text)).collect();
        let expected: Vec<_> =
            expected.iter().map(|pair| pair.map(|text| self.named(text).replace("''", "'"))).collect();
        assert_eq!(changed, expected, "{comparison:#?}");
    }
}

const FIRST: &str = "INSERT INTO $T (id, label) VALUES ($I, '$0');";
const SECOND: &str = "INSERT INTO $T (id, label) VALUES ($I, '$1');";
const GET: &str = "SELECT label FROM $T WHERE id = $I;";

#[test]
fn a_timed_out_write_that_shows_up_later() {
    let story = format!(
        "nodetool -h all disablehandoff\nCONSISTENCY ALL\n{FIRST}\npartition $A / $B $C\nCONSISTENCY QUORUM\n{SECOND}
        heal\nrun 15s\nvia $B\n{GET}\nvia $A\n{GET}"
    );
    each_case(&story, |case| {
        let (cut, no_hints) = (("never reached", "partition $A"), ("hints were off", "nodetool -h all disable"));
        let why = case.why(SECOND, 0);
        case.assert_reasons(&why, &[("Only 1 of the 2", ""), cut, no_hints]);
        let why = case.why(GET, 0);
        case.assert_reasons(
            &why,
            &[("lacks a write that ended in WriteTimeout", SECOND), cut, no_hints, ("shows this write", FIRST)],
        );

        let why = case.why(GET, 1);
        case.assert_reasons(&why, &[("never rolled back", SECOND), cut, no_hints]);
        assert!(why.steps.iter().any(|step| step.text.contains(&case.named("$A repaired $B"))));
        let holdings = why.holdings.as_ref().unwrap();
        let parts: Vec<_> =
            holdings.replicas.iter().map(|one| format!("{} {} in {}", one.node, one.part, one.places)).collect();
        assert_eq!(
            parts.join(", "),
            case.named("$B sent a digest in memtable, $C not asked in memtable, $A sent data in memtable")
        );
        assert!(matches!(&holdings.rules[..], [rule] if rule.contains("because its timestamp is")), "{holdings:#?}");

        let without_the_cut = case.compare(why.offers[0].intent.clone());
        case.assert_changes(&without_the_cut, &[["WriteTimeout", "succeeded"], ["$0", "$1"]]);
        let with_hints = case.suppose("nodetool -h all disable", 0, Change::Hints(true));
        case.assert_changes(&with_hints, &[["$0", "$1"]]);
        let at_one = case.suppose(SECOND, 0, Change::Consistency(Consistency::One));
        case.assert_changes(&at_one, &[["WriteTimeout", "succeeded"]]);
    });
}

#[test]
fn a_deleted_row_that_comes_back() {
    let story = format!(
        "nodetool -h all disablehandoff\nCONSISTENCY ALL\n{FIRST}\nnodetool -h all flush\nstop $C\nCONSISTENCY QUORUM
        DELETE FROM $T WHERE id = $I;\nskip 11d\nnodetool -h $A flush\nnodetool -h $A compact\nstart $C\nCONSISTENCY ALL\n{GET}"
    );
    each_case(&story, |case| {
        let why = case.why(GET, 0);
        let reasons = [
            ("stale", "DELETE"),
            ("once gc_grace_seconds had passed", "skip 11d"),
            ("believed $C down", "stop $C"),
            ("No hint was kept for $C", "nodetool -h all disable"),
            ("shows this write", FIRST),
        ];
        case.assert_reasons(&why, &reasons);
        assert!(
            why.statement.clock.starts_with("11d") && why.reasons[0].link.as_ref().unwrap().clock.starts_with("00:")
        );
        for offer in &why.offers[..2] {
            let comparison = case.compare(offer.intent.clone());
            case.assert_changes(&comparison, &[["$0", "no rows"]]);
        }
        case.player.apply(Intent::GoOn);
        assert_eq!(case.player.work(&mut || true).unwrap().last().unwrap().rows, Some(Vec::new()));
        case.player.apply(Intent::Undo);
        assert_eq!(case.why(GET, 0).outcome, "1 row");
    });
}

#[test]
fn an_update_lost_to_a_wrong_clock() {
    let by_server = "skew $B -30s\nclient app timestamps=server consistency=QUORUM via=$A\n@1\nrun 1s\nvia $B\n@2";
    let by_client = "CONSISTENCY QUORUM\nskew client +5s\nvia $C\n@1\nclient other consistency=QUORUM\n@2";
    for (story, fault) in [(by_server, "skew $B"), (by_client, "skew client")] {
        each_case(&format!("{}\nCONSISTENCY ALL\n{GET}", story.replace("@1", FIRST).replace("@2", SECOND)), |case| {
            let lost = [("had no effect", SECOND), ("timestamp is greater by", FIRST), ("wrong clock", fault)];
            let why = case.why(SECOND, 0);
            case.assert_reasons(&why, &lost);
            let why = case.why(GET, 0);
            case.assert_reasons(&why, &[&lost[..], &[("shows this write", FIRST)]].concat());
            let comparison = case.compare(why.offers[0].intent.clone());
            case.assert_changes(&comparison, &[["$0", "$1"]]);
        });
    }
}

#[test]
fn errors_are_traced_to_their_faults() {
    let story = format!(
        "CONSISTENCY ALL\nlose MUTATION_RSP from $B\n{FIRST}\nheal\nslow $B 6s\n{GET}\nheal\ncrash $C\nuntil $C down\n{SECOND}
        SELECT nothing FROM $T;\nvia $C\n{GET}"
    );
    each_case(&story, |case| {
        let expected: [(_, _, &[_]); 5] = [
            (
                FIRST,
                0,
                &[
                    ("Only 2 of the 3", ""),
                    ("reached $B, but the reply was lost", "lose"),
                    ("stored a hint for $B", ""),
                ],
            ),
            (GET, 0, &[("Only 2 of the 3", ""), ("answered by $B", "slow")]),
            (SECOND, 0, &[("believed in only 2", ""), ("believed $C down", "crash")]),
            ("SELECT nothing", 0, &[("before any replica was asked: Undefined column", "")]),
            (GET, 1, &[("no coordinator", ""), ("never reached $C", "crash")]),
        ];
        for (start, nth, reasons) in expected {
            let why = case.why(start, nth);
            case.assert_reasons(&why, reasons);
        }
    });
}

#[test]
fn a_write_missed_for_other_reasons() {
    let raised = format!(
        "ALTER KEYSPACE $K WITH replication = {{'class': 'SimpleStrategy', 'replication_factor': 1}};\n{FIRST}
        ALTER KEYSPACE $K WITH replication = {{'class': 'SimpleStrategy', 'replication_factor': 3}};\n{GET}"
    );
    each_case(&raised, |case| {
        let why = case.why(GET, 0);
        case.assert_reasons(&why, &[("stale", FIRST), ("never sent to $A", "ALTER")]);
        let alter = "ALTER KEYSPACE $K WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 3};";
        let comparison = case.suppose("via", 0, Change::Replication(case.names.keyspace.into(), case.named(alter)));
        case.assert_changes(&comparison, &[["no rows", "$0"]]);
    });
    each_case(&format!("CONSISTENCY ALL\n{FIRST}\npoweroff all\nstart all\nCONSISTENCY ONE\n{GET}"), |case| {
        let why = case.why(GET, 0);
        case.assert_reasons(&why, &[("stale", FIRST), ("was lost there", "poweroff")]);
        let comparison = case.suppose("poweroff", 0, Change::Insert("nodetool -h all flush".into()));
        case.assert_changes(&comparison, &[["no rows", "$0"]]);
    });
}

/// The sentences about a script's last statement, each with the statement that it links to.
fn reasons_for_last(script: &str) -> (String, Why) {
    let mut player = Player::new(script, 1, true);
    let ticket = player.work(&mut || true).unwrap().last().unwrap().ticket;
    player.apply(Intent::Why(Some(ticket)));
    let why = Why::clone(&player.page(&Views::parse("full").unwrap()).why.unwrap());
    let line =
        |reason: &Reasoning| format!("{} [{}]\n", reason.text, reason.link.as_ref().map_or("", |link| &link.quote));
    (why.reasons.iter().map(line).collect(), why)
}

#[test]
fn nothing_is_said_that_did_not_happen() {
    const PUT: &str = "INSERT INTO t (k, v) VALUES (1, 'a')";
    const GET: &str = "SELECT v FROM t WHERE k = 1;";
    // A story, what must be said of it, and what must not.
    let cases = [
        (format!("crash n2\nslow n1 200ms\nrun 40s\n{GET}"), "believed n2 down, and sent nothing there. [crash n2]", "slow"),
        (format!("partition n3\nslow n1 5ms\n{PUT};"), "never reached n3. [partition n3]", "slow"),
        (format!("skew client +30s\n{PUT};\nskew client 0s\nUPDATE t SET v = 'b', w = 'c' WHERE k = 1;"), "no effect on v.", "no effect."),
        ("TRUNCATE t;".into(), "for every node", "by itself"),
        ("stop n3\nTRUNCATE t;".into(), "believed n3 down, and sent nothing there. [stop n3]", "refused"),
        (format!("{PUT};\nSELECT * FROM t WHERE v = 'z' ALLOW FILTERING;"), "rows that were read", "result shows"),
        (format!("{PUT};\nCONSISTENCY ONE\nvia n2\npartition n1\nUPDATE t SET w = 'b' WHERE k = 1;\nvia n1\n{GET}"), "shows this write", "stale"),
        (format!("{PUT} USING TTL 5;\nrun 10s\n{GET}"), "TTL of this write had run out. [INSERT", "No write"),
        (format!("{PUT} USING TTL 5;\nskip 11d\n{GET}"), "TTL of this write had run out. [INSERT", "No write"),
        (format!("crash n2 n3\n{PUT} IF NOT EXISTS;"), "before this write was proposed", "not undone"),
        (format!("crash n2 n3\nBEGIN BATCH {PUT}; DELETE FROM t WHERE k = 2; APPLY BATCH;"), "[crash n2 n3]", "not undone"),
        ("CONSISTENCY ANY\nadd tokens=0\nvia n4\nstop n1 n2 n3\nINSERT INTO lone.t (k) VALUES (1);".into(), "No replica took", "As many"),
        (
            "lose MUTATION_RSP\nUPDATE n SET c = c + 1 WHERE k = 1;\nheal\nUPDATE n SET c = c + 1 WHERE k = 1;\nSELECT c FROM n WHERE k = 1;".into(),
            "ended in WriteTimeout. A failed write is never rolled back.",
            "stale",
        ),
        (
            format!("{PUT};\nstop n1\nstart n1\ncorrupt n1 t\nnodetool -h n1 scrub\nCONSISTENCY ONE\n{GET}"),
            "was lost there. [nodetool -h n1 scrub]",
            "stop n1",
        ),
    ];
    let schema = "CREATE KEYSPACE lone WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 1};
        CREATE TABLE lone.t (k int PRIMARY KEY);
        CREATE KEYSPACE k WITH replication = {'class': 'NetworkTopologyStrategy', 'replication_factor': 3};\nUSE k;
        CREATE TABLE t (k int PRIMARY KEY, v text, w text);\nCREATE TABLE n (k int PRIMARY KEY, c counter);\nvia n1\nCONSISTENCY ALL";
    let wrong = cases.iter().filter_map(|(story, said, unsaid)| {
        let (reasons, _) = reasons_for_last(&format!("{schema}\n{story}"));
        (!reasons.contains(said) || reasons.contains(unsaid)).then(|| format!("{story}\n{reasons}"))
    });
    assert_eq!(wrong.collect::<Vec<_>>(), [""; 0]);

    let (reasons, why) =
        reasons_for_last(&format!("cluster dc=east\ncluster dc=west\n{schema}\nCONSISTENCY LOCAL_QUORUM\n{GET}"));
    let parts: Vec<_> = why.holdings.unwrap().replicas.iter().map(|replica| replica.part).collect();
    assert!(
        !reasons.contains("down") && parts.iter().filter(|part| **part == "in another datacenter").count() == 3,
        "{parts:?}"
    );
}

#[test]
fn every_step_that_was_undone_can_be_redone() {
    let mut player = Player::new("", 1, true);
    player.work(&mut || true);
    let mut digests = vec![player.world().digest()];
    for number in 0..20 {
        player.begin(&format!("INSERT INTO users (login) VALUES ('u{number}');"));
        player.work(&mut || true);
        digests.push(player.world().digest());
    }
    let there_and_back =
        (0..20).rev().map(|step| (Intent::Undo, step)).chain((1..=20).map(|step| (Intent::Redo, step)));
    for (intent, step) in there_and_back.clone().chain(there_and_back) {
        player.apply(intent);
        assert_eq!(player.world().digest(), digests[step], "{step}");
    }
}
