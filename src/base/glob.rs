//! Wildcards, matched without a compile step, which a short-lived process has no time for.

use std::ops::Range;

/// The most spellings that one pattern's braces expand to.
pub const MAX_SPELLINGS: usize = 256;

/// Where a match can go on after a mismatch: the latest star then takes one more element.
/// Earlier stars never need to take more, so matching cannot take exponential time.
struct LatestStar<T> {
    /// The place in the pattern after the star.
    pattern: T,
    /// The place in the text after what the star has taken so far.
    text: T,
}

/// Whether the text holds a wildcard.
pub fn is_wild(text: &str) -> bool {
    text.bytes().any(|byte| matches!(byte, b'*' | b'?' | b'['))
}

/// Matches `*`, `?`, `[a-z]` and `[!a-z]` against the whole text. A backslash makes the next
/// character plain.
pub fn matches<'a>(mut pattern: &'a str, mut text: &'a str) -> bool {
    let mut latest_star = None;
    loop {
        if let Some(rest) = pattern.strip_prefix('*') {
            pattern = rest;
            latest_star = Some(LatestStar { pattern, text });
            continue;
        }
        let Some(next) = text.chars().next() else {
            return pattern.is_empty();
        };

        if let Some(rest) = accept(pattern, next) {
            pattern = rest;
            text = without_first(text);
        } else if let Some(star) = &mut latest_star {
            star.text = without_first(star.text);
            pattern = star.pattern;
            text = star.text;
        } else {
            return false;
        }
    }
}

fn without_first(text: &str) -> &str {
    let mut chars = text.chars();
    chars.next();
    chars.as_str()
}

/// The rest of the pattern, if its first element accepts the character.
fn accept(pattern: &str, character: char) -> Option<&str> {
    let mut chars = pattern.chars();
    let is_accepted = match chars.next()? {
        '?' => true,
        '\\' => chars.next().unwrap_or('\\') == character,
        // A bracket that is never closed is a plain character.
        '[' if let Some(class) = CharClass::parse(chars.as_str()) => {
            chars = class.rest.chars();
            class.accepts(character)
        }
        plain => plain == character,
    };
    is_accepted.then_some(chars.as_str())
}

/// A `[a-z]` or `[!a-z]` in a pattern.
struct CharClass<'a> {
    members: &'a str,
    is_negated: bool,
    /// The pattern after the closing bracket.
    rest: &'a str,
}

impl<'a> CharClass<'a> {
    fn parse(after_bracket: &'a str) -> Option<Self> {
        let after_negation = after_bracket.strip_prefix(['!', '^']);
        let body = after_negation.unwrap_or(after_bracket);
        // A class cannot be empty, so a `]` that comes first is a member.
        let (end, _) = body.char_indices().skip(1).find(|(_, c)| *c == ']')?;
        Some(Self {
            members: &body[..end],
            is_negated: after_negation.is_some(),
            rest: &body[end + 1..],
        })
    }

    fn accepts(&self, character: char) -> bool {
        let members: Vec<char> = self.members.chars().collect();
        let is_in_range = members
            .windows(3)
            .any(|three| matches!(*three, [low, '-', high] if (low..=high).contains(&character)));
        let is_member = is_in_range || members.contains(&character);
        is_member != self.is_negated
    }
}

/// Matches path parts one by one, where a `**` part stands for any number of them. `part_matches`
/// gets the index of a path part, then the pattern part and the path part.
pub fn matches_parts(
    pattern: &[impl AsRef<str>],
    path: &[&str],
    part_matches: impl Fn(usize, &str, &str) -> bool,
) -> bool {
    let mut at = 0;
    let mut depth = 0;
    let mut latest_star = None;
    loop {
        let part = pattern.get(at).map(AsRef::as_ref);
        if part == Some("**") {
            at += 1;
            latest_star = Some(LatestStar {
                pattern: at,
                text: depth,
            });
            continue;
        }
        let Some(name) = path.get(depth) else {
            return part.is_none();
        };

        if part.is_some_and(|part| part_matches(depth, part, name)) {
            at += 1;
            depth += 1;
        } else if let Some(star) = &mut latest_star {
            star.text += 1;
            at = star.pattern;
            depth = star.text;
        } else {
            return false;
        }
    }
}

