//! One run: a world, the scripts being played on it, and the log of actions from which any moment can be had again.

mod blame;
mod job;
mod journal;
pub mod lesson;
pub mod link;
mod probe;
mod recording;
mod replay;
mod rewind;
mod scout;
mod statement;
mod sweep;
mod what_if;
mod why;

use std::rc::Rc;

pub use blame::Culprit;
pub use job::{JobId, Lane, Output};
pub use journal::Line;
pub use probe::Probe;
pub use recording::{ENGINE_REVISION, Recorded, Recording};
pub use rewind::{Entry, Mark};
pub use sweep::Trial;
pub use what_if::{Change, Moment, Side, Told, WhatIf};
pub use why::{Explanation, Gap, Hint, Reason, Request, Story};

use crate::check::History;
use crate::model::Time;
use crate::shell::{Files, Record, Shell};
use crate::sim::{Blueprint, Fact, Sink, World};
use job::Job;
use rewind::Rewind;

/// Facts that nobody takes are dropped, oldest first, beyond this many.
const MAX_FACTS: usize = 1 << 14;
/// The most events that run between looks at the jobs, the facts and the snapshots.
const SLICE_EVENTS: u64 = 1 << 11;
const END_OF_TIME: Time = Time(i64::MAX);

#[derive(Clone, Debug)]
pub struct Session {
    blueprint: Blueprint,
    /// The blueprint has changed since the world was formed.
    redeclared: bool,
    world: World,
    shell: Shell,
    sink: Sink,
    history: History,
    jobs: Vec<Job>,
    jobs_submitted: u32,
    outputs: Vec<Output>,
    journal: Vec<Line>,
    rewind: Rewind,
}

impl Session {
    /// Three nodes at time zero, which a script's first lines can still declare otherwise.
    pub fn new(seed: u64) -> Session {
        let blueprint = Blueprint::default();
        let world = blueprint.form(seed).expect("the default cluster is valid");
        let (shell, sink, history, jobs, outputs, journal) = Default::default();
        let rewind = Rewind::new(&world, true);
        Session {
            blueprint,
            redeclared: false,
            world,
            shell,
            sink,
            history,
            jobs,
            jobs_submitted: 0,
            outputs,
            journal,
            rewind,
        }
    }

    /// Takes no snapshots, so that seeking replays from the start. For those who never seek.
    pub fn without_snapshots(mut self) -> Session {
        self.rewind = Rewind::new(&self.world, false);
        self
    }

    /// Says where SOURCE and COPY find their files. Until then there are none but those that COPY writes.
    pub fn with_files(mut self, files: Rc<dyn Files>) -> Session {
        self.shell.files = files;
        self
    }

    pub fn world(&self) -> &World {
        &self.world
    }

    /// What clients asked and were told, up to the present moment.
    pub fn history(&self) -> &History {
        &self.history
    }

    pub fn shell(&self) -> &Shell {
        &self.shell
    }

    /// The facts since they were last taken, oldest first.
    pub fn take_facts(&mut self) -> std::vec::Drain<'_, Fact> {
        self.sink.facts.drain(..)
    }

    /// The same without copying them, in exchange for an empty list.
    pub fn swap_facts(&mut self, empty: &mut Vec<Fact>) {
        std::mem::swap(&mut self.sink.facts, empty);
    }

    /// What the console has to show since this was last called.
    pub fn take_outputs(&mut self) -> Vec<Output> {
        std::mem::take(&mut self.outputs)
    }

    /// Plays on to `until`, and tells whether it got there before `budget`, in events and statements, ran out.
    pub fn advance(&mut self, until: Time, budget: &mut u64) -> bool {
        loop {
            self.work_on_jobs(budget);
            if *budget == 0 {
                return false;
            } else if self.run_slice(until, budget) {
                return true;
            }
        }
    }

    /// Plays the next instant in which something happens.
    pub fn step(&mut self) {
        self.work_on_jobs(&mut { SLICE_EVENTS });
        let next = self.world.next_event_time().into_iter().chain(self.rewind.next_time()).chain(self.next_cue()).min();
        self.advance(next.unwrap_or(self.world.time()), &mut { SLICE_EVENTS });
    }

    /// Plays until a job is done and no further, and tells whether it got there before `budget` ran out.
    pub fn hurry(&mut self, job: JobId, budget: &mut u64) -> bool {
        self.advance_job(job, END_OF_TIME, budget)
    }

    /// The same, but stops at `until` if the job has not ended by then.
    pub fn advance_job(&mut self, job: JobId, until: Time, budget: &mut u64) -> bool {
        loop {
            self.work_on_jobs(budget);
            if !self.is_running(job) || *budget == 0 {
                return !self.is_running(job);
            } else if self.run_slice(until, budget) && until < END_OF_TIME {
                return false;
            }
        }
    }

    /// Runs a script to its end and gives its records, which [`Session::take_outputs`] then leaves out.
    pub fn exec(&mut self, text: &str) -> Vec<Rc<Record>> {
        let job = self.submit(text, Lane::Queue);
        self.hurry(job, &mut { u64::MAX });
        let own = self.outputs.extract_if(.., |output| output.job() == job);
        own.filter_map(|output| if let Output::Finished(_, record) = output { Some(record) } else { None }).collect()
    }

    /// Runs some events, and any logged action that falls due. Tells whether it reached `until` with nothing to report.
    fn run_slice(&mut self, until: Time, budget: &mut u64) -> bool {
        if self.sink.facts.len() > MAX_FACTS {
            self.sink.facts.drain(..self.sink.facts.len() - MAX_FACTS / 2);
        }
        self.rewind.observe(&self.world, &self.history);
        let (was_in_the_past, cue) =
            (self.is_in_the_past(), self.rewind.next_time().into_iter().chain(self.next_cue()));
        let stop = cue.min().filter(|&time| time <= until);
        let allowed = SLICE_EVENTS.min(*budget);
        let (mut left, known) = (allowed, self.sink.facts.len());
        let reached = self.world.run(stop.unwrap_or(until), &mut left, &mut self.sink);
        *budget -= allowed - left;
        self.show_facts(known);
        self.finish_instant();
        if was_in_the_past {
            self.rewind_shell();
        }
        reached && stop.is_none() && self.sink.finished.is_empty()
    }

    /// Runs what is left of the present instant: its events, and then the actions logged at it.
    fn finish_instant(&mut self) {
        let (now, known) = (self.world.time(), self.sink.facts.len());
        self.world.run(now, &mut { u64::MAX }, &mut self.sink);
        while self.rewind.next_time() == Some(now) {
            self.rewind.replay_next(&mut self.world, &mut self.sink);
        }
        self.show_facts(known);
    }
}
