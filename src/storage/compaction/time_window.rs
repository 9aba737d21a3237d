//! TimeWindowCompactionStrategy: one file for each past window of time, so that expired data goes a file at a time.

use super::{Choice, CompactionKind, Files, Planner, sort_by};
use crate::storage::SsTable;

impl Planner<'_> {
    pub(super) fn time_window(&self, mut files: Files) -> Option<Choice> {
        let width = self.window_width();
        let window = |file: &SsTable| i128::from(file.statistics.max_timestamp.0.div_euclid(width));
        sort_by(&mut files, &|file| -window(file));
        let mut windows = files.chunk_by(|a, b| window(a) == window(b));
        self.size_tiered(windows.next()?.to_vec()).or_else(|| {
            let mut older = windows.find(|files| files.len() >= 2)?.to_vec();
            sort_by(&mut older, &|file| file.bytes().into());
            older.truncate(self.max_threshold());
            Some(Choice::new(CompactionKind::Minor, older))
        })
    }

    /// In the unit of the table's timestamps.
    fn window_width(&self) -> i64 {
        let seconds = match self.option("compaction_window_unit") {
            Some("MINUTES") => 60.0,
            Some("HOURS") => 3600.0,
            _ => 86_400.0,
        };
        let ticks = match self.option("timestamp_resolution") {
            Some("SECONDS") => 1.0,
            Some("MILLISECONDS") => 1e3,
            Some("NANOSECONDS") => 1e9,
            _ => 1e6,
        };
        ((self.number("compaction_window_size", 1.0) * seconds * ticks) as i64).max(1)
    }
}
