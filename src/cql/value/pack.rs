//! Collections, tuples, user types and vectors as runs of bytes.

use super::{Value, compare, duration, fixed, order};
use crate::model::{Bytes, Type};

/// The type of the part at `index`, where a map's parts are its keys and values in turn.
pub fn part_type(ty: &Type, index: usize) -> Option<&Type> {
    match ty.bare() {
        Type::List(element) | Type::Set(element) | Type::Vector(element, _) => Some(element),
        Type::Map(key, value) => Some(if index.is_multiple_of(2) { key } else { value }),
        Type::Tuple(fields) => fields.get(index),
        Type::User(user) => user.fields.get(index).map(|(_, field)| field),
        _ => None,
    }
}

/// How many parts make one element of a collection.
pub fn stride(ty: &Type) -> usize {
    1 + usize::from(matches!(ty.bare(), Type::Map(..)))
}

/// How many bytes an element of a vector takes, for the types that are stored without a length.
fn fixed_length(ty: &Type) -> Option<usize> {
    match ty {
        Type::Boolean => Some(1),
        Type::Int | Type::Float => Some(4),
        Type::Bigint | Type::Double | Type::Timestamp => Some(8),
        Type::Uuid | Type::Timeuuid => Some(16),
        _ => None,
    }
}

/// Takes a value apart. Fields that a tuple or user type leaves out come back as nulls.
pub fn parts(ty: &Type, bytes: &Bytes) -> Vec<Value> {
    let mut parts = Vec::new();
    let mut rest = bytes.get(if ty.is_collection() { 4 } else { 0 }..).unwrap_or_default();
    while !rest.is_empty() && part_type(ty, parts.len()).is_some() {
        let length = if let Type::Vector(element, _) = ty {
            Some(fixed_length(element).unwrap_or_else(|| duration::read_vint(&mut rest) as u32 as usize))
        } else {
            let length = i32::from_be_bytes(fixed(rest));
            rest = rest.get(4..).unwrap_or_default();
            usize::try_from(length).ok()
        };
        let start = bytes.len() - rest.len();
        let length = length.map(|length| length.min(rest.len()));
        parts.push(length.map(|length| bytes.slice(start..start + length)));
        rest = &rest[length.unwrap_or(0)..];
    }
    match ty.bare() {
        Type::Tuple(fields) => parts.resize(fields.len(), None),
        Type::User(user) => parts.resize(user.fields.len(), None),
        Type::Map(..) => parts.truncate(parts.len() & !1),
        _ => {}
    }
    parts
}

/// Puts a value together. A set or map is sorted, and loses its duplicates.
pub fn pack(ty: &Type, mut parts: Vec<Value>) -> Bytes {
    let mut bytes = Vec::new();
    let stride = stride(ty);
    if let Type::Set(key) | Type::Map(key, _) = ty.bare() {
        let keys = parts.iter().step_by(stride);
        if !keys.is_sorted_by(|a, b| compare(key, a, b).is_lt()) {
            parts = sorted_entries(key, &parts, stride);
        }
    }
    if ty.is_collection() {
        bytes.extend(((parts.len() / stride) as u32).to_be_bytes());
    }
    for part in &parts {
        let content = part.as_deref().unwrap_or_default();
        match ty {
            Type::Vector(element, _) if fixed_length(element).is_some() => {}
            Type::Vector(..) => duration::write_vint(content.len() as u64, &mut bytes),
            _ => bytes.extend(part.as_ref().map_or(-1, |part| part.len() as i32).to_be_bytes()),
        }
        bytes.extend_from_slice(content);
    }
    bytes.into()
}

/// Of equal keys the first spelling stays, with the last value.
fn sorted_entries(key: &Type, parts: &[Value], stride: usize) -> Vec<Value> {
    let keys: Vec<Bytes> = parts.iter().step_by(stride).map(|part| order(key, part)).collect();
    let positions = crate::cql::sorted_positions(&keys);
    let mut sorted = Vec::with_capacity(parts.len());
    for equal in positions.chunk_by(|&a, &b| keys[a] == keys[b]) {
        sorted.push(parts[equal[0] * stride].clone());
        if stride == 2 {
            sorted.push(parts[equal[equal.len() - 1] * 2 + 1].clone());
        }
    }
    sorted
}
