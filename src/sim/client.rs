//! A client's settings, and the choices that a driver makes from them: where to send, and whether to try again.

use std::rc::Rc;

use super::World;
use crate::cql::{self, Statement};
use crate::model::{Consistency, Credentials, ErrorKind, NodeId, Shortfall, Span, Timestamp, WriteType};
use crate::ring::Replicas;

/// A driver stops after this many hosts, which is more than any retry policy here tries.
const PLAN_LENGTH: usize = 8;

#[derive(Clone, Debug, PartialEq)]
pub struct Settings {
    pub name: Rc<str>,
    /// On connecting, one of these must answer before the settings take effect; given none, any node.
    pub contact_points: Vec<NodeId>,
    /// Sends everything to this node, as cqlsh does.
    pub via: Option<NodeId>,
    /// Where the client is; it uses no node elsewhere. `None` is the datacenter of the first node.
    pub datacenter: Option<Rc<str>>,
    pub credentials: Option<Rc<Credentials>>,
    pub keyspace: Option<Rc<str>>,
    pub consistency: Consistency,
    pub serial_consistency: Consistency,
    pub retry: RetryPolicy,
    /// Whether its statements may run twice.
    pub idempotent: bool,
    pub timeout: Span,
    pub connect_timeout: Span,
    /// Leaves the stamping of writes to the coordinator.
    pub server_timestamps: bool,
    pub token_aware: bool,
    /// `None` fetches everything at once.
    pub page_size: Option<u32>,
    /// How far ahead its clock is.
    pub skew: Span,
}

impl Settings {
    pub const DEFAULT_NAME: &str = "default";

    /// cqlsh's settings, with a driver's routing.
    pub fn new(name: &str) -> Settings {
        Settings {
            name: name.into(),
            contact_points: Vec::new(),
            via: None,
            datacenter: None,
            credentials: None,
            keyspace: None,
            consistency: Consistency::One,
            serial_consistency: Consistency::Serial,
            retry: RetryPolicy::Default,
            idempotent: false,
            timeout: Span::seconds(10),
            connect_timeout: Span::seconds(5),
            server_timestamps: false,
            token_aware: true,
            page_size: Some(100),
            skew: Span::ZERO,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Client {
    pub settings: Rc<Settings>,
    pub(super) last_timestamp: Timestamp,
    /// Turns the round robin.
    pub(super) requests: u32,
}

impl Client {
    pub(super) fn new(settings: Rc<Settings>) -> Client {
        Client { settings, last_timestamp: Timestamp::default(), requests: 0 }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RetryPolicy {
    Default,
    Fallthrough,
    Downgrading,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Verdict {
    Fail,
    /// Reports success.
    Ignore,
    SameHost(Consistency),
    NextHost,
}

/// The strongest level that this many replicas can meet.
fn downgrade(replicas: u16) -> Verdict {
    let level =
        [None, Some(Consistency::One), Some(Consistency::Two), Some(Consistency::Three)][usize::from(replicas.min(3))];
    level.map_or(Verdict::Fail, Verdict::SameHost)
}

impl Settings {
    /// What the Java driver's policies do about an error.
    pub(super) fn verdict(&self, error: ErrorKind, retried: bool) -> Verdict {
        let downgrades =
            |shortfall: Shortfall| self.retry == RetryPolicy::Downgrading && !shortfall.consistency.is_serial();
        match error {
            _ if self.retry == RetryPolicy::Fallthrough => Verdict::Fail,
            ErrorKind::ConnectionShutdown if self.idempotent => Verdict::NextHost,
            _ if retried => Verdict::Fail,
            ErrorKind::Unavailable(shortfall) if downgrades(shortfall) => downgrade(shortfall.got),
            ErrorKind::Unavailable(_) => Verdict::NextHost,
            // Enough replicas answered, but only with digests.
            ErrorKind::ReadTimeout(shortfall) if shortfall.got >= shortfall.required => {
                Verdict::SameHost(shortfall.consistency)
            }
            ErrorKind::ReadTimeout(shortfall) if downgrades(shortfall) => downgrade(shortfall.got),
            ErrorKind::WriteTimeout(shortfall, kind) if self.idempotent => match kind {
                WriteType::BatchLog => Verdict::SameHost(self.consistency),
                WriteType::Simple | WriteType::Batch if downgrades(shortfall) && shortfall.got > 0 => Verdict::Ignore,
                WriteType::UnloggedBatch if downgrades(shortfall) => downgrade(shortfall.got),
                _ => Verdict::Fail,
            },
            _ => Verdict::Fail,
        }
    }
}

impl World {
    /// The datacenter that a client is in. A pinned client without one sits beside its node.
    pub fn home_of<'a>(&'a self, settings: &'a Settings) -> Option<&'a Rc<str>> {
        let first = || self.machines().next().filter(|_| settings.via.is_none());
        settings.datacenter.as_ref().or_else(|| Some(&first()?.location.datacenter))
    }

    /// The coordinators to try, in order: the local replicas of the key, then other local nodes in rotation.
    pub(super) fn query_plan(&self, client: &Client, statement: &Statement) -> Replicas {
        let (settings, ring, home) = (&client.settings, self.ring(), self.home_of(&client.settings));
        let is_open = |id: NodeId| self.machine(id).is_some_and(|machine| machine.looks_open(self.time()));
        if let Some(pinned) = settings.via {
            return [pinned].into_iter().filter(|&id| is_open(id)).collect();
        }
        let is_usable =
            |id: NodeId| is_open(id) && self.machine(id).map(|machine| &machine.location.datacenter) == home;
        let routing = || cql::routing(statement, self.schema(), ring.partitioner(), settings.keyspace.as_deref());
        let replicas = settings
            .token_aware
            .then(routing)
            .flatten()
            .map(|(keyspace, token)| ring.replicas(&keyspace.replication, token));
        let mut plan = replicas.unwrap_or_default();
        plan.retain(|id| is_usable(*id));
        let members = ring.members();
        for member in members.iter().cycle().skip(client.requests as usize % members.len().max(1)).take(members.len()) {
            if plan.len() >= PLAN_LENGTH {
                break;
            } else if !plan.contains(&member.id) && is_usable(member.id) {
                plan.push(member.id);
            }
        }
        plan
    }
}
