//! The cluster as a whole, driven as users drive it: through scripts.
#![allow(clippy::unwrap_used)]

mod confirmed;
mod determinism;
mod explaining;
mod gossip;
mod judging;
mod membership;
mod pages;
mod recordings;
mod runner;
mod scripts;

use std::rc::Rc;

use ringside::session::{Lane, Output, Session};
use ringside::shell::Record;
use ringside::sim::Fact;

const SCHEMA: &str = "
    CREATE KEYSPACE demo WITH replication = {'class': 'NetworkTopologyStrategy', 'datacenter1': 3};
    USE demo;
    CREATE TABLE t (k int PRIMARY KEY, v int);
    CONSISTENCY QUORUM
";

/// Plays a script that must run clean, and gives its records and every fact.
fn play(session: &mut Session, script: &str) -> (Vec<Rc<Record>>, Vec<Fact>) {
    let (job, mut facts) = (session.submit(script, Lane::Queue), Vec::new());
    while session.is_running(job) {
        session.hurry(job, &mut 500);
        facts.extend(session.take_facts());
    }
    let failures: Vec<_> =
        session.shell().failures().iter().map(|record| format!("line {}: {}", record.line, record.text)).collect();
    assert!(failures.is_empty(), "seed {}: {}", session.world().seed(), failures.join("\n"));
    (records(session), facts)
}

fn records(session: &mut Session) -> Vec<Rc<Record>> {
    let outputs = session.take_outputs().into_iter();
    outputs.filter_map(|output| if let Output::Finished(_, record) = output { Some(record) } else { None }).collect()
}

fn started(seed: u64, script: &str) -> Session {
    let mut session = Session::new(seed);
    play(&mut session, script);
    session
}
