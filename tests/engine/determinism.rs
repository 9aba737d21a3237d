use ringside::model::{Random, Span, Time};
use ringside::session::{Lane, Session};

use super::{SCHEMA, play, records, started};

fn busy_script() -> String {
    format!(
        "cluster nodes=5 num_tokens=4\nconfig memtable_heap_space 16KiB\n{SCHEMA}
        traffic rate=40 keys=300 deletes=10
        run 20s\ncrash n2\nINSERT INTO t (k, v) VALUES (1, 1) IF NOT EXISTS;\nrun 25s\nstart n2\nadd &
        lose MUTATION_REQ 10%\nrun 20s\nheal\nwait\nskip 2d\npoweroff n1\nstart n1\nSELECT * FROM t;\nrun 5s\ncheck"
    )
}

#[test]
fn the_seed_alone_decides_the_run() {
    let [first, again, other] = [1, 1, 2].map(|seed| started(seed, &busy_script()).world().digest());
    assert_eq!(first, again);
    assert_ne!(first, other);
}

#[test]
fn looking_slicing_and_rewinding_change_nothing() {
    const LOOKS: [&str; 5] = [
        "nodetool status",
        "nodetool gossipinfo",
        "peek n3 SELECT * FROM demo.t;",
        "nodetool tablestats",
        "nodetool ring",
    ];
    let mut straight = Session::new(3);
    let expected = straight.exec(&busy_script());

    let (mut session, mut random, mut seen, mut rewinds) = (Session::new(3), Random::new(1, "test", 0), Vec::new(), 0);
    let job = session.submit(&busy_script(), Lane::Queue);
    while !session.hurry(job, &mut u64::from(1 + random.below(3000))) {
        seen.extend(records(&mut session));
        if session.is_in_the_past() {
            continue;
        }
        let look = session.submit(random.pick(&LOOKS).unwrap(), Lane::Now);
        session.hurry(look, &mut { u64::MAX });
        seen.extend(records(&mut session).into_iter().filter(|record| !LOOKS.contains(&&*record.input)));
        if random.chance(1, 5) {
            rewinds += 1;
            session.seek(Time(session.world().time().0 - i64::from(random.below(20_000_000))));
        }
    }
    seen.extend(records(&mut session));
    assert!(rewinds > 3);
    assert_eq!(seen, expected);
    assert_eq!(session.world().digest(), straight.world().digest());
}

#[test]
fn a_restored_snapshot_replays_the_same() {
    let mut session = Session::new(5);
    session.submit(&busy_script(), Lane::Queue);
    let marks: Vec<_> = (1..=12)
        .map(|step| {
            session.advance(Time(0) + Span::seconds(10 * step), &mut { u64::MAX });
            (session.world().time(), session.world().digest(), session.history().facts().count())
        })
        .collect();
    for index in [3, 11, 0, 7, 8, 2, 10] {
        session.seek(marks[index].0);
        assert_eq!((session.world().time(), session.world().digest(), session.history().facts().count()), marks[index]);
    }
}

#[test]
fn acting_in_the_past_drops_the_future() {
    let mut session = started(
        1,
        &format!("{SCHEMA}\nINSERT INTO t (k, v) VALUES (1, 1);\nrun 10s\nINSERT INTO t (k, v) VALUES (2, 2);\nrun 1s"),
    );
    session.seek(Time(0) + Span::seconds(5));
    play(
        &mut session,
        "INSERT INTO t (k, v) VALUES (3, 3);\nrun 20s\nSELECT k FROM t;\nexpect rows 2\nexpect not row 2\ncheck\nexpect text no anomalies",
    );
    assert!(!session.log().iter().any(|entry| entry.text.contains("(2, 2)")));
}

#[test]
fn skipping_four_hours_agrees_with_running_them() {
    let story = |pass: &str| {
        format!(
            "{SCHEMA}\nvia n1
            CREATE TABLE brief (k int PRIMARY KEY, v int) WITH gc_grace_seconds = 3600
                AND compaction = {{'class': 'SizeTieredCompactionStrategy', 'tombstone_compaction_interval': 1800}};
            fill 1..20 INSERT INTO brief (k, v) VALUES ($i, 0) USING TTL 600;
            INSERT INTO t (k, v) VALUES (1, 1) USING TTL 7200;
            INSERT INTO t (k, v) VALUES (2, 2) USING TTL 18000;
            nodetool -h all flush demo brief\nexpect sstables = 3
            crash n3
            INSERT INTO t (k, v) VALUES (3, 3);
            {pass} 4h
            expect sstables = 0\nexpect n3 down\nexpect hints = 1
            INSERT INTO t (k, v) VALUES (4, 4);
            expect hints = 1
            SELECT k, v, TTL(v), WRITETIME(v) FROM t WHERE k IN (1, 2, 3);\nexpect rows 2
            start n3\nsettle
            peek n3 SELECT k, v FROM t;\nexpect row 3 | 3\nexpect not row 4 | 4"
        )
    };
    let [ran, skipped] = ["run", "skip"].map(|pass| play(&mut Session::new(1), &story(pass)).0);
    for (ran, skipped) in ran.iter().zip(&skipped) {
        assert_eq!(ran.text, skipped.text, "{}", ran.input);
        assert!(ran.input.as_ref() != "run 4h" || ran.time_us == skipped.time_us);
    }
}
