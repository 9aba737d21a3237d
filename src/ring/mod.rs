//! Who holds which keys: partitioners, the token map, replication strategies and token allocation.

mod partitioner;

pub use partitioner::*;
