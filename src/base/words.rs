//! Small pieces of English, and lists of words.

/// How much of a mistyped name is compared, since the time grows with its length.
const MAX_TYPED_CHARS: usize = 64;
/// How alike two names must be for one to be a likely typo of the other, from 0 to 1.
const MIN_SIMILARITY: f64 = 0.8;

/// `1234567` as `1,234,567`.
pub fn number(n: usize) -> String {
    let mut text = n.to_string();
    let mut group_start = text.len();
    while group_start > 3 {
        group_start -= 3;
        text.insert(group_start, ',');
    }
    text
}

/// `1 call`, `2 calls`.
pub fn count(n: usize, noun: &str) -> String {
    let ending = if n == 1 {
        ""
    } else if noun.ends_with(['s', 'x']) {
        "es"
    } else {
        "s"
    };
    format!("{} {noun}{ending}", number(n))
}

/// A large count, rounded to a few characters: `900`, `8k`, `1.2M`.
pub fn tokens(n: u32) -> String {
    match n {
        0..1000 => n.to_string(),
        // Any more would round to `1000k`.
        1000..999_500 => format!("{}k", (n + 500) / 1000),
        _ => format!("{:.1}M", f64::from(n) / 1e6),
    }
}

/// A time in a few characters: `40 ms`, `2.5 s`, `3m 09s`, `1h 20m`.
pub fn duration(ms: u64) -> String {
    let seconds = ms / 1000;
    match seconds {
        0 => format!("{ms} ms"),
        1..60 => format!("{seconds}.{} s", ms % 1000 / 100),
        60..3600 => format!("{}m {:02}s", seconds / 60, seconds % 60),
        _ => format!("{}h {:02}m", seconds / 3600, seconds / 60 % 60),
    }
}

/// The text on one line, cut to at most `most` characters.
pub fn brief(text: &str, most: usize) -> String {
    // The characters come lazily, because the text may be far longer than what is kept.
    let mut chars = text
        .split_whitespace()
        .flat_map(|word| " ".chars().chain(word.chars()))
        .skip(1);
    let mut brief: String = chars.by_ref().take(most).collect();

    if chars.next().is_some() {
        brief.pop();
        brief.push('…');
    }
    brief
}

/// The known name that a mistyped one most likely meant.
pub fn closest<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed: String = typed.chars().take(MAX_TYPED_CHARS).collect();
    let typed = typed.to_lowercase();

    let (name, _) = known
        .into_iter()
        .map(|name| (name, strsim::jaro_winkler(&typed, &name.to_lowercase())))
        .filter(|(_, similarity)| *similarity > MIN_SIMILARITY)
        .max_by(|(_, one), (_, other)| one.total_cmp(other))?;
    Some(name)
}

/// Whether a space-separated table lists the word.
pub fn listed(table: &str, word: &str) -> bool {
    let Some(last_byte) = word.bytes().next_back() else {
        return false;
    };
    // Jumping to each place with the right last byte is quicker than splitting the table. The first
    // would not do, since all flags have the same.
    let mut ends = memchr::memchr_iter(last_byte, table.as_bytes()).map(|at| at + 1);
    // A word with a space in it would match two neighbours in the table.
    ends.any(|end| is_entry_before(table.as_bytes(), end, word)) && !word.contains(' ')
}

/// Whether the word ends at this offset of the table, and is not part of a longer one.
fn is_entry_before(table: &[u8], end: usize, word: &str) -> bool {
    table.get(end).is_none_or(u8::is_ascii_whitespace)
        && table[..end]
            .strip_suffix(word.as_bytes())
            .is_some_and(|before| before.last().is_none_or(u8::is_ascii_whitespace))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_are_written_as_in_english() {
        for (n, noun, expected) in [
            (0, "call", "0 calls"),
            (1, "fix", "1 fix"),
            (999, "fix", "999 fixes"),
            (1000, "pass", "1,000 passes"),
            (123_456_789, "call", "123,456,789 calls"),
        ] {
            assert_eq!(count(n, noun), expected);
        }
    }

    #[test]
    fn large_counts_are_rounded() {
        for (n, expected) in [(999, "999"), (1500, "2k"), (999_500, "1.0M")] {
            assert_eq!(tokens(n), expected);
        }
    }

    #[test]
    fn brief_text_fits_on_a_line() {
        for (text, expected) in [(" a\n\tb ", "a b"), ("abcde", "abcde"), ("abcdef", "abcd…")] {
            assert_eq!(brief(text, 5), expected);
        }
    }

    #[test]
    fn only_a_similar_name_is_suggested() {
        for (typed, expected) in [("Mesage", Some("message")), ("zzz", None)] {
            assert_eq!(closest(typed, ["action", "message"]), expected);
        }
    }

    #[test]
    fn only_whole_entries_are_listed() {
        for word in ["rm", "rmdir", "-f"] {
            assert!(listed("rmdir rm -f", word), "{word}");
        }
        for word in ["r", "dir", "f", "rm -f", ""] {
            assert!(!listed("rmdir rm -f", word), "{word}");
        }
    }
}
