//! Gives scripts to the session, and works on those that are not watched, for as long at a time as the page allows.

use std::rc::Rc;

use super::player::{NEWS, Player, Run, SLICE};
use super::sharing::Outlook;
use super::words::{clipped, clock};
use crate::model::Time;
use crate::session::{JobId, Lane, Recording, Session};
use crate::shell::{Record, Script};

/// A longer script is played without slowing down for each of its requests.
const MAX_FOLLOWED: usize = 8;
/// Milliseconds of work after which it is shown.
const PATIENCE: f64 = 300.0;

#[derive(Clone, Copy, Debug)]
pub(super) struct Job {
    pub id: JobId,
    /// Too long to follow.
    pub long: bool,
    /// The visitor asked for these statements, as opposed to opening something that holds them.
    pub bidden: bool,
}

/// The job that sets the run up.
#[derive(Debug)]
pub(super) struct Setup {
    pub job: JobId,
    /// Of a recording: its end, and what to look at there.
    pub replayed: Option<(Time, Outlook)>,
}

/// Work that keeps the visitor waiting.
#[derive(Clone, Debug, PartialEq)]
pub struct Busy {
    pub title: &'static str,
    pub detail: String,
    /// How much is done, where the end is known.
    pub share: Option<f32>,
}

/// Whether a script has too many requests to slow down for each.
fn is_long(script: &str) -> bool {
    Script::new(script)
        .enumerate()
        .any(|(index, one)| index >= MAX_FOLLOWED || matches!(one.command, Some("copy" | "source")))
}

impl Player {
    pub(super) fn replay(&mut self, recording: Rc<Recording>) {
        let replayed = Some((recording.end, recording.view.clone()));
        self.set_up(&mut |session| session.open(Ok(recording.clone())), replayed);
    }

    pub(super) fn set_up(&mut self, submit: &mut dyn FnMut(&mut Session) -> JobId, replayed: Option<(Time, Outlook)>) {
        let job = submit(&mut self.run.session);
        (self.setup, self.unpaced) = (Some(Setup { job, replayed }), Some((job, Vec::new())));
        self.jobs.push(Job { id: job, long: true, bidden: false });
        let now = self.world().time();
        self.run.session.advance(now, &mut { SLICE });
        self.absorb(false);
    }

    pub(super) fn submit(&mut self, text: &str, lane: Lane, unpaced: bool) {
        self.submit_and(text, lane, unpaced, &|_, _| {});
    }

    /// `note` learns of the job before any of it runs, and after the point that undo comes back to.
    pub(super) fn submit_and(&mut self, text: &str, lane: Lane, unpaced: bool, note: &dyn Fn(&mut Run, JobId)) {
        if Recording::is_one(text) {
            self.open_run(Ok(text.into()));
            return;
        }
        let was_in_the_past = self.session().is_in_the_past();
        (self.undoable, self.news, self.errand) = (Some(self.past()), None, None);
        let job = self.run.session.submit(text, lane);
        note(&mut self.run, job);
        self.jobs.push(Job { id: job, long: is_long(text), bidden: true });
        if unpaced {
            self.unpaced = Some((job, Vec::new()));
        }
        // Whatever takes no time happens at once, even while paused. Unpaced work goes on by itself.
        let (now, mark) = (self.world().now(), self.session().mark());
        let mut budget = if unpaced && !was_in_the_past { SLICE } else { 128 * SLICE };
        self.run.session.advance(now.protocol, &mut budget);
        if !self.session().is_in_the_past() {
            self.run.chronicle.written_until = None;
            if was_in_the_past {
                self.run.chronicle.fork(now.protocol);
                (self.run.narrated, self.why) = (mark.actions, None);
                Rc::make_mut(&mut self.run.transcript).fork(now.elapsed);
                self.undoable.take().into_iter().for_each(|past| self.pasts.leave(past));
            }
        }
        self.absorb(true);
    }

    /// Gives up the errand, or else every script.
    pub(super) fn cancel(&mut self) {
        self.worked = 0.0;
        if self.errand.take().is_some() {
            return;
        }
        self.jobs.iter().for_each(|job| self.run.session.cancel(job.id));
        if let Some(setup) = &mut self.setup {
            setup.replayed = setup.replayed.take().map(|(end, _)| (end, [("playing".into(), "false".into())].into()));
            self.keeper.iter_mut().for_each(|keeper| keeper.spare_slot());
        }
        self.absorb(true);
    }

    /// Starts running text without pacing.
    pub fn begin(&mut self, text: &str) {
        self.submit(text, Lane::Queue, true);
    }

    pub(super) fn has_long_job(&self) -> bool {
        self.jobs.iter().any(|job| job.long)
    }

    pub fn is_setting_up(&self) -> bool {
        self.setup.is_some()
    }

    /// Whether the clock waits for work that is not paced.
    pub fn is_working(&self) -> bool {
        self.unpaced.is_some() || self.errand.is_some()
    }

    /// Works while there is time. Gives the records of the text that was begun once nothing is left to do.
    pub fn work(&mut self, has_time: &mut dyn FnMut() -> bool) -> Option<Vec<Rc<Record>>> {
        loop {
            self.run_errand();
            if self.errand.is_none()
                && let Some(records) = self.hurry()
            {
                self.worked = 0.0;
                return Some(records);
            }
            if !has_time() {
                return None;
            }
        }
    }

    /// Plays a slice of the unpaced job.
    fn hurry(&mut self) -> Option<Vec<Rc<Record>>> {
        let Some((job, _)) = self.unpaced else { return Some(Vec::new()) };
        let done = self.run.session.hurry(job, &mut { 4 * SLICE });
        self.absorb(false);
        let outlook = self.setup.as_ref().and_then(|setup| setup.replayed.as_ref()).map(|(_, outlook)| outlook);
        if !done {
            return None;
        } else if let Some(shown) = outlook.and_then(Player::moment_in).filter(|&time| !self.session().is_near(time)) {
            self.run.session.approach(shown);
            return None;
        }
        self.request_age = f32::MAX;
        self.after_setup.take().into_iter().for_each(|caption| self.news = Some((caption, 2.0 * NEWS)));
        if let Some((_, outlook)) = self.setup.take().and_then(|setup| setup.replayed) {
            self.look(&outlook);
        }
        self.unpaced.take().map(|(_, records)| records)
    }

    pub(super) fn busy(&self) -> Option<Busy> {
        if self.worked < PATIENCE || !self.is_working() {
            return None;
        } else if let Some(errand) = &self.errand {
            return Some(errand.busy());
        }
        let session = self.session();
        let statements = plural!("{n} statement", "{n} statements", n = session.journal().len());
        let latest = session.running().last().map(|(_, statement, _)| clipped(&statement.text, 60));
        let detail = [clock(self.world().now().elapsed), statements].into_iter().chain(latest);
        let end = self.setup.as_ref().and_then(|setup| setup.replayed.as_ref()).map(|(end, _)| *end);
        Some(Busy {
            title: if end.is_some() { t!("Opening the run") } else { t!("Running") },
            detail: detail.collect::<Vec<_>>().join(" · "),
            share: end.filter(|end| *end > self.world().time()).map(|end| self.world().time().0 as f32 / end.0 as f32),
        })
    }
}
