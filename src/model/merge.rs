//! Reconciliation: which version of a cell wins, and what a deletion hides.
//!
//! A merged partition holds nothing that one of its own deletions covers, and no two touching range tombstones with
//! the same deletion. So replicas that saw the same writes, in any order, hold equal values.

use std::cmp::Ordering;
use std::mem;

use super::{Cell, CellState, Deletion, Marker, Partition, RangeTombstone, Row, Slice, Timestamp, counter};

fn covers(deletion: Option<Deletion>, timestamp: Timestamp) -> bool {
    deletion.is_some_and(|deletion| timestamp <= deletion.timestamp)
}

/// Merges two sorted lists. A few items are placed by binary search, so that a long list is not walked for them.
fn merge_sorted<T>(ours: &mut Vec<T>, theirs: Vec<T>, order: fn(&T, &T) -> Ordering, combine: fn(&mut T, T)) {
    if ours.is_empty() {
        *ours = theirs;
    } else if theirs.len() <= 8 {
        for item in theirs {
            match ours.binary_search_by(|old| order(old, &item)) {
                Ok(index) => combine(&mut ours[index], item),
                Err(index) => ours.insert(index, item),
            }
        }
    } else {
        let mut old = mem::replace(ours, Vec::with_capacity(theirs.len())).into_iter().peekable();
        for item in theirs {
            ours.extend(std::iter::from_fn(|| old.next_if(|old| order(old, &item).is_le())));
            match ours.last_mut() {
                Some(last) if order(last, &item).is_eq() => combine(last, item),
                _ => ours.push(item),
            }
        }
        ours.extend(old);
    }
}

impl Cell {
    /// The order of cells within a row.
    pub fn place(&self, other: &Cell) -> Ordering {
        (self.column, &self.path).cmp(&(other.column, &other.path))
    }

    /// Whether this version beats another of the same cell. The first difference decides.
    pub fn supersedes(&self, other: &Cell) -> bool {
        fn rank(cell: &Cell) -> (Timestamp, u8, i64, i64, &[u8]) {
            let (kind, at, ttl) = match cell.state {
                CellState::Live | CellState::Counter => (0, 0, 0),
                CellState::Expiring(expiry) => (1, expiry.at.0, expiry.ttl_seconds),
                CellState::Deleted(at) => (2, at.0, 0),
            };
            (cell.timestamp, kind, at, -i64::from(ttl), &cell.value)
        }
        match (self.state, other.state) {
            (CellState::Deleted(_), CellState::Counter) => true,
            (CellState::Counter, CellState::Deleted(_)) => false,
            _ => rank(self) > rank(other),
        }
    }

    pub fn merge(&mut self, other: Cell) {
        if self.state == CellState::Counter && other.state == CellState::Counter {
            self.timestamp = self.timestamp.max(other.timestamp);
            self.value = counter::merge_shards(&self.value, &other.value);
        } else if other.supersedes(self) {
            *self = other;
        }
    }
}

impl Row {
    /// Takes in another version of the same row. A large row is walked only when more of it is deleted.
    pub fn merge(&mut self, mut other: Row) {
        let deletes_more = other.deletion.is_some() || !other.collection_deletions.is_empty();
        let rank = |marker: Option<Marker>| marker.map(|marker| (marker.timestamp, marker.expiry));
        if rank(other.marker) > rank(self.marker) {
            self.marker = other.marker;
            // Equal keys can be spelled differently; the spelling of the newest INSERT shows.
            self.clustering = other.clustering;
        }
        self.deletion = self.deletion.max(other.deletion);
        let (by_column, newer) = (|a: &(_, _), b: &(_, _)| Ord::cmp(&a.0, &b.0), |a: &mut _, b| *a = Ord::max(*a, b));
        merge_sorted(&mut self.collection_deletions, other.collection_deletions, by_column, newer);
        if deletes_more {
            self.drop_shadowed(None);
        }
        mem::swap(&mut self.cells, &mut other.cells);
        self.drop_shadowed(None);
        let new_cells = mem::replace(&mut self.cells, other.cells);
        merge_sorted(&mut self.cells, new_cells, Cell::place, Cell::merge);
    }

    /// Drops what the row's own deletions, or one from outside it, cover.
    pub fn drop_shadowed(&mut self, outer: Option<Deletion>) {
        if self.deletion <= outer {
            self.deletion = None;
        }
        let active = self.deletion.or(outer);
        if active.is_none() && self.collection_deletions.is_empty() {
            return;
        }
        self.marker.take_if(|marker| covers(active, marker.timestamp));
        self.collection_deletions.retain(|(_, deletion)| Some(*deletion) > active);
        let collections = &self.collection_deletions;
        self.cells.retain(|cell| {
            let own = collections.iter().find(|(column, _)| *column == cell.column);
            !covers(own.map(|(_, deletion)| *deletion).or(active), cell.timestamp)
        });
    }

