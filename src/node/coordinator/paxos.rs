//! The proposer's side of Paxos (v1), for conditional writes and SERIAL reads.
//!
//! Prepare a ballot; first finish any proposal that a replica has accepted and nobody committed; read; propose;
//! commit. A read or a failed condition proposes an empty update, which is never committed but supersedes any
//! proposal that only a minority accepted. Losing to a higher ballot starts over after a random pause.

use std::rc::Rc;

use super::ReplicaPlan;
use super::scan::fetch;
use super::tally::{timeout, unavailable};
use super::write::Write;
use crate::cql::{Conditional, Rows};
use crate::model::{
    Consistency, DecoratedKey, Error, Mutation, NodeId, ReadCommand, ReadTarget, Result, Shortfall, Span, Time,
    Timestamp, WriteType,
};
use crate::node::ask::{Ask, count_good};
use crate::node::operation::{Flow, Input, Operation, Output, Scope};
use crate::node::system::PaxosState;
use crate::node::{NodeEvent, PaxosStep, Proposal, Reply, Request};
use crate::ring::Replicas;

const MAX_BACKOFF: Span = Span::millis(100);

#[derive(Clone, Debug)]
enum Phase {
    Preparing,
    /// Proposing another coordinator's update, to commit it and start over.
    Finishing(Rc<Proposal>),
    /// Committing it, or pausing after a lost round.
    Restarting,
    Reading,
    /// With the client's result, or `None` for a SERIAL read.
    Proposing(Rc<Proposal>, Option<Rows>),
    /// Committing and then giving these rows, or reading for a SERIAL read.
    Concluding(Option<Rows>),
}

#[derive(Clone, Debug)]
pub(super) struct Paxos {
    command: ReadCommand,
    key: DecoratedKey,
    /// `None` for a SERIAL read.
    conditional: Option<Rc<Conditional>>,
    serial: Consistency,
    commit_consistency: Consistency,
    phase: Phase,
    started: Time,
    ballot: Timestamp,
    contentions: u32,
    participants: Replicas,
    required: u16,
}

impl Paxos {
    pub fn write(conditional: Rc<Conditional>, serial: Consistency, consistency: Consistency) -> Result<Paxos> {
        let paxos = Paxos::read(conditional.read(), serial)?;
        Ok(Paxos { conditional: Some(conditional), commit_consistency: consistency, ..paxos })
    }

    pub fn read(command: ReadCommand, serial: Consistency) -> Result<Paxos> {
        let ReadTarget::Key(key) = command.target.clone() else { return Err(one_partition_only()) };
        let commit_consistency = quorum_of(serial);
        let (started, ballot, contentions, participants, required) = Default::default();
        let phase = Phase::Restarting;
        Ok(Paxos {
            command,
            key,
            conditional: None,
            serial,
            commit_consistency,
            phase,
            started,
            ballot,
            contentions,
            participants,
            required,
        })
    }

    fn record(&self, step: PaxosStep, op: &mut Scope) {
        op.ctx.record(NodeEvent::Paxos { step, ballot: self.ballot });
    }

    fn proposal(&self, update: Option<Rc<Mutation>>) -> Rc<Proposal> {
        Rc::new(Proposal { table: self.command.table.id, key: self.key.clone(), ballot: self.ballot, update })
    }

    fn shortfall(&self, got: u16) -> Shortfall {
        Shortfall { consistency: self.serial, required: self.required, got }
    }

    fn timeout(&self, got: u16, message: Option<String>) -> Error {
        let error = timeout(self.shortfall(got), self.conditional.as_ref().map(|_| WriteType::Cas));
        message.filter(|_| self.conditional.is_some()).map_or(error.clone(), |message| Error::new(error.kind, message))
    }

