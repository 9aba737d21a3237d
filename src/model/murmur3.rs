//! MurmurHash3 x64_128 as Cassandra computes it: unlike the standard, tail bytes are sign-extended.

const C1: u64 = 0x87c3_7b91_1142_53d5;
const C2: u64 = 0x4cf5_ad43_2745_937f;

/// Both halves of the hash, with seed 0. The first is the token; bloom filters use both.
pub fn murmur3(data: &[u8]) -> (i64, i64) {
    let first = |k: u64| k.wrapping_mul(C1).rotate_left(31).wrapping_mul(C2);
    let second = |k: u64| k.wrapping_mul(C2).rotate_left(33).wrapping_mul(C1);
    let (mut h1, mut h2) = (0_u64, 0_u64);

    let (blocks, tail) = data.as_chunks::<16>();
    for block in blocks {
        let block = u128::from_le_bytes(*block);
        h1 = (h1 ^ first(block as u64)).rotate_left(27).wrapping_add(h2).wrapping_mul(5).wrapping_add(0x52dc_e729);
        h2 ^= second((block >> 64) as u64);
        h2 = h2.rotate_left(31).wrapping_add(h1).wrapping_mul(5).wrapping_add(0x3849_5ab5);
    }

    let mut words = [0_u64; 2];
    for (index, &byte) in tail.iter().enumerate() {
        words[index / 8] ^= (i64::from(byte as i8) as u64) << (index % 8 * 8);
    }
    h1 ^= first(words[0]) ^ data.len() as u64;
    h2 ^= second(words[1]) ^ data.len() as u64;

    h1 = h1.wrapping_add(h2);
    h2 = h2.wrapping_add(h1);
    (h1, h2) = (avalanche(h1), avalanche(h2));
    h1 = h1.wrapping_add(h2);
    (h1 as i64, h2.wrapping_add(h1) as i64)
}

fn avalanche(mut bits: u64) -> u64 {
    bits = (bits ^ (bits >> 33)).wrapping_mul(0xff51_afd7_ed55_8ccd);
    bits = (bits ^ (bits >> 33)).wrapping_mul(0xc4ce_b9fe_1a85_ec53);
    bits ^ (bits >> 33)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tail_bytes_are_sign_extended() {
        assert_eq!(murmur3(&1_i32.to_be_bytes()).0, -4069959284402364209);
        assert_eq!(murmur3(&128_i32.to_be_bytes()).0, -9081975895656599623);
        assert_eq!(murmur3("é".as_bytes()).0, 5461403030378599040);
    }
}
