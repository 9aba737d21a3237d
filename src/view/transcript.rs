//! What the console shows: each statement, with its result beneath it.

use std::rc::Rc;

use super::trace::is_about_rows;
use crate::model::{Ticket, Time};
use crate::session::{JobId, Output};
use crate::shell::Record;

const MAX_EXCHANGES: usize = 200;

#[derive(Clone, Debug)]
pub struct Exchange {
    pub number: u32,
    pub input: Rc<str>,
    /// Once the statement has finished.
    pub record: Option<Rc<Record>>,
    /// It has neither finished nor been given up.
    pub running: bool,
    /// Of a statement that went to the cluster.
    pub ticket: Option<Ticket>,
    job: JobId,
}

impl Exchange {
    /// What to ask about, if it ended in an error or was about rows.
    pub fn question(&self) -> Option<Ticket> {
        self.ticket.filter(|_| self.record.as_ref().is_some_and(|record| !record.ok || is_about_rows(&self.input)))
    }
}

/// Only the state of an exchange changes, so its text need not be compared.
impl PartialEq for Exchange {
    fn eq(&self, other: &Exchange) -> bool {
        (self.number, self.running) == (other.number, other.running) && Rc::ptr_eq(&self.input, &other.input)
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Transcript {
    /// Oldest first.
    pub exchanges: Vec<Rc<Exchange>>,
    pub prompt: String,
    /// Something is under way that may take long.
    pub cancellable: bool,
    /// The answer to the last press of Tab.
    pub completed: Option<Rc<Completed>>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Completed {
    /// The draft that was asked about.
    pub draft: String,
    /// What is to stand before and after the cursor.
    pub before: String,
    pub after: String,
    /// The words that could follow, when there are several.
    pub choices: String,
}

impl Transcript {
    pub(super) fn take(&mut self, output: &Output) {
        match output {
            Output::Started(job, statement, _, ticket) => {
                let ticket = Some(*ticket).filter(|ticket| *ticket != Ticket::NONE && statement.command.is_none());
                let number = self.next_number();
                if self.exchanges.len() == MAX_EXCHANGES {
                    self.exchanges.remove(0);
                }
                let input = statement.text.clone();
                self.exchanges.push(Rc::new(Exchange {
                    number,
                    input,
                    record: None,
                    running: true,
                    ticket,
                    job: *job,
                }));
            }
            Output::Finished(job, record) => {
                let awaits = |exchange: &&mut Rc<Exchange>| {
                    exchange.running && exchange.job == *job && Rc::ptr_eq(&exchange.input, &record.input)
                };
                if let Some(exchange) = self.exchanges.iter_mut().rev().find(awaits).map(Rc::make_mut) {
                    (exchange.record, exchange.running) = (Some(record.clone()), false);
                }
            }
        }
    }

    pub(super) fn next_number(&self) -> u32 {
        self.exchanges.last().map_or(0, |last| last.number + 1)
    }

    /// Forgets the statements that began after a moment on the elapsed clock.
    pub(super) fn fork(&mut self, time: Time) {
        let began = |record: &Record| Time(record.time_us - record.took.0);
        self.exchanges.retain(|exchange| exchange.record.as_deref().is_some_and(|record| began(record) <= time));
    }

    /// Stops waiting for the statements of jobs that are gone.
    pub(super) fn abandon(&mut self, is_running: &dyn Fn(JobId) -> bool) {
        for exchange in self.exchanges.iter_mut().filter(|exchange| exchange.running && !is_running(exchange.job)) {
            Rc::make_mut(exchange).running = false;
        }
    }

    pub(super) fn of_job(&self, job: JobId) -> impl Iterator<Item = &Rc<Exchange>> {
        self.exchanges.iter().filter(move |exchange| exchange.job == job)
    }

    /// Drops a job's statements, but for those that are to be `kept`.
    pub(super) fn forget(&mut self, job: JobId, kept: &dyn Fn(&str) -> bool) {
        self.exchanges.retain(|exchange| exchange.job != job || kept(&exchange.input));
    }

    pub(super) fn is_busy(&self) -> bool {
        self.exchanges.iter().any(|exchange| exchange.running)
    }
}
