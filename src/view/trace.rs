//! The followed request: the facts of the last statement that the visitor ran.

use std::rc::Rc;

use crate::model::{Consistency, NodeId, Ticket, Time};
use crate::node::{NodeEvent, PaxosStep, ReplicaPlan};
use crate::sim::{Event, Fact, Hop, Outcome, Party};
use crate::storage::Probes;

/// A scan or a contended Paxos round can go on and on. Past this, only its end is kept.
const MAX_FACTS: usize = 400;

#[derive(Clone, Debug)]
pub struct Trace {
    pub ticket: Ticket,
    pub text: Rc<str>,
    pub consistency: Consistency,
    pub started: Time,
    /// Oldest first.
    pub facts: Vec<Fact>,
    /// After a seek, facts up to here are replays of those already held.
    floor: Option<Time>,
}

/// Whether a statement reads or writes rows, as opposed to changing the schema or a setting.
pub(super) fn is_about_rows(text: &str) -> bool {
    let first = text.split(|c: char| !c.is_ascii_alphabetic()).next().unwrap_or_default();
    ["select", "insert", "update", "delete", "begin", "truncate"].iter().any(|verb| verb.eq_ignore_ascii_case(first))
}

impl Trace {
    pub fn is_begun_by(fact: &Fact) -> bool {
        matches!(&fact.event, Event::Invoked { text, background: false, .. } if is_about_rows(text))
    }

    /// A new trace, if this fact begins a statement worth following.
    pub fn begun_by(fact: &Fact) -> Option<Trace> {
        let Event::Invoked { text, consistency, background: false, .. } = &fact.event else { return None };
        let (ticket, started) = (fact.cause, fact.time);
        is_about_rows(text).then(|| Trace {
            ticket,
            text: text.clone(),
            consistency: *consistency,
            started,
            facts: Vec::new(),
            floor: None,
        })
    }

    /// Tells whether the fact was part of the request.
    pub fn observe(&mut self, fact: &Fact) -> bool {
        // A flush that a write sets off carries its ticket, but is no part of it.
        let own = fact.cause == self.ticket && !matches!(fact.event, Event::Node(_, NodeEvent::Storage(_)));
        let has_room = self.facts.len() < MAX_FACTS || matches!(fact.event, Event::Finished(_));
        let kept = own && has_room && self.floor.is_none_or(|floor| fact.time > floor);
        if kept {
            self.facts.push(fact.clone());
        }
        kept
    }

    /// What is left of the trace at an earlier moment.
    pub fn rewound(mut self, time: Time) -> Option<Trace> {
        self.facts.retain(|fact| fact.time <= time);
        self.floor = Some(time);
        (self.started <= time).then_some(self)
    }

    /// Each message, and whether it has been lost.
    pub fn hops(&self) -> impl Iterator<Item = (&Hop, bool)> {
        let lost = |hop: &Hop| self.facts.iter().any(|fact| matches!(&fact.event, Event::Lost(other) if other == hop));
        self.facts.iter().filter_map(move |fact| match &fact.event {
            Event::Sent(hop) => Some((hop, lost(hop))),
            _ => None,
        })
    }

    pub fn events(&self) -> impl DoubleEndedIterator<Item = (NodeId, &NodeEvent)> {
        self.facts
            .iter()
            .filter_map(|fact| if let Event::Node(node, event) = &fact.event { Some((*node, event)) } else { None })
    }

    pub fn outcome(&self) -> Option<(Time, &Outcome)> {
        self.facts.iter().find_map(|fact| {
            if let Event::Finished(outcome) = &fact.event { Some((fact.time, &**outcome)) } else { None }
        })
    }

    pub fn coordinator(&self) -> Option<NodeId> {
        self.facts.iter().rev().find_map(|fact| match fact.event {
            Event::Sent(Hop { from: Party::Client, to: Party::Node(node), .. }) => Some(node),
            _ => None,
        })
    }

    /// The latest choice of replicas.
    pub fn plan(&self) -> Option<&ReplicaPlan> {
        self.events().rev().find_map(|(_, event)| match event {
            NodeEvent::Writing { plan, .. } | NodeEvent::Reading { plan, .. } | NodeEvent::Unavailable(plan) => {
                Some(&**plan)
            }
            _ => None,
        })
    }

    /// Replies counted and replies required, in the latest round.
    pub fn tally(&self) -> Option<(u16, u16)> {
        self.events().rev().find_map(|(_, event)| match event {
            NodeEvent::Counted { got, required, .. } => Some((*got, *required)),
            NodeEvent::Writing { plan, .. } | NodeEvent::Reading { plan, .. } => Some((0, plan.required)),
            NodeEvent::DigestMismatch | NodeEvent::Paxos { .. } => self.plan().map(|plan| (0, plan.required)),
            _ => None,
        })
    }

    /// The step that Paxos has come to, unless the request is over.
    pub fn paxos_step(&self) -> Option<PaxosStep> {
        let step =
            |(_, event): (_, &NodeEvent)| if let NodeEvent::Paxos { step, .. } = event { Some(*step) } else { None };
        self.events().rev().find_map(step).filter(|_| self.outcome().is_none())
    }

    /// Where the request last looked on a node.
    pub fn probes(&self, on: NodeId) -> Option<&Probes> {
        self.events().rev().find_map(|(node, event)| match event {
            NodeEvent::Read { read, .. } if node == on => Some(&read.probes),
            _ => None,
        })
    }
}

impl Hop {
    /// The end whose colour it takes: the one that was asked.
    pub(super) fn owner(&self) -> Party {
        match self.verb {
            None => Party::Client,
            Some(verb) if verb.is_reply() => self.from,
            Some(_) => self.to,
        }
    }

    /// How far it has come at `now`, from 0 to 1.
    pub(super) fn progress(&self, now: Time) -> f32 {
        ((now - self.departs).0 as f32 / (self.arrives - self.departs).0.max(1) as f32).clamp(0.0, 1.0)
    }
}
