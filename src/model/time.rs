//! Simulated time, in whole microseconds.

use std::fmt;
use std::ops::{Add, AddAssign, Mul, Sub};

/// A moment on the protocol or the elapsed clock. A declared cluster warms up before zero.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Time(pub i64);

/// A length of time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span(pub i64);

/// Microseconds since 1970 on somebody's wall clock, or whatever `USING TIMESTAMP` gave.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Timestamp(pub i64);

/// Seconds since 1970 on a server's wall clock: the unit of TTLs, deletion times and gc_grace.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Second(pub i64);

/// The three clocks as one node reads them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Now {
    /// Drives gossip, phi and timeouts. A `skip` does not move it.
    pub protocol: Time,
    /// Measures downtime for the hint window. Jumps in a `skip`.
    pub elapsed: Time,
    /// Stamps cells and expires them. Jumps in a `skip`, and can be wrong.
    pub wall: Timestamp,
}

impl Timestamp {
    /// What a correct wall clock shows at time zero: 2026-01-01 00:00:00 UTC.
    pub const START: Timestamp = Timestamp(1_767_225_600_000_000);

    pub fn second(self) -> Second {
        Second(self.0.div_euclid(1_000_000))
    }
}

const UNITS: [(&str, i64); 6] =
    [("d", 86_400_000_000), ("h", 3_600_000_000), ("m", 60_000_000), ("s", 1_000_000), ("ms", 1_000), ("us", 1)];

impl Span {
    pub const ZERO: Span = Span(0);
    /// The longest span that text may name: 100 years, far from overflowing any clock.
    pub const MAX: Span = Span::seconds(100 * 365 * 86_400);
    /// The longest freeze or timeout. A statement may have to wait it out, and every second of that is simulated.
    pub const MAX_WAIT: Span = Span::seconds(86_400);

    pub const fn millis(count: i64) -> Span {
        Span(count * 1_000)
    }

    pub const fn seconds(count: i64) -> Span {
        Span(count * 1_000_000)
    }

    pub fn as_seconds(self) -> f64 {
        self.0 as f64 / 1e6
    }

    /// Reads `200ms`, `1.5s` or `1h30m`, up to [`Span::MAX`].
    pub fn parse(text: &str) -> Option<Span> {
        let mut total = 0.0;
        let mut rest = text;
        loop {
            let (number, tail) = rest.split_at(rest.find(|c: char| !c.is_ascii_digit() && c != '.')?);
            let (unit, tail) = tail.split_at(tail.find(|c: char| c.is_ascii_digit()).unwrap_or(tail.len()));
            let (_, micros) = UNITS.iter().find(|(name, _)| name.eq_ignore_ascii_case(unit))?;
            total += number.parse::<f64>().ok()? * *micros as f64;
            rest = tail;
            if rest.is_empty() {
                return (total <= Span::MAX.0 as f64).then_some(Span(total.round() as i64));
            }
        }
    }
}

/// Prints in the largest unit that is exact, so that [`Span::parse`] reads it back.
impl fmt::Display for Span {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (unit, micros) =
            UNITS.into_iter().find(|(_, micros)| self.0 != 0 && self.0 % micros == 0).unwrap_or(UNITS[3]);
        write!(f, "{}{unit}", self.0 / micros)
    }
}

impl Add<Span> for Time {
    type Output = Time;
    fn add(self, span: Span) -> Time {
        Time(self.0 + span.0)
    }
}

impl Sub for Time {
    type Output = Span;
    fn sub(self, earlier: Time) -> Span {
        Span(self.0 - earlier.0)
    }
}

impl Add for Span {
    type Output = Span;
    fn add(self, other: Span) -> Span {
        Span(self.0 + other.0)
    }
}

impl AddAssign for Span {
    fn add_assign(&mut self, other: Span) {
        self.0 += other.0;
    }
}

impl Mul<i64> for Span {
    type Output = Span;
    fn mul(self, times: i64) -> Span {
        Span(self.0 * times)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spans_read_and_print() {
        assert_eq!(Span::parse("1h30m"), Some(Span::seconds(5400)));
        assert_eq!(Span::parse("1.5s"), Some(Span::millis(1500)));
        assert_eq!(Span::parse("11d").unwrap().to_string(), "11d");
        assert_eq!(Span::millis(1500).to_string(), "1500ms");
        for bad in ["", "5", "s", "-1s", "1x", "1s2", "99999999d"] {
            assert_eq!(Span::parse(bad), None, "{bad}");
        }
    }
}
