//! Background work. One flush and one compaction run at a time, side by side.

use std::rc::Rc;

use super::commitlog::LogPosition;
use super::compaction::{Choice, Planner};
use super::job::{Filter, Job, Split};
use super::scan::Run;
use super::sstable::Writer;
use super::{CompactionKind, FlushReason, Frozen, Memtable, StorageEvent, Store};
use crate::model::{Purge, Second, Span, TableId, TokenSet};

/// Opening or syncing a set of files.
const FILE_COST: Span = Span::millis(10);

/// A compaction that an operator asked for. Its inputs are chosen when its turn comes.
#[derive(Clone, Debug)]
pub enum Request {
    Major,
    UserDefined(Vec<u32>),
    /// Rewrites, one by one, the files that need it.
    Cleanup(TokenSet),
    Scrub,
}

/// A compaction under way.
#[derive(Clone, Debug)]
pub struct Compaction {
    pub table: TableId,
    pub kind: CompactionKind,
    pub inputs: Rc<Vec<u32>>,
    /// Of its outputs.
    pub level: u8,
    job: Job,
}

impl Compaction {
    /// From 0 to 1.
    pub fn progress(&self) -> f64 {
        self.job.progress()
    }

    pub fn input_bytes(&self) -> u64 {
        self.job.input_bytes
    }
}

pub(super) fn flush_job(memtable: Rc<Memtable>) -> Job {
    Job::new(Rc::new([Run::Memory(memtable)]), Filter::default(), Split::Never)
}

impl Store {
    pub fn is_busy(&self) -> bool {
        self.busy
    }

    pub fn compaction(&self) -> Option<&Compaction> {
        self.compaction.as_deref()
    }

    /// The table being flushed, and how far that has got, from 0 to 1.
    pub fn flush_progress(&self) -> Option<(TableId, f64)> {
        self.flush.as_ref().map(|(table, job)| (*table, job.progress()))
    }

    /// The tables of the compactions that are due but have not started.
    pub fn pending_compactions(&self) -> Vec<TableId> {
        let running = self.compaction().map(|running| running.table);
        let due = self.tables.iter().filter(|table| Some(table.definition.id) != running);
        let due = due.filter(|table| Planner::new(table, &self.config, self.now).automatic().is_some());
        self.requests.iter().map(|(table, _)| *table).chain(due.map(|table| table.definition.id)).collect()
    }

    /// Does one bounded step of flushing and one of compacting. Call again after the returned time while busy.
    pub fn work(&mut self, now: Second) -> Span {
        self.now = now;
        let cost = self.step_flush().max(self.step_compaction());
        self.relieve_pool();
        self.busy = self.has_work();
        cost.max(Span::millis(1))
    }

    /// Also notes which tables' strategies have nothing to do.
    pub(super) fn has_work(&mut self) -> bool {
        let under_way = self.compaction.is_some() || !self.requests.is_empty();
        under_way || self.tables.iter().any(|table| !table.frozen.is_empty()) || self.next_automatic().is_some()
    }

    /// Cassandra blocks writers when flushes fall behind. Here the memtable outgrows its threshold instead.
    pub(super) fn relieve_pool(&mut self) {
        if self.live_bytes > self.config.flush_threshold()
            && let Some(largest) = (0..self.tables.len()).max_by_key(|index| self.tables[*index].memtable.bytes)
            && self.tables[largest].frozen.is_empty()
        {
            self.freeze(largest, FlushReason::MemtableLimit);
        }
    }

    /// Flushes the tables that pin the oldest segment of a log that is over its cap.
    pub(super) fn relieve_log(&mut self) {
        if self.log.segments.len() as u64 > self.config.max_segments() {
            let pinning: Vec<usize> = self.log.segments[0].dirty_tables().flat_map(|id| self.position(id)).collect();
            for index in pinning {
                if self.tables[index].frozen.is_empty() {
                    self.freeze(index, FlushReason::CommitLogDirty);
                }
            }
        }
    }

    pub(super) fn freeze(&mut self, index: usize, reason: FlushReason) {
        let table = &mut self.tables[index];
        table.switched = self.now;
        if table.memtable.is_empty() {
            return;
        }
        let (memtable, generation) = (std::mem::take(&mut table.memtable), table.next_generation());
        self.live_bytes -= memtable.bytes;
        table.frozen.push(Frozen { memtable, generation, log_end: self.log.position() });
        table.counters.memtable_switches += 1;
        self.events.push(StorageEvent::FlushStarted { table: table.definition.id, generation, reason });
        self.busy = true;
    }

    /// Flushes a table before returning.
    pub(super) fn flush_now(&mut self, index: usize, reason: FlushReason) {
        self.freeze(index, reason);
        self.flush.take_if(|(table, _)| *table == self.tables[index].definition.id);
        while let Some(frozen) = self.tables[index].frozen.first() {
            let writers = flush_job(frozen.memtable.clone()).complete(&self.tables[index]);
            self.finish_flush(index, writers);
        }
    }

