//! Tokens, ranges of them, and keys that carry theirs.

use std::fmt;
use std::rc::Rc;

use super::{Bytes, sort};

/// A place on the ring. Wide enough for both partitioners.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
// Aligned as it would be, every key would grow by a sixth, and take the allocator's slow path.
#[repr(Rust, packed(8))]
pub struct Token(pub i128);

impl fmt::Display for Token {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        { self.0 }.fmt(f)
    }
}

/// The tokens in `(start, end]`. It wraps when `start >= end`, and is the whole ring when they are equal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct TokenRange {
    pub start: Token,
    pub end: Token,
}

impl TokenRange {
    /// Every token of either partitioner, without wrapping.
    pub const ALL: TokenRange = TokenRange { start: Token(i128::MIN), end: Token(i128::MAX) };

    pub fn wraps(self) -> bool {
        self.start >= self.end
    }

    pub fn contains(self, token: Token) -> bool {
        if self.wraps() { token > self.start || token <= self.end } else { token > self.start && token <= self.end }
    }

    /// The same tokens as one or two ranges that do not wrap, in token order.
    pub fn unwrapped(self) -> impl Iterator<Item = TokenRange> {
        let low = if self.wraps() { TokenRange { end: self.end, ..Self::ALL } } else { self };
        let high = self.wraps().then_some(TokenRange { start: self.start, ..Self::ALL });
        std::iter::once(low).chain(high).filter(|range| !range.wraps())
    }
}

/// The tokens of some ranges, which may wrap and overlap.
#[derive(Clone, Debug)]
pub struct TokenSet(Rc<[TokenRange]>);

impl TokenSet {
    pub fn new(ranges: &[TokenRange]) -> TokenSet {
        let mut ranges: Vec<TokenRange> = ranges.iter().flat_map(|range| range.unwrapped()).collect();
        sort(&mut ranges);
        ranges.dedup_by(|next, kept| {
            let touches = next.start <= kept.end;
            if touches {
                kept.end = kept.end.max(next.end);
            }
            touches
        });
        TokenSet(ranges.into())
    }

    /// Sorted and disjoint, and none wraps.
    pub fn ranges(&self) -> &[TokenRange] {
        &self.0
    }

    pub fn contains(&self, token: Token) -> bool {
        self.0.get(self.0.partition_point(|range| range.end < token)).is_some_and(|range| range.start < token)
    }
}

/// A partition key with its token. Ordered as partitions are on disk: by token, then by bytes.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct DecoratedKey {
    pub token: Token,
    pub key: Bytes,
}
