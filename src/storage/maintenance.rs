//! What operators and the clock ask of a store.

use std::rc::Rc;

use super::codec::Encoder;
use super::compaction::Planner;
use super::scan::{Run, Scan};
use super::work::Request;
use super::{FlushReason, Snapshot, SsTable, StorageEvent, Store, TableStore};
use crate::model::{Error, Purge, Result, Second, TableId, TokenRange, TokenSet};

impl Store {
    /// Freezes the memtable and queues its flush.
    pub fn flush(&mut self, table: TableId) {
        if let Ok(index) = self.position(table) {
            self.freeze(index, FlushReason::UserForced);
            self.tables[index].requested_at = self.tables[index].last_generation;
        }
    }

    /// Queues a compaction of some generations, or of all.
    pub fn compact(&mut self, table: TableId, only: Option<&[u32]>) {
        self.request(table, only.map_or(Request::Major, |only| Request::UserDefined(only.to_vec())));
    }

    /// Queues a flush, and then the removal of every partition outside `keep`.
    pub fn cleanup(&mut self, table: TableId, keep: &[TokenRange]) {
        self.flush(table);
        self.request(table, Request::Cleanup(TokenSet::new(keep)));
    }

    /// Queues a rewrite of damaged SSTables without the partitions that cannot be read.
    pub fn scrub(&mut self, table: TableId) {
        self.request(table, Request::Scrub);
    }

    fn request(&mut self, table: TableId, request: Request) {
        if let Ok(index) = self.position(table) {
            self.tables[index].requested_at = self.tables[index].last_generation;
            self.requests.push_back((table, request));
            self.busy = true;
        }
    }

    /// Whether a flush or compaction that an operator asked for has yet to end.
    pub fn has_requested_work(&self) -> bool {
        !self.requests.is_empty()
            || self.compaction().is_some_and(|running| running.kind.is_requested())
            || self.tables.iter().any(TableStore::owes_flush)
    }

    /// Gives, once, the error that ended such a compaction.
    pub fn take_failure(&mut self) -> Result<()> {
        self.failure.take().map_or(Ok(()), Err)
    }

    /// Discards a table's data at once, and durably. Its snapshots stay.
    pub fn truncate(&mut self, id: TableId) {
        let Ok(index) = self.position(id) else { return };
        self.flush.take_if(|(table, _)| *table == id);
        self.compaction.take_if(|running| running.table == id);
        self.requests.retain(|(table, _)| *table != id);
        let table = &mut self.tables[index];
        self.live_bytes -= std::mem::take(&mut table.memtable).bytes;
        table.frozen.clear();
        let all: Vec<u32> = table.sstables().iter().map(|sstable| sstable.generation).collect();
        table.replace(&all, Vec::new());
        self.release_log(index, self.log.position());
    }

    /// Lasts until the node restarts.
    pub fn set_auto_compaction(&mut self, table: TableId, enabled: bool) {
        if let Ok(index) = self.ensure(table) {
            (self.tables[index].auto_compaction, self.tables[index].unexamined) = (enabled, true);
            self.busy = self.has_work();
        }
    }

    /// Looks for work that time alone has made due: expired files, old tombstones and periodic flushes.
    pub fn check_compactions(&mut self, now: Second) {
        (self.now, self.checked) = (now, now);
        for index in 0..self.tables.len() {
            self.tables[index].unexamined = true;
            if flush_deadline(&self.tables[index]).is_some_and(|deadline| deadline <= now) {
                self.freeze(index, FlushReason::PeriodExpired);
            }
        }
        self.busy = self.has_work();
    }

    /// The earliest time at which `check_compactions` could find anything new. Never before `now`.
    pub fn next_check(&self, now: Second) -> Option<Second> {
        let compactions = |table| Planner::new(table, &self.config, self.checked).next_deadline();
        let deadlines = self.tables.iter().flat_map(|table| [flush_deadline(table), compactions(table)]);
        deadlines.flatten().min().map(|deadline| deadline.max(now))
    }

