//! A recording being played: each statement at its time, and its outcome held against the recorded one.

use std::rc::Rc;

use super::recording::{Digest, ENGINE_REVISION, Recorded, Recording};
use crate::model::{Error, ErrorKind, Result, Time};
use crate::shell::Record;
use crate::sim::World;

#[derive(Clone, Debug)]
pub(super) struct Replay {
    recording: Rc<Recording>,
    next: usize,
    differences: usize,
    first_difference: Option<Rc<Record>>,
}

impl Replay {
    pub fn new(recording: Rc<Recording>) -> Replay {
        Replay { recording, next: 0, differences: 0, first_difference: None }
    }

    /// When the next statement is to begin, or else when the recording ends.
    pub fn due(&self) -> Time {
        self.recording.statements.get(self.next).map_or(self.recording.end, |recorded| recorded.time)
    }

    pub fn take(&mut self) -> Option<Recorded> {
        self.recording.statements.get(self.next).cloned().inspect(|_| self.next += 1)
    }

    pub fn compare(&mut self, recorded: Option<Digest>, record: &Rc<Record>) {
        if recorded.is_some_and(|digest| digest != Digest::of(record)) {
            self.differences += 1;
            self.first_difference.get_or_insert_with(|| record.clone());
        }
    }

    /// Fails if clients were told anything else than when the run was recorded.
    pub fn verdict(&self, world: &World) -> Result<()> {
        let counts = world.traffic_counts();
        let difference = match (&self.first_difference, self.recording.traffic) {
            (Some(first), _) => format!(
                "The outcome differs for {} of its statements, first on line {}: {}",
                self.differences,
                first.line,
                first.input.lines().next().unwrap_or_default()
            ),
            (None, Some((succeeded, failed))) if (succeeded, failed) != (counts.succeeded, counts.failed) => format!(
                "Of its background requests {} succeeded and {} failed, instead of {succeeded} and {failed}.",
                counts.succeeded, counts.failed
            ),
            _ => return Ok(()),
        };
        let reason = match self.recording.engine {
            ENGINE_REVISION => "It has been edited".into(),
            other => format!("It was made with revision {other} of the engine, and this is {ENGINE_REVISION}"),
        };
        Err(Error::new(ErrorKind::ExpectationFailed, format!("The run did not go as recorded. {reason}. {difference}")))
    }
}
