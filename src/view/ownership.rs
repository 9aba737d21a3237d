//! The Ownership panel: each node's share of the ring, now and after the change under way.

use std::rc::Rc;

use super::focus::Focus;
use super::words::{percent, place, sentences, size};
use crate::model::{NodeId, Replication};
use crate::ring::Ring;
use crate::sim::World;

#[derive(Clone, Debug, PartialEq)]
pub struct Ownership {
    pub lead: String,
    pub rows: Vec<Rc<Share>>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Share {
    pub node: NodeId,
    pub place: String,
    pub share: f64,
    /// Only where the change under way alters it.
    pub after: Option<f64>,
    pub load: String,
    /// The share and the load, in hundredths of the largest.
    pub bars: [u8; 2],
}

/// What each node owns, which takes a walk round the whole ring, and so is kept until that changes.
#[derive(Clone, Debug, Default)]
pub struct Shares {
    subject: Option<(Rc<Ring>, Replication)>,
    /// Now, and after the change under way.
    owned: Vec<(NodeId, f64, Option<f64>)>,
    moving: f64,
}

impl Shares {
    pub fn update(&mut self, ring: &Rc<Ring>, replication: &Replication) {
        if self.subject.as_ref().is_some_and(|(old, how)| Rc::ptr_eq(old, ring) && how == replication) {
            return;
        }
        let owned = ring.ownership(Some(replication)).into_iter().map(|(node, share)| (node, share, None)).collect();
        *self = Shares { subject: Some((ring.clone(), replication.clone())), owned, moving: 0.0 };
        for movement in ring.movements(replication) {
            let size = ring.partitioner().size(movement.range);
            self.moving += size;
            for (node, share, after) in &mut self.owned {
                let gain = i8::from(movement.after.contains(node)) - i8::from(movement.before.contains(node));
                if gain != 0 {
                    *after = Some((after.unwrap_or(*share) + size * f64::from(gain)).max(0.0));
                }
            }
        }
    }

    pub fn of(&self, node: NodeId) -> Option<f64> {
        Some(self.owned[self.owned.binary_search_by_key(&node, |(node, ..)| *node).ok()?].1)
    }
}

impl Ownership {
    pub(super) fn of(world: &World, focus: &Focus, shares: &mut Shares) -> Ownership {
        let ring = focus.ring(world);
        shares.update(ring, focus.replication(world));
        let several = ring.members().windows(2).any(|pair| pair[0].location.datacenter != pair[1].location.datacenter);
        let (Shares { owned, moving, .. }, mut rows) = (&*shares, Vec::new());
        let load = |node: NodeId| world.node(node).map(|node| node.store().load_bytes());
        let heaviest = owned.iter().filter_map(|(node, ..)| load(*node)).max().unwrap_or(0).max(1);
        let largest = owned.iter().map(|(_, share, _)| *share).fold(1e-9, f64::max);
        for (member, &(node, share, after)) in ring.members().iter().zip(owned) {
            let place = place(&member.location, several);
            let bars = [(share / largest * 100.0) as u8, (load(node).unwrap_or(0) * 100 / heaviest) as u8];
            rows.push(Rc::new(Share {
                node,
                place,
                share,
                after,
                load: load(node).map_or(t!("down").into(), size),
                bars,
            }));
        }
        let (moving, total) = (*moving, owned.iter().map(|(_, share, _)| share).sum::<f64>());
        let excess = largest * owned.len() as f64 / total - 1.0;
        let spread = (owned.len() > 8 && moving == 0.0 && !several && total > 0.0)
            .then(|| t!("The largest share is {excess} above the mean.", excess = percent(excess.max(0.0))));
        let lead = match &focus.table {
            _ if moving > 0.0 => {
                t!("The change under way gives {share} of the ring a new replica.", share = percent(moving))
            }
            Some(table) => {
                let total = percent(total);
                t!(
                    "How much of keyspace {keyspace} each node holds. Counting every replica, that makes {total}.",
                    keyspace = table.keyspace,
                    total
                )
            }
            None => t!("With no keyspace yet, each range counts once, for the node whose token ends it.").into(),
        };
        Ownership { lead: sentences([lead, spread.unwrap_or_default()]), rows }
    }
}
