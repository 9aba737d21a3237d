//! A table's recent writes, sorted, in memory.
//!
//! Rows are held encoded, which takes a fraction of the memory. As in Cassandra, a deletion of a partition or range
//! removes nothing here: what it shadows goes when the memtable is read or flushed.

use std::rc::Rc;

use super::codec::{Decoded, Decoder, Encoder};
use super::merge::{Source, merge_all};
use crate::model::{Bytes, DecoratedKey, Partition, Row, Timestamp, Tree};

const LARGE_ROW_CELLS: usize = 32;

#[derive(Clone, Debug, Default)]
pub struct Memtable {
    pub(super) partitions: Tree<DecoratedKey, Held>,
    /// The size of every write taken. An overwrite frees nothing until the flush, as with Cassandra's slabs.
    pub bytes: u64,
    pub writes: u32,
    pub cells: u64,
    pub(super) oldest: Option<Timestamp>,
}

/// One partition of a memtable.
#[derive(Clone, Debug, Default)]
pub struct Held {
    /// Everything but the rows, if there is any such thing.
    pub head: Option<Rc<Partition>>,
    /// By the order of their clustering.
    pub rows: Tree<Bytes, HeldRow>,
}

#[derive(Clone, Debug)]
pub enum HeldRow {
    Encoded(Bytes),
    /// Encoding a growing collection again for each element would take quadratic time.
    Large(Rc<Row>),
}

impl Memtable {
    pub fn is_empty(&self) -> bool {
        self.writes == 0
    }

    pub fn partition_count(&self) -> usize {
        self.partitions.len()
    }

    /// In token order.
    pub fn keys(&self) -> impl Iterator<Item = &DecoratedKey> {
        self.partitions.range(0..self.partitions.len()).map(|(key, _)| key)
    }

    pub fn partition(&self, key: &DecoratedKey) -> Option<Partition> {
        merge_all(key.clone(), &[Source::Memory(self.partitions.get(key)?)]).ok()
    }

    /// `size` is what the write took in the log. `scratch` is left empty.
    pub(super) fn apply(&mut self, update: &Partition, size: u64, scratch: &mut Vec<u8>) {
        let Some((oldest, _)) = update.timestamp_range() else { return };
        self.oldest = Some(self.oldest.map_or(oldest, |known| known.min(oldest)));
        self.bytes += size;
        self.writes += 1;
        self.cells += update.rows.iter().map(|row| row.cells.len() as u64).sum::<u64>();
        self.partitions.update(&update.key, |held| held.apply(update, scratch));
    }
}

impl Held {
    fn apply(&mut self, update: &Partition, scratch: &mut Vec<u8>) {
        let Partition { key, deletion, range_tombstones, statics, rows } = update;
        if deletion.is_some() || statics.is_some() || !range_tombstones.is_empty() {
            let (range_tombstones, statics) = (range_tombstones.clone(), statics.clone());
            let head = Partition { deletion: *deletion, range_tombstones, statics, ..Partition::new(key.clone()) };
            Rc::make_mut(self.head.get_or_insert_with(|| Rc::new(Partition::new(key.clone())))).merge(head);
        }
        for row in rows {
            self.rows.update(&row.clustering.order, |held| held.merge(row, scratch));
        }
    }
}

impl Default for HeldRow {
    fn default() -> HeldRow {
        HeldRow::Encoded(Bytes::default())
    }
}

impl HeldRow {
    pub fn row(&self) -> Decoded<Row> {
        match self {
            HeldRow::Encoded(bytes) => Decoder(bytes).row(),
            HeldRow::Large(row) => Ok(Row::clone(row)),
        }
    }

    fn merge(&mut self, update: &Row, scratch: &mut Vec<u8>) {
        if let HeldRow::Large(row) = self {
            return Rc::make_mut(row).merge(update.clone());
        }
        // The empty bytes of a new row do not decode.
        let mut merged = self.row().ok();
        merged.iter_mut().for_each(|row| row.merge(update.clone()));
        if let Some(row) = merged.take_if(|row| row.cells.len() > LARGE_ROW_CELLS) {
            *self = HeldRow::Large(Rc::new(row));
        } else {
            Encoder(scratch).row(merged.as_ref().unwrap_or(update));
            *self = HeldRow::Encoded(scratch.as_slice().into());
            scratch.clear();
        }
    }
}
