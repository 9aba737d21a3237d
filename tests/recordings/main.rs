//! Replays each script that the judge recorded on a real Cassandra, and compares what Ringside prints.
//!
//! `RINGSIDE_RECORDINGS` names another folder of scripts and transcripts, such as generated ones. `RINGSIDE_CQL` names
//! a folder of other people's CQL files, which must load.

mod corpus;
mod mask;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use serde_json::Value;

const PROMPT: &str = ">>> ";

/// The `--json` records of a script.
fn run(script: &str) -> Vec<Value> {
    let mut runner = Command::new(env!("CARGO_BIN_EXE_ringside"));
    let runner = runner.args(["run", "-", "--json"]).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut child = runner.spawn().expect("the runner starts");
    let mut input = child.stdin.take().expect("its input is a pipe");
    let output = std::thread::scope(|scope| {
        scope.spawn(move || input.write_all(script.as_bytes()));
        child.wait_with_output().expect("the runner ends")
    });
    assert!(matches!(output.status.code(), Some(0 | 1)), "the runner ended with {}", output.status);
    serde_json::Deserializer::from_slice(&output.stdout).into_iter().map(|record| record.expect("JSON")).collect()
}

fn scripts_in(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).expect("the folder exists").map(|entry| entry.expect("it can be read").path());
    let mut scripts: Vec<_> = entries.filter(|path| path.extension().is_some_and(|end| end == "cql")).collect();
    scripts.sort();
    scripts
}

/// Each statement of a script, with what the real tools printed for it.
fn recording(script: &Path) -> Vec<(String, String)> {
    let transcript = fs::read_to_string(script.with_extension("txt")).expect("every script has been recorded");
    let (transcript, separator) = (format!("\n{transcript}"), format!("\n{PROMPT}"));
    let entries = transcript.split(&separator).skip(1).map(|entry| entry.split_once('\n').unwrap_or((entry, "")));
    let entries: Vec<_> = entries.map(|(statement, output)| (statement.to_string(), output.to_string())).collect();
    let text = fs::read_to_string(script).expect("the script can be read");
    let statements = text.lines().filter(|line| !line.is_empty() && !line.starts_with("--"));
    assert!(statements.eq(entries.iter().map(|(statement, _)| statement)), "record {} again", script.display());
    entries
}

#[derive(Default)]
struct Tally {
    statements: usize,
    refusals: usize,
    /// Statements on which the real server or its driver broke, so that there is nothing to agree with.
    unjudged: usize,
    reworded: usize,
    differences: Vec<String>,
}

/// Unless `wording` counts, two refusals of one kind agree: a random statement can be wrong in several ways.
fn compare(folder: &Path, wording: bool) -> Tally {
    let mut tally = Tally::default();
    for script in scripts_in(folder) {
        let mut entries = recording(&script);
        tally.unjudged += entries.extract_if(.., |(_, theirs)| mask::is_breakdown(theirs)).count();
        let records = run(&entries.iter().fold("via n1\n".to_string(), |all, (statement, _)| all + statement + "\n"));
        assert_eq!(records.len(), entries.len() + 1, "{} splits differently", script.display());
        for ((statement, theirs), record) in entries.iter().zip(&records[1..]) {
            let ours = record["text"].as_str().expect("a record has text");
            tally.statements += 1;
            tally.refusals += usize::from(!record["error"].is_null());
            if mask::masked(theirs) == mask::masked(ours) {
                continue;
            }
            if !wording
                && !record["error"].is_null()
                && mask::masked(theirs).concat().split(':').next() == ours.trim().split(':').next()
            {
                tally.reworded += 1;
            } else {
                let [theirs, ours] = [theirs, ours].map(|text| text.trim_matches('\n'));
                let name = script.display();
                tally.differences.push(format!("{name}: {statement}\n--- Cassandra\n{theirs}\n--- Ringside\n{ours}\n"));
            }
        }
    }
    let Tally { statements, refusals, unjudged, reworded, differences } = &tally;
    println!(
        "{statements} statements compared, {refusals} of them refusals ({reworded} in other words); {unjudged} \
         more broke the real server or cqlsh"
    );
    assert!(differences.is_empty(), "{}\n{} statements differ", differences.join("\n"), differences.len());
    tally
}

#[test]
fn ringside_prints_what_cassandra_printed() {
    let tally = compare(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/recordings"), true);
    assert!(tally.statements >= 1000 && tally.refusals * 3 >= tally.statements);
}

#[test]
#[ignore = "needs RINGSIDE_RECORDINGS"]
fn ringside_agrees_on_other_recordings() {
    let tally = compare(Path::new(&env::var("RINGSIDE_RECORDINGS").unwrap()), false);
    assert!(tally.statements > 0);
}
