//! COPY FROM. A row that does not fit is reported with its line and left out, and the others go in.

use std::collections::VecDeque;
use std::rc::Rc;

use super::csv::Record;
use super::{FILES, Transfer};
use crate::cql::Limit;
use crate::model::{Error, Result};
use crate::shell::Step;
use crate::shell::cqlsh::python_string;
use crate::shell::files::{Files, MAX_FILE_BYTES, failure};
use crate::shell::task::{Next, Task, Work};
use crate::sim::{Action, Outcome, Product, World};

const FAILURES_SHOWN: usize = 20;
const ROWS: Limit = Limit("A COPY may read", 1_000_000, "rows");
const BYTES: Limit = Limit("A COPY may read", MAX_FILE_BYTES, "MiB");

/// A file, and how far it has been read.
#[derive(Clone, Debug)]
struct Input {
    name: String,
    text: Rc<str>,
    position: usize,
    line: u32,
}

#[derive(Clone, Debug)]
pub struct Import {
    transfer: Transfer,
    inputs: VecDeque<Input>,
    file_count: usize,
    progress: Progress,
}

#[derive(Clone, Debug, Default)]
struct Progress {
    /// The line and text of the row that is on its way.
    sent: (u32, String),
    /// Of the last row of a counter table.
    last_key: String,
    /// Some row has no space after a delimiter.
    has_tight_row: bool,
    imported: usize,
    skipped: usize,
    parse_errors: usize,
    insert_errors: usize,
    report: String,
    failed_rows: String,
}

impl Progress {
    fn failed(&self) -> usize {
        self.parse_errors + self.insert_errors
    }
}

impl Input {
    fn open(transfer: &Transfer, name: &str, text: Rc<str>) -> Result<Input> {
        let position = text.len() - text.trim_start_matches('\u{feff}').len();
        let mut input = Input { name: name.into(), text, position, line: 1 };
        if let Some(header) = transfer.options.header.then(|| input.read(transfer)).flatten() {
            let placed = |problem| Error::usage(format!("{name}, line {}: {problem}", header.line));
            transfer.check_header(&header.fields.unwrap_or_default()).map_err(placed)?;
        }
        Ok(input)
    }

    /// The next record that is not blank.
    fn read(&mut self, transfer: &Transfer) -> Option<Record<'_>> {
        let mut rest = &self.text[self.position..];
        let mut records = std::iter::from_fn(|| transfer.options.dialect.read(&mut rest, &mut self.line));
        let record = records.find(|record| !record.fields.as_ref().is_ok_and(|fields| transfer.is_blank(fields)));
        self.position = self.text.len() - rest.len();
        record
    }
}

/// Opens the files, and refuses too many rows before any is written.
fn open(transfer: &Transfer, typed: &str, files: &dyn Files) -> Result<VecDeque<Input>> {
    let names = transfer.file.as_deref().unwrap_or("STDIN").split(',').map(str::trim);
    FILES.check(names.clone().count())?;
    let (mut inputs, mut rows, mut bytes) = (VecDeque::new(), 0, 0);
    for name in names {
        let unreadable = |error| failure(&format!("Can't open {} for reading", python_string(name)), &error);
        let text = if transfer.file.is_some() { files.read(name).map_err(unreadable)? } else { typed.into() };
        bytes += text.len();
        BYTES.check(bytes)?;
        let input = Input::open(transfer, name, text)?;
        let mut ahead = input.clone();
        while transfer.options.max_rows.is_none_or(|most| rows < most) && ahead.read(transfer).is_some() {
            rows += 1;
            ROWS.check(rows)?;
        }
        inputs.push_back(input);
    }
    Ok(inputs)
}

