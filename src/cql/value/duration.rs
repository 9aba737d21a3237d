//! The duration type: months, days and nanoseconds, which never convert into one another.

use std::fmt;

use crate::cql::{bail, ensure, invalid};
use crate::model::{Bytes, Result};

#[derive(Clone, Copy, Debug, Default)]
pub struct Duration {
    pub months: i64,
    pub days: i64,
    pub nanos: i64,
}

/// Symbol, name, which of the three fields it counts in, and how many of that it is worth.
const UNITS: [(&str, &str, usize, i64); 10] = [
    ("y", "years", 0, 12),
    ("mo", "months", 0, 1),
    ("w", "weeks", 1, 7),
    ("d", "days", 1, 1),
    ("h", "hours", 2, 3_600_000_000_000),
    ("m", "minutes", 2, 60_000_000_000),
    ("s", "seconds", 2, 1_000_000_000),
    ("ms", "milliseconds", 2, 1_000_000),
    ("us", "microseconds", 2, 1_000),
    ("ns", "nanoseconds", 2, 1),
];

/// Cassandra's variable-length integer: the first byte's leading ones count the bytes that follow.
pub fn write_vint(value: u64, out: &mut Vec<u8>) {
    let extra = ((63 - (value | 1).leading_zeros()) / 7).min(8);
    let first = out.len();
    out.extend_from_slice(&u128::from(value).to_be_bytes()[15 - extra as usize..]);
    out[first] |= (0xff00_u16 >> extra) as u8;
}

pub fn read_vint(bytes: &mut &[u8]) -> u64 {
    let Some((&first, rest)) = bytes.split_first() else { return 0 };
    let extra = first.leading_ones();
    let (taken, rest) = rest.split_at(rest.len().min(extra as usize));
    *bytes = rest;
    taken.iter().fold(u64::from(first) & 0xff >> extra, |value, &byte| value << 8 | u64::from(byte))
}

impl Duration {
    pub fn read(mut bytes: &[u8]) -> Duration {
        let [months, days, nanos] =
            [(); 3].map(|()| read_vint(&mut bytes)).map(|bits| (bits >> 1) as i64 ^ -(bits as i64 & 1));
        Duration { months, days, nanos }
    }

    pub fn write(self) -> Bytes {
        let mut bytes = Vec::new();
        for field in [self.months, self.days, self.nanos] {
            write_vint((field << 1 ^ field >> 63) as u64, &mut bytes);
        }
        bytes.into()
    }

    pub fn is_negative(self) -> bool {
        self.months < 0 || self.days < 0 || self.nanos < 0
    }

    /// Reads `1h30m`, `PT1H30M` or `P0000-00-00T01:30:00`.
    pub fn parse(text: &str) -> Result<Duration> {
        let source = text.strip_prefix('-').unwrap_or(text);
        let unreadable = || invalid!("Unable to convert '{source}' to a duration");
        let standard = source.strip_prefix('P').map_or_else(|| source.to_ascii_lowercase().replace('µ', "u"), from_iso);
        let (mut fields, mut previous, mut rest) = ([0_i64; 3], None, &*standard);
        ensure!(!source.is_empty(), "Unable to convert '' to a duration");
        while !rest.is_empty() {
            let (number, tail) = rest.split_at(rest.find(|c: char| !c.is_ascii_digit()).ok_or_else(unreadable)?);
            let (symbol, tail) = tail.split_at(tail.find(|c: char| c.is_ascii_digit()).unwrap_or(tail.len()));
            let unit = UNITS.iter().position(|unit| unit.0 == symbol).ok_or_else(unreadable)?;
            let (_, name, field, worth) = UNITS[unit];
            match previous.replace(unit) {
                Some(last) if last == unit => bail!("Invalid duration. The {name} are specified multiple times"),
                Some(last) if last > unit => bail!("Invalid duration. The {} should be after {name}", UNITS[last].1),
                _ => {}
            }
            let count: i64 = number.parse().map_err(|_| unreadable())?;
            let total = count.checked_mul(worth).and_then(|added| added.checked_add(fields[field]));
            fields[field] = total.filter(|&total| field == 2 || total <= i64::from(i32::MAX)).ok_or_else(|| {
                let name = ["months", "days", "nanoseconds"][field];
                invalid!("Invalid duration. The total number of {name} must be less or equal to {}", i32::MAX)
            })?;
            rest = tail;
        }
        let [months, days, nanos] = fields.map(|field| if text.starts_with('-') { -field } else { field });
        Ok(Duration { months, days, nanos })
    }
}

/// Respells what follows the P of an ISO 8601 duration in Cassandra's own units.
fn from_iso(text: &str) -> String {
    let (date, time) = text.split_once('T').unwrap_or((text, ""));
    if date.contains('-') {
        let numbers = date.split('-').chain(time.split(':'));
        return numbers.zip(["y", "mo", "d", "h", "m", "s"]).flat_map(|(number, unit)| [number, unit]).collect();
    }
    (date.replace('M', "mo") + time).to_ascii_lowercase()
}

impl fmt::Display for Duration {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(if self.is_negative() { "-" } else { "" })?;
        let mut fields = [self.months, self.days, self.nanos].map(i64::unsigned_abs);
        for (symbol, _, field, worth) in UNITS {
            let count = fields[field] / worth as u64;
            if count > 0 && symbol != "w" {
                write!(f, "{count}{symbol}")?;
                fields[field] %= worth as u64;
            }
        }
        Ok(())
    }
}
