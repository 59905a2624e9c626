//! A hash that is the same in every process and release, because it is stored: in memories and in marks.

/// Hashes the parts in order. Their borders count, so `["ab", "c"]` differs from `["a", "bc"]`.
pub fn of(parts: &[&str]) -> u64 {
    parts
        .iter()
        .fold(0, |hash, part| extend(hash, part.as_bytes()))
}

/// Mixes more bytes into a hash.
pub fn extend(hash: u64, bytes: &[u8]) -> u64 {
    let (words, rest) = bytes.as_chunks::<8>();
    let mut last = [0; 8];
    last[..rest.len()].copy_from_slice(rest);
    words
        .iter()
        .chain([&last])
        .fold(mix(hash, bytes.len() as u64), |hash, word| {
            mix(hash, u64::from_le_bytes(*word))
        })
}

/// Mixes one number into a hash.
pub fn mix(hash: u64, value: u64) -> u64 {
    let product = u128::from(hash ^ value ^ 0x243f_6a88_85a3_08d3) * 0x9e37_79b9_7f4a_7c15;
    (product as u64) ^ (product >> 64) as u64 ^ hash.rotate_left(23)
}
