//! The facts of a run that bear on what clients saw, kept outside the world and within a limit.

use std::collections::VecDeque;

use crate::model::{ReadTarget, Ticket, Token, sorted_set};
use crate::node::NodeEvent;
use crate::sim::{Event, Fact, Product};

/// In facts and the rows that they hold: about 15,000 statements.
const MAX_WEIGHT: usize = 100_000;

/// A run repeats exactly, so a rewound history keeps its future and only moves its cursor.
#[derive(Clone, Debug, Default)]
pub struct History {
    /// Each with its weight.
    facts: VecDeque<(Fact, usize)>,
    /// How many older facts were dropped, and how many facts the world has got to.
    dropped: usize,
    cursor: usize,
    weight: usize,
}

/// `None` for a fact that is not kept.
fn weight(fact: &Fact) -> Option<usize> {
    match &fact.event {
        Event::Sent(_) | Event::Lost(_) => None,
        Event::Node(_, event) => match event {
            NodeEvent::Resolved { response, .. } => {
                Some(1 + response.partitions.iter().map(|partition| partition.rows.len()).sum::<usize>())
            }
            NodeEvent::Writing { mutation, .. } => Some(1 + mutation.update.rows.len()),
            NodeEvent::Announced { .. }
            | NodeEvent::Truncated(_)
            | NodeEvent::Contending { .. }
            | NodeEvent::Paxos { .. } => Some(1),
            NodeEvent::Reading { .. } | NodeEvent::Applied(_) if fact.cause != Ticket::NONE => Some(1),
            _ => None,
        },
        Event::Finished(outcome) => {
            Some(if let Ok(Product::Rows(rows)) = &outcome.result { 1 + rows.rows.len() } else { 1 })
        }
        _ => Some(1),
    }
}

impl History {
    pub fn observe(&mut self, fact: &Fact) {
        let Some(added) = weight(fact) else { return };
        self.cursor += 1;
        if self.cursor <= self.dropped + self.facts.len() {
            return;
        }
        self.facts.push_back((fact.clone(), added));
        self.weight += added;
        while self.weight > MAX_WEIGHT
            && let Some((_, oldest)) = self.facts.pop_front()
        {
            self.weight -= oldest;
            self.dropped += 1;
        }
    }

    /// A mark for [`History::seek`].
    pub fn cursor(&self) -> usize {
        self.cursor
    }

    pub fn seek(&mut self, cursor: usize) {
        self.cursor = cursor;
    }

    /// Forgets the future, because something else is about to happen.
    pub fn fork(&mut self) {
        let kept = self.cursor.saturating_sub(self.dropped);
        self.weight -= self.facts.drain(kept..).map(|(_, weight)| weight).sum::<usize>();
        self.dropped = self.dropped.min(self.cursor);
    }

    /// Up to the cursor, oldest first.
    pub fn facts(&self) -> impl DoubleEndedIterator<Item = &Fact> {
        self.facts.iter().take(self.cursor.saturating_sub(self.dropped)).map(|(fact, _)| fact)
    }

    /// The history up to the cursor without the statements about other partitions. Each partition is judged by
    /// itself, so this has the same anomalies in those that are left, and is quicker to judge.
    pub fn about(&self, tokens: &[Token]) -> History {
        let is_about = |fact: &&Fact| match &fact.event {
            Event::Node(_, NodeEvent::Writing { plan, .. }) => tokens.contains(&plan.token),
            Event::Node(_, NodeEvent::Reading { command, plan }) => {
                tokens.contains(&plan.token) || matches!(command.target, ReadTarget::Range(_))
            }
            _ => false,
        };
        let tickets = sorted_set(self.facts().filter(is_about).map(|fact| fact.cause).collect());
        let is_kept = |fact: &&Fact| match &fact.event {
            Event::Node(_, NodeEvent::Announced { .. } | NodeEvent::Truncated(_)) => true,
            Event::Node(_, NodeEvent::Writing { plan, .. }) => tokens.contains(&plan.token),
            Event::Node(..) | Event::Invoked { .. } | Event::Finished(_) => tickets.binary_search(&fact.cause).is_ok(),
            _ => true,
        };
        let facts: VecDeque<_> = self.facts().filter(is_kept).map(|fact| (fact.clone(), 0)).collect();
        History { dropped: self.dropped, cursor: self.dropped + facts.len(), weight: 0, facts }
    }

    pub fn is_partial(&self) -> bool {
        self.dropped > 0
    }
}
