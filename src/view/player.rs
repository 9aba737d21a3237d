//! Runs scripts on a session, and keeps what the page remembers of the run.

use std::rc::Rc;

use super::beliefs::Samples;
use super::caption::Caption;
use super::choices::Choices;
use super::chronicle::{Chronicle, Kind};
use super::dialog::DialogId;
use super::fetch::Address;
use super::focus::Focus;
use super::intent::{MenuId, Tab};
use super::keeping::Keeper;
use super::motion::Marks;
use super::narration::{self, Narrator};
use super::options::script_or_scene;
use super::pace::Pace;
use super::panels::Shown;
use super::shape::Point;
use super::sharing::{Outlook, Share};
use super::snippets::Snippets;
use super::stage::Stage;
use super::trace::Trace;
use super::transcript::Transcript;
use super::trees::Comparison;
use super::undo::{Past, Pasts};
use super::versions::Remains;
use super::walkthrough::{Announcement, Walkthrough};
use super::watch::Watch;
use super::what_if::Supposition;
use super::why::Why;
use super::words::{Tone, clipped};
use crate::check::Report;
use crate::model::{Consistency, DecoratedKey, ReadTarget, TableId, Ticket, Time};
use crate::node::{NodeEvent, ReplicaPlan};
use crate::session::{JobId, Lane, Output, Recording, Session};
use crate::shell::{MemoryFiles, Record, Script, is_declaration, split_steps};
use crate::sim::{Event, Fact, World};

/// Events between looks at the clock and the facts.
pub(super) const SLICE: u64 = 512;
/// A longer script is played without slowing down for each of its requests.
const MAX_FOLLOWED: usize = 8;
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
    pub files: Rc<MemoryFiles>,
    pub(super) run: Run,
    pub(super) pasts: Pasts,
    /// Where undo will lead if the text that was last submitted turns out to act.
    pub(super) undoable: Option<Past>,
    /// The job that sets the run up, while it lasts, and what to look at after it.
    pub(super) setup: Option<(JobId, Option<Outlook>)>,
    /// Rises with everything that the visitor does to the run.
    pub(super) revision: u32,
    /// Only the app keeps its run.
    pub(super) keeper: Option<Keeper>,
    /// The app's address, for links.
    pub home: String,
    /// A message that stays until it is dismissed.
    pub(super) alert: Option<String>,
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
    /// The jobs that may still be running, and whether each is too long to follow.
    pub(super) jobs: Vec<(JobId, bool)>,
    /// The job being run without pacing, and its records so far.
    pub(super) unpaced: Option<(JobId, Vec<Rc<Record>>)>,
    /// The moments that were stepped through.
    pub(super) steps: Vec<Time>,
    /// The files that the element has yet to ask for.
    pub(super) wanted: Vec<Address>,
    pub(super) announcements: Vec<Announcement>,
    /// Empty, and kept for its room.
    spare_facts: Vec<Fact>,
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
        let (setup, steps) = split_steps(&script);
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
            wanted: Vec::new(),
            announcements: Vec::new(),
            spare_facts: Vec::new(),
            first_script: script.clone(),
            seed,
        };
        match Recording::is_one(&script).then(|| Recording::parse(&script)) {
            Some(Ok(recording)) => player.replay(Rc::new(recording)),
            _ => player.set_up(&mut |session| session.submit(setup, Lane::Queue), None),
        }
        player
    }

    pub(super) fn replay(&mut self, recording: Rc<Recording>) {
        self.set_up(&mut |session| session.open(Ok(recording.clone())), Some(recording.view.clone()));
    }

    fn set_up(&mut self, submit: &mut dyn FnMut(&mut Session) -> JobId, outlook: Option<Outlook>) {
        let job = submit(&mut self.run.session);
        (self.setup, self.unpaced) = (Some((job, outlook)), Some((job, Vec::new())));
        self.jobs.push((job, true));
        let now = self.world().time();
        self.run.session.advance(now, &mut { SLICE });
        self.absorb(false);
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
        self.wanted = old.wanted;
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
}

/// Running scripts.
impl Player {
    pub(super) fn submit(&mut self, text: &str, lane: Lane, unpaced: bool) {
        self.submit_and(text, lane, unpaced, &|_, _| {});
    }

