//! What storage reports having done.

use std::rc::Rc;

use super::CompactionKind;
use crate::model::TableId;

#[derive(Clone, Debug, PartialEq)]
pub enum StorageEvent {
    /// A memtable was frozen. It will become the SSTable of this generation.
    FlushStarted {
        table: TableId,
        generation: u32,
        reason: FlushReason,
    },
    Flushed {
        table: TableId,
        generation: u32,
        bytes: u64,
        partitions: u32,
    },
    /// `purged` counts the tombstones that were forgotten. There is no output when nothing was left.
    Compacted {
        table: TableId,
        inputs: Rc<Vec<u32>>,
        outputs: Rc<Vec<u32>>,
        purged: u32,
        kind: CompactionKind,
    },
    /// A compaction met a bad checksum and gave up. The file is left out of automatic compactions from now on.
    CompactionFailed {
        table: TableId,
        generation: u32,
    },
    /// An SSTable arrived by streaming or from a snapshot.
    Imported {
        table: TableId,
        generation: u32,
        bytes: u64,
        partitions: u32,
    },
    SegmentsDiscarded {
        count: u32,
    },
    /// `lost_bytes` lay past the last sync marker, or were torn.
    Replayed {
        mutations: u32,
        lost_bytes: u32,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FlushReason {
    MemtableLimit,
    CommitLogDirty,
    PeriodExpired,
    UserForced,
    Startup,
    Snapshot,
}