    /// Flushes, and keeps the table's SSTables under a name.
    pub fn snapshot(&mut self, tag: &str, table: TableId) -> Result<()> {
        let index = self.ensure(table)?;
        if self.tables[index].snapshots.iter().any(|snapshot| *snapshot.tag == *tag) {
            return Err(Error::refused(format!("Snapshot {tag} already exists.")));
        }
        self.flush_now(index, FlushReason::Snapshot);
        let table = &mut self.tables[index];
        let sstables = table.sstables().iter().map(|sstable| sstable.files.clone()).collect();
        table.snapshots.push(Snapshot { tag: tag.into(), sstables });
        Ok(())
    }

    /// Deletes one snapshot of a table, or all.
    pub fn clear_snapshots(&mut self, tag: Option<&str>, table: TableId) {
        if let Ok(index) = self.position(table) {
            self.tables[index].snapshots.retain(|snapshot| tag.is_some_and(|tag| *snapshot.tag != *tag));
        }
    }

    /// Loads a snapshot's files beside the live ones, under new generations. Their cells keep their timestamps.
    pub fn restore(&mut self, tag: &str, id: TableId) -> Result<()> {
        let index = self.ensure(id)?;
        let table = &self.tables[index];
        let snapshot = table.snapshots.iter().find(|snapshot| *snapshot.tag == *tag).cloned().ok_or_else(|| {
            Error::refused(format!(
                "{}.{} has no snapshot named {tag}",
                table.definition.keyspace, table.definition.name
            ))
        })?;
        for files in snapshot.sstables.iter() {
            let files = files.renamed(self.tables[index].next_generation())?;
            self.adopt(index, SsTable::open(files)?);
        }
        Ok(())
    }

    /// Takes in an SSTable that was made elsewhere.
    pub(super) fn adopt(&mut self, index: usize, sstable: SsTable) {
        let table = &mut self.tables[index];
        let (generation, bytes, partitions) = (sstable.generation, sstable.bytes(), sstable.statistics.partitions);
        table.counters.flushed_bytes += bytes;
        table.replace(&[], vec![Rc::new(sstable)]);
        self.events.push(StorageEvent::Imported { table: table.definition.id, generation, bytes, partitions });
        self.busy = self.has_work();
    }

    /// Flips one byte in an SSTable's data, by default the newest file's.
    pub fn corrupt(&mut self, id: TableId, generation: Option<u32>, seed: u64) -> Result<()> {
        let index = self.ensure(id)?;
        let table = &mut self.tables[index];
        let name = format!("{}.{}", table.definition.keyspace, table.definition.name);
        let sstable = match generation {
            Some(generation) => table.sstable(generation).ok_or(format!("{name} has no SSTable nb-{generation}-big")),
            None => table.sstables().first().ok_or(format!("{name} has no SSTable on this node; flush it first")),
        };
        let sstable = sstable.map_err(Error::refused)?;
        if !sstable.is_damaged() {
            let damaged = SsTable::open(sstable.files.corrupted(seed))?;
            table.replace(&[damaged.generation], vec![Rc::new(damaged)]);
        }
        Ok(())
    }
}

fn flush_deadline(table: &TableStore) -> Option<Second> {
    let period = table.definition.params.memtable_flush_period_in_ms;
    (period > 0 && !table.memtable.is_empty()).then(|| Second(table.switched.0 + i64::from(period.div_ceil(1000))))
}

impl TableStore {
    /// Bytes in SSTables for each byte that a major compaction would leave, both uncompressed. Reads every file.
    pub fn space_amplification(&self, now: Second) -> Option<f64> {
        let mut scan = Scan::new(self.sstables().iter().cloned().map(Run::File).collect(), TokenRange::ALL, None);
        let (mut needed, mut bytes) = (0, Vec::new());
        while let Some(mut partition) = scan.next_partition().ok()? {
            Purge::new(now, self.definition.params.gc_grace_seconds).partition(&mut partition);
            if !partition.is_empty() {
                Encoder(&mut bytes).body(&partition);
                needed += bytes.drain(..).len() as u64;
            }
        }
        let held: u64 = self.sstables().iter().map(|sstable| sstable.data_bytes().1).sum();
        (needed > 0).then(|| held as f64 / needed as f64)
    }
}
