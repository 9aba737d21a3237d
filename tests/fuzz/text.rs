//! Whatever people type, paste or open, taken as far as the product takes it.

use std::fs;
use std::rc::Rc;

use ringside::session::lesson::Lesson;
use ringside::session::{Lane, Recording, Session, link};
use ringside::shell::{MemoryFiles, Script, Topology, declare, highlight, is_unfinished, split_steps};

/// In events. It keeps an input such as `run 14d` from taking all the time.
const BUDGET: u64 = 3_000;

const KINDS: &str = "CREATE KEYSPACE depot WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 1};
USE depot;
CREATE TYPE place (street text, number int);
CREATE TABLE kinds (k int PRIMARY KEY, b blob, c timestamp, d decimal, e time, f float, g date, h duration, i inet,
    l list<text>, m map<text, timestamp>, p place, s text, t tuple<int, text>, v vector<float, 2>, w varint);";

thread_local! {
    /// For each file of recorded statements, the tables and rows that it makes.
    static STOCKED: Vec<Session> = recorded().iter().map(|texts| {
        let builds = |text: &&str| ["CREATE", "USE", "INSERT", "BEGIN"].iter().any(|verb| text.starts_with(verb));
        prepared(&texts.iter().map(|text| &**text).filter(builds).collect::<Vec<_>>().join("\n"))
    }).collect();
    static EMPTY: Session = prepared(KINDS);
}

fn prepared(script: &str) -> Session {
    let mut session = Session::new(1).without_snapshots();
    session.exec(&format!("cluster nodes=1 num_tokens=1\n{script}"));
    session.take_facts();
    session
}

fn files(folder: &str, ending: &str) -> Vec<Vec<u8>> {
    let mut paths: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths.iter().filter(|path| path.to_string_lossy().ends_with(ending)).map(|path| fs::read(path).unwrap()).collect()
}

fn play(session: &mut Session, text: &str) {
    let job = session.submit(text, Lane::Queue);
    session.hurry(job, &mut { BUDGET });
}

fn recorded() -> Vec<Vec<Rc<str>>> {
    let split = |file: &Vec<u8>| Script::new(str::from_utf8(file).unwrap()).map(|one| one.text).collect();
    files("tests/recordings", ".cql").iter().map(split).collect()
}

pub fn statements() -> Vec<Vec<u8>> {
    let marked =
        |(texts, file): (Vec<Rc<str>>, u8)| texts.into_iter().map(move |text| [&[file], text.as_bytes()].concat());
    recorded().into_iter().zip(0..).flat_map(marked).collect()
}

/// The first byte says which tables there are.
pub fn cql(input: &[u8]) {
    let Some((&file, text)) = input.split_first() else { return };
    let mut session = STOCKED.with(|sessions| sessions[usize::from(file) % sessions.len()].clone());
    play(&mut session, &String::from_utf8_lossy(text));
}

pub fn scripts() -> Vec<Vec<u8>> {
    let folders = ["tests/scripts/cases", "tests/scripts/engine", "tests/tools/recordings"];
    folders.iter().flat_map(|folder| files(folder, ".cql")).collect()
}

pub fn script(input: &[u8]) {
    let text = String::from_utf8_lossy(input);
    assert_eq!(highlight(&text).iter().map(|(_, piece)| *piece).collect::<String>(), text);
    _ = (is_unfinished(&text), split_steps(&text));
    let mut session = Session::new(1);
    session.shell().complete(&text, "", session.world());
    play(&mut session, &text);
    let saved = session.recording();
    let texts =
        |recording: &Recording| recording.statements.iter().map(|one| one.statement.text.clone()).collect::<Vec<_>>();
    assert_eq!(texts(&Recording::parse(&saved.to_string()).unwrap()), texts(&saved));
}

pub fn recordings() -> Vec<Vec<u8>> {
    let link = fs::read_to_string("tests/saved/format-1/link.txt").unwrap();
    let fragment = link[link.find("run=").unwrap()..].into();
    [files("tests/saved/format-1", ".cql"), vec![fragment]].concat()
}

/// Takes a fragment, or what one holds: hardly any damage to a fragment would get past its checksum.
pub fn link(input: &[u8]) {
    let text = String::from_utf8_lossy(input);
    assert_eq!(link::recording_in(&link::fragment_of(&text).unwrap()).unwrap().unwrap(), text);
    let held = link::recording_in(&text).and_then(Result::ok).unwrap_or(text.into());
    if let Ok(recording) = Recording::parse(&held) {
        Recording::parse(&recording.to_string()).unwrap();
        play(&mut Session::new(1), &held);
    }
}

pub fn lessons() -> Vec<Vec<u8>> {
    [files("static/lessons", ".md"), files("static/lang/zh", "tour.md")].concat()
}

pub fn lesson(input: &[u8]) {
    let text = String::from_utf8_lossy(input);
    Lesson::is_lesson(&text);
    _ = Lesson::parse(include_str!("../../static/lessons/tour.md")).unwrap().translated(&text);
    match Lesson::parse(&text) {
        Ok(lesson) => _ = lesson.steps.first().unwrap().starts_afresh(),
        Err(mistake) => {
            assert!((1..=text.split(['\n', '\r']).count() + 1).contains(&(mistake.line as usize)), "{mistake}")
        }
    }
}

pub fn outputs() -> Vec<Vec<u8>> {
    let recorded = include_str!("../tools/recordings/nodetool.txt").split(">>> ");
    recorded.filter(|output| output.contains("Datacenter: ")).map(Vec::from).collect()
}

pub fn nodetool(input: &[u8]) {
    let text = String::from_utf8_lossy(input);
    Topology::recognises(&text);
    if let Ok(topology) = Topology::parse(&text) {
        let mut blueprint = Default::default();
        for line in Script::new(&topology.declarations()) {
            declare(&line, &mut blueprint).expect("what was read can be built");
        }
    }
}

pub fn tables() -> Vec<Vec<u8>> {
    let row = r#"1,0xcafe,2024-01-02 03:04:05.678+0000,1.50,08:12:54,3.14,2024-01-02,1h30m,::1,"['it''s', 'x\"y']",{'a': '2024-01-02'},"{street: 's', number: 3}","two
lines","(1, 'a')","[1.5, 2]",123456789012345678901234567890"#;
    vec![row.into(), format!("k,b,c,d,e,f,g,h,i,l,m,p,s,t,v,w\r\n{row}\r\n2,,,,,,,,,,,,,,,\r\n").into()]
}

pub fn csv(input: &[u8]) {
    let files = Rc::new(MemoryFiles::default());
    files.add("in.csv", &String::from_utf8_lossy(input));
    let mut session = EMPTY.with(Session::clone).with_files(files);
    play(&mut session, "COPY kinds FROM 'in.csv';");
    let before = session.exec("SELECT * FROM kinds;");
    let after =
        session.exec("COPY kinds TO 'out.csv'; TRUNCATE kinds; COPY kinds FROM 'out.csv'; SELECT * FROM kinds;");
    assert_eq!(after.last().unwrap().rows, before[0].rows);
}
