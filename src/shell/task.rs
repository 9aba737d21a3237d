//! Statements whose next action depends on how the last one went.

use super::Shell;
use super::copy::{Export, Import};
use super::cqlsh::Trace;
use crate::model::Ticket;
use crate::sim::{Action, Fact, Outcome, World};

#[derive(Clone, Debug)]
pub struct Task(pub(super) Box<Work>);

#[derive(Clone, Debug)]
pub(super) enum Work {
    Import(Import),
    Export(Export),
    Trace(Trace),
}

pub enum Next {
    Act(Action),
    /// With text to print after the outcome's own.
    Done(Outcome, String),
}

impl Task {
    /// Shows the task the world's newest facts, while its action with this ticket is under way.
    pub fn observe(&mut self, ticket: Ticket, facts: &[Fact]) {
        if let Work::Trace(trace) = &mut *self.0 {
            trace.observe(ticket, facts);
        }
    }

    pub fn resume(&mut self, outcome: &Outcome, shell: &Shell, world: &World) -> Next {
        match &mut *self.0 {
            Work::Import(import) => import.resume(outcome, &*shell.files, world),
            Work::Export(export) => Next::Done(export.finish(outcome, &*shell.files, world).into(), String::new()),
            Work::Trace(trace) => trace.resume(outcome, world),
        }
    }
}
