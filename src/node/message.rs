//! What nodes say to each other.

use std::rc::Rc;

use super::operation::{Callback, OpId};
use super::stream::{Part, Session};
use super::system::{BatchId, Promise};
use super::task::Task;
use super::{MerkleTree, Proposal};
use crate::gossip::Gossip;
use crate::model::{Consistency, Error, Mutation, NodeId, ReadCommand, ReadTarget, Schema, TableId};
use crate::storage::{Hint, Read};

#[derive(Clone, Debug)]
pub enum Message {
    Gossip(Gossip),
    /// The reply goes to `callback`, which is not the sender when a write was forwarded.
    Request {
        callback: Callback,
        request: Request,
    },
    Reply {
        op: OpId,
        verb: Verb,
        reply: Reply,
    },
}

#[derive(Clone, Debug)]
pub enum Request {
    /// The receiver also passes it on to `forward`, the other replicas of its datacenter.
    Mutate {
        mutation: Rc<Mutation>,
        forward: Option<Rc<[NodeId]>>,
    },
    ReadRepair(Rc<Mutation>),
    Read {
        command: Rc<ReadCommand>,
        digest: bool,
    },
    /// A receiver that is not the target keeps them for it.
    Hints {
        target: NodeId,
        hints: Rc<[Hint]>,
    },
    SchemaPush(Rc<Schema>),
    SchemaPull,
    Truncate(TableId),
    BatchStore(BatchId, Rc<[Rc<Mutation>]>),
    BatchRemove(BatchId),
    /// Asks the receiver to lead a counter update.
    Counter(Rc<Mutation>, Consistency),
    Prepare(Rc<Proposal>),
    Propose(Rc<Proposal>),
    Commit(Rc<Proposal>),
    /// Asks for one chunk of a session, by number.
    Stream(Rc<Session>, u32),
    /// Starts long work, or asks whether it is still going.
    Run(Rc<Task>),
}

#[derive(Clone, Debug)]
pub enum Reply {
    Done,
    Failure(Rc<Error>),
    Data(Rc<Read>),
    Digest([u8; 16]),
    Schema(Rc<Schema>),
    Promise(Rc<Promise>),
    Accepted(bool),
    /// A chunk by number, or `None` after the last.
    Chunk(u32, Option<Part>),
    Working,
    Trees(Rc<[MerkleTree]>),
}

macro_rules! verbs {
    ($($verb:ident $name:literal,)*) => {
        /// The kinds of message, under Cassandra's names.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Verb { $($verb,)* }

        impl Verb {
            pub const ALL: &[Verb] = &[$(Verb::$verb,)*];

            pub fn name(self) -> &'static str {
                match self { $(Verb::$verb => $name,)* }
            }
        }
    };
}

// The requests that have a reply come first, each just before it.
verbs! {
    MutationReq "MUTATION_REQ", MutationRsp "MUTATION_RSP",
    ReadRepairReq "READ_REPAIR_REQ", ReadRepairRsp "READ_REPAIR_RSP",
    ReadReq "READ_REQ", ReadRsp "READ_RSP",
    RangeReq "RANGE_REQ", RangeRsp "RANGE_RSP",
    HintReq "HINT_REQ", HintRsp "HINT_RSP",
    SchemaPushReq "SCHEMA_PUSH_REQ", SchemaPushRsp "SCHEMA_PUSH_RSP",
    SchemaPullReq "SCHEMA_PULL_REQ", SchemaPullRsp "SCHEMA_PULL_RSP",
    TruncateReq "TRUNCATE_REQ", TruncateRsp "TRUNCATE_RSP",
    BatchStoreReq "BATCH_STORE_REQ", BatchStoreRsp "BATCH_STORE_RSP",
    BatchRemoveReq "BATCH_REMOVE_REQ", BatchRemoveRsp "BATCH_REMOVE_RSP",
    CounterMutationReq "COUNTER_MUTATION_REQ", CounterMutationRsp "COUNTER_MUTATION_RSP",
    PaxosPrepareReq "PAXOS_PREPARE_REQ", PaxosPrepareRsp "PAXOS_PREPARE_RSP",
    PaxosProposeReq "PAXOS_PROPOSE_REQ", PaxosProposeRsp "PAXOS_PROPOSE_RSP",
    PaxosCommitReq "PAXOS_COMMIT_REQ", PaxosCommitRsp "PAXOS_COMMIT_RSP",
    StreamReq "STREAM_REQ", StreamRsp "STREAM_RSP",
    SyncReq "SYNC_REQ", SyncRsp "SYNC_RSP",
    ValidationReq "VALIDATION_REQ", ValidationRsp "VALIDATION_RSP",
    EchoReq "ECHO_REQ", EchoRsp "ECHO_RSP",
    GossipDigestSyn "GOSSIP_DIGEST_SYN", GossipDigestAck "GOSSIP_DIGEST_ACK",
    GossipDigestAck2 "GOSSIP_DIGEST_ACK2", GossipShutdown "GOSSIP_SHUTDOWN",
}

impl Verb {
    pub fn parse(name: &str) -> Option<Verb> {
        Self::ALL.iter().copied().find(|verb| verb.name().eq_ignore_ascii_case(name))
    }

    pub fn is_gossip(self) -> bool {
        self as u8 >= Verb::EchoReq as u8
    }

    pub fn is_reply(self) -> bool {
        self.name().ends_with("_RSP") || matches!(self, Verb::GossipDigestAck | Verb::GossipDigestAck2)
    }

    /// For a request's verb, that of its reply.
    pub(super) fn reply(self) -> Verb {
        Self::ALL[self as usize + 1]
    }
}

impl Request {
    pub fn verb(&self) -> Verb {
        match self {
            Self::Mutate { .. } => Verb::MutationReq,
            Self::ReadRepair(_) => Verb::ReadRepairReq,
            Self::Read { command, .. } if matches!(command.target, ReadTarget::Key(_)) => Verb::ReadReq,
            Self::Read { .. } => Verb::RangeReq,
            Self::Hints { .. } => Verb::HintReq,
            Self::SchemaPush(_) => Verb::SchemaPushReq,
            Self::SchemaPull => Verb::SchemaPullReq,
            Self::Truncate(_) => Verb::TruncateReq,
            Self::BatchStore(..) => Verb::BatchStoreReq,
            Self::BatchRemove(_) => Verb::BatchRemoveReq,
            Self::Counter(..) => Verb::CounterMutationReq,
            Self::Prepare(_) => Verb::PaxosPrepareReq,
            Self::Propose(_) => Verb::PaxosProposeReq,
            Self::Commit(_) => Verb::PaxosCommitReq,
            Self::Stream(..) => Verb::StreamReq,
            Self::Run(task) if matches!(**task, Task::Fetch(_)) => Verb::SyncReq,
            Self::Run(_) => Verb::ValidationReq,
        }
    }
}

impl Message {
    pub fn verb(&self) -> Verb {
        match self {
            Self::Gossip(Gossip::Syn(_)) => Verb::GossipDigestSyn,
            Self::Gossip(Gossip::Ack(_)) => Verb::GossipDigestAck,
            Self::Gossip(Gossip::Ack2(_)) => Verb::GossipDigestAck2,
            Self::Gossip(Gossip::Echo) => Verb::EchoReq,
            Self::Gossip(Gossip::EchoReply) => Verb::EchoRsp,
            Self::Gossip(Gossip::Shutdown(_)) => Verb::GossipShutdown,
            Self::Request { request, .. } => request.verb(),
            Self::Reply { verb, .. } => *verb,
        }
    }
}
