//! Replication-aware allocation: of the midpoints of all ranges, greedily take those that most reduce the variance
//! of replicated ownership, counted both for each node and for each token.

use std::collections::BinaryHeap;

use smallvec::SmallVec;

use super::allocation::Point;

const CIRCLE: f64 = 18_446_744_073_709_551_616.0;
/// How many candidates are weighed again for all of a node's tokens. Cassandra has no such limit, and takes long over
/// a node of many tokens; a declared cluster places all its nodes at once.
const MAX_WEIGHED: usize = 8192;

/// The share of the ring that a token replicates, before and after a candidate is added.
struct Change {
    node: usize,
    before: f64,
    after: f64,
}

struct Balance {
    /// In ring order.
    points: Vec<Point>,
    factor: usize,
    /// What each token would replicate on a perfectly even ring.
    ideal: f64,
    /// Replicated ownership by node. The newcomer's tokens count as ideal until they are chosen.
    shares: Vec<f64>,
    token_counts: Vec<f64>,
}

/// Up to `count` positions for `newcomer`, which is the last node. At least `factor` groups hold `points`.
pub(super) fn least_variance(points: Vec<Point>, newcomer: Point, count: usize, factor: usize) -> Vec<u64> {
    let nodes = usize::from(newcomer.node) + 1;
    let ideal = factor as f64 / (points.len() + count) as f64;
    let mut ring = Balance { points, factor, ideal, shares: vec![0.0; nodes], token_counts: vec![0.0; nodes] };
    for (index, point) in ring.points.iter().enumerate() {
        ring.shares[usize::from(point.node)] += ring.reach(*point, ring.before(index));
        ring.token_counts[usize::from(point.node)] += 1.0;
    }
    (ring.shares[nodes - 1], ring.token_counts[nodes - 1]) = (ideal * count as f64, count as f64);

    let candidate = |position| Point { position, ..newcomer };
    let starts = ring.points.last().into_iter().chain(&ring.points);
    let mut queue = BinaryHeap::new();
    for (start, end) in starts.zip(&ring.points) {
        let middle = start.position.wrapping_add(end.position.wrapping_sub(start.position) / 2);
        queue.push((ring.gain(candidate(middle), 1.0 / count as f64), middle));
    }

    // Each choice changes what the others are worth, so a candidate is weighed again when its turn comes.
    let mut chosen = Vec::new();
    while chosen.len() < count {
        let weight = (chosen.len() + 1) as f64 / count as f64;
        let mut weighed: BinaryHeap<(i64, u64)> = BinaryHeap::new();
        while weighed.len() < MAX_WEIGHED / count
            && queue.peek() > weighed.peek()
            && let Some((_, position)) = queue.pop()
        {
            weighed.push((ring.gain(candidate(position), weight), position));
        }
        let Some((_, position)) = weighed.pop() else { break };
        ring.insert(candidate(position));
        chosen.push(position);
        weighed.into_iter().for_each(|passed_over| queue.push(passed_over));
    }
    chosen
}

impl Balance {
    /// The points anticlockwise from `index`, starting with the one before it.
    fn before(&self, index: usize) -> impl Iterator<Item = &Point> {
        self.points[..index].iter().rev().chain(self.points[index..].iter().rev())
    }

    /// The share that a point replicates: back to its own group, or to the group that completes the replicas.
    fn reach<'a>(&self, point: Point, earlier: impl Iterator<Item = &'a Point>) -> f64 {
        let mut groups = SmallVec::<[u16; 8]>::new();
        for other in earlier {
            if !groups.contains(&other.group) {
                groups.push(other.group);
            }
            if other.group == point.group || groups.len() == self.factor {
                return point.position.wrapping_sub(other.position).wrapping_sub(1) as f64 / CIRCLE;
            }
        }
        1.0
    }

    /// Where a candidate would go, and every token whose reach it could change, itself first.
    fn changes(&self, candidate: Point) -> (usize, SmallVec<[Change; 8]>) {
        let slot = self.points.partition_point(|point| point.position < candidate.position);
        let own = self.reach(candidate, self.before(slot));
        let mut changes = SmallVec::new();
        changes.push(Change { node: candidate.node.into(), before: self.ideal, after: own });

        let mut groups = SmallVec::<[u16; 8]>::new();
        for (passed, index) in (slot..self.points.len()).chain(0..slot).enumerate() {
            let point = self.points[index];
            if groups.contains(&point.group) {
                continue;
            }
            let with_candidate = self.before(index).take(passed).chain([&candidate]).chain(self.before(slot));
            let (before, after) = (self.reach(point, self.before(index)), self.reach(point, with_candidate));
            changes.push(Change { node: point.node.into(), before, after });
            groups.push(point.group);
            if groups.len() == self.factor {
                break;
            }
        }
        (slot, changes)
    }

    /// How much a candidate lowers the variance, as an integer that sorts. The newcomer's own balance counts only by
    /// `weight`, which leaves its first tokens free to relieve other nodes.
    fn gain(&self, candidate: Point, weight: f64) -> i64 {
        let square = |x: f64| x * x;
        let worsening = |before: f64, after: f64| square(after - self.ideal) - square(before - self.ideal);
        let (_, changes) = self.changes(candidate);
        let mut loss = 0.0;
        for (index, change) in changes.iter().enumerate() {
            let tokens = self.token_counts[change.node];
            loss += worsening(change.before, change.after) / square(tokens);
            if changes[..index].iter().all(|earlier| earlier.node != change.node) {
                let of_node = changes.iter().filter(|other| other.node == change.node);
                let (share, shift) = (self.shares[change.node], of_node.map(|other| other.after - other.before));
                let weight = if index == 0 { weight } else { 1.0 };
                loss += weight * worsening(share / tokens, (share + shift.sum::<f64>()) / tokens);
            }
        }
        (-loss / square(self.ideal) * 1e15) as i64
    }

    fn insert(&mut self, candidate: Point) {
        let (slot, changes) = self.changes(candidate);
        for change in changes {
            self.shares[change.node] += change.after - change.before;
        }
        self.points.insert(slot, candidate);
    }
}
