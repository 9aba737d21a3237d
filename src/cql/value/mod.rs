//! Values are bytes, serialized as the native protocol does. These modules read, write, order and print them.
//!
//! Readers are total: bytes that do not fit their type, as two conflicting ALTERs could leave, give a wrong value and
//! never a panic.

mod duration;
mod json;
mod key;
mod literal;
mod number;
mod order;
mod pack;
mod print;
pub mod temporal;

pub use duration::Duration;
pub use json::{from_json, json_object, members, to_json};
pub use key::*;
pub use literal::{from_text, validate};
pub use number::{Decimal, Number, integer};
pub use order::{Order, compare, order};
pub use pack::{pack, part_type, parts, stride};
pub use print::{display, hex, plain_text, rounded};

use crate::model::Bytes;

/// A value or null.
pub type Value = Option<Bytes>;

pub fn length(value: &Value) -> usize {
    value.as_ref().map_or(0, Bytes::len)
}

/// The first bytes of a value, or zeros if it is too short.
pub fn fixed<const N: usize>(bytes: &[u8]) -> [u8; N] {
    bytes.first_chunk().copied().unwrap_or([0; N])
}