/// Every spelling of `a.{js,ts}`. Beyond `MAX_SPELLINGS`, braces are left as they are.
pub fn expand_braces(text: &str) -> Vec<String> {
    let mut done = Vec::new();
    let mut waiting = vec![text.to_owned()];
    while let Some(text) = waiting.pop() {
        if done.len() + waiting.len() < MAX_SPELLINGS
            && let Some(choices) = first_choices(&text)
        {
            let before = &text[..choices.start - 1];
            let after = &text[choices.end + 1..];
            // `waiting` is a stack, so the first choice goes in last.
            for choice in text[choices].rsplit(',') {
                waiting.push([before, choice, after].concat());
            }
        } else {
            done.push(text);
        }
    }
    done
}

/// The inside of the first braces that hold a comma and no further braces.
fn first_choices(text: &str) -> Option<Range<usize>> {
    let mut inside_start = None;
    for (at, byte) in text.bytes().enumerate() {
        if byte == b'{' {
            inside_start = Some(at + 1);
        } else if byte == b'}'
            && let Some(start) = inside_start.take()
            && text[start..at].contains(',')
        {
            return Some(start..at);
        }
    }
    None
}

/// The longest stretch that every match of the pattern contains.
pub fn longest_literal(pattern: &str) -> &str {
    let mut longest = 0..0;
    let mut start = 0;
    for (at, byte) in pattern.bytes().enumerate() {
        match byte {
            // Telling where a class or an escape ends takes parsing, and a shorter stretch will do.
            b'[' | b'\\' => break,
            b'*' | b'?' => start = at + 1,
            _ if at + 1 - start > longest.len() => longest = start..at + 1,
            _ => {}
        }
    }
    &pattern[longest]
}

/// A pattern that matches just this text.
pub fn escape(text: &str) -> String {
    let mut pattern = String::with_capacity(text.len());
    for character in text.chars() {
        if matches!(character, '*' | '?' | '[' | '\\') {
            pattern.push('\\');
        }
        pattern.push(character);
    }
    pattern
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wildcards_match_the_whole_text() {
        for (pattern, text, expected) in [
            ("*.rs", "main.rs", true),
            ("*.rs", "main.rsx", false),
            ("*", "", true),
            ("?", "", false),
            ("a*b*c", "aXbXbXc", true),
            ("?é[a-c][!x]", "üébz", true),
            ("[!a]", "a", false),
            ("[^a]", "b", true),
            ("[]a]", "]", true),
            ("[", "[", true),
            (r"\[id\].ts", "[id].ts", true),
            (r"\*", "a", false),
        ] {
            assert_eq!(matches(pattern, text), expected, "{pattern} on {text}");
        }
    }

    #[test]
    fn two_stars_stand_for_any_number_of_parts() {
        for (pattern, path, expected) in [
            ("src/*.rs", "src/a.rs", true),
            ("src/*.rs", "src/cli/a.rs", false),
            ("src/**/*.rs", "src/a.rs", true),
            ("**/test/*", "a/test/b/test/c", true),
            ("src/**", "lib/a.rs", false),
        ] {
            let pattern_parts: Vec<&str> = pattern.split('/').collect();
            let parts: Vec<&str> = path.split('/').collect();
            let found = matches_parts(&pattern_parts, &parts, |_, part, name| matches(part, name));
            assert_eq!(found, expected, "{pattern} on {path}");
        }
    }

    #[test]
    fn braces_expand_in_order() {
        for (text, expected) in [
            ("{a,b}.{x,y}", "a.x a.y b.x b.y"),
            ("a{,.bak}", "a a.bak"),
            ("{}{a}{b,c", "{}{a}{b,c"),
        ] {
            assert_eq!(expand_braces(text).join(" "), expected);
        }
        assert!(expand_braces(&"{a,b}".repeat(40)).len() <= 2 * MAX_SPELLINGS);
    }

    #[test]
    fn the_longest_literal_has_no_wildcard() {
        for (pattern, expected) in [("a*lock?b", "lock"), ("ab[cdef]", "ab"), ("*", "")] {
            assert_eq!(longest_literal(pattern), expected);
        }
    }

    #[test]
    fn escaped_text_matches_only_itself() {
        for text in ["[id].ts", "a*?", r"a\b"] {
            assert!(matches(&escape(text), text), "{text}");
            assert!(!matches(&escape(text), "abc"), "{text}");
        }
    }
}
