//! Changes to the ring. Each announces itself by gossip, waits out the ring delay so that every coordinator starts
//! writing to the pending replicas, streams what was written before, and then announces the result.

mod bootstrap;
mod decommission;
mod relocate;
mod remove;

pub(super) use bootstrap::Bootstrap;
pub use bootstrap::Join;
pub(super) use decommission::Decommission;
pub(super) use relocate::{Move, Rebuild};
pub(super) use remove::{Assassinate, RemoveNode};

use super::stream::StreamPlan;
use super::{Context, Node};
use crate::model::{Error, NodeId, Replication, Result, Timestamp};
use crate::ring::Movement;

/// When peers may forget a node that leaves now: in three days.
fn expiry(ctx: &Context) -> Timestamp {
    Timestamp(ctx.now.wall.0 + 3 * 86_400 * 1_000_000)
}

impl Node {
    /// A change that no peer can hear of must not be taken for done.
    fn assure_gossiping(&self) -> Result<()> {
        if self.gossiper.is_enabled() && !self.drained {
            return Ok(());
        }
        Err(Error::refused("The node was drained or its gossip was stopped, so it cannot change the ring."))
    }

    /// Plans a stream to each replica that gains a range, from the node that `source` names for it, if it names one.
    fn plan_movements(&self, source: impl Fn(&Movement, NodeId) -> Result<Option<NodeId>>) -> Result<StreamPlan> {
        let mut plan = StreamPlan::default();
        for keyspace in self.schema.keyspaces() {
            for movement in self.ring.movements(&keyspace.replication) {
                for &target in movement.after.iter().filter(|replica| !movement.before.contains(replica)) {
                    if let Some(source) = source(&movement, target)? {
                        plan.add_keyspace(self, source, target, &keyspace.name, movement.range);
                    }
                }
            }
        }
        Ok(plan)
    }

    /// The replica that gives the range up to `target`. Streaming from it keeps every quorum as informed as it was.
    fn loser(&self, movement: &Movement, target: NodeId) -> Option<NodeId> {
        let losers = movement.before.iter().copied().filter(|replica| !movement.after.contains(replica));
        losers.min_by_key(|&loser| self.datacenter_of(loser) != self.datacenter_of(target))
    }

    /// The closest live holder of a range that has any holder.
    fn any_source(&self, holders: &[NodeId], movement: &Movement) -> Result<Option<NodeId>> {
        match self.closest_live(holders).first() {
            None if !holders.is_empty() => {
                let (start, end) = (movement.range.start, movement.range.end);
                Err(Error::refused(format!("Unable to find sufficient sources for streaming range ({start},{end}]")))
            }
            source => Ok(source.copied()),
        }
    }

    fn strict_source(&self, movement: &Movement, target: NodeId) -> Result<Option<NodeId>> {
        match self.loser(movement, target) {
            Some(loser) if !self.gossiper.is_alive(loser) => Err(Error::refused(format!(
                "Necessary replicas for strict consistency were removed by source filters: /{}:7000 is down",
                loser.address()
            ))),
            None => self.any_source(&movement.before, movement),
            loser => Ok(loser),
        }
    }

    /// Whether this node is a pending replica of some range.
    pub(super) fn is_gaining(&self, replication: &Replication) -> bool {
        let gains = |movement: &Movement| movement.after.contains(&self.id) && !movement.before.contains(&self.id);
        self.ring.movements(replication).iter().any(gains)
    }

    fn assure_not_gaining(&self) -> Result<()> {
        if self.schema.keyspaces().any(|keyspace| self.is_gaining(&keyspace.replication)) {
            return Err(Error::refused("data is currently moving to this node; unable to leave the ring"));
        }
        Ok(())
    }
}
