//! Rows and partitions: what a write carries, a memtable and an SSTable hold, and a replica answers with.

use super::{Cell, ColumnId, DecoratedKey, Deletion, Marker, Sorted, TableId};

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

/// The rows whose [`Sorted::order`] lies in `[start.order, end.order)`.
///
/// A bound is a clustering prefix, with 0xFF appended to its order when it stands after the rows of that prefix. The
/// whole partition is `[empty, 0xFF)`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Slice {
    pub start: Sorted,
    pub end: Sorted,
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
}

/// A write to one partition of one table.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mutation {
    pub table: TableId,
    pub update: Partition,
}
