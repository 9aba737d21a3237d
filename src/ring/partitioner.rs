//! The two ways of turning a partition key into a token.

use crate::model::{Bytes, DecoratedKey, Random, Token, TokenRange, murmur3};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Partitioner {
    /// Tokens from -2^63 to 2^63 - 1.
    #[default]
    Murmur3,
    /// The absolute value of the key's MD5: tokens from 0 to 2^127.
    Random,
}

impl Partitioner {
    pub fn token(self, key: &[u8]) -> Token {
        match self {
            _ if key.is_empty() => self.minimum(),
            // The minimum token is reserved as a bound, so no key may have it.
            Self::Murmur3 => Token(match murmur3(key).0 {
                i64::MIN => i64::MAX.into(),
                hash => hash.into(),
            }),
            Self::Random => Token(i128::from_be_bytes(md5::compute(key).0).saturating_abs()),
        }
    }

    pub fn decorate(self, key: Bytes) -> DecoratedKey {
        DecoratedKey { token: self.token(&key), key }
    }

    /// The token before every key's.
    pub fn minimum(self) -> Token {
        match self {
            Self::Murmur3 => Token(i64::MIN.into()),
            Self::Random => Token(-1),
        }
    }

    pub fn class_name(self) -> &'static str {
        match self {
            Self::Murmur3 => "org.apache.cassandra.dht.Murmur3Partitioner",
            Self::Random => "org.apache.cassandra.dht.RandomPartitioner",
        }
    }

    /// Reads a decimal token, if it is one of this partitioner's.
    pub fn parse_token(self, text: &str) -> Option<Token> {
        let number: i128 = text.trim().parse().ok()?;
        let valid = match self {
            Self::Murmur3 => i64::try_from(number).is_ok(),
            Self::Random => number >= 0,
        };
        valid.then_some(Token(number))
    }

    pub fn random_token(self, random: &mut Random) -> Token {
        let bits = u128::from(random.bits()) << 64 | u128::from(random.bits());
        self.at(bits.max(1 << 64))
    }

    /// The token halfway along a range.
    pub fn midpoint(self, range: TokenRange) -> Token {
        let start = self.position(range.start);
        let half = match self.position(range.end).wrapping_sub(start) {
            0 => 1 << 127,
            length => length / 2,
        };
        self.at(start.wrapping_add(half))
    }

    /// How far round the ring a token is, from 0 to 1.
    pub fn fraction(self, token: Token) -> f64 {
        turns(self.position(token))
    }

    /// The share of the ring that a range covers, from 0 to 1.
    pub fn size(self, range: TokenRange) -> f64 {
        if range.start == range.end {
            return 1.0;
        }
        turns(self.position(range.end).wrapping_sub(self.position(range.start)))
    }

    /// A token's place on a circle of 2^128 steps. Bounds outside the partitioner's tokens sit at its ends.
    pub(super) fn position(self, token: Token) -> u128 {
        match self {
            Self::Murmur3 => ((token.0.clamp(i64::MIN.into(), i64::MAX.into()) - i128::from(i64::MIN)) as u128) << 64,
            Self::Random => (token.0.max(0) as u128) << 1,
        }
    }

    pub(super) fn at(self, position: u128) -> Token {
        match self {
            Self::Murmur3 => Token((position >> 64) as i128 + i128::from(i64::MIN)),
            Self::Random => Token((position >> 1) as i128),
        }
    }
}

fn turns(position: u128) -> f64 {
    (position >> 64) as u64 as f64 / 18_446_744_073_709_551_616.0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranges_have_a_middle_and_a_size_even_when_they_wrap() {
        let range = |start: i128, end: i128| TokenRange { start: Token(start), end: Token(end) };
        let murmur = Partitioner::Murmur3;
        assert_eq!(murmur.midpoint(range(-10, 30)), Token(10));
        assert_eq!(murmur.midpoint(range(5, 5)), Token(i128::from(i64::MIN) + 5));
        assert_eq!(murmur.size(range(1 << 62, 0)), 0.75);
        assert_eq!(murmur.size(TokenRange::ALL), 1.0);
        assert_eq!(murmur.fraction(Token(0)), 0.5);
        assert_eq!(Partitioner::Random.midpoint(range(1 << 126, 0)), Token(3 << 125));
        assert_eq!(Partitioner::Random.size(range(0, 1 << 125)), 0.25);
    }

    #[test]
    fn tokens_outside_the_partitioner_are_refused() {
        assert_eq!(Partitioner::Murmur3.parse_token("-9223372036854775808"), Some(Token(i64::MIN.into())));
        assert_eq!(Partitioner::Murmur3.parse_token("9223372036854775808"), None);
        assert_eq!(Partitioner::Random.parse_token("-1"), None);
        assert_eq!(Partitioner::Random.parse_token("1e3"), None);
    }
}
