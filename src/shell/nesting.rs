//! Keeps from the parser what would overflow its stack, or take it more than linear time.
//!
//! Quotes are not heeded, which is near enough for limits this far above real commands.

/// The most `${` that may be open at once.
const MAX_EXPANSIONS: usize = 64;
/// The most `(` that may be open at once.
const MAX_PARENTHESES: usize = 1000;
/// The most words like `time` that may stand in a row.
const MAX_PREFIXES: usize = 64;

/// Whether the text is safe to parse.
pub fn is_shallow(text: &str) -> bool {
    has_few_open_brackets(text.as_bytes()) && has_few_prefixes(text)
}

fn has_few_open_brackets(bytes: &[u8]) -> bool {
    // Counting is much quicker than following the brackets, and settles nearly every line.
    if count(b'$', bytes) <= MAX_EXPANSIONS && count(b'(', bytes) <= MAX_EXPANSIONS {
        return true;
    }

    let mut expansions = 0_usize;
    let mut parentheses = 0_usize;
    for pair in bytes.windows(2) {
        match pair {
            [b'$', b'{'] => expansions += 1,
            [_, b'}'] => expansions = expansions.saturating_sub(1),
            [_, b'('] => parentheses += 1,
            [_, b')'] => parentheses = parentheses.saturating_sub(1),
            _ => {}
        }
        if expansions > MAX_EXPANSIONS || parentheses > MAX_PARENTHESES {
            return false;
        }
    }
    true
}

fn count(byte: u8, bytes: &[u8]) -> usize {
    memchr::memchr_iter(byte, bytes).count()
}

fn has_few_prefixes(text: &str) -> bool {
    let mut in_a_row = 0;
    for word in text.split_ascii_whitespace() {
        // These words nest the rest of a command without a bracket.
        if matches!(word, "time" | "-p" | "coproc" | "!") {
            in_a_row += 1;
        } else {
            in_a_row = 0;
        }
        if in_a_row > MAX_PREFIXES {
            return false;
        }
    }
    true
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn depth_counts_and_length_does_not() {
        for (piece, expected) in [
            ("${a}", true),
            ("${a:-", false),
            ("(a); ", true),
            ("( ", false),
            ("time a; ", true),
            ("time ", false),
        ] {
            assert_eq!(is_shallow(&piece.repeat(2000)), expected, "{piece}");
        }
    }
}
