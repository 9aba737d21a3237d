//! What a coordinator asks of a replica, and what comes back.

use std::rc::Rc;

use super::{DecoratedKey, Partition, Second, Slice, Sorted, Table, TokenRange};

#[derive(Clone, Debug)]
pub struct ReadCommand {
    pub table: Rc<Table>,
    pub target: ReadTarget,
    /// Sorted and disjoint. The static row is always read.
    pub slices: Rc<[Slice]>,
    /// Walk each partition from its last row.
    pub reversed: bool,
    /// Stop after this many live rows.
    pub limit: u32,
    /// Leave a partition after this many live rows.
    pub per_partition_limit: u32,
    /// Start just after this position, in the order of the read.
    pub after: Option<Position>,
    /// The coordinator's clock, so that every replica expires the same cells.
    pub now: Second,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ReadTarget {
    Key(DecoratedKey),
    /// Never wraps.
    Range(TokenRange),
}

/// How far a read got.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Position {
    pub key: DecoratedKey,
    /// The last row read, or `None` when the whole partition is done.
    pub clustering: Option<Sorted>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ReadResponse {
    /// In token order. Holds tombstones, but nothing that they shadow.
    pub partitions: Vec<Partition>,
    /// Set when there may be more: the same command with this as `after` goes on.
    pub stopped_at: Option<Position>,
}
