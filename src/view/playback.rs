//! Moves through time: in step with the screen, an event at a time, or straight to another moment.

use super::motion::Marks;
use super::narration::Narrator;
use super::pace::{Mode, Tempo};
use super::player::{NEWS, Player, SLICE};
use super::shape::{Picture, Point};
use super::stage::{Repaint, Scene, Stage};
use super::trace::Trace;
use super::versions::Remains;
use crate::model::{Span, Time};
use crate::session::JobId;

/// Seconds for which a finished request stays on the stage.
const LINGER: f32 = 3.0;
/// How many steps are remembered, to be taken back one by one.
const MAX_STEPS: usize = 1000;
/// Statements from one page to the next.
const MAX_READABLE: u32 = 20;

impl Player {
    /// Lets `seconds` pass on screen. The simulation keeps up for as long as there is time, and otherwise falls behind.
    /// It goes no further than the instant at which `job` ends.
    pub fn frame(&mut self, job: Option<JobId>, seconds: f64, has_time: &mut dyn FnMut() -> bool) {
        self.stage.age(seconds as f32);
        self.ponder(has_time);
        if !self.playing {
            return;
        }
        self.watch.rest -= seconds as f32;
        self.shown.fresh_for -= seconds as f32;
        let mut left = seconds;
        while left > 1e-6 {
            let (start, tempo) = (self.world().time(), Tempo::of(self.session(), self.followed()));
            let stop = self.pace.next_stop(&tempo, start, left);
            let ended = job.is_some_and(|job| self.run.session.advance_job(job, stop, &mut { SLICE }));
            if job.is_none() {
                self.run.session.advance(stop, &mut { SLICE });
            }
            left -= self.pace.spend((self.world().time() - start).max(Span::ZERO));
            self.absorb(true);
            self.samples.take(self.run.session.world(), self.focus.node);
            if ended || !has_time() {
                break;
            }
        }
        let is_open = self.trace.as_ref().is_some_and(|trace| trace.outcome().is_none());
        self.request_age =
            if self.pace.mode == Mode::Following || is_open { 0.0 } else { self.request_age + seconds as f32 };
        self.news.take_if(|(_, left)| {
            *left -= seconds as f32;
            *left < 0.0
        });
    }

    /// The request for which time slows down.
    fn followed(&self) -> Option<&Trace> {
        self.trace.as_ref().filter(|_| self.request_age < f32::MAX && !self.has_long_job())
    }

    /// The followed request, for as long as the caption and the inspector speak of it.
    pub(super) fn recent_request(&self) -> Option<&Trace> {
        self.trace.as_ref().filter(|_| self.request_age < NEWS)
    }

    /// Whether the next frame could differ from the last.
    pub fn is_moving(&self) -> bool {
        self.playing || self.stage.is_moving() || self.is_working() || self.is_pondering()
    }

    /// Whether time is passing evenly, with no request to follow.
    pub fn is_steady(&self) -> bool {
        self.playing && self.pace.mode == Mode::Steady && self.request_age > 0.5
    }

    /// Whether a script is running faster than the console could be read.
    pub fn is_racing(&self) -> bool {
        self.playing && !self.jobs.is_empty() && self.run.transcript.next_number() > self.shown.exchanges + MAX_READABLE
    }

    fn on_stage<T>(&mut self, draw: impl FnOnce(&mut Stage, &Scene) -> T) -> T {
        let opacity = ((LINGER - self.request_age) * 1.5).min(1.0);
        let scene = Scene {
            world: self.run.session.world(),
            focus: &self.focus,
            client_skew: self.session().shell().settings(self.world()).skew,
            request: self.trace.as_ref().filter(|_| opacity > 0.0).map(|trace| (trace, opacity)),
            pace: self.playing.then_some(&self.pace),
            choices: &self.choices,
        };
        draw(&mut self.stage, &scene)
    }

    pub fn draw(&mut self, thorough: bool) -> Repaint {
        self.on_stage(|stage, scene| stage.draw(scene, thorough))
    }

