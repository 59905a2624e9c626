//! A quick test of whether one text could be part of another, for when many are sought in it.

/// Which pairs of neighbouring bytes some texts have, whatever their ASCII case. Several pairs share
/// a bit, so the set may claim a pair that the texts lack, but never lacks one that they have.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct LetterPairs([u64; 4]);

impl LetterPairs {
    /// For a text of which nothing is known.
    pub const ALL: Self = Self([u64::MAX; 4]);

    pub fn of(text: &str) -> Self {
        let mut pairs = Self::default();
        pairs.add(text);
        pairs
    }

    pub fn add(&mut self, text: &str) {
        // This bit is all that tells a capital from its small letter.
        const LOWER_CASE: u8 = 0x20;
        // With an odd factor larger than the alphabet, most pairs of letters get different bits.
        const FACTOR: u8 = 37;

        for pair in text.as_bytes().windows(2) {
            let first = (pair[0] | LOWER_CASE).wrapping_mul(FACTOR);
            let bit = first.wrapping_add(pair[1] | LOWER_CASE);
            self.0[usize::from(bit / 64)] |= 1 << (bit % 64);
        }
    }

    /// False only if none of the texts contains the one whose pairs are given.
    pub fn may_contain(&self, part: &Self) -> bool {
        let mut words = self.0.iter().zip(part.0);
        words.all(|(own, wanted)| own & wanted == wanted)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_part_of_a_text_may_be_in_it() {
        let text = "/Shop/src/.env";
        let pairs = LetterPairs::of(text);
        for start in 0..text.len() {
            for end in start..=text.len() {
                let part = text[start..end].to_ascii_uppercase();
                assert!(pairs.may_contain(&LetterPairs::of(&part)), "{part}");
            }
        }
        assert!(!pairs.may_contain(&LetterPairs::of(".pem")));
    }
}
