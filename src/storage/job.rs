//! Writing SSTables from sorted runs, a step at a time. Flushes, compactions and cleanups are all this.

use std::rc::Rc;

use super::merge::merge;
use super::scan::{Run, Scan};
use super::sstable::Writer;
use super::{SsTable, TableStore};
use crate::model::{DecoratedKey, Partition, Purge, Slice, Span, Token, TokenRange, TokenSet};

/// The most input that one step takes, so that no step holds up the page.
const STEP_BYTES: u64 = 128 << 10;
/// Cassandra's default `compaction_throughput`, 64 MiB/s, in bytes a microsecond.
const THROUGHPUT: u64 = 67;
const STEP_OVERHEAD: Span = Span::millis(10);

/// Where one output file ends and the next begins.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Split {
    #[default]
    Never,
    Bytes(u64),
    /// At the edges of token ranges of this width.
    Shards(u128),
}

/// What a job leaves out. A flush leaves out nothing.
#[derive(Clone, Debug, Default)]
pub struct Filter {
    pub purge: Option<Purge>,
    /// The generations being rewritten, which do not keep a tombstone from being purged.
    pub inputs: Rc<Vec<u32>>,
    /// Only these tokens stay.
    pub keep: Option<TokenSet>,
    /// Leave out damaged partitions instead of failing.
    pub skip_damaged: bool,
}

#[derive(Clone, Debug)]
pub struct Job {
    scan: Scan,
    filter: Filter,
    split: Split,
    /// The last is being written.
    writers: Vec<Writer>,
    last_token: Option<Token>,
    /// Versions of partitions that were read, out of `total`.
    done: u64,
    total: u64,
    pub input_bytes: u64,
    pub purged: u32,
}

impl Job {
    pub fn new(runs: Rc<[Run]>, filter: Filter, split: Split) -> Job {
        let total = runs.iter().map(Run::partition_count).sum();
        let input_bytes = runs.iter().map(Run::bytes).sum();
        let (scan, writers) = (Scan::new(runs, TokenRange::ALL, None), Vec::new());
        Job { scan, filter, split, writers, last_token: None, done: 0, total, input_bytes, purged: 0 }
    }

    pub fn is_done(&self) -> bool {
        self.scan.is_done()
    }

    /// From 0 to 1.
    pub fn progress(&self) -> f64 {
        self.done as f64 / self.total.max(1) as f64
    }

    /// Takes up to a third of the input. Returns the time that needs, or the generation of a damaged input.
    pub fn step(&mut self, table: &TableStore) -> Result<Span, u32> {
        let (start, each) = (self.done, (self.input_bytes / self.total.max(1)).max(1));
        let goal = start + self.total.div_ceil(3).min(STEP_BYTES.div_ceil(each));
        while self.done < goal
            && let Some(key) = self.scan.advance()
        {
            self.done += self.scan.versions();
            match self.rewrite(key, table) {
                Ok(Some(partition)) => self.write(&partition),
                Err(generation) if !self.filter.skip_damaged => return Err(generation),
                _ => {}
            }
        }
        Ok(STEP_OVERHEAD + Span(((self.done - start) * each / THROUGHPUT) as i64))
    }

    fn rewrite(&mut self, key: DecoratedKey, table: &TableStore) -> Result<Option<Partition>, u32> {
        if self.filter.keep.as_ref().is_some_and(|keep| !keep.contains(key.token)) {
            return Ok(None);
        }
        let sources = self.scan.sources().map_err(|sstable: &SsTable| sstable.generation)?;
        let merged = merge(key.clone(), &sources, &[Slice::all()], false, &mut |row| {
            table.definition.forget_dropped_columns(row);
            true
        });
        let mut partition = merged.map_err(|_| self.scan.undecodable(&key).unwrap_or_default())?;
        if let Some(purge) = self.filter.purge.filter(|purge| purge.may_drop(&partition)) {
            let oldest_elsewhere = table.oldest_elsewhere(&partition.key, &self.filter.inputs);
            self.purged += Purge { oldest_elsewhere, ..purge }.partition(&mut partition);
        }
        Ok(Some(partition).filter(|partition| !partition.is_empty()))
    }

    fn write(&mut self, partition: &Partition) {
        let token = partition.key.token;
        let fits = |writer: &Writer| match self.split {
            Split::Never => true,
            Split::Bytes(limit) => writer.bytes() < limit,
            Split::Shards(width) => {
                let shard = |token: Token| token.0.abs_diff(i64::MIN.into()) / width;
                self.last_token.map(shard) == Some(shard(token))
            }
        };
        if !self.writers.last().is_some_and(fits) {
            self.writers.push(Writer::default());
        }
        self.last_token = Some(token);
        if let Some(writer) = self.writers.last_mut() {
            writer.add(partition);
        }
    }

    /// None of them is empty.
    pub fn into_writers(self) -> Vec<Writer> {
        self.writers
    }

    /// Runs a job over memtables, which cannot be damaged, to its end.
    pub fn complete(mut self, table: &TableStore) -> Vec<Writer> {
        while !self.is_done() && self.step(table).is_ok() {}
        self.writers
    }
}
