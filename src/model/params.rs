//! Table options.

use std::collections::BTreeMap;
use std::fmt;
use std::hash::{Hash, Hasher};

use super::Span;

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
    pub memtable_flush_period_in_ms: u32,
    /// The entries of the `compression` map, already validated. Empty means the default, LZ4 in 16 KiB chunks.
    pub compression: BTreeMap<String, String>,
    /// Options without behaviour here that were set, each as DESCRIBE prints it.
    pub kept: BTreeMap<String, String>,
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
            memtable_flush_period_in_ms: 0,
            compression: BTreeMap::new(),
            kept: BTreeMap::new(),
        }
    }
}

impl Hash for TableParams {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.bloom_filter_fp_chance.to_bits(), &self.compaction, &self.compression, &self.kept).hash(state);
        (self.gc_grace_seconds, self.default_time_to_live, self.memtable_flush_period_in_ms).hash(state);
        (self.blocking_read_repair, self.speculative_retry.to_string()).hash(state);
    }
}

#[derive(Clone, Debug, Default, PartialEq, Hash)]
pub struct CompactionParams {
    pub class: CompactionClass,
    /// The other entries of the `compaction` map, already validated.
    pub options: BTreeMap<String, String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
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

impl fmt::Display for SpeculativeRetry {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::Never => f.write_str("NEVER"),
            Self::Always => f.write_str("ALWAYS"),
            Self::Fixed(span) => write!(f, "{}ms", span.0 / 1000),
            Self::Percentile(percent) => write!(f, "{percent}p"),
            Self::Min(percent, span) => write!(f, "MIN({percent}p,{}ms)", span.0 / 1000),
            Self::Max(percent, span) => write!(f, "MAX({percent}p,{}ms)", span.0 / 1000),
        }
    }
}
