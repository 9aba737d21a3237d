//! Choosing the replicas of a read or a write.

use std::rc::Rc;

use super::Tally;
use crate::model::{Consistency, Error, Keyspace, Result, TableId, Token};
use crate::node::Node;
use crate::ring::Replicas;

/// Whom a coordinator asks, as it believes the ring to be.
#[derive(Clone, Debug, PartialEq)]
pub struct ReplicaPlan {
    pub keyspace: Rc<Keyspace>,
    /// The coordinator's.
    pub datacenter: Rc<str>,
    pub consistency: Consistency,
    pub required: u16,
    pub token: Token,
    pub natural: Replicas,
    /// About to gain the token: written to, never read.
    pub pending: Replicas,
    /// Believed alive. For a read, in the order of preference.
    pub live: Replicas,
    pub contacted: Replicas,
}

impl Node {
    pub(in crate::node) fn keyspace_of(&self, table: TableId) -> Result<&Rc<Keyspace>> {
        let keyspace = self.schema.table_by_id(table).and_then(|table| self.schema.keyspace(&table.keyspace));
        keyspace.ok_or_else(|| Error::invalid(format!("table {} does not exist", table.0)))
    }

    /// Every live replica, pending ones included, whatever the level.
    pub(super) fn plan_write(
        &self,
        table: TableId,
        token: Token,
        consistency: Consistency,
    ) -> Result<(Rc<ReplicaPlan>, Tally)> {
        let (keyspace, datacenter) = (self.keyspace_of(table)?, self.location.datacenter.clone());
        let replication = &keyspace.replication;
        let (natural, pending) = (self.ring.replicas(replication, token), self.ring.pending(replication, token));
        let mut tally = Tally::new(consistency, replication, &self.location.datacenter);
        pending.iter().for_each(|&replica| tally.add_pending(self, replica));
        let live: Replicas =
            natural.iter().chain(&pending).copied().filter(|&replica| self.gossiper.is_alive(replica)).collect();
        let plan = ReplicaPlan {
            keyspace: keyspace.clone(),
            datacenter,
            consistency,
            required: tally.required(),
            token,
            natural,
            pending,
            contacted: live.clone(),
            live,
        };
        Ok((Rc::new(plan), tally))
    }

    /// Just enough of the closest live replicas among `natural`.
    pub(super) fn plan_read(
        &self,
        keyspace: &Rc<Keyspace>,
        natural: Replicas,
        token: Token,
        consistency: Consistency,
    ) -> (ReplicaPlan, Tally) {
        let (keyspace, datacenter) = (keyspace.clone(), self.location.datacenter.clone());
        let mut tally = Tally::new(consistency, &keyspace.replication, &datacenter);
        let mut live = self.closest_live(&natural);
        live.retain(|replica| !consistency.is_local() || self.is_local(*replica));
        let contacted = live.iter().copied().filter(|&replica| tally.count(self, replica)).collect();
        tally.reset();
        (
            ReplicaPlan {
                keyspace,
                datacenter,
                consistency,
                required: tally.required(),
                token,
                natural,
                pending: Replicas::new(),
                live,
                contacted,
            },
            tally,
        )
    }
}
