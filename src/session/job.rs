//! Scripts being played: each statement finishes before the next begins, unless it ends with `&`.

use std::rc::Rc;

use super::Session;
use super::rewind::Rewind;
use crate::check::History;
use crate::model::{Result, Ticket, Time};
use crate::shell::{Next, Record, Script, Statement, Step, Task, declare, is_declaration};
use crate::sim::{Action, Outcome, Product};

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

/// A statement whose action is under way.
#[derive(Clone, Debug)]
struct Pending {
    statement: Statement,
    /// On the elapsed clock.
    started: Time,
    ticket: Ticket,
    rest: std::vec::IntoIter<Action>,
    reply: Option<String>,
    task: Option<Task>,
}

#[derive(Clone, Debug)]
pub(super) struct Job {
    id: JobId,
    lane: Lane,
    script: Script,
    pending: Vec<Pending>,
    /// A `wait`, and when it began.
    collecting: Option<(Statement, Time)>,
}

impl Job {
    fn is_blocked(&self) -> bool {
        self.collecting.is_some() || self.pending.iter().any(|pending| !pending.statement.background)
    }
}

impl Session {
    /// Takes a script to be played as time is advanced.
    pub fn submit(&mut self, text: &str, lane: Lane) -> JobId {
        self.jobs_submitted += 1;
        let id = JobId(self.jobs_submitted);
        // Statements that were waiting in the abandoned future are given up with it.
        if self.is_in_the_past() {
            self.jobs.retain(|job| job.id.0 > self.rewind.jobs_before_seek);
        }
        self.jobs.push(Job { id, lane, script: Script::new(text), pending: Vec::new(), collecting: None });
        id
    }

    pub fn is_running(&self, job: JobId) -> bool {
        self.jobs.iter().any(|other| other.id == job)
    }

    /// The statements under way, each with the ticket of its present action.
    pub fn running(&self) -> impl Iterator<Item = (JobId, &Statement, Ticket)> {
        self.jobs.iter().flat_map(|job| job.pending.iter().map(|pending| (job.id, &pending.statement, pending.ticket)))
    }

    /// Starts no more of a job's statements, and stops waiting for those begun. What they set going goes on.
    pub fn cancel(&mut self, job: JobId) {
        self.jobs.retain(|other| other.id != job);
    }

    /// Hands out the outcomes that have come, and starts every statement that can start.
    pub(super) fn work_on_jobs(&mut self, budget: &mut u64) {
        loop {
            while !self.sink.finished.is_empty() {
                let (ticket, outcome) = self.sink.finished.remove(0);
                self.deliver(ticket, &outcome);
            }
            if *budget == 0 || !self.start_next() {
                break;
            }
            *budget -= 1;
        }
        if *budget > 0 {
            self.form();
        }
    }

    /// Tells whether any job moved.
    fn start_next(&mut self) -> bool {
        // A job from before a seek goes on when the replay has caught up with it.
        let suspended = if self.is_in_the_past() { self.rewind.jobs_before_seek } else { 0 };
        let mut queue_is_held = false;
        for index in 0..self.jobs.len() {
            let in_background = self.jobs.iter().any(|job| job.lane == Lane::Queue && !job.pending.is_empty());
            let job = &mut self.jobs[index];
            if job.id.0 <= suspended || (job.lane == Lane::Queue && queue_is_held) {
                continue;
            } else if let Some((statement, started)) = job.collecting.take_if(|_| !in_background) {
                self.conclude(index, &statement, Ticket::NONE, started, &Ok(Product::Nothing).into(), "");
            } else if job.is_blocked() {
                queue_is_held |= job.lane == Lane::Queue;
                continue;
            } else if let Some(statement) = job.script.next() {
                self.start(index, statement);
            } else if job.pending.is_empty() {
                self.jobs.remove(index);
            } else {
                continue;
            }
            return true;
        }
        false
    }

    /// Until the first action, declarations shape the cluster. `config` does so only before time has begun to pass.
    fn declare(&mut self, statement: &Statement) -> Option<Result<Step>> {
        let is_early = self.redeclared || self.world.time() == Time(0) || statement.command != Some("config");
        if !is_declaration(statement) || !self.rewind.is_blank() || !is_early {
            return None;
        }
        let result = declare(statement, &mut self.blueprint);
        self.redeclared |= result.is_ok();
        Some(result.map(|()| Step::Print(Product::Nothing)))
    }

    fn form(&mut self) {
        if std::mem::take(&mut self.redeclared) {
            self.world = self.blueprint.form(self.world.seed()).expect("each declaration was checked as it was made");
            self.rewind = Rewind::new(&self.world, self.rewind.takes_snapshots);
            self.sink.facts.clear();
            self.history = History::default();
            self.epoch += 1;
        }
    }

