//! COPY FROM. A row that does not fit is reported with its line and left out, and the others go in.

use std::collections::VecDeque;
use std::rc::Rc;

use super::csv::Record;
use super::{Transfer, quoted_list};
use crate::cql::Quoted;
use crate::model::{Column, Error, Result};
use crate::shell::Step;
use crate::shell::cqlsh::python_string;
use crate::shell::files::Files;
use crate::shell::task::{Next, Task, Work};
use crate::sim::{Action, Outcome, Product, World};

const FAILURES_SHOWN: usize = 20;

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
    /// The line and text of the row that is on its way.
    sent: (u32, String),
    imported: usize,
    skipped: usize,
    parse_errors: usize,
    insert_errors: usize,
    report: String,
    failed_rows: String,
}

impl Input {
    fn read<T>(&mut self, transfer: &Transfer, take: impl FnOnce(Record) -> T) -> Option<T> {
        let mut rest = &self.text[self.position..];
        let record = transfer.options.dialect.read(&mut rest, &mut self.line);
        self.position = self.text.len() - rest.len();
        record.map(take)
    }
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
        let open = |name: &str| {
            let unreadable = |error| Error::usage(format!("Can't open {} for reading: {error}", python_string(name)));
            let text = if transfer.file.is_some() { files.read(name).map_err(unreadable)? } else { typed.into() };
            let position = text.len() - text.trim_start_matches('\u{feff}').len();
            let mut input = Input { name: name.into(), text, position, line: 1 };
            transfer.check_header(&mut input).map(|()| input)
        };
        let inputs: VecDeque<Input> =
            transfer.file.as_deref().unwrap_or("STDIN").split(',').map(str::trim).map(open).collect::<Result<_>>()?;
        let (file_count, report) = (inputs.len(), transfer.heading());
        let (sent, failed_rows, [imported, skipped, parse_errors, insert_errors]) = Default::default();
        let mut import = Import {
            transfer,
            inputs,
            file_count,
            sent,
            imported,
            skipped,
            parse_errors,
            insert_errors,
            report,
            failed_rows,
        };
        match import.next_row() {
            Some(action) => Ok(Step::Drive(action, Task(Box::new(Work::Import(import))))),
            None => import.finish(files, world).map(Step::Print),
        }
    }

    pub fn resume(&mut self, outcome: &Outcome, files: &dyn Files, world: &World) -> Next {
        match &outcome.result {
            Ok(_) => self.imported += 1,
            Err(error) => {
                self.insert_errors += 1;
                self.fail(error.kind.name(), &error.message);
            }
        }
        self.next_row().map_or_else(|| Next::Done(self.finish(files, world).into(), String::new()), Next::Act)
    }

    fn exceeded(&self) -> Option<String> {
        let options = &self.transfer.options;
        let limits = [
            ("parse", self.parse_errors, options.max_parse_errors),
            ("insert", self.insert_errors, options.max_insert_errors),
        ];
        limits.into_iter().find_map(|(kind, count, most)| {
            Some(format!("Exceeded maximum number of {kind} errors {}\n", most.filter(|most| count > *most)?))
        })
    }

    fn next_row(&mut self) -> Option<Action> {
        let most = self.transfer.options.max_rows;
        while self.exceeded().is_none()
            && most.is_none_or(|most| self.imported + self.skipped + self.parse_errors + self.insert_errors < most)
        {
            let take = |record: Record| ((record.line, record.text.to_string()), record.fields);
            let Some((row, fields)) = self.inputs.front_mut()?.read(&self.transfer, take) else {
                self.inputs.pop_front();
                continue;
            };
            self.sent = row;
            if self.sent.1.trim().is_empty()
                && self.transfer.names.len() > 1
                && fields.as_ref().is_ok_and(|fields| fields.len() == 1)
            {
                continue;
            } else if self.skipped < self.transfer.options.skip_rows {
                self.skipped += 1;
                continue;
            }
            match fields.and_then(|fields| self.transfer.statement(&fields)) {
                Ok(text) => return Some(Action::Cql { client: self.transfer.client.clone(), text: text.into() }),
                Err(problem) => {
                    self.parse_errors += 1;
                    self.fail("ParseError", &problem);
                }
            }
        }
        None
    }

    fn fail(&mut self, kind: &str, problem: &str) {
        let (file, (line, text)) = (self.inputs.front().map_or("", |input| &input.name), &self.sent);
        if self.parse_errors + self.insert_errors <= FAILURES_SHOWN {
            self.report += &format!("Failed to import 1 rows: {kind} - {file}, line {line}: {problem}\n");
        }
        self.failed_rows.extend([text, "\n"]);
    }

    /// cqlsh always leaves a file of the failed rows. This does so only if ERRFILE names one.
    fn finish(&mut self, files: &dyn Files, world: &World) -> Result<Product> {
        let (mut report, failed) = (std::mem::take(&mut self.report), self.parse_errors + self.insert_errors);
        report.extend(self.exceeded());
        if failed > 0 {
            report += &format!("Failed to process {failed} rows");
            report.extend(self.transfer.options.error_file.as_ref().map(|name| {
                match files.write(name, &self.failed_rows) {
                    Ok(()) => format!("; failed rows written to {name}"),
                    Err(error) => format!("; can't write them to {name}: {error}"),
                }
            }));
            report.push('\n');
        }
        let (Import { imported, file_count, skipped, .. }, duration) = (&self, self.transfer.duration(world));
        report += &format!("{imported} rows imported from {file_count} files in {duration} ({skipped} skipped).");
        if failed > 0 { Err(Error::usage(report)) } else { Ok(Product::Note(report)) }
    }
}

