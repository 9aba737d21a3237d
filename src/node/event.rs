//! The facts that a node reports about its own doings.

use std::rc::Rc;

use super::{MerkleTree, ReplicaPlan, StreamSession};
use crate::cql::Conditional;
use crate::gossip::Status;
use crate::model::{Consistency, Mutation, NodeId, ReadCommand, ReadResponse, Schema, TableId, Timestamp, TokenRange};
use crate::ring::Member;
use crate::storage::{Read, StorageEvent};

#[derive(Clone, Debug)]
pub enum NodeEvent {
    MarkedUp(NodeId),
    /// `phi` is `None` when the peer announced that it was going.
    MarkedDown {
        peer: NodeId,
        phi: Option<f64>,
    },
    /// This node set a status, its own or a dead node's.
    Announced {
        node: NodeId,
        status: Status,
        member: Option<Rc<Member>>,
    },
    SchemaChanged(Rc<Schema>),

    /// Too few of the plan's replicas were believed alive, so nothing was sent.
    Unavailable(Rc<ReplicaPlan>),
    Writing {
        mutation: Rc<Mutation>,
        plan: Rc<ReplicaPlan>,
    },
    Reading {
        command: Rc<ReadCommand>,
        plan: Rc<ReplicaPlan>,
    },
    /// A reply reached the coordinator, which now has `got` that count.
    Counted {
        from: NodeId,
        got: u16,
        required: u16,
    },
    Speculated {
        replica: NodeId,
    },
    DigestMismatch,
    ReadRepair {
        replica: NodeId,
    },
    /// What the replicas' answers came to.
    Resolved {
        command: Rc<ReadCommand>,
        response: Rc<ReadResponse>,
        sources: Rc<[NodeId]>,
    },
    /// Paxos begins for a conditional write, or for a SERIAL read.
    Contending {
        conditional: Option<Rc<Conditional>>,
        serial: Consistency,
    },
    Paxos {
        step: PaxosStep,
        ballot: Timestamp,
    },

    /// Written to this node's commit log and memtable.
    Applied(Rc<Mutation>),
    Read {
        command: Rc<ReadCommand>,
        read: Rc<Read>,
        digest: bool,
    },
    /// A replica could not do what it was asked, and said so.
    Failed(Rc<str>),
    Storage(StorageEvent),
    Truncated(TableId),

    HintStored {
        target: NodeId,
    },
    /// Handoff is off, or the target has been down for longer than the hint window.
    HintSkipped {
        target: NodeId,
    },
    HintsDelivered {
        target: NodeId,
        delivered: u32,
    },

    StreamStarted(Rc<StreamSession>),
    /// Recorded by the receiver, once the data is in its SSTables.
    Streamed {
        session: Rc<StreamSession>,
        partitions: u32,
        bytes: u64,
    },
    /// A repair compared two replicas' trees, one for each range.
    TreesCompared {
        table: TableId,
        pair: [NodeId; 2],
        trees: Rc<[Rc<[MerkleTree]>; 2]>,
        differing: Rc<[TokenRange]>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PaxosStep {
    Prepare,
    /// A replica had promised a higher ballot.
    Preempted,
    /// Proposing what another coordinator left accepted but uncommitted.
    FinishOther,
    /// Sending the newest commit to replicas that lack it.
    CatchUp,
    Read,
    Propose,
    /// A read or a failed condition proposes nothing, to supersede any minority proposal.
    ProposeEmpty,
    Commit,
}
