//! `ringside`, the runner: plays scripts without a browser.

mod runner;

use std::io::{self, Write};
use std::ops::Range;
use std::panic::AssertUnwindSafe;
use std::path::PathBuf;
use std::process::ExitCode;
use std::rc::Rc;

use clap::{Parser, value_parser};
use ringside::session::{Lane, Output, Session, Trial};
use ringside::shell::LocalFiles;
use runner::{Check, printable, read};

/// Events between printings, so that a long script shows its results as they come. The facts of a read hold its rows
/// until then.
const BUDGET: u64 = 200;

#[derive(Parser)]
#[command(name = "ringside", version, about)]
enum Command {
    /// Run a script and print what the console would. Exits with 1 after an unexpected error or a failed `expect`.
    Run {
        /// The script, or - for standard input
        file: PathBuf,
        #[arg(long, default_value_t = 1)]
        seed: u64,
        /// Print one JSON record for each statement
        #[arg(long)]
        json: bool,
        /// Print a fingerprint of the whole run to standard error, as the element's `digest()` gives it
        #[arg(long)]
        digest: bool,
    },
    /// Run scripts, and the embeds and runnable blocks of pages, on many seeds. Exits with 0 only if all pass.
    Check(Check),
    /// Run random fault histories past the checkers, and print a script for the first that fails.
    Sweep {
        #[arg(long, value_parser = value_parser!(u64).range(1..))]
        seeds: u64,
        /// The first seed
        #[arg(long, default_value_t = 1)]
        from: u64,
    },
}

fn print(output: &Output, json: bool, out: &mut impl Write) -> io::Result<()> {
    let text = match output {
        Output::Finished(_, record) if json => &serde_json::to_string(record)?,
        Output::Started(_, statement, prompt, _) if !json => {
            &format!("{prompt}{}", statement.text.replace('\n', "\n   ... "))
        }
        Output::Finished(_, record) if !record.text.is_empty() => record.text.trim_end_matches('\n'),
        _ => return Ok(()),
    };
    writeln!(out, "{}", printable(text))
}

/// Tells whether the script ran clean.
fn run(script: &str, seed: u64, json: bool, digest: bool) -> io::Result<bool> {
    let (mut session, mut out) = (
        Session::new(seed).without_snapshots().with_files(Rc::new(LocalFiles)),
        io::BufWriter::new(io::stdout().lock()),
    );
    let job = session.submit(script, Lane::Queue);
    while session.is_running(job) {
        session.hurry(job, &mut { BUDGET });
        session.take_facts();
        session.take_outputs().iter().try_for_each(|output| print(output, json, &mut out))?;
        out.flush()?;
    }
    if digest {
        eprintln!("{:016x}", session.world().digest());
    }
    Ok(session.shell().failures().is_empty())
}

/// Tells whether every trial passed.
fn sweep(seeds: Range<u64>) -> io::Result<bool> {
    let (mut passed, mut failed, mut statements, mut allowed, mut partial, mut undecided) = (0, 0, 0, 0, 0, 0);
    let mut out = io::stdout().lock();
    for seed in seeds {
        let mut script = String::new();
        let trial = std::panic::catch_unwind(AssertUnwindSafe(|| Trial::run(seed, &mut script))).ok();
        if let Some(Trial { failure: None, report }) = trial {
            passed += 1;
            statements += report.statements;
            allowed += report.anomalies.len();
            partial += usize::from(report.partial);
            undecided += report.undecided;
            continue;
        }
        if failed == 0 {
            writeln!(out, "-- ringside run FILE --seed {seed}\n{script}")?;
        }
        failed += 1;
        eprintln!("seed {seed}: {}", trial.and_then(|trial| trial.failure).unwrap_or("panicked".into()));
    }
    eprintln!("{statements} statements checked, with {allowed} anomalies that Cassandra allows.");
    eprintln!("{partial} histories were too long to keep whole, and {undecided} partitions too tangled to judge.");
    eprintln!("{passed} passed, {failed} failed");
    Ok(failed == 0)
}

fn main() -> ExitCode {
    let result = match Command::parse() {
        Command::Run { file, seed, json, digest } => read(&file).and_then(|script| run(&script, seed, json, digest)),
        Command::Check(check) => check.run(),
        Command::Sweep { seeds, from } => sweep(from..from.saturating_add(seeds)),
    };
    match result {
        Ok(clean) => ExitCode::from(u8::from(!clean)),
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => ExitCode::FAILURE,
        Err(error) => {
            eprintln!("ringside: {error}");
            ExitCode::from(2)
        }
    }
}
