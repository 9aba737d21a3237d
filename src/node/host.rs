//! All that a node can do to the world around it.

use std::rc::Rc;

use super::{Answer, Log, Message, NodeEvent};
use crate::model::{NodeId, Now, Result, Span, Ticket, Time};
use crate::ring::{Member, Ring};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Timer {
    Gossip,
    /// Some operation's alarm may be due.
    Alarm,
    /// The commit log's sync marker.
    Mark,
    Sync,
    /// The next step of a flush or compaction.
    Work,
}

/// One try of a client's request: a retry or a further page is another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Attempt {
    pub ticket: Ticket,
    /// When the client gives up on it, which tells it from the request's other tries.
    pub deadline: Time,
    /// One way, between this client and this node.
    pub latency: Span,
}

/// Nothing here tells a node anything that it did not know.
pub trait Host {
    /// Puts a message on the wire once `delay` has been spent preparing it.
    fn send(&mut self, to: NodeId, message: Message, delay: Span, cause: Ticket);
    fn set_timer(&mut self, timer: Timer, after: Span);
    fn answer(&mut self, attempt: Attempt, answer: Result<Answer>);
    /// Ends an operator's command.
    fn report(&mut self, ticket: Ticket, result: Result<Log>);
    fn record(&mut self, event: NodeEvent, cause: Ticket);
    /// The ring of these members. Nodes that believe the same share one copy.
    fn ring(&mut self, members: Vec<Member>) -> Rc<Ring>;
}

/// The circumstances of one step of a node.
pub struct Context<'a> {
    pub now: Now,
    /// The request or command that this step serves. It passes on to messages and facts.
    pub cause: Ticket,
    pub host: &'a mut dyn Host,
}

impl Context<'_> {
    pub(super) fn send(&mut self, to: NodeId, message: Message) {
        self.host.send(to, message, Span::ZERO, self.cause);
    }

    pub(super) fn record(&mut self, event: NodeEvent) {
        self.host.record(event, self.cause);
    }
}
