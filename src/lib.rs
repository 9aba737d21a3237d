//! A Cassandra 5.0-style cluster in a deterministic simulation.
//!
//! The modules are layers, and each imports only from those before it: `model`, `ring`, `storage`, `gossip`, `cql`,
//! `node`, `sim`, `check`, `shell`, `session`, `view`, `ui`. `docs/architecture.md` is the tour.

pub mod check;
pub mod cql;
pub mod gossip;
pub mod model;
pub mod node;
pub mod ring;
pub mod session;
pub mod shell;
pub mod sim;
pub mod storage;
#[macro_use]
pub mod view;

#[cfg(target_arch = "wasm32")]
pub mod ui;
