//! SSTables laid out as their compaction strategy sees them: in tiers by size, in windows of time, or in levels over
//! the token range.

use std::rc::Rc;

use super::words::{size, stamp};
use crate::ring::Partitioner;
use crate::storage::{SsTable, Tier};

/// The least of the range's width that a file is drawn with, so that it can be seen and pressed.
const NARROWEST: f32 = 0.03;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Shelf {
    pub name: String,
    pub note: String,
    /// By generation.
    pub files: Vec<(u32, Reach)>,
}

/// Where a file lies over the token range, from 0 to 1, and in which row, since files that overlap are stacked.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Reach {
    pub from: f32,
    pub to: f32,
    pub row: usize,
}

impl Shelf {
    pub fn of(tier: Tier, files: &[Rc<SsTable>], partitioner: Partitioner) -> Shelf {
        let (count, bytes) = (files.len(), files.iter().map(|file| file.bytes()).sum());
        let (name, note) = match tier {
            Tier::Bucket { bytes, threshold } => {
                (t!("about {size}", size = size(bytes)), t!("{count} of {threshold}", count, threshold))
            }
            Tier::Window(start) => (t!("from {time}", time = stamp(start)), String::new()),
            Tier::Level { number: 0, .. } => ("L0".into(), size(bytes)),
            Tier::Level { number, capacity } => (format!("L{number}"), format!("{}%", bytes * 100 / capacity.max(1))),
            Tier::Density { number, overlap, threshold } => {
                (format!("L{number}"), t!("{count} of {threshold}", count = overlap, threshold))
            }
        };
        let mut shelf = Shelf { name, note, files: Vec::new() };
        for (index, file) in files.iter().enumerate() {
            let [from, to] = [&file.first, &file.last].map(|key| partitioner.fraction(key.token) as f32);
            let is_taken = |row: &usize| {
                shelf
                    .files
                    .iter()
                    .zip(&files[..index])
                    .any(|((_, reach), other)| reach.row == *row && other.overlaps(file))
            };
            let (row, from) = ((0..index).find(|row| !is_taken(row)).unwrap_or(index), from.min(1.0 - NARROWEST));
            shelf.files.push((file.generation, Reach { from, to: to.max(from + NARROWEST), row }));
        }
        shelf
    }
}
