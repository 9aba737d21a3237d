//! UnifiedCompactionStrategy: levels by density, compacted where enough files overlap, and written in shards.

use std::rc::Rc;

use super::{Choice, CompactionKind, Files, Planner, sort_by, total_bytes};
use crate::storage::SsTable;
use crate::storage::config::MIB;
use crate::storage::job::Split;

const MAX_LEVELS: usize = 32;

/// The fanout and threshold that one entry of `scaling_parameters` stands for.
fn scaling(text: &str) -> Option<(i32, usize)> {
    let w = match text.trim().split_at_checked(1)? {
        ("N", "") => 0,
        ("T", fanout) => i32::from(fanout.parse::<u16>().ok()?) - 2,
        ("L", fanout) => 2 - i32::from(fanout.parse::<u16>().ok()?),
        _ => text.trim().parse::<i16>().ok()?.into(),
    };
    Some((2 + w.abs(), 2 + w.max(0) as usize))
}

/// The width of the ring that these files' tokens come from. Only RandomPartitioner's exceed 64 bits.
fn ring_width(files: &[Rc<SsTable>]) -> u128 {
    if files.iter().any(|file| file.last.token.0 > i64::MAX.into()) { 1 << 127 } else { 1 << 64 }
}

/// Bytes over the share of the ring that they span. A few keys say nothing of a share, and count as all of it.
fn density(files: &[Rc<SsTable>]) -> f64 {
    let first = files.iter().map(|file| file.first.token.0).min().unwrap_or(0);
    let last = files.iter().map(|file| file.last.token.0).max().unwrap_or(0);
    let share = last.abs_diff(first) as f64 / ring_width(files) as f64;
    let few = files.iter().map(|file| u64::from(file.statistics.partitions)).sum::<u64>() < 8;
    total_bytes(files) as f64 / if few || share == 0.0 { 1.0 } else { share }
}

/// Splits files, sorted by first token, into groups joined by overlaps. Each comes with the most that meet at a token.
fn overlapping(files: Files) -> Vec<(usize, Files)> {
    let mut groups: Vec<(usize, Files)> = Vec::new();
    for file in files {
        let met = |group: &Files| group.iter().filter(|other| other.overlaps(&file)).count();
        match groups.last_mut().map(|group| (met(&group.1), group)) {
            Some((met @ 1.., (most, group))) => {
                *most = (*most).max(met + 1);
                group.push(file);
            }
            _ => groups.push((1, vec![file])),
        }
    }
    groups
}

impl Planner<'_> {
    /// Takes the group with the most overlap, and among equals the one in the lowest level.
    pub(super) fn unified(&self, files: &[Rc<SsTable>]) -> Option<Choice> {
        let mut best: Option<(usize, Files)> = None;
        for (threshold, groups) in self.density_levels(files) {
            for (overlap, group) in groups {
                if overlap >= threshold && best.as_ref().is_none_or(|(most, _)| overlap > *most) {
                    best = Some((overlap, group));
                }
            }
        }
        best.map(|(_, inputs)| Choice { split: self.shards(&inputs), ..Choice::new(CompactionKind::Minor, inputs) })
    }

    /// For each level up to the highest in use, its threshold and its overlapping groups.
    pub(super) fn density_levels(&self, files: &[Rc<SsTable>]) -> Vec<(usize, Vec<(usize, Files)>)> {
        let parameters: Vec<_> =
            self.option("scaling_parameters").unwrap_or("T4").split(',').flat_map(scaling).collect();
        let of_level = |level: usize| parameters.get(level).or(parameters.last()).copied().unwrap_or((4, 4));
        let counters = &self.table.counters;
        let flush_size =
            (counters.flushed_bytes / u64::from(counters.memtable_switches.max(1))).max(self.config.scaled(MIB));
        let mut ceiling = flush_size as f64 * (1.0 - 0.9 / f64::from(of_level(0).0));
        let mut rest = files.to_vec();
        sort_by(&mut rest, &|file| file.first.token.0);
        let mut levels = Vec::new();
        while !rest.is_empty() && levels.len() < MAX_LEVELS {
            let (fanout, threshold) = of_level(levels.len());
            ceiling *= f64::from(fanout);
            let level;
            (level, rest) = rest.into_iter().partition(|file| density(std::slice::from_ref(file)) < ceiling);
            levels.push((threshold, overlapping(level)));
        }
        levels
    }

    pub(super) fn shards(&self, inputs: &[Rc<SsTable>]) -> Split {
        let (smallest, target) =
            (self.size("min_sstable_size", 100 * MIB), self.size("target_sstable_size", 1024 * MIB));
        let (base, density) = (self.number("base_shard_count", 4.0).max(1.0), density(inputs));
        let count = if density < smallest * base {
            libm::exp2(libm::log2(density / smallest).floor()).clamp(1.0, base)
        } else {
            let growth = 1.0 - self.number("sstable_growth", 0.333);
            base * libm::exp2((growth * libm::log2(density / (target * base))).round().clamp(0.0, 20.0))
        };
        if count < 2.0 { Split::Never } else { Split::Shards((ring_width(inputs) / count as u128).max(1)) }
    }

    /// Reads an option such as `100MiB`.
    fn size(&self, name: &str, default: u64) -> f64 {
        let parse = |text: &str| {
            let (number, unit) = text.split_at(text.find(|c: char| c.is_ascii_alphabetic())?);
            let power = "BKMGT".find(unit.chars().next()?.to_ascii_uppercase())?;
            Some(number.trim().parse::<f64>().ok()? * (1_u64 << (10 * power)) as f64)
        };
        self.option(name).and_then(parse).unwrap_or(self.config.scaled(default) as f64)
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn scaling_parameters_give_fanout_and_threshold() {
        let read = ["T4", " L10", "N", "-8", "2", "", "T"].map(super::scaling);
        assert_eq!(read, [Some((4, 4)), Some((10, 2)), Some((2, 2)), Some((10, 2)), Some((4, 4)), None, None]);
    }
}
