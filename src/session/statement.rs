//! One statement, from its start to its record: interpreting it, taking its actions and logging them.

use std::rc::Rc;

use super::Session;
use super::job::{Lane, Output};
use super::recording::{Digest, Recorded};
use super::rewind::Rewind;
use crate::check::History;
use crate::model::{Error, Result, Ticket, Time};
use crate::shell::{Next, Record, Statement, Step, Task, declare, is_declaration};
use crate::sim::{Action, Outcome, Product};

/// A statement that has begun.
#[derive(Clone, Debug)]
pub(super) struct Pending {
    pub statement: Statement,
    /// In the journal.
    pub line: Option<usize>,
    /// Of its present action.
    pub ticket: Ticket,
    /// On the elapsed clock.
    started: Time,
    rest: std::vec::IntoIter<Action>,
    reply: Option<String>,
    task: Option<Task>,
    /// From a recording: how many more actions it is to take, and how it is to end.
    actions_left: Option<u32>,
    recorded: Option<Digest>,
}

impl Pending {
    fn new(statement: Statement, started: Time) -> Pending {
        let (line, rest, reply, task, actions_left, recorded) = Default::default();
        Pending { statement, line, ticket: Ticket::NONE, started, rest, reply, task, actions_left, recorded }
    }

    fn is_copy(&self) -> bool {
        self.statement.command == Some("copy")
    }
}

impl Session {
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

    pub(super) fn form(&mut self) {
        if std::mem::take(&mut self.redeclared) {
            self.form_with(self.world.seed());
        }
    }

    /// Begins again at time zero, with the cluster as it has been declared.
    pub(super) fn form_with(&mut self, seed: u64) {
        self.world = self.blueprint.form(seed).expect("each declaration was checked as it was made");
        self.rewind = Rewind::new(&self.world, self.rewind.takes_snapshots);
        self.sink.facts.clear();
        self.history = History::default();
        for line in &mut self.journal {
            line.time = Time(0);
            line.end.iter_mut().for_each(|end| end.time = Time(0));
        }
    }

    pub(super) fn start(&mut self, index: usize, Recorded { statement, client, actions, outcome, .. }: Recorded) {
        let setup = self.shell.setup();
        let step = self.declare(&statement).unwrap_or_else(|| {
            self.form();
            match &client {
                Some(client) => Ok(Action::Cql { client: client.clone(), text: statement.text.clone() }.into()),
                // A link from a stranger must not read a file, or start a download.
                None if self.jobs[index].replay.is_some() && matches!(statement.command, Some("copy" | "source")) => {
                    Err(Error::usage("A saved run cannot use files."))
                }
                None => self.shell.interpret(&statement, &self.world, &self.history),
            }
        });
        let mut pending = Pending {
            actions_left: actions,
            recorded: outcome,
            ..Pending::new(statement.clone(), self.world.now().elapsed)
        };
        if matches!(step, Ok(Step::Act(..) | Step::Drive(..))) || self.redeclared || self.shell.setup() != setup {
            self.fork();
        }
        let several = match &step {
            Ok(Step::Act(actions, _)) => Some(actions.len() > 1),
            Ok(Step::Drive(..)) => Some(true),
            Ok(Step::Print(_)) if statement.command != Some("expect") && !self.is_in_the_past() => Some(false),
            _ => None,
        };
        if let Some(several) = several.filter(|_| !pending.is_copy()) {
            pending.line = Some(self.begin_line(statement.public_text(self.world.seed()), client, several));
        }
        let (id, prompt) = (self.jobs[index].id, self.shell.prompt(&self.world).into());
        self.outputs.push(Output::Started(id, statement, prompt, Ticket::NONE));
        let result = match step {
            Ok(Step::Act(actions, reply)) => {
                (pending.rest, pending.reply) = (actions.into_iter(), reply);
                match pending.rest.next() {
                    Some(action) => return self.begin(index, action, pending),
                    None => Ok(Product::Nothing),
                }
            }
            Ok(Step::Drive(action, task)) => return self.begin(index, action, Pending { task: Some(task), ..pending }),
            Ok(Step::Collect) => return self.jobs[index].collecting = Some(pending),
            Ok(Step::Include(script)) => {
                self.jobs[index].script.include(script);
                Ok(Product::Nothing)
            }
            Ok(Step::Print(product)) => Ok(product),
            Err(error) => Err(error),
        };
        self.conclude(index, pending, &result.into(), "");
    }

