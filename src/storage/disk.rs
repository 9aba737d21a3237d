//! What outlives a node's process.

use std::rc::Rc;

use super::SsTable;
use super::commitlog::LogPosition;
use super::file::File;
use super::sstable::Components;
use crate::model::{NodeId, TableId};

/// A stopped node's files.
#[derive(Clone, Debug, Default)]
pub struct Disk {
    /// By id, oldest first.
    pub(super) segments: Vec<(u32, File)>,
    pub(super) last_segment: u32,
    pub(super) directories: Vec<Directory>,
    /// For each target, a file and the offset of the first hint in it that was not delivered.
    pub(super) hints: Vec<(NodeId, File, u64)>,
}

/// One table's files.
#[derive(Clone, Debug)]
pub(super) struct Directory {
    pub table: TableId,
    pub sstables: Vec<Components>,
    pub snapshots: Vec<Snapshot>,
    /// Log entries up to here were flushed or truncated, and are not replayed.
    pub clean_to: LogPosition,
    pub last_generation: u32,
}

/// Hard links to the SSTables that a table once had.
#[derive(Clone, Debug)]
pub struct Snapshot {
    pub tag: Rc<str>,
    pub(super) sstables: Rc<[Components]>,
}

/// How a process ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Loss {
    /// A clean shutdown, which syncs.
    None,
    /// A kill. Written bytes survive, but replay ends at the last sync marker.
    Process,
    /// A power cut. Unsynced bytes are lost, and the seed picks where the first of them tear.
    Power(u64),
}

impl Snapshot {
    pub fn bytes(&self) -> u64 {
        self.sstables.iter().map(Components::bytes).sum()
    }
}

impl Disk {
    /// Opens one table's SSTables, as an offline tool does.
    pub fn sstables(&self, table: TableId) -> Vec<Rc<SsTable>> {
        self.directories.iter().filter(|directory| directory.table == table).flat_map(Directory::open).collect()
    }
}

impl Directory {
    /// A file whose index or statistics are damaged is skipped, as Cassandra skips it at startup.
    pub fn open(&self) -> Vec<Rc<SsTable>> {
        self.sstables.iter().filter_map(|files| SsTable::open(files.clone()).ok()).map(Rc::new).collect()
    }
}
