//! The world's state, its event loop, and the questions that it answers.

use std::rc::Rc;

use super::driver::Drivers;
use super::operator::Operator;
use super::queue::Due;
use super::wire::Wire;
use super::workload::Traffic;
use super::{Event, Hop, Machine, Network, Party, Sink};
use crate::model::{NodeId, Now, Schema, Span, Ticket, Time, mix};
use crate::node::{Answer, Config, Message, Node, Query};
use crate::ring::Ring;

#[derive(Clone, Debug)]
pub struct World {
    pub(super) seed: u64,
    pub(super) wire: Wire,
    /// By node number.
    pub(super) machines: Vec<Option<Machine>>,
    /// The configuration that a new machine gets.
    pub(super) defaults: Rc<Config>,
    pub(super) drivers: Drivers,
    pub(super) traffic: Traffic,
    pub(super) operator: Operator,
    /// The highest number that a node has been promised, so that no name is given twice.
    pub(super) promised: u16,
    /// Processes started so far.
    pub(super) incarnations: u32,
    last_ticket: Ticket,
    events: u64,
    pub(super) digest: u64,
}

impl World {
    pub(super) fn new(seed: u64, wire: Wire, defaults: Rc<Config>) -> World {
        let (machines, drivers, traffic, operator, last_ticket) = Default::default();
        World {
            seed,
            wire,
            machines,
            defaults,
            drivers,
            traffic,
            operator,
            promised: 0,
            incarnations: 0,
            last_ticket,
            events: 0,
            digest: seed,
        }
    }

    pub(super) fn next_ticket(&mut self) -> Ticket {
        self.last_ticket = Ticket(self.last_ticket.0.checked_add(1).unwrap_or(1));
        self.last_ticket
    }

    /// Runs the events up to and including `until`, and tells whether it got there. It stops short after `budget`
    /// events, which it counts down, and at the end of the instant in which an action finishes.
    pub fn run(&mut self, mut until: Time, budget: &mut u64, sink: &mut Sink) -> bool {
        let (target, finished) = (until, sink.finished.len());
        while self.wire.queue.next_time().is_some_and(|time| time <= until) {
            if *budget == 0 {
                return false;
            }
            *budget -= 1;
            self.step(sink);
            if sink.finished.len() > finished {
                until = self.wire.time;
            }
        }
        self.wire.time = self.wire.time.max(until);
        until == target
    }

    fn step(&mut self, sink: &mut Sink) {
        let Some((time, cause, due)) = self.wire.queue.pop() else { return };
        self.wire.time = time;
        self.events += 1;
        let target = match due {
            Due::Message { to, .. } | Due::Query { to, .. } | Due::Admin { to, .. } | Due::Timer { node: to, .. } => {
                self.machine(to)
            }
            _ => None,
        };
        if let Some(thaw) = target.and_then(|machine| machine.frozen_until(time)) {
            return self.wire.queue.push(thaw, cause, due);
        }
        let (incarnation, number) = target
            .filter(|machine| machine.node().is_some())
            .map(|machine| (machine.incarnation, machine.id.0))
            .unzip();
        self.digest = mix(self.digest, (time.0 as u64) << 10 ^ u64::from(number.unwrap_or(0)));
        match due {
            Due::Message { from, to, departs, message } => {
                let verb = message.verb();
                // What was sent to an earlier process went down with its connection.
                let is_open = self.node(to).is_some_and(|node| node.started() <= departs);
                if !self.wire.network.loses(from, to, verb, departs) && is_open {
                    self.drive(to, cause, sink, |node, ctx| node.receive(from, message, time - departs, ctx));
                } else {
                    let hop =
                        Hop { from: Party::Node(from), to: Party::Node(to), verb: Some(verb), departs, arrives: time };
                    sink.record(time, cause, Event::Lost(hop));
                }
            }
            Due::Timer { node, incarnation: set_by, timer } if incarnation == Some(set_by) => {
                self.drive(node, cause, sink, |node, ctx| node.wake(timer, ctx));
            }
            Due::Query { to, incarnation: connected, attempt, query, .. } if incarnation == Some(connected) => {
                self.drive(to, cause, sink, |node, ctx| node.execute(attempt, *query, ctx));
            }
            Due::Query { to, departs, .. } => {
                let hop = Hop { from: Party::Client, to: Party::Node(to), verb: None, departs, arrives: time };
                sink.record(time, cause, Event::Lost(hop));
            }
            Due::Answer { attempt, answer, .. } => self.receive_answer(attempt, *answer, sink),
            Due::Admin { to, incarnation: connected, admin } if incarnation == Some(connected) => {
                self.drive(to, cause, sink, |node, ctx| node.administer(*admin, ctx));
            }
            Due::Timer { .. } | Due::Admin { .. } => {}
            Due::Report { from, result } => self.receive_report(cause, from, *result, sink),
            Due::ClientTimer => self.time_out_calls(sink),
            Due::Arrival(workload) => self.arrive(workload, sink),
            Due::Poll => self.poll(sink),
        }
    }
}

