//! Finds, in the log of actions, the one that accounts for something that went wrong.

use std::rc::Rc;

use super::{Entry, Session};
use crate::cql;
use crate::model::{NodeId, Span, Time};
use crate::node::{Admin, Verb};
use crate::sim::Action;

/// A statement of the run, as the reason for something.
#[derive(Clone, Debug, PartialEq)]
pub struct Culprit {
    pub time: Time,
    /// In the journal.
    pub line: usize,
    pub text: Rc<str>,
}

/// A clock is taken to have stamped a write if it accounts for the timestamp this closely.
const STAMP_TOLERANCE: u64 = 1_000_000;

impl Action {
    /// Whether it breaks something, as opposed to mending it or using the cluster.
    pub fn is_fault(&self) -> bool {
        match self {
            Action::Halt(..) | Action::Freeze(..) | Action::Cut(_) | Action::Lose(_) | Action::Drop(..) => true,
            Action::Slow(_, span) | Action::Skew(_, span) => *span != Span::ZERO,
            Action::Admin(_, admin) => silences(admin) || matches!(admin, Admin::Corrupt(..)),
            _ => false,
        }
    }
}

fn silences(admin: &Admin) -> bool {
    matches!(admin, Admin::Stop | Admin::Drain | Admin::SetGossip(false))
}

impl Session {
    /// The actions up to a moment, latest first.
    fn before(&self, time: Time) -> impl Iterator<Item = &Entry> + Clone {
        self.log()[..self.log().partition_point(|entry| entry.time <= time)].iter().rev()
    }

    pub(super) fn culprit(&self, entry: &Entry) -> Culprit {
        Culprit { time: self.journal[entry.line].time, line: entry.line, text: entry.text.clone() }
    }

    pub(super) fn latest(&self, time: Time, test: &dyn Fn(&Entry) -> bool) -> Option<Culprit> {
        self.before(time).find(|entry| test(entry)).map(|entry| self.culprit(entry))
    }

    /// What lost a message between two nodes. With no verb, what made the first believe the second down.
    pub(super) fn obstacle(&self, nodes: [NodeId; 2], verb: Option<Verb>, time: Time) -> Option<Culprit> {
        // A delay loses nothing, but a long enough one gets a node convicted.
        self.fault(nodes, verb, time, false).or_else(|| self.fault(nodes, verb, time, true).filter(|_| verb.is_none()))
    }

    /// What kept a message between two nodes from being answered in time.
    pub(super) fn hold_up(&self, nodes: [NodeId; 2], verb: Option<Verb>, time: Time) -> Option<Culprit> {
        self.fault(nodes, verb, time, true).or_else(|| self.fault(nodes, verb, time, false))
    }

    /// Among the faults that `delay` messages, or else those that lose them: the latest in force, or the latest mended.
    fn fault(&self, [one, other]: [NodeId; 2], verb: Option<Verb>, time: Time, delay: bool) -> Option<Culprit> {
        let is_either = |nodes: &[NodeId]| nodes.contains(&one) || nodes.contains(&other);
        // A node is believed down for want of gossip, and then no verb is given.
        let is_hit = |hit: Verb| verb.map_or(hit.is_gossip(), |verb| verb == hit);
        let (mut healed, mut started, mut mended) = (false, Vec::new(), None);
        for entry in self.before(time) {
            let (applies, is_over) = match &entry.action {
                Action::Heal => (false, std::mem::replace(&mut healed, true)),
                Action::Start(nodes) => {
                    started.extend_from_slice(nodes);
                    continue;
                }
                Action::Halt(_, nodes) => (nodes.contains(&other), started.contains(&other)),
                Action::Admin(node, admin) => (*node == other && silences(admin), started.contains(node)),
                Action::Freeze(nodes, span) => (is_either(nodes), entry.time + *span < time),
                Action::Slow(nodes, span) => (is_either(nodes) && *span > Span::ZERO, healed),
                Action::Cut(cuts) => (cuts.iter().any(|cut| cut.covers(one, other) || cut.covers(other, one)), healed),
                Action::Lose(rule) => {
                    let is_on_link = rule.link.covers(one, other) || rule.link.covers(other, one);
                    (is_on_link && rule.verb.is_none_or(is_hit), healed)
                }
                Action::Drop(dropped, from, to) => {
                    (is_either(&[*from]) && is_either(&[*to]) && verb == Some(*dropped), true)
                }
                _ => continue,
            };
            let applies = applies && delay == matches!(entry.action, Action::Freeze(..) | Action::Slow(..));
            if applies && !is_over {
                return Some(self.culprit(entry));
            }
            // News of a mended fault takes a while to spread, but not for ever.
            mended = mended.or((applies && self.mended_lately(entry, time)).then_some(entry));
        }
        mended.map(|entry| self.culprit(entry))
    }

