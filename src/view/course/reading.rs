//! A lesson being played. The page and `ringside check` both go through here, so what is checked is what is shown.
//!
//! The clock stands still while the reader reads, so a step always begins at the same moment of the same run. The reader
//! may meddle all the same: the lesson is then played again from its set-up, unseen, before it goes on.

use std::collections::VecDeque;
use std::rc::Rc;

use super::pointer::{Figure, Pointer};
use crate::model::Time;
use crate::session::lesson::{Lesson, Mistake, Source, Step};
use crate::session::{JobId, Lane};
use crate::shell::{Record, Script};
use crate::view::pace::Mode;
use crate::view::player::Player;
use crate::view::transcript::Exchange;
use crate::view::undo::Pasts;

/// Follows each script, so that the picture does not stop with its last messages in the air.
const CODA: &str = "run 200ms";
/// Of those that a lesson has. The first is the one that matters.
const MAX_MISTAKES: usize = 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Phase {
    /// The way to the step is being played unseen.
    Opening,
    /// Its script has yet to run, or its goal to be met.
    Ready,
    Playing,
    Done,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Task {
    Restart,
    SetUp(usize),
    Open,
    Script(usize),
    Coda,
    Close,
}

#[derive(Debug)]
pub struct Reading {
    pub lesson: Rc<Lesson>,
    pub step: usize,
    pub phase: Phase,
    pub pointer: Pointer,
    /// Those of the prose before the script, and after.
    pub figures: [Vec<(String, Figure)>; 2],
    /// The step's statements so far, without its `expect` lines.
    pub said: Vec<Rc<Exchange>>,
    /// Where the run has not done what the lesson says.
    pub mistakes: Vec<Mistake>,
    tasks: VecDeque<Task>,
    /// The task under way, its job, and how many failures the shell had before it.
    doing: Option<(Task, JobId, usize)>,
    paced: bool,
    /// The lesson's last job and when it ended, unless the reader has meddled since the set-up.
    left_at: Option<(JobId, Time)>,
}

fn is_shown(text: &str) -> bool {
    Script::new(text).next().is_some_and(|statement| statement.command != Some("expect"))
}

/// The statements of a block that the reader sees.
pub fn statements(script: &Source) -> impl Iterator<Item = Rc<str>> {
    Script::new(&script.text).map(|statement| statement.text).filter(|text| is_shown(text))
}

impl Source {
    fn mistake(&self, failure: &Record) -> Mistake {
        Mistake::new(self.line + failure.line - 1, failure.text.trim())
    }

    /// What goes wrong when this is run on a copy of the cluster.
    pub(super) fn faults(&self, player: &Player) -> Vec<Mistake> {
        match player.session().probe(&self.text) {
            Ok(probe) => probe.failures.iter().map(|failure| self.mistake(failure)).collect(),
            Err(error) => vec![Mistake::new(self.line, &error.message)],
        }
    }
}

impl Reading {
    pub fn new(lesson: Rc<Lesson>, step: usize) -> Reading {
        let (pointer, figures, said, mistakes, tasks) = Default::default();
        let (phase, doing, left_at) = (Phase::Opening, None, None);
        let mut reading =
            Reading { lesson, step, phase, pointer, figures, said, mistakes, tasks, doing, paced: false, left_at };
        reading.replay(step.min(reading.lesson.steps.len() - 1));
        reading
    }

    pub fn current(&self) -> &Step {
        &self.lesson.steps[self.step]
    }

    /// The job that is being played in step with the screen.
    pub fn paced_job(&self) -> Option<JobId> {
        self.doing.filter(|_| self.paced).map(|(_, job, _)| job)
    }

    pub fn is_busy(&self) -> bool {
        self.doing.is_some() || !self.tasks.is_empty()
    }

    fn is_undisturbed(&self, player: &Player) -> bool {
        self.left_at == Some((player.session().latest_job(), player.world().time()))
    }

    /// Plans the way to a step from the last new cluster before it.
    fn replay(&mut self, step: usize) {
        let first = (0..=step).rfind(|&step| self.lesson.steps[step].starts_afresh()).unwrap_or(0);
        self.tasks = [Task::Restart].into();
        for earlier in first..step {
            self.tasks.extend([Task::SetUp(earlier), Task::Script(earlier)]);
        }
        self.open(step);
    }

    fn open(&mut self, step: usize) {
        self.tasks.extend([Task::SetUp(step), Task::Open]);
        (self.step, self.phase, self.doing, self.paced) = (step, Phase::Opening, None, false);
        self.said.clear();
    }

    pub fn go(&mut self, step: usize, player: &Player) {
        let Some(next) = self.lesson.steps.get(step) else { return };
        // A challenge that was met without a statement of the lesson's is not the lesson's run.
        let has_run = self.phase == Phase::Done && (self.current().script.is_none() || !self.said.is_empty());
        if step == self.step + 1 && has_run && !next.starts_afresh() && self.is_undisturbed(player) {
            self.open(step);
        } else {
            self.replay(step);
        }
    }

    /// Runs the step's script, or a challenge's solution, from where the step began.
    pub fn run(&mut self, paced: bool, player: &Player) {
        if self.phase != Phase::Ready || !self.is_undisturbed(player) {
            self.replay(self.step);
        }
        self.tasks.extend([Task::Script(self.step), Task::Close]);
        self.paced = paced;
    }

    /// Plays the rest of the script without pacing.
    pub fn skip(&mut self, player: &mut Player) {
        if let Some(job) = self.paced_job() {
            (self.paced, player.unpaced) = (false, Some((job, Vec::new())));
        }
    }

    /// Ends a challenge if its goal is met, and otherwise says what is in the way.
    pub fn try_goal(&mut self, player: &mut Player) -> Option<Mistake> {
        let fault = self.current().goal.as_ref()?.faults(player).into_iter().next();
        if fault.is_none() {
            self.finish(player);
        }
        fault
    }

    /// Takes up the next tasks, if the player has finished with the last.
    pub fn proceed(&mut self, player: &mut Player) {
        loop {
            if let Some((task, job, failures)) = self.doing {
                if task == Task::Script(self.step) {
                    let own = player.run.transcript.of_job(job);
                    self.said = own.filter(|exchange| is_shown(&exchange.input)).cloned().collect();
                }
                if player.session().is_running(job) {
                    return;
                }
                self.doing = None;
                self.conclude(task, job, failures, player);
            }
            let Some(task) = self.tasks.pop_front() else { return };
            self.begin(task, player);
        }
    }

    fn source(&self, task: Task) -> Option<&Source> {
        match task {
            Task::SetUp(step) => self.lesson.steps[step].setup.as_ref(),
            Task::Script(step) => self.lesson.steps[step].script.as_ref(),
            _ => None,
        }
    }

    fn begin(&mut self, task: Task, player: &mut Player) {
        let lesson = self.lesson.clone();
        match task {
            Task::Restart => {
                player.change_for(player.blank());
                self.left_at = Some((player.session().latest_job(), Time(0)));
                self.mistakes.clear();
            }
            Task::Open => {
                let step = &lesson.steps[self.step];
                if step.script.is_some() || step.setup.is_some() {
                    (player.trace, player.news) = (None, None);
                }
                // An error left from the step before would make a challenge look failed already.
                if step.goal.is_some() {
                    Rc::make_mut(&mut player.run.transcript).exchanges.clear();
                }
                self.describe(0, player);
                self.phase = if step.script.is_some() { Phase::Ready } else { Phase::Done };
                (player.playing, player.why) = (step.goal.is_some() || self.pointer.live, None);
            }
            Task::Close => {
                (player.playing, player.pace.mode) = (false, Mode::Steady);
                if self.left_at.is_none() {
                    // What the reader did meanwhile may have changed the outcome that the prose speaks of.
                    return self.run(false, player);
                } else if let Some(goal) = &self.current().goal {
                    self.mistakes.extend(goal.faults(player));
                }
                player.request_age = 0.0;
                // If the step ends on a request, the caption is to speak of that.
                let last = self.said.last().and_then(|exchange| Some(exchange.record.as_ref()?.ticket));
                player.news.take_if(|_| player.trace.as_ref().is_some_and(|trace| Some(trace.ticket) == last));
                self.finish(player);
                player.playing = self.pointer.live;
            }
            Task::Coda => self.submit(task, CODA, player),
            Task::SetUp(_) | Task::Script(_) => {
                if let Some(text) = self.source(task).map(|source| source.text.clone()) {
                    self.submit(task, &text, player);
                }
            }
        }
    }

    fn submit(&mut self, task: Task, text: &str, player: &mut Player) {
        if task == Task::Script(self.step) {
            self.phase = Phase::Playing;
        }
        if matches!(task, Task::Script(_)) {
            self.tasks.push_front(Task::Coda);
        }
        let (paced, failures) = (self.paced && self.phase == Phase::Playing, player.session().shell().failures().len());
        // The coda is no news, and `expect` is not to take it for the last statement.
        let (lane, news) = if task == Task::Coda { (Lane::Now, player.news.take()) } else { (Lane::Queue, None) };
        player.submit(text, lane, !paced);
        player.news = player.news.take().or(news);
        // Undo is for what the reader runs. The lesson has Back.
        (player.playing, player.undoable, player.pasts) = (paced, None, Pasts::default());
        let job = player.session().latest_job();
        player.run.session.detach(job);
        if let Some(own) = player.jobs.iter_mut().find(|other| other.id == job) {
            // However long it is, a step is there to be watched.
            (own.long, own.bidden) = (own.long && !paced, false);
        }
        self.doing = Some((task, job, failures));
    }

    fn conclude(&mut self, task: Task, job: JobId, failures: usize, player: &mut Player) {
        let is_own = self.left_at.is_some() && player.session().latest_job() == job;
        self.left_at = is_own.then(|| (job, player.world().time()));
        if let Some(source) = self.source(task).filter(|_| is_own) {
            let failures = player.session().shell().failures().iter().skip(failures).take(MAX_MISTAKES);
            let mistakes: Vec<Mistake> = failures.map(|failure| source.mistake(failure)).collect();
            self.mistakes.extend(mistakes);
        }
        // The console would give a puzzle's set-up away.
        Rc::make_mut(&mut player.run.transcript).forget(job, &|text| matches!(task, Task::Script(_)) && is_shown(text));
    }

    /// Takes note that the run may no longer be the lesson's own.
    pub fn disturb(&mut self) {
        self.left_at = None;
    }

    /// Gives up whatever is under way, as the Cancel button asks.
    pub fn abandon(&mut self) {
        if self.is_busy() {
            (self.phase, self.doing, self.left_at) = (Phase::Ready, None, None);
            self.tasks.clear();
        }
    }

    fn finish(&mut self, player: &mut Player) {
        self.phase = Phase::Done;
        self.describe(1, player);
    }

    /// Points at what a part of the step speaks of, and reads its figures.
    fn describe(&mut self, part: usize, player: &mut Player) {
        let step = &self.lesson.steps[self.step];
        let parts = [&step.before, &step.after];
        let show = parts[part].show.as_ref().or(step.before.show.as_ref());
        // The reader may have met a goal in a way that leaves nothing there to point at.
        let mistakes = if self.is_undisturbed(player) { &mut self.mistakes } else { &mut Vec::new() };
        self.pointer = Pointer::aim(show, player, mistakes);
        let last = self.said.last().and_then(|exchange| exchange.record.as_deref());
        self.figures[part].clear();
        for (name, line) in parts[part].figures() {
            match self.pointer.figure(name, player, last) {
                Ok(figure) => self.figures[part].push((name.into(), figure)),
                Err(reason) => {
                    mistakes.push(Mistake::new(line, format!("{{{{{name}}}}} cannot be filled in: {reason}")))
                }
            }
        }
        mistakes.truncate(MAX_MISTAKES);
    }

    /// Works without pacing until the lesson waits for the reader.
    pub fn complete(&mut self, player: &mut Player) {
        self.proceed(player);
        while player.is_working() {
            player.work(&mut || true);
            self.proceed(player);
        }
    }
}
