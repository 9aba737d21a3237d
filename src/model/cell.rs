//! Cells, row markers and deletions: the units that replicas reconcile.

use super::{Bytes, ColumnId, Second, Timestamp};

/// One version of one column of one row, or of one element of an unfrozen collection.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cell {
    pub column: ColumnId,
    /// Which element of a collection or field of a user type; empty for a simple column.
    pub path: Sorted,
    pub timestamp: Timestamp,
    pub state: CellState,
    /// The value as the native protocol serializes it. Empty in a tombstone.
    pub value: Bytes,
}

impl Cell {
    pub fn is_live(&self, now: Second) -> bool {
        match self.state {
            CellState::Live | CellState::Counter => true,
            CellState::Expiring(expiry) => now < expiry.at,
            CellState::Deleted(_) => false,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CellState {
    Live,
    Expiring(Expiry),
    Deleted(Second),
    /// The value is a list of counter shards.
    Counter,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Expiry {
    pub at: Second,
    pub ttl_seconds: u32,
}

/// What INSERT writes so that a row exists even when all its cells are null.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Marker {
    pub timestamp: Timestamp,
    pub expiry: Option<Expiry>,
}

impl Marker {
    pub fn is_live(&self, now: Second) -> bool {
        self.expiry.is_none_or(|expiry| now < expiry.at)
    }
}

/// Covers data whose timestamp is at most its own. The greater of two deletions wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Deletion {
    pub timestamp: Timestamp,
    pub at: Second,
}

/// Typed values that storage can sort without knowing their types: a clustering key or a cell path.
///
/// `order` alone decides order and equality. It is a run of self-delimiting components, none starting with 0xFF, so a
/// prefix sorts before everything that extends it and the prefix followed by 0xFF sorts after. `values` keeps the
/// values as written, which the order may not (1.0 and 1.00 are one decimal key).
#[derive(Clone, Debug, Default)]
pub struct Sorted {
    pub order: Bytes,
    pub values: Bytes,
}

impl Sorted {
    pub fn is_empty(&self) -> bool {
        self.order.is_empty()
    }

    /// The bound that stands just after every row with this prefix.
    pub fn after(&self) -> Sorted {
        Sorted { order: Bytes::fused(&self.order, &[0xFF]), values: self.values.clone() }
    }
}

impl PartialEq for Sorted {
    fn eq(&self, other: &Sorted) -> bool {
        self.order == other.order
    }
}

impl Eq for Sorted {}

impl PartialOrd for Sorted {
    fn partial_cmp(&self, other: &Sorted) -> Option<std::cmp::Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Sorted {
    fn cmp(&self, other: &Sorted) -> std::cmp::Ordering {
        self.order.cmp(&other.order)
    }
}
