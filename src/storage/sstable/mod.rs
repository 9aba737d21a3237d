//! SSTables: immutable files of partitions in token order.

mod chunks;
mod forgery;
mod lz4;
mod statistics;
mod writer;

use std::ops::Range;

use chunks::Chunks;
pub use statistics::Statistics;
pub use writer::Writer;

use super::bloom::BloomFilter;
use super::codec::{Body, Decoded, Decoder, List, Malformed};
use super::file::read_entry;
use super::merge::{Source, merge_all};
use crate::model::{Bytes, DecoratedKey, Error, Partition, Result, Token, mix};

const SUMMARY_INTERVAL: usize = 8;

/// One SSTable's files, as they lie on disk.
#[derive(Clone, Debug)]
pub struct Components {
    pub generation: u32,
    data: Bytes,
    compression_info: Bytes,
    /// A list of keys, each with the offset and length of its partition.
    index: Bytes,
    filter: Bytes,
    statistics: Bytes,
}

impl Components {
    pub fn bytes(&self) -> u64 {
        let files = [&self.data, &self.compression_info, &self.index, &self.filter, &self.statistics];
        files.iter().map(|file| file.len() as u64).sum()
    }

    /// A copy that can be loaded beside any other files: in a higher level it might overlap them.
    pub fn renamed(&self, generation: u32) -> Decoded<Components> {
        let mut statistics = Statistics::decode(&mut Decoder(read_entry(&mut Decoder(&self.statistics))?))?;
        statistics.level = 0;
        Ok(Components { generation, statistics: writer::component(|out| statistics.encode(out)), ..self.clone() })
    }

    /// A copy with one byte of Data.db flipped.
    pub fn corrupted(&self, seed: u64) -> Components {
        let mut data = self.data.to_vec();
        let position = mix(seed, self.generation.into()) % data.len() as u64;
        data[position as usize] ^= 0xFF;
        Components { data: data.into(), ..self.clone() }
    }
}

#[derive(Clone, Debug)]
pub struct SsTable {
    pub generation: u32,
    pub statistics: Statistics,
    pub filter: BloomFilter,
    pub first: DecoratedKey,
    pub last: DecoratedKey,
    pub(super) files: Components,
    index: Bytes,
    /// The token of every so many index entries: small enough to stay in the processor's cache.
    summary: Vec<Token>,
    chunks: Chunks,
}

impl SsTable {
    pub(super) fn open(files: Components) -> Decoded<SsTable> {
        let checked = |file| read_entry(&mut Decoder(file)).map(Decoder);
        let mut index = checked(&files.index)?;
        // The payload of an entry comes just before its four bytes of checksum.
        let payload = files.index.slice(files.index.len() - 4 - index.0.len()..);
        let keys = index.list()?;
        let last = keys.len().checked_sub(1).ok_or(Malformed)?;
        let token_at = |rank| keys.at(rank).borrowed_key().map(|(token, _)| token);
        Ok(SsTable {
            generation: files.generation,
            statistics: Statistics::decode(&mut checked(&files.statistics)?)?,
            filter: BloomFilter::decode(&mut checked(&files.filter)?)?,
            first: keys.at(0).key()?,
            last: keys.at(last).key()?,
            index: payload,
            summary: (0..keys.len()).step_by(SUMMARY_INTERVAL).map(token_at).collect::<Decoded<_>>()?,
            chunks: Chunks::open(&files.data, &mut checked(&files.compression_info)?)?,
            files,
        })
    }

    /// The start of its files' names, such as `nb-5-big`.
    pub fn name(&self) -> String {
        format!("nb-{}-big", self.generation)
    }

    pub fn level(&self) -> u8 {
        self.statistics.level
    }

    /// On disk, all components together.
    pub fn bytes(&self) -> u64 {
        self.files.bytes()
    }

    /// The size of Data.db, and of what it holds before compression.
    pub fn data_bytes(&self) -> (u64, u64) {
        (self.files.data.len() as u64, self.chunks.len() as u64)
    }

    /// Whether any chunk fails its checksum.
    pub fn is_damaged(&self) -> bool {
        self.chunks.is_damaged()
    }

    pub fn covers(&self, key: &DecoratedKey) -> bool {
        self.first <= *key && *key <= self.last
    }

    pub fn overlaps(&self, other: &SsTable) -> bool {
        self.first <= other.last && other.first <= self.last
    }

    /// In token order.
    pub fn keys(&self) -> impl Iterator<Item = DecoratedKey> {
        (0..self.index().len()).filter_map(|rank| self.key_at(rank))
    }

    /// In token order, each with its offset in the uncompressed data, and decoded when it is reached.
    pub fn partitions(&self) -> impl Iterator<Item = Result<(u64, Partition)>> {
        (0..self.index().len()).map(|rank| self.decode(rank).map_err(|_| self.corruption()))
    }

    pub fn partition(&self, key: &DecoratedKey) -> Result<Option<Partition>> {
        let found = self.find(key).map(|rank| self.decode(rank).map(|(_, partition)| partition));
        found.transpose().map_err(|_| self.corruption())
    }

    fn decode(&self, rank: usize) -> Decoded<(u64, Partition)> {
        let partition = merge_all(self.key_at(rank).ok_or(Malformed)?, &[Source::File(self.body_at(rank)?)])?;
        Ok((self.extent(rank)?.start as u64, partition))
    }

    pub(super) fn corruption(&self) -> Error {
        Error::refused(format!("CorruptSSTableException: Corrupted: {}-Data.db", self.name()))
    }

    fn index(&self) -> List<'_> {
        Decoder(&self.index).list().unwrap_or_default()
    }

    /// How many keys are `before`, which must hold for a prefix of them.
    pub(super) fn rank(&self, before: impl Fn((Token, &[u8])) -> bool) -> usize {
        self.index().rank(|mut entry| entry.borrowed_key().is_ok_and(&before))
    }

    pub(super) fn find(&self, key: &DecoratedKey) -> Option<usize> {
        let (index, wanted) = (self.index(), (key.token, &*key.key));
        let below = self.summary.partition_point(|token| *token < key.token);
        let through = below + self.summary[below..].iter().take_while(|token| **token == key.token).count();
        let candidates = below.saturating_sub(1) * SUMMARY_INTERVAL..index.len().min(through * SUMMARY_INTERVAL);
        let rank = index.rank_within(candidates, |mut entry| entry.borrowed_key().is_ok_and(|other| other < wanted));
        (rank < index.len() && index.at(rank).borrowed_key() == Ok(wanted)).then_some(rank)
    }

    pub(super) fn key_at(&self, rank: usize) -> Option<DecoratedKey> {
        let index = self.index();
        (rank < index.len()).then(|| index.at(rank).key().ok())?
    }

    fn extent(&self, rank: usize) -> Decoded<Range<usize>> {
        let mut entry = self.index().at(rank);
        entry.borrowed_key()?;
        let start: usize = entry.number()?;
        Ok(start..start.saturating_add(entry.number()?))
    }

    pub(super) fn body_at(&self, rank: usize) -> Decoded<Body<'_>> {
        self.chunks.read(self.extent(rank)?)?.body()
    }
}
