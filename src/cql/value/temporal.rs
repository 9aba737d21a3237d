//! Timestamps, dates, times and timeuuids. The server's and the client's time zone is UTC.
//!
//! The calendar is `jiff`'s. Its parsers take other spellings than Cassandra's, and its years end at 9999.

use jiff::SignedDuration;
use jiff::civil::Date;

use super::{Duration, fixed, integer};
use crate::cql::invalid;
use crate::model::{Bytes, Error, Result, Type};

pub const MILLIS_PER_DAY: i64 = 86_400_000;
const EPOCH: Date = Date::constant(1970, 1, 1);
/// A date is stored as days since 1970 plus this.
const DATE_BIAS: i64 = 1 << 31;
/// The calendar repeats every 400 years.
const CYCLE_DAYS: i64 = 146_097;
/// A timeuuid counts 100 ns ticks since 1582; this many had passed by 1970.
const EPOCH_TICKS: i64 = 122_192_928_000_000_000;

fn civil(days: i64) -> Option<Date> {
    EPOCH.checked_add(SignedDuration::from_secs(days.checked_mul(86_400)?)).ok()
}

fn days_of(date: Date) -> i64 {
    date.duration_since(EPOCH).as_secs() / 86_400
}

pub fn uuid_ticks(bytes: &[u8]) -> u64 {
    let high = u64::from_be_bytes(fixed(bytes));
    (high & 0xfff) << 48 | (high >> 16 & 0xffff) << 32 | high >> 32
}

/// A timeuuid from 100 ns ticks since 1970 and its last eight bytes.
pub fn timeuuid(ticks: i64, tail: u64) -> Bytes {
    let ticks = ticks.wrapping_add(EPOCH_TICKS) as u64;
    let high = ticks << 32 | (ticks >> 32 & 0xffff) << 16 | 0x1000 | ticks >> 48 & 0xfff;
    Bytes::fused(&high.to_be_bytes(), &tail.to_be_bytes())
}

/// Milliseconds since 1970 of a timestamp, date or timeuuid.
pub fn millis(ty: &Type, bytes: &[u8]) -> i64 {
    match ty {
        Type::Date => (i64::from(u32::from_be_bytes(fixed(bytes))) - DATE_BIAS) * MILLIS_PER_DAY,
        Type::Timeuuid => (uuid_ticks(bytes) as i64 - EPOCH_TICKS) / 10_000,
        _ => integer(bytes),
    }
}

/// A date, time, timestamp or bigint from milliseconds since 1970.
pub fn from_millis(ty: &Type, millis: i64) -> Bytes {
    match ty {
        Type::Date => ((millis / MILLIS_PER_DAY + DATE_BIAS) as u32).to_be_bytes().into(),
        Type::Time => (millis.rem_euclid(MILLIS_PER_DAY) * 1_000_000).to_be_bytes().into(),
        _ => millis.to_be_bytes().into(),
    }
}

/// Adds a duration so many times, by the calendar.
pub fn shifted(millis: i64, by: Duration, times: i64) -> Option<i64> {
    let mut days = millis.div_euclid(MILLIS_PER_DAY);
    if by.months != 0 {
        let date = civil(days)?;
        let month =
            (i64::from(date.year()) * 12 + i64::from(date.month()) - 1).checked_add(by.months.checked_mul(times)?)?;
        let first = Date::new(month.div_euclid(12).try_into().ok()?, month.rem_euclid(12) as i8 + 1, 1).ok()?;
        days = days_of(first) + i64::from(date.day().min(first.days_in_month())) - 1;
    }
    let step = by.days.checked_mul(MILLIS_PER_DAY)?.checked_add(by.nanos / 1_000_000)?;
    days.checked_mul(MILLIS_PER_DAY)?
        .checked_add(millis.rem_euclid(MILLIS_PER_DAY))?
        .checked_add(step.checked_mul(times)?)
}

/// Whether a moment lies in the years 1 to 9999. cqlsh prints the others as numbers.
pub fn is_printable(millis: i64) -> bool {
    civil(millis.div_euclid(MILLIS_PER_DAY)).is_some_and(|date| date.year() > 0)
}

pub fn date_text(millis: i64) -> String {
    let days = millis.div_euclid(MILLIS_PER_DAY);
    let date = civil(days.rem_euclid(CYCLE_DAYS)).unwrap_or(EPOCH);
    let year = i64::from(date.year()) + days.div_euclid(CYCLE_DAYS) * 400;
    let sign = if year < 0 {
        "-"
    } else if year > 9999 {
        "+"
    } else {
        ""
    };
    format!("{sign}{:04}-{:02}-{:02}", year.abs(), date.month(), date.day())
}

pub fn time_text(nanos: i64) -> String {
    let seconds = nanos / 1_000_000_000;
    format!("{:02}:{:02}:{:02}.{:09}", seconds / 3600, seconds / 60 % 60, seconds % 60, nanos % 1_000_000_000)
}

/// Date and time to the millisecond.
pub fn timestamp_text(millis: i64, separator: char, suffix: &str) -> String {
    let time = time_text(millis.rem_euclid(MILLIS_PER_DAY) * 1_000_000);
    format!("{}{separator}{}{suffix}", date_text(millis), &time[..12])
}

/// What is left of a date or time while it is read.
struct Reader<'a>(&'a str);

