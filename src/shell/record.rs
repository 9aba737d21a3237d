//! What one statement came to, as the console prints it and as `--json` gives it.

use std::rc::Rc;

use serde::Serialize;

use super::{Shell, Statement, cqlsh};
use crate::cql::HASH_NOTE;
use crate::model::{Span, Ticket, Time};
use crate::sim::{Outcome, Product, World};

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Record {
    pub line: u32,
    pub input: Rc<str>,
    /// At its end, on the elapsed clock.
    pub time_us: i64,
    pub ok: bool,
    pub text: String,
    pub columns: Option<Vec<String>>,
    pub types: Option<Vec<String>>,
    pub rows: Option<Vec<Vec<Option<String>>>>,
    pub warnings: Vec<String>,
    pub error: Option<Failure>,
    #[serde(skip)]
    pub took: Span,
    /// Of its last action, or [`Ticket::NONE`] if it only looked.
    #[serde(skip)]
    pub ticket: Ticket,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Failure {
    pub kind: &'static str,
    pub message: String,
}

impl Record {
    /// `started` is on the elapsed clock.
    pub fn new(
        statement: &Statement,
        ticket: Ticket,
        started: Time,
        outcome: &Outcome,
        shell: &Shell,
        world: &World,
    ) -> Record {
        let rows = if let Ok(Product::Rows(rows)) = &outcome.result { Some(rows) } else { None };
        let end = world.now().elapsed;
        let note =
            statement.hash_comment.then(|| HASH_NOTE.to_string()).filter(|note| !outcome.warnings.contains(note));
        let record = Record {
            line: statement.line,
            input: statement.text.clone(),
            time_us: end.0,
            ok: outcome.result.is_ok(),
            text: String::new(),
            columns: rows.map(|rows| rows.columns.iter().map(|column| column.name.to_string()).collect()),
            types: rows.map(|rows| rows.columns.iter().map(|column| column.ty.to_string()).collect()),
            rows: rows.map(|rows| rows.text()),
            warnings: outcome.warnings.iter().cloned().chain(note).collect(),
            error: outcome
                .result
                .as_ref()
                .err()
                .map(|error| Failure { kind: error.kind.name(), message: error.message.clone() }),
            took: end - started,
            ticket,
        };
        Record { text: cqlsh::print(statement, &record, outcome, shell, world), ..record }
    }
}
