//! What is due, in order of time and then of insertion.

use std::cmp::Reverse;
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

#[derive(Clone, Debug, Default)]
pub(super) struct Queue {
    /// Small keys keep the heap quick; the last part finds the event.
    heap: BinaryHeap<Reverse<(Time, u64, u32)>>,
    events: Slab<(Ticket, Due)>,
    inserted: u64,
}

impl Queue {
    pub fn push(&mut self, time: Time, cause: Ticket, due: Due) {
        self.inserted += 1;
        self.heap.push(Reverse((time, self.inserted, self.events.insert((cause, due)) as u32)));
    }

    pub fn next_time(&self) -> Option<Time> {
        self.heap.peek().map(|key| key.0.0)
    }

    pub fn pop(&mut self) -> Option<(Time, Ticket, Due)> {
        let Reverse((time, _, slot)) = self.heap.pop()?;
        let (cause, due) = self.events.remove(slot as usize);
        Some((time, cause, due))
    }

    /// In no useful order.
    pub fn iter(&self) -> impl Iterator<Item = (Time, Ticket, &Due)> {
        self.heap.iter().map(|&Reverse((time, _, slot))| {
            let (cause, due) = &self.events[slot as usize];
            (time, *cause, due)
        })
    }
}
