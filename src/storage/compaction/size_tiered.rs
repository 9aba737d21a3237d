//! SizeTieredCompactionStrategy: merge files of about the same size once there are enough of them.

use super::{Choice, CompactionKind, Files, Planner, sort_by};
use crate::storage::config::MIB;

impl Planner<'_> {
    /// Cassandra prefers the bucket that is read most. Here it is always the one with the smallest files.
    pub(super) fn size_tiered(&self, files: Files) -> Option<Choice> {
        let (_, mut bucket) =
            self.buckets(files).into_iter().find(|(_, bucket)| bucket.len() >= self.min_threshold())?;
        bucket.truncate(self.max_threshold());
        sort_by(&mut bucket, &|_| 0);
        Some(Choice::new(CompactionKind::Minor, bucket))
    }

    /// Files of about the same size, with their average. The smallest come first.
    pub(super) fn buckets(&self, mut files: Files) -> Vec<(f64, Files)> {
        let (low, high) = (self.number("bucket_low", 0.5), self.number("bucket_high", 1.5));
        let small = self.number("min_sstable_size", self.config.scaled(50 * MIB) as f64);
        sort_by(&mut files, &|file| file.bytes().into());
        let mut buckets: Vec<(f64, Files)> = Vec::new();
        for file in files {
            let size = file.bytes() as f64;
            let suits = |average: f64| (size > low * average && size < high * average) || size.max(average) < small;
            match buckets.iter_mut().find(|(average, _)| suits(*average)) {
                Some((average, bucket)) => {
                    bucket.push(file);
                    *average += (size - *average) / bucket.len() as f64;
                }
                None => buckets.push((size, vec![file])),
            }
        }
        buckets
    }
}
