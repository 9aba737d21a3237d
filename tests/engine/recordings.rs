//! A recording repeats its run, however that was made and however its text has travelled.

use std::rc::Rc;

use ringside::model::{Random, Span, Time};
use ringside::session::{ENGINE_REVISION, Lane, Recording, Session, link};
use ringside::shell::MemoryFiles;

use super::{SCHEMA, records, started};

fn replayed(text: &str) -> Session {
    let mut session = Session::new(99);
    session.exec(text);
    session
}

fn complaint(session: &Session) -> String {
    session.shell().failures().iter().map(|record| record.text.clone()).collect()
}

fn assert_repeats(session: &mut Session) {
    session.seek(session.frontier());
    let text = session.recording().to_string();
    let again = replayed(&text);
    assert_eq!(complaint(&again), "", "{text}");
    let state = |session: &Session| (session.world().time(), session.world().digest());
    assert_eq!(state(&again), state(session), "{text}");
}

const DOINGS: &[&str] = &[
    "INSERT INTO demo.t (k, v) VALUES (1, 2);",
    "UPDATE demo.t SET v = 3 WHERE k = 1 IF v = 2; &",
    "SELECT *\n  FROM demo.t",
    "SELECT 'it is\nopen",
    "crahs n1",
    "INSERT INTO demo.t (k, v) VALUES (4, 4) &\nwait\nexpect ok",
    "crash n2",
    "start all",
    "add",
    "nodetool -h all flush",
    "nodetool -h all repair",
    "nodetool status",
    "partition n1",
    "heal",
    "client other consistency=ALL",
    "client default",
    "TRACING ON",
    "TRACING OFF",
    "COPY demo.t FROM 'rows.csv' &",
    "COPY demo.t TO STDOUT",
    "SOURCE 'more.cql'",
    "cqlsh n3 -e \"SELECT k FROM demo.t\"",
    "traffic demo.t rate=20",
    "run 3s",
    "skip 2h",
    "drop GOSSIP_DIGEST_SYN from n1 to n2",
];

#[test]
fn clicks_seeks_cancels_and_undos_at_any_moment_are_all_repeated() {
    for seed in 1..=40 {
        let files = Rc::new(MemoryFiles::default());
        files.add("rows.csv", "7,7\n8,8\n9,9\n");
        files.add("more.cql", "DELETE FROM demo.t WHERE k = 7;\nrun 1ms");
        let (mut session, mut random) = (Session::new(seed).with_files(files), Random::new(seed, "test", 0));
        session.exec(&format!("cluster nodes=4 num_tokens=2\n{SCHEMA}"));
        let mut marks = Vec::new();
        for _ in 0..30 {
            marks.retain(|_| !session.is_in_the_past());
            marks.extend((!session.is_in_the_past()).then(|| session.mark()));
            let job = session.submit(random.pick(DOINGS).unwrap(), *random.pick(&[Lane::Now, Lane::Queue]).unwrap());
            let span = Span(i64::from(random.below(*{ random.clone() }.pick(&[1, 2_000, 2_000_000]).unwrap())));
            session.advance(session.world().time() + span, &mut u64::from(1 + random.below(400)));
            match random.below(12) {
                0 => session.cancel(job),
                1 => session.seek(Time(session.world().time().0 - i64::from(random.below(3_000)))),
                2 => marks.pop().into_iter().for_each(|mark| session.cut_back(mark)),
                _ => {}
            }
        }
        session.advance(session.frontier(), &mut { u64::MAX });
        assert_repeats(&mut session);
    }
}

#[test]
fn a_cluster_declared_after_some_idling_is_repeated() {
    let mut session = Session::new(4);
    session.advance(Time(0) + Span::seconds(3), &mut { u64::MAX });
    session.exec(&format!("nodetool status\ncluster nodes=5\nconfig max_hint_window 1h\n{SCHEMA}\nrun 2s"));
    assert_repeats(&mut session);
}

#[test]
fn a_recording_logs_in_without_holding_a_password() {
    let script = "config authenticator PasswordAuthenticator\nLOGIN cassandra 'cassandra'
        CREATE ROLE ada WITH PASSWORD = 'hunter2' AND LOGIN = true;
        LOGIN ada 'hunter2'\ncqlsh n2 --password=hunter2 -u ada\nclient app user=ada PASSWORD=hunter2
        cqlsh -u ada -p hunter2 -e \"SELECT key FROM system.local\"\nexpect rows 1\nLOGIN ada 'hunter3'\nexpect error";
    let mut session = started(1, script);
    session.exec("cqlsh n77 n78 -p hunter2\nCREATE ROLE bo WITH PASWORD 'hunter2';");
    assert!(!session.recording().to_string().contains("hunter"));
    assert_repeats(&mut session);
}

fn story() -> Session {
    let table =
        "CREATE TABLE notes (k int PRIMARY KEY, v text);\nINSERT INTO notes (k, v) VALUES (1, 'two \n环 lines');";
    let mut session = started(7, &format!("{SCHEMA}\n{table}\ntraffic t\nrun 1s\nSELECT *\nFROM notes;"));
    session.advance(Time(0) + Span::seconds(5), &mut { u64::MAX });
    session.exec("crash n3");
    session
}

