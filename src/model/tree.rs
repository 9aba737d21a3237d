//! A sorted map that only grows, is addressed by rank, and shares its nodes with its clones.

use std::ops::Range;
use std::rc::Rc;

use smallvec::SmallVec;

/// A write after a clone copies one node per level, so nodes are small.
const LEAF_ENTRIES: usize = 16;
const BRANCH_CHILDREN: usize = 32;

#[derive(Clone, Debug)]
pub enum Tree<K, V> {
    /// Most partitions have one row, which then needs no allocation.
    Leaf(SmallVec<[(K, V); 1]>),
    Branch(Vec<Child<K, V>>),
}

#[derive(Clone, Debug)]
pub struct Child<K, V> {
    /// The lowest key below. The first child's is never consulted.
    first: K,
    /// How many entries this child and those before it hold.
    end: usize,
    tree: Rc<Tree<K, V>>,
}

impl<K, V> Default for Tree<K, V> {
    fn default() -> Tree<K, V> {
        Tree::Leaf(SmallVec::new())
    }
}

fn start<K, V>(children: &[Child<K, V>], index: usize) -> usize {
    index.checked_sub(1).map_or(0, |before| children[before].end)
}

/// Nodes are searched from the left. The processor then fetches ahead, where a binary search waits for each miss.
fn find<K: Ord, V>(entries: &[(K, V)], key: &K) -> Result<usize, usize> {
    let index = entries.iter().take_while(|(other, _)| other < key).count();
    if entries.get(index).is_some_and(|(other, _)| other == key) { Ok(index) } else { Err(index) }
}

fn child_of<K: Ord, V>(children: &[Child<K, V>], key: &K) -> usize {
    children[1..].iter().take_while(|child| child.first <= *key).count()
}

impl<K: Ord + Clone, V: Clone + Default> Tree<K, V> {
    pub(crate) fn len(&self) -> usize {
        match self {
            Tree::Leaf(entries) => entries.len(),
            Tree::Branch(children) => start(children, children.len()),
        }
    }

    /// The entry of this rank, which must exist.
    pub fn at(&self, rank: usize) -> &(K, V) {
        match self {
            Tree::Leaf(entries) => &entries[rank],
            Tree::Branch(children) => {
                let index = children.partition_point(|child| child.end <= rank);
                children[index].tree.at(rank - start(children, index))
            }
        }
    }

    pub fn range(&self, ranks: Range<usize>) -> impl Iterator<Item = &(K, V)> {
        ranks.map(|rank| self.at(rank))
    }

    /// How many keys are `before`, which must hold for a prefix of them.
    pub fn rank(&self, before: impl Fn(&K) -> bool) -> usize {
        let (mut tree, mut skipped) = (self, 0);
        loop {
            match tree {
                Tree::Leaf(entries) => return skipped + entries.partition_point(|(key, _)| before(key)),
                Tree::Branch(children) => {
                    let index = children[1..].partition_point(|child| before(&child.first));
                    skipped += start(children, index);
                    tree = &children[index].tree;
                }
            }
        }
    }

    pub fn get(&self, key: &K) -> Option<&V> {
        match self {
            Tree::Leaf(entries) => find(entries, key).ok().map(|index| &entries[index].1),
            Tree::Branch(children) => children[child_of(children, key)].tree.get(key),
        }
    }

    /// Changes the value of `key`, which starts as the default.
    pub fn update(&mut self, key: &K, change: impl FnOnce(&mut V)) {
        self.update_below(key, change);
        if let Some(high) = self.split() {
            let low = std::mem::take(self);
            let low = Child { first: low.at(0).0.clone(), end: low.len(), tree: Rc::new(low) };
            let high = Child { end: low.end + high.end, ..high };
            *self = Tree::Branch(vec![low, high]);
        }
    }

    /// Says whether the key was new.
    fn update_below(&mut self, key: &K, change: impl FnOnce(&mut V)) -> bool {
        match self {
            Tree::Leaf(entries) => {
                let found = find(entries, key);
                let index = found.unwrap_or_else(|index| {
                    entries.insert(index, (key.clone(), V::default()));
                    index
                });
                change(&mut entries[index].1);
                found.is_err()
            }
            Tree::Branch(children) => {
                let index = child_of(children, key);
                let tree = Rc::make_mut(&mut children[index].tree);
                let added = tree.update_below(key, change);
                let high = tree.split();
                children[index..].iter_mut().for_each(|child| child.end += usize::from(added));
                if let Some(high) = high {
                    let end = children[index].end;
                    children[index].end -= high.end;
                    children.insert(index + 1, Child { end, ..high });
                }
                added
            }
        }
    }

    /// Gives up the upper half of a full node.
    fn split(&mut self) -> Option<Child<K, V>> {
        let high = match self {
            Tree::Leaf(entries) if entries.len() >= LEAF_ENTRIES => {
                Tree::Leaf(entries.drain(LEAF_ENTRIES / 2..).collect())
            }
            Tree::Branch(children) if children.len() >= BRANCH_CHILDREN => {
                let mut high = children.split_off(BRANCH_CHILDREN / 2);
                let kept = start(children, children.len());
                high.iter_mut().for_each(|child| child.end -= kept);
                Tree::Branch(high)
            }
            _ => return None,
        };
        Some(Child { first: high.at(0).0.clone(), end: high.len(), tree: Rc::new(high) })
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;
    use crate::model::Random;

    #[test]
    fn agrees_with_a_btree_map_and_leaves_clones_alone() {
        let mut random = Random::new(1, "tree", 0);
        let (mut tree, mut map) = (Tree::<u32, u32>::default(), BTreeMap::new());
        let mut versions = Vec::new();
        for step in 0..30_000 {
            let key = random.below(20_000);
            tree.update(&key, |count| *count += 1);
            *map.entry(key).or_insert(0) += 1;
            if step % 4999 == 0 {
                versions.push((tree.clone(), map.clone()));
            }
        }
        for (tree, map) in versions {
            assert!(tree.range(0..tree.len()).copied().eq(map.clone()));
            for key in (0..20_000).step_by(397) {
                assert_eq!(tree.get(&key), map.get(&key));
                assert_eq!(tree.rank(|other| *other < key), map.range(..key).count());
            }
        }
    }
}