impl Reader<'_> {
    fn eat(&mut self, prefix: &str) -> bool {
        self.0.strip_prefix(prefix).map(|rest| self.0 = rest).is_some()
    }

    /// A number of `least` to `most` digits, with how many it had.
    fn number(&mut self, least: usize, most: usize) -> Option<(i64, usize)> {
        let length = self.0.bytes().take(most).take_while(u8::is_ascii_digit).count();
        let (digits, rest) = self.0.split_at(length);
        self.0 = rest;
        Some((digits.parse().ok().filter(|_| length >= least)?, length))
    }

    fn after(&mut self, separator: &str, least: usize) -> Option<i64> {
        self.eat(separator).then(|| self.number(least, 2))?.map(|(number, _)| number)
    }

    /// Days since 1970. `least` is how many digits a month needs. If lenient, February 30 is the month's last day.
    fn date(&mut self, least: usize, lenient: bool) -> Option<i64> {
        let year = match () {
            () if !lenient && self.eat("+") => self.number(5, 7)?.0,
            () if !lenient && self.eat("-") => -self.number(4, 7)?.0,
            () => self.number(least * least, 4)?.0,
        };
        let (month, day) = (self.after("-", least)?, self.after("-", least)?);
        let first = Date::new(year.rem_euclid(400) as i16, month as i8, 1).ok()?;
        let start = days_of(first) + year.div_euclid(400) * CYCLE_DAYS;
        let last = i64::from(first.days_in_month());
        (1..=if lenient { 31 } else { last }).contains(&day).then(|| start + day.min(last) - 1)
    }

    /// Nanoseconds since midnight.
    fn time(&mut self, needs_seconds: bool) -> Option<i64> {
        let (hour, minute) = (self.number(1, 2)?.0, self.after(":", 1)?);
        let second = if needs_seconds || self.0.starts_with(':') { self.after(":", 1)? } else { 0 };
        let (fraction, length) = if self.eat(".") { self.number(1, 9)? } else { (0, 9) };
        let nanos = ((hour * 60 + minute) * 60 + second) * 1_000_000_000 + fraction * 10_i64.pow(9 - length as u32);
        let ends_day = !needs_seconds && nanos == MILLIS_PER_DAY * 1_000_000;
        ((hour < 24 || ends_day) && minute < 60 && second < 60).then_some(nanos)
    }

    /// Minutes east of UTC.
    fn zone(&mut self) -> Option<i64> {
        let named = self.eat(" ") && (self.eat("UTC") || self.eat("GMT")) || self.eat("Z");
        let sign = if self.eat("-") { -1 } else { i64::from(self.eat("+")) };
        if sign == 0 {
            return (named || self.0.is_empty()).then_some(0);
        }
        let hours = self.number(2, 2)?.0;
        let minutes = if self.eat(":") || !self.0.is_empty() { self.number(2, 2)?.0 } else { 0 };
        (hours <= 18 && minutes < 60).then_some(sign * (hours * 60 + minutes))
    }

    fn timestamp(&mut self) -> Option<i64> {
        let has_time = self.0.bytes().any(|byte| byte == b':');
        let days = self.date(if has_time { 1 } else { 2 }, true)?;
        let starts_time = self.0.as_bytes().get(1).is_some_and(u8::is_ascii_digit);
        let nanos = if starts_time && (self.eat("T") || self.eat(" ")) { self.time(false)? } else { 0 };
        Some(days * MILLIS_PER_DAY + nanos / 1_000_000 - self.zone()? * 60_000)
    }
}

/// Reads a timestamp, date or time, from its calendar form or from the number that is stored.
pub fn parse(ty: &Type, text: &str) -> Result<Bytes> {
    let digits = text.strip_prefix('-').unwrap_or(text);
    let is_number = !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit());
    let mut reader = Reader(if is_number { "" } else { text });
    let (value, complaint) = match (ty, is_number) {
        (Type::Timestamp, true) => (text.parse().ok(), "Unable to make long (for date) from: '{}'"),
        (Type::Timestamp, false) => (reader.timestamp(), "Unable to parse a date/time from '{}'"),
        (Type::Date, true) => {
            (text.parse::<u32>().ok().map(i64::from), "Unable to make unsigned int (for date) from: '{}'")
        }
        (Type::Date, false) => {
            let days = reader.date(2, false).filter(|days| i32::try_from(*days).is_ok());
            (days.map(|days| days + DATE_BIAS), "Unable to coerce '{}' to a formatted date (long)")
        }
        (_, true) => {
            let nanos = text.parse().ok().filter(|nanos| (0..MILLIS_PER_DAY * 1_000_000).contains(nanos));
            (nanos, "Unable to make long (for time) from: '{}'")
        }
        (_, false) => (reader.time(true), "(TimeType) Unable to coerce '{}' to a formatted time (long)"),
    };
    let is_zone =
        |rest: &str| rest.contains('/') || rest.len() > 2 && rest.bytes().all(|byte| byte.is_ascii_uppercase());
    if *ty == Type::Timestamp
        && text.ends_with(&format!(" {}", reader.0))
        && reader.0.starts_with(char::is_uppercase)
        && is_zone(reader.0)
    {
        return Err(Error::not_simulated("Named time zones are not simulated: write an offset, such as -0800"));
    }
    let value: i64 =
        value.filter(|_| reader.0.is_empty()).ok_or_else(|| invalid!("{}", complaint.replace("{}", text)))?;
    Ok(Bytes::new(&value.to_be_bytes()[if matches!(ty, Type::Date) { 4 } else { 0 }..]))
}
