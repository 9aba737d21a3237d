//! A write to one partition: sent to every live replica, answered at the consistency level, and hinted for the rest.

use std::rc::Rc;

use super::tally::{Failures, Tally, failure, timeout};
use crate::model::{Consistency, Mutation, NodeId, WriteType};
use crate::node::operation::{DONE, Flow, Input, Operation, Output, Scope, WAIT};
use crate::node::{NodeEvent, Proposal, Reply, Request};
use crate::ring::Replicas;

#[derive(Clone, Debug)]
pub(super) struct Write {
    mutation: Rc<Mutation>,
    consistency: Consistency,
    kind: WriteType,
    /// Sends a Paxos commit in place of the bare mutation.
    commit: Option<Rc<Proposal>>,
    /// A replayed batch must reach its replicas, even with handoff off.
    always_hint: bool,
    tally: Option<Tally>,
    waiting: Replicas,
    failures: Failures,
    hinted: bool,
}

impl Write {
    pub fn new(mutation: Rc<Mutation>, consistency: Consistency, kind: WriteType) -> Write {
        let (waiting, failures) = Default::default();
        Write {
            mutation,
            consistency,
            kind,
            commit: None,
            always_hint: false,
            tally: None,
            waiting,
            failures,
            hinted: false,
        }
    }

    pub fn committing(self, proposal: Rc<Proposal>) -> Write {
        Write { commit: Some(proposal), ..self }
    }

    pub fn always_hinting(self) -> Write {
        Write { always_hint: true, ..self }
    }

    fn start(&mut self, op: &mut Scope) -> Flow {
        let (plan, tally) =
            op.node.plan_write(self.mutation.table, self.mutation.update.key.token, self.consistency)?;
        if self.consistency != Consistency::Any {
            tally.assure_live(&plan, op)?;
        }
        op.ctx.record(NodeEvent::Writing { mutation: self.mutation.clone(), plan: plan.clone() });
        for &replica in plan.natural.iter().chain(&plan.pending).filter(|replica| !plan.live.contains(replica)) {
            self.hint(replica, op);
        }
        self.send(&plan.live, op);
        (self.tally, self.waiting) = (Some(tally), plan.live.clone());
        op.set_alarm(op.node.config.write_request_timeout)?;
        self.review(op)
    }

    /// One message to each replica here, and one to each other datacenter.
    fn send(&self, replicas: &[NodeId], op: &mut Scope) {
        let mut remote = Replicas::new();
        for &replica in replicas {
            match &self.commit {
                Some(proposal) => op.send(replica, Request::Commit(proposal.clone())),
                None if op.node.is_local(replica) => {
                    op.send(replica, Request::Mutate { mutation: self.mutation.clone(), forward: None })
                }
                None => remote.push(replica),
            }
        }
        while let Some(&first) = remote.first() {
            let node = &*op.node;
            let (mut group, rest): (Replicas, Replicas) =
                remote.iter().copied().partition(|&replica| node.datacenter_of(replica) == node.datacenter_of(first));
            let relay = group.remove(op.node.random.below(group.len() as u32) as usize);
            op.send(relay, Request::Mutate { mutation: self.mutation.clone(), forward: Some(group[..].into()) });
            remote = rest;
        }
    }

    fn hint(&mut self, replica: NodeId, op: &mut Scope) {
        if self.always_hint && replica != op.node.id {
            op.node.store_hint(replica, &self.mutation, op.ctx);
            self.hinted = true;
        } else {
            self.hinted |= op.node.hint(replica, &self.mutation, op.ctx);
        }
    }

    fn receive(&mut self, from: NodeId, reply: Reply, op: &mut Scope) -> Flow {
        self.waiting.retain(|replica| *replica != from);
        match (reply, &mut self.tally) {
            (Reply::Failure(error), _) => {
                self.failures.push((from, error));
                self.hint(from, op);
            }
            (_, Some(tally)) => tally.count_reply(from, op),
            (_, None) => {}
        }
        self.review(op)
    }

    /// Answers as soon as the outcome is certain, and ends when nobody is left to hear from.
    fn review(&self, op: &mut Scope) -> Flow {
        let Some(tally) = &self.tally else { return WAIT };
        if tally.is_met() || (self.hinted && self.consistency == Consistency::Any) {
            op.answer(Ok(Output::Done));
        } else if !self.failures.is_empty() && !tally.with(op.node, &self.waiting).is_met() {
            op.answer(Err(failure(tally.shortfall(), &self.failures, Some(self.kind))));
        } else {
            return WAIT;
        }
        if self.waiting.is_empty() { DONE } else { WAIT }
    }

    fn time_out(&mut self, op: &mut Scope) -> Flow {
        std::mem::take(&mut self.waiting).into_iter().for_each(|replica| self.hint(replica, op));
        match &self.tally {
            Some(tally) if self.consistency != Consistency::Any => Err(timeout(tally.shortfall(), Some(self.kind))),
            _ => DONE,
        }
    }
}

impl Operation for Write {
    fn step(&mut self, input: Input, op: &mut Scope) -> Flow {
        match input {
            Input::Start => self.start(op),
            Input::Reply(from, reply) => self.receive(from, reply, op),
            _ => self.time_out(op),
        }
    }
}
