//! What a consistency level waits for, the count towards it, and the errors for falling short.

use std::rc::Rc;

use smallvec::{SmallVec, smallvec};

use super::ReplicaPlan;
use crate::model::{Consistency, Error, ErrorKind, NodeId, Replication, Result, Shortfall, WriteType};
use crate::node::operation::Scope;
use crate::node::{Node, NodeEvent};

#[derive(Clone, Debug)]
pub struct Tally {
    consistency: Consistency,
    quotas: SmallVec<[Quota; 1]>,
}

#[derive(Clone, Debug)]
struct Quota {
    /// `None` counts replicas anywhere.
    datacenter: Option<Rc<str>>,
    required: u16,
    got: u16,
}

fn quorum(replicas: u16) -> u16 {
    replicas / 2 + 1
}

impl Tally {
    /// An empty count, for a coordinator in datacenter `local`.
    pub fn new(consistency: Consistency, replication: &Replication, local: &Rc<str>) -> Tally {
        let quota =
            |datacenter: Option<&Rc<str>>, required| Quota { datacenter: datacenter.cloned(), required, got: 0 };
        let quotas = match (consistency, replication) {
            (Consistency::Any | Consistency::One, _) => smallvec![quota(None, 1)],
            (Consistency::Two, _) => smallvec![quota(None, 2)],
            (Consistency::Three, _) => smallvec![quota(None, 3)],
            (Consistency::All, _) => smallvec![quota(None, replication.factor().max(1))],
            (Consistency::LocalOne, _) => smallvec![quota(Some(local), 1)],
            (Consistency::LocalQuorum | Consistency::LocalSerial, _) => {
                smallvec![quota(Some(local), quorum(replication.factor_in(local)))]
            }
            (Consistency::EachQuorum, Replication::NetworkTopology(factors)) if replication.factor() > 0 => {
                let replicated = factors.iter().filter(|(_, factor)| *factor > 0);
                replicated.map(|(datacenter, factor)| quota(Some(datacenter), quorum(*factor))).collect()
            }
            (Consistency::Quorum | Consistency::Serial | Consistency::EachQuorum, _) => {
                smallvec![quota(None, quorum(replication.factor()))]
            }
        };
        Tally { consistency, quotas }
    }

    fn quota_for(&mut self, node: &Node, replica: NodeId) -> Option<&mut Quota> {
        let covers =
            |quota: &&mut Quota| quota.datacenter.as_ref().is_none_or(|name| node.datacenter_of(replica) == Some(name));
        self.quotas.iter_mut().find(covers)
    }

    /// A pending replica raises the bar by one, so that the level still holds once the ring has changed.
    pub(super) fn add_pending(&mut self, node: &Node, replica: NodeId) {
        if self.consistency != Consistency::Any
            && let Some(quota) = self.quota_for(node, replica)
        {
            quota.required = quota.required.saturating_add(1);
        }
    }

    /// Counts a replica, and tells whether it was still needed.
    pub(super) fn count(&mut self, node: &Node, replica: NodeId) -> bool {
        self.quota_for(node, replica).is_some_and(|quota| {
            quota.got += 1;
            quota.got <= quota.required
        })
    }

    /// Counts a reply and reports it as a fact.
    pub(super) fn count_reply(&mut self, from: NodeId, op: &mut Scope) {
        self.count(op.node, from);
        let got = self.quotas.iter().map(|quota| quota.got).sum();
        op.ctx.record(NodeEvent::Counted { from, got, required: self.required() });
    }

    /// The count as it would be if these replicas answered too.
    pub(super) fn with(&self, node: &Node, replicas: &[NodeId]) -> Tally {
        let mut tally = self.clone();
        for &replica in replicas {
            tally.count(node, replica);
        }
        tally
    }

    pub(super) fn reset(&mut self) {
        self.quotas.iter_mut().for_each(|quota| quota.got = 0);
    }

    /// How many replicas are waited for: in each datacenter, or anywhere for `None`.
    pub fn quotas(&self) -> impl Iterator<Item = (Option<&Rc<str>>, u16)> {
        self.quotas.iter().map(|quota| (quota.datacenter.as_ref(), quota.required))
    }

    pub fn is_met(&self) -> bool {
        self.quotas.iter().all(|quota| quota.got >= quota.required)
    }

    pub fn required(&self) -> u16 {
        self.quotas.iter().fold(0, |sum, quota| sum.saturating_add(quota.required))
    }

    pub(super) fn shortfall(&self) -> Shortfall {
        let got = self.quotas.iter().map(|quota| quota.got.min(quota.required)).sum();
        Shortfall { consistency: self.consistency, required: self.required(), got }
    }

    /// Refuses a request at once unless the plan's live replicas could meet the level.
    pub(super) fn assure_live(&self, plan: &Rc<ReplicaPlan>, op: &mut Scope) -> Result<()> {
        let best = self.with(op.node, &plan.live);
        let Some(quota) = best.quotas.iter().find(|quota| quota.got < quota.required) else { return Ok(()) };
        op.ctx.record(NodeEvent::Unavailable(plan.clone()));
        let mut error =
            unavailable(Shortfall { consistency: self.consistency, required: quota.required, got: quota.got });
        if let (Consistency::EachQuorum, Some(datacenter)) = (self.consistency, &quota.datacenter) {
            error.message = format!("{} in DC {datacenter}", error.message);
        }
        Err(error)
    }
}

pub(super) fn unavailable(shortfall: Shortfall) -> Error {
    Error::new(ErrorKind::Unavailable(shortfall), format!("Cannot achieve consistency level {}", shortfall.consistency))
}

/// A read's timeout, or with a write type a write's.
pub(super) fn timeout(shortfall: Shortfall, write_type: Option<WriteType>) -> Error {
    let kind = write_type.map_or(ErrorKind::ReadTimeout(shortfall), |kind| ErrorKind::WriteTimeout(shortfall, kind));
    Error::new(kind, format!("Operation timed out - received only {} responses.", shortfall.got))
}

/// The replicas that answered with an error.
pub(super) type Failures = Vec<(NodeId, Rc<Error>)>;

pub(super) fn failure(shortfall: Shortfall, failures: &Failures, write_type: Option<WriteType>) -> Error {
    let count = failures.len() as u16;
    let kind = match write_type {
        Some(kind) => ErrorKind::WriteFailure(shortfall, count, kind),
        None => ErrorKind::ReadFailure(shortfall, count),
    };
    let reasons = failures.iter().map(|(node, error)| {
        let reason = match error.kind {
            ErrorKind::LimitExceeded => "READ_TOO_MANY_TOMBSTONES",
            ErrorKind::InvalidRequest => "INCOMPATIBLE_SCHEMA",
            _ => "UNKNOWN",
        };
        format!("{reason} from /{}:7000", node.address())
    });
    let reasons = reasons.collect::<Vec<_>>().join(", ");
    Error::new(kind, format!("Operation failed - received {} responses and {count} failures: {reasons}", shortfall.got))
}
