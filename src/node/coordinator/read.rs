//! A read from one set of replicas: of a partition, or of a range that they all hold.
//!
//! A partition is first read as data from the closest replica and digests from the others. If those differ, and always
//! for a range, everyone sends data. The merged answer is written back to the replicas that lacked part of it, and the
//! client hears only after they have acknowledged.

use std::rc::Rc;

use super::ReplicaPlan;
use super::latency::ReadLatency;
use super::tally::{Failures, Tally, failure, timeout};
use crate::model::{Consistency, NodeId, ReadCommand, ReadResponse, ReadTarget, Shortfall, Span, Time};
use crate::node::ask::Ask;
use crate::node::operation::{Flow, Input, Operation, Output, Scope, WAIT};
use crate::node::{NodeEvent, Reply, Request};
use crate::ring::Replicas;
use crate::storage::{self, digest};

#[derive(Clone, Debug)]
enum Phase {
    Digests(Vec<[u8; 16]>),
    Data,
    /// With the replicas that each repair went to.
    Repairing(Rc<ReadResponse>, Vec<NodeId>),
}

#[derive(Clone, Debug)]
pub(super) struct Read {
    command: Rc<ReadCommand>,
    plan: Rc<ReplicaPlan>,
    tally: Tally,
    phase: Phase,
    started: Time,
    contacted: Replicas,
    /// Those that have answered in this phase, well or badly.
    heard: Replicas,
    data: Vec<(NodeId, Rc<storage::Read>)>,
    failures: Failures,
    may_speculate: bool,
}

impl Read {
    pub fn new(command: ReadCommand, (plan, tally): (ReplicaPlan, Tally)) -> Read {
        let phase = if matches!(command.target, ReadTarget::Key(_)) { Phase::Digests(Vec::new()) } else { Phase::Data };
        let (started, heard, data, failures) = Default::default();
        let (command, contacted, plan) = (Rc::new(command), plan.contacted.clone(), Rc::new(plan));
        Read { command, plan, tally, phase, started, contacted, heard, data, failures, may_speculate: false }
    }

    fn is_range(&self) -> bool {
        matches!(self.command.target, ReadTarget::Range(_))
    }

    fn time_left(&self, op: &Scope) -> Span {
        let config = &op.node.config;
        self.started + if self.is_range() { config.range_request_timeout } else { config.read_request_timeout }
            - op.now()
    }

    fn ask(&self, replica: NodeId, digest: bool, op: &mut Scope) {
        op.send(replica, Request::Read { command: self.command.clone(), digest });
    }

    fn spare_replica(&self) -> Option<NodeId> {
        let allowed = !self.is_range() && self.plan.consistency != Consistency::EachQuorum;
        self.plan.live.iter().copied().find(|replica| allowed && !self.contacted.contains(replica))
    }

    /// Asks everyone contacted, and sets the alarm for speculation or else for the timeout.
    fn begin_round(&mut self, op: &mut Scope) -> Flow {
        for (index, &replica) in self.contacted.iter().enumerate() {
            self.ask(replica, index > 0 && matches!(self.phase, Phase::Digests(_)), op);
        }
        let (table, now, left) = (&self.command.table, op.now(), self.time_left(op));
        let latency = op.node.read_latency.entry(table.id).or_insert_with(|| ReadLatency::new(now));
        let delay = latency.speculation_delay(table.params.speculative_retry, now, op.node.config.read_request_timeout);
        let delay = delay.filter(|&delay| delay < left && self.spare_replica().is_some());
        self.may_speculate = delay.is_some();
        op.set_alarm(delay.unwrap_or(left))
    }

    fn speculate(&mut self, op: &mut Scope) -> Flow {
        if let Some(replica) = self.spare_replica() {
            op.ctx.record(NodeEvent::Speculated { replica });
            self.contacted.push(replica);
            self.ask(replica, matches!(self.phase, Phase::Digests(_)) && !self.data.is_empty(), op);
        }
        op.set_alarm(self.time_left(op))
    }

