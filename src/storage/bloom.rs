//! The filter that lets a read skip SSTables without its key. Sized and probed as Cassandra's is.

use super::codec::{Decoded, Decoder, Encoder};
use crate::model::{Bytes, murmur3};

/// Both halves of a key's Murmur3 hash.
pub type KeyHash = (i64, i64);

#[derive(Clone, Debug)]
pub struct BloomFilter {
    /// Empty when the table has turned its filter off.
    pub bits: Bytes,
    pub hashes: u8,
}

/// The fewest bits per key that reach the chance, then the fewest hashes.
fn specification(chance: f64) -> (usize, u8) {
    // Cassandra looks the chances up in a table that has three significant digits.
    let reaches = |&(bits, hashes): &(usize, u8)| {
        libm::pow(1.0 - libm::exp(-f64::from(hashes) / bits as f64), f64::from(hashes)) <= chance * 1.005
    };
    (2..=20).flat_map(|bits| (1..=bits as u8).map(move |hashes| (bits, hashes))).find(reaches).unwrap_or((20, 14))
}

fn positions((step, base): KeyHash, hashes: u8, bytes: usize) -> impl Iterator<Item = usize> {
    let size = bytes as i64 * 8;
    let hashes = if size == 0 { 0 } else { i64::from(hashes) };
    (0..hashes).map(move |index| (base.wrapping_add(index.wrapping_mul(step)) % size).unsigned_abs() as usize)
}

impl BloomFilter {
    pub(super) fn build(keys: &[KeyHash], false_positive_chance: f64) -> BloomFilter {
        if false_positive_chance >= 1.0 {
            return BloomFilter { bits: Bytes::default(), hashes: 0 };
        }
        let (bits_per_key, hashes) = specification(false_positive_chance);
        let mut bits = vec![0_u8; (keys.len() * bits_per_key + 20).div_ceil(64) * 8];
        for key in keys {
            for position in positions(*key, hashes, bits.len()) {
                bits[position / 8] |= 1 << (position % 8);
            }
        }
        BloomFilter { bits: bits.into(), hashes }
    }

    pub fn bit(&self, position: usize) -> bool {
        self.bits[position / 8] & (1 << (position % 8)) != 0
    }

    /// The bits that must all be set if the file holds this key.
    pub fn positions(&self, key: &[u8]) -> impl Iterator<Item = usize> + use<> {
        positions(murmur3(key), self.hashes, self.bits.len())
    }

    pub(super) fn may_hold(&self, key: KeyHash) -> bool {
        positions(key, self.hashes, self.bits.len()).all(|position| self.bit(position))
    }

    pub(super) fn encode(&self, out: &mut Encoder) {
        out.unsigned(self.hashes.into());
        out.bytes(&self.bits);
    }

    pub(super) fn decode(input: &mut Decoder) -> Decoded<BloomFilter> {
        Ok(BloomFilter { hashes: input.number()?, bits: input.owned()? })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn is_sized_as_in_cassandra() {
        assert_eq!([0.1, 0.01, 0.001].map(specification), [(5, 3), (10, 5), (15, 7)]);
    }

    #[test]
    fn holds_every_key_and_about_one_stranger_in_a_hundred() {
        let keys: Vec<KeyHash> = (0..25_000_u32).map(|key| murmur3(&key.to_be_bytes())).collect();
        let filter = BloomFilter::build(&keys[..5000], 0.01);
        assert!(keys[..5000].iter().all(|key| filter.may_hold(*key)));
        let mistaken = keys[5000..].iter().filter(|key| filter.may_hold(**key)).count();
        assert!((130..260).contains(&mistaken), "{mistaken}");
    }
}
