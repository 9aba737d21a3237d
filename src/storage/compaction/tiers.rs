//! How a table's strategy groups its files, for those who draw them. The groups are the ones that it chooses from.

use super::{Files, Planner, sort_by};
use crate::model::{CompactionClass, Second, TableId, Timestamp};
use crate::storage::Store;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tier {
    /// Files of about this many bytes, and how many of them call for a compaction.
    Bucket { bytes: u64, threshold: usize },
    /// With the bytes past which a file is pushed up a level.
    Level { number: u8, capacity: u64 },
    /// Files whose newest write lies in the window that begins then.
    Window(Timestamp),
    /// A level by density, the most files that meet at one token, and how many call for a compaction.
    Density { number: u8, overlap: usize, threshold: usize },
}

impl Store {
    /// The smallest, lowest or newest first.
    pub fn tiers(&self, table: TableId) -> Vec<(Tier, Files)> {
        let tiers = |table| Planner::new(table, self.config(), Second::default()).tiers();
        self.table(table).map_or_else(Vec::new, tiers)
    }
}

impl Planner<'_> {
    fn tiers(&self) -> Vec<(Tier, Files)> {
        let (files, threshold) = (self.table.sstables().to_vec(), self.min_threshold());
        let mut tiers: Vec<(Tier, Files)> = match self.class() {
            CompactionClass::SizeTiered => {
                let bucket = |(average, files)| (Tier::Bucket { bytes: average as u64, threshold }, files);
                self.buckets(files).into_iter().map(bucket).collect()
            }
            CompactionClass::Leveled => {
                let level = |number: u8| {
                    let within = files.iter().filter(|file| file.level() == number).cloned();
                    (Tier::Level { number, capacity: self.capacity(number) as u64 }, within.collect())
                };
                (0..=files.iter().map(|file| file.level()).max().unwrap_or(0)).map(level).collect()
            }
            CompactionClass::TimeWindow => {
                self.windows(files).into_iter().map(|(start, files)| (Tier::Window(start), files)).collect()
            }
            CompactionClass::Unified => {
                let level = |((threshold, groups), number): ((usize, Vec<(usize, Files)>), u8)| {
                    let overlap = groups.iter().map(|(overlap, _)| *overlap).max().unwrap_or(0);
                    let files = groups.into_iter().flat_map(|(_, files)| files);
                    (Tier::Density { number, overlap, threshold }, files.collect())
                };
                self.density_levels(&files).into_iter().zip(0..).map(level).collect()
            }
        };
        tiers.iter_mut().for_each(|(_, files)| sort_by(files, &|_| 0));
        tiers
    }
}
