//! Reports on tables and their files.

use std::fmt::Display;
use std::rc::Rc;

use super::format::{columns, data_file, say, size, tight_size};
use super::node::running;
use super::{Call, Effect};
use crate::cql;
use crate::model::{CompactionClass, Error, Purge, Result, Span, Table};
use crate::storage::{CompactionKind, SsTable, TableCounters, TableStore};

fn ratio(part: u64, whole: u64) -> f64 {
    part as f64 / whole as f64
}

fn millis_each(time: Span, count: u64) -> String {
    format!("{:.3} ms", ratio(time.0 as u64, count) / 1000.0)
}

impl Call<'_> {
    /// A table that was never used here shows as empty.
    fn store_of(&self, table: &Rc<Table>) -> TableStore {
        self.node
            .store()
            .table(table.id)
            .cloned()
            .unwrap_or_else(|| TableStore::new(table.clone(), true, self.now.wall.second()))
    }
}

pub(super) fn table_stats(call: &Call) -> Result<Effect> {
    let schema = call.node.schema();
    let names: Vec<(&str, &str)> =
        call.arguments.plain.iter().map(|name| name.split_once('.').unwrap_or((name, ""))).collect();
    for (keyspace, table) in &names {
        call.keyspace_or(keyspace, Error::usage(format!("Unknown keyspace: {keyspace}")))?;
        if !table.is_empty() && schema.table(keyspace, table).is_none() {
            return Err(Error::usage(format!("Unknown tables: [{table}] in keyspace: {keyspace}")));
        }
    }
    let is_chosen = |table: &Table| {
        names.is_empty()
            || names.iter().any(|(keyspace, name)| **keyspace == *table.keyspace && ["", &table.name].contains(name))
    };
    let mut text = format!(
        "Total number of tables: {}\n----------------\n",
        schema.tables().filter(|table| is_chosen(table)).count()
    );
    for tables in schema.tables().as_slice().chunk_by(|a, b| a.keyspace == b.keyspace) {
        if tables.iter().any(|table| is_chosen(table)) {
            let stores: Vec<TableStore> = tables.iter().map(|table| call.store_of(table)).collect();
            keyspace_stats(&stores, &mut text);
            stores
                .iter()
                .filter(|store| is_chosen(&store.definition))
                .for_each(|store| one_table(call, store, &mut text));
            text += "----------------\n";
        }
    }
    Ok(text.into())
}

fn keyspace_stats(stores: &[TableStore], text: &mut String) {
    let sum = |part: &dyn Fn(&TableStore) -> u64| stores.iter().map(part).sum::<u64>();
    let (reads, writes) = (sum(&|store| store.counters.reads), sum(&|store| store.counters.writes));
    let read_time = Span(sum(&|store| store.counters.read_time.0 as u64) as i64);
    let write_time = Span(sum(&|store| store.counters.write_time.0 as u64) as i64);
    say!(
        *text,
        "Keyspace: {}\n\tRead Count: {reads}\n\tRead Latency: {}",
        stores[0].definition.keyspace,
        millis_each(read_time, reads)
    );
    say!(*text, "\tWrite Count: {writes}\n\tWrite Latency: {}", millis_each(write_time, writes));
    say!(*text, "\tPending Flushes: {}", sum(&|store| store.frozen().len() as u64));
}

fn one_table(call: &Call, store: &TableStore, text: &mut String) {
    let mut line = |name: &str, value: &dyn Display| say!(*text, "\t\t{name}: {value}");
    let amount = |bytes: u64| if call.arguments.has("-H") { size(bytes) } else { bytes.to_string() };
    let (files, counters, params) = (store.sstables(), &store.counters, &store.definition.params);
    let each = |part: &dyn Fn(&SsTable) -> u64| files.iter().map(|file| part(file)).collect::<Vec<u64>>().into_iter();
    let (stored, plain): (u64, u64) =
        (each(&|file| file.data_bytes().0).sum(), each(&|file| file.data_bytes().1).sum());
    let partitions: u64 = each(&|file| file.statistics.partitions.into()).sum();
    line("Table", &store.definition.name);
    line("SSTable count", &files.len());
    line("Max SSTable size", &tight_size(each(&SsTable::bytes).max().unwrap_or(0)));
    if params.compaction.class == CompactionClass::Leveled {
        let by_level = |part: &dyn Fn(&SsTable) -> u64| {
            (0..9)
                .map(|level| each(&|file| u64::from(file.level() == level) * part(file)).sum::<u64>().to_string())
                .collect::<Vec<_>>()
        };
        line("SSTables in each level", &format!("[{}]", by_level(&|_| 1).join(", ")));
        line("SSTable bytes in each level", &format!("[{}]", by_level(&|file| file.data_bytes().0).join(", ")));
    }
    line("Space used (live)", &amount(store.disk_bytes()));
    line("Space used (total)", &amount(store.disk_bytes()));
    line("Space used by snapshots (total)", &amount(store.snapshot_bytes()));
    line("SSTable Compression Ratio", &format!("{:.5}", if plain == 0 { -1.0 } else { ratio(stored, plain) }));
    line("Number of partitions (estimate)", &store.partition_count());
    line("Memtable cell count", &store.memtable().cells);
    line("Memtable data size", &amount(store.memtable().bytes));
    line("Memtable switch count", &counters.memtable_switches);
    request_stats(counters, &mut line);
    line("Pending flushes", &store.frozen().len());
    line("Bloom filter false positives", &counters.bloom_false_positives);
    let probes = counters.bloom_false_positives + counters.bloom_negatives + counters.sstables_read;
    line("Bloom filter false ratio", &format!("{:.5}", ratio(counters.bloom_false_positives, probes.max(1))));
    line("Bloom filter space used", &amount(each(&|file| file.filter.bits.len() as u64).sum()));
    line(
        "Compacted partition minimum bytes",
        &each(&|file| file.statistics.min_partition_bytes.into()).min().unwrap_or(0),
    );
    line(
        "Compacted partition maximum bytes",
        &each(&|file| file.statistics.max_partition_bytes.into()).max().unwrap_or(0),
    );
    line("Compacted partition mean bytes", &(plain / partitions.max(1)));
    slice_stats(counters, &mut line);
    let gc_before = Purge::new(call.now.wall.second(), params.gc_grace_seconds).gc_before;
    let droppable: f64 =
        files.iter().map(|file| file.statistics.droppable_ratio(gc_before) * file.data_bytes().1 as f64).sum();
    line("Droppable tombstone ratio", &format!("{:.5}", (droppable / plain.max(1) as f64).abs()));
    if call.arguments.has("--amplification") {
        let space = store.space_amplification(call.now.wall.second());
        for (kind, factor) in
            [("Write", counters.write_amplification()), ("Read", counters.read_amplification()), ("Space", space)]
        {
            line(&format!("{kind} amplification"), &format!("{:.2}", factor.unwrap_or(f64::NAN)));
        }
    }
    text.push('\n');
}

