//! The hash lab: the same keys under modulo hashing and on a ring, and what the last change moved.

use std::rc::Rc;

use super::shape::Colour;
use crate::ring::lab::{Scheme, hash, key};

/// How many keys are drawn. The figures count them all.
const DRAWN: usize = 160;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dials {
    pub nodes: u32,
    /// For each node.
    pub points: u32,
    pub keys: u32,
}

impl Dials {
    pub const CLASSIC: Dials = Dials { nodes: 2, points: 8, keys: 10_000 };
    pub const LEAST: Dials = Dials { nodes: 1, points: 1, keys: 100 };
    pub const MOST: Dials = Dials { nodes: Colour::HUES as u32, points: 256, keys: 100_000 };

    fn schemes(self) -> [Scheme; 2] {
        [Scheme::Modulo(self.nodes), Scheme::ring(self.nodes, self.points)]
    }
}

/// Under one way of hashing.
#[derive(Clone, Debug, PartialEq)]
pub struct Side {
    /// For each node, how many keys it holds.
    pub loads: Vec<u32>,
    /// How many keys the last change gave another owner.
    pub moved: u32,
    /// The fullest node's load over the average.
    pub spread: f64,
    pub dots: Vec<Dot>,
    /// Each point's place among the hashes, from 0 to 1, and its node. Modulo has none.
    pub points: Vec<(f32, u32)>,
    /// The owner of the key that is looked up.
    pub owner: u32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Dot {
    pub place: f32,
    pub owner: u32,
    pub moved: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Lab {
    pub dials: Dials,
    /// The setting that moves are counted from.
    pub earlier: Dials,
    /// The key that is looked up, its hash and its place.
    pub sought: (String, i32, f32),
    /// Modulo, then the ring.
    pub sides: [Side; 2],
    hashes: Rc<Vec<i32>>,
}

fn place(hash: i32) -> f32 {
    hash as f32 / 4_294_967_296.0 + 0.5
}

impl Lab {
    pub fn new(dials: Dials, earlier: Dials) -> Lab {
        Lab::compute(dials, earlier, "16580".into(), Rc::default())
    }

    /// With other dials. A change in the number of keys moves none, so the last move is counted again.
    pub fn turned(&self, dials: Dials) -> Lab {
        let is_same_ring = (dials.nodes, dials.points) == (self.dials.nodes, self.dials.points);
        let earlier = if is_same_ring { self.earlier } else { self.dials };
        Lab::compute(dials, earlier, self.sought.0.clone(), self.hashes.clone())
    }

    pub fn seeking(&self, key: String) -> Lab {
        Lab::compute(self.dials, self.earlier, key, self.hashes.clone())
    }

    fn compute(dials: Dials, earlier: Dials, sought: String, mut hashes: Rc<Vec<i32>>) -> Lab {
        if hashes.len() != dials.keys as usize {
            hashes = Rc::new((0..dials.keys).map(|index| hash(&key(index))).collect());
        }
        let (now, before, sought_hash) = (dials.schemes(), earlier.schemes(), hash(&sought));
        let sides = [0, 1].map(|side| {
            let (now, before) = (&now[side], &before[side]);
            let loads = now.loads(dials.nodes, &hashes);
            let dot = |&hash: &i32| {
                let owner = now.owner(hash);
                Dot { place: place(hash), owner, moved: owner != before.owner(hash) }
            };
            let points = if let Scheme::Ring(points) = now { &points[..] } else { &[] };
            Side {
                moved: now.moved(before, &hashes),
                spread: f64::from(loads.iter().max().map_or(0, |most| most * dials.nodes)) / f64::from(dials.keys),
                loads,
                dots: hashes.iter().take(DRAWN).map(dot).collect(),
                points: points.iter().map(|&(point, node)| (place(point), node)).collect(),
                owner: now.owner(sought_hash),
            }
        });
        Lab { dials, earlier, sought: (sought, sought_hash, place(sought_hash)), sides, hashes }
    }

    /// What the moves are counted from, if anything has changed yet.
    pub fn change(&self) -> Option<String> {
        let (from, to) = (self.earlier, self.dials);
        if from.nodes != to.nodes {
            Some(t!("Nodes: from {from} to {to}. The circled keys have moved.", from = from.nodes, to = to.nodes))
        } else if from.points != to.points {
            Some(t!(
                "Points a node: from {from} to {to}. The circled keys have moved.",
                from = from.points,
                to = to.points
            ))
        } else {
            None
        }
    }
}

/// `6,577`.
pub fn grouped(number: u32) -> String {
    if number < 1000 { number.to_string() } else { format!("{},{:03}", grouped(number / 1000), number % 1000) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_opens_on_the_classic_set_up_and_removing_a_node_restores_it() {
        let two = Lab::new(Dials::CLASSIC, Dials::CLASSIC);
        let three = two.turned(Dials { nodes: 3, ..two.dials });
        let back = three.turned(two.dials);
        let ring = |lab: &Lab| (lab.sides[1].loads.clone(), lab.sides[1].owner + 1);
        assert_eq!((ring(&two), ring(&back)), ((vec![5891, 4109], 2), (vec![5891, 4109], 2)));
        assert_eq!(ring(&three), (vec![4703, 2517, 2780], 2));
        assert_eq!(three.sides.each_ref().map(|side| grouped(side.moved)), ["6,577", "2,780"]);
        assert!(three.sides[1].dots.iter().all(|dot| dot.moved == (dot.owner == 2)));
        assert_eq!(three.turned(Dials { keys: 100, ..three.dials }).earlier.nodes, 2);
    }
}