impl Import {
    /// `typed` is what followed the statement, for STDIN.
    pub(super) fn start(transfer: Transfer, typed: &str, files: &dyn Files, world: &World) -> Result<Step> {
        let columns = transfer.columns()?;
        if let Some(key) =
            transfer.table.columns.iter().find(|key| key.is_primary_key() && !columns.contains(&Some(key)))
        {
            return Err(Error::usage(format!("Primary key column '{}' missing or skipped", key.name)));
        }
        let inputs = open(&transfer, typed, files)?;
        let progress = Progress { report: transfer.heading(), ..Progress::default() };
        let mut import = Import { transfer, file_count: inputs.len(), inputs, progress };
        match import.next_row() {
            Some(action) => Ok(Step::Drive(action, Task(Box::new(Work::Import(import))))),
            None => import.finish(files, world).map(Step::Print),
        }
    }

    pub fn resume(&mut self, outcome: &Outcome, files: &dyn Files, world: &World) -> Next {
        match &outcome.result {
            Ok(_) => self.progress.imported += 1,
            Err(error) => {
                self.progress.insert_errors += 1;
                self.fail(error.kind.name(), &error.message);
            }
        }
        self.next_row().map_or_else(|| Next::Done(self.finish(files, world).into(), String::new()), Next::Act)
    }

    fn exceeded(&self) -> Option<String> {
        let options = &self.transfer.options;
        let limits = [
            ("parse", self.progress.parse_errors, options.max_parse_errors),
            ("insert", self.progress.insert_errors, options.max_insert_errors),
        ];
        limits.into_iter().find_map(|(kind, count, most)| {
            Some(format!("Exceeded maximum number of {kind} errors {}\n", most.filter(|most| count > *most)?))
        })
    }

    fn next_row(&mut self) -> Option<Action> {
        let most = self.transfer.options.max_rows;
        let read = |progress: &Progress| progress.imported + progress.skipped + progress.failed();
        while self.exceeded().is_none() && most.is_none_or(|most| read(&self.progress) < most) {
            let Some(Record { line, text, fields }) = self.inputs.front_mut()?.read(&self.transfer) else {
                self.inputs.pop_front();
                continue;
            };
            self.progress.sent = (line, text.into());
            if self.progress.skipped < self.transfer.options.skip_rows {
                self.progress.skipped += 1;
                continue;
            }
            self.progress.has_tight_row |= fields.as_ref().is_ok_and(|fields| !self.transfer.is_spaced(fields));
            match fields.and_then(|fields| self.transfer.statement(&fields, &mut self.progress.last_key)) {
                Ok(text) => return Some(Action::Cql { client: self.transfer.client.clone(), text: text.into() }),
                Err(problem) => {
                    self.progress.parse_errors += 1;
                    self.fail("ParseError", &problem);
                }
            }
        }
        None
    }

    fn fail(&mut self, kind: &str, problem: &str) {
        let (file, (line, text)) = (self.inputs.front().map_or("", |input| &input.name), &self.progress.sent);
        if self.progress.failed() <= FAILURES_SHOWN {
            self.progress.report += &format!("Failed to import 1 rows: {kind} - {file}, line {line}: {problem}\n");
        }
        self.progress.failed_rows.extend([text, "\n"]);
    }

    /// cqlsh always leaves a file of the failed rows. This does so only if ERRFILE names one.
    fn finish(&mut self, files: &dyn Files, world: &World) -> Result<Product> {
        let (mut report, failed) = (std::mem::take(&mut self.progress.report), self.progress.failed());
        report.extend(self.exceeded());
        if self.progress.imported > 0 && !self.progress.has_tight_row {
            report += "A space follows every delimiter. As in cqlsh, it is kept as part of each text.\n";
        }
        if failed > 0 {
            report += &format!("Failed to process {failed} rows");
            report.extend(self.transfer.options.error_file.as_ref().map(|name| {
                match files.write(name, &self.progress.failed_rows) {
                    Ok(()) => format!("; failed rows written to {name}"),
                    Err(error) => format!("; can't write them to {name}: {error}"),
                }
            }));
            report.push('\n');
        }
        let (Import { progress: Progress { imported, skipped, .. }, file_count, .. }, duration) =
            (&self, self.transfer.duration(world));
        report += &format!("{imported} rows imported from {file_count} files in {duration} ({skipped} skipped).");
        if failed > 0 { Err(Error::usage(report)) } else { Ok(Product::Note(report)) }
    }
}
