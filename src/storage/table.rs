//! One table's memtables and SSTables on one node.

use std::cmp::Reverse;
use std::rc::Rc;

use super::bloom::KeyHash;
use super::commitlog::LogPosition;
use super::disk::{Directory, Snapshot};
use super::scan::{Run, Scan};
use super::{Memtable, Probe, Read, SsTable};
use crate::model::{DecoratedKey, Second, Span, Table, Timestamp, TokenRange, murmur3, sorted_set};

#[derive(Clone, Debug)]
pub struct TableStore {
    pub definition: Rc<Table>,
    pub counters: TableCounters,
    pub auto_compaction: bool,
    pub(super) durable_writes: bool,
    pub(super) memtable: Rc<Memtable>,
    /// When the memtable was begun.
    pub(super) switched: Second,
    /// Oldest first, which is the order in which they are flushed.
    pub(super) frozen: Vec<Frozen>,
    /// Highest timestamp first, which is the order in which reads try them.
    sstables: Rc<Vec<Rc<SsTable>>>,
    pub(super) snapshots: Vec<Snapshot>,
    pub(super) clean_to: LogPosition,
    pub(super) last_generation: u32,
    /// Whether the strategy has yet to look at the files as they now are.
    pub(super) unexamined: bool,
    /// The last generation there was when an operator last asked for a flush or compaction.
    pub(super) requested_at: u32,
    /// Generations in which a compaction met a bad checksum.
    pub(super) suspects: Vec<u32>,
}

/// A memtable that takes no more writes and is being flushed. Reads still see it.
#[derive(Clone, Debug)]
pub struct Frozen {
    pub memtable: Rc<Memtable>,
    /// Of the SSTable that it will become.
    pub generation: u32,
    pub(super) log_end: LogPosition,
}

/// Totals since the node started.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct TableCounters {
    pub writes: u64,
    pub write_time: Span,
    pub reads: u64,
    pub read_time: Span,
    pub sstables_read: u64,
    pub bloom_negatives: u64,
    pub bloom_false_positives: u64,
    pub live_rows_read: u64,
    pub max_live_rows_read: u32,
    pub tombstones_read: u64,
    pub max_tombstones_read: u32,
    pub memtable_switches: u32,
    pub compactions: u32,
    /// Bytes of SSTables written by flushes and by streaming.
    pub flushed_bytes: u64,
    /// Bytes of SSTables written by compactions.
    pub compacted_bytes: u64,
}

impl TableCounters {
    /// Bytes written to SSTables for each byte that was flushed.
    pub fn write_amplification(&self) -> Option<f64> {
        (self.flushed_bytes > 0).then(|| 1.0 + self.compacted_bytes as f64 / self.flushed_bytes as f64)
    }

    /// SSTables opened by the average read.
    pub fn read_amplification(&self) -> Option<f64> {
        (self.reads > 0).then(|| self.sstables_read as f64 / self.reads as f64)
    }

    pub(super) fn add_read(&mut self, read: &Read) {
        self.reads += 1;
        self.read_time += read.cost;
        self.sstables_read += u64::from(read.probes.count(Probe::Read));
        self.bloom_negatives += u64::from(read.probes.count(Probe::BloomNo));
        self.bloom_false_positives += u64::from(read.probes.count(Probe::FalsePositive));
        self.live_rows_read += u64::from(read.live_rows);
        self.max_live_rows_read = self.max_live_rows_read.max(read.live_rows);
        self.tombstones_read += u64::from(read.tombstones);
        self.max_tombstones_read = self.max_tombstones_read.max(read.tombstones);
    }
}

impl TableStore {
    /// Empty.
    pub fn new(definition: Rc<Table>, durable_writes: bool, now: Second) -> TableStore {
        TableStore {
            definition,
            counters: TableCounters::default(),
            auto_compaction: true,
            durable_writes,
            memtable: Rc::default(),
            switched: now,
            frozen: Vec::new(),
            sstables: Rc::default(),
            snapshots: Vec::new(),
            clean_to: LogPosition::default(),
            last_generation: 0,
            unexamined: false,
            requested_at: 0,
            suspects: Vec::new(),
        }
    }

