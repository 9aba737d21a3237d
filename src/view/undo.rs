//! Undo and redo: of anything that was run, of acting in the past, and of beginning again.

use std::rc::Rc;

use super::jobs::Job;
use super::player::{Player, Run};
use crate::model::Time;
use crate::session::{Mark, Session};

const MAX_MARKS: usize = 200;
/// A whole run holds its own history, so few are kept.
const MAX_RUNS: usize = 8;

/// A point to which a run can be cut back.
#[derive(Clone, Copy, Debug)]
pub(super) struct Cut {
    mark: Mark,
    /// The number of the console's next statement.
    exchange: u32,
    /// How many lines the chronicle had of that very instant.
    lines: usize,
}

#[derive(Debug)]
pub(super) enum Past {
    /// The present run as it was.
    Mark(Cut),
    /// A run that the present one is no continuation of.
    Run(Box<Run>),
}

#[derive(Debug, Default)]
pub(super) struct Pasts {
    /// Latest last.
    undo: Vec<Past>,
    redo: Vec<Future>,
}

/// A run that was undone. Those undone one after another are the same run, cut back to different marks.
#[derive(Debug)]
struct Future {
    run: Rc<Run>,
    cut: Option<Cut>,
    /// Where undoing it led, if that was to a mark.
    undone: Option<Cut>,
}

impl Run {
    fn cut_back(&mut self, Cut { mark, exchange: next, lines }: Cut) {
        self.session.cut_back(mark);
        self.session.take_facts();
        self.chronicle.cut_back(mark.time, lines);
        self.narrated = mark.actions;
        self.walkthrough.cut_back(mark.actions);
        Rc::make_mut(&mut self.transcript).exchanges.retain(|exchange| exchange.number < next);
    }
}

impl Pasts {
    fn push(&mut self, past: Past) {
        self.undo.push(past);
        // A mark means nothing without the runs after it, so the oldest go first.
        while self.undo.len() > MAX_MARKS
            || self.undo.iter().filter(|past| matches!(past, Past::Run(_))).count() > MAX_RUNS
        {
            self.undo.remove(0);
        }
    }

    /// Takes note of what has just been left behind. Whatever was undone before cannot come back.
    pub fn leave(&mut self, past: Past) {
        self.redo.clear();
        self.push(past);
    }

    /// Lets go of every run but the present one, and tells whether there was any.
    pub fn shed(&mut self) -> bool {
        let last_run = self.undo.iter().rposition(|past| matches!(past, Past::Run(_)));
        self.undo.drain(..last_run.map_or(0, |last| last + 1));
        !std::mem::take(&mut self.redo).is_empty() || last_run.is_some()
    }

    /// The moment to which the present run would be cut back.
    pub fn undo_moment(&self) -> Option<Time> {
        if let Past::Mark(cut) = self.undo.last()? { Some(cut.mark.time) } else { None }
    }

    /// The same for the run that was undone last.
    pub fn redo_moment(&self) -> Option<Time> {
        Some(self.redo.last()?.cut?.mark.time)
    }

    pub fn undone_session(&mut self) -> Option<&mut Session> {
        Some(&mut Rc::make_mut(&mut self.redo.last_mut()?.run).session)
    }

    pub fn can_undo(&self) -> bool {
        !self.undo.is_empty()
    }

    pub fn can_redo(&self) -> bool {
        !self.redo.is_empty()
    }
}

impl Player {
    /// What undo would come back to, if something is done now.
    pub(super) fn past(&self) -> Past {
        // A declaration replaces the world, and acting in the past its future.
        match self.session().is_in_the_past() || self.session().log().is_empty() {
            true => Past::Run(Box::new(self.run.clone())),
            false => {
                let mark = self.session().mark();
                let lines = self.run.chronicle.until(mark.time).take_while(|line| line.time == mark.time).count();
                Past::Mark(Cut { mark, exchange: self.run.transcript.next_number(), lines })
            }
        }
    }

    pub(super) fn undo(&mut self) {
        let Some(past) = self.pasts.undo.pop() else { return };
        let undone = if let Past::Mark(cut) = past { Some(cut) } else { None };
        let (run, cut) = match self.pasts.redo.last().filter(|_| undone.is_some()) {
            Some(Future { run, undone: cut @ Some(_), .. }) => (run.clone(), *cut),
            _ => (Rc::new(self.run.clone()), None),
        };
        self.pasts.redo.push(Future { run, cut, undone });
        match past {
            Past::Run(run) => self.run = *run,
            Past::Mark(cut) => self.run.cut_back(cut),
        }
        self.switch_run();
    }

    pub(super) fn redo(&mut self) {
        let Some(Future { run, cut, undone }) = self.pasts.redo.pop() else { return };
        let left = std::mem::replace(&mut self.run, Rc::unwrap_or_clone(run));
        cut.into_iter().for_each(|cut| self.run.cut_back(cut));
        self.pasts.push(undone.map_or_else(|| Past::Run(Box::new(left)), Past::Mark));
        self.switch_run();
    }

    fn switch_run(&mut self) {
        (self.trace, self.unpaced, self.setup, self.undoable) = (None, None, None, None);
        self.jobs = self.session().running().map(|(id, ..)| Job { id, long: false, bidden: false }).collect();
        let session = &self.run.session;
        Rc::make_mut(&mut self.run.transcript).abandon(&|job| session.has_job(job));
        self.why = None;
        self.revision += 1;
        self.samples = Default::default();
        self.arrive();
    }
}
