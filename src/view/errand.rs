//! An intent that needs a far moment of the run. It waits, with nothing changed, until the session has got near.

use super::choices::Choice;
use super::intent::Intent;
use super::jobs::Busy;
use super::player::Player;
use crate::model::{Time, sort_by};
use crate::session::Session;

#[derive(Debug)]
pub(super) struct Errand {
    intent: Intent,
    /// Those that are still far, latest first.
    moments: Vec<Time>,
    reached: Time,
}

impl Errand {
    pub fn busy(&self) -> Busy {
        let share = self.moments.first().map(|last| self.reached.0 as f32 / last.0.max(1) as f32);
        Busy { title: t!("Playing the run again up to that moment"), detail: String::new(), share }
    }
}

impl Player {
    /// The moments that an intent has replayed.
    fn moments_for(&self, intent: &Intent) -> Vec<Time> {
        let session = self.session();
        let moment = match intent {
            Intent::Why(Some(ticket)) => return session.moments_behind(*ticket),
            Intent::Seek(time) | Intent::Revisit(time) => Some(*time),
            Intent::StepBack => self.earlier_step().or(Some(self.world().time())),
            Intent::NextStep if session.is_in_the_past() => Some(session.frontier()),
            Intent::Choose(Choice::Message(Some(hop))) if self.world().cargo(hop).is_none() => Some(hop.midway()),
            Intent::Undo => self.pasts.undo_moment(),
            Intent::Redo => self.pasts.redo_moment(),
            _ => None,
        };
        Vec::from_iter(moment)
    }

    /// Redo goes back in a run that is not the present one.
    fn session_for(&mut self, intent: &Intent) -> &mut Session {
        let undone = if matches!(intent, Intent::Redo) { self.pasts.undone_session() } else { None };
        undone.unwrap_or(&mut self.run.session)
    }

    /// Gives the intent back if it can be carried out at once.
    pub(super) fn postpone(&mut self, intent: Intent) -> Option<Intent> {
        let mut moments = self.moments_for(&intent);
        if moments.is_empty() {
            return Some(intent);
        }
        let session = self.session_for(&intent);
        let frontier = session.frontier();
        moments = moments.into_iter().map(|time| time.min(frontier)).filter(|&time| !session.is_near(time)).collect();
        self.errand = None;
        if moments.is_empty() {
            return Some(intent);
        }
        sort_by(&mut moments, |a, b| b.cmp(a));
        self.errand = Some(Errand { intent, moments, reached: Time(0) });
        None
    }

    /// Does a slice of the errand, or else what it was for.
    pub(super) fn run_errand(&mut self) {
        let Some(mut errand) = self.errand.take() else { return };
        let Some(&moment) = errand.moments.last() else { return self.carry_out(errand.intent) };
        let session = self.session_for(&errand.intent);
        match session.is_near(moment) {
            true => _ = errand.moments.pop(),
            false => errand.reached = session.approach(moment),
        }
        self.errand = Some(errand);
    }
}
