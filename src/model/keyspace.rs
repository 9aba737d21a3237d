//! Keyspaces and their replication.

use std::rc::Rc;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Replication {
    /// Each node keeps its own copy, as `system` does.
    Local,
    Simple(u16),
    /// Factors by datacenter, sorted by name.
    NetworkTopology(Vec<(Rc<str>, u16)>),
}

impl Replication {
    /// The factor summed over datacenters.
    pub fn factor(&self) -> u16 {
        match self {
            Self::Local => 1,
            Self::Simple(factor) => *factor,
            Self::NetworkTopology(factors) => factors.iter().fold(0, |sum, (_, factor)| sum.saturating_add(*factor)),
        }
    }

    /// The factor in one datacenter. A strategy that ignores datacenters gives its whole factor.
    pub fn factor_in(&self, datacenter: &str) -> u16 {
        match self {
            Self::NetworkTopology(factors) => {
                factors.iter().find(|(name, _)| **name == *datacenter).map_or(0, |(_, factor)| *factor)
            }
            _ => self.factor(),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Hash)]
pub struct Keyspace {
    pub name: Rc<str>,
    pub replication: Replication,
    pub durable_writes: bool,
}
