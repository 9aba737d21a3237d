//! The Repair panel: two replicas' Merkle trees, side by side, as a repair compared them.

use std::rc::Rc;

use super::words::{self, percent, sentences};
use crate::model::{NodeId, Time, TokenRange, sort_by};
use crate::node::{Activity, MerkleTree, NodeEvent};
use crate::sim::{Event, Fact, World};

/// The deepest level that is drawn, which has 32 hashes.
const MAX_DEPTH: u32 = 5;
const MAX_KEPT: usize = 48;

/// The top of two trees over one range. Whole trees can be large, so no more is kept.
#[derive(Clone, Debug, PartialEq)]
pub struct Comparison {
    pub time: Time,
    pub pair: [NodeId; 2],
    /// How many ranges were found to differ, in all the trees of the pair.
    pub differing: usize,
    /// How much of the ring those are.
    share: f64,
    table: Rc<str>,
    /// The range and depth of the trees that were kept, and how many each node had.
    drawn: (TokenRange, u32, usize),
    /// From the root down: the first digits of both hashes, and whether the whole hashes are the same.
    pub levels: Vec<Vec<([u16; 2], bool)>>,
}

#[derive(Clone, Debug, Default)]
pub struct Comparisons(Vec<Rc<Comparison>>);

#[derive(Clone, Debug, PartialEq)]
pub struct Trees {
    /// What is under way.
    pub lead: String,
    /// The most telling come last: those that found a difference, and among equals the deepest.
    pub comparisons: Vec<Rc<Comparison>>,
    pub shown: usize,
}

impl Comparison {
    pub fn of(fact: &Fact, world: &World) -> Option<Comparison> {
        let Event::Node(_, NodeEvent::TreesCompared { table, pair, trees, differing }) = &fact.event else {
            return None;
        };
        let pairs = trees[0].iter().zip(trees[1].iter());
        let depth = |(one, other): &(&MerkleTree, &MerkleTree)| one.depth().min(other.depth());
        let (one, other) = pairs.max_by_key(|both| (both.0.level(0) != both.1.level(0), depth(both)))?;
        let level = |depth| {
            let hashes = one.level(depth).iter().zip(other.level(depth));
            hashes.map(|(a, b)| ([*a as u16, *b as u16], a == b)).collect()
        };
        let share = differing.iter().map(|range| world.ring().partitioner().size(*range)).sum();
        let depth = depth(&(one, other));
        Some(Comparison {
            time: fact.time,
            pair: *pair,
            differing: differing.len(),
            share,
            table: world.schema().table_by_id(*table).map_or("?".into(), |table| table.name.clone()),
            drawn: (one.range, depth, trees[0].len()),
            levels: (0..=depth.min(MAX_DEPTH)).map(level).collect(),
        })
    }

    pub fn summary(&self) -> String {
        let (range, depth, trees) = self.drawn;
        let found = match self.differing {
            0 => t!("The roots match, so nothing is streamed.").into(),
            n => plural!(
                "{n} range differs, {share} of the ring. Only that is streamed, both ways.",
                "{n} ranges differ, {share} of the ring. Only those are streamed, both ways.",
                n,
                share = percent(self.share)
            ),
        };
        let drawn = plural!(
            "This is the tree of {table} for tokens {start} to {end}.",
            "This is one of their {n} trees of {table}, for tokens {start} to {end}.",
            n = trees,
            table = self.table,
            start = words::token(range.start),
            end = words::token(range.end)
        );
        let cut = (depth > MAX_DEPTH).then(|| t!("Its {n} lower levels are not drawn.", n = depth - MAX_DEPTH));
        sentences([found, drawn, cut.unwrap_or_default()])
    }
}

impl Comparisons {
    /// Those that found nothing are the first to be forgotten.
    pub fn add(&mut self, comparison: Comparison) {
        if self.0.len() == MAX_KEPT {
            self.0.remove(self.0[..MAX_KEPT * 3 / 4].iter().position(|old| old.differing == 0).unwrap_or(0));
        }
        self.0.push(Rc::new(comparison));
    }

    pub fn fork(&mut self, time: Time) {
        self.0.retain(|comparison| comparison.time <= time);
    }

    /// Unless the visitor chose one, it shows the most telling.
    pub fn trees(&self, world: &World, chosen: Option<(Time, [NodeId; 2])>) -> Trees {
        let mut comparisons: Vec<_> =
            self.0.iter().filter(|comparison| comparison.time <= world.time()).cloned().collect();
        sort_by(&mut comparisons, |a, b| (a.differing > 0, a.levels.len()).cmp(&(b.differing > 0, b.levels.len())));
        let shown = comparisons.iter().rposition(|one| chosen == Some((one.time, one.pair)));
        let doing = |wanted: Activity| -> Vec<NodeId> {
            let nodes = world.nodes().filter(|node| node.activities().any(|(activity, _)| activity == wanted));
            nodes.map(|node| node.id()).collect()
        };
        let lead = match (&doing(Activity::Repairing)[..], &doing(Activity::Validating)[..]) {
            ([], []) => t!("A repair has each replica hash its data into a tree, and compares the trees.").into(),
            (repairing, []) => t!("A repair is under way on {nodes}.", nodes = words::nodes(repairing)),
            (_, hashing) => t!("Trees are being built on {nodes}.", nodes = words::nodes(hashing)),
        };
        Trees { lead, shown: shown.unwrap_or(comparisons.len().saturating_sub(1)), comparisons }
    }
}
