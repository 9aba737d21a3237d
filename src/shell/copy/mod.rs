//! COPY: CSV in and out. Rows travel as ordinary statements through the current client.

mod csv;
mod datetime;
mod export;
mod fields;
mod import;
mod options;
mod row;

use std::iter::Peekable;
use std::rc::Rc;

pub(super) use export::Export;
pub(super) use import::Import;
use options::Options;

use super::Step;
use super::files::Files;
use super::scan::{first_word, quoted_length, split_input};
use super::words::string_value;
use crate::cql::{Limit, Quoted};
use crate::model::{Column, Error, Result, Table, Time, sort};
use crate::sim::{Settings, World};

const FILES: Limit = Limit("A COPY may use", 1_000, "files");

/// What FROM and TO have in common.
#[derive(Clone, Debug)]
struct Transfer {
    client: Rc<str>,
    table: Rc<Table>,
    /// As named. COPY FROM may skip ones that the table does not have.
    names: Vec<String>,
    /// `None` is STDIN or STDOUT.
    file: Option<String>,
    options: Options,
    started: Time,
}

/// Words, signs and quoted runs.
struct Tokens<'a>(&'a str);

impl<'a> Iterator for Tokens<'a> {
    type Item = &'a str;

    fn next(&mut self) -> Option<&'a str> {
        let text = self.0.trim_start();
        let first = text.chars().next().filter(|c| *c != ';')?;
        let sign = usize::from(first == '-');
        let mut length = (sign + first_word(&text[sign..]).len()).max(first.len_utf8());
        if let Some(quoted) = quoted_length(text) {
            length = quoted;
            // A doubled quote stands for itself.
            while let Some(more) = quoted_length(&text[length..]).filter(|_| text[length..].starts_with(first)) {
                length += more;
            }
        } else if text.starts_with(|c: char| c.is_ascii_digit()) && text[length..].starts_with('.') {
            length += 1 + first_word(&text[length + 1..]).len();
        }
        self.0 = &text[length..];
        Some(&text[..length])
    }
}

fn name(token: &str) -> String {
    if quoted_length(token).is_some() { string_value(token) } else { token.to_ascii_lowercase() }
}

/// Whether lines of CSV follow the statement.
pub(super) fn reads_input(statement: &str) -> bool {
    Tokens(statement)
        .zip(Tokens(statement).skip(1))
        .any(|(a, b)| a.eq_ignore_ascii_case("from") && b.eq_ignore_ascii_case("stdin"))
}

struct Parser<'a>(Peekable<Tokens<'a>>);

impl<'a> Parser<'a> {
    fn eat(&mut self, word: &str) -> bool {
        self.0.next_if(|token| token.eq_ignore_ascii_case(word)).is_some()
    }

    fn next(&mut self) -> Result<&'a str> {
        self.0.next().ok_or_else(improper)
    }

    fn expect(&mut self, word: &str) -> Result<()> {
        self.eat(word).then_some(()).ok_or_else(improper)
    }

    fn table(&mut self, settings: &Settings, world: &World) -> Result<Rc<Table>> {
        let first = name(self.next()?);
        let (keyspace, table) = match (self.eat("."), &settings.keyspace) {
            (true, _) => (first, name(self.next()?)),
            (false, Some(keyspace)) => (keyspace.to_string(), first),
            (false, None) => return Err(Error::usage("Not in any keyspace.")),
        };
        world.schema().keyspace(&keyspace).ok_or_else(|| Error::usage(format!("Keyspace '{keyspace}' not found.")))?;
        world
            .schema()
            .table(&keyspace, &table)
            .cloned()
            .ok_or_else(|| Error::usage(format!("Column family {table} not found")))
    }

    /// By default the key's columns, then the others by name.
    fn names(&mut self, table: &Table) -> Result<Vec<String>> {
        let mut names = Vec::new();
        if self.eat("(") {
            while names.is_empty() || self.eat(",") {
                names.push(name(self.next()?));
                Limit("A COPY may name", 2_000, "columns").check(names.len())?;
            }
            return self.expect(")").map(|()| names);
        }
        names.extend(table.columns.iter().map(|column| column.name.to_string()));
        sort(&mut names[table.partition_key().len() + table.clustering().len()..]);
        Ok(names)
    }

    fn options(&mut self, direction: &str) -> Result<Options> {
        let (mut options, mut joint) = (Options::default(), "with");
        while self.eat(std::mem::replace(&mut joint, "and")) {
            let option = self.next()?.to_ascii_lowercase();
            self.expect("=")?;
            options.set(direction, &option, &string_value(self.next()?))?;
        }
        self.0.next().map_or(options.check(), |_| Err(improper())).map(|()| options)
    }
}

fn improper() -> Error {
    Error::usage("Improper COPY command.")
}

pub(super) fn start(text: &str, settings: &Settings, files: &dyn Files, world: &World) -> Result<Step> {
    let (command, input) = split_input(text);
    let mut parser = Parser(Tokens(&command["copy".len()..]).peekable());
    let table = parser.table(settings, world)?;
    let names = parser.names(&table)?;
    let importing = parser.eat("from");
    if !importing {
        parser.expect("to")?;
    }
    let file = if parser.eat(if importing { "stdin" } else { "stdout" }) {
        None
    } else {
        Some(string_value(parser.0.next_if(|token| quoted_length(token).is_some()).ok_or_else(improper)?))
    };
    let options = parser.options(if importing { "FROM" } else { "TO" })?;
    let transfer = Transfer { client: settings.name.clone(), table, names, file, options, started: world.time() };
    if importing { Import::start(transfer, input, files, world) } else { Export::start(transfer) }
}

impl Transfer {
    fn column(&self, name: &str) -> Result<&Column> {
        self.table
            .columns
            .iter()
            .find(|column| *column.name == *name)
            .ok_or_else(|| Error::usage(format!("Invalid column name {name}")))
    }

    fn table_name(&self) -> String {
        format!("{}.{}", Quoted(&self.table.keyspace), Quoted(&self.table.name))
    }

    fn heading(&self) -> String {
        format!(
            "\nStarting copy of {}.{} with columns [{}].\n",
            self.table.keyspace,
            self.table.name,
            self.names.join(", ")
        )
    }

    /// In simulated time.
    fn duration(&self, world: &World) -> String {
        format!("{:.3} seconds", (world.time() - self.started).as_seconds())
    }
}

fn quoted_list<'a>(names: impl Iterator<Item = &'a str>) -> String {
    names.map(|name| Quoted(name).to_string()).collect::<Vec<_>>().join(", ")
}