    /// The whole stage as one picture, with its size, if the visitor has asked to save it.
    pub fn take_picture(&mut self) -> Option<(Point, Picture)> {
        std::mem::take(&mut self.choices.wants_picture).then(|| self.on_stage(|stage, scene| stage.portrait(scene)))
    }

    pub(super) fn play(&mut self, playing: bool) {
        (self.playing, self.choices.message) = (playing, None);
        self.stage.marks = Marks::default();
        self.steps.clear();
    }

    /// Goes to the next event: of the followed request while it lasts, and otherwise of any node.
    pub(super) fn step(&mut self) {
        if self.playing {
            self.play(false);
        }
        if self.steps.len() == MAX_STEPS {
            self.steps.remove(0);
        }
        let now = self.world().time();
        self.steps.push(now);
        let arrival =
            self.trace.iter().flat_map(Trace::hops).map(|(hop, _)| hop.arrives).filter(|&time| time > now).min();
        self.last_fact = None;
        if let Some(time) = arrival {
            self.run.session.advance(time, &mut { 64 * SLICE });
            self.absorb(false);
        }
        // A timer that finds nothing to do is no event.
        for _ in (0..SLICE).filter(|_| arrival.is_none()) {
            self.run.session.step();
            self.absorb(false);
            if self.last_fact.is_some() {
                break;
            }
        }
        self.samples.take(self.run.session.world(), self.focus.node);
        self.tell_step(arrival.is_some());
    }

    /// The last moment that was stepped through, or else the request's last event.
    pub(super) fn earlier_step(&self) -> Option<Time> {
        let of_request = self.trace.iter().filter(|_| self.request_age == 0.0).flat_map(|trace| &trace.facts);
        self.steps.last().copied().or(of_request.map(|fact| fact.time).filter(|&time| time < self.world().time()).max())
    }

    /// Takes back the last step. With none to take, goes to the event before: of the request, or of any node.
    pub(super) fn step_back(&mut self) {
        let (now, earlier, mut steps) = (self.world().time(), self.earlier_step(), std::mem::take(&mut self.steps));
        steps.pop();
        // Only a replay up to here can tell what came last.
        self.last_fact = None;
        self.seek(earlier.unwrap_or(now + Span(-1)));
        if let Some(time) = self.last_fact.as_ref().map(|fact| fact.time).filter(|_| earlier.is_none()) {
            self.seek(time);
        }
        (self.playing, self.steps) = (false, steps);
        self.tell_step(self.request_age == 0.0);
    }

    fn tell_step(&mut self, of_request: bool) {
        let now = self.world().time();
        if !of_request && self.run.chronicle.until(now).next().is_none_or(|line| line.time < now) {
            self.news = self.of_step().map(|caption| (caption, 1.0));
        }
    }

    pub(super) fn seek(&mut self, time: Time) {
        let frontier = self.session().frontier();
        let time = time.clamp(Time(0), frontier);
        self.run.chronicle.written_until = Some(frontier);
        self.trace = self.trace.take().and_then(|trace| trace.rewound(time.min(self.world().time())));
        self.run.session.seek(time);
        self.absorb(false);
        self.arrive();
    }

    /// Lets go of all that belonged to the moment just left.
    pub(super) fn arrive(&mut self) {
        let (world, now) = (self.run.session.world(), self.world().time());
        self.focus.settle(world);
        (self.narrator, self.stage.marks, self.remains) = (Narrator::at(world), Marks::default(), Remains::default());
        self.samples.take(world, self.focus.node);
        self.steps.clear();
        let is_live = |trace: &Trace| {
            trace.outcome().is_none_or(|(end, _)| end == now) || trace.hops().any(|(hop, _)| hop.arrives >= now)
        };
        self.request_age = if self.trace.as_ref().is_some_and(is_live) { 0.0 } else { f32::MAX };
        let line = self.run.chronicle.until(now).next().filter(|line| line.time == now && self.request_age > 0.0);
        self.news = line.map(|line| (line.text.clone().into(), NEWS));
    }
}
