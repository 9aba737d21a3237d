//! The coordinator's side of a request: choosing replicas, counting their replies, and putting answers together.

mod auth;
mod batch;
mod counter;
mod execute;
mod latency;
mod paxos;
mod read;
mod scan;
mod tally;
mod write;

pub(super) use batch::ReplayBatch;
pub(super) use counter::LeadCounter;
pub(super) use execute::Execute;
pub use execute::{Answer, Query, Response};
pub(super) use latency::ReadLatency;
pub use tally::{ReplicaPlan, Tally};
