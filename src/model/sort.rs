//! One stable sort for every type. The standard library's would add several kilobytes of wasm at each use.

use std::cmp::Ordering;

pub fn sort<T: Ord>(items: &mut [T]) {
    sort_by(items, T::cmp);
}

pub fn sort_by<T>(items: &mut [T], order: impl Fn(&T, &T) -> Ordering) {
    if items.len() > 1 {
        let positions = sorted_indices(items.len(), &|a, b| order(&items[a], &items[b]));
        arrange(positions, &mut |a, b| items.swap(a, b));
    }
}

/// In order, and each once.
pub fn sorted_set<T: Ord>(mut items: Vec<T>) -> Vec<T> {
    sort(&mut items);
    items.dedup();
    items
}

/// The numbers below `count`, in the order of the items that they stand for.
#[inline(never)]
pub fn sorted_indices(count: usize, order: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    let mut positions: Vec<usize> = (0..count).collect();
    positions.sort_by(|&a, &b| order(a, b));
    positions
}

/// Brings the item at `sources[i]` to place `i`, one cycle at a time.
#[inline(never)]
pub fn arrange(mut sources: Vec<usize>, swap: &mut dyn FnMut(usize, usize)) {
    for start in 0..sources.len() {
        let mut place = start;
        loop {
            let source = std::mem::replace(&mut sources[place], place);
            if source == start {
                break;
            }
            swap(place, source);
            place = source;
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::model::Random;

    #[test]
    fn agrees_with_the_standard_stable_sort() {
        let mut random = Random::new(1, "sort", 0);
        for length in 0..200 {
            let mut ours: Vec<(u32, u32)> = (0..length).map(|index| (random.below(20), index)).collect();
            let mut theirs = ours.clone();
            super::sort_by(&mut ours, |a, b| a.0.cmp(&b.0));
            theirs.sort_by_key(|item| item.0);
            assert_eq!(ours, theirs);
        }
    }
}
