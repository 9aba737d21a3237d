//! The coordinator's side of a request: choosing replicas, counting their replies, and putting answers together.

mod auth;
mod batch;
mod counter;
mod execute;
mod latency;
mod paxos;
mod planning;
mod query;
mod read;
mod replicas;
mod scan;
mod tally;
mod write;

pub(super) use batch::ReplayBatch;
pub(super) use counter::LeadCounter;
pub(super) use execute::Execute;
pub(super) use latency::ReadLatency;
pub use query::{Answer, Query, Response};
pub use replicas::ReplicaPlan;
pub use tally::Tally;
