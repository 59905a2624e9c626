//! Quotes and backslashes, where the parser leaves them in the text.

use std::ops::Range;

/// Whether a part of a word stands in double quotes. A heredoc counts as quoted.
#[derive(Clone, Copy, PartialEq)]
pub enum Quoting {
    Unquoted,
    Quoted,
}

/// Which characters a backslash escapes. Before any other, it is a plain backslash.
#[derive(Clone, Copy)]
pub enum Escapable {
    Any,
    OneOf(&'static str),
}

impl Escapable {
    pub const IN_DOUBLE_QUOTES: Self = Self::OneOf("$`\"\\");
    pub const IN_HEREDOC: Self = Self::OneOf("$`\\");
    pub const IN_BACKTICKS: Self = Self::OneOf("$`\\");

    fn includes(self, character: char) -> bool {
        match self {
            Self::Any => true,
            Self::OneOf(characters) => characters.contains(character),
        }
    }
}

/// Appends the text to `out`, without the backslashes that escape something.
pub fn unescape(text: &str, escapable: Escapable, out: &mut String) {
    let mut rest = text;
    while let Some((before, after)) = rest.split_once('\\') {
        out.push_str(before);
        let mut chars = after.chars();
        match chars.next() {
            // A line break after a backslash only continues the line.
            Some('\n') => {}
            Some(next) if escapable.includes(next) => out.push(next),
            Some(next) => out.extend(['\\', next]),
            None => out.push('\\'),
        }
        rest = chars.as_str();
    }
    out.push_str(rest);
}

/// Where the code of each outermost `$(…)` and pair of backticks stands in the text. The search
/// ends at one that is not closed.
pub fn substitution_bodies(text: &str) -> Vec<Range<usize>> {
    let bytes = text.as_bytes();
    let mut bodies = Vec::new();
    let mut in_double_quotes = false;
    let mut at = 0;

    while let Some(&byte) = bytes.get(at) {
        at += 1;
        let rest = &bytes[at..];
        match byte {
            // `$((` starts a sum, whose inside is searched like any other text.
            b'$' if rest.starts_with(b"(") && !rest.starts_with(b"((") => {
                let Some(end) = closing_parenthesis(rest) else {
                    break;
                };
                bodies.push(at + 1..at + end);
                at += end + 1;
            }
            b'`' => {
                let Some(end) = memchr::memchr(b'`', rest) else {
                    break;
                };
                bodies.push(at..at + end);
                at += end + 1;
            }
            b'\'' if !in_double_quotes => {
                if let Some(end) = memchr::memchr(b'\'', rest) {
                    at += end + 1;
                }
            }
            b'"' => in_double_quotes = !in_double_quotes,
            b'\\' => at += 1,
            _ => {}
        }
    }
    bodies
}

/// The offset of the parenthesis that closes the one that `bytes` starts with.
pub fn closing_parenthesis(bytes: &[u8]) -> Option<usize> {
    let mut depth = 0_usize;
    for (at, byte) in bytes.iter().enumerate() {
        match byte {
            b'(' => depth += 1,
            b')' if depth == 1 => return Some(at),
            b')' => depth -= 1,
            _ => {}
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(text: &str, expected: &[&str]) {
        let bodies = substitution_bodies(text).into_iter();
        let found: Vec<&str> = bodies.map(|body| &text[body]).collect();
        assert_eq!(found, expected);
    }

    #[test]
    fn substitutions_are_found_where_they_would_run() {
        check("$(a $(b)) `c`", &["a $(b)", "c"]);
        check("$((1 + $(a)))", &["a"]);
        check(r#""'$(a)'""#, &["a"]);
        check(r"'$(a)' \$(b)", &[]);
        check("$(a) $(b", &["a"]);
    }
}
