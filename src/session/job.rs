//! Scripts being played, and whose turn it is: each statement finishes before the next begins, unless it ends with `&`.

use std::rc::Rc;

use super::Session;
use super::recording::{Recorded, Recording};
use super::replay::Replay;
use super::statement::Pending;
use crate::model::{Error, Result, Ticket, Time};
use crate::shell::{Record, Script, Statement};
use crate::sim::Product;

/// What a statement that only looks takes of a budget. `check` or `nodetool ring` is no event, and yet may take long.
const LOOK_EVENTS: u64 = 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct JobId(u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lane {
    /// After the scripts queued before it, as lines typed into one console are.
    Queue,
    /// At once and beside everything else, as a click is. `expect` does not see its results.
    Now,
}

#[derive(Clone, Debug)]
pub enum Output {
    /// A statement has begun, under this prompt. The ticket is that of its first action, if it has one.
    Started(JobId, Statement, Rc<str>, Ticket),
    Finished(JobId, Rc<Record>),
}

impl Output {
    pub fn job(&self) -> JobId {
        let (Output::Started(job, ..) | Output::Finished(job, _)) = self;
        *job
    }
}

#[derive(Clone, Debug)]
pub(super) struct Job {
    pub id: JobId,
    pub lane: Lane,
    pub script: Script,
    /// Its statements come once the script has none.
    pub replay: Option<Replay>,
    /// Its recording is over, and what was under way at the end goes on by itself.
    ended: bool,
    /// It is to end with its script, without waiting for what that left in the background.
    detached: bool,
    pub pending: Vec<Pending>,
    /// A `wait`.
    pub collecting: Option<Pending>,
}

impl Job {
    fn is_blocked(&self) -> bool {
        self.collecting.is_some() || self.pending.iter().any(|pending| !pending.statement.background)
    }
}

impl Session {
    /// Takes a script or a recording, to be played as time is advanced.
    pub fn submit(&mut self, text: &str, lane: Lane) -> JobId {
        if Recording::is_one(text) {
            return self.open(Recording::parse(text).map(Rc::new));
        }
        // Statements that were waiting in the abandoned future are given up with it.
        if self.is_in_the_past() && !text.is_empty() {
            self.jobs.retain(|job| job.id.0 > self.rewind.jobs_before_seek);
        }
        self.add_job(Script::new(text), lane)
    }

    /// Takes a recording to be played. It brings its own seed and cluster, so the session must be new.
    pub fn open(&mut self, recording: Result<Rc<Recording>>) -> JobId {
        let (is_new, index) = (self.journal.is_empty() && self.jobs.is_empty(), self.jobs.len());
        let id = self.add_job(Script::new(""), Lane::Queue);
        match recording {
            Ok(recording) if is_new => {
                self.form_with(recording.seed);
                self.jobs[index].replay = Some(Replay::new(recording));
            }
            Ok(_) => {
                self.complain(index, "@recording", Error::usage("A saved run cannot be played on top of another."))
            }
            Err(error) => self.complain(index, "@recording", error),
        }
        id
    }

    fn add_job(&mut self, script: Script, lane: Lane) -> JobId {
        self.jobs_submitted += 1;
        let id = JobId(self.jobs_submitted);
        self.jobs.push(Job {
            id,
            lane,
            script,
            replay: None,
            ended: false,
            detached: false,
            pending: Vec::new(),
            collecting: None,
        });
        id
    }

    /// Lets a job end while statements that it began with `&` go on.
    pub fn detach(&mut self, job: JobId) {
        self.jobs.iter_mut().filter(|other| other.id == job).for_each(|job| job.detached = true);
    }

    /// The job that was submitted last.
    pub fn latest_job(&self) -> JobId {
        JobId(self.jobs_submitted)
    }

    pub fn is_running(&self, job: JobId) -> bool {
        self.jobs.iter().any(|other| other.id == job && !other.ended)
    }

    /// Whether more may be heard of a job. That can be so after the end of a recording.
    pub fn has_job(&self, job: JobId) -> bool {
        self.jobs.iter().any(|other| other.id == job)
    }

    /// The statements under way, each with the ticket of its present action.
    pub fn running(&self) -> impl Iterator<Item = (JobId, &Statement, Ticket)> {
        self.jobs.iter().flat_map(|job| job.pending.iter().map(|pending| (job.id, &pending.statement, pending.ticket)))
    }

    pub(super) fn is_under_way(&self, line: usize) -> bool {
        self.jobs.iter().flat_map(|job| &job.pending).any(|pending| pending.line == Some(line))
    }

    /// Starts no more of a job's statements, and stops waiting for those begun. What they set going goes on.
    pub fn cancel(&mut self, job: JobId) {
        self.jobs.retain(|other| other.id != job);
    }

    /// The next moment for which a recording is waiting.
    pub(super) fn next_cue(&self) -> Option<Time> {
        self.jobs.iter().filter_map(|job| Some(job.replay.as_ref()?.due())).find(|due| *due > self.world.time())
    }

    /// Hands out the outcomes that have come, and starts every statement that can start.
    pub(super) fn work_on_jobs(&mut self, budget: &mut u64) {
        loop {
            // A statement sees its whole instant, however the work was sliced, or a recording could not repeat it.
            self.finish_instant();
            while !self.sink.finished.is_empty() {
                let (ticket, outcome) = self.sink.finished.remove(0);
                self.deliver(ticket, &outcome);
            }
            let printed = self.outputs.len();
            if *budget == 0 || !self.start_next() {
                break;
            }
            let looked =
                !self.redeclared && matches!(self.outputs[printed..], [Output::Started(..), Output::Finished(..)]);
            *budget = budget.saturating_sub(if looked { LOOK_EVENTS } else { 1 });
        }
        if *budget > 0 {
            self.form();
        }
    }

    /// Tells whether any job moved.
    fn start_next(&mut self) -> bool {
        // A job from before a seek goes on when the replay has caught up with it.
        let suspended = if self.is_in_the_past() { self.rewind.jobs_before_seek } else { 0 };
        let (mut queue_is_held, now) = (false, self.world.time());
        for index in 0..self.jobs.len() {
            let in_background = self.jobs.iter().any(|job| job.lane == Lane::Queue && !job.pending.is_empty());
            let job = &mut self.jobs[index];
            if job.id.0 <= suspended || (job.lane == Lane::Queue && queue_is_held) {
                continue;
            } else if let Some(wait) = job.collecting.take_if(|_| !in_background) {
                self.conclude(index, wait, &Ok(Product::Nothing).into(), "");
            } else if job.is_blocked() || job.replay.as_ref().is_some_and(|replay| replay.due() > now) {
                queue_is_held |= job.lane == Lane::Queue;
                continue;
            } else if let Some(statement) = job.script.next() {
                self.start(index, Recorded::new(now, statement));
            } else if let Some(recorded) = job.replay.as_mut().and_then(Replay::take) {
                self.start(index, recorded);
            } else if let Some(replay) = job.replay.take() {
                (job.ended, job.lane) = (true, Lane::Now);
                replay.verdict(&self.world).unwrap_or_else(|error| self.complain(index, "@end", error));
            } else if job.pending.is_empty() {
                self.jobs.remove(index);
            } else if std::mem::take(&mut job.detached) {
                (job.ended, job.lane) = (true, Lane::Now);
            } else {
                continue;
            }
            return true;
        }
        false
    }
}