impl Transfer {
    /// One for each field; `None` for those that are skipped.
    fn columns(&self) -> Result<Vec<Option<&Column>>> {
        self.names
            .iter()
            .map(|name| (!self.options.skip_columns.contains(name)).then(|| self.column(name)).transpose())
            .collect()
    }

    fn column_called(&self, field: &str) -> Option<&Column> {
        self.table.columns.iter().find(|column| column.name.eq_ignore_ascii_case(field.trim()))
    }

    /// cqlsh ignores what a header says, so a file whose columns are in another order goes into the wrong ones.
    fn check_header(&self, input: &mut Input) -> Result<()> {
        if !self.options.header {
            return Ok(());
        }
        let fields = input.read(self, |record| record.fields.unwrap_or_default()).unwrap_or_default();
        let misplaced = |(field, name): (&String, &String)| {
            self.column_called(field).is_some() && !field.trim().eq_ignore_ascii_case(name)
        };
        if fields.iter().zip(&self.names).any(misplaced) {
            let listed = quoted_list(
                fields.iter().map(|field| self.column_called(field).map_or(field.trim(), |column| &column.name)),
            );
            return Err(Error::usage(format!(
                "{}, line 1: the header does not match the columns [{}], and COPY goes by position. Name them: COPY \
                 {} ({listed}) FROM ...",
                input.name,
                self.names.join(", "),
                self.table_name()
            )));
        }
        Ok(())
    }

    fn check_shape(&self, fields: &[String]) -> std::result::Result<(), String> {
        let (found, wanted) = (fields.len(), self.names.len());
        if found != wanted {
            let fits = |delimiter: &char| found < wanted && fields.concat().matches(*delimiter).count() + 1 >= wanted;
            let hint = [',', ';', '\t', '|']
                .into_iter()
                .find(fits)
                .map(|other| format!(". Is it DELIMITER = '{}'?", other.escape_default()));
            return Err(format!("Invalid row length {found} should be {wanted}{}", hint.unwrap_or_default()));
        }
        if fields.iter().all(|field| self.column_called(field).is_some()) {
            return Err(
                "These are the names of columns. Add HEADER = true, and SKIPROWS for any lines above them".into()
            );
        }
        Ok(())
    }

    fn statement(&self, fields: &[String]) -> std::result::Result<String, String> {
        self.check_shape(fields)?;
        let mut values = Vec::new();
        for (column, field) in self.columns().map_err(|error| error.message.clone())?.into_iter().zip(fields) {
            let Some(column) = column else { continue };
            let literal =
                if *field == self.options.null { Ok("null".into()) } else { self.options.literal(&column.ty, field) };
            let literal = literal
                .map_err(|problem| format!("Failed to parse {} as {}: {problem}", python_string(field), column.name))?;
            if column.is_primary_key() && literal == "null" {
                return Err(format!(
                    "Cannot insert null value for primary key column '{}'. To insert empty strings, set NULL",
                    column.name
                ));
            }
            values.push((column, literal));
        }
        if self.table.is_counter() {
            return Ok(self.counter_update(&values));
        }
        let names = quoted_list(values.iter().map(|(column, _)| &*column.name));
        let literals: Vec<&str> = values.iter().map(|(_, literal)| literal.as_str()).collect();
        let ttl = self.options.ttl.map_or(String::new(), |ttl| format!(" USING TTL {ttl}"));
        Ok(format!("INSERT INTO {} ({names}) VALUES ({}){ttl};", self.table_name(), literals.join(", ")))
    }

    fn counter_update(&self, values: &[(&Column, String)]) -> String {
        let (mut keys, mut additions) = (Vec::new(), Vec::new());
        for (column, literal) in values {
            let name = Quoted(&column.name);
            if column.is_primary_key() {
                keys.push(format!("{name} = {literal}"));
            } else {
                additions.push(format!("{name} = {name} + {}", literal.replace("null", "0")));
            }
        }
        format!("UPDATE {} SET {} WHERE {};", self.table_name(), additions.join(", "), keys.join(" AND "))
    }
}
