//! Taking a dead node out of the ring: `removenode` restores its replicas from the survivors, `assassinate` does not.

use super::expiry;
use crate::gossip::{Digest, RING_DELAY, Status};
use crate::model::{Error, NodeId, Result, Span};
use crate::node::Node;
use crate::node::operation::{Activity, DONE, Flow, Input, Operation, Scope, Stage};

/// Time for the news to reach those who will stream, so that they get new writes first.
const SPREAD_WAIT: Span = Span::seconds(4);

impl Node {
    /// Why `nodetool removenode` would be refused now, if it would.
    pub fn check_removal(&self, dead: NodeId) -> Result<()> {
        if !self.gossiper.status(dead).is_some_and(Status::owns_tokens) {
            Err(Error::refused("Host ID not found."))
        } else if dead == self.id {
            Err(Error::refused("Cannot remove self"))
        } else if self.gossiper.is_alive(dead) {
            let address = dead.address();
            Err(Error::refused(format!(
                "Node /{address}:7000 is alive and owns this ID. Use decommission command to remove it from the ring"
            )))
        } else if self.activities().any(|(activity, _)| matches!(activity, Activity::Removing(..))) {
            Err(Error::refused(
                "This node is already processing a removal. Wait for it to complete, or use 'removenode force' if this has failed.",
            ))
        } else {
            Ok(())
        }
    }

    /// A node that has been heard from during the ring delay is not dead.
    fn assure_silent(&self, dead: NodeId, before: Digest) -> Result<()> {
        if self.gossiper.digest(dead) == before || !self.gossiper.status(dead).is_some_and(Status::owns_tokens) {
            return Ok(());
        }
        Err(Error::refused(format!(
            "Endpoint still alive: /{}:7000 heartbeat changed while trying to remove it",
            dead.address()
        )))
    }
}

#[derive(Clone, Debug)]
pub(in crate::node) struct RemoveNode {
    dead: NodeId,
    heard: Digest,
    stage: Stage,
}

impl RemoveNode {
    pub fn new(dead: NodeId, node: &Node) -> RemoveNode {
        RemoveNode { dead, heard: node.gossiper.digest(dead), stage: Stage::Preparing }
    }
}

impl Operation for RemoveNode {
    fn step(&mut self, input: Input, op: &mut Scope) -> Flow {
        op.node.assure_gossiping()?;
        let dead = self.dead;
        match (self.stage, input) {
            (_, Input::Start) => op.set_alarm(RING_DELAY),
            (_, Input::Child(_, Err(error))) => Err(error),
            (Stage::Preparing, _) => {
                if op.node.gossiper.is_alive(dead) {
                    op.node.assure_silent(dead, self.heard)?;
                }
                self.stage = Stage::Announcing;
                op.node.announce(dead, Status::Removing, None, op.ctx);
                op.set_alarm(SPREAD_WAIT)
            }
            (Stage::Announcing, _) => {
                self.stage = Stage::Streaming;
                let node = &*op.node;
                // Data that only the dead node held is lost, and a gainer that is down goes without.
                let plan = node.plan_movements(|movement, target| {
                    let survivors = node.closest_live(&movement.before);
                    let source = survivors
                        .iter()
                        .min_by_key(|&&source| node.datacenter_of(source) != node.datacenter_of(target));
                    Ok(source.copied().filter(|_| movement.before.contains(&dead) && node.gossiper.is_alive(target)))
                });
                plan?.run(op)
            }
            _ => {
                op.node.announce(dead, Status::Removed(expiry(op.ctx)), None, op.ctx);
                DONE
            }
        }
    }

    fn activity(&self) -> Option<Activity> {
        Some(Activity::Removing(self.dead, self.stage))
    }
}

#[derive(Clone, Debug)]
pub(in crate::node) struct Assassinate {
    pub dead: NodeId,
    pub heard: Digest,
}

impl Operation for Assassinate {
    fn step(&mut self, input: Input, op: &mut Scope) -> Flow {
        op.node.assure_gossiping()?;
        if let Input::Start = input {
            return op.set_alarm(RING_DELAY);
        }
        op.node.assure_silent(self.dead, self.heard)?;
        op.node.announce(self.dead, Status::Left(expiry(op.ctx)), None, op.ctx);
        DONE
    }

    fn activity(&self) -> Option<Activity> {
        Some(Activity::Assassinating(self.dead))
    }
}