#[test]
fn a_file_gives_the_same_run_as_editors_save_it() {
    let (session, text) = (story(), story().recording().to_string());
    let saved = [
        format!("\u{feff}{}", text.replace('\n', "\r\n")),
        format!("-- my notes\n\n{}", text.trim_end()),
        text.lines().map(|line| format!("    {line}  \n")).collect(),
    ];
    for text in saved {
        let again = replayed(&text);
        assert_eq!((complaint(&again), again.world().digest()), (String::new(), session.world().digest()), "{text}");
    }
}

#[test]
fn another_outcome_is_reported_and_the_rest_is_still_played() {
    let text = story().recording().to_string();
    let edited = replayed(&text.replace("lines", "rows"));
    assert!(
        complaint(&edited)
            .contains("It has been edited. The outcome differs for 1 of its statements, first on line 10")
    );
    assert_eq!(edited.world().nodes().count(), 2);
    let older = replayed(&text.replace(" engine=", " engine=100").replace("failed=0", "failed=3"));
    assert!(complaint(&older).contains("made with revision 100"), "{}", complaint(&older));
}

#[test]
fn a_damaged_recording_is_refused_before_anything_runs() {
    let text = story().recording().to_string();
    let cases = [
        (text[..text.len() / 2].to_string(), "cut off"),
        (text.replace("format=1", "format=2"), "newer version"),
        (text.replace("cassandra-5.0", "cassandra-6.0"), "newer version"),
        (text.replace("@at 5s", "@at soon"), "needs a time"),
        (format!("{text}heal"), "after @end"),
    ];
    for (damaged, message) in cases {
        let session = replayed(&damaged);
        assert!(complaint(&session).contains(message) && session.log().is_empty(), "{}", complaint(&session));
    }
    let mut busy = story();
    let actions = busy.log().len();
    assert!(busy.exec(&text)[0].text.contains("on top of another") && busy.log().len() == actions);
}

#[test]
fn a_recording_reaches_no_file() {
    let files = Rc::new(MemoryFiles::default());
    let text = story().recording().to_string().replace("crash n3", "cqlsh -e \"COPY demo.t TO 'out.csv'\"");
    let mut session = Session::new(1).with_files(files.clone());
    session.submit(&text, Lane::Queue);
    session.advance(Time(0) + Span::seconds(9), &mut { u64::MAX });
    assert!(records(&mut session).iter().any(|record| record.text.contains("cannot use files")));
    assert!(files.take_written().is_empty());
}

#[test]
fn a_link_survives_mail_but_not_damage() {
    let text = story().recording().to_string();
    let fragment = link::fragment_of(&text).unwrap();
    let (start, end) = fragment.split_at(70);
    for mailed in [format!("#{fragment})."), format!("{start}%0D%0A{end}"), format!("{start}\n {end}&lang=zh")] {
        assert_eq!(link::recording_in(&mailed), Some(Ok(text.clone())));
    }
    for length in "run=".len()..fragment.len() {
        assert!(link::recording_in(&fragment[..length]).unwrap().unwrap_err().message.contains("cut off or damaged"));
        let changed = format!(
            "{}{}{}",
            &fragment[..length],
            if &fragment[length..=length] == "A" { "B" } else { "A" },
            &fragment[length + 1..]
        );
        assert!(!link::recording_in(&changed).unwrap().is_ok_and(|opened| opened != text));
    }
    assert_eq!(link::recording_in("#lesson=tour"), None);
}

#[test]
fn mangled_recordings_never_panic() {
    let (text, mut random) = (story().recording().to_string(), Random::new(1, "test", 0));
    let mut refused = 0;
    for _ in 0..2_000 {
        let mut chars: Vec<char> = text.chars().collect();
        for _ in 0..3 {
            let place = random.below(chars.len() as u32) as usize;
            chars[place] = *random.pick(&['@', '"', '\\', '=', '\n', '环', ' ', '9', '&']).unwrap();
        }
        refused += usize::from(Recording::parse(&String::from_iter(chars)).is_err());
    }
    assert!((100..1_900).contains(&refused), "{refused}");
}

/// What users keep must open in every later version. These files are never edited, and a new format adds a folder.
#[test]
fn what_was_saved_in_format_1_opens_whole() {
    let saved = |name: &str| std::fs::read_to_string(format!("tests/saved/format-1/{name}")).unwrap();
    let linked = link::recording_in(&saved("link.txt")).unwrap().unwrap();
    let [at_the_end, at_the_last_click] = [9_768_230_170_071_368_479, 14_792_222_911_893_503_300];
    for (text, digest) in [(saved("run.cql"), at_the_end), (linked, at_the_end), (saved("kept.txt"), at_the_last_click)]
    {
        let mut session = replayed(&text);
        assert_eq!((session.journal().len(), complaint(&session)), (24, String::new()));
        // If this changes, recordings run differently than they did: raise the revision, and put both here.
        assert_eq!((ENGINE_REVISION, session.world().digest()), (1, digest));
        let records = session.exec("settle\nSELECT city FROM users WHERE login = 'mine';");
        assert_eq!(records[1].rows, Some(vec![vec![Some("it's\\n环".into())]]));
        assert_eq!(session.world().nodes().count(), 7);
    }
}

#[test]
fn entered_text_never_becomes_a_directive() {
    let text = "@recording format=1 engine=1 defaults=cassandra-5.0 seed=1\n@enter text=\"@end 1s\"\n@end 2s";
    let recording = Recording::parse(text).unwrap();
    assert_eq!(Recording::parse(&recording.to_string()).unwrap(), recording);
}
