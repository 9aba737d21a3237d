//! Partitions as bytes. The log, memtables, SSTables, hints, streams and digests all use this one form.
//!
//! A partition's body is its deletion and three lists: statics, range tombstones and rows. A list starts with the end
//! offset of each item, so a reader can search a wide partition without decoding it. Decoders trust nothing.

use std::ops::Range;

use uuid::Uuid;

use crate::model::{
    Bytes, Cell, CellState, ColumnId, DecoratedKey, Deletion, Expiry, Marker, Mutation, Partition, RangeTombstone, Row,
    Second, Slice, Sorted, TableId, Timestamp, Token,
};

/// The bytes are not what an encoder wrote.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Malformed;

pub type Decoded<T> = Result<T, Malformed>;

const HAS_MARKER: u8 = 1;
const MARKER_EXPIRES: u8 = 2;
const HAS_DELETION: u8 = 4;

pub struct Encoder<'a>(pub &'a mut Vec<u8>);

impl Encoder<'_> {
    pub fn unsigned(&mut self, mut number: u64) {
        while number >= 0x80 {
            self.0.push(number as u8 | 0x80);
            number >>= 7;
        }
        self.0.push(number as u8);
    }

    pub fn signed(&mut self, number: i64) {
        self.unsigned(((number << 1) ^ (number >> 63)) as u64);
    }

    pub fn bytes(&mut self, bytes: &[u8]) {
        self.unsigned(bytes.len() as u64);
        self.0.extend_from_slice(bytes);
    }

    pub fn key(&mut self, key: &DecoratedKey) {
        self.0.extend_from_slice(&key.token.0.to_le_bytes());
        self.bytes(&key.key);
    }

    pub fn mutation(&mut self, mutation: &Mutation) {
        self.0.extend_from_slice(mutation.table.0.as_bytes());
        self.partition(&mutation.update);
    }

    pub fn partition(&mut self, partition: &Partition) {
        self.key(&partition.key);
        self.body(partition);
    }

    pub fn body(&mut self, partition: &Partition) {
        self.0.push(u8::from(partition.deletion.is_some()));
        partition.deletion.iter().for_each(|deletion| self.deletion(deletion));
        self.list(partition.statics.as_deref().map_or(&[], std::slice::from_ref), Self::row);
        self.list(&partition.range_tombstones, |encoder, tombstone| {
            encoder.sorted(&tombstone.slice.end);
            encoder.sorted(&tombstone.slice.start);
            encoder.deletion(&tombstone.deletion);
        });
        self.list(&partition.rows, Self::row);
    }

    pub fn list<T>(&mut self, items: &[T], encode: fn(&mut Self, &T)) {
        self.unsigned(items.len() as u64);
        let offsets = self.0.len();
        let start = offsets + 4 * items.len();
        self.0.resize(start, 0);
        for (index, item) in items.iter().enumerate() {
            encode(self, item);
            let end = (self.0.len() - start) as u32;
            self.0[offsets + 4 * index..][..4].copy_from_slice(&end.to_le_bytes());
        }
    }

    /// Each timestamp is stored as its distance from the one before, which within a row is mostly zero.
    pub fn row(&mut self, row: &Row) {
        self.sorted(&row.clustering);
        let expiry = row.marker.and_then(|marker| marker.expiry);
        let marker = row.marker.map_or(0, |_| HAS_MARKER) | expiry.map_or(0, |_| MARKER_EXPIRES);
        self.0.push(marker | row.deletion.map_or(0, |_| HAS_DELETION));
        row.marker.iter().for_each(|marker| self.signed(marker.timestamp.0));
        expiry.iter().for_each(|expiry| self.expiry(expiry));
        row.deletion.iter().for_each(|deletion| self.deletion(deletion));
        self.unsigned(row.collection_deletions.len() as u64);
        for (column, deletion) in &row.collection_deletions {
            self.unsigned(column.0.into());
            self.deletion(deletion);
        }
        self.unsigned(row.cells.len() as u64);
        let mut previous = row.marker.map_or(0, |marker| marker.timestamp.0);
        for cell in &row.cells {
            self.cell(cell, previous);
            previous = cell.timestamp.0;
        }
    }

    fn cell(&mut self, cell: &Cell, previous: i64) {
        let state = match cell.state {
            CellState::Live => 0,
            CellState::Expiring(_) => 1,
            CellState::Deleted(_) => 2,
            CellState::Counter => 3,
        };
        self.unsigned(u64::from(cell.column.0) << 3 | u64::from(!cell.path.is_empty()) << 2 | state);
        if !cell.path.is_empty() {
            self.sorted(&cell.path);
        }
        self.signed(cell.timestamp.0.wrapping_sub(previous));
        match &cell.state {
            CellState::Expiring(expiry) => self.expiry(expiry),
            CellState::Deleted(at) => self.signed(at.0),
            CellState::Live | CellState::Counter => {}
        }
        self.bytes(&cell.value);
    }

    fn sorted(&mut self, sorted: &Sorted) {
        self.bytes(&sorted.order);
        self.bytes(&sorted.values);
    }

    fn deletion(&mut self, deletion: &Deletion) {
        self.signed(deletion.timestamp.0);
        self.signed(deletion.at.0);
    }

    fn expiry(&mut self, expiry: &Expiry) {
        self.signed(expiry.at.0);
        self.unsigned(expiry.ttl_seconds.into());
    }
}

