//! How fast simulated time passes on screen.
//!
//! A request takes a millisecond and a join takes a minute, so one rate cannot show both. There is one clock all the
//! same: it slows while the followed request has a message in flight, and hurries through long waits.

use super::trace::Trace;
use crate::model::{Span, Time};
use crate::node::{Activity, Stage};
use crate::session::Session;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Mode {
    #[default]
    Steady,
    Following,
    /// Data is being streamed or compared.
    Streaming,
    /// The ring delay, or a command that waits.
    Hurrying,
}

/// What the run calls for at one moment.
pub struct Tempo {
    pub mode: Mode,
    /// Simulated seconds in a second on screen, at the speed 1×.
    rate: f64,
    /// When something may happen that calls for another tempo.
    pub horizon: Time,
    /// Nothing that was asked for is under way, so nothing will call for another tempo before then.
    idle: bool,
}

const HURRY: f64 = 25.0;
const STREAMING: f64 = 1.0 / 125.0;
/// After this many seconds on screen, a wait or a stream goes ever faster.
const PATIENCE: f64 = 1.5;
/// The longest that the tempo goes without being looked at, in seconds on screen.
const GLANCE: f64 = 0.004;

/// The rate at which a message that flies this long takes about half a second.
fn rate_for(flight: Span) -> f64 {
    match flight.0 {
        ..1_500 => 1.0 / 2000.0,
        1_500..15_000 => 1.0 / 100.0,
        15_000..100_000 => 1.0 / 25.0,
        100_000..600_000 => 1.0 / 4.0,
        _ => 1.0,
    }
}

/// Whether a command is under way that only lets time pass.
pub fn is_waiting(session: &Session) -> bool {
    let waits = |command| matches!(command, Some("run" | "skip" | "settle" | "until" | "fill"));
    !session.is_in_the_past() && session.running().any(|(_, statement, _)| waits(statement.command))
}

impl Tempo {
    pub fn of(session: &Session, followed: Option<&Trace>) -> Tempo {
        let (world, now) = (session.world(), session.world().time());
        let mut tempo = Tempo { mode: Mode::Steady, rate: 1.0, horizon: Time(i64::MAX), idle: false };
        let (mut streaming, mut waiting) = (false, world.is_changing_ring());
        for (activity, alarm) in world.nodes().flat_map(|node| node.activities()) {
            tempo.horizon = tempo.horizon.min(alarm.unwrap_or(tempo.horizon));
            streaming |= matches!(activity, Activity::Receiving { .. } | Activity::Repairing | Activity::Rebuilding);
            streaming |= activity.stage() == Some(Stage::Streaming);
        }
        waiting |= is_waiting(session);
        let replay = session.log().get(session.log().partition_point(|entry| entry.time <= now));
        tempo.horizon = tempo.horizon.min(replay.map_or(tempo.horizon, |entry| entry.time));

        let in_flight = followed.into_iter().flat_map(Trace::hops).filter(|(hop, _)| hop.arrives > now);
        let flight = in_flight.map(|(hop, _)| hop.arrives - hop.departs.min(now)).min();
        (tempo.mode, tempo.rate) = match flight {
            Some(flight) => (Mode::Following, rate_for(flight)),
            None if streaming => (Mode::Streaming, STREAMING),
            None if waiting => (Mode::Hurrying, HURRY),
            None => (Mode::Steady, 1.0),
        };
        tempo.idle = tempo.mode == Mode::Steady && !session.is_in_the_past() && session.running().next().is_none();
        if flight.is_some() || streaming || followed.is_some_and(|trace| trace.outcome().is_none()) {
            tempo.horizon = tempo.horizon.min(world.next_event_time().unwrap_or(now));
        }
        tempo
    }
}

impl Activity {
    /// For a change to the ring, how far it has come.
    pub(super) fn stage(self) -> Option<Stage> {
        match self {
            Self::Joining(stage) | Self::Leaving(stage) | Self::Moving(stage) | Self::Removing(_, stage) => Some(stage),
            _ => None,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Pace {
    /// The visitor's setting, which multiplies every rate.
    pub speed: f64,
    pub mode: Mode,
    /// Simulated seconds in a second on screen.
    pub rate: f64,
    /// Seconds on screen in this mode.
    lasted: f64,
}

impl Default for Pace {
    fn default() -> Pace {
        Pace { speed: 1.0, mode: Mode::Steady, rate: 1.0, lasted: 0.0 }
    }
}

impl Pace {
    /// Takes up a tempo, and gives how far to simulate next with `screen` seconds left of the frame.
    pub fn next_stop(&mut self, tempo: &Tempo, now: Time, screen: f64) -> Time {
        if std::mem::replace(&mut self.mode, tempo.mode) != tempo.mode {
            self.lasted = 0.0;
        }
        let doublings = match tempo.mode {
            Mode::Streaming | Mode::Hurrying => ((self.lasted - PATIENCE) * 2.5).clamp(0.0, 12.0) as u32,
            Mode::Steady | Mode::Following => 0,
        };
        self.rate = tempo.rate * f64::from(1 << doublings) * self.speed;
        let step = Span((if tempo.idle { screen } else { screen.min(GLANCE) } * self.rate * 1e6).ceil() as i64);
        (now + step).min(tempo.horizon.max(now + Span(1)))
    }

    /// Notes that simulated time has passed, and gives what that was worth on screen.
    pub fn spend(&mut self, span: Span) -> f64 {
        let screen = span.as_seconds() / self.rate;
        self.lasted += screen;
        screen
    }

    /// Whether a flight is too short to be seen at this rate.
    pub fn is_instant(&self, flight: Span) -> bool {
        flight.as_seconds() < 0.03 * self.rate
    }

    pub fn label(&self) -> String {
        let rate = rate_text(self.rate);
        match self.mode {
            Mode::Steady => t!("Speed {rate}", rate = rate_text(self.speed)),
            Mode::Following => t!("following · {rate}", rate),
            Mode::Streaming => t!("streaming · {rate}", rate),
            Mode::Hurrying => t!("hurrying · {rate}", rate),
        }
    }
}

pub fn rate_text(rate: f64) -> String {
    if rate < 0.7 { format!("1/{:.0}×", 1.0 / rate) } else { format!("{rate:.0}×") }
}
