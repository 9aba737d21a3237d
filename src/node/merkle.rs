//! Merkle trees over a token range, with which two replicas find where they differ without exchanging data.

use crate::model::{Token, TokenRange};
use crate::ring::Partitioner;

const MAX_DEPTH: u32 = 20;

/// Ranges halve at their midpoint. A leaf is the XOR of its partitions' hashes, and a parent that of its children.
#[derive(Clone, Debug, PartialEq)]
pub struct MerkleTree {
    pub range: TokenRange,
    /// Level by level from index 1, so that node `i` has the children `2i` and `2i + 1`.
    hashes: Vec<u128>,
}

fn halves(range: TokenRange, partitioner: Partitioner) -> Option<[TokenRange; 2]> {
    let middle = partitioner.midpoint(range);
    (middle != range.start && middle != range.end)
        .then_some([TokenRange { end: middle, ..range }, TokenRange { start: middle, ..range }])
}

impl MerkleTree {
    /// A tree with about as many leaves as there are partitions.
    pub fn build(range: TokenRange, partitions: &[(Token, u128)], partitioner: Partitioner) -> MerkleTree {
        let depth = partitions.len().next_power_of_two().ilog2().min(MAX_DEPTH);
        let mut hashes = vec![0; 2 << depth];
        for &(token, hash) in partitions {
            let (mut index, mut span) = (1, range);
            while index < hashes.len() {
                hashes[index] ^= hash;
                let Some([left, right]) = halves(span, partitioner) else { break };
                (index, span) = if left.contains(token) { (2 * index, left) } else { (2 * index + 1, right) };
            }
        }
        MerkleTree { range, hashes }
    }

    pub fn depth(&self) -> u32 {
        self.hashes.len().ilog2() - 1
    }

    /// The hashes at one depth, from left to right.
    pub fn level(&self, depth: u32) -> &[u128] {
        &self.hashes[1 << depth..2 << depth]
    }

    /// The smallest ranges that both trees resolve and in which they differ.
    pub fn differences(&self, other: &MerkleTree, partitioner: Partitioner) -> Vec<TokenRange> {
        let size = self.hashes.len().min(other.hashes.len());
        let mut differing = Vec::new();
        let mut stack = vec![(1, self.range)];
        while let Some((index, range)) = stack.pop() {
            match halves(range, partitioner).filter(|_| 2 * index < size) {
                _ if self.hashes[index] == other.hashes[index] => {}
                Some([left, right]) => stack.extend([(2 * index + 1, right), (2 * index, left)]),
                None => differing.push(range),
            }
        }
        differing
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Random;

    #[test]
    fn one_changed_partition_is_narrowed_to_its_leaf() {
        let (partitioner, mut random) = (Partitioner::Murmur3, Random::new(1, "test", 0));
        let ring = TokenRange { start: Token(5), end: Token(5) };
        let mut partitions: Vec<_> =
            (0..1000).map(|_| (partitioner.random_token(&mut random), u128::from(random.bits()))).collect();
        let before = MerkleTree::build(ring, &partitions, partitioner);
        assert_eq!((before.depth(), before.differences(&before, partitioner)), (10, vec![]));

        partitions[17].1 ^= 1;
        let differing = before.differences(&MerkleTree::build(ring, &partitions, partitioner), partitioner);
        assert_eq!(differing.len(), 1);
        assert!(differing[0].contains(partitions[17].0));
        assert!((partitioner.size(differing[0]) * 1024.0 - 1.0).abs() < 1e-6);
    }
}
