//! Data that leaves a node for another, or for a Merkle tree, and data that arrives.

use std::rc::Rc;

use super::codec::{Decoder, Encoder};
use super::file::{entry, read_entry};
use super::scan::{Run, Scan};
use super::work::flush_job;
use super::{Memtable, Store};
use crate::model::{Bytes, Partition, Result, TableId, TokenRange, TokenSet};

/// Some ranges of a table as they were at one moment. Later writes and compactions do not change it.
#[derive(Clone, Debug)]
pub struct Export {
    runs: Rc<[Run]>,
    ranges: TokenSet,
    next_range: usize,
    scan: Option<Scan>,
}

/// Whole partitions with all their tombstones, checksummed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Chunk {
    pub bytes: Bytes,
    pub partitions: u32,
}

impl Export {
    /// In token order, merged across memtables and SSTables.
    pub fn next_partition(&mut self) -> Result<Option<Partition>> {
        loop {
            if let Some(partition) = self.scan.as_mut().map(Scan::next_partition).transpose()?.flatten() {
                return Ok(Some(partition));
            }
            let Some(range) = self.ranges.ranges().get(self.next_range) else { return Ok(None) };
            self.scan = Some(Scan::new(self.runs.clone(), *range, None));
            self.next_range += 1;
        }
    }

    /// A chunk ends with the partition that takes it to `max_bytes`.
    pub fn next_chunk(&mut self, max_bytes: u32) -> Result<Option<Chunk>> {
        let (mut payload, mut partitions) = (Vec::new(), 0);
        while let Some(partition) = self.next_partition()? {
            Encoder(&mut payload).partition(&partition);
            partitions += 1;
            if payload.len() >= max_bytes as usize {
                break;
            }
        }
        Ok((partitions > 0).then(|| Chunk { bytes: entry(&payload), partitions }))
    }
}

impl Store {
    /// The ranges may wrap and overlap.
    pub fn export(&self, table: TableId, ranges: &[TokenRange]) -> Export {
        let runs = self.table(table).map(|table| table.runs()).unwrap_or_default();
        Export { runs, ranges: TokenSet::new(ranges), next_range: 0, scan: None }
    }

    /// Makes one durable SSTable of what a stream delivered, or nothing if any of it is damaged.
    pub fn import(&mut self, table: TableId, chunks: &[Chunk]) -> Result<()> {
        let index = self.ensure(table)?;
        let mut sorted = Memtable::default();
        for chunk in chunks {
            let mut payload = Decoder(read_entry(&mut Decoder(&chunk.bytes))?);
            while !payload.0.is_empty() {
                sorted.apply(&payload.partition()?, 0, &mut self.scratch);
            }
        }
        for writer in flush_job(Rc::new(sorted)).complete(&self.tables[index]) {
            let generation = self.tables[index].next_generation();
            self.adopt(index, writer.finish(&self.tables[index].definition.params, generation, 0, self.now));
        }
        Ok(())
    }
}
