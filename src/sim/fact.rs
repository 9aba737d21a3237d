//! What the world reports: the facts of a run, and the outcomes of actions.

use std::rc::Rc;

use super::{Action, Halt};
use crate::cql::Rows;
use crate::model::{Consistency, NodeId, Result, Span, Ticket, Time};
use crate::node::{Log, NodeEvent, Verb};

#[derive(Clone, Debug)]
pub struct Fact {
    /// On the protocol clock.
    pub time: Time,
    /// The request or command that led to it, or [`Ticket::NONE`].
    pub cause: Ticket,
    pub event: Event,
}

#[derive(Clone, Debug)]
pub enum Event {
    /// Something that a node did.
    Node(NodeId, NodeEvent),
    Sent(Hop),
    /// At the moment when it would have arrived.
    Lost(Hop),
    /// An action other than a statement began.
    Acted(Rc<Action>),
    Started(NodeId),
    Halted(NodeId, Halt),
    /// By its commit log settings, the node that has just halted may have lost the writes of this last stretch.
    TailAtRisk(NodeId, Span),
    /// The operator took the machine away, because it has left the ring or failed to join it.
    Retired(NodeId),
    /// The long clocks jumped.
    Skipped(Span),
    /// A client began a statement. It is in the `background` when a workload made it.
    Invoked {
        client: Rc<str>,
        text: Rc<str>,
        consistency: Consistency,
        background: bool,
    },
    /// The client's retry policy sent it again.
    Retried {
        consistency: Consistency,
    },
    /// The client's retry policy took a write that had timed out for a success.
    Forgiven,
    /// The statement or command that is the fact's cause has ended.
    Finished(Rc<Outcome>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Party {
    Client,
    Node(NodeId),
}

/// One message's way over the network.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Hop {
    pub from: Party,
    pub to: Party,
    /// `None` between a client and its coordinator.
    pub verb: Option<Verb>,
    /// Later than the fact when the sender spends time on it first.
    pub departs: Time,
    pub arrives: Time,
}

impl Hop {
    pub fn is_reply(&self) -> bool {
        self.verb.map_or(self.to == Party::Client, |verb| verb.is_reply())
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Outcome {
    pub result: Result<Product>,
    pub warnings: Vec<String>,
    /// The node that a statement was last sent to.
    pub coordinator: Option<NodeId>,
    /// How many pages its rows came in.
    pub pages: u32,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Product {
    Nothing,
    /// All pages together.
    Rows(Rows),
    /// What a node printed for an operator.
    Log(Log),
    /// A line from the simulation itself.
    Note(String),
}

impl From<Result<Product>> for Outcome {
    fn from(result: Result<Product>) -> Outcome {
        Outcome { result, warnings: Vec::new(), coordinator: None, pages: 0 }
    }
}

/// Where a run's reports go. The world only ever appends.
#[derive(Clone, Debug, Default)]
pub struct Sink {
    pub facts: Vec<Fact>,
    /// The actions that have ended, which [`super::World::run`] stops for.
    pub finished: Vec<(Ticket, Rc<Outcome>)>,
}

impl Sink {
    pub(super) fn record(&mut self, time: Time, cause: Ticket, event: Event) {
        self.facts.push(Fact { time, cause, event });
    }

    /// Ends an action.
    pub(super) fn finish(&mut self, time: Time, ticket: Ticket, outcome: impl Into<Outcome>) {
        let outcome = Rc::new(outcome.into());
        self.record(time, ticket, Event::Finished(outcome.clone()));
        self.finished.push((ticket, outcome));
    }
}
