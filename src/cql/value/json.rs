//! Values to and from JSON. Numbers stay text until their type is known, so that none loses digits.
//!
//! `serde_json` does the reading and the quoting. Objects and arrays are joined here, with Cassandra's spacing.

use std::collections::BTreeMap;

use serde_json::value::RawValue;

use super::{Number, Value, from_text, integer, pack, part_type, parts, plain_text, temporal};
use crate::cql::limits::{Budget, VALUE_OVERHEAD};
use crate::cql::{bail, ensure, invalid, joined};
use crate::model::{Result, Type};

fn string(text: &str) -> String {
    serde_json::to_string(text).unwrap_or_default()
}

/// Joins names and JSON values. A name that is not lower case carries its own quotes.
pub fn json_object(entries: &mut dyn Iterator<Item = (&str, String)>) -> String {
    let key = |name: &str| if name == name.to_lowercase() { string(name) } else { string(&format!("\"{name}\"")) };
    format!("{{{}}}", joined(entries.map(|(name, json)| format!("{}: {json}", key(name)))))
}

pub fn to_json(ty: &Type, value: &Value) -> String {
    let Some(bytes) = value else { return "null".into() };
    let ty = ty.bare();
    if part_type(ty, 0).is_some() {
        let json = |(index, part)| to_json(part_type(ty, index).unwrap_or(ty), part);
        let texts: Vec<String> = parts(ty, bytes).iter().enumerate().map(json).collect();
        return match ty {
            Type::User(user) => json_object(&mut user.fields.iter().map(|(name, _)| &**name).zip(texts)),
            Type::Map(..) => {
                let key = |key: &String| if key.starts_with('"') { key.clone() } else { string(key) };
                format!("{{{}}}", joined(texts.chunks(2).map(|entry| format!("{}: {}", key(&entry[0]), entry[1]))))
            }
            _ => format!("[{}]", texts.join(", ")),
        };
    }
    let text = plain_text(ty, bytes);
    match ty {
        Type::Blob => format!("\"0x{text}\""),
        _ if bytes.is_empty() => "\"\"".into(),
        Type::Timestamp => string(&temporal::timestamp_text(integer(bytes), ' ', "Z")),
        Type::Float | Type::Double if !Number::read(ty, bytes).to_f64().is_finite() => "null".into(),
        _ if *ty == Type::Boolean || Number::shape(ty).is_some() => text,
        _ => string(&text),
    }
}

pub fn from_json(ty: &Type, json: &str, budget: &mut Budget) -> Result<Value> {
    budget.spend(VALUE_OVERHEAD + json.len())?;
    let unreadable = |error| invalid!("Could not decode JSON string '{json}': {error}");
    let json = serde_json::from_str::<&RawValue>(json).map_err(unreadable)?.get();
    if json == "null" {
        return Ok(None);
    }
    let ty = ty.bare();
    let text =
        if json.starts_with('"') { Some(serde_json::from_str::<String>(json).map_err(unreadable)?) } else { None };
    if part_type(ty, 0).is_some() {
        // A string may hold the JSON of a collection, as the keys of a map have to.
        return compound(ty, text.as_deref().unwrap_or(json), budget).map(|parts| Some(pack(ty, parts)));
    }
    let is_number = json.starts_with(|c: char| c == '-' || c.is_ascii_digit());
    let bytes = match (ty, &text) {
        (Type::Blob, Some(text)) => match text.strip_prefix("0x") {
            Some(digits) => from_text(ty, digits),
            None => bail!("String representation of blob is missing 0x prefix: {text}"),
        },
        (_, Some(text)) => from_text(ty, text),
        (Type::Boolean, None) if matches!(json, "true" | "false") => from_text(ty, json),
        (_, None) if is_number && (*ty == Type::Timestamp || Number::shape(ty).is_some()) => from_text(ty, json),
        _ => bail!("Expected a value of type {ty}, but got {json}"),
    };
    bytes.map(Some)
}

/// The members of a JSON object by CQL name: folded to lower case, unless they carry their own quotes.
pub fn members(json: &str) -> serde_json::Result<Vec<(String, &str)>> {
    let name = |key: &str| match key.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
        Some(exact) => exact.to_string(),
        None => key.to_lowercase(),
    };
    let object: BTreeMap<String, &RawValue> = serde_json::from_str(json)?;
    Ok(object.into_iter().map(|(key, value)| (name(&key), value.get())).collect())
}

fn compound(ty: &Type, json: &str, budget: &mut Budget) -> Result<Vec<Value>> {
    let mismatch = |_| invalid!("Expected a value of type {ty}, but got {json}");
    let mut parts = Vec::new();
    match ty {
        Type::User(user) => {
            budget.spend(user.fields.len() * VALUE_OVERHEAD)?;
            parts.resize(user.fields.len(), None);
            for (name, member) in members(json).map_err(mismatch)? {
                let Some(index) = user.fields.iter().position(|(field, _)| **field == name) else {
                    bail!("Unknown field '{name}' in value of user defined type {}", user.name)
                };
                parts[index] = from_json(&user.fields[index].1, member, budget)?;
            }
        }
        Type::Map(key, value) => {
            for (name, member) in serde_json::from_str::<BTreeMap<String, &RawValue>>(json).map_err(mismatch)? {
                parts.extend([from_json(key, &string(&name), budget)?, from_json(value, member.get(), budget)?]);
            }
        }
        _ => {
            for element in serde_json::from_str::<Vec<&RawValue>>(json).map_err(mismatch)? {
                let Some(part) = part_type(ty, parts.len()) else { bail!("Tuple contains extra items: {json}") };
                parts.push(from_json(part, element.get(), budget)?);
            }
        }
    }
    match ty {
        Type::User(_) => {}
        Type::Tuple(fields) => ensure!(parts.len() == fields.len(), "Tuple is missing items: {json}"),
        _ if parts.contains(&None) => bail!("Invalid null element in {json}"),
        Type::Vector(_, dimension) => {
            ensure!(
                parts.len() == *dimension as usize,
                "List had incorrect size: expected {dimension} but given {}",
                parts.len()
            );
        }
        _ => {}
    }
    Ok(parts)
}
