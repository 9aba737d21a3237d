//! The vocabulary that every layer shares: ids, clocks, tokens, schema, cells and errors.

mod cell;
mod consistency;
mod counter;
mod credentials;
mod error;
mod id;
mod keyspace;
mod merge;
mod murmur3;
mod params;
mod partition;
mod purge;
mod random;
mod read;
mod schema;
mod sort;
mod table;
mod time;
mod token;
mod tree;
mod types;

pub use cell::*;
pub use consistency::*;
pub use counter::*;
pub use credentials::*;
pub use error::*;
pub use id::*;
pub use keyspace::*;
pub use merge::*;
pub use murmur3::*;
pub use params::*;
pub use partition::*;
pub use purge::*;
pub use random::*;
pub use read::*;
pub use schema::*;
pub use sort::*;
pub use table::*;
pub use time::*;
pub use token::*;
pub use tree::Tree;
pub use types::*;

/// Immutable bytes: inline when short, shared when long, and sliced without a copy.
pub type Bytes = byteview::ByteView;
