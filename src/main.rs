//! `ringside`, the runner: plays scripts without a browser.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::rc::Rc;

use clap::Parser;
use ringside::session::{Lane, Output, Session};
use ringside::shell::LocalFiles;

/// Events between printings, so that a long script shows its results as they come.
const BUDGET: u64 = 10_000;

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
    },
}

fn read(file: &Path) -> io::Result<String> {
    let text = if file == Path::new("-") { io::read_to_string(io::stdin()) } else { std::fs::read_to_string(file) };
    text.map_err(|error| io::Error::new(error.kind(), format!("{}: {error}", file.display())))
}

fn print(output: &Output, json: bool, out: &mut impl Write) -> io::Result<()> {
    match output {
        Output::Finished(_, record) if json => {
            serde_json::to_writer(&mut *out, record)?;
            writeln!(out)
        }
        Output::Started(_, statement, prompt, _) if !json => {
            writeln!(out, "{prompt}{}", statement.text.replace('\n', "\n   ... "))
        }
        Output::Finished(_, record) if !record.text.is_empty() => {
            writeln!(out, "{}", record.text.trim_end_matches('\n'))
        }
        _ => Ok(()),
    }
}

/// Tells whether the script ran clean.
fn run(script: &str, seed: u64, json: bool) -> io::Result<bool> {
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
    Ok(session.shell().failures() == 0)
}

fn main() -> ExitCode {
    let result = match Command::parse() {
        Command::Run { file, seed, json } => read(&file).and_then(|script| run(&script, seed, json)),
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
