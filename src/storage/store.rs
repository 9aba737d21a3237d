//! The store: starting from a disk, taking writes, and ending in one.

use std::collections::VecDeque;
use std::rc::Rc;

use super::codec::{Decoder, Encoder};
use super::commitlog::{self, CommitLog, LogPosition};
use super::file::ENTRY_OVERHEAD;
use super::hints::Hints;
use super::job::Job;
use super::work::{Compaction, Request};
use super::{Disk, FlushReason, Loss, Read, Segment, StorageEvent, StoreConfig, TableStore};
use crate::model::{Error, Mutation, Result, Schema, Second, Span, Table, TableId};

/// One running node's storage.
#[derive(Clone, Debug)]
pub struct Store {
    pub(super) config: StoreConfig,
    schema: Rc<Schema>,
    /// Sorted by id. A table appears when it is first written to.
    pub(super) tables: Vec<TableStore>,
    pub(super) log: CommitLog,
    pub(super) hints: Hints,
    /// The size of the memtables that take writes.
    pub(super) live_bytes: u64,
    pub(super) flush: Option<(TableId, Rc<Job>)>,
    pub(super) compaction: Option<Rc<Compaction>>,
    pub(super) requests: VecDeque<(TableId, Request)>,
    /// Why the last of those that failed did so.
    pub(super) failure: Option<Error>,
    /// Whether `work` may have something to do.
    pub(super) busy: bool,
    /// The wall clock when the store was last told it.
    pub(super) now: Second,
    /// When `check_compactions` last ran.
    pub(super) checked: Second,
    pub(super) events: Vec<StorageEvent>,
    pub(super) scratch: Vec<u8>,
}

impl Store {
    /// Loads SSTables and hints, replays the commit log, and flushes what that brought back.
    pub fn open(disk: Disk, schema: Rc<Schema>, config: StoreConfig, now: Second) -> Store {
        let mut store = Store {
            config,
            schema,
            tables: Vec::new(),
            log: CommitLog::after(disk.last_segment),
            hints: Hints::open(&disk.hints),
            live_bytes: 0,
            flush: None,
            compaction: None,
            requests: VecDeque::new(),
            failure: None,
            busy: false,
            now,
            checked: now,
            events: Vec::new(),
            scratch: Vec::new(),
        };
        for directory in disk.directories {
            if let Ok(index) = store.ensure(directory.table) {
                store.tables[index].load(directory);
            }
        }
        let (mut mutations, mut lost_bytes) = (0, 0);
        for (id, file) in &disk.segments {
            lost_bytes +=
                commitlog::replay(*id, file, |end, payload| mutations += u32::from(store.replay(end, payload)));
        }
        if !disk.segments.is_empty() {
            store.events.push(StorageEvent::Replayed { mutations, lost_bytes: lost_bytes as u32 });
        }
        for index in 0..store.tables.len() {
            store.flush_now(index, FlushReason::Startup);
        }
        store.busy = store.has_work();
        store
    }

    /// Says whether the entry was needed: its table may since have been flushed, truncated or dropped.
    fn replay(&mut self, end: LogPosition, payload: &[u8]) -> bool {
        let Ok(mutation) = Decoder(payload).mutation() else { return false };
        let needed = self.ensure(mutation.table).ok().filter(|index| end > self.tables[*index].clean_to);
        needed.map(|index| self.remember(index, &mutation, payload.len() as u64)).is_some()
    }

    /// Memtables and unfinished flushes and compactions are gone, whatever the loss.
    pub fn close(mut self, loss: Loss) -> Disk {
        if loss == Loss::None {
            self.sync();
        }
        let mut disk = Disk {
            last_segment: self.log.last_id,
            segments: self.log.into_files(),
            directories: self.tables.into_iter().map(TableStore::into_directory).collect(),
            hints: self.hints.into_files(),
        };
        if let Loss::Power(seed) = loss {
            disk.segments.iter_mut().for_each(|(_, file)| file.cut_power(seed));
            disk.hints.iter_mut().for_each(|(_, file, _)| file.cut_power(seed));
        }
        disk
    }

    /// Deletes the data of tables that the schema no longer has.
    pub fn set_schema(&mut self, schema: Rc<Schema>) {
        self.schema = schema;
        for index in (0..self.tables.len()).rev() {
            let id = self.tables[index].definition.id;
            if let Some(definition) = self.schema.table_by_id(id).cloned() {
                let durable_writes = self.is_durable(&definition);
                let table = &mut self.tables[index];
                table.unexamined |= table.definition.params != definition.params;
                (table.definition, table.durable_writes) = (definition, durable_writes);
            } else {
                self.truncate(id);
                self.tables.remove(index);
            }
        }
        self.busy = self.has_work();
    }

    pub fn set_config(&mut self, config: StoreConfig) {
        self.config = config;
        self.relieve_pool();
    }

    pub fn config(&self) -> &StoreConfig {
        &self.config
    }

