//! Reproducible randomness. Range sampling is ours, so that no library upgrade changes a run.

use rand_core::RngCore;
use rand_pcg::Pcg32;

/// One stream of random numbers.
#[derive(Clone, Debug)]
pub struct Random(Pcg32);

/// Scrambles `value` into `state` (the SplitMix64 step). Also serves where a draw must depend on its inputs alone.
pub fn mix(state: u64, value: u64) -> u64 {
    let mut bits = (state ^ value).wrapping_add(0x9e37_79b9_7f4a_7c15);
    bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ (bits >> 31)
}

impl Random {
    /// The stream for one purpose of one owner, independent of every other.
    pub fn new(seed: u64, purpose: &str, owner: u64) -> Random {
        let stream = purpose.bytes().fold(mix(0, owner), |state, byte| mix(state, u64::from(byte)));
        Random(Pcg32::new(mix(seed, stream), stream))
    }

    pub fn bits(&mut self) -> u64 {
        self.0.next_u64()
    }

    /// A number in `0..bound`; 0 if the bound is 0.
    pub fn below(&mut self, bound: u32) -> u32 {
        ((u64::from(self.0.next_u32()) * u64::from(bound)) >> 32) as u32
    }

    /// True `numerator` times in `denominator`.
    pub fn chance(&mut self, numerator: u32, denominator: u32) -> bool {
        self.below(denominator) < numerator
    }

    pub fn pick<'a, T>(&mut self, items: &'a [T]) -> Option<&'a T> {
        items.get(self.below(items.len() as u32) as usize)
    }

    /// A version 4 UUID.
    pub fn uuid(&mut self) -> uuid::Uuid {
        let bits = u128::from(self.bits()) << 64 | u128::from(self.bits());
        uuid::Builder::from_random_bytes(bits.to_be_bytes()).into_uuid()
    }
}
