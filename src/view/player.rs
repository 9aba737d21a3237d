//! The player's state: a run, and all that the page remembers of it. The files beside this one each add a part of its work.

use std::rc::Rc;

use super::beliefs::Samples;
use super::caption::Caption;
use super::choices::Choices;
use super::chronicle::Chronicle;
use super::dialog::DialogId;
use super::errand::Errand;
use super::focus::Focus;
use super::intent::{MenuId, Tab};
use super::jobs::{Job, Setup};
use super::keeping::Keeper;
use super::motion::Marks;
use super::narration::Narrator;
use super::options::script_or_scene;
use super::pace::Pace;
use super::panels::Shown;
use super::shape::Point;
use super::sharing::Share;
use super::snippets::Snippets;
use super::stage::Stage;
use super::trace::Trace;
use super::transcript::Transcript;
use super::undo::{Past, Pasts};
use super::versions::Remains;
use super::walkthrough::{Announcement, Walkthrough};
use super::watch::Watch;
use super::what_if::Supposition;
use super::why::Why;
use crate::model::{Consistency, Time};
use crate::session::{JobId, Lane, Recording, Session};
use crate::shell::{MemoryFiles, NamedText, Record, split_steps};
use crate::sim::{Fact, World};

/// Events between looks at the clock and the facts.
pub(super) const SLICE: u64 = 512;
/// Seconds for which a piece of news stays in the caption.
pub(super) const NEWS: f32 = 7.0;

/// One line of history. Acting in the past starts another.
#[derive(Clone, Debug)]
pub(super) struct Run {
    pub session: Session,
    pub chronicle: Chronicle,
    pub transcript: Rc<Transcript>,
    pub walkthrough: Walkthrough,
    /// How many of the session's actions have been narrated.
    pub narrated: usize,
}

#[derive(Debug)]
pub struct Player {
    /// What SOURCE and COPY can reach.
    pub(super) files: Rc<MemoryFiles>,
    pub(super) run: Run,
    pub(super) pasts: Pasts,
    /// Where undo will lead if the text that was last submitted turns out to act.
    pub(super) undoable: Option<Past>,
    pub(super) setup: Option<Setup>,
    /// Rises with everything that the visitor does to the run.
    pub(super) revision: u32,
    /// Only the app keeps its run.
    pub(super) keeper: Option<Keeper>,
    /// The app's address, for links.
    pub home: String,
    /// A message that stays until it is dismissed.
    pub(super) alert: Option<Caption>,
    pub(super) focus: Focus,
    pub(super) stage: Stage,
    pub(super) pace: Pace,
    pub(super) playing: bool,
    pub(super) tab: Tab,
    pub(super) open_menu: Option<MenuId>,
    pub(super) open_dialog: Option<DialogId>,
    pub(super) share: Option<Rc<Share>>,
    pub(super) why: Option<Rc<Why>>,
    pub(super) supposition: Option<Supposition>,
    pub(super) snippets: Option<Snippets>,
    pub(super) trace: Option<Trace>,
    pub(super) requests_sent: u32,
    pub(super) choices: Choices,
    pub(super) shown: Shown,
    pub(super) watch: Watch,
    /// The last that was taken in without being watched, as after a step.
    pub(super) last_fact: Option<Fact>,
    /// What to say once the set-up has run.
    pub(super) after_setup: Option<Caption>,
    pub(super) samples: Samples,
    pub(super) remains: Remains,
    /// The latest news, and for how many more seconds it stays.
    pub(super) news: Option<(Caption, f32)>,
    /// Seconds on screen since the followed request last had a message in flight.
    pub(super) request_age: f32,
    pub(super) narrator: Narrator,
    /// Those that may still be running.
    pub(super) jobs: Vec<Job>,
    /// The job being run without pacing, and its records so far.
    pub(super) unpaced: Option<(JobId, Vec<Rc<Record>>)>,
    pub(super) errand: Option<Errand>,
    /// Milliseconds that the present work has taken, as the element counts them.
    pub worked: f64,
    /// The moments that were stepped through.
    pub(super) steps: Vec<Time>,
    /// The files that the element has yet to ask for, and to offer.
    pub(super) wanted: Vec<String>,
    pub(super) downloads: Vec<NamedText>,
    pub(super) announcements: Vec<Announcement>,
    /// Empty, and kept for its room.
    pub(super) spare_facts: Vec<Fact>,
    first_script: String,
    seed: u64,
}

