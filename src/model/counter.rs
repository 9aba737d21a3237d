//! Counters. Each leader owns one shard, its running total, so that applying a write twice changes nothing.

use super::{Bytes, CellState, NodeId, Partition, Row};

const SHARD_BYTES: usize = 18;

/// One leader's share of a counter. Of two with the same leader, the higher clock wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Shard {
    pub leader: NodeId,
    pub clock: i64,
    pub total: i64,
}

impl Shard {
    fn bytes(self) -> impl Iterator<Item = u8> {
        self.leader.0.to_be_bytes().into_iter().chain(self.clock.to_be_bytes()).chain(self.total.to_be_bytes())
    }
}

fn number(bytes: &[u8]) -> i64 {
    bytes.try_into().map_or(0, i64::from_be_bytes)
}

/// The shards in a counter cell's value, by leader.
pub fn counter_shards(value: &[u8]) -> impl Iterator<Item = Shard> {
    value.as_chunks::<SHARD_BYTES>().0.iter().map(|bytes| Shard {
        leader: NodeId(u16::from_be_bytes([bytes[0], bytes[1]])),
        clock: number(&bytes[2..10]),
        total: number(&bytes[10..]),
    })
}

/// What a SELECT shows for a counter cell's value. It wraps, as a Java long does.
pub fn counter_total(value: &[u8]) -> i64 {
    counter_shards(value).fold(0, |sum, shard| sum.wrapping_add(shard.total))
}

/// Two updates that no leader has seen yet, as in a counter batch, add up.
pub(super) fn merge_shards(ours: &[u8], theirs: &[u8]) -> Bytes {
    if ours.len() == 8 && theirs.len() == 8 {
        return number(ours).wrapping_add(number(theirs)).to_be_bytes().into();
    }
    let mut shards: Vec<Shard> = counter_shards(ours).collect();
    for shard in counter_shards(theirs) {
        match shards.binary_search_by_key(&shard.leader, |old| old.leader) {
            Ok(index) => shards[index] = shards[index].max(shard),
            Err(index) => shards.insert(index, shard),
        }
    }
    shards.into_iter().flat_map(Shard::bytes).collect()
}

impl Partition {
    /// Turns an update's deltas (eight bytes each) into the leader's new shards, given what the leader holds now.
    pub fn add_counter_shards(&mut self, current: Option<&Partition>, leader: NodeId) {
        if let Some(statics) = &mut self.statics {
            add_shards(statics, current.and_then(|current| current.statics.as_deref()), leader);
        }
        for row in &mut self.rows {
            add_shards(row, current.and_then(|current| current.row(&row.clustering)), leader);
        }
    }
}

fn add_shards(update: &mut Row, current: Option<&Row>, leader: NodeId) {
    for cell in update.cells.iter_mut().filter(|cell| cell.state == CellState::Counter) {
        let held = current.and_then(|row| row.cells.iter().find(|held| held.column == cell.column));
        let own = held.and_then(|held| counter_shards(&held.value).find(|shard| shard.leader == leader));
        let (clock, total) = own.map_or((0, 0), |shard| (shard.clock, shard.total));
        let clock = cell.timestamp.0.max(clock.saturating_add(1));
        cell.value = Shard { leader, clock, total: total.wrapping_add(number(&cell.value)) }.bytes().collect();
    }
}