fn request_stats(counters: &TableCounters, line: &mut dyn FnMut(&str, &dyn Display)) {
    line("Local read count", &counters.reads);
    line("Local read latency", &millis_each(counters.read_time, counters.reads));
    line("Local write count", &counters.writes);
    line("Local write latency", &millis_each(counters.write_time, counters.writes));
    line(
        "Local read/write ratio",
        &format!("{:.5}", if counters.writes == 0 { 0.0 } else { ratio(counters.reads, counters.writes) }),
    );
}

fn slice_stats(counters: &TableCounters, line: &mut dyn FnMut(&str, &dyn Display)) {
    let live = ("live cells", counters.live_rows_read, counters.max_live_rows_read);
    for (what, total, most) in [live, ("tombstones", counters.tombstones_read, counters.max_tombstones_read)] {
        line(&format!("Average {what} per slice (since start)"), &format!("{:.1}", ratio(total, counters.reads)));
        line(&format!("Maximum {what} per slice (since start)"), &most);
    }
}

pub(super) fn compaction_stats(call: &Call) -> Result<Effect> {
    let store = call.node.store();
    let amount = |bytes: u64| if call.arguments.has("-H") { size(bytes) } else { bytes.to_string() };
    let pending = store.pending_compactions().len() + usize::from(store.compaction().is_some());
    let completed: u32 = store.tables().iter().map(|table| table.counters.compactions).sum();
    let aborted: usize = store.tables().iter().map(|table| table.suspects().len()).sum();
    let mut rows = format!("concurrent compactors\t1\npending tasks\t{pending}\ncompactions completed\t{completed}\n");
    say!(rows, "compactions aborted\t{aborted}\ncompaction throughput (MiB/s)\t64.0");
    let mut text = columns(&rows, " ");
    if let Some((running, table)) =
        store.compaction().and_then(|running| Some((running, &store.table(running.table)?.definition)))
    {
        let kind = match running.kind {
            CompactionKind::Cleanup => "Cleanup",
            CompactionKind::Scrub => "Scrub",
            CompactionKind::Tombstone => "Tombstone Compaction",
            _ => "Compaction",
        };
        let (total, share) = (running.input_bytes(), running.progress());
        let (done, total) = (amount((total as f64 * share) as u64), amount(total));
        let mut rows = "compaction type\tkeyspace\ttable\tcompleted\ttotal\tunit\tprogress\n".to_string();
        say!(rows, "{kind}\t{}\t{}\t{done}\t{total}\tbytes\t{:.2}%", table.keyspace, table.name, share * 100.0);
        text += &columns(&rows, " ");
    }
    Ok(text.into())
}

pub(super) fn auto_compaction(call: &Call) -> Result<Effect> {
    let states: Vec<bool> =
        call.tables_in(&call.arguments.plain)?.iter().map(|table| call.store_of(table).auto_compaction).collect();
    let (some_on, some_off) = (states.contains(&true), states.contains(&false));
    Ok(format!("{}\n", if some_on && some_off { "partially running" } else { running(!some_off) }).into())
}

pub(super) fn sstables_of_key(call: &Call) -> Result<Effect> {
    let table = call.table()?;
    let key = call.node.ring().partitioner().decorate(cql::partition_key(table, call.arguments.plain[2])?);
    let store = call.store_of(table);
    let holders = store.sstables().iter().filter(|file| !matches!(file.partition(&key), Ok(None)));
    Ok(holders.map(|file| data_file(table, file.generation) + "\n").collect::<String>().into())
}

pub(super) fn verify(call: &Call) -> Result<Effect> {
    for table in call.tables_in(&call.arguments.plain)? {
        if let Some(damaged) = call.store_of(table).sstables().iter().find(|file| file.is_damaged()) {
            return Err(Error::refused(format!(
                "Invalid SSTable {}, please force a full repair",
                data_file(table, damaged.generation)
            )));
        }
    }
    Ok(Effect::default())
}
