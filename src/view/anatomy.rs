//! One table's storage on one node: commit log, memtable and SSTables, with what has just happened to them.

use std::rc::Rc;

use super::contents::{Entry, entries, key_text};
use super::shelves::Shelf;
use super::words::{clipped, sentences, size};
use crate::model::{CompactionClass, DecoratedKey, Partition, Second, Table};
use crate::ring::Partitioner;
use crate::storage::{Probe, Probes, SsTable, StorageEvent, Store, TableStore};

const MAX_SEGMENTS: usize = 12;
const MAX_TICKS: u32 = 16;
const MAX_KEYS: usize = 16;
const MAX_FILES: usize = 64;
/// Larger files are not checksummed at every refresh.
const MAX_CHECKED_BYTES: u64 = 64 << 10;
const MAX_PARTITIONS: usize = 100;
/// How many of a bloom filter's bits are shown on a closed SSTable, and on an open one.
const BITS: [usize; 2] = [16, 640];

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Anatomy {
    /// Each segment's id, and its entries: synced, and not yet. A long segment is scaled down.
    pub segments: Vec<(u32, u32, u32)>,
    /// Segments that a flush has just freed.
    pub freed: u32,
    pub log_note: String,
    /// What to say when no segment can be shown.
    pub without_log: &'static str,
    pub keys: Vec<Key>,
    pub fill: f32,
    pub memtable_note: String,
    /// The generation that a frozen memtable is being written to.
    pub frozen: Option<u32>,
    pub files: Vec<File>,
    /// How the compaction strategy groups them. Empty for a node that is not running.
    pub shelves: Vec<Shelf>,
    /// The shelves lie over the token range, and the marked key is at this place on it.
    pub over_tokens: Option<Option<f32>>,
    pub files_note: String,
    /// What the compaction strategy is waiting for, or what the last read found.
    pub rule: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Key {
    pub text: String,
    pub dead: bool,
    /// It is the key that is marked on the ring.
    pub marked: bool,
    pub fresh: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct File {
    pub generation: u32,
    pub summary: String,
    /// In pixels. It grows with the file's size.
    pub width: u32,
    pub bits: Vec<bool>,
    /// What the followed read made of this file.
    pub probe: Option<&'static str>,
    pub compacting: bool,
    /// A checksum fails.
    pub damaged: bool,
    pub arrival: Option<Arrival>,
}

/// How a file came to be, for a moment after it did.
#[derive(Clone, Debug, PartialEq)]
pub enum Arrival {
    Flushed,
    Streamed,
    Merged(Rc<Vec<u32>>),
}

/// An SSTable, opened.
#[derive(Clone, Debug, PartialEq)]
pub struct Contents {
    pub name: String,
    pub summary: String,
    pub bits: Vec<bool>,
    /// The bits that the marked key hashes to.
    pub asked: Vec<usize>,
    pub filter_note: String,
    /// Each entry with its partition's key.
    pub rows: Vec<(String, Entry)>,
    pub note: Option<String>,
}

/// What is being looked at, and what happened there in the last moment.
pub struct Lens<'a> {
    pub table: &'a Table,
    pub key: Option<&'a DecoratedKey>,
    pub now: Second,
    pub partitioner: Partitioner,
    pub events: Vec<&'a StorageEvent>,
    pub written: Vec<&'a DecoratedKey>,
    /// Where the followed read looked on this node.
    pub probes: Option<&'a Probes>,
}

fn bits(file: &SsTable, limit: usize) -> Vec<bool> {
    (0..limit.min(file.filter.bits.len() * 8)).map(|position| file.filter.bit(position)).collect()
}

impl Lens<'_> {
    pub fn running(&self, store: &Store) -> Anatomy {
        let held = store.table(self.table.id);
        let mut anatomy = self.stopped(held.map_or(&[], TableStore::sstables));
        for segment in &store.segments()[store.segments().len().saturating_sub(MAX_SEGMENTS)..] {
            let scale = |entries: u32| entries.div_ceil(segment.entries.div_ceil(MAX_TICKS).max(1));
            anatomy.segments.push((segment.id, scale(segment.entries - segment.unsynced), scale(segment.unsynced)));
        }
        anatomy.without_log = t!("Every write is appended here first.");
        anatomy.log_note = match store.segments().iter().map(|segment| segment.unsynced).sum() {
            0 => t!("all synced").into(),
            unsynced => t!("{unsynced} unsynced", unsynced),
        };
        for event in &self.events {
            if let StorageEvent::SegmentsDiscarded { count } = event {
                anatomy.freed = (anatomy.freed + count).min(4);
            }
        }
        anatomy.fill = store.fill(self.table.id) as f32;
        anatomy.memtable_note = if anatomy.fill > 1.0 {
            t!("over the limit").into()
        } else {
            t!("{fill}% full", fill = format!("{:.0}", anatomy.fill * 100.0))
        };
        let Some(held) = held else { return anatomy };

        for (tier, mut files) in store.tiers(self.table.id) {
            files.retain(|file| anatomy.files.iter().any(|shown| shown.generation == file.generation));
            anatomy.shelves.push(Shelf::of(tier, &files, self.partitioner));
        }
        let by_level =
            matches!(held.definition.params.compaction.class, CompactionClass::Leveled | CompactionClass::Unified);
        anatomy.over_tokens = by_level.then(|| self.key.map(|key| self.partitioner.fraction(key.token) as f32));
        anatomy.keys = self.keys(held);
        anatomy.frozen = held.frozen().first().map(|frozen| frozen.generation);
        if let Some(compaction) = store.compaction().filter(|compaction| compaction.table == self.table.id) {
            anatomy.files.iter_mut().for_each(|file| file.compacting = compaction.inputs.contains(&file.generation));
        }
        anatomy.rule = self.finding(held).unwrap_or_else(|| self.strategy(held));
        if !held.snapshots().is_empty() {
            let kept = plural!("{n} snapshot kept.", "{n} snapshots kept.", n = held.snapshots().len());
            anatomy.rule = sentences([anatomy.rule, kept]);
        }
        anatomy
    }

    /// A node that is not running has only its disk.
    pub fn stopped(&self, sstables: &[Rc<SsTable>]) -> Anatomy {
        let mut files: Vec<File> = Vec::new();
        for file in sstables.iter().take(MAX_FILES) {
            files.insert(files.partition_point(|other| other.generation < file.generation), self.file(file, sstables));
        }
        Anatomy {
            files,
            files_note: match sstables.len() {
                0 => t!("none yet").into(),
                1..=MAX_FILES => size(sstables.iter().map(|file| file.bytes()).sum()),
                all => t!("{shown} of {all}", shown = MAX_FILES, all),
            },
            log_note: t!("on disk").into(),
            without_log: t!("Waiting to be replayed."),
            memtable_note: t!("gone").into(),
            ..Anatomy::default()
        }
    }

    fn keys(&self, held: &TableStore) -> Vec<Key> {
        let memtable = held.memtable();
        // The marked key comes first, so that it is never among those left out.
        let others = memtable.keys().filter(|key| Some(*key) != self.key).take(MAX_KEYS);
        let chip = |key: &DecoratedKey| {
            // Decoding a wide partition ten times a second would cost more than the mark is worth.
            let small = memtable.cells < 2000;
            let partition = if small || Some(key) == self.key { Some(memtable.partition(key)?) } else { None };
            Some(Key {
                text: clipped(&key_text(self.table, key), 16),
                dead: partition.is_some_and(|partition| partition.live_rows(self.now) == 0),
                marked: Some(key) == self.key,
                fresh: self.written.contains(&key),
            })
        };
        self.key.into_iter().chain(others).filter_map(chip).collect()
    }

    fn file(&self, file: &SsTable, all: &[Rc<SsTable>]) -> File {
        let smallest = all.iter().map(|other| other.bytes()).min().unwrap_or(1).max(1);
        let probe = self.probes.and_then(|probes| probes.sstables.iter().find(|(of, _)| *of == file.generation));
        let tombstones = match file.statistics.tombstones {
            0 => String::new(),
            tombstones => format!(" · {tombstones}†"),
        };
        File {
            generation: file.generation,
            summary: format!("{}{tombstones}", plural!("{n} row", "{n} rows", n = file.statistics.rows)),
            width: (60.0 * libm::cbrtf(file.bytes() as f32 / smallest as f32)).min(130.0) as u32,
            bits: bits(file, BITS[0]),
            probe: probe.map(|(_, probe)| match probe {
                Probe::BloomNo => t!("bloom: no"),
                Probe::FalsePositive => t!("bloom: false yes"),
                Probe::Read => t!("bloom: yes, read"),
                Probe::OutOfRange | Probe::OutOfSlice => t!("out of range"),
                Probe::Superseded => t!("too old to matter"),
            }),
            compacting: false,
            damaged: file.bytes() < MAX_CHECKED_BYTES && file.is_damaged(),
            arrival: self.events.iter().find_map(|event| self.arrival(event, file.generation)),
        }
    }

    fn arrival(&self, event: &StorageEvent, file: u32) -> Option<Arrival> {
        let (table, arrival) = match event {
            StorageEvent::Flushed { table, generation, .. } if *generation == file => (table, Arrival::Flushed),
            StorageEvent::Imported { table, generation, .. } if *generation == file => (table, Arrival::Streamed),
            StorageEvent::Compacted { table, inputs, outputs, .. } if outputs.contains(&file) => {
                (table, Arrival::Merged(inputs.clone()))
            }
            _ => return None,
        };
        (*table == self.table.id).then_some(arrival)
    }

    /// After a followed read: which version of the key's newest cell won, and where it lay.
    fn finding(&self, held: &TableStore) -> Option<String> {
        let (probes, key) = (self.probes?, self.key?);
        let mut versions: Vec<(String, Partition)> = Vec::new();
        for (generation, _) in probes.sstables.iter().filter(|(_, probe)| *probe == Probe::Read) {
            versions.push((format!("nb-{generation}"), held.sstable(*generation)?.partition(key).ok()??));
        }
        if probes.memtable {
            versions.push((t!("the memtable").into(), held.memtable().partition(key)?));
        }
        let newest = versions.iter().flat_map(|(source, partition)| {
            entries(self.table, partition, 8, self.now).into_iter().map(move |entry| (source, entry))
        });
        Some(match newest.max_by_key(|(_, entry)| (entry.timestamp, entry.dead)) {
            None => t!("The read found nothing for this key here.").into(),
            Some((source, Entry { place, value, .. })) => {
                t!(
                    "The read looked in {places}. Newest is {place} = {value}, from {source}.",
                    places = plural!("{n} place", "{n} places", n = versions.len()),
                    place,
                    value,
                    source
                )
            }
        })
    }

    fn strategy(&self, held: &TableStore) -> String {
        let params = &held.definition.params.compaction;
        let threshold = params.options.get("min_threshold").map_or("4", String::as_str);
        match params.class {
            _ if !held.auto_compaction => t!("Automatic compaction is off.").into(),
            CompactionClass::SizeTiered => {
                t!("Size-tiered: {threshold} SSTables of similar size are merged into one.", threshold)
            }
            CompactionClass::Leveled => t!("Leveled: above L0, the SSTables of one level never overlap.").into(),
            CompactionClass::TimeWindow => t!("Time-window: SSTables are merged only within their own window.").into(),
            CompactionClass::Unified => t!("Unified: overlapping SSTables of similar density are merged.").into(),
        }
    }

    pub fn open(&self, file: &SsTable) -> Contents {
        let mut rows = Vec::new();
        let mut note = (file.statistics.partitions as usize > MAX_PARTITIONS)
            .then(|| t!("These are the first {n} partitions; sstabledump prints them all.", n = MAX_PARTITIONS));
        for partition in file.partitions().take(MAX_PARTITIONS) {
            match partition {
                Ok((_, partition)) if rows.len() < 4 * MAX_PARTITIONS => {
                    let key = clipped(&key_text(self.table, &partition.key), 24);
                    rows.extend(
                        entries(self.table, &partition, 20, self.now).into_iter().map(|row| (key.clone(), row)),
                    );
                }
                Ok(_) => note = Some(t!("There is more; sstabledump prints it all.").into()),
                Err(error) => note = Some(error.message.clone()),
            }
        }
        let asked: Vec<usize> = self.key.map_or_else(Vec::new, |key| file.filter.positions(&key.key).collect());
        let answer = self.key.map_or_else(String::new, |key| {
            let set = asked.iter().filter(|&&position| file.filter.bit(position)).count();
            let (all, key) = (asked.len(), clipped(&key_text(self.table, key), 16));
            match set == all {
                true => t!("{set} of the {all} that “{key}” hashes to are set: maybe here.", set, all, key),
                false => t!("{set} of the {all} that “{key}” hashes to are set: certainly not here.", set, all, key),
            }
        });
        let filter = match file.filter.bits.len() * 8 {
            all if all > BITS[1] => t!("Bloom filter of {all} bits, the first {number} drawn.", all, number = BITS[1]),
            all => t!("Bloom filter of {all} bits.", all),
        };
        Contents {
            name: file.name(),
            summary: format!(
                "{} · {} · {}",
                plural!("{n} partition", "{n} partitions", n = file.statistics.partitions),
                plural!("{n} tombstone", "{n} tombstones", n = file.statistics.tombstones),
                size(file.bytes())
            ),
            bits: bits(file, BITS[1]),
            asked,
            filter_note: sentences([filter, answer]),
            rows,
            note,
        }
    }
}