    /// Writes to the log and then to the memtable. Returns the time that this takes.
    pub fn apply(&mut self, mutation: &Mutation) -> Result<Span> {
        let index = self.ensure(mutation.table)?;
        let cost = Span(20 + mutation.update.rows.len() as i64);
        if mutation.update.is_empty() {
            return Ok(cost);
        }
        // A coordinator with a higher limit than this node's lets it through, and hears only of a failure.
        let size = self.encode(mutation).map_err(|error| Error::refused(error.message.as_str()))?;
        let table = &mut self.tables[index];
        table.counters.writes += 1;
        table.counters.write_time += cost;
        let grew = table.durable_writes && self.log.append(mutation.table, &self.scratch, self.config.segment_bytes());
        self.scratch.clear();
        self.remember(index, mutation, size);
        self.relieve_pool();
        if grew {
            self.relieve_log();
        }
        Ok(cost)
    }

    /// Refuses a mutation that would not fit in the commit log.
    pub fn check_size(&mut self, mutation: &Mutation) -> Result<()> {
        self.encode(mutation).map(|_| self.scratch.clear())
    }

    /// Puts a mutation's log entry into `scratch`, and gives its size.
    fn encode(&mut self, mutation: &Mutation) -> Result<u64> {
        Encoder(&mut self.scratch).mutation(mutation);
        let (size, limit) = (self.scratch.len() as u64, self.config.max_mutation_bytes());
        if size + ENTRY_OVERHEAD as u64 <= limit {
            return Ok(size);
        }
        self.scratch = Vec::new();
        let keyspace = &self.definition(mutation.table)?.keyspace;
        Err(Error::invalid(format!("Encountered an oversized mutation ({size}/{limit}) for keyspace: {keyspace}.")))
    }

    fn remember(&mut self, index: usize, mutation: &Mutation, size: u64) {
        let memtable = Rc::make_mut(&mut self.tables[index].memtable);
        self.live_bytes -= memtable.bytes;
        memtable.apply(&mutation.update, size, &mut self.scratch);
        self.live_bytes += memtable.bytes;
    }

    /// Adds a read that was served to its table's counters. Reading alone leaves no mark.
    pub fn count_read(&mut self, table: TableId, read: &Read) {
        if let Ok(index) = self.ensure(table) {
            self.tables[index].counters.add_read(read);
        }
    }

    /// Writes a sync marker, after which a process kill loses nothing so far.
    pub fn mark(&mut self) {
        self.log.mark();
    }

    /// Syncs the log and the hints, after which a power cut loses nothing so far.
    pub fn sync(&mut self) {
        self.log.sync();
        self.hints.sync();
    }

    pub fn needs_mark(&self) -> bool {
        self.log.needs_mark
    }

    pub fn needs_sync(&self) -> bool {
        self.log.needs_sync || self.hints.needs_sync
    }

    /// Takes what has happened since the last call.
    pub fn events(&mut self) -> impl Iterator<Item = StorageEvent> + use<> {
        std::mem::take(&mut self.events).into_iter()
    }

    /// Oldest first.
    pub fn segments(&self) -> &[Segment] {
        &self.log.segments
    }

    /// The tables that have been used on this node.
    pub fn tables(&self) -> &[TableStore] {
        &self.tables
    }

    /// `None` until the table is first used on this node.
    pub fn table(&self, id: TableId) -> Option<&TableStore> {
        self.position(id).ok().map(|index| &self.tables[index])
    }

    /// How full a table's memtable is, as a share of the flush threshold.
    pub fn fill(&self, id: TableId) -> f64 {
        self.table(id).map_or(0, |table| table.memtable.bytes) as f64 / self.config.flush_threshold() as f64
    }

    /// The size of the memtables that take writes.
    pub fn memtable_bytes(&self) -> u64 {
        self.live_bytes
    }

    /// The size of all live SSTables: the Load of `nodetool status`.
    pub fn load_bytes(&self) -> u64 {
        self.tables.iter().map(TableStore::disk_bytes).sum()
    }

    pub(super) fn position(&self, id: TableId) -> std::result::Result<usize, usize> {
        self.tables.binary_search_by_key(&id, |table| table.definition.id)
    }

    pub(super) fn definition(&self, id: TableId) -> Result<&Rc<Table>> {
        self.schema.table_by_id(id).ok_or_else(|| Error::invalid(format!("Couldn't find table with id {}", id.0)))
    }

    fn is_durable(&self, table: &Table) -> bool {
        self.schema.keyspace(&table.keyspace).is_none_or(|keyspace| keyspace.durable_writes)
    }

    pub(super) fn ensure(&mut self, id: TableId) -> Result<usize> {
        self.position(id).or_else(|index| {
            let definition = self.definition(id)?;
            self.tables.insert(index, TableStore::new(definition.clone(), self.is_durable(definition), self.now));
            Ok(index)
        })
    }
}