    fn receive(&mut self, from: NodeId, reply: Reply, op: &mut Scope) -> Flow {
        let good = reply.is_good();
        match (reply, &mut self.phase) {
            (_, Phase::Repairing(..)) => return WAIT,
            _ if self.heard.contains(&from) => return WAIT,
            (Reply::Digest(digest), Phase::Digests(digests)) => digests.push(digest),
            (Reply::Data(read), _) => self.data.push((from, read)),
            (Reply::Failure(error), _) => self.failures.push((from, error)),
            _ => return WAIT,
        }
        self.heard.push(from);
        if good {
            self.tally.count_reply(from, op);
        }
        if self.tally.is_met() && !self.data.is_empty() {
            return self.resolve(op);
        }
        let waiting: Replicas =
            self.contacted.iter().copied().filter(|replica| !self.heard.contains(replica)).collect();
        if self.failures.is_empty() || (!waiting.is_empty() && self.tally.with(op.node, &waiting).is_met()) {
            return WAIT;
        }
        Err(failure(self.tally.shortfall(), &self.failures, None))
    }

    fn resolve(&mut self, op: &mut Scope) -> Flow {
        let first = &self.data[0].1.response;
        let agreed = self.data[1..].iter().all(|(_, other)| other.response == *first);
        match &self.phase {
            Phase::Digests(digests) if !agreed || (!digests.is_empty() && !all_match(digests, first)) => {
                op.ctx.record(NodeEvent::DigestMismatch);
                self.phase = Phase::Data;
                self.tally.reset();
                (self.heard, self.data, self.failures) = Default::default();
                self.begin_round(op)
            }
            _ if agreed => self.finish(first.clone(), op),
            _ => self.repair(op),
        }
    }

    fn repair(&mut self, op: &mut Scope) -> Flow {
        let responses: Vec<_> = self.data.iter().map(|(_, read)| &*read.response).collect();
        let merged = Rc::new(self.command.reconcile(&responses));
        let mut repairs = Vec::new();
        for (replica, read) in self.data.iter().filter(|_| self.command.table.params.blocking_read_repair) {
            for mutation in self.command.repairs(&merged, &read.response).into_iter().map(Rc::new) {
                op.ctx.record(NodeEvent::ReadRepair { replica: *replica });
                repairs.push((*replica, Request::ReadRepair(mutation)));
            }
        }
        if repairs.is_empty() {
            return self.finish(merged, op);
        }
        op.node.read_repairs += 1;
        self.phase = Phase::Repairing(merged, repairs.iter().map(|(replica, _)| *replica).collect());
        self.may_speculate = false;
        let left = self.time_left(op);
        op.wait_for(Ask::each(repairs, left))
    }

    fn repaired(&self, replies: &[(NodeId, Reply)], op: &mut Scope) -> Flow {
        let Phase::Repairing(merged, targets) = &self.phase else { return WAIT };
        let acknowledged = |replica| replies.iter().filter(|(from, reply)| *from == replica && reply.is_good()).count();
        let is_current = |replica| acknowledged(replica) == targets.iter().filter(|&&target| target == replica).count();
        let got = self.data.iter().filter(|(replica, _)| is_current(*replica)).count() as u16;
        if got < self.plan.required {
            return Err(timeout(Shortfall { got, ..self.tally.shortfall() }, None));
        }
        self.finish(merged.clone(), op)
    }

    fn finish(&self, response: Rc<ReadResponse>, op: &mut Scope) -> Flow {
        let elapsed = op.now() - self.started;
        if let Some(latency) = op.node.read_latency.get_mut(&self.command.table.id).filter(|_| !self.is_range()) {
            latency.record(elapsed);
        }
        let (command, sources) = (self.command.clone(), self.heard[..].into());
        op.ctx.record(NodeEvent::Resolved { command, response: response.clone(), sources });
        // A replica's warning reaches the client only if that replica is the coordinator.
        let local = self.data.iter().find(|(replica, _)| *replica == op.node.id);
        Ok(Some(Output::Read(response, local.and_then(|(_, read)| read.warning.clone()))))
    }
}

fn all_match(digests: &[[u8; 16]], data: &ReadResponse) -> bool {
    let expected = digest(data);
    digests.iter().all(|digest| *digest == expected)
}

impl Operation for Read {
    fn step(&mut self, input: Input, op: &mut Scope) -> Flow {
        match input {
            Input::Start => {
                self.tally.assure_live(&self.plan, op)?;
                self.started = op.now();
                op.ctx.record(NodeEvent::Reading { command: self.command.clone(), plan: self.plan.clone() });
                self.begin_round(op)
            }
            Input::Reply(from, reply) => self.receive(from, reply, op),
            Input::Child(_, result) => self.repaired(&result?.into_replies(), op),
            _ if std::mem::take(&mut self.may_speculate) => self.speculate(op),
            _ if matches!(self.phase, Phase::Repairing(..)) => WAIT,
            _ => Err(timeout(self.tally.shortfall(), None)),
        }
    }
}