    fn mended_lately(&self, fault: &Entry, time: Time) -> bool {
        let lately = time + Span::seconds(-60);
        let mends = |entry: &Entry| matches!(entry.action, Action::Heal | Action::Start(_));
        match fault.action {
            Action::Freeze(_, span) => fault.time + span >= lately,
            Action::Drop(..) => fault.time >= lately,
            _ => self.before(time).take_while(|entry| entry.time >= lately.max(fault.time)).any(mends),
        }
    }

    /// What made a coordinator keep no hint, unless that was the hint window.
    pub(super) fn hints_switch(&self, coordinator: NodeId, time: Time) -> Option<Culprit> {
        let switch = |entry: &Entry| match &entry.action {
            Action::Admin(node, Admin::SetHandoff(on)) if *node == coordinator => Some(*on),
            Action::Config { key, value, .. } if &**key == "hinted_handoff_enabled" => {
                Some(value.eq_ignore_ascii_case("true"))
            }
            _ => None,
        };
        self.before(time)
            .find(|entry| switch(entry).is_some())
            .filter(|entry| switch(entry) == Some(false))
            .map(|entry| self.culprit(entry))
    }

    /// What put a clock so far out: the coordinator's, or that of the client which sent a statement at this moment.
    pub(super) fn wrong_clock(&self, coordinator: NodeId, client: &str, offset: Span, time: Time) -> Option<Culprit> {
        let fits =
            |skew: Span| skew != Span::ZERO && skew.0.abs_diff(offset.0) < STAMP_TOLERANCE.min(skew.0.unsigned_abs());
        let skew_of = |entry: &Entry| match &entry.action {
            Action::Configure(settings) | Action::Connect(settings) if *settings.name == *client => Some(settings.skew),
            Action::Traffic(workload) if *workload.settings.name == *client => Some(workload.settings.skew),
            _ => None,
        };
        // Every later change to a client's settings repeats its skew.
        let settings = self.before(time).filter(|entry| skew_of(entry).is_some());
        let of_client =
            settings.take_while(|entry| skew_of(entry).is_some_and(fits)).last().map(|entry| self.culprit(entry));
        let is_skew = |entry: &Entry| matches!(&entry.action, Action::Skew(nodes, skew) if nodes.contains(&coordinator) && fits(*skew));
        of_client.or_else(|| self.latest(time, &is_skew))
    }

    /// The latest change, since a moment, to which nodes are replicas.
    pub(super) fn reshuffle(&self, since: Time, time: Time) -> Option<Culprit> {
        let reshuffles = |entry: &Entry| match &entry.action {
            Action::Cql { text, .. } => {
                cql::parse(text).is_ok_and(|statement| matches!(statement.keyspace_defined(), Some((_, false))))
            }
            Action::Admin(_, admin) => matches!(
                admin,
                Admin::Decommission { .. } | Admin::RemoveNode(_) | Admin::Assassinate(_) | Admin::Move(_)
            ),
            action => matches!(action, Action::Add(_)),
        };
        self.latest(time, &|entry| entry.time >= since && reshuffles(entry))
    }
}