    /// A majority of natural and pending replicas together.
    fn choose_participants(&mut self, op: &mut Scope) -> Result<()> {
        let (plan, _) = op.node.plan_write(self.command.table.id, self.key.token, self.serial)?;
        let takes_part = |replica: &NodeId| !self.serial.is_local() || op.node.is_local(*replica);
        let [natural, pending, live] = [&plan.natural, &plan.pending, &plan.live]
            .map(|all| all.iter().copied().filter(takes_part).collect::<Replicas>());
        self.required = (natural.len() + pending.len()) as u16 / 2 + 1;
        self.participants = live.clone();
        let mut error = unavailable(self.shortfall(live.len() as u16));
        if pending.len() > 1 {
            error.message = format!(
                "Cannot perform LWT operation as there is more than one ({}) pending range movement",
                pending.len()
            );
        } else if live.len() >= usize::from(self.required) {
            return Ok(());
        }
        op.ctx.record(NodeEvent::Unavailable(Rc::new(ReplicaPlan {
            required: self.required,
            live,
            ..ReplicaPlan::clone(&plan)
        })));
        Err(error)
    }

    fn ask(&self, request: &Request, ends_on_refusal: bool, op: &mut Scope) -> Flow {
        let ask = Ask::all(&self.participants, request, op.node.config.write_request_timeout);
        op.wait_for(ask.quorum(self.required, ends_on_refusal))
    }

    fn prepare(&mut self, op: &mut Scope) -> Flow {
        if op.now() - self.started > op.node.config.cas_contention_timeout {
            let (required, retries) = (self.required, self.contentions);
            let message = format!(
                "CAS operation timed out: received 0 of {required} required responses after {retries} contention retries"
            );
            return Err(self.timeout(0, Some(message)));
        }
        self.choose_participants(op)?;
        self.ballot = op.node.next_timestamp(op.ctx.now.wall.max(Timestamp(self.ballot.0 + 1)));
        self.phase = Phase::Preparing;
        self.record(PaxosStep::Prepare, op);
        self.ask(&Request::Prepare(self.proposal(None)), true, op)
    }

    fn back_off(&mut self, op: &mut Scope) -> Flow {
        self.record(PaxosStep::Preempted, op);
        self.contentions += 1;
        self.phase = Phase::Restarting;
        let pause = Span(i64::from(op.node.random.below(MAX_BACKOFF.0 as u32)));
        op.set_alarm(pause)
    }

    fn promised(&mut self, replies: &[(NodeId, Reply)], op: &mut Scope) -> Flow {
        let states: Vec<(NodeId, &PaxosState)> = replies
            .iter()
            .filter_map(
                |(from, reply)| if let Reply::Promise(promise) = reply { Some((*from, &promise.state)) } else { None },
            )
            .collect();
        let good = count_good(replies);
        if usize::from(good) < replies.len() {
            self.ballot = states.iter().map(|(_, state)| state.ballot).fold(self.ballot, Ord::max);
            return self.back_off(op);
        } else if good < self.required {
            return Err(self.timeout(good, None));
        }
        let accepted =
            states.iter().filter_map(|(_, state)| state.accepted.as_ref()).max_by_key(|proposal| proposal.ballot);
        let committed =
            states.iter().filter_map(|(_, state)| state.committed.as_ref()).max_by_key(|proposal| proposal.ballot);
        let ballot_of = |proposal: Option<&Rc<Proposal>>| proposal.map(|proposal| proposal.ballot);
        if let Some(unfinished) =
            accepted.filter(|proposal| proposal.update.is_some() && ballot_of(accepted) > ballot_of(committed))
        {
            let proposal = self.proposal(unfinished.update.clone());
            self.phase = Phase::Finishing(proposal.clone());
            self.record(PaxosStep::FinishOther, op);
            return self.ask(&Request::Propose(proposal), false, op);
        }
        let behind = states.iter().filter(|(_, state)| ballot_of(state.committed.as_ref()) < ballot_of(committed));
        let behind: Replicas = behind.map(|(replica, _)| *replica).collect();
        if let Some(committed) = committed.filter(|_| !behind.is_empty()) {
            self.record(PaxosStep::CatchUp, op);
            self.phase = Phase::Restarting;
            return op.wait_for(Ask::all(
                &behind,
                &Request::Commit(committed.clone()),
                op.node.config.write_request_timeout,
            ));
        }
        if self.conditional.is_none() {
            return self.propose(None, None, op);
        }
        self.phase = Phase::Reading;
        self.read_at_quorum(op)
    }

