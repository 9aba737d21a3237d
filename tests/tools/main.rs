//! cqlsh, nodetool and sstabledump, through a session.
#![allow(clippy::unwrap_used)]

mod console;
mod copy;
mod limits;
mod manual;
mod nodetool;
mod recorded;
mod round_trip;
mod saved_files;
mod topology;

use std::io::Write;
use std::process::{Command, Stdio};
use std::rc::Rc;

use ringside::session::Session;
use ringside::shell::{MemoryFiles, Record};

/// Three nodes, with `depot` at RF 3 in use.
struct Terminal {
    session: Session,
    files: Rc<MemoryFiles>,
}

impl Terminal {
    fn new(script: &str) -> Terminal {
        let files = Rc::new(MemoryFiles::default());
        let mut terminal = Terminal { session: Session::new(1).with_files(files.clone()), files };
        terminal.ok("CREATE KEYSPACE depot WITH replication = {'class': 'NetworkTopologyStrategy', 'datacenter1': 3};");
        terminal.ok(&format!("USE depot; CONSISTENCY ALL\n{script}"));
        terminal
    }

    /// The last statement's record.
    fn run(&mut self, script: &str) -> Rc<Record> {
        self.session.exec(script).pop().unwrap()
    }

    /// The last statement's text. None may fail.
    fn ok(&mut self, script: &str) -> String {
        let records = self.session.exec(script);
        records.iter().for_each(|record| assert!(record.ok, "{}: {}", record.input, record.text));
        records.last().unwrap().text.clone()
    }

    fn error(&mut self, script: &str) -> String {
        let record = self.run(script);
        assert!(!record.ok, "{script}: {}", record.text);
        record.text.clone()
    }

    fn rows(&mut self, select: &str) -> Vec<String> {
        let line = |row: &Vec<Option<String>>| {
            row.iter().map(|cell| cell.as_deref().unwrap_or("null")).collect::<Vec<_>>().join("|")
        };
        self.run(select).rows.as_ref().unwrap().iter().map(line).collect()
    }
}

/// The runner's exit status, and what it printed on both streams, for a script on its standard input.
fn runner(arguments: &[&str], input: &[u8]) -> (i32, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_ringside"));
    let mut child =
        command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(input).unwrap();
    let output = child.wait_with_output().unwrap();
    (output.status.code().unwrap(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

#[track_caller]
fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "no {part:?} in:\n{text}");
}
