//! The vocabulary that every layer shares: ids, clocks, tokens, schema, cells and errors.

mod cell;
mod consistency;
mod error;
mod id;
mod murmur3;
mod partition;
mod random;
mod read;
mod schema;
mod time;
mod token;

pub use cell::*;
pub use consistency::*;
pub use error::*;
pub use id::*;
pub use murmur3::*;
pub use partition::*;
pub use random::*;
pub use read::*;
pub use schema::*;
pub use time::*;
pub use token::*;

/// Immutable bytes: inline when short, shared when long, and sliced without a copy.
pub type Bytes = byteview::ByteView;
