//! Values of the native types from their text, with Cassandra's complaints.

use std::net::IpAddr;

use uuid::Uuid;

use super::{Decimal, Duration, Number, temporal};
use crate::cql::limits::DIGITS;
use crate::cql::{bail, ensure, invalid};
use crate::model::{Bytes, Result, Type};

/// Reads a value without its quotes, and a blob without its `0x`.
pub fn from_text(ty: &Type, text: &str) -> Result<Bytes> {
    let unable = |what: &str| invalid!("Unable to make {what} from '{text}'");
    Ok(match ty {
        Type::Text => text.into(),
        Type::Ascii if text.is_ascii() => text.into(),
        Type::Ascii => bail!("Invalid ASCII character in string literal: {UNMAPPABLE}"),
        Type::Int => text.parse::<i32>().map_err(|_| unable("int"))?.to_be_bytes().into(),
        Type::Bigint | Type::Counter => text.parse::<i64>().map_err(|_| unable("long"))?.to_be_bytes().into(),
        Type::Smallint => text.parse::<i16>().map_err(|_| unable("short"))?.to_be_bytes().into(),
        Type::Tinyint => text.parse::<i8>().map_err(|_| unable("byte"))?.to_be_bytes().into(),
        Type::Float => Number::Float(text.parse().map_err(|_| unable("float"))?).write(ty)?,
        Type::Double => Number::Double(text.parse().map_err(|_| unable("double"))?).write(ty)?,
        // With room for a sign, a point and an exponent.
        Type::Varint | Type::Decimal if text.len() > DIGITS.most() + 20 => return Err(DIGITS.exceeded()),
        Type::Varint if text.contains(['.', 'e', 'E']) => return Err(unable("int")),
        Type::Varint => Number::Big(Decimal::parse(text).ok_or_else(|| unable("int"))?).write(ty)?,
        Type::Decimal => {
            Number::Big(Decimal::parse(text).ok_or_else(|| invalid!("unable to make BigDecimal from '{text}'"))?)
                .write(ty)?
        }
        Type::Boolean if text.eq_ignore_ascii_case("true") => [1].into(),
        Type::Boolean if text.eq_ignore_ascii_case("false") => [0].into(),
        Type::Boolean => return Err(unable("boolean")),
        Type::Uuid | Type::Timeuuid => {
            let uuid = Uuid::try_parse(text).map_err(|_| unable("UUID"))?;
            ensure!(*ty == Type::Uuid || uuid.get_version_num() == 1, "TimeUUID supports only version 1 UUIDs");
            uuid.as_bytes().into()
        }
        Type::Inet | Type::Timestamp if text.is_empty() => Bytes::default(),
        Type::Inet => match text.parse::<IpAddr>().map_err(|_| unable("inet address"))?.to_canonical() {
            IpAddr::V4(address) => address.octets().into(),
            IpAddr::V6(address) => address.octets().into(),
        },
        Type::Timestamp | Type::Date | Type::Time => temporal::parse(ty, text)?,
        Type::Duration => Duration::parse(text)?.write(),
        _ => {
            let digit = |byte: &u8| char::from(*byte).to_digit(16);
            let bytes =
                text.as_bytes().chunks(2).map(|pair| Some((digit(&pair[0])? << 4 | digit(pair.get(1)?)?) as u8));
            bytes.collect::<Option<Vec<u8>>>().ok_or_else(|| invalid!("cannot parse '{text}' as hex bytes"))?.into()
        }
    })
}

const UNMAPPABLE: &str = "java.nio.charset.UnmappableCharacterException: Input length = 1";

/// Whether some bytes are a value of a native type. Most types also have an empty value, which is not null.
pub fn validate(ty: &Type, bytes: &[u8]) -> Result<bool> {
    let lengths: &[usize] = match ty {
        Type::Text => return Ok(std::str::from_utf8(bytes).is_ok()),
        Type::Ascii => return Ok(bytes.is_ascii()),
        Type::Decimal if (1..4).contains(&bytes.len()) => return Ok(false),
        Type::Varint | Type::Decimal => return Decimal::read(ty, bytes).checked().map(|_| true),
        Type::Duration => return Ok(*Duration::read(bytes).write() == *bytes),
        Type::Timeuuid if bytes.len() == 16 => return Ok(bytes[6] >> 4 == 1),
        Type::Tinyint => &[1],
        Type::Smallint => &[2],
        Type::Date => &[4],
        Type::Time => &[8],
        Type::Boolean => &[0, 1],
        Type::Int | Type::Float => &[0, 4],
        Type::Bigint | Type::Counter | Type::Double | Type::Timestamp => &[0, 8],
        Type::Uuid | Type::Timeuuid => &[0, 16],
        Type::Inet => &[0, 4, 16],
        _ => return Ok(true),
    };
    Ok(lengths.contains(&bytes.len()))
}
