//! Keyspaces and tables, as one node believes them to be.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::{Span, TableId};

#[derive(Clone, Debug, PartialEq, Eq)]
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

#[derive(Clone, Debug, PartialEq)]
pub struct Keyspace {
    pub name: Rc<str>,
    pub replication: Replication,
    pub durable_writes: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Table {
    pub id: TableId,
    pub keyspace: Rc<str>,
    pub name: Rc<str>,
    pub params: TableParams,
}

/// A table's options.
#[derive(Clone, Debug, PartialEq)]
pub struct TableParams {
    pub bloom_filter_fp_chance: f64,
    pub compaction: CompactionParams,
    pub gc_grace_seconds: u32,
    pub default_time_to_live: u32,
    /// `read_repair`: BLOCKING, or NONE.
    pub blocking_read_repair: bool,
    pub speculative_retry: SpeculativeRetry,
}

impl Default for TableParams {
    fn default() -> TableParams {
        TableParams {
            bloom_filter_fp_chance: 0.01,
            compaction: CompactionParams::default(),
            gc_grace_seconds: 864_000,
            default_time_to_live: 0,
            blocking_read_repair: true,
            speculative_retry: SpeculativeRetry::Percentile(99.0),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct CompactionParams {
    pub class: CompactionClass,
    /// The other entries of the `compaction` map, already validated.
    pub options: BTreeMap<String, String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum CompactionClass {
    #[default]
    SizeTiered,
    Leveled,
    TimeWindow,
    Unified,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SpeculativeRetry {
    Never,
    Always,
    Fixed(Span),
    Percentile(f64),
    /// `MIN(99p,50ms)`.
    Min(f64, Span),
    /// `MAX(99p,50ms)`.
    Max(f64, Span),
}
