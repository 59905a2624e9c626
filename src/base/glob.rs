//! Wildcards, matched without a compile step: the live hook cannot afford one.

/// The most spellings that one pattern's braces expand to.
pub const MAX_SPELLINGS: usize = 256;

/// Whether the text holds a wildcard.
pub fn is_wild(text: &str) -> bool {
    text.bytes().any(|byte| matches!(byte, b'*' | b'?' | b'['))
}

/// Matches `*`, `?`, `[a-z]` and `[!a-z]` against the whole text. A backslash makes the next character plain.
pub fn matches(pattern: &str, text: &str) -> bool {
    let (mut pattern, mut text) = (pattern, text);
    let mut retry: Option<(&str, &str)> = None;
    loop {
        if let Some(rest) = pattern.strip_prefix('*') {
            pattern = rest;
            retry = Some((pattern, text));
            continue;
        }
        let Some(next) = text.chars().next() else {
            return pattern.is_empty();
        };
        if let Some(rest) = take(pattern, next) {
            (pattern, text) = (rest, &text[next.len_utf8()..]);
        } else if let Some((after_star, from)) = retry {
            (pattern, text) = (
                after_star,
                &from[from.chars().next().map_or(0, char::len_utf8)..],
            );
            retry = Some((pattern, text));
        } else {
            return false;
        }
    }
}

/// The rest of the pattern, if its first element accepts the character.
fn take(pattern: &str, wanted: char) -> Option<&str> {
    let mut chars = pattern.chars();
    let accepted = match chars.next()? {
        '?' => true,
        '\\' => chars.next().unwrap_or('\\') == wanted,
        '[' => match class(chars.as_str(), wanted) {
            Some((accepted, rest)) => return accepted.then_some(rest),
            None => wanted == '[',
        },
        plain => plain == wanted,
    };
    accepted.then_some(chars.as_str())
}

fn class(after_bracket: &str, wanted: char) -> Option<(bool, &str)> {
    let body = after_bracket
        .strip_prefix(['!', '^'])
        .unwrap_or(after_bracket);
    let end = body.char_indices().skip(1).find(|(_, c)| *c == ']')?.0;
    let members: Vec<char> = body[..end].chars().collect();
    let in_range = members
        .windows(3)
        .any(|w| w[1] == '-' && (w[0]..=w[2]).contains(&wanted));
    let negated = body.len() != after_bracket.len();
    Some((
        (in_range || members.contains(&wanted)) != negated,
        &body[end + 1..],
    ))
}

/// Matches path parts one by one, where a `**` part stands for any number of them.
/// `same` gets the path part's depth, then the pattern part and the path part.
pub fn matches_parts(
    pattern: &[impl AsRef<str>],
    path: &[&str],
    same: impl Fn(usize, &str, &str) -> bool,
) -> bool {
    let (mut at, mut depth) = (0, 0);
    let mut retry = None;
    loop {
        let part = pattern.get(at).map(AsRef::as_ref);
        if part == Some("**") {
            at += 1;
            retry = Some((at, depth));
        } else if depth == path.len() {
            return part.is_none();
        } else if part.is_some_and(|part| same(depth, part, path[depth])) {
            (at, depth) = (at + 1, depth + 1);
        } else if let Some((after_star, from)) = retry {
            (at, depth) = (after_star, from + 1);
            retry = Some((at, depth));
        } else {
            return false;
        }
    }
}

/// Every spelling of `a.{js,ts}`.
pub fn expand_braces(text: &str) -> Vec<String> {
    let (mut done, mut waiting) = (Vec::new(), vec![text.to_owned()]);
    while let Some(text) = waiting.pop() {
        match first_choice(&text).filter(|_| done.len() + waiting.len() < MAX_SPELLINGS) {
            Some((open, close)) => waiting.extend(
                text[open + 1..close]
                    .rsplit(',')
                    .map(|choice| [&text[..open], choice, &text[close + 1..]].concat()),
            ),
            None => done.push(text),
        }
    }
    done
}

fn first_choice(text: &str) -> Option<(usize, usize)> {
    let mut open = None;
    for (at, byte) in text.bytes().enumerate() {
        match (byte, open) {
            (b'{', _) => open = Some(at),
            (b'}', Some(start)) if text[start..at].contains(',') => return Some((start, at)),
            (b'}', _) => open = None,
            _ => {}
        }
    }
    None
}

/// The longest stretch that every match of the pattern contains.
pub fn longest_literal(pattern: &str) -> &str {
    let (mut longest, mut from) = (0..0, 0);
    for (at, byte) in pattern.bytes().enumerate() {
        match byte {
            b'[' | b'\\' => break,
            b'*' | b'?' => from = at + 1,
            _ if at + 1 - from > longest.len() => longest = from..at + 1,
            _ => {}
        }
    }
    &pattern[longest]
}

/// A pattern that matches just this text.
pub fn escape(text: &str) -> String {
    text.chars()
        .flat_map(|c| "*?[\\".contains(c).then_some('\\').into_iter().chain([c]))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wildcards() {
        for (pattern, text, expected) in [
            ("*.rs", "main.rs", true),
            ("*.rs", "main.rsx", false),
            ("a*b*c", "aXbXbXc", true),
            ("?é[a-c][!x]", "üébz", true),
            ("[!a]", "a", false),
            ("[", "[", true),
            (r"\[id\].ts", "[id].ts", true),
            ("*", "", true),
        ] {
            assert_eq!(matches(pattern, text), expected, "{pattern} on {text}");
        }
        assert_eq!(
            expand_braces("{a,b}.{x,y}{}"),
            ["a.x{}", "a.y{}", "b.x{}", "b.y{}"]
        );
        assert!(expand_braces(&"{a,b}".repeat(40)).len() <= 2 * MAX_SPELLINGS);
    }
}