impl Player {
    /// The script is the set-up, which [`Player::work`] runs. Without one, `full` chooses the opening scene.
    pub fn new(script: &str, seed: u64, full: bool) -> Player {
        Player::with_files(script_or_scene(script, full), seed, Rc::default())
    }

    fn with_files(script: String, seed: u64, files: Rc<MemoryFiles>) -> Player {
        let (chronicle, transcript) = Default::default();
        // A recording has no steps, whatever was typed in it.
        let recording = Recording::is_one(&script).then(|| Recording::parse(&script));
        let (setup, steps) = if recording.is_some() { (&*script, None) } else { split_steps(&script) };
        let mut player = Player {
            run: Run {
                session: Session::new(seed).with_files(files.clone()),
                chronicle,
                transcript,
                walkthrough: Walkthrough::new(steps),
                narrated: 0,
            },
            files,
            pasts: Pasts::default(),
            undoable: None,
            setup: None,
            revision: 0,
            keeper: None,
            home: String::new(),
            alert: None,
            focus: Focus::default(),
            stage: Stage::default(),
            pace: Pace::default(),
            playing: true,
            tab: Tab::Request,
            open_menu: None,
            open_dialog: None,
            share: None,
            why: None,
            supposition: None,
            snippets: None,
            trace: None,
            requests_sent: 0,
            choices: Choices::default(),
            shown: Shown::default(),
            watch: Watch::default(),
            last_fact: None,
            after_setup: None,
            samples: Samples::default(),
            remains: Remains::default(),
            news: None,
            request_age: f32::MAX,
            narrator: Narrator::default(),
            jobs: Vec::new(),
            unpaced: None,
            steps: Vec::new(),
            errand: None,
            worked: 0.0,
            wanted: Vec::new(),
            downloads: Vec::new(),
            announcements: Vec::new(),
            spare_facts: Vec::new(),
            first_script: script.clone(),
            seed,
        };
        match recording {
            Some(Ok(recording)) => player.replay(Rc::new(recording)),
            _ => player.set_up(&mut |session| session.submit(setup, Lane::Queue), None),
        }
        player
    }

    pub fn session(&self) -> &Session {
        &self.run.session
    }

    pub fn world(&self) -> &World {
        self.run.session.world()
    }

    pub(super) fn level(&self) -> Consistency {
        self.session().shell().settings(self.world()).consistency
    }

    pub fn resize(&mut self, size: Point, calm: bool) {
        self.stage.calm = calm;
        self.stage.resize(size);
    }

    pub(super) fn reset(&mut self, script: Option<String>) {
        self.keep(true);
        let fresh =
            Player::with_files(script.unwrap_or_else(|| self.first_script.clone()), self.seed, self.files.clone());
        let old = std::mem::replace(self, fresh);
        (self.first_script, self.stage, self.playing, self.tab) = (old.first_script, old.stage, old.playing, old.tab);
        (self.wanted, self.downloads) = (old.wanted, old.downloads);
        (self.choices.entries, self.choices.enlarged) = (old.choices.entries, old.choices.enlarged);
        (self.pasts, self.keeper, self.home) = (old.pasts, old.keeper, old.home);
        self.alert = self.alert.take().or(old.alert);
        self.revision = old.revision + 1;
        self.keeper.iter_mut().for_each(Keeper::let_go);
        self.pasts.leave(Past::Run(Box::new(old.run)));
        self.stage.marks = Marks::default();
    }

    pub(super) fn say(&mut self, caption: Caption) {
        self.news = Some((caption, NEWS));
    }

    pub(super) fn warn(&mut self, text: &str) {
        self.alert = Some(text.to_string().into());
    }
}