    /// `note` learns of the job before any of it runs, and after the point that undo comes back to.
    pub(super) fn submit_and(&mut self, text: &str, lane: Lane, unpaced: bool, note: &dyn Fn(&mut Run, JobId)) {
        if Recording::is_one(text) {
            self.open_run(Ok(text.into()));
            return;
        }
        let (was_in_the_past, long) = (self.session().is_in_the_past(), is_long(text));
        self.undoable = Some(self.past());
        self.news = None;
        let job = self.run.session.submit(text, lane);
        note(&mut self.run, job);
        self.jobs.push((job, long));
        if unpaced {
            self.unpaced = Some((job, Vec::new()));
        }
        // Whatever takes no time happens at once, even while paused.
        let (now, mark) = (self.world().now(), self.session().mark());
        self.run.session.advance(now.protocol, &mut { SLICE });
        if was_in_the_past && !self.session().is_in_the_past() {
            self.run.chronicle.fork(now.protocol);
            (self.run.narrated, self.why) = (mark.actions, None);
            Rc::make_mut(&mut self.run.transcript).fork(now.elapsed);
            self.undoable.take().into_iter().for_each(|past| self.pasts.leave(past));
        }
        self.absorb(true);
    }

    pub(super) fn cancel(&mut self) {
        self.jobs.iter().for_each(|(job, _)| self.run.session.cancel(*job));
        self.absorb(true);
    }

    /// Starts running text without pacing.
    pub fn begin(&mut self, text: &str) {
        self.submit(text, Lane::Queue, true);
    }

    /// Works on the text that was begun, while there is time. Gives its records once it has finished.
    pub fn work(&mut self, has_time: &mut dyn FnMut() -> bool) -> Option<Vec<Rc<Record>>> {
        while let Some((job, _)) = self.unpaced {
            let done = self.run.session.hurry(job, &mut { 4 * SLICE });
            self.absorb(false);
            if done {
                self.request_age = f32::MAX;
                self.after_setup.take().into_iter().for_each(|caption| self.news = Some((caption, 2.0 * NEWS)));
                if let Some((_, Some(outlook))) = self.setup.take() {
                    self.look(&outlook);
                }
                return self.unpaced.take().map(|(_, records)| records);
            } else if !has_time() {
                return None;
            }
        }
        Some(Vec::new())
    }

    /// Takes in what the session has reported. Marks are left only for what was `watched`.
    pub(super) fn absorb(&mut self, watched: bool) {
        self.focus.settle(self.run.session.world());
        for entry in self.run.session.log().iter().skip(self.run.narrated) {
            if let Some(news) = narration::fault(&entry.action, &entry.text) {
                self.news = Some((news.2.clone().into(), NEWS));
                self.run.chronicle.add(narration::line(entry.time, None, news, self.run.session.world()));
            }
        }
        self.run.narrated = self.session().log().len();
        let mut facts = std::mem::take(&mut self.spare_facts);
        self.run.session.swap_facts(&mut facts);
        // Of many statements in one go, only the last could be looked at.
        let last_begun = facts.iter().rposition(Trace::is_begun_by).filter(|_| !watched);
        if let Some(last) = facts.last().filter(|_| !watched) {
            self.last_fact = Some(last.clone());
        }
        // The world's clocks have already made the jumps that are among these facts.
        let skip = |fact: &Fact| if let Event::Skipped(span) = fact.event { span.0 } else { 0 };
        let mut ahead: i64 = facts.iter().map(skip).sum();
        for (index, fact) in facts.iter().enumerate() {
            // Most facts are messages, and unwatched those matter only to the followed request.
            if !watched
                && matches!(fact.event, Event::Sent(_))
                && self.trace.as_ref().is_none_or(|trace| trace.ticket != fact.cause)
            {
                continue;
            }
            ahead -= skip(fact);
            self.watch.observe(fact);
            if last_begun.is_none_or(|last| index >= last) {
                self.follow(fact, watched);
            }
            let world = self.run.session.world();
            if watched
                && self
                    .trace
                    .as_ref()
                    .is_none_or(|trace| trace.ticket != fact.cause || !matches!(fact.event, Event::Sent(_)))
            {
                self.stage.marks.observe(fact, &self.pace, self.focus.node);
            }
            if let Some(comparison) = Comparison::of(fact, world) {
                self.run.chronicle.add_comparison(comparison);
            }
            if let Some(mut line) = self.narrator.tell(fact, world, &self.focus) {
                line.shown.0 -= ahead;
                if line.kind != Kind::Storage {
                    self.news = Some((line.text.clone().into(), NEWS));
                }
                self.run.chronicle.add(line);
            }
        }
        facts.clear();
        self.spare_facts = facts;
        for output in self.run.session.take_outputs() {
            self.note_change(&output);
            self.print(&output);
        }
        let session = &self.run.session;
        if self.jobs.extract_if(.., |(job, _)| !session.is_running(*job)).count() > 0 && self.run.transcript.is_busy() {
            Rc::make_mut(&mut self.run.transcript).abandon(&|job| session.has_job(job));
        }
        self.walk_on();
    }

