//! Tries a script on a copy of the cluster, which leaves no mark on the run.

use std::rc::Rc;

use super::{Lane, Output, Session};
use crate::model::{Error, ErrorKind, Result};
use crate::shell::{MemoryFiles, Record};

/// The most events and statements in one probe, which the page runs between two frames.
const BUDGET: u64 = 300_000;

#[derive(Clone, Debug)]
pub struct Probe {
    pub last: Option<Rc<Record>>,
    /// Errors that no `expect` claimed, and expectations that failed.
    pub failures: Vec<Rc<Record>>,
}

impl Session {
    pub fn probe(&self, script: &str) -> Result<Probe> {
        let mut copy = Session::new(self.world.seed());
        (copy.blueprint, copy.world) = (self.blueprint.clone(), self.world.clone());
        (copy.shell, copy.history) = (self.shell.clone(), self.history.clone());
        let mut copy = copy.without_snapshots().with_files(Rc::new(MemoryFiles::default()));
        let job = copy.submit(script, Lane::Queue);
        if !copy.hurry(job, &mut { BUDGET }) {
            return Err(Error::new(ErrorKind::LimitExceeded, format!("A check can take at most {BUDGET} events.")));
        }
        let is_new = |record: &&Rc<Record>| !self.shell.failures().iter().any(|old| Rc::ptr_eq(old, record));
        let last = match copy.outputs.pop() {
            Some(Output::Finished(_, record)) => Some(record),
            _ => None,
        };
        Ok(Probe { last, failures: copy.shell.failures().iter().filter(is_new).cloned().collect() })
    }
}
