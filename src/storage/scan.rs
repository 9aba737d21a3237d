//! Walks several memtables and SSTables together, in token order.

use std::rc::Rc;

use smallvec::SmallVec;

use super::codec::Malformed;
use super::merge::{Source, Sources, merge_all};
use super::{Memtable, SsTable};
use crate::model::{DecoratedKey, Error, Partition, Result, Token, TokenRange};

/// A sorted run of partitions.
#[derive(Clone, Debug)]
pub enum Run {
    Memory(Rc<Memtable>),
    File(Rc<SsTable>),
}

impl Run {
    fn key_at(&self, rank: usize) -> Option<DecoratedKey> {
        match self {
            Run::Memory(memtable) => (rank < memtable.partitions.len()).then(|| memtable.partitions.at(rank).0.clone()),
            Run::File(sstable) => sstable.key_at(rank),
        }
    }

    fn rank(&self, before: impl Fn((Token, &[u8])) -> bool) -> usize {
        match self {
            Run::Memory(memtable) => memtable.partitions.rank(|key| before((key.token, &key.key))),
            Run::File(sstable) => sstable.rank(before),
        }
    }

    pub fn partition_count(&self) -> u64 {
        self.rank(|_| true) as u64
    }

    pub fn bytes(&self) -> u64 {
        match self {
            Run::Memory(memtable) => memtable.bytes,
            Run::File(sstable) => sstable.bytes(),
        }
    }
}

#[derive(Clone, Debug)]
struct Cursor {
    key: DecoratedKey,
    run: usize,
    rank: usize,
}

#[derive(Clone, Debug)]
pub struct Scan {
    runs: Rc<[Run]>,
    /// Where each unfinished run stands, the lowest key last.
    cursors: Vec<Cursor>,
    end: Token,
    /// The runs that hold the key which `advance` last gave, each with its rank there.
    holders: SmallVec<[(usize, usize); 4]>,
}

impl From<Malformed> for Error {
    fn from(_: Malformed) -> Error {
        Error::refused("Corrupt data: the bytes do not match their checksum or do not decode")
    }
}

impl Scan {
    /// The keys in a range that does not wrap, and not before `from`.
    pub fn new(runs: Rc<[Run]>, range: TokenRange, from: Option<&DecoratedKey>) -> Scan {
        let mut scan = Scan { runs: runs.clone(), cursors: Vec::new(), end: range.end, holders: SmallVec::new() };
        let from = from.map(|from| (from.token, &*from.key));
        for (index, run) in runs.iter().enumerate() {
            scan.place(index, run.rank(|key| key.0 <= range.start || Some(key) < from));
        }
        scan
    }

    fn place(&mut self, run: usize, rank: usize) {
        if let Some(key) = self.runs[run].key_at(rank).filter(|key| key.token <= self.end) {
            let index = self.cursors.partition_point(|cursor| cursor.key > key);
            self.cursors.insert(index, Cursor { key, run, rank });
        }
    }

    /// The runs that still have keys to give.
    pub fn open_runs(&self) -> impl Iterator<Item = &Run> {
        self.cursors.iter().map(|cursor| &self.runs[cursor.run])
    }

    pub fn is_done(&self) -> bool {
        self.cursors.is_empty()
    }

    pub fn advance(&mut self) -> Option<DecoratedKey> {
        let key = self.cursors.last()?.key.clone();
        self.holders.clear();
        while let Some(cursor) = self.cursors.pop_if(|cursor| cursor.key == key) {
            self.holders.push((cursor.run, cursor.rank));
            self.place(cursor.run, cursor.rank + 1);
        }
        Some(key)
    }

    /// The versions of the current key, or the SSTable in which one is damaged.
    pub fn sources(&self) -> std::result::Result<Sources<'_>, &SsTable> {
        let source = |&(run, rank): &(usize, usize)| match &self.runs[run] {
            Run::Memory(memtable) => Ok(Source::Memory(&memtable.partitions.at(rank).1)),
            Run::File(sstable) => sstable.body_at(rank).map(Source::File).map_err(|_| &**sstable),
        };
        self.holders.iter().map(source).collect()
    }

    /// The generation of an SSTable whose version of the current key passes its checksum and yet does not decode.
    pub fn undecodable(&self, key: &DecoratedKey) -> Option<u32> {
        self.holders.iter().zip(self.sources().ok()?).find_map(|(&(run, _), source)| match &self.runs[run] {
            Run::File(sstable) if merge_all(key.clone(), &[source]).is_err() => Some(sstable.generation),
            _ => None,
        })
    }

    pub fn versions(&self) -> u64 {
        self.holders.len() as u64
    }

    /// The next partition, whole and with all its tombstones.
    pub fn next_partition(&mut self) -> Result<Option<Partition>> {
        let Some(key) = self.advance() else { return Ok(None) };
        Ok(Some(merge_all(key, &self.sources().map_err(SsTable::corruption)?)?))
    }
}
