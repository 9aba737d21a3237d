//! The statements of a run in the order in which they began, which is what a recording is written from.

use std::rc::Rc;

use super::Session;
use super::recording::{Digest, Recorded, Recording};
use crate::model::{Ticket, Time};
use crate::shell::{Record, Setup, Statement};

/// A statement that the shell accepted. COPY and SOURCE appear as the statements that they led to, so need no file.
#[derive(Clone, Debug)]
pub struct Line {
    /// When it began, on the protocol clock.
    pub time: Time,
    /// Without any password.
    pub text: Rc<str>,
    /// Of its first action, or [`Ticket::NONE`] if it only looked.
    pub ticket: Ticket,
    /// For a row of a COPY that has to bypass the current client, or tracing.
    pub(super) client: Option<Rc<str>>,
    /// It may take more than one action, and so can be cut short.
    pub(super) several: bool,
    /// The shell as the statement left it.
    pub(super) setup: Setup,
    pub(super) end: Option<End>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct End {
    pub time: Time,
    /// How many statements had begun by then.
    pub lines: usize,
    outcome: Option<Digest>,
}

impl Session {
    /// Every statement so far, those still ahead of a rewound world included.
    pub fn journal(&self) -> &[Line] {
        &self.journal
    }

    /// Gives the number of the new line.
    pub(super) fn begin_line(&mut self, text: Rc<str>, client: Option<Rc<str>>, several: bool) -> usize {
        let (time, setup) = (self.world.time(), self.shell.setup());
        self.journal.push(Line { time, text, ticket: Ticket::NONE, client, several, setup, end: None });
        self.journal.len() - 1
    }

    pub(super) fn end_line(&mut self, line: usize, record: Option<&Record>) {
        let (time, lines) = (self.world.time(), self.journal.len());
        self.journal[line].end = Some(End { time, lines, outcome: record.map(Digest::of) });
    }

    /// Keeps this many lines, and forgets how any of them ended after `time`.
    pub(super) fn cut_journal(&mut self, lines: usize, time: Time) {
        self.journal.truncate(lines);
        for line in &mut self.journal {
            line.end.take_if(|end| end.time > time || end.lines > lines);
        }
    }

    /// Gives the shell the current client and switches that it had at the world's moment.
    pub(super) fn rewind_shell(&mut self) {
        let begun = self.journal.partition_point(|line| line.time <= self.world.time());
        self.shell.restore(self.journal[..begun].last().map(|line| line.setup.clone()).unwrap_or_default());
    }

    /// The whole run, as far as it has ever got. Statements that have yet to begin are no part of it.
    pub fn recording(&self) -> Recording {
        let mut actions = vec![0; self.journal.len()];
        self.log().iter().for_each(|entry| actions[entry.line] += 1);
        let recorded = |(index, line): (usize, &Line)| {
            let was_cut_short = line.several && line.end.is_none() && !self.is_under_way(index);
            let was_awaited = line.end.is_some_and(|end| end.lines == index + 1);
            Recorded {
                time: line.time,
                statement: Statement::verbatim(line.text.clone(), index as u32 + 1, !was_awaited),
                client: line.client.clone(),
                actions: was_cut_short.then(|| actions[index]),
                end: line.end.map(|end| end.time),
                outcome: line.end.and_then(|end| end.outcome),
            }
        };
        let counts = self.world.traffic_counts();
        Recording {
            seed: self.world.seed(),
            statements: self.journal.iter().enumerate().map(recorded).collect(),
            end: self.frontier(),
            traffic: (!self.is_in_the_past()).then_some((counts.succeeded, counts.failed)),
            ..Recording::default()
        }
    }
}
