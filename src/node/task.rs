//! Long work that one node asks of another, kept alive by asking again.

use std::rc::Rc;

use super::operation::{DONE, Flow, Input, Operation, Output, Scope, WAIT};
use super::repair::Validation;
use super::stream::{Fetch, Session};
use super::{Reply, Request};
use crate::model::{Error, NodeId, Result, Span, TableId, Time, TokenRange};

pub(super) const RETRY_INTERVAL: Span = Span::seconds(2);
const MAX_SILENCE: Span = Span::seconds(30);

/// Doing one twice is harmless, so a node that restarted or whose reply was lost simply begins again.
#[derive(Clone, Debug)]
pub enum Task {
    Fetch(Rc<Session>),
    Validate(TableId, Rc<[TokenRange]>),
}

impl Task {
    pub(super) fn operation(&self) -> Box<dyn Operation> {
        match self {
            Task::Fetch(session) => Box::new(Fetch::new(session.clone())),
            Task::Validate(table, ranges) => Box::new(Validation::new(*table, ranges.clone())),
        }
    }
}

/// Stands in for a TCP connection: sends again until answered, and breaks when the peer is down or long silent.
#[derive(Clone, Debug)]
pub(super) struct Connection {
    pub peer: NodeId,
    heard: Option<Time>,
}

impl Connection {
    pub fn to(peer: NodeId) -> Connection {
        Connection { peer, heard: None }
    }

    pub fn hear(&mut self, reply: &Reply, op: &Scope) -> Result<()> {
        self.heard = Some(op.now());
        if let Reply::Failure(error) = reply { Err(Error::clone(error)) } else { Ok(()) }
    }

    /// Sends the request, and sets the alarm for sending it again.
    pub fn send(&mut self, request: Request, op: &mut Scope) -> Flow {
        let silence = op.now() - *self.heard.get_or_insert(op.now());
        if silence > MAX_SILENCE || !op.node.gossiper.is_alive(self.peer) {
            return Err(Error::refused(format!("Stream failed: session with /{}:7000 failed", self.peer.address())));
        }
        op.send(self.peer, request);
        op.set_alarm(RETRY_INTERVAL)
    }
}

/// Has a node do a task, and ends with its result.
#[derive(Clone, Debug)]
pub(super) struct Delegate {
    connection: Connection,
    task: Rc<Task>,
}

pub(super) fn delegate(worker: NodeId, task: Task) -> Box<dyn Operation> {
    Box::new(Delegate { connection: Connection::to(worker), task: Rc::new(task) })
}

impl Operation for Delegate {
    fn step(&mut self, input: Input, op: &mut Scope) -> Flow {
        let Input::Reply(_, reply) = input else { return self.connection.send(Request::Run(self.task.clone()), op) };
        self.connection.hear(&reply, op)?;
        match reply {
            Reply::Working => WAIT,
            Reply::Trees(trees) => Ok(Some(Output::Trees(trees))),
            _ => DONE,
        }
    }
}
