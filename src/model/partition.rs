//! Rows and partitions: what a write carries, a memtable and an SSTable hold, and a replica answers with.

use super::{Cell, ColumnId, DecoratedKey, Deletion, Marker, Second, Sorted, TableId, Timestamp};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Row {
    /// Empty in a table without clustering columns, and in the static row.
    pub clustering: Sorted,
    pub marker: Option<Marker>,
    pub deletion: Option<Deletion>,
    /// Deletions of whole unfrozen collections, sorted by column.
    pub collection_deletions: Vec<(ColumnId, Deletion)>,
    /// Sorted by column, then path.
    pub cells: Vec<Cell>,
}

impl Row {
    /// Whether the row holds nothing at all, not even a tombstone.
    pub fn is_empty(&self) -> bool {
        self.cells.is_empty()
            && self.marker.is_none()
            && self.deletion.is_none()
            && self.collection_deletions.is_empty()
    }

    /// A row exists while its marker or any cell lives. What is shadowed must have been dropped, as merging does.
    pub fn is_live(&self, now: Second) -> bool {
        self.marker.is_some_and(|marker| marker.is_live(now)) || self.cells.iter().any(|cell| cell.is_live(now))
    }

    pub fn timestamps(&self) -> impl Iterator<Item = Timestamp> {
        let deletions = self.collection_deletions.iter().map(|(_, deletion)| deletion).chain(&self.deletion);
        let cells = self.cells.iter().map(|cell| cell.timestamp);
        cells.chain(self.marker.map(|marker| marker.timestamp)).chain(deletions.map(|deletion| deletion.timestamp))
    }
}

/// The rows whose [`Sorted::order`] lies in `[start.order, end.order)`.
///
/// A bound is a clustering prefix, with 0xFF appended to its order when it stands after the rows of that prefix. The
/// whole partition is `[empty, 0xFF)`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Slice {
    pub start: Sorted,
    pub end: Sorted,
}

impl Slice {
    pub fn all() -> Slice {
        Slice::prefix(Sorted::default())
    }

    /// The rows that begin with `prefix`: one row, if it is a whole clustering key.
    pub fn prefix(prefix: Sorted) -> Slice {
        Slice { end: prefix.after(), start: prefix }
    }

    pub fn is_all(&self) -> bool {
        self.start.is_empty() && *self.end.order == [0xFF]
    }

    pub fn is_empty(&self) -> bool {
        self.start >= self.end
    }

    pub fn contains(&self, clustering: &Sorted) -> bool {
        self.start <= *clustering && *clustering < self.end
    }

    pub fn intersect(&self, other: &Slice) -> Option<Slice> {
        let (start, end) = ((&self.start).max(&other.start), (&self.end).min(&other.end));
        (start < end).then(|| Slice { start: start.clone(), end: end.clone() })
    }

    /// The rows that a read has covered once it reaches `last`, and those that it has not.
    pub fn split_at(last: &Sorted, reversed: bool) -> (Slice, Slice) {
        let edge = if reversed { last.clone() } else { last.after() };
        let (low, high) = (Slice { end: edge.clone(), ..Slice::all() }, Slice { start: edge, ..Slice::all() });
        if reversed { (high, low) } else { (low, high) }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RangeTombstone {
    pub slice: Slice,
    pub deletion: Deletion,
}

/// All or part of one partition, tombstones included.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Partition {
    pub key: DecoratedKey,
    pub deletion: Option<Deletion>,
    /// Sorted and disjoint.
    pub range_tombstones: Vec<RangeTombstone>,
    pub statics: Option<Box<Row>>,
    /// Sorted by clustering, ascending even in the answer to a reversed read.
    pub rows: Vec<Row>,
}

impl Partition {
    pub fn new(key: DecoratedKey) -> Partition {
        Partition { key, deletion: None, range_tombstones: Vec::new(), statics: None, rows: Vec::new() }
    }

    /// Whether the partition holds nothing at all, not even a tombstone.
    pub fn is_empty(&self) -> bool {
        self.rows.is_empty() && self.deletion.is_none() && self.range_tombstones.is_empty() && self.statics.is_none()
    }

    pub fn row(&self, clustering: &Sorted) -> Option<&Row> {
        self.rows.binary_search_by(|row| row.clustering.cmp(clustering)).ok().map(|index| &self.rows[index])
    }

    pub fn has_live_statics(&self, now: Second) -> bool {
        self.statics.as_ref().is_some_and(|statics| statics.is_live(now))
    }

    /// Live statics count as a row when there is no other.
    pub fn live_rows(&self, now: Second) -> u32 {
        (self.rows.iter().filter(|row| row.is_live(now)).count() as u32).max(u32::from(self.has_live_statics(now)))
    }

    /// The oldest and newest timestamps, tombstones included.
    pub fn timestamp_range(&self) -> Option<(Timestamp, Timestamp)> {
        let deletions = self.range_tombstones.iter().map(|tombstone| &tombstone.deletion).chain(&self.deletion);
        let rows = self.rows.iter().chain(self.statics.as_deref()).flat_map(Row::timestamps);
        rows.chain(deletions.map(|deletion| deletion.timestamp)).fold(None, |range, timestamp| {
            let (oldest, newest) = range.unwrap_or((timestamp, timestamp));
            Some((timestamp.min(oldest), timestamp.max(newest)))
        })
    }

    /// Drops the rows, and the parts of range tombstones, that lie outside `slice`.
    pub fn keep(&mut self, slice: &Slice) {
        self.rows.retain(|row| slice.contains(&row.clustering));
        self.range_tombstones
            .retain_mut(|tombstone| tombstone.slice.intersect(slice).map(|part| tombstone.slice = part).is_some());
    }
}

/// A write to one partition of one table.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mutation {
    pub table: TableId,
    pub update: Partition,
}
