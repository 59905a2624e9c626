//! Keeps from the parser what would overflow its stack, or take it more than linear time.
//!
//! Quotes are not heeded, which is near enough for limits this far above real commands.

const MAX_EXPANSIONS: usize = 64;
const MAX_PARENTHESES: usize = 1000;
const MAX_PREFIXES: usize = 64;

pub fn is_shallow(text: &str) -> bool {
    // Counting is much quicker than following, and settles nearly every line.
    let has_many = |byte| memchr::memchr_iter(byte, text.as_bytes()).count() > MAX_EXPANSIONS;
    (!(has_many(b'$') || has_many(b'(')) || has_few_open_brackets(text)) && has_few_prefixes(text)
}

fn has_few_open_brackets(text: &str) -> bool {
    let (mut expansions, mut parentheses) = (0_usize, 0_usize);
    text.as_bytes().windows(2).all(|pair| {
        match pair {
            [b'$', b'{'] => expansions += 1,
            [_, b'}'] => expansions = expansions.saturating_sub(1),
            [_, b'('] => parentheses += 1,
            [_, b')'] => parentheses = parentheses.saturating_sub(1),
            _ => {}
        }
        expansions <= MAX_EXPANSIONS && parentheses <= MAX_PARENTHESES
    })
}

/// These words wrap the rest of a command without a bracket.
fn has_few_prefixes(text: &str) -> bool {
    let mut in_a_row = 0;
    text.split_ascii_whitespace().all(|word| {
        in_a_row = if matches!(word, "time" | "-p" | "coproc" | "!") {
            in_a_row + 1
        } else {
            0
        };
        in_a_row <= MAX_PREFIXES
    })
}