    pub(super) fn load(&mut self, directory: Directory) {
        self.replace(&[], directory.open());
        (self.snapshots, self.clean_to) = (directory.snapshots, directory.clean_to);
        self.last_generation = directory.last_generation;
    }

    pub(super) fn into_directory(self) -> Directory {
        let sstables = self.sstables.iter().map(|sstable| sstable.files.clone()).collect();
        let TableStore { definition, snapshots, clean_to, last_generation, .. } = self;
        Directory { table: definition.id, sstables, snapshots, clean_to, last_generation }
    }

    /// The one that takes writes.
    pub fn memtable(&self) -> &Memtable {
        &self.memtable
    }

    pub fn frozen(&self) -> &[Frozen] {
        &self.frozen
    }

    /// Newest data first.
    pub fn sstables(&self) -> &[Rc<SsTable>] {
        &self.sstables
    }

    pub fn sstable(&self, generation: u32) -> Option<&Rc<SsTable>> {
        self.sstables.iter().find(|sstable| sstable.generation == generation)
    }

    pub fn snapshots(&self) -> &[Snapshot] {
        &self.snapshots
    }

    /// Of the files that only snapshots still hold.
    pub fn snapshot_bytes(&self) -> u64 {
        let files = self.snapshots.iter().flat_map(|snapshot| snapshot.sstables.iter());
        let gone = files.filter(|files| self.sstable(files.generation).is_none());
        sorted_set(gone.map(|files| (files.generation, files.bytes())).collect()).iter().map(|(_, bytes)| bytes).sum()
    }

    /// The generations that compaction found damaged, and now leaves alone.
    pub fn suspects(&self) -> &[u32] {
        &self.suspects
    }

    /// Distinct keys in memtables and SSTables, those with only tombstones included.
    pub fn partition_count(&self) -> u64 {
        let mut scan = Scan::new(self.runs(), TokenRange::ALL, None);
        std::iter::from_fn(|| scan.advance()).count() as u64
    }

    /// Of the live SSTables.
    pub fn disk_bytes(&self) -> u64 {
        self.sstables.iter().map(|sstable| sstable.bytes()).sum()
    }

    /// The live memtable, then the frozen ones.
    pub fn memtables(&self) -> impl Iterator<Item = &Rc<Memtable>> {
        std::iter::once(&self.memtable).chain(self.frozen.iter().map(|frozen| &frozen.memtable))
    }

    pub(super) fn runs(&self) -> Rc<[Run]> {
        self.memtables().cloned().map(Run::Memory).chain(self.sstables.iter().cloned().map(Run::File)).collect()
    }

    pub(super) fn owes_flush(&self) -> bool {
        self.frozen.first().is_some_and(|frozen| frozen.generation <= self.requested_at)
    }

    pub(super) fn next_generation(&mut self) -> u32 {
        self.last_generation += 1;
        self.last_generation
    }

    /// Swaps some SSTables for others in one step.
    pub(super) fn replace(&mut self, old: &[u32], new: Vec<Rc<SsTable>>) {
        let sstables = Rc::make_mut(&mut self.sstables);
        sstables.retain(|sstable| !old.contains(&sstable.generation));
        let age = |sstable: &SsTable| Reverse((sstable.statistics.max_timestamp, sstable.generation));
        for sstable in new {
            sstables.insert(sstables.partition_point(|other| age(other) < age(&sstable)), sstable);
        }
        self.unexamined = true;
    }

    /// The oldest timestamp of any memtable or SSTable that may hold `key`, other than the SSTables `except`.
    ///
    /// It is the whole file's oldest, and a bloom filter's false positive counts: both keep tombstones around.
    pub(super) fn oldest_elsewhere(&self, key: &DecoratedKey, except: &[u32]) -> Option<Timestamp> {
        let hash: KeyHash = murmur3(&key.key);
        let files = self.sstables.iter().filter(|sstable| {
            sstable.covers(key) && !except.contains(&sstable.generation) && sstable.filter.may_hold(hash)
        });
        let memtables = self.memtables().filter(|memtable| memtable.partitions.get(key).is_some());
        files.map(|sstable| sstable.statistics.min_timestamp).chain(memtables.filter_map(|held| held.oldest)).min()
    }
}
