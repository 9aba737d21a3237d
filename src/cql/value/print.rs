//! Values as cqlsh prints them, and as the server does.

use std::fmt::Write;
use std::net::{Ipv4Addr, Ipv6Addr};

use uuid::Uuid;

use super::{Duration, Number, Value, fixed, integer, part_type, parts, stride, temporal};
use crate::cql::{StringLiteral, joined, sorted_positions};
use crate::model::{Bytes, Type};

pub fn hex(bytes: &[u8]) -> String {
    bytes.iter().fold(String::new(), |mut text, byte| {
        let _ = write!(text, "{byte:02x}");
        text
    })
}

/// A native value as the server spells it in casts, JSON and its tools. A blob has no `0x`.
pub fn plain_text(ty: &Type, bytes: &[u8]) -> String {
    match ty {
        _ if bytes.is_empty() => String::new(),
        Type::Text | Type::Ascii => String::from_utf8_lossy(bytes).into_owned(),
        Type::Boolean => (bytes[0] != 0).to_string(),
        Type::Uuid | Type::Timeuuid => Uuid::from_bytes(fixed(bytes)).to_string(),
        Type::Inet if bytes.len() == 4 => Ipv4Addr::from(fixed::<4>(bytes)).to_string(),
        Type::Inet => Ipv6Addr::from(fixed::<16>(bytes)).segments().map(|segment| format!("{segment:x}")).join(":"),
        Type::Timestamp => temporal::timestamp_text(integer(bytes), 'T', "Z"),
        Type::Date => temporal::date_text(temporal::millis(ty, bytes)),
        Type::Time => temporal::time_text(integer(bytes)),
        Type::Duration => Duration::read(bytes).to_string(),
        _ if Number::shape(ty).is_some() => Number::read(ty, bytes).to_string(),
        _ => hex(bytes),
    }
}

/// A cell as cqlsh prints it.
pub fn display(ty: &Type, bytes: &Bytes) -> String {
    shown(ty.bare(), bytes, "")
}

/// `quote` goes around the text-like values within a collection.
fn shown(ty: &Type, bytes: &Bytes, quote: &str) -> String {
    let quoted = |text: String| if quote.is_empty() { text } else { StringLiteral(&text).to_string() };
    match ty {
        Type::Text | Type::Ascii => quoted(escaped(plain_text(ty, bytes))),
        Type::Blob => format!("0x{}", hex(bytes)),
        _ if bytes.is_empty() => String::new(),
        Type::Boolean => (if bytes[0] == 0 { "False" } else { "True" }).into(),
        Type::Float | Type::Double => rounded(Number::read(ty, bytes).to_f64(), 5),
        Type::Timestamp if !temporal::is_printable(integer(bytes)) => quoted(integer(bytes).to_string()),
        Type::Date if !temporal::is_printable(temporal::millis(ty, bytes)) => {
            (temporal::millis(ty, bytes) / temporal::MILLIS_PER_DAY).to_string()
        }
        Type::Timestamp => quoted(temporal::timestamp_text(integer(bytes), ' ', "000+0000")),
        Type::Inet if bytes.len() == 16 => quoted(Ipv6Addr::from(fixed::<16>(bytes)).to_string()),
        Type::Inet => quoted(plain_text(ty, bytes)),
        _ if part_type(ty, 0).is_some() => compound(ty, &parts(ty, bytes)),
        _ => plain_text(ty, bytes),
    }
}

fn compound(ty: &Type, parts: &[Value]) -> String {
    let text = |(index, part): (usize, &Value)| match part_type(ty, index).zip(part.as_ref()) {
        Some((ty, bytes)) => shown(ty.bare(), bytes, "'"),
        None if matches!(ty, Type::User(_)) => "null".into(),
        None => "None".into(),
    };
    let texts: Vec<String> = parts.iter().enumerate().map(text).collect();
    match ty {
        Type::Tuple(_) => format!("({})", texts.join(", ")),
        Type::User(user) => {
            format!(
                "{{{}}}",
                joined(
                    user.fields
                        .iter()
                        .zip(&texts)
                        .map(|((name, _), text)| format!("{}: {text}", escaped(name.to_string())))
                )
            )
        }
        Type::Set(key) | Type::Map(key, _) => {
            let entries: Vec<&[String]> = texts.chunks(stride(ty)).collect();
            // cqlsh sorts again, and Python orders these types unlike Cassandra.
            let python_order = |(index, entry): (usize, &&[String])| match **key {
                Type::Uuid | Type::Timeuuid | Type::Inet => Bytes::from(entry[0].as_str()),
                _ => (index as u32).to_be_bytes().into(),
            };
            let keys: Vec<Bytes> = entries.iter().enumerate().map(python_order).collect();
            format!("{{{}}}", joined(sorted_positions(&keys).into_iter().map(|index| entries[index].join(": "))))
        }
        _ => format!("[{}]", texts.join(", ")),
    }
}

/// With control characters spelled out, so that text cannot break the table or drive a terminal.
fn escaped(text: String) -> String {
    let is_special = |c: char| matches!(c, '\0'..='\x1f' | '\x7f'..='\u{a0}' | '\\');
    if !text.contains(is_special) {
        return text;
    }
    let mut spelled = String::new();
    for c in text.chars() {
        match c {
            '\n' | '\r' | '\t' | '\\' => spelled.extend(c.escape_default()),
            _ if is_special(c) => spelled.extend(["\\x", &hex(&[c as u8])]),
            _ => spelled.push(c),
        }
    }
    spelled
}

/// C's `%g` with so many digits, or with so many places after the point where that needs no exponent.
pub fn rounded(value: f64, precision: i32) -> String {
    if !value.is_finite() {
        return Number::Double(value).to_string();
    }
    let magnitude = if value.abs() > f64::EPSILON { libm::log10(value.abs()) as i32 } else { i32::MIN };
    let digits = if (-4..precision).contains(&magnitude) { precision + 1 + magnitude } else { precision }.max(1);
    let scientific = format!("{value:.*e}", digits as usize - 1);
    let (mantissa, exponent) = scientific.split_once('e').unwrap_or_default();
    let exponent: i32 = exponent.parse().unwrap_or(0);
    let trimmed = |number: &str| {
        (if number.contains('.') { number.trim_end_matches('0').trim_end_matches('.') } else { number }).to_string()
    };
    if (-4..digits).contains(&exponent) {
        trimmed(&format!("{value:.*}", (digits - 1 - exponent) as usize))
    } else {
        format!("{}e{exponent:+03}", trimmed(mantissa))
    }
}
