//! One round of requests: the building block of Paxos, batches, schema pushes and hint delivery.

use super::operation::{Flow, Input, Operation, Output, Scope};
use super::{NodeEvent, Reply, Request};
use crate::model::{NodeId, Span};

/// Ends with [`Output::Replies`] when enough replies are good, when all are in, or at the timeout.
#[derive(Clone, Debug)]
pub(super) struct Ask {
    requests: Vec<(NodeId, Request)>,
    timeout: Span,
    /// How many good replies suffice, when that is fewer than all.
    quorum: Option<u16>,
    ends_on_refusal: bool,
    asked: usize,
    replies: Vec<(NodeId, Reply)>,
}

impl Ask {
    pub fn each(requests: Vec<(NodeId, Request)>, timeout: Span) -> Ask {
        Ask { asked: requests.len(), requests, timeout, quorum: None, ends_on_refusal: false, replies: Vec::new() }
    }

    pub fn all(targets: &[NodeId], request: &Request, timeout: Span) -> Ask {
        Ask::each(targets.iter().map(|&target| (target, request.clone())).collect(), timeout)
    }

    pub fn quorum(self, required: u16, ends_on_refusal: bool) -> Ask {
        Ask { quorum: Some(required), ends_on_refusal, ..self }
    }
}

impl Reply {
    pub(super) fn is_good(&self) -> bool {
        match self {
            Reply::Failure(_) | Reply::Accepted(false) => false,
            Reply::Promise(promise) => promise.promised,
            _ => true,
        }
    }
}

impl Output {
    pub(super) fn into_replies(self) -> Vec<(NodeId, Reply)> {
        if let Output::Replies(replies) = self { replies } else { Vec::new() }
    }
}

pub(super) fn count_good(replies: &[(NodeId, Reply)]) -> u16 {
    replies.iter().filter(|(_, reply)| reply.is_good()).count() as u16
}

impl Operation for Ask {
    fn step(&mut self, input: Input, op: &mut Scope) -> Flow {
        let settled = match input {
            Input::Start => {
                self.requests.drain(..).for_each(|(target, request)| op.send(target, request));
                op.set_alarm(self.timeout)?;
                false
            }
            Input::Reply(from, reply) => {
                let refused = self.ends_on_refusal && !reply.is_good();
                self.replies.push((from, reply));
                refused
                    || self.quorum.is_some_and(|required| {
                        let got = count_good(&self.replies);
                        op.ctx.record(NodeEvent::Counted { from, got, required });
                        got >= required
                    })
            }
            _ => true,
        };
        let done = settled || self.replies.len() == self.asked;
        Ok(done.then(|| Output::Replies(std::mem::take(&mut self.replies))))
    }
}
