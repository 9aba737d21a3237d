//! Merges the versions of one partition that memtables and SSTables hold, decoding only the rows that are wanted.

use std::ops::Range;

use smallvec::SmallVec;

use super::codec::{Body, Decoded, Decoder};
use super::memtable::Held;
use crate::model::{DecoratedKey, Deletion, Partition, RangeTombstone, Row, Slice, Sorted};

/// One version of a partition.
#[derive(Clone, Copy)]
pub enum Source<'a> {
    Memory(&'a Held),
    File(Body<'a>),
}

pub type Sources<'a> = SmallVec<[Source<'a>; 3]>;

/// What rows and range tombstones are sorted by comes first in their bytes.
fn order(mut item: Decoder<'_>) -> &[u8] {
    item.bytes().unwrap_or_default()
}

impl<'a> Source<'a> {
    pub fn deletion(&self) -> Option<Deletion> {
        match self {
            Source::Memory(held) => held.head.as_ref()?.deletion,
            Source::File(body) => body.deletion,
        }
    }

    /// Adds everything but the rows to `merged`. Range tombstones are cut to the slices.
    fn merge_head(&self, slices: &[Slice], merged: &mut Partition) -> Decoded<()> {
        let statics = match self {
            Source::Memory(held) => held.head.as_ref().and_then(|head| head.statics.clone()),
            Source::File(body) => body.statics()?,
        };
        let mut range_tombstones = Vec::new();
        for slice in slices {
            for index in self.tombstones_ending_by(&slice.start).. {
                let Some(tombstone) = self.tombstone(index)? else { break };
                let Some(slice) = tombstone.slice.intersect(slice) else { break };
                range_tombstones.push(RangeTombstone { slice, ..tombstone });
            }
        }
        let deletion = self.deletion();
        if deletion.is_some() || statics.is_some() || !range_tombstones.is_empty() {
            merged.merge(Partition { deletion, range_tombstones, statics, ..Partition::new(merged.key.clone()) });
        }
        Ok(())
    }

    fn tombstones_ending_by(&self, bound: &Sorted) -> usize {
        match self {
            Source::Memory(held) => held
                .head
                .as_ref()
                .map_or(0, |head| head.range_tombstones.partition_point(|tombstone| tombstone.slice.end <= *bound)),
            Source::File(body) => body.range_tombstones.rank(|tombstone| order(tombstone) <= &*bound.order),
        }
    }

    fn tombstone(&self, index: usize) -> Decoded<Option<RangeTombstone>> {
        match self {
            Source::Memory(held) => Ok(held.head.as_ref().and_then(|head| head.range_tombstones.get(index).cloned())),
            Source::File(Body { range_tombstones: list, .. }) => {
                (index < list.len()).then(|| list.at(index).range_tombstone()).transpose()
            }
        }
    }

    pub fn rows_in(&self, slice: &Slice) -> Range<usize> {
        let rank = |bound: &[u8]| match self {
            Source::Memory(held) => held.rows.rank(|order| **order < *bound),
            Source::File(body) => body.rows.rank(|row| order(row) < bound),
        };
        rank(&slice.start.order)..rank(&slice.end.order)
    }

    fn order(&self, rank: usize) -> &'a [u8] {
        match self {
            Source::Memory(held) => &held.rows.at(rank).0,
            Source::File(body) => order(body.rows.at(rank)),
        }
    }

    pub fn row(&self, rank: usize) -> Decoded<Row> {
        match self {
            Source::Memory(held) => held.rows.at(rank).1.row(),
            Source::File(body) => body.rows.at(rank).row(),
        }
    }
}

/// Merges the rows in `slices`. `visit` may change or empty each one, and says whether to go on.
pub fn merge(
    key: DecoratedKey,
    sources: &[Source],
    slices: &[Slice],
    reversed: bool,
    visit: &mut dyn FnMut(&mut Row) -> bool,
) -> Decoded<Partition> {
    let mut merged = Partition::new(key);
    for source in sources {
        source.merge_head(slices, &mut merged)?;
    }
    let mut slices = slices.iter();
    'slices: while let Some(slice) = if reversed { slices.next_back() } else { slices.next() } {
        let mut ranks: SmallVec<[Range<usize>; 4]> = sources.iter().map(|source| source.rows_in(slice)).collect();
        while let Some(mut row) = next_row(sources, &mut ranks, reversed)? {
            let more = !merged.unshadow(&mut row) || visit(&mut row);
            if !row.is_empty() {
                // A Vec starts with room for four, and most partitions have one row.
                merged.rows.reserve_exact(usize::from(merged.rows.is_empty()));
                merged.rows.push(row);
            }
            if !more {
                break 'slices;
            }
        }
    }
    if reversed {
        merged.rows.reverse();
    }
    Ok(merged)
}

pub fn merge_all(key: DecoratedKey, sources: &[Source]) -> Decoded<Partition> {
    merge(key, sources, &[Slice::all()], false, &mut |_| true)
}

/// Takes the next clustering from every source that has it.
fn next_row(sources: &[Source], ranks: &mut [Range<usize>], reversed: bool) -> Decoded<Option<Row>> {
    let edge = |ranks: &Range<usize>| if reversed { ranks.clone().next_back() } else { ranks.clone().next() };
    let orders = sources.iter().zip(&*ranks).filter_map(|(source, ranks)| Some(source.order(edge(ranks)?)));
    let Some(next) = (if reversed { orders.max() } else { orders.min() }) else { return Ok(None) };
    let mut merged: Option<Row> = None;
    for (source, ranks) in sources.iter().zip(ranks) {
        let Some(rank) = edge(ranks).filter(|rank| source.order(*rank) == next) else {
            continue;
        };
        *ranks = if reversed { ranks.start..ranks.end - 1 } else { ranks.start + 1..ranks.end };
        match &mut merged {
            Some(merged) => merged.merge(source.row(rank)?),
            None => merged = Some(source.row(rank)?),
        }
    }
    Ok(merged)
}