/// Looking at the world.
impl World {
    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// The protocol clock, by which events, facts and seeking go.
    pub fn time(&self) -> Time {
        self.wire.time
    }

    /// All three clocks, with a wall clock that is right.
    pub fn now(&self) -> Now {
        self.wire.now(Span::ZERO)
    }

    /// The clocks as a node reads them.
    pub fn now_on(&self, id: NodeId) -> Now {
        self.wire.now(self.machine(id).map_or(Span::ZERO, |machine| machine.skew))
    }

    pub fn next_event_time(&self) -> Option<Time> {
        self.wire.queue.next_time()
    }

    /// Events run so far: the measure of work.
    pub fn events(&self) -> u64 {
        self.events
    }

    /// A hash of when and where every event so far has happened, of what clients were told, and of the nodes' loads.
    pub fn digest(&self) -> u64 {
        self.nodes().map(|node| node.store().load_bytes()).fold(self.digest, mix)
    }

    pub fn machine(&self, id: NodeId) -> Option<&Machine> {
        self.machines.get(id.index())?.as_ref()
    }

    /// By number.
    pub fn machines(&self) -> impl Iterator<Item = &Machine> + Clone {
        self.machines.iter().flatten()
    }

    /// The node, if it is running.
    pub fn node(&self, id: NodeId) -> Option<&Node> {
        self.machine(id)?.node()
    }

    /// The running nodes, by number.
    pub fn nodes(&self) -> impl Iterator<Item = &Node> + Clone {
        self.machines().filter_map(Machine::node)
    }

    /// The true ring: what has been announced, whether or not anyone has heard.
    pub fn ring(&self) -> &Rc<Ring> {
        &self.wire.truth
    }

    /// The schema that every node will have once all changes have spread.
    pub fn schema(&self) -> &Rc<Schema> {
        &self.wire.schema
    }

    pub fn network(&self) -> &Network {
        &self.wire.network
    }

    /// The messages under way, each with its cause, in no useful order.
    pub fn in_flight(&self) -> impl Iterator<Item = (Hop, Ticket)> {
        self.cargoes().map(|(hop, cause, _)| (hop, cause))
    }

    /// What a message under way carries.
    pub fn cargo(&self, hop: &Hop) -> Option<Cargo<'_>> {
        self.cargoes().find(|(other, ..)| other == hop).map(|(.., cargo)| cargo)
    }

    fn cargoes(&self) -> impl Iterator<Item = (Hop, Ticket, Cargo<'_>)> {
        self.wire.queue.iter().filter_map(|(arrives, cause, due)| {
            let (from, to, verb, departs, cargo) = match *due {
                Due::Message { from, to, departs, ref message } => {
                    (Party::Node(from), Party::Node(to), Some(message.verb()), departs, Cargo::Message(message))
                }
                Due::Query { to, departs, ref query, .. } => {
                    (Party::Client, Party::Node(to), None, departs, Cargo::Query(query))
                }
                Due::Answer { from, departs, ref answer, .. } => {
                    (Party::Node(from), Party::Client, None, departs, Cargo::Answer(answer))
                }
                _ => return None,
            };
            Some((Hop { from, to, verb, departs, arrives }, cause, cargo))
        })
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Cargo<'a> {
    Message(&'a Message),
    Query(&'a Query),
    Answer(&'a crate::model::Result<Answer>),
}
