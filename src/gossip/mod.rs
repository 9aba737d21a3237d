//! How a node learns who is in the cluster and forms its own opinion of who is up.
//!
//! Once a second a node bumps its heartbeat and sends a SYN, listing the newest version that it has of every endpoint,
//! to a random peer. The ACK returns what the peer has newer and asks for what it lacks; the ACK2 supplies that. Each
//! newer heartbeat, from whichever peer, is an arrival for the phi accrual detector. UP and DOWN are never gossiped:
//! a node is marked down when its phi passes the threshold, and up only once it answers an echo.

mod detector;
mod exchange;
mod gossiper;
mod state;

pub use detector::ArrivalWindow;
pub use exchange::Gossip;
pub use gossiper::{Change, GOSSIP_INTERVAL, Gossiper, RING_DELAY};
pub use state::{Digest, Identity, States, Status, Versioned};
