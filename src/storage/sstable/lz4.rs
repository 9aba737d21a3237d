//! A greedy LZ4 block compressor.
//!
//! `lz4_flex` decompresses, but its compressor hashes a machine word, so its output differs between native and wasm.
//! File sizes steer compaction, and must be the same everywhere.

const MIN_MATCH: usize = 4;
/// The format wants a block to end in literals, and no match to start near the end.
const LAST_LITERALS: usize = 5;
const LAST_MATCH_START: usize = 12;
const TABLE_BITS: u32 = 11;

pub fn compress(input: &[u8]) -> Vec<u8> {
    let mut out = Vec::with_capacity(input.len());
    let mut seen = vec![0_u32; 1 << TABLE_BITS];
    let word = |at: usize| input[at..].first_chunk().map_or(0, |bytes| u32::from_le_bytes(*bytes));
    let (mut written, mut at) = (0, 1);
    while at + LAST_MATCH_START < input.len() {
        let slot = &mut seen[(word(at).wrapping_mul(2_654_435_761) >> (32 - TABLE_BITS)) as usize];
        let earlier = std::mem::replace(slot, at as u32) as usize;
        match u16::try_from(at - earlier) {
            Ok(distance) if word(earlier) == word(at) => {
                let rest = &input[at + MIN_MATCH..input.len() - LAST_LITERALS];
                let extra = rest.iter().zip(&input[earlier + MIN_MATCH..]).take_while(|(a, b)| a == b).count();
                write_literals(&mut out, &input[written..at], extra);
                out.extend_from_slice(&distance.to_le_bytes());
                write_long_length(&mut out, extra);
                at += MIN_MATCH + extra;
                written = at;
            }
            _ => at += 1,
        }
    }
    write_literals(&mut out, &input[written..], 0);
    out
}

fn write_literals(out: &mut Vec<u8>, literals: &[u8], match_length: usize) {
    out.push((literals.len().min(15) << 4 | match_length.min(15)) as u8);
    write_long_length(out, literals.len());
    out.extend_from_slice(literals);
}

/// The part of a length that does not fit in four bits.
fn write_long_length(out: &mut Vec<u8>, length: usize) {
    if let Some(rest) = length.checked_sub(15) {
        out.resize(out.len() + rest / 255, 255);
        out.push((rest % 255) as u8);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Random;

    #[test]
    fn another_implementation_reads_it_back() {
        let mut random = Random::new(1, "lz4", 0);
        for length in (0..40).chain([270, 529, 16_384, 100_000]) {
            for alphabet in [1, 2, 7, 256] {
                let plain: Vec<u8> = (0..length).map(|_| random.below(alphabet) as u8).collect();
                let mut back = vec![0; length];
                assert_eq!(lz4_flex::block::decompress_into(&compress(&plain), &mut back).unwrap(), length);
                assert_eq!(back, plain);
            }
        }
        assert!(compress(&b"sensor-17,".repeat(1000)).len() < 100);
    }
}
