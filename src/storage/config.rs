//! The `cassandra.yaml` settings that storage obeys, and the sizes that follow from them.

pub(super) const MIB: u64 = 1 << 20;

/// A quarter of a 1 GiB heap.
const DEFAULT_POOL: u64 = 256 * MIB;
const DEFAULT_SEGMENT: u64 = 32 * MIB;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum SyncMode {
    #[default]
    Periodic,
    Group,
    Batch,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StoreConfig {
    pub commitlog_sync: SyncMode,
    /// `memtable_heap_space`, the pool that all memtables share.
    pub memtable_bytes: u64,
    /// `commitlog_segment_size`. When unset it follows the pool.
    pub commitlog_segment_bytes: Option<u64>,
    pub tombstone_warn_threshold: u32,
    pub tombstone_failure_threshold: u32,
}

impl Default for StoreConfig {
    fn default() -> StoreConfig {
        StoreConfig {
            commitlog_sync: SyncMode::Periodic,
            memtable_bytes: DEFAULT_POOL,
            commitlog_segment_bytes: None,
            tombstone_warn_threshold: 1000,
            tombstone_failure_threshold: 100_000,
        }
    }
}

impl StoreConfig {
    /// The largest memtable is flushed when all together pass this: the pool over `memtable_flush_writers` + 1.
    pub fn flush_threshold(&self) -> u64 {
        (self.memtable_bytes / 3).max(1)
    }

    pub fn segment_bytes(&self) -> u64 {
        self.commitlog_segment_bytes.unwrap_or(self.scaled(DEFAULT_SEGMENT)).min(1024 * MIB)
    }

    /// Half a segment. A segment that only shrank along with the pool does not lower it.
    pub(super) fn max_mutation_bytes(&self) -> u64 {
        self.commitlog_segment_bytes.unwrap_or(DEFAULT_SEGMENT) / 2
    }

    pub(super) fn max_segments(&self) -> u64 {
        (self.memtable_bytes.saturating_mul(2) / self.segment_bytes().max(1)).max(4)
    }

    /// One of Cassandra's default sizes, shrunk as much as the pool is.
    pub(super) fn scaled(&self, bytes: u64) -> u64 {
        (bytes * self.memtable_bytes.min(DEFAULT_POOL) / DEFAULT_POOL).max(1)
    }
}
