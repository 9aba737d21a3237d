//! The scripts under `tests/scripts` carry their own expectations, and must pass on any seed.

use std::path::Path;

use ringside::session::{Session, Trial};

fn run_all(folder: &str, seeds: u64) {
    let files: Vec<_> =
        Path::new("tests/scripts").join(folder).read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    assert!(files.len() > 10);
    for file in files.into_iter().filter(|file| file.extension().unwrap() == "cql") {
        let script = std::fs::read_to_string(&file).unwrap();
        assert!(script.contains("\nexpect "), "{} expects nothing", file.display());
        for seed in 1..=seeds {
            let mut session = Session::new(seed).without_snapshots();
            session.exec(&script);
            if let Some(record) = session.shell().failures().first() {
                panic!("{}:{} on seed {seed}: {}", file.display(), record.line, record.text);
            }
        }
    }
}

#[test]
fn reported_incidents_replay_on_fifty_seeds() {
    run_all("cases", 50);
}

#[test]
fn mechanisms_work_on_twenty_seeds() {
    run_all("engine", 20);
}

#[test]
fn guarantees_hold_under_random_faults() {
    let (mut statements, mut allowed) = (0, 0);
    // The last ones each found a fault once.
    for seed in (1..=200).chain([244, 821, 950, 1013, 1151, 2123, 7168, 14389]) {
        let mut script = String::new();
        let Trial { failure, report } = Trial::run(seed, &mut script);
        assert_eq!(failure, None, "-- ringside run FILE --seed {seed}\n{script}");
        statements += report.statements;
        allowed += report.anomalies.len();
    }
    assert!(
        statements > 100_000 && allowed > 100,
        "the trials are too gentle: {statements} statements, {allowed} anomalies"
    );
}

#[test]
fn a_trials_script_repeats_it() {
    for seed in 1..=5 {
        let (mut script, mut session) = (String::new(), Session::new(seed));
        let trial = Trial::run(seed, &mut script);
        assert_eq!(session.exec(&script).last().unwrap().text, trial.report.to_string());
        assert_eq!(session.shell().failures(), []);
    }
}
