//! One server, as a state machine without I/O.
//!
//! A message, a timer, a client's query or an operator's command goes in; messages, timers and facts come out through
//! [`Host`], which a node can write to but not read. Its ring, its schema and its opinion of who is up are its own
//! beliefs. Whatever spans several events is an operation (`operation.rs`): a value with phases, which can be cloned
//! and can start other operations and await them.

mod admin;
mod ask;
mod config;
mod coordinator;
mod durability;
mod event;
mod hints;
mod host;
mod membership;
mod merkle;
mod message;
mod operation;
mod peers;
mod repair;
mod replica;
mod schema;
mod server;
mod snitch;
mod stream;
mod system;
mod task;

pub use admin::{Admin, Log};
pub use config::Config;
pub use coordinator::{Answer, Query, ReplicaPlan, Response, Tally};
pub use event::{NodeEvent, PaxosStep};
pub use host::{Attempt, Context, Host, Timer};
pub use membership::Join;
pub use merkle::MerkleTree;
pub use message::{Message, Reply, Request, Verb};
pub use operation::{Activity, Stage};
pub use repair::RepairOptions;
pub use server::{Node, Setup};
pub use stream::Session as StreamSession;
pub use system::{Drive, Proposal, SystemKeyspace};
pub use task::Task;
