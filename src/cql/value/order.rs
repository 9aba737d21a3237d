//! The one definition of each type's order: an encoding whose bytes sort as the values do.
//!
//! No encoding is a prefix of another, so they can be joined into clustering keys, and inverted for DESC.

use std::cmp::Ordering;

use smallvec::SmallVec;

use super::{Decimal, Number, Value, fixed, integer, part_type, parts, temporal};
use crate::model::{Bytes, Type};

/// A run of encoded values.
#[derive(Clone, Default)]
pub struct Order(SmallVec<[u8; 64]>);

// An encoding opens with one of these. Neither they nor their inverses are 0xFF, which storage keeps for bounds.
const NULL: u8 = 0x10;
const EMPTY: u8 = 0x20;
const PRESENT: u8 = 0x40;

pub fn order(ty: &Type, value: &Value) -> Bytes {
    let mut order = Order::default();
    order.push(ty, value.as_ref(), false);
    order.finish()
}

/// Null is less than every value.
pub fn compare(ty: &Type, left: &Value, right: &Value) -> Ordering {
    let (mut ours, mut theirs) = (Order::default(), Order::default());
    ours.push(ty, left.as_ref(), false);
    theirs.push(ty, right.as_ref(), false);
    ours.0[..].cmp(&theirs.0[..])
}

impl Order {
    pub fn finish(&self) -> Bytes {
        Bytes::new(&self.0)
    }

    pub fn push(&mut self, ty: &Type, value: Option<&Bytes>, descending: bool) {
        let start = self.0.len();
        match value {
            None => self.put(&[NULL]),
            Some(bytes) if bytes.is_empty() => self.put(&[EMPTY]),
            Some(bytes) => {
                self.put(&[PRESENT]);
                self.content(ty.bare(), bytes);
            }
        }
        if descending {
            self.invert(start);
        }
    }

    fn put(&mut self, bytes: &[u8]) {
        self.0.extend_from_slice(bytes);
    }

    fn invert(&mut self, start: usize) {
        self.0[start..].iter_mut().for_each(|byte| *byte = !*byte);
    }

    fn signed(&mut self, value: i64, width: usize) {
        self.put(&(value ^ 1 << (width * 8 - 1)).to_be_bytes()[8 - width..]);
    }

    fn content(&mut self, ty: &Type, bytes: &Bytes) {
        match ty {
            Type::Boolean => self.put(&[u8::from(bytes[0] != 0)]),
            Type::Tinyint | Type::Smallint | Type::Int => self.signed(integer(bytes), 4),
            Type::Bigint | Type::Counter | Type::Timestamp | Type::Time => self.signed(integer(bytes), 8),
            Type::Date => self.put(&fixed::<4>(bytes)),
            Type::Float | Type::Double => {
                let value = Number::read(ty, bytes).to_f64();
                let bits = if value.is_nan() { i64::MAX } else { value.to_bits() as i64 };
                self.signed(if bits < 0 { bits ^ i64::MAX } else { bits }, 8);
            }
            Type::Varint | Type::Decimal => self.decimal(&Decimal::read(ty, bytes)),
            Type::Uuid | Type::Timeuuid => {
                let bits = u128::from_be_bytes(fixed(bytes));
                let (high, low, version) = ((bits >> 64) as u64, bits as u64, (bits >> 76) as u8 & 0xf);
                self.put(&[version]);
                self.put(&(if version == 1 { temporal::uuid_ticks(bytes) } else { high }).to_be_bytes());
                // A timeuuid's last bytes compare as signed.
                self.put(&(if matches!(ty, Type::Timeuuid) { low ^ 0x8080_8080_8080_8080 } else { low }).to_be_bytes());
            }
            Type::Ascii | Type::Text | Type::Blob | Type::Inet | Type::Duration => {
                for run in bytes.split_inclusive(|&byte| byte == 0) {
                    self.put(run);
                    self.put(if run.ends_with(&[0]) { &[0xFF] } else { &[] });
                }
                self.put(&[0, 0]);
            }
            _ => {
                let parts = parts(ty, bytes);
                // Null fields at the end do not count, so that a key outlives ALTER TYPE ADD.
                let length = parts.iter().rposition(Option::is_some).map_or(0, |last| last + 1);
                for (index, part) in parts[..length].iter().enumerate() {
                    self.push(part_type(ty, index).unwrap_or(&Type::Blob), part.as_ref(), false);
                }
                self.put(&[0]);
            }
        }
    }

    /// Sign, then the position of the first digit, then the digits without trailing zeros.
    fn decimal(&mut self, decimal: &Decimal) {
        let digits = decimal.digits();
        if digits == "0" {
            return self.put(&[1]);
        }
        self.put(&[if decimal.is_negative() { 0 } else { 2 }]);
        let start = self.0.len();
        self.signed(digits.len() as i64 - i64::from(decimal.scale), 5);
        self.put(digits.trim_end_matches('0').as_bytes());
        self.put(&[0]);
        if decimal.is_negative() {
            self.invert(start);
        }
    }
}
