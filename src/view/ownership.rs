//! The Ownership panel: each node's share of the ring, now and after the change under way.

use super::focus::Focus;
use super::words::{percent, size};
use crate::model::NodeId;
use crate::sim::World;

#[derive(Clone, Debug, PartialEq)]
pub struct Ownership {
    pub lead: String,
    pub rows: Vec<Share>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Share {
    pub node: NodeId,
    pub place: String,
    pub share: f64,
    /// Only where the change under way alters it.
    pub after: Option<f64>,
    pub load: String,
}

impl Ownership {
    /// `shares` are those of the ring in focus.
    pub(super) fn of(world: &World, focus: &Focus, shares: &[(NodeId, f64)]) -> Ownership {
        let (ring, replication) = (focus.ring(world), focus.replication(world));
        let several = ring.members().windows(2).any(|pair| pair[0].location.datacenter != pair[1].location.datacenter);
        let mut rows = Vec::new();
        for (member, &(node, share)) in ring.members().iter().zip(shares) {
            let location = &member.location;
            let place = if several {
                format!("{} · {}", location.datacenter, location.rack)
            } else {
                location.rack.to_string()
            };
            let load = world.node(node).map_or(t!("down").into(), |node| size(node.store().load_bytes()));
            rows.push(Share { node, place, share, after: None, load });
        }
        let mut moving = 0.0;
        for movement in ring.movements(replication) {
            let size = ring.partitioner().size(movement.range);
            moving += size;
            for row in &mut rows {
                let gain = i8::from(movement.after.contains(&row.node)) - i8::from(movement.before.contains(&row.node));
                if gain != 0 {
                    row.after = Some((row.after.unwrap_or(row.share) + size * f64::from(gain)).max(0.0));
                }
            }
        }
        let lead = match &focus.table {
            _ if moving > 0.0 => {
                t!("The change under way gives {share} of the ring a new replica.", share = percent(moving))
            }
            Some(table) => {
                let total = percent(shares.iter().map(|(_, share)| share).sum());
                t!(
                    "How much of keyspace {keyspace} each node holds. Counting every replica, that makes {total}.",
                    keyspace = table.keyspace,
                    total
                )
            }
            None => t!("With no keyspace yet, each range counts once, for the node whose token ends it.").into(),
        };
        Ownership { lead, rows }
    }
}