    fn step_flush(&mut self) -> Span {
        let Some((id, mut job)) = self.flush.take() else {
            let waiting = self.tables.iter().filter_map(|table| Some((table.definition.id, table.frozen.first()?)));
            let oldest = waiting.min_by_key(|(_, frozen)| frozen.log_end);
            self.flush = oldest.map(|(id, frozen)| (id, Rc::new(flush_job(frozen.memtable.clone()))));
            return FILE_COST * i64::from(self.flush.is_some());
        };
        let Ok(index) = self.position(id) else { return Span::ZERO };
        if job.is_done() {
            self.finish_flush(index, Rc::unwrap_or_clone(job).into_writers());
            return Span::ZERO;
        }
        let cost = Rc::make_mut(&mut job).step(&self.tables[index]).unwrap_or_default();
        self.flush = Some((id, job));
        cost
    }

    /// There is no writer if all that the memtable held was of dropped columns.
    fn finish_flush(&mut self, index: usize, mut writers: Vec<Writer>) {
        let table = &mut self.tables[index];
        let (Frozen { generation, log_end, .. }, id) = (table.frozen.remove(0), table.definition.id);
        let sstable = writers.pop().map(|writer| writer.finish(&table.definition.params, generation, 0, self.now));
        let (bytes, partitions) = sstable.as_ref().map_or((0, 0), |file| (file.bytes(), file.statistics.partitions));
        table.counters.flushed_bytes += bytes;
        table.replace(&[], sstable.into_iter().map(Rc::new).collect());
        self.events.push(StorageEvent::Flushed { table: id, generation, bytes, partitions });
        self.release_log(index, log_end);
    }

    pub(super) fn release_log(&mut self, index: usize, end: LogPosition) {
        self.tables[index].clean_to = end;
        let count = self.log.clean(self.tables[index].definition.id, end);
        if count > 0 {
            self.events.push(StorageEvent::SegmentsDiscarded { count });
        }
    }

    fn step_compaction(&mut self) -> Span {
        let Some(mut running) = self.compaction.take() else {
            if let Some((index, choice)) = self.next_requested().or_else(|| self.next_automatic()) {
                self.start_compaction(index, choice);
            }
            return FILE_COST * i64::from(self.compaction.is_some());
        };
        let Ok(index) = self.position(running.table) else { return Span::ZERO };
        if running.job.is_done() {
            self.finish_compaction(index, Rc::unwrap_or_clone(running));
            return Span::ZERO;
        }
        match Rc::make_mut(&mut running).job.step(&self.tables[index]) {
            Ok(cost) => {
                self.compaction = Some(running);
                cost
            }
            Err(generation) => {
                if running.kind.is_requested() {
                    self.failure = self.tables[index].sstable(generation).map(|sstable| sstable.corruption());
                }
                self.tables[index].suspects.push(generation);
                self.tables[index].unexamined = true;
                self.events.push(StorageEvent::CompactionFailed { table: running.table, generation });
                Span::ZERO
            }
        }
    }

    /// A request waits for the flushes that were queued before it.
    fn next_requested(&mut self) -> Option<(usize, Choice)> {
        while let Some((id, request)) = self.requests.front() {
            if let Ok(index) = self.position(*id) {
                let table = &self.tables[index];
                if table.owes_flush() {
                    return None;
                }
                if let Some(choice) = Planner::new(table, &self.config, self.now).requested(request) {
                    self.requests
                        .pop_front_if(|(_, request)| matches!(request, Request::Major | Request::UserDefined(_)));
                    return Some((index, choice));
                }
            }
            self.requests.pop_front();
        }
        None
    }

    fn next_automatic(&mut self) -> Option<(usize, Choice)> {
        self.tables.iter_mut().enumerate().filter(|(_, table)| table.unexamined).find_map(|(index, table)| {
            let choice = Planner::new(table, &self.config, self.now).automatic();
            table.unexamined = choice.is_some();
            Some((index, choice?))
        })
    }

    fn start_compaction(&mut self, index: usize, choice: Choice) {
        let Choice { kind, inputs: files, level, split, keep } = choice;
        let definition = &self.tables[index].definition;
        let inputs: Rc<Vec<u32>> = Rc::new(files.iter().map(|sstable| sstable.generation).collect());
        let purge = Some(Purge::new(self.now, definition.params.gc_grace_seconds));
        let filter = Filter { purge, inputs: inputs.clone(), keep, skip_damaged: kind == CompactionKind::Scrub };
        // Files that have wholly expired are deleted unread.
        let runs = files.into_iter().filter(|_| kind != CompactionKind::Expired).map(Run::File).collect();
        let (table, job) = (definition.id, Job::new(runs, filter, split));
        self.compaction = Some(Rc::new(Compaction { table, kind, inputs, level, job }));
    }

    fn finish_compaction(&mut self, index: usize, Compaction { table: id, kind, inputs, level, job }: Compaction) {
        let (table, purged) = (&mut self.tables[index], job.purged);
        let (mut outputs, mut sstables) = (Vec::new(), Vec::new());
        for writer in job.into_writers() {
            let generation = table.next_generation();
            let sstable = writer.finish(&table.definition.params, generation, level, self.now);
            table.counters.compacted_bytes += sstable.bytes();
            outputs.push(generation);
            sstables.push(Rc::new(sstable));
        }
        table.counters.compactions += 1;
        table.replace(&inputs, sstables);
        self.events.push(StorageEvent::Compacted { table: id, inputs, outputs: Rc::new(outputs), purged, kind });
    }
}
