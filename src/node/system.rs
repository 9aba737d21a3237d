//! What a node keeps across restarts besides its tables: who it is, whom it knew, and its Paxos and batch records.
//!
//! Cassandra keeps these in tables of the `system` keyspace. Here they are values, and every change is durable at once.

use std::collections::BTreeMap;
use std::rc::Rc;

use uuid::Uuid;

use super::operation::Callback;
use crate::gossip::States;
use crate::model::{DecoratedKey, Mutation, NodeId, Schema, TableId, Timestamp, Token, Tree};
use crate::storage::Disk;

/// All that is left of a node whose process has ended.
#[derive(Clone, Debug, Default)]
pub struct Drive {
    pub disk: Disk,
    pub system: SystemKeyspace,
}

#[derive(Clone, Debug, Default)]
pub struct SystemKeyspace {
    /// Nil until the first start.
    pub host_id: Uuid,
    pub generation: u32,
    /// Empty until the node has joined.
    pub tokens: Rc<[Token]>,
    pub peers: Rc<[(NodeId, Rc<States>)]>,
    pub schema: Rc<Schema>,
    pub(super) truncated_at: BTreeMap<TableId, Timestamp>,
    pub(super) batchlog: Vec<StoredBatch>,
    paxos: Tree<(TableId, DecoratedKey), PaxosState>,
}

/// A batch is named by the operation that coordinates it.
pub type BatchId = Callback;

#[derive(Clone, Debug)]
pub(super) struct StoredBatch {
    pub id: BatchId,
    pub written: Timestamp,
    pub mutations: Rc<[Rc<Mutation>]>,
}

/// A value offered for one partition under one ballot. Also carries a bare ballot, in a prepare.
#[derive(Clone, Debug, PartialEq)]
pub struct Proposal {
    pub table: TableId,
    pub key: DecoratedKey,
    /// Promises go only to strictly higher ballots, so no two coordinators can win the same one.
    pub ballot: Timestamp,
    pub update: Option<Rc<Mutation>>,
}

#[derive(Clone, Debug, Default)]
pub struct PaxosState {
    pub ballot: Timestamp,
    pub accepted: Option<Rc<Proposal>>,
    pub committed: Option<Rc<Proposal>>,
}

/// The answer to a prepare.
#[derive(Clone, Debug, Default)]
pub struct Promise {
    pub promised: bool,
    pub state: PaxosState,
}

/// The acceptor's side of Paxos.
impl SystemKeyspace {
    /// Changes the state of a proposal's partition, and tells whether `change` agreed to the proposal.
    fn vote(&mut self, proposal: &Proposal, change: &dyn Fn(&mut PaxosState) -> bool) -> Promise {
        let mut outcome = Promise::default();
        self.paxos.update(&(proposal.table, proposal.key.clone()), |state| {
            outcome = Promise { promised: change(state), state: state.clone() };
        });
        outcome
    }

    pub(super) fn prepare(&mut self, proposal: &Proposal) -> Promise {
        self.vote(proposal, &|state| {
            let promised = proposal.ballot > state.ballot;
            state.ballot = state.ballot.max(proposal.ballot);
            promised
        })
    }

    pub(super) fn propose(&mut self, proposal: &Rc<Proposal>) -> bool {
        let accept = |state: &mut PaxosState| {
            let accepted = proposal.ballot >= state.ballot;
            if accepted {
                (state.ballot, state.accepted) = (proposal.ballot, Some(proposal.clone()));
            }
            accepted
        };
        self.vote(proposal, &accept).promised
    }

    pub(super) fn commit(&mut self, proposal: &Rc<Proposal>) {
        self.vote(proposal, &|state| {
            state.accepted.take_if(|accepted| accepted.ballot <= proposal.ballot);
            if state.committed.as_ref().is_none_or(|committed| committed.ballot < proposal.ballot) {
                state.committed = Some(proposal.clone());
            }
            true
        });
    }

    /// Whether a write made at `time` was undone by a TRUNCATE.
    pub(super) fn is_truncated(&self, table: TableId, time: Timestamp) -> bool {
        self.truncated_at.get(&table).is_some_and(|&truncated| time < truncated)
    }
}
