//! Builds an SSTable from partitions in token order.

use super::chunks::Compression;
use super::{Components, SsTable, Statistics};
use crate::model::{Bytes, Partition, Second, TableParams, murmur3};
use crate::storage::bloom::{BloomFilter, KeyHash};
use crate::storage::codec::Encoder;
use crate::storage::file::entry;

#[derive(Clone, Debug, Default)]
pub struct Writer {
    data: Vec<u8>,
    index: Vec<u8>,
    index_ends: Vec<u8>,
    hashes: Vec<KeyHash>,
    statistics: Statistics,
}

pub(super) fn component(encode: impl FnOnce(&mut Encoder)) -> Bytes {
    let mut payload = Vec::new();
    encode(&mut Encoder(&mut payload));
    entry(&payload)
}

impl Writer {
    /// Before compression.
    pub fn bytes(&self) -> u64 {
        (self.data.len() + self.index.len()) as u64
    }

    pub fn add(&mut self, partition: &Partition) {
        let start = self.data.len();
        Encoder(&mut self.data).body(partition);
        let length = self.data.len() - start;
        let mut index = Encoder(&mut self.index);
        index.key(&partition.key);
        index.unsigned(start as u64);
        index.unsigned(length as u64);
        self.index_ends.extend_from_slice(&(self.index.len() as u32).to_le_bytes());
        self.hashes.push(murmur3(&partition.key.key));
        self.statistics.add(partition, length as u32);
    }

    /// The writer must not be empty. What it returns has been read back from the bytes that it wrote.
    pub fn finish(mut self, params: &TableParams, generation: u32, level: u8, now: Second) -> SsTable {
        self.statistics.finish(level, now);
        let mut data = Bytes::default();
        let compression_info = component(|info| data = Compression::of(params).write(&self.data, info));
        let index = component(|index| {
            index.unsigned(self.hashes.len() as u64);
            index.0.extend_from_slice(&self.index_ends);
            index.0.extend_from_slice(&self.index);
        });
        let filter = component(|out| BloomFilter::build(&self.hashes, params.bloom_filter_fp_chance).encode(out));
        let statistics = component(|out| self.statistics.encode(out));
        let files = Components { generation, data, compression_info, index, filter, statistics };
        SsTable::open(files).expect("a new SSTable is sound")
    }
}