    fn start(&mut self, index: usize, statement: Statement) {
        let step = self.declare(&statement).unwrap_or_else(|| {
            self.form();
            self.shell.interpret(&statement, &self.world, &self.history)
        });
        let (id, prompt, started) =
            (self.jobs[index].id, self.shell.prompt(&self.world).into(), self.world.now().elapsed);
        let mut ticket = Ticket::NONE;
        let pending = |rest, reply, task| Pending {
            statement: statement.clone(),
            started,
            ticket: Ticket::NONE,
            rest,
            reply,
            task,
        };
        let result = match step {
            Ok(Step::Act(actions, reply)) if !actions.is_empty() => {
                let mut rest = actions.into_iter();
                ticket = rest.next().map_or(ticket, |action| self.act(index, action, pending(rest, reply, None)));
                None
            }
            Ok(Step::Drive(action, task)) => {
                ticket = self.act(index, action, pending(Default::default(), None, Some(task)));
                None
            }
            Ok(Step::Include(script)) => {
                self.jobs[index].script.include(script);
                Some(Ok(Product::Nothing))
            }
            Ok(Step::Collect) => {
                self.jobs[index].collecting = Some((statement.clone(), started));
                None
            }
            Ok(Step::Print(product)) => Some(Ok(product)),
            other => Some(other.map(|_| Product::Nothing)),
        };
        self.outputs.push(Output::Started(id, statement.clone(), prompt, ticket));
        if let Some(result) = result {
            self.conclude(index, &statement, ticket, started, &result.into(), "");
        }
    }

    fn act(&mut self, index: usize, action: Action, pending: Pending) -> Ticket {
        // What a task does is logged as statements of its own, so that replaying a COPY needs no file.
        let text = match &action {
            Action::Cql { text, .. } => text.clone(),
            Action::Run(span) if pending.task.is_some() => format!("run {span}").into(),
            _ => pending.statement.public_text(self.world.seed()),
        };
        self.rewind.log(self.world.time(), &text, &action);
        self.history.fork();
        let known = self.sink.facts.len();
        let ticket = self.world.act(action, &mut self.sink);
        self.jobs[index].pending.push(Pending { ticket, ..pending });
        self.show_facts(known);
        ticket
    }

    /// Shows the history and the tasks under way the facts from this index on.
    pub(super) fn show_facts(&mut self, first: usize) {
        self.sink.facts[first..].iter().for_each(|fact| self.history.observe(fact));
        for Pending { ticket, task, .. } in self.jobs.iter_mut().flat_map(|job| &mut job.pending) {
            task.iter_mut().for_each(|task| task.observe(*ticket, &self.sink.facts[first..]));
        }
    }

    fn deliver(&mut self, ticket: Ticket, outcome: &Outcome) {
        let awaits = |job: &Job| job.pending.iter().position(|pending| pending.ticket == ticket);
        let Some((index, position)) = self.jobs.iter().enumerate().find_map(|(index, job)| Some((index, awaits(job)?)))
        else {
            return;
        };
        let mut pending = self.jobs[index].pending.remove(position);
        if let Some(task) = &mut pending.task {
            return match task.resume(outcome, &self.shell, &self.world) {
                Next::Act(action) => drop(self.act(index, action, pending)),
                Next::Done(outcome, more) => {
                    self.conclude(index, &pending.statement, ticket, pending.started, &outcome, &more)
                }
            };
        }
        match (&outcome.result, pending.rest.next(), pending.reply.take()) {
            (Ok(_), Some(action), reply) => drop(self.act(index, action, Pending { reply, ..pending })),
            (Ok(Product::Nothing), _, Some(reply)) => {
                let outcome = Outcome { result: Ok(Product::Note(reply)), ..outcome.clone() };
                self.conclude(index, &pending.statement, ticket, pending.started, &outcome, "");
            }
            _ => self.conclude(index, &pending.statement, ticket, pending.started, outcome, ""),
        }
    }

    /// `more` is printed after the outcome.
    fn conclude(
        &mut self,
        index: usize,
        statement: &Statement,
        ticket: Ticket,
        started: Time,
        outcome: &Outcome,
        more: &str,
    ) {
        let mut record = Record::new(statement, ticket, started, outcome, &self.shell, &self.world);
        record.text.extend([if record.text.is_empty() || more.is_empty() { "" } else { "\n" }, more]);
        let (record, job) = (Rc::new(record), &self.jobs[index]);
        if job.lane == Lane::Queue {
            self.shell.remember(statement, &record);
        }
        self.outputs.push(Output::Finished(job.id, record));
    }
}
