//! A live node leaves: it sends its own data to the replicas that take over its ranges.

use super::expiry;
use crate::gossip::{RING_DELAY, Status};
use crate::model::{Error, Replication, Result};
use crate::node::Node;
use crate::node::coordinator::ReplayBatch;
use crate::node::hints::Handoff;
use crate::node::operation::{Activity, DONE, Flow, Input, Operation, Scope, Stage};

/// Every cluster has this keyspace, and its factor counts like any other.
const SYSTEM_DISTRIBUTED: (&str, Replication) = ("system_distributed", Replication::Simple(3));

#[derive(Clone, Copy, Debug)]
enum Phase {
    Announcing,
    Streaming,
    HandingOver,
    Left,
}

#[derive(Clone, Debug)]
pub(in crate::node) struct Decommission(Phase);

impl Decommission {
    pub fn new() -> Decommission {
        Decommission(Phase::Announcing)
    }
}

impl Node {
    /// Why `nodetool decommission` would be refused now, if it would.
    pub fn check_decommission(&self, force: bool) -> Result<()> {
        if !self.status().owns_tokens() {
            return Err(Error::refused("local node is not a member of the token ring yet"));
        } else if !matches!(self.status(), Status::Normal | Status::Leaving) || self.is_changing_ring() {
            return Err(Error::refused(format!(
                "Node in {} state; wait for status to become normal or restart",
                self.status().name()
            )));
        }
        if self.gossiper.peers().all(|(_, states)| matches!(states.status.value, Status::Leaving | Status::Removing)) {
            return Err(Error::refused("no other normal nodes in the ring; decommission would be pointless"));
        }
        let system = SYSTEM_DISTRIBUTED;
        let keyspaces = self.schema.keyspaces().map(|keyspace| (&*keyspace.name, &keyspace.replication));
        for (keyspace, replication) in keyspaces.chain([(system.0, &system.1)]).filter(|_| !force) {
            let by_datacenter = matches!(replication, Replication::NetworkTopology(_));
            let nodes = 1 + self.gossiper.peers().filter(|(id, _)| !by_datacenter || self.is_local(*id)).count();
            let factor = replication.factor_in(&self.location.datacenter);
            if nodes <= usize::from(factor) {
                return Err(Error::refused(format!(
                    "Not enough live nodes to maintain replication factor in keyspace {keyspace} (RF = {factor}, N = {nodes}). \
                     Perform a forceful decommission to ignore."
                )));
            }
        }
        self.assure_not_gaining()
    }

    pub(super) fn is_changing_ring(&self) -> bool {
        self.activities().any(|(activity, _)| matches!(activity, Activity::Leaving(_) | Activity::Moving(_)))
    }

    /// Replays the batch log, and gives the hints to the closest live peer.
    fn handover(&self) -> Vec<Box<dyn Operation>> {
        let batches = self.system.batchlog.iter().map(|batch| Box::new(ReplayBatch(batch.clone())) as _);
        let heir = self.closest_live(self.gossiper.live()).first().copied();
        let hints =
            self.store.hint_targets().into_iter().filter_map(|target| Some(Box::new(Handoff::new(target, heir?)) as _));
        batches.chain(hints).collect()
    }
}

impl Operation for Decommission {
    fn step(&mut self, input: Input, op: &mut Scope) -> Flow {
        let me = op.node.id;
        if !matches!(self.0, Phase::Left) {
            op.node.assure_gossiping()?;
        }
        match (self.0, input) {
            (_, Input::Start) => {
                op.node.announce(me, Status::Leaving, None, op.ctx);
                op.set_alarm(RING_DELAY)
            }
            (_, Input::Child(_, Err(error))) => Err(error),
            (Phase::Announcing, _) => {
                self.0 = Phase::Streaming;
                op.node.plan_movements(|movement, _| Ok(movement.before.contains(&me).then_some(me)))?.run(op)
            }
            (Phase::Streaming, _) => {
                self.0 = Phase::HandingOver;
                op.node.handoff_paused = true;
                op.wait_for_all(op.node.handover())
            }
            (Phase::HandingOver, _) => {
                self.0 = Phase::Left;
                op.node.accepts_clients = false;
                op.node.announce(me, Status::Left(expiry(op.ctx)), None, op.ctx);
                op.set_alarm(RING_DELAY)
            }
            (Phase::Left, _) => DONE,
        }
    }

    fn activity(&self) -> Option<Activity> {
        Some(Activity::Leaving(match self.0 {
            Phase::Announcing => Stage::Announcing,
            Phase::Streaming | Phase::HandingOver => Stage::Streaming,
            Phase::Left => Stage::Finishing,
        }))
    }
}