    /// Takes the first action of the statement that has just started.
    fn begin(&mut self, index: usize, action: Action, pending: Pending) {
        let first = self.act(index, action, pending);
        if let Some(Output::Started(.., ticket)) = self.outputs.last_mut() {
            *ticket = first;
        }
    }

    fn act(&mut self, index: usize, action: Action, mut pending: Pending) -> Ticket {
        if pending.actions_left == Some(0) {
            self.conclude(index, Pending { line: None, ..pending }, &Ok(Product::Nothing).into(), "");
            return Ticket::NONE;
        }
        pending.actions_left = pending.actions_left.map(|left| left - 1);
        if let (true, Action::Cql { client, text }) = (pending.is_copy(), &action) {
            pending.line.inspect(|&row| self.end_line(row, None));
            let client = (!self.shell.sends_plainly_through(client)).then(|| client.clone());
            pending.line = Some(self.begin_line(text.clone(), client, false));
        }
        let line = pending.line.expect("whatever acts has its line");
        self.rewind.log(self.world.time(), line, &self.journal[line].text, &action);
        let known = self.sink.facts.len();
        let ticket = self.world.act(action, &mut self.sink);
        if self.journal[line].ticket == Ticket::NONE {
            self.journal[line].ticket = ticket;
        }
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

    pub(super) fn deliver(&mut self, ticket: Ticket, outcome: &Outcome) {
        let awaits = |pending: &[Pending]| pending.iter().position(|pending| pending.ticket == ticket);
        let found = self.jobs.iter().enumerate().find_map(|(index, job)| Some((index, awaits(&job.pending)?)));
        let Some((index, position)) = found else { return };
        let mut pending = self.jobs[index].pending.remove(position);
        if let Some(task) = &mut pending.task {
            return match task.resume(outcome, &self.shell, &self.world) {
                Next::Act(action) => drop(self.act(index, action, pending)),
                Next::Done(outcome, more) => self.conclude(index, pending, &outcome, &more),
            };
        }
        match (&outcome.result, pending.rest.next(), pending.reply.take()) {
            (Ok(_), Some(action), reply) => drop(self.act(index, action, Pending { reply, ..pending })),
            (Ok(Product::Nothing), _, Some(reply)) => {
                self.conclude(index, pending, &Outcome { result: Ok(Product::Note(reply)), ..outcome.clone() }, "");
            }
            _ => self.conclude(index, pending, outcome, ""),
        }
    }

    /// `more` is printed after the outcome.
    pub(super) fn conclude(&mut self, index: usize, pending: Pending, outcome: &Outcome, more: &str) {
        let Pending { statement, ticket, started, .. } = &pending;
        let mut record = Record::new(statement, *ticket, *started, outcome, &self.shell, &self.world);
        record.text.extend([if record.text.is_empty() || more.is_empty() { "" } else { "\n" }, more]);
        let record = Rc::new(record);
        if let Some(line) = pending.line {
            self.end_line(line, (!pending.is_copy()).then_some(&record));
        }
        let job = &mut self.jobs[index];
        match &mut job.replay {
            Some(replay) => replay.compare(pending.recorded, &record),
            None if job.lane == Lane::Queue || statement.command == Some("@") => {
                self.shell.remember(statement, &record)
            }
            None => {}
        }
        self.outputs.push(Output::Finished(job.id, record));
    }

    /// Reports what is wrong with a recording as a whole, as the failure of one of its lines.
    pub(super) fn complain(&mut self, index: usize, line: &str, error: Error) {
        let (statement, prompt) = (Statement::verbatim(line.into(), 1, false), Rc::default());
        self.outputs.push(Output::Started(self.jobs[index].id, statement.clone(), prompt, Ticket::NONE));
        self.conclude(index, Pending::new(statement, self.world.now().elapsed), &Err(error).into(), "");
    }
}
