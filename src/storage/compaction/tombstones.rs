//! Compactions that the passing of time makes worthwhile.

use super::{Choice, CompactionKind, Planner};
use crate::model::{CompactionClass, Second};
use crate::storage::SsTable;

/// With fewer keys Cassandra cannot estimate how much of a file others overlap, and leaves it alone.
const INDEX_INTERVAL: u32 = 128;

impl Planner<'_> {
    /// Files that can be deleted whole, because all in them is past its grace and covers nothing elsewhere.
    pub(super) fn expired(&self) -> Option<Choice> {
        let is_expired = |file: &SsTable| self.expiry_time(file).is_some_and(|time| time <= self.now);
        let mut inputs = self.files(&is_expired);
        let in_memory = self.table.memtables().filter_map(|memtable| memtable.oldest).min();
        // A file that has to stay can hold data that another expired file's tombstones cover.
        loop {
            let stays = |other: &SsTable| inputs.iter().all(|file| file.generation != other.generation);
            let neighbours =
                self.table.sstables().iter().filter(|other| inputs.iter().any(|file| file.overlaps(other)));
            let on_disk = neighbours.filter(|other| stays(other)).map(|other| other.statistics.min_timestamp);
            let oldest = on_disk.chain(in_memory).min();
            let before = inputs.len();
            inputs.retain(|file| oldest.is_none_or(|oldest| file.statistics.max_timestamp < oldest));
            if inputs.len() == before {
                return (before > 0).then(|| Choice::new(CompactionKind::Expired, inputs));
            }
        }
    }

    /// The largest file that is worth rewriting alone.
    pub(super) fn tombstone_heavy(&self) -> Option<Choice> {
        let due =
            self.files(&|file| self.rewrite_time(file).is_some_and(|time| time <= self.now) && self.would_shrink(file));
        let largest = due.into_iter().max_by_key(|file| file.bytes())?;
        Some(Choice::new(CompactionKind::Tombstone, vec![largest]))
    }

    /// The first time after now at which a file expires or becomes worth rewriting.
    pub fn next_deadline(&self) -> Option<Second> {
        let files = self.table.sstables().iter().filter(|file| file.statistics.is_mortal() && self.is_enabled());
        let times = files.flat_map(|file| [self.expiry_time(file), self.rewrite_time(file)]);
        times.flatten().filter(|time| *time > self.now).min()
    }

    fn past_grace(&self, death: Second) -> Second {
        Second(death.0.saturating_add(i64::from(self.table.definition.params.gc_grace_seconds) + 1))
    }

    /// Only two of the strategies look for expired files.
    fn expiry_time(&self, file: &SsTable) -> Option<Second> {
        let looks = matches!(self.class(), CompactionClass::TimeWindow | CompactionClass::Unified);
        file.statistics.expires().filter(|_| looks).map(|death| self.past_grace(death))
    }

    fn rewrite_time(&self, file: &SsTable) -> Option<Second> {
        let options = ["tombstone_threshold", "tombstone_compaction_interval", "unchecked_tombstone_compaction"];
        let enabled = match self.class() {
            CompactionClass::SizeTiered | CompactionClass::Leveled => true,
            CompactionClass::TimeWindow => options.iter().any(|name| self.option(name).is_some()),
            CompactionClass::Unified => false,
        };
        let death = file.statistics.passes_ratio(self.threshold()).filter(|_| enabled)?;
        // Cassandra looks once a minute, so a shorter interval is no shorter.
        let interval = self.number("tombstone_compaction_interval", 86_400.0).clamp(60.0, 1e12) as i64;
        Some(self.past_grace(death).max(Second(file.statistics.created.0.saturating_add(interval))))
    }

    fn threshold(&self) -> f64 {
        self.number("tombstone_threshold", 0.2)
    }

    /// Whether enough of the file's tombstones are likely to cover nothing in other files.
    fn would_shrink(&self, file: &SsTable) -> bool {
        let others = self.table.sstables().iter().filter(|other| other.generation != file.generation);
        let others: Vec<_> = others.filter(|other| other.overlaps(file)).collect();
        let statistics = &file.statistics;
        let hides_nothing = statistics.expires().is_some_and(|death| self.past_grace(death) <= self.now)
            && others.iter().all(|other| statistics.max_timestamp < other.statistics.min_timestamp);
        if others.is_empty() || hides_nothing || self.flag("unchecked_tombstone_compaction", false) {
            return true;
        }
        let alone = file.keys().filter(|key| !others.iter().any(|other| other.covers(key))).count();
        let gc_before = Second(self.now.0 - i64::from(self.table.definition.params.gc_grace_seconds));
        let share = alone as f64 / f64::from(statistics.partitions) * statistics.droppable_ratio(gc_before);
        statistics.partitions > INDEX_INTERVAL && share > self.threshold()
    }
}
