//! The storage engine and the reconciliation rules, through their public interface.
#![allow(clippy::unwrap_used)]

mod compaction;
mod durability;
mod fixture;
mod oracle;
mod random;
mod reads;