/// The bytes that are still to be read.
#[derive(Clone, Copy)]
pub struct Decoder<'a>(pub &'a [u8]);

impl<'a> Decoder<'a> {
    pub fn take(&mut self, count: usize) -> Decoded<&'a [u8]> {
        self.0.split_off(..count).ok_or(Malformed)
    }

    pub fn array<const N: usize>(&mut self) -> Decoded<[u8; N]> {
        self.take(N)?.try_into().map_err(|_| Malformed)
    }

    #[inline]
    pub fn unsigned(&mut self) -> Decoded<u64> {
        match *self.0 {
            [byte @ ..0x80, ref rest @ ..] => {
                self.0 = rest;
                Ok(byte.into())
            }
            _ => self.long_unsigned(),
        }
    }

    fn long_unsigned(&mut self) -> Decoded<u64> {
        let mut number = 0;
        for shift in 0..10 {
            let [byte] = self.array()?;
            number |= u64::from(byte & 0x7F) << (7 * shift);
            if byte < 0x80 {
                return Ok(number);
            }
        }
        Err(Malformed)
    }

    pub fn number<T: TryFrom<u64>>(&mut self) -> Decoded<T> {
        self.unsigned()?.try_into().map_err(|_| Malformed)
    }

    pub fn signed(&mut self) -> Decoded<i64> {
        self.unsigned().map(|bits| (bits >> 1) as i64 ^ -((bits & 1) as i64))
    }

    pub fn bytes(&mut self) -> Decoded<&'a [u8]> {
        let length = self.number()?;
        self.take(length)
    }

    /// A key that still points into the bytes. It sorts as a [`DecoratedKey`] does.
    pub fn borrowed_key(&mut self) -> Decoded<(Token, &'a [u8])> {
        Ok((Token(i128::from_le_bytes(self.array()?)), self.bytes()?))
    }

    pub fn key(&mut self) -> Decoded<DecoratedKey> {
        self.borrowed_key().map(|(token, key)| DecoratedKey { token, key: key.into() })
    }

    pub fn table(&mut self) -> Decoded<TableId> {
        Ok(TableId(Uuid::from_bytes(self.array()?)))
    }

    pub fn mutation(&mut self) -> Decoded<Mutation> {
        Ok(Mutation { table: self.table()?, update: self.partition()? })
    }

    pub fn partition(&mut self) -> Decoded<Partition> {
        let key = self.key()?;
        let body = self.body()?;
        let range_tombstones = body.range_tombstones.decode(Decoder::range_tombstone)?;
        let rows = body.rows.decode(Decoder::row)?;
        Ok(Partition { key, deletion: body.deletion, range_tombstones, statics: body.statics()?, rows })
    }

    pub fn body(&mut self) -> Decoded<Body<'a>> {
        let deletion = (self.array()? != [0]).then(|| self.deletion()).transpose()?;
        Ok(Body { deletion, statics: self.list()?, range_tombstones: self.list()?, rows: self.list()? })
    }

    pub fn list(&mut self) -> Decoded<List<'a>> {
        let count: usize = self.number()?;
        let ends = self.take(count.checked_mul(4).ok_or(Malformed)?)?.as_chunks().0;
        Ok(List { ends, items: self.take(ends.last().map_or(0, |end| u32::from_le_bytes(*end) as usize))? })
    }

    pub fn range_tombstone(&mut self) -> Decoded<RangeTombstone> {
        Ok(RangeTombstone { slice: Slice { end: self.sorted()?, start: self.sorted()? }, deletion: self.deletion()? })
    }

    pub fn row(&mut self) -> Decoded<Row> {
        let mut row = Row { clustering: self.sorted()?, ..Row::default() };
        let [flags] = self.array()?;
        if flags & HAS_MARKER != 0 {
            let timestamp = Timestamp(self.signed()?);
            let expiry = (flags & MARKER_EXPIRES != 0).then(|| self.expiry()).transpose()?;
            row.marker = Some(Marker { timestamp, expiry });
        }
        row.deletion = (flags & HAS_DELETION != 0).then(|| self.deletion()).transpose()?;
        for _ in 0..self.unsigned()? {
            row.collection_deletions.push((ColumnId(self.number()?), self.deletion()?));
        }
        let count: usize = self.number()?;
        row.cells.reserve_exact(count.min(self.0.len()));
        let mut previous = row.marker.map_or(0, |marker| marker.timestamp.0);
        for _ in 0..count {
            let cell = self.cell(previous)?;
            previous = cell.timestamp.0;
            row.cells.push(cell);
        }
        Ok(row)
    }

    fn cell(&mut self, previous: i64) -> Decoded<Cell> {
        let header = self.unsigned()?;
        let path = if header & 4 == 0 { Sorted::default() } else { self.sorted()? };
        let timestamp = Timestamp(previous.wrapping_add(self.signed()?));
        let state = match header & 3 {
            0 => CellState::Live,
            1 => CellState::Expiring(self.expiry()?),
            2 => CellState::Deleted(Second(self.signed()?)),
            _ => CellState::Counter,
        };
        Ok(Cell {
            column: ColumnId((header >> 3).try_into().map_err(|_| Malformed)?),
            path,
            timestamp,
            state,
            value: self.owned()?,
        })
    }

    pub fn owned(&mut self) -> Decoded<Bytes> {
        self.bytes().map(|bytes| if bytes.is_empty() { Bytes::default() } else { bytes.into() })
    }

    fn sorted(&mut self) -> Decoded<Sorted> {
        Ok(Sorted { order: self.owned()?, values: self.owned()? })
    }

    fn deletion(&mut self) -> Decoded<Deletion> {
        Ok(Deletion { timestamp: Timestamp(self.signed()?), at: Second(self.signed()?) })
    }

    fn expiry(&mut self) -> Decoded<Expiry> {
        Ok(Expiry { at: Second(self.signed()?), ttl_seconds: self.number()? })
    }
}

