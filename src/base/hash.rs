//! A hash that is the same in every process and release, because it is stored in files.
//!
//! It is quick, and no defence against someone who wants a collision.

/// The first digits of pi. They keep an input of zeros from giving a product of zero.
const OFFSET: u64 = 0x243f_6a88_85a3_08d3;
/// 2^64 divided by the golden ratio, which spreads neighbouring inputs far apart.
const MULTIPLIER: u128 = 0x9e37_79b9_7f4a_7c15;

/// Hashes the parts in order. Their borders count, so `["ab", "c"]` differs from `["a", "bc"]`.
pub fn of(parts: &[&str]) -> u64 {
    parts
        .iter()
        .fold(0, |hash, part| extend(hash, part.as_bytes()))
}

/// Mixes more bytes into a hash.
pub fn extend(hash: u64, bytes: &[u8]) -> u64 {
    // The length marks the border, and tells real zeros from those that pad the last word.
    let mut hash = mix(hash, bytes.len() as u64);

    let (words, rest) = bytes.as_chunks::<8>();
    for word in words {
        hash = mix(hash, u64::from_le_bytes(*word));
    }

    let mut last_word = [0; 8];
    last_word[..rest.len()].copy_from_slice(rest);
    mix(hash, u64::from_le_bytes(last_word))
}

/// Mixes one number into a hash.
pub fn mix(hash: u64, value: u64) -> u64 {
    let product = u128::from(hash ^ value ^ OFFSET) * MULTIPLIER;
    let low = product as u64;
    let high = (product >> 64) as u64;
    low ^ high ^ hash.rotate_left(23)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(parts: &[&str], expected: u64) {
        assert_eq!(of(parts), expected);
    }

    /// Users' files hold hashes that 0.1.0 wrote, so these values must never change.
    #[test]
    fn stored_hashes_stay_valid() {
        check(&[], 0);
        check(&[""], 0xd4f2_d953_b53e_6231);
        check(&["a"], 0x47f5_0963_e5b3_85a6);
        check(&["ab", "c"], 0x4bc8_18f7_9ab3_5f45);
        check(&["a", "bc"], 0x122f_5c26_cd5c_4688);
        check(&["12345678"], 0x9b55_b83b_187c_f61a);
        check(&["git push --force", "né"], 0x4e3c_5243_843c_9223);

        assert_eq!(mix(1, 2), 0x0b5a_f021_c947_a21a);
        assert_eq!(extend(7, &[0, 255, 1]), 0x0525_3fe0_c53c_4190);
    }
}
