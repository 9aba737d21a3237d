//! Forgetting tombstones once their grace has run out.

use super::{Bytes, CellState, Deletion, Partition, Row, Second, Timestamp};

/// Which tombstones may go.
#[derive(Clone, Copy, Debug)]
pub struct Purge {
    pub now: Second,
    /// A tombstone made at this time or later stays.
    pub gc_before: Second,
    /// The oldest timestamp that the partition may have elsewhere. A tombstone that could cover it stays.
    pub oldest_elsewhere: Option<Timestamp>,
}

impl Purge {
    pub fn new(now: Second, gc_grace_seconds: u32) -> Purge {
        Purge { now, gc_before: Second(now.0 - i64::from(gc_grace_seconds)), oldest_elsewhere: None }
    }

    fn allows(&self, timestamp: Timestamp, at: Second) -> bool {
        at < self.gc_before && self.oldest_elsewhere.is_none_or(|oldest| timestamp < oldest)
    }

    /// Whether purging could change the partition, so that `oldest_elsewhere` is worth finding.
    pub fn may_drop(&self, partition: &Partition) -> bool {
        let is_old = |deletion: &Deletion| deletion.at < self.gc_before;
        let has_old = |row: &Row| {
            row.deletion.iter().chain(row.collection_deletions.iter().map(|(_, deletion)| deletion)).any(is_old)
                || row.marker.is_some_and(|marker| !marker.is_live(self.now))
                || row.cells.iter().any(|cell| !cell.is_live(self.now))
        };
        partition.deletion.iter().chain(partition.range_tombstones.iter().map(|range| &range.deletion)).any(is_old)
            || partition.rows.iter().chain(partition.statics.as_deref()).any(has_old)
    }

    /// Also turns expired cells into tombstones, whose grace runs from the write. Returns how many tombstones went.
    pub fn row(&self, row: &mut Row) -> u32 {
        let size = |row: &Row| row.cells.len() + row.collection_deletions.len() + usize::from(row.deletion.is_some());
        let before = size(row);
        row.marker.take_if(|marker| marker.expiry.is_some_and(|expiry| self.allows(marker.timestamp, expiry.at)));
        row.deletion.take_if(|deletion| self.takes(deletion));
        row.collection_deletions.retain(|(_, deletion)| !self.takes(deletion));
        row.cells.retain_mut(|cell| {
            if let CellState::Expiring(expiry) = cell.state
                && expiry.at <= self.now
            {
                cell.state = CellState::Deleted(Second(expiry.at.0.saturating_sub(expiry.ttl_seconds.into())));
                cell.value = Bytes::default();
            }
            !matches!(cell.state, CellState::Deleted(at) if self.allows(cell.timestamp, at))
        });
        (before - size(row)) as u32
    }

    /// Purges everything but the rows. Returns how many tombstones went.
    pub fn head(&self, partition: &mut Partition) -> u32 {
        let ranges = partition.range_tombstones.len();
        partition.range_tombstones.retain(|tombstone| !self.takes(&tombstone.deletion));
        let mut purged = (ranges - partition.range_tombstones.len()) as u32;
        purged += u32::from(partition.deletion.take_if(|deletion| self.takes(deletion)).is_some());
        partition.statics.take_if(|statics| {
            purged += self.row(statics);
            statics.is_empty()
        });
        purged
    }

    /// Returns how many tombstones went.
    pub fn partition(&self, partition: &mut Partition) -> u32 {
        let mut purged = self.head(partition);
        partition.rows.retain_mut(|row| {
            purged += self.row(row);
            !row.is_empty()
        });
        purged
    }

    fn takes(&self, deletion: &Deletion) -> bool {
        self.allows(deletion.timestamp, deletion.at)
    }
}
