//! TimeWindowCompactionStrategy: one file for each past window of time, so that expired data goes a file at a time.

use super::{Choice, CompactionKind, Files, Planner, sort_by};
use crate::model::Timestamp;
use crate::storage::SsTable;

impl Planner<'_> {
    pub(super) fn time_window(&self, files: Files) -> Option<Choice> {
        let mut windows = self.windows(files).into_iter().map(|(_, files)| files);
        self.size_tiered(windows.next()?).or_else(|| {
            let mut older = windows.find(|files| files.len() >= 2)?;
            sort_by(&mut older, &|file| file.bytes().into());
            older.truncate(self.max_threshold());
            Some(Choice::new(CompactionKind::Minor, older))
        })
    }

    /// The files of each window, with its start. The newest comes first.
    pub(super) fn windows(&self, mut files: Files) -> Vec<(Timestamp, Files)> {
        let width = self.window_width();
        let window = |file: &SsTable| file.statistics.max_timestamp.0.div_euclid(width);
        sort_by(&mut files, &|file| -i128::from(window(file)));
        let windows = files.chunk_by(|a, b| window(a) == window(b));
        windows.map(|files| (Timestamp(window(&files[0]).saturating_mul(width)), files.to_vec())).collect()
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
