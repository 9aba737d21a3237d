//! The world around the nodes: time, the network, machines and their faults, clients, and an operator.
//!
//! An [`Action`] changes the world and finishes some time later with an [`Outcome`]. Everything else that is public
//! takes `&World` and leaves no mark. The same seed and the same actions at the same times give the same run.

mod action;
mod blueprint;
mod client;
mod condition;
mod driver;
mod fact;
pub mod literal;
mod machine;
mod network;
mod operator;
mod provision;
mod queue;
mod quiet;
mod wire;
mod workload;
mod world;

pub use action::{Action, NewNode};
pub use blueprint::{Blueprint, Group, MAX_NODES};
pub use client::{Client, RetryPolicy, Settings};
pub use condition::{Belief, Comparison, Condition, Gauge};
pub use fact::{Event, Fact, Hop, Outcome, Party, Product, Sink};
pub use machine::{Halt, Machine};
pub use network::{Cut, LossRule, Network, NodeSet};
pub use workload::{Fill, Load, TrafficCounts, Workload};
pub use world::{Cargo, World};
