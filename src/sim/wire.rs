//! Everything in the world but the machines, and the port through which a node writes to it.

use std::rc::Rc;

use super::queue::{Due, Queue};
use super::{Event, Fact, Hop, Network, Party};
use crate::model::{NodeId, Now, Result, Schema, Span, Ticket, Time, Timestamp};
use crate::node::{Answer, Attempt, Host, Log, Message, NodeEvent, Timer};
use crate::ring::{Member, MemberState, Partitioner, Ring};

/// While a change spreads, nodes hold a few different rings at once.
const RINGS_KEPT: usize = 6;

#[derive(Clone, Debug)]
pub(super) struct Wire {
    /// The protocol clock.
    pub time: Time,
    /// How far the long clocks have jumped ahead of it.
    pub skipped: Span,
    pub queue: Queue,
    pub network: Network,
    /// The ring by what has been announced, whether or not anyone has heard.
    pub truth: Rc<Ring>,
    /// Every change to the schema so far, merged.
    pub schema: Rc<Schema>,
    /// Most recently used last.
    rings: Vec<Rc<Ring>>,
}

impl Wire {
    pub fn new(seed: u64, time: Time, partitioner: Partitioner, members: Vec<Member>) -> Wire {
        let truth = Rc::new(Ring::new(partitioner, members));
        let (skipped, queue, schema) = Default::default();
        Wire { time, skipped, queue, network: Network::new(seed), rings: vec![truth.clone()], truth, schema }
    }

    /// The clocks of someone whose wall clock is wrong by `skew`.
    pub fn now(&self, skew: Span) -> Now {
        let elapsed = self.time + self.skipped;
        Now { protocol: self.time, elapsed, wall: Timestamp(Timestamp::START.0 + elapsed.0 + skew.0) }
    }

    /// Nothing happens in the instant of its cause.
    pub fn schedule(&mut self, after: Span, cause: Ticket, due: Due) {
        self.queue.push(self.time + after.max(Span(1)), cause, due);
    }

    fn ring(&mut self, members: Vec<Member>) -> Rc<Ring> {
        let ring = match self.rings.iter().rposition(|ring| ring.members() == members) {
            Some(index) => self.rings.remove(index),
            None => Rc::new(Ring::new(self.truth.partitioner(), members)),
        };
        if self.rings.len() == RINGS_KEPT {
            self.rings.remove(0);
        }
        self.rings.push(ring.clone());
        ring
    }

    /// Puts a node into the true ring, or takes it out. One that becomes normal takes its tokens from whoever has them,
    /// as a replacement does.
    pub fn set_member(&mut self, id: NodeId, member: Option<&Member>) {
        if self.truth.member(id) == member {
            return;
        }
        let mut members: Vec<Member> = self.truth.members().iter().filter(|old| old.id != id).cloned().collect();
        if let Some(member) = member {
            members.insert(members.partition_point(|other| other.id < id), member.clone());
        }
        self.truth = self.ring(members);
        let is_new_claim = member.is_some_and(|member| member.state == MemberState::Normal);
        if let Some(members) = self.truth.arbitrate(&|other| u32::from((other == id) == is_new_claim)) {
            self.truth = self.ring(members);
        }
    }
}

pub(super) struct Port<'a> {
    pub wire: &'a mut Wire,
    pub facts: &'a mut Vec<Fact>,
    pub node: NodeId,
    pub incarnation: u32,
}

impl Host for Port<'_> {
    fn send(&mut self, to: NodeId, message: Message, delay: Span, cause: Ticket) {
        let (from, verb, time) = (self.node, message.verb(), self.wire.time);
        let departs = time + delay;
        let arrives = departs + self.wire.network.latency(from, to, verb, departs);
        let hop = Hop { from: Party::Node(from), to: Party::Node(to), verb: Some(verb), departs, arrives };
        self.facts.push(Fact { time, cause, event: Event::Sent(hop) });
        self.wire.queue.push(arrives, cause, Due::Message { from, to, departs, message });
    }

    fn set_timer(&mut self, timer: Timer, after: Span) {
        self.wire.schedule(after, Ticket::NONE, Due::Timer { node: self.node, incarnation: self.incarnation, timer });
    }

    fn answer(&mut self, attempt: Attempt, answer: Result<Answer>) {
        let (from, departs) = (self.node, self.wire.time);
        let arrives = departs + attempt.latency;
        let hop = Hop { from: Party::Node(from), to: Party::Client, verb: None, departs, arrives };
        self.facts.push(Fact { time: departs, cause: attempt.ticket, event: Event::Sent(hop) });
        self.wire.queue.push(arrives, attempt.ticket, Due::Answer { from, departs, attempt, answer: Box::new(answer) });
    }

    fn report(&mut self, ticket: Ticket, result: Result<Log>) {
        self.wire.schedule(Span::ZERO, ticket, Due::Report { from: self.node, result: Box::new(result) });
    }

    fn record(&mut self, event: NodeEvent, cause: Ticket) {
        match &event {
            NodeEvent::Announced { node, member, .. } => self.wire.set_member(*node, member.as_deref()),
            NodeEvent::SchemaChanged(schema) => _ = self.wire.schema.absorb(schema),
            _ => {}
        }
        self.facts.push(Fact { time: self.wire.time, cause, event: Event::Node(self.node, event) });
    }

    fn ring(&mut self, members: Vec<Member>) -> Rc<Ring> {
        self.wire.ring(members)
    }
}
