//! What is due, in order of time and then of insertion.

use std::cmp::Ordering;
use std::collections::BinaryHeap;

use slab::Slab;

use crate::model::{NodeId, Result, Ticket, Time};
use crate::node::{Admin, Answer, Attempt, Log, Message, Query, Timer};

#[derive(Clone, Debug)]
pub(super) enum Due {
    Message {
        from: NodeId,
        to: NodeId,
        departs: Time,
        message: Message,
    },
    /// This and the others that name an incarnation mean nothing to a later process.
    Timer {
        node: NodeId,
        incarnation: u32,
        timer: Timer,
    },
    Query {
        to: NodeId,
        incarnation: u32,
        departs: Time,
        attempt: Attempt,
        query: Box<Query>,
    },
    Answer {
        from: NodeId,
        departs: Time,
        attempt: Attempt,
        answer: Box<Result<Answer>>,
    },
    Admin {
        to: NodeId,
        incarnation: u32,
        admin: Box<Admin>,
    },
    Report {
        from: NodeId,
        result: Box<Result<Log>>,
    },
    /// Some client's patience may have run out.
    ClientTimer,
    /// The next request of the workload with this number.
    Arrival(u32),
    /// The operator looks at what is being waited for.
    Poll,
}

/// An event's place in the heap, which small keys keep quick. The greatest is due first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Key {
    time: Time,
    inserted: u64,
    slot: usize,
}

impl Ord for Key {
    fn cmp(&self, other: &Key) -> Ordering {
        other.time.cmp(&self.time).then(other.inserted.cmp(&self.inserted))
    }
}

impl PartialOrd for Key {
    fn partial_cmp(&self, other: &Key) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Queue {
    heap: BinaryHeap<Key>,
    events: Slab<(Ticket, Due)>,
    inserted: u64,
}

impl Queue {
    pub fn push(&mut self, time: Time, cause: Ticket, due: Due) {
        self.inserted += 1;
        self.heap.push(Key { time, inserted: self.inserted, slot: self.events.insert((cause, due)) });
    }

    pub fn next_time(&self) -> Option<Time> {
        self.heap.peek().map(|key| key.time)
    }

    pub fn pop(&mut self) -> Option<(Time, Ticket, Due)> {
        let Key { time, slot, .. } = self.heap.pop()?;
        let (cause, due) = self.events.remove(slot);
        Some((time, cause, due))
    }

    /// In no useful order.
    pub fn iter(&self) -> impl Iterator<Item = (Time, Ticket, &Due)> {
        self.heap.iter().map(|&Key { time, slot, .. }| {
            let (cause, due) = &self.events[slot];
            (time, *cause, due)
        })
    }
}
