//! The textbook comparison behind the hash lab: the same keys under modulo hashing and on a consistent-hash ring.
//!
//! This is not Cassandra's ring. Its hash is 32 bits of MD5, and a node's points are hashes of its name.

use crate::model::sorted_set;

/// The first four bytes of MD5, little-endian.
pub fn hash(text: &str) -> i32 {
    let [a, b, c, d, ..] = md5::compute(text).0;
    i32::from_le_bytes([a, b, c, d])
}

/// The name of a key, counted from zero.
pub fn key(index: u32) -> String {
    format!("server{}", 10_000 + index)
}

/// A way to give each hash to one of the nodes named `1`, `2` and so on. Owners are counted from zero.
#[derive(Clone, Debug, PartialEq)]
pub enum Scheme {
    Modulo(u32),
    /// Points in order, each with its owner. Never empty.
    Ring(Vec<(i32, u32)>),
}

impl Scheme {
    pub fn ring(nodes: u32, points: u32) -> Scheme {
        let of_node = |node: u32| (0..points).map(move |index| (hash(&format!("{}{index}", node + 1)), node));
        Scheme::Ring(sorted_set((0..nodes).flat_map(of_node).collect()))
    }

    pub fn owner(&self, hash: i32) -> u32 {
        match self {
            Scheme::Modulo(nodes) => hash.rem_euclid(*nodes as i32) as u32,
            Scheme::Ring(points) => points[points.partition_point(|&(point, _)| point < hash) % points.len()].1,
        }
    }

    /// How many of the hashes each node holds.
    pub fn loads(&self, nodes: u32, hashes: &[i32]) -> Vec<u32> {
        let mut loads = vec![0; nodes as usize];
        hashes.iter().for_each(|&hash| loads[self.owner(hash) as usize] += 1);
        loads
    }

    /// How many of the hashes had another owner under an earlier scheme.
    pub fn moved(&self, earlier: &Scheme, hashes: &[i32]) -> u32 {
        hashes.iter().filter(|&&hash| self.owner(hash) != earlier.owner(hash)).count() as u32
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_classic_set_up_gives_the_classic_figures() {
        let hashes: Vec<i32> = (0..10_000).map(|index| hash(&key(index))).collect();
        let (two, three) = (Scheme::ring(2, 8), Scheme::ring(3, 8));
        assert_eq!((key(0), key(9_999)), ("server10000".into(), "server19999".into()));
        assert_eq!(two.loads(2, &hashes), [5891, 4109]);
        assert_eq!(three.loads(3, &hashes), [4703, 2517, 2780]);
        assert_eq!([two.owner(hash("16580")), three.owner(hash("16580"))], [1, 1]);
        assert_eq!(three.moved(&two, &hashes), 2780);
        assert_eq!(Scheme::Modulo(3).moved(&Scheme::Modulo(2), &hashes), 6577);
    }
}
