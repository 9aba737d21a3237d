//! A plain model of one table. It keeps every write, merges nothing, and works out each answer from the rules.

use std::collections::BTreeMap;
use std::ops::Range;

use ringside::model::*;

use crate::fixture::{cell, clustering, key, number, rows};

pub const KEYS: u32 = 12;
pub const ROWS: u32 = 10;
const ELEMENTS: u8 = 3;
const SET: ColumnId = ColumnId(3);

#[derive(Clone, Debug)]
pub struct Write {
    pub id: u32,
    /// `None` is the static row.
    row: Option<u32>,
    timestamp: i64,
    at: i64,
    ttl: Option<u32>,
    change: Change,
}

/// Slot 0 is a simple column; the others are elements of a collection.
#[derive(Clone, Debug, PartialEq)]
enum Change {
    Insert(u8),
    Set(u8, u8),
    Unset(u8),
    ClearCollection,
    DeleteRow,
    DeleteRange(Range<u32>),
    DeletePartition,
}

/// The live cells of every live row, by partition and row.
pub type Visible = Vec<((DecoratedKey, Option<u32>), BTreeMap<u8, u8>)>;

impl Write {
    pub fn random(random: &mut Random, timestamp: i64, now: Second) -> Write {
        let (slot, value) = (random.below(u32::from(ELEMENTS) + 1) as u8, random.bits() as u8);
        let change = match random.below(40) {
            0 => Change::DeletePartition,
            1..4 => Change::DeleteRange(u32::from(value) % ROWS..u32::from(value) % ROWS + 1 + random.below(5)),
            4..7 => Change::DeleteRow,
            7..9 => Change::ClearCollection,
            9..13 => Change::Unset(slot),
            13..25 => Change::Set(slot, value),
            _ => Change::Insert(value),
        };
        let is_static = matches!(change, Change::Set(..) | Change::Unset(_)) && random.chance(1, 8);
        let row = (!is_static).then(|| random.below(ROWS));
        let ttl = random.chance(1, 5).then(|| 1 + random.below(50));
        Write { id: random.below(KEYS), row, timestamp, at: now.0, ttl, change }
    }

    fn expires(&self) -> Option<i64> {
        self.ttl.map(|ttl| self.at + i64::from(ttl))
    }

    pub fn update(&self) -> Partition {
        let (timestamp, at) = (Timestamp(self.timestamp), Second(self.at));
        let deletion = Deletion { timestamp, at };
        let expiry = self.ttl.zip(self.expires()).map(|(ttl_seconds, at)| Expiry { at: Second(at), ttl_seconds });
        let alive = expiry.map_or(CellState::Live, CellState::Expiring);
        let cell = |slot: u8, state, value: &[u8]| match slot {
            0 => cell(self.timestamp, state, value),
            _ => Cell { column: SET, path: clustering(slot.into()), ..cell(self.timestamp, state, value) },
        };
        let mut partition = Partition::new(key(self.id));
        let mut row = Row { clustering: self.row.map(clustering).unwrap_or_default(), ..Row::default() };
        match &self.change {
            Change::Insert(value) => {
                (row.marker, row.cells) = (Some(Marker { timestamp, expiry }), vec![cell(0, alive, &[*value])])
            }
            Change::Set(slot, value) => row.cells.push(cell(*slot, alive, &[*value])),
            Change::Unset(slot) => row.cells.push(cell(*slot, CellState::Deleted(at), &[])),
            Change::ClearCollection => row.collection_deletions.push((SET, deletion)),
            Change::DeleteRow => row.deletion = Some(deletion),
            Change::DeleteRange(range) => {
                partition.range_tombstones.push(RangeTombstone { slice: rows(range.clone()), deletion })
            }
            Change::DeletePartition => partition.deletion = Some(deletion),
        }
        match self.row {
            None => partition.statics = Some(Box::new(row)),
            Some(_) => partition.rows.extend((!row.is_empty()).then_some(row)),
        }
        partition
    }

    fn erases(&self, row: Option<u32>, slot: u8) -> bool {
        match &self.change {
            Change::DeletePartition => true,
            Change::DeleteRange(range) => row.is_some_and(|row| range.contains(&row)),
            Change::DeleteRow => self.row == row,
            Change::ClearCollection => self.row == row && slot > 0,
            Change::Unset(unset) => self.row == row && *unset == slot,
            Change::Insert(_) | Change::Set(..) => false,
        }
    }

    fn value(&self, slot: u8) -> Option<u8> {
        match self.change {
            Change::Insert(value) if slot == 0 => Some(value),
            Change::Set(set, value) if set == slot => Some(value),
            _ => None,
        }
    }
}

pub fn expected(history: &[Write], now: Second) -> Visible {
    let mut visible = Visible::new();
    for id in 0..KEYS {
        let writes: Vec<&Write> = history.iter().filter(|write| write.id == id).collect();
        for row in std::iter::once(None).chain((0..ROWS).map(Some)) {
            let here = || writes.iter().filter(|write| write.row == row);
            let lives = |write: &Write, erased: &dyn Fn(&Write) -> bool| {
                write.expires().is_none_or(|at| now.0 < at)
                    && !writes.iter().any(|other| other.timestamp >= write.timestamp && erased(other))
            };
            let winner = |slot: u8| {
                let rank =
                    |write: &&&Write| (write.timestamp, write.expires(), write.ttl.map(|ttl| !ttl), write.value(slot));
                let write = here().filter(|write| write.value(slot).is_some()).max_by_key(rank)?;
                Some((slot, write.value(slot).filter(|_| lives(write, &|other| other.erases(row, slot)))?))
            };
            let cells: BTreeMap<u8, u8> = (0..=ELEMENTS).filter_map(winner).collect();
            let inserts = here().filter(|write| matches!(write.change, Change::Insert(_)));
            let marker = inserts.max_by_key(|write| (write.timestamp, write.expires()));
            let whole_row = |other: &Write| other.erases(row, 0) && other.change != Change::Unset(0);
            if !cells.is_empty() || marker.is_some_and(|write| lives(write, &whole_row)) {
                visible.push(((key(id), row), cells));
            }
        }
    }
    visible.sort();
    visible
}

pub fn seen(partitions: &[Partition], now: Second) -> Visible {
    let mut visible = Visible::new();
    for partition in partitions {
        for row in partition.statics.as_deref().into_iter().chain(&partition.rows).filter(|row| row.is_live(now)) {
            let slot = |cell: &Cell| if cell.path.is_empty() { 0 } else { number(&cell.path.values) as u8 };
            let cells = row.cells.iter().filter(|cell| cell.is_live(now)).map(|cell| (slot(cell), cell.value[0]));
            let place = (!row.clustering.is_empty()).then(|| number(&row.clustering.values));
            visible.push(((partition.key.clone(), place), cells.collect()));
        }
    }
    visible
}
