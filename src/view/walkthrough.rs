//! The steps of an embed's script, which the reader takes one by one, and what the host page is told of a run.

use std::rc::Rc;

use serde::Serialize;

use super::player::Player;
use crate::session::{JobId, Lane};
use crate::shell::{Record, ScriptStep};

#[derive(Clone, Debug, Default)]
pub(super) struct Walkthrough {
    steps: Rc<[ScriptStep]>,
    /// For each step that has been begun, how many actions came before it.
    begun: Vec<usize>,
    /// The job of the step under way, and how many failures there were before it.
    running: Option<(JobId, usize)>,
    /// The last thing that the latest step printed.
    result: Option<Rc<Record>>,
    /// The set-up is yet to be wiped from the console.
    hides_setup: bool,
}

/// The step on show: the latest to have begun, or else the first.
#[derive(Clone, Debug, PartialEq)]
pub struct StepCard {
    /// From 1.
    pub number: usize,
    pub count: usize,
    pub text: String,
    pub code: String,
    pub result: Option<Rc<Record>>,
    pub progress: Progress,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Progress {
    Waiting,
    Running,
    Done,
}

/// An event for the host page. static/ringside.d.ts describes each.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Announcement {
    Result(Rc<Record>),
    Step { number: usize, count: usize, text: String, ok: bool },
}

impl Announcement {
    pub fn name(&self) -> &'static str {
        match self {
            Announcement::Result(_) => "ringside-result",
            Announcement::Step { .. } => "ringside-step",
        }
    }
}

impl Walkthrough {
    pub(super) fn new(steps: Option<Vec<ScriptStep>>) -> Walkthrough {
        Walkthrough { hides_setup: steps.is_some(), steps: steps.unwrap_or_default().into(), ..Walkthrough::default() }
    }

    /// Takes back the steps that began once the run had this many actions.
    pub(super) fn cut_back(&mut self, actions: usize) {
        if self.begun.extract_if(.., |before| *before >= actions).count() > 0 {
            (self.running, self.result) = (None, None);
        }
    }

    pub(super) fn card(&self) -> Option<StepCard> {
        let number = self.begun.len().max(1);
        let step = self.steps.get(number - 1)?;
        Some(StepCard {
            number,
            count: self.steps.len(),
            text: step.text.clone(),
            code: step.code(),
            result: self.result.clone(),
            progress: match self.running {
                Some(_) => Progress::Running,
                None if self.begun.is_empty() => Progress::Waiting,
                None => Progress::Done,
            },
        })
    }
}

impl Player {
    /// Plays the next step, or hurries the one under way to its end.
    pub(super) fn next_step(&mut self) {
        if self.is_working() {
            return;
        } else if self.session().is_in_the_past() {
            self.seek(self.session().frontier());
        }
        let failures = self.session().shell().failures().len();
        let walk = &self.run.walkthrough;
        if let Some((job, _)) = walk.running {
            self.unpaced = Some((job, Vec::new()));
        } else if let Some(step) = walk.steps.get(walk.begun.len()).cloned() {
            self.playing = true;
            self.submit_and(&step.script, Lane::Queue, false, &|run, job| {
                let walk = &mut run.walkthrough;
                walk.begun.push(run.session.log().len());
                (walk.result, walk.running) = (None, Some((job, failures)));
            });
        }
    }

    /// Whoever runs text without pacing is handed its records, so those are not announced.
    pub(super) fn announce(&mut self, job: JobId, record: &Rc<Record>) {
        let walk = &mut self.run.walkthrough;
        let is_step = walk.running.is_some_and(|(step, _)| step == job);
        if is_step && !record.text.is_empty() {
            walk.result = Some(record.clone());
        }
        if is_step || self.unpaced.as_ref().is_none_or(|(unpaced, _)| *unpaced != job) {
            self.announcements.push(Announcement::Result(record.clone()));
        }
    }

    /// Notices the end of the set-up or of a step.
    pub(super) fn walk_on(&mut self) {
        let (session, walk) = (&self.run.session, &mut self.run.walkthrough);
        let failures = session.shell().failures().len();
        if walk.hides_setup && self.unpaced.as_ref().is_none_or(|(job, _)| !session.is_running(*job)) {
            walk.hides_setup = false;
            // The author must see a set-up that went wrong.
            if failures == 0 {
                Rc::make_mut(&mut self.run.transcript).exchanges.clear();
                (self.news, self.trace) = (None, None);
            }
        }
        if let Some((_, before)) = walk.running.take_if(|(job, _)| !session.is_running(*job)) {
            let (number, count, text) =
                (walk.begun.len(), walk.steps.len(), walk.steps[walk.begun.len() - 1].text.clone());
            self.announcements.push(Announcement::Step { number, count, text, ok: failures <= before });
        }
    }

    pub fn take_announcements(&mut self) -> Vec<Announcement> {
        std::mem::take(&mut self.announcements)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::view::{Intent, Views};

    const STORY: &str = "cluster nodes=4
        -- @step Stop a node.
        stop n2
        run 1h
        -- @step It is missed.
        nodetool status
        expect n2 up";

    fn opened(script: &str) -> Player {
        let mut player = Player::new(script, 1, false);
        player.work(&mut || true);
        player
    }

    fn console(player: &mut Player) -> Vec<String> {
        let transcript = player.page(&Views::parse("console").unwrap()).console.unwrap();
        transcript.exchanges.iter().map(|exchange| exchange.input.to_string()).collect()
    }

    fn place(player: &Player) -> (usize, Progress) {
        player.run.walkthrough.card().map(|card| (card.number, card.progress)).unwrap()
    }

    #[test]
    fn steps_wait_for_the_reader_and_are_announced() {
        let mut player = opened(STORY);
        assert_eq!((player.world().nodes().count(), place(&player)), (4, (1, Progress::Waiting)));
        assert!(console(&mut player).is_empty() && player.take_announcements().is_empty());

        player.apply(Intent::NextStep);
        assert_eq!(place(&player), (1, Progress::Running));
        player.apply(Intent::NextStep);
        player.work(&mut || true);
        assert_eq!(
            (place(&player), console(&mut player)),
            ((1, Progress::Done), vec!["stop n2".into(), "run 1h".into()])
        );

        player.apply(Intent::NextStep);
        let told: Vec<_> = (player.take_announcements().into_iter())
            .map(|announcement| match announcement {
                Announcement::Result(record) => (record.input.to_string(), record.ok),
                Announcement::Step { text, ok, .. } => (text, ok),
            })
            .collect();
        let expected = [
            ("stop n2", true),
            ("run 1h", true),
            ("Stop a node.", true),
            ("nodetool status", true),
            ("expect n2 up", false),
            ("It is missed.", false),
        ];
        assert_eq!(told, expected.map(|(text, ok)| (text.to_string(), ok)));

        player.apply(Intent::Undo);
        assert_eq!((player.world().nodes().count(), place(&player)), (4, (1, Progress::Waiting)));

        player.apply(Intent::NextStep);
        player.apply(Intent::Reset(None));
        player.work(&mut || true);
        assert_eq!((player.world().nodes().count(), place(&player)), (4, (1, Progress::Waiting)));
    }

    #[test]
    fn a_set_up_is_hidden_only_behind_a_mark_and_if_it_ran_clean() {
        assert_eq!(console(&mut opened("run 1s")), ["run 1s"]);
        assert!(console(&mut opened("run 1s\n-- @step")).is_empty());
        assert_eq!(console(&mut opened("crash n9\n-- @step")), ["crash n9"]);
    }
}
