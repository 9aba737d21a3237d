//! LeveledCompactionStrategy: levels of small files that do not overlap, each ten times the size of the one before.

use std::rc::Rc;

use super::{Choice, CompactionKind, Files, Planner, total_bytes};
use crate::storage::SsTable;
use crate::storage::config::MIB;
use crate::storage::job::Split;

const TOP_LEVEL: u8 = 8;
/// With more files than this, level 0 has fallen behind and is merged by size first.
const LEVEL_ZERO_LIMIT: usize = 32;

impl Planner<'_> {
    pub(super) fn leveled(&self, files: &[Rc<SsTable>]) -> Option<Choice> {
        let in_level = |level: u8| -> Files { files.iter().filter(|file| file.level() == level).cloned().collect() };
        let mut fresh = in_level(0);
        if fresh.len() > LEVEL_ZERO_LIMIT
            && let Some(choice) = self.size_tiered(fresh.clone())
        {
            return Some(choice);
        }
        for level in (1..TOP_LEVEL).rev() {
            let files = in_level(level);
            // Taking the oldest goes round the level, since a file that is rewritten becomes the newest.
            if total_bytes(&files) as f64 > 1.001 * self.capacity(level) {
                return self.promote(files[..1].to_vec(), level + 1);
            }
        }
        fresh.truncate(self.max_threshold());
        if total_bytes(&fresh) > self.file_bytes() {
            self.promote(fresh, 1).filter(|choice| choice.inputs.len() >= 2)
        } else {
            (fresh.len() >= 2).then(|| Choice::new(CompactionKind::Minor, fresh))
        }
    }

    /// Merges files with all that their span overlaps in `level`. A suspect file there blocks that.
    fn promote(&self, mut inputs: Files, level: u8) -> Option<Choice> {
        let first = inputs.iter().map(|file| &file.first).min()?.clone();
        let last = inputs.iter().map(|file| &file.last).max()?.clone();
        let overlaps = |file: &SsTable| file.level() == level && file.first <= last && first <= file.last;
        let usable = self.files(&overlaps);
        if usable.len() < self.table.sstables().iter().filter(|file| overlaps(file)).count() {
            return None;
        }
        inputs.extend(usable);
        Some(Choice { level, split: self.leveled_split(), ..Choice::new(CompactionKind::Minor, inputs) })
    }

    /// The lowest level that can hold so much.
    pub(super) fn level_for(&self, bytes: u64) -> u8 {
        (1..TOP_LEVEL).find(|level| bytes as f64 <= self.capacity(*level)).unwrap_or(TOP_LEVEL)
    }

    pub(super) fn leveled_split(&self) -> Split {
        Split::Bytes(self.file_bytes())
    }

    fn file_bytes(&self) -> u64 {
        let default = self.config.scaled(160 * MIB) as f64 / MIB as f64;
        (self.number("sstable_size_in_mb", default) * MIB as f64) as u64
    }

    pub(super) fn capacity(&self, level: u8) -> f64 {
        libm::pow(self.number("fanout_size", 10.0), level.into()) * self.file_bytes() as f64
    }
}
