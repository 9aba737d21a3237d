//! Finds anomalies as the run goes, without judging all of it again and again.
//!
//! Judging is `check`'s work. This only notes which partitions are worth judging: those of the visitor's own statements,
//! those where a timestamp has gone backwards, and those written just before a crash. A healthy run has none.

use super::caption::Caption;
use super::intent::{Intent, Tab};
use super::player::Player;
use super::trace::Trace;
use crate::check::Report;
use crate::model::{Partition, ReadTarget, Span, Ticket, Time, Timestamp, Token};
use crate::node::NodeEvent;
use crate::sim::{Event, Fact, Halt};

const SLOTS: usize = 2048;
const MAX_SUSPECTS: usize = 128;
/// How many partitions are judged at once while the run plays.
const AT_ONCE: usize = 4;
/// A history of fewer facts than this is judged whole.
const SHORT: usize = 2500;
/// More than a commit log leaves unsynced.
const AT_RISK: Span = Span::seconds(15);

#[derive(Clone, Debug, Default)]
pub struct Watch {
    /// The newest write sent to a partition, and when. A partition's token picks its slot.
    written: Vec<Option<(Token, Timestamp, Time)>>,
    /// The visitor's statements under way.
    own: Vec<Ticket>,
    /// To be judged once that statement has ended.
    open: Vec<(Ticket, Token)>,
    suspects: Vec<Token>,
    due: bool,
    /// Seconds on screen until it may judge again.
    pub rest: f32,
}

fn push_bounded<T: PartialEq>(items: &mut Vec<T>, item: T) {
    if !items.contains(&item) {
        items.drain(..usize::from(items.len() == MAX_SUSPECTS));
        items.push(item);
    }
}

fn newest(partition: Option<&Partition>) -> Timestamp {
    partition.and_then(Partition::timestamp_range).map_or(Timestamp(i64::MIN), |(_, newest)| newest)
}

impl Watch {
    fn slot(&mut self, token: Token) -> &mut Option<(Token, Timestamp, Time)> {
        self.written.resize(SLOTS, None);
        &mut self.written[(token.0 as u64 % SLOTS as u64) as usize]
    }

    /// Notes that a statement wrote or saw this timestamp, and gives the newest that is known.
    fn compare(&mut self, ticket: Ticket, token: Token, stamp: Timestamp) -> Timestamp {
        let known = self.slot(token).filter(|(other, ..)| *other == token).map_or(stamp, |(_, known, _)| known);
        if stamp < known || self.own.contains(&ticket) {
            push_bounded(&mut self.open, (ticket, token));
        }
        known.max(stamp)
    }

    pub fn observe(&mut self, fact: &Fact) {
        match &fact.event {
            Event::Invoked { .. } if Trace::is_begun_by(fact) => push_bounded(&mut self.own, fact.cause),
            Event::Node(_, NodeEvent::Writing { mutation, plan }) => {
                let stamp = self.compare(fact.cause, plan.token, newest(Some(&mutation.update)));
                *self.slot(plan.token) = Some((plan.token, stamp, fact.time));
            }
            Event::Node(_, NodeEvent::Resolved { command, response, .. }) => match &command.target {
                ReadTarget::Key(key) => _ = self.compare(fact.cause, key.token, newest(response.partition(key))),
                ReadTarget::Range(_) => {
                    for partition in &response.partitions {
                        self.compare(fact.cause, partition.key.token, newest(Some(partition)));
                    }
                }
            },
            Event::Finished(_) => {
                self.due |= self.own.extract_if(.., |ticket| *ticket == fact.cause).count() > 0;
                for (_, token) in self.open.extract_if(.., |(ticket, _)| *ticket == fact.cause) {
                    push_bounded(&mut self.suspects, token);
                }
            }
            Event::Halted(_, Halt::Crash | Halt::PowerOff) => {
                for (token, ..) in self.written.iter().flatten().filter(|(.., time)| fact.time - *time < AT_RISK) {
                    // A mere risk never takes the place of something that was seen.
                    if self.suspects.len() < MAX_SUSPECTS / 4 && !self.suspects.contains(token) {
                        self.suspects.insert(0, *token);
                    }
                }
            }
            Event::Retired(_) => self.due = true,
            _ => {}
        }
    }
}

impl Player {
    /// Judges what there is reason to, if it has rested for as long as the last time's work calls for.
    pub(super) fn judge(&mut self) {
        let (is_working, session, watch) = (self.is_working(), &self.run.session, &mut self.watch);
        if is_working || (self.playing && watch.rest > 0.0) || (!watch.due && watch.suspects.is_empty()) {
            return;
        }
        let (history, world) = (session.history(), session.world());
        let is_short = history.cursor() < SHORT;
        let left = if self.playing && !is_short { watch.suspects.len().saturating_sub(AT_ONCE) } else { 0 };
        let tokens = watch.suspects.split_off(left);
        let report = if is_short { Report::of(history, world) } else { Report::of(&history.about(&tokens), world) };
        (watch.due, watch.rest) = (false, 0.5 + report.statements as f32 / 400.0);
        let followed = self.trace.as_ref().map(|trace| trace.ticket);
        for anomaly in self.run.chronicle.add_anomalies(&report.anomalies, world) {
            if Some(anomaly.ticket) == followed && self.request_age < f32::MAX {
                let text = t!("That was an anomaly, {name}: {cause}", name = anomaly.name, cause = anomaly.cause);
                self.say(Caption::offering(text, t!("Show the history"), Intent::Tab(Tab::Clients)));
            }
        }
    }
}