/// A partition whose rows have not been decoded.
#[derive(Clone, Copy)]
pub struct Body<'a> {
    pub deletion: Option<Deletion>,
    statics: List<'a>,
    /// Each starts with the order of its end.
    pub range_tombstones: List<'a>,
    /// Each starts with the order of its clustering.
    pub rows: List<'a>,
}

impl Body<'_> {
    pub fn statics(&self) -> Decoded<Option<Box<Row>>> {
        (self.statics.len() > 0).then(|| self.statics.at(0).row().map(Box::new)).transpose()
    }
}

#[derive(Clone, Copy, Default)]
pub struct List<'a> {
    ends: &'a [[u8; 4]],
    items: &'a [u8],
}

impl<'a> List<'a> {
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// An item with impossible offsets reads as empty, which no decoder accepts.
    pub fn at(&self, index: usize) -> Decoder<'a> {
        let end = |index: usize| u32::from_le_bytes(self.ends[index]) as usize;
        Decoder(self.items.get(index.checked_sub(1).map_or(0, end)..end(index)).unwrap_or_default())
    }

    /// How many items are `before`, which must hold for a prefix of them.
    pub fn rank(&self, before: impl Fn(Decoder<'a>) -> bool) -> usize {
        self.rank_within(0..self.len(), before)
    }

    pub fn rank_within(&self, mut open: Range<usize>, before: impl Fn(Decoder<'a>) -> bool) -> usize {
        while !open.is_empty() {
            let middle = open.start.midpoint(open.end);
            if before(self.at(middle)) { open.start = middle + 1 } else { open.end = middle }
        }
        open.start
    }

    fn decode<T>(&self, decode: fn(&mut Decoder<'a>) -> Decoded<T>) -> Decoded<Vec<T>> {
        (0..self.len()).map(|index| decode(&mut self.at(index))).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Random;

    fn sample() -> Partition {
        let sorted = |text: &str| Sorted { order: text.into(), values: text.to_uppercase().into() };
        let deletion = Deletion { timestamp: Timestamp(i64::MIN), at: Second(7) };
        let expiry = Expiry { at: Second(90), ttl_seconds: 60 };
        let states = [CellState::Live, CellState::Expiring(expiry), CellState::Deleted(Second(-1)), CellState::Counter];
        let cell = |state| Cell {
            column: ColumnId(999),
            path: sorted("p"),
            timestamp: Timestamp(i64::MAX),
            state,
            value: "v".into(),
        };
        let row = |clustering| Row {
            clustering,
            marker: Some(Marker { timestamp: Timestamp(-5), expiry: Some(expiry) }),
            deletion: Some(deletion),
            collection_deletions: vec![(ColumnId(3), deletion)],
            cells: states.map(cell).into(),
        };
        Partition {
            key: DecoratedKey { token: Token(-3), key: "a key too long to be held inline".into() },
            deletion: Some(deletion),
            range_tombstones: vec![RangeTombstone { slice: Slice::prefix(sorted("r")), deletion }],
            statics: Some(Box::new(row(Sorted::default()))),
            rows: vec![row(sorted("a")), row(sorted("b"))],
        }
    }

    #[test]
    fn reads_back_and_survives_any_damage() {
        let mut bytes = Vec::new();
        Encoder(&mut bytes).partition(&sample());
        assert_eq!(format!("{:?}", Decoder(&bytes).partition().unwrap()), format!("{:?}", sample()));
        for length in 0..bytes.len() {
            assert_eq!(Decoder(&bytes[..length]).partition(), Err(Malformed));
        }
        let mut random = Random::new(1, "damage", 0);
        let refused = (0..20_000).filter(|_| {
            let mut damaged = bytes.clone();
            for _ in 0..=random.below(4) {
                damaged[random.below(bytes.len() as u32) as usize] = random.bits() as u8;
            }
            Decoder(&damaged).partition().is_err()
        });
        assert!(refused.count() > 1000);
    }
}