    /// What `theirs` lacks of this merged row.
    fn diff(&self, theirs: Option<&Row>) -> Option<Row> {
        let Some(theirs) = theirs else { return Some(self.clone()) };
        let held = |cell: &Cell| {
            theirs.cells.binary_search_by(|other| other.place(cell)).is_ok_and(|index| theirs.cells[index] == *cell)
        };
        let deletions = self.collection_deletions.iter().filter(|entry| !theirs.collection_deletions.contains(entry));
        let row = Row {
            clustering: self.clustering.clone(),
            marker: self.marker.filter(|_| self.marker != theirs.marker),
            deletion: self.deletion.filter(|_| self.deletion != theirs.deletion),
            collection_deletions: deletions.copied().collect(),
            cells: self.cells.iter().filter(|cell| !held(cell)).cloned().collect(),
        };
        (!row.is_empty()).then_some(row)
    }
}

/// Lays one tombstone over a sorted, disjoint list. Where they overlap, the greater deletion stays.
pub fn add_range_tombstone(list: &mut Vec<RangeTombstone>, new: RangeTombstone) {
    if new.slice.is_empty() {
        return;
    }
    let first = list.partition_point(|old| old.slice.end < new.slice.start);
    let last = list.partition_point(|old| old.slice.start <= new.slice.end);
    let mut pieces: Vec<RangeTombstone> = Vec::new();
    let mut push = |start: &super::Sorted, end: &super::Sorted, deletion: Deletion| match pieces.last_mut() {
        _ if start >= end => {}
        Some(last) if last.deletion == deletion && last.slice.end == *start => last.slice.end = end.clone(),
        _ => pieces.push(RangeTombstone { slice: Slice { start: start.clone(), end: end.clone() }, deletion }),
    };
    let Slice { start, end } = &new.slice;
    let mut reached = start;
    for RangeTombstone { slice: old, deletion } in &list[first..last] {
        push(&old.start, start, *deletion);
        push(reached, &old.start, new.deletion);
        reached = end.min(&old.end);
        push(start.max(&old.start), reached, new.deletion.max(*deletion));
        push(end, &old.end, *deletion);
    }
    push(reached, end, new.deletion);
    list.splice(first..last, pieces);
}

impl Partition {
    /// Takes in another version of the same partition, and drops whatever is then shadowed.
    pub fn merge(&mut self, mut other: Partition) {
        let deletes_more = other.deletion > self.deletion || !other.range_tombstones.is_empty();
        self.deletion = self.deletion.max(other.deletion);
        for tombstone in other.range_tombstones {
            add_range_tombstone(&mut self.range_tombstones, tombstone);
        }
        if deletes_more {
            self.drop_shadowed();
        }
        if let Some(statics) = other.statics {
            self.statics.get_or_insert_default().merge(*statics);
            self.drop_shadowed_statics();
        }
        other.rows.retain_mut(|row| self.unshadow(row));
        merge_sorted(&mut self.rows, other.rows, |a, b| a.clustering.cmp(&b.clustering), Row::merge);
    }

    /// Drops from `row` what this partition's deletions cover, and says whether anything is left.
    pub fn unshadow(&self, row: &mut Row) -> bool {
        let index = self.range_tombstones.partition_point(|tombstone| tombstone.slice.end <= row.clustering);
        let range = self.range_tombstones.get(index).filter(|tombstone| tombstone.slice.start <= row.clustering);
        row.drop_shadowed(self.deletion.max(range.map(|tombstone| tombstone.deletion)));
        !row.is_empty()
    }

    fn drop_shadowed(&mut self) {
        let deletion = self.deletion;
        self.range_tombstones.retain(|tombstone| Some(tombstone.deletion) > deletion);
        self.drop_shadowed_statics();
        let mut rows = mem::take(&mut self.rows);
        rows.retain_mut(|row| self.unshadow(row));
        self.rows = rows;
    }

    fn drop_shadowed_statics(&mut self) {
        self.statics.take_if(|statics| {
            statics.drop_shadowed(self.deletion);
            statics.is_empty()
        });
    }

    /// What a replica that answered `theirs` must be sent to hold this merged partition.
    pub fn diff(&self, theirs: &Partition) -> Option<Partition> {
        let held = |ours: &RangeTombstone| {
            let index = theirs.range_tombstones.partition_point(|other| other.slice.end < ours.slice.end);
            let other = theirs.range_tombstones.get(index);
            other.is_some_and(|other| other.slice.start <= ours.slice.start && other.deletion == ours.deletion)
        };
        let diff = Partition {
            key: self.key.clone(),
            deletion: self.deletion.filter(|_| self.deletion != theirs.deletion),
            range_tombstones: self.range_tombstones.iter().filter(|ours| !held(ours)).cloned().collect(),
            statics: self.statics.as_ref().and_then(|row| row.diff(theirs.statics.as_deref())).map(Box::new),
            rows: self.rows.iter().filter_map(|row| row.diff(theirs.row(&row.clustering))).collect(),
        };
        (!diff.is_empty()).then_some(diff)
    }
}