    fn read_at_quorum(&self, op: &mut Scope) -> Flow {
        self.record(PaxosStep::Read, op);
        op.wait_for_all(vec![fetch(op.node, self.command.clone(), quorum_of(self.serial))?])
    }

    fn propose(&mut self, update: Option<Rc<Mutation>>, rows: Option<Rows>, op: &mut Scope) -> Flow {
        self.record(if update.is_some() { PaxosStep::Propose } else { PaxosStep::ProposeEmpty }, op);
        let proposal = self.proposal(update);
        self.phase = Phase::Proposing(proposal.clone(), rows);
        self.ask(&Request::Propose(proposal), false, op)
    }

    /// Whether a quorum accepted. When only some did, the proposal may yet win, and `must_know` makes that an error.
    fn is_accepted(&self, replies: &[(NodeId, Reply)], must_know: bool) -> Result<bool> {
        match count_good(replies) {
            good if good >= self.required => Ok(true),
            good if replies.len() < self.participants.len() => Err(self.timeout(good, None)),
            good if good > 0 && must_know => {
                let message =
                    format!("CAS operation result is unknown - proposal accepted by {good} but not a quorum.");
                Err(self.timeout(good, Some(message)))
            }
            _ => Ok(false),
        }
    }

    fn commit(&self, proposal: Rc<Proposal>, op: &mut Scope) -> Option<Flow> {
        let write = Write::new(proposal.update.clone()?, self.commit_consistency, WriteType::Simple);
        self.record(PaxosStep::Commit, op);
        Some(op.wait_for(write.committing(proposal)))
    }

    fn advance(&mut self, output: Output, op: &mut Scope) -> Flow {
        match (std::mem::replace(&mut self.phase, Phase::Restarting), output) {
            (Phase::Preparing, output) => self.promised(&output.into_replies(), op),
            (Phase::Finishing(proposal), Output::Replies(replies)) if self.is_accepted(&replies, false)? => {
                self.commit(proposal, op).unwrap_or_else(|| self.prepare(op))
            }
            (Phase::Reading, Output::Read(current, _)) => {
                let conditional = self.conditional.as_ref().expect("only a conditional write reads before it proposes");
                let (update, rows) = conditional.evaluate(&current, self.ballot)?;
                update.iter().try_for_each(|mutation| op.node.store.check_size(mutation))?;
                self.propose(update.map(Rc::new), Some(rows), op)
            }
            (Phase::Proposing(proposal, rows), Output::Replies(replies)) if self.is_accepted(&replies, true)? => {
                self.phase = Phase::Concluding(rows.clone());
                match rows {
                    None => self.read_at_quorum(op),
                    Some(rows) => self.commit(proposal, op).unwrap_or(Ok(Some(Output::Rows(rows)))),
                }
            }
            (Phase::Finishing(_) | Phase::Proposing(..), _) => self.back_off(op),
            (Phase::Concluding(rows), output) => Ok(Some(rows.map_or(output, Output::Rows))),
            (Phase::Restarting | Phase::Reading, _) => self.prepare(op),
        }
    }
}

fn quorum_of(serial: Consistency) -> Consistency {
    if serial.is_local() { Consistency::LocalQuorum } else { Consistency::Quorum }
}

pub(super) fn one_partition_only() -> Error {
    Error::invalid("SERIAL/LOCAL_SERIAL consistency may only be requested for one partition at a time")
}

impl Operation for Paxos {
    fn step(&mut self, input: Input, op: &mut Scope) -> Flow {
        match input {
            Input::Start => {
                self.started = op.now();
                op.ctx.record(NodeEvent::Contending { conditional: self.conditional.clone(), serial: self.serial });
                self.prepare(op)
            }
            Input::Child(_, result) => self.advance(result?, op),
            _ => self.prepare(op),
        }
    }
}
