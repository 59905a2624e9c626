//! Wildcards, matched without a compile step, which a short-lived process has no time for.
//!
//! All globs of a rule have one syntax: `*`, `?`, `[a-z]`, `{a,b}`, `**/` and the backslash. On a
//! path a wildcard stays within one name, and on a word it also takes slashes.

use std::ops::Range;

/// The most spellings that one pattern's braces expand to.
pub const MAX_SPELLINGS: usize = 256;
/// The ways in which a glob on a word can start at the home folder.
const HOME_SPELLINGS: [&str; 3] = ["~", "$HOME", "${HOME}"];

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

/// Matches a word of a command, in which the shell has already replaced `~` with the home folder.
pub fn matches_word(pattern: &str, word: &str, home: &str) -> bool {
    if matches(pattern, word) {
        return true;
    }
    let Some(rest) = after_home(pattern) else {
        return false;
    };
    match word.strip_prefix(home) {
        Some("" | "/") if matches!(rest, "" | "/") => true,
        Some(below) => matches(rest, below),
        None => false,
    }
}

/// The rest of a pattern that starts at the home folder.
pub fn after_home(pattern: &str) -> Option<&str> {
    HOME_SPELLINGS
        .iter()
        .find_map(|home| pattern.strip_prefix(home))
        .filter(|rest| rest.is_empty() || rest.starts_with('/'))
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
        self.has_member(character) != self.is_negated
    }

    fn has_member(&self, character: char) -> bool {
        let mut members = self.members.chars();
        while let Some(low) = members.next() {
            let mut high = low;
            // A dash is a member only where it does not stand between two others.
            let mut ahead = members.clone();
            if ahead.next() == Some('-')
                && let Some(end) = ahead.next()
            {
                high = end;
                members = ahead;
            }
            if (low..=high).contains(&character) {
                return true;
            }
        }
        false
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

/// The globs without braces that a rule's glob stands for, unless they are too many.
pub fn spellings(pattern: &str) -> Result<Vec<String>, String> {
    let spellings = expand(pattern, syntax_of_glob);
    if spellings.len() >= MAX_SPELLINGS {
        return Err(format!(
            "the braces must make fewer than {MAX_SPELLINGS} spellings; use a wildcard"
        ));
    }
    Ok(spellings)
}

/// The same for a glob on a word. That is not matched part by part, so a `**/` that stands for no
/// folder needs a spelling of its own.
pub fn word_spellings(pattern: &str) -> Result<Vec<String>, String> {
    let mut all = Vec::new();
    for spelling in spellings(pattern)? {
        let parts = spelling.split_inclusive('/');
        let with_choices: String = parts
            .map(|part| if part == "**/" { "{*/,}" } else { part })
            .collect();
        all.extend(spellings(&with_choices)?);
    }
    Ok(all)
}

/// Every spelling of a shell word such as `a.{js,ts}`, which has lost its backslashes already.
pub fn expand_braces(text: &str) -> Vec<String> {
    expand(text, str::to_owned)
}

/// The pattern with its escapes and classes blanked out, since braces and commas in those are plain
/// characters. All else keeps its offset.
fn syntax_of_glob(mut pattern: &str) -> String {
    let mut syntax = String::with_capacity(pattern.len());
    while let Some(first) = pattern.chars().next() {
        let after = without_first(pattern);
        let rest = match first {
            '\\' => without_first(after),
            '[' if let Some(class) = CharClass::parse(after) => class.rest,
            _ => after,
        };
        if rest.len() == after.len() {
            syntax.push(first);
        } else {
            syntax.push_str(&" ".repeat(pattern.len() - rest.len()));
        }
        pattern = rest;
    }
    syntax
}

/// Expands the braces that `syntax_of` leaves in a text. Beyond `MAX_SPELLINGS`, they stay.
fn expand(text: &str, syntax_of: fn(&str) -> String) -> Vec<String> {
    if !text.contains('{') {
        return vec![text.to_owned()];
    }

    let mut done = Vec::new();
    let mut waiting = vec![text.to_owned()];
    while let Some(text) = waiting.pop() {
        let syntax = syntax_of(&text);
        if done.len() + waiting.len() < MAX_SPELLINGS
            && let Some(choices) = first_choices(&syntax)
        {
            let before = &text[..choices.start - 1];
            let after = &text[choices.end + 1..];
            // `waiting` is a stack, so the first choice goes in last.
            let mut end = choices.end;
            for choice in syntax[choices].rsplit(',') {
                let start = end - choice.len();
                waiting.push([before, &text[start..end], after].concat());
                end = start - 1;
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
    // Without a comma, braces are plain already.
    let has_comma = text.contains(',');
    for character in text.chars() {
        if matches!(character, '*' | '?' | '[' | '\\') || (character == '{' && has_comma) {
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
            ("[0-9]", "-", false),
            ("[0-9-]", "-", true),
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
    fn only_live_braces_make_spellings() {
        for (pattern, expected) in [
            (r"\{a,b}", r"\{a,b}"),
            (r"{a\,b,[,}]}", r"a\,b [,}]"),
            ("stash@{0}", "stash@{0}"),
            ("**/.env", "*/.env .env"),
        ] {
            assert_eq!(word_spellings(pattern).unwrap().join(" "), expected);
        }
        assert!(spellings(&"{a,b}".repeat(8)).is_err());
    }

    #[test]
    fn a_glob_on_a_word_may_start_at_the_home_folder() {
        for (pattern, word, expected) in [
            ("~", "/home/al", true),
            ("~", "/home/al/", true),
            ("$HOME/", "/home/al", true),
            ("~", "~", true),
            ("~", "/home/al/shop", false),
            ("~/.ssh/*", "/home/al/.ssh/config", true),
            ("~/*", "/home/alice/x", false),
            ("~*", "/home/al", false),
        ] {
            let found = matches_word(pattern, word, "/home/al");
            assert_eq!(found, expected, "{pattern} on {word}");
        }
    }

    #[test]
    fn the_longest_literal_has_no_wildcard() {
        for (pattern, expected) in [("a*lock?b", "lock"), ("ab[cdef]", "ab"), ("*", "")] {
            assert_eq!(longest_literal(pattern), expected);
        }
    }

    #[test]
    fn escaped_text_matches_only_itself() {
        for text in ["[id].ts", "a*?", r"a\b", "{a,b}"] {
            assert_eq!(spellings(&escape(text)).unwrap().len(), 1);
            assert!(matches(&escape(text), text), "{text}");
            assert!(!matches(&escape(text), "abc"), "{text}");
        }
    }
}
