//! One node's storage engine: a commit log, memtables and SSTables, as checksummed bytes on a simulated disk.
//!
//! A write goes to the log and then to its table's memtable. A full memtable is frozen and flushed to an immutable
//! SSTable, which frees its log segments. Compaction merges SSTables and forgets old tombstones. A read merges every
//! place that may hold its key. Values are opaque bytes here: nothing in this layer knows a CQL type.
//!
//! Calls are synchronous and return what they would cost. Flushes and compactions are queued, and advance through
//! [`Store::work`]. A [`Store`] shares almost all its memory with its clones.

mod bloom;
mod codec;
mod commitlog;
mod compaction;
mod config;
mod disk;
mod event;
mod file;
mod hints;
mod job;
mod maintenance;
mod memtable;
mod merge;
mod read;
mod scan;
mod sstable;
mod store;
mod stream;
mod table;
mod work;

pub use bloom::BloomFilter;
pub use commitlog::Segment;
pub use compaction::{CompactionKind, Tier};
pub use config::{StoreConfig, SyncMode};
pub use disk::{Disk, Loss, Snapshot};
pub use event::{FlushReason, StorageEvent};
pub use hints::Hint;
pub use memtable::Memtable;
pub use read::{Probe, Probes, Read, digest, partition_digest};
pub use sstable::{SsTable, Statistics};
pub use store::Store;
pub use stream::{Chunk, Export};
pub use table::{Frozen, TableCounters, TableStore};
pub use work::Compaction;