    /// Counts what the visitor has run, and makes it undoable once it does more than look.
    fn note_change(&mut self, output: &Output) {
        let job = output.job();
        if self.setup.as_ref().is_some_and(|(setup, _)| *setup == job) || self.jobs.iter().all(|(own, _)| *own != job) {
            return;
        }
        self.revision += 1;
        let acts = matches!(output, Output::Started(_, statement, _, ticket) if *ticket != Ticket::NONE || is_declaration(statement));
        if let Some(past) = self.undoable.take_if(|_| acts) {
            self.pasts.leave(past);
        }
    }

    fn print(&mut self, output: &Output) {
        Rc::make_mut(&mut self.run.transcript).take(output);
        let Output::Finished(job, record) = output else { return };
        self.announce(*job, record);
        if let Some((_, records)) = self.unpaced.as_mut().filter(|(unpaced, _)| unpaced == job) {
            records.push(record.clone());
        }
        if let Some(error) = record.error.as_ref().filter(|_| record.input.starts_with('@')) {
            self.alert = Some(error.message.clone());
        }
        if record.input.trim_end_matches(';').eq_ignore_ascii_case("check") {
            let (session, chronicle) = (&self.run.session, &mut self.run.chronicle);
            chronicle.add_anomalies(&Report::of(session.history(), session.world()).anomalies, session.world());
            self.news = Some((record.text.lines().next().unwrap_or_default().to_string().into(), NEWS));
        }
        // The followed request has a caption of its own, and is more recent than what came before it.
        let is_followed =
            self.trace.as_ref().is_some_and(|trace| record.ticket != Ticket::NONE && trace.ticket >= record.ticket);
        if let Some(caption) = Caption::of_failure(record).filter(|_| !is_followed) {
            // An offer waits for its answer.
            self.news = Some((caption.clone(), if caption.offer.is_some() { 4.0 * NEWS } else { NEWS }));
        }
    }

    fn follow(&mut self, fact: &Fact, watched: bool) {
        if let Some(trace) = Trace::begun_by(fact) {
            (self.trace, self.request_age, self.news) = (Some(trace), 0.0, None);
            self.requests_sent += 1;
        }
        let Some(trace) = self.trace.as_mut() else { return };
        if !trace.observe(fact) {
            return;
        }
        let (world, is_first) =
            (self.run.session.world(), trace.events().filter(|(_, event)| subject(event).is_some()).count() == 1);
        match &fact.event {
            Event::Node(_, event) if is_first => {
                let Some((table, key, plan)) = subject(event) else { return };
                self.focus.follow(table, key, world);
                let is_elsewhere = self.focus.node.is_none_or(|node| !plan.contacted.contains(&node));
                if is_elsewhere && !self.focus.pinned && watched {
                    (self.focus.node, self.focus.file) = (plan.contacted.first().copied(), None);
                }
            }
            Event::Finished(outcome) if self.jobs.iter().all(|(_, long)| !long) => {
                let (tone, ending) = outcome
                    .result
                    .as_ref()
                    .map_or_else(|error| (Tone::Bad, error.kind.name()), |_| (Tone::Plain, t!("succeeded")));
                let news =
                    (Kind::Request, tone, format!("{} ({}, {ending})", clipped(&trace.text, 90), trace.consistency));
                self.run.chronicle.add(narration::line(trace.started, None, news, world));
            }
            _ => {}
        }
    }
}

/// Whether a script has too many requests to slow down for each.
fn is_long(script: &str) -> bool {
    Script::new(script)
        .enumerate()
        .any(|(index, one)| index >= MAX_FOLLOWED || matches!(one.command, Some("copy" | "source")))
}

/// The partition that a coordinator has begun to write or read, and where.
fn subject(event: &NodeEvent) -> Option<(TableId, &DecoratedKey, &ReplicaPlan)> {
    match event {
        NodeEvent::Writing { mutation, plan } => Some((mutation.table, &mutation.update.key, plan)),
        NodeEvent::Reading { command, plan } => match &command.target {
            ReadTarget::Key(key) => Some((command.table.id, key, plan)),
            _ => None,
        },
        _ => None,
    }
}
