//! zsh's forms of a word, which bash's grammar takes for plain text.

use super::line::Word;

/// The letters of the modifiers in `$name:h`.
const MODIFIERS: &str = "htreluqQaAPcs";
/// The qualifiers that agents use most: allow no match, match hidden names, and pick by file type.
const PLAIN_QUALIFIERS: &str = "ND./@";
/// The further characters of qualifiers that sort, or pick by age and size, as in `om[1,3]`.
const OTHER_QUALIFIERS: &str = "^-+,[]0123456789oOmacLnhdwMk";

/// Which shell reads the code.
#[derive(Clone, Copy, PartialEq)]
pub enum Dialect {
    Bash,
    Zsh,
}

impl Dialect {
    pub fn of(shell: &str) -> Self {
        match shell {
            "zsh" => Self::Zsh,
            _ => Self::Bash,
        }
    }
}

/// False only if the text has none of `$x:h`, `$x[2]`, `{1..$n}`, `=cmd` and `>!`.
pub fn may_read_otherwise(text: &str) -> bool {
    memchr::memchr3_iter(b'$', b'=', b'!', text.as_bytes()).any(|at| {
        let (before, rest) = text.split_at(at);
        if let Some(name) = rest.strip_prefix('$') {
            let name = name.trim_start_matches('{');
            let after = name.trim_start_matches(|c: char| c.is_alphanumeric() || c == '_');
            suffix_length(after) > 0 || before.ends_with("..") || after.starts_with("..")
        } else if rest.starts_with('!') {
            before.ends_with(['>', '&'])
        } else {
            let is_in_word = before.ends_with(|c: char| c.is_alphanumeric() || c == '-');
            !is_in_word && command_after_equals(rest).is_some()
        }
    })
}

/// The name in `=name`, which stands for the path of that program.
pub fn command_after_equals(text: &str) -> Option<&str> {
    let name = text.strip_prefix('=')?;
    name.starts_with(char::is_alphanumeric).then_some(name)
}

/// The file of `>!file`, from a word that still starts with the `!`.
pub fn without_force_mark(word: &Word) -> Word {
    let name = word.text.strip_prefix('!').unwrap_or(&word.text);
    // The file is the next word, or one whose start has not been expanded as such.
    if name.is_empty() || name.starts_with(['~', '$', '`']) {
        return Word {
            is_unknown: true,
            ..word.clone()
        };
    }
    Word {
        text: name.into(),
        ..word.clone()
    }
}

/// How much of the text after `$name` belongs to it: a subscript, then modifiers.
pub fn suffix_length(text: &str) -> usize {
    let mut rest = text;
    if rest.starts_with('[') {
        rest = rest.split_once(']').map_or("", |(_, after)| after);
    }
    while let Some(after) = rest.strip_prefix(':')
        && let Some(after) = after.strip_prefix(|c| MODIFIERS.contains(c))
    {
        rest = after;
    }
    text.len() - rest.len()
}

/// A variable's elements after a suffix such as `[2]` or `:t:r`; `None` if they cannot be told.
pub fn with_suffix(values: &[Word], suffix: &str) -> Option<Vec<Word>> {
    let (values, modifiers) = match suffix.strip_prefix('[') {
        Some(rest) => {
            let (subscript, modifiers) = rest.split_once(']')?;
            (elements(values, subscript)?, modifiers)
        }
        None => (values, suffix),
    };

    let mut values = values.to_vec();
    for modifier in modifiers.split(':').skip(1) {
        for value in &mut values {
            // What stands in for an unknown part may hide any number of slashes and dots.
            if value.is_unknown || value.text.contains(['$', '`']) {
                return None;
            }
            value.text = modified(&value.text, modifier)?;
        }
    }
    Some(values)
}

fn elements<'v>(values: &'v [Word], subscript: &str) -> Option<&'v [Word]> {
    if subscript == "@" || subscript == "*" {
        return Some(values);
    }
    // A single value may be a plain variable, of which a subscript picks a character.
    if values.len() < 2 {
        return None;
    }
    let index = match subscript.strip_prefix('-') {
        Some(from_end) => values.len().checked_sub(from_end.parse().ok()?)?,
        None => subscript.parse::<usize>().ok()?.checked_sub(1)?,
    };
    values.get(index..=index)
}

fn modified(text: &str, modifier: &str) -> Option<String> {
    let path = text.trim_end_matches('/');
    let (folder, name) = path.rsplit_once('/').unwrap_or((".", path));
    let extension = text.rsplit_once('.').filter(|(_, end)| !end.contains('/'));
    Some(match modifier {
        "h" if folder.is_empty() || (path.is_empty() && !text.is_empty()) => "/".into(),
        "h" => folder.into(),
        "t" => name.into(),
        "r" => extension.map_or(text, |(root, _)| root).into(),
        "e" => extension.map_or("", |(_, end)| end).into(),
        "l" => text.to_lowercase(),
        "u" => text.to_uppercase(),
        _ => return None,
    })
}

/// The code in `=(…)`, which stands for a file that holds its output.
pub fn file_substitution(text: &str) -> Option<&str> {
    text.strip_prefix("=(")?.strip_suffix(')')
}

/// Whether the text starts like `$=name`, `$~name` or `$^name`.
pub fn starts_with_flagged_variable(text: &str) -> bool {
    matches!(text.as_bytes(), [b'$', b'=' | b'~' | b'^', ..])
}

/// A pattern without the qualifiers at its end, as in `*.log(N)`. They narrow what it finds by
/// other things than the name.
pub fn without_glob_qualifiers(text: &str) -> &str {
    let Some((pattern, qualifiers)) = text
        .strip_suffix(')')
        .and_then(|rest| rest.rsplit_once('('))
    else {
        return text;
    };

    // After these characters, the parentheses may be bash's, as in `@(a|b)`.
    let may_be_bash = pattern.ends_with(['?', '*', '+', '@', '!']);
    let are_qualifiers = qualifiers
        .chars()
        .all(|c| PLAIN_QUALIFIERS.contains(c) || (!may_be_bash && OTHER_QUALIFIERS.contains(c)));
    if are_qualifiers && !pattern.ends_with('$') && !qualifiers.is_empty() {
        pattern
    } else {
        text
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn modifiers_give_what_zsh_gives() {
        for (value, suffix, expected) in [
            ("p/q/r.tar.gz", ":h:h", "p"),
            ("p/q/r.tar.gz", ":t:r", "r.tar"),
            ("p/q/r.tar.gz", ":e", "gz"),
            ("r", ":h", "."),
            ("/a/", ":h", "/"),
            ("/a/", ":t", "a"),
            ("/", ":h", "/"),
            ("a.b/c", ":r", "a.b/c"),
        ] {
            let values = with_suffix(&[Word::plain(value)], suffix).unwrap();
            assert_eq!(values[0].text, expected, "{value}{suffix}");
        }
    }

    #[test]
    fn only_qualifiers_are_dropped() {
        for (text, expected) in [
            ("**/*.log(N)", "**/*.log"),
            ("build/*(/)", "build/*"),
            ("*.txt(om[1])", "*.txt"),
            ("!(mod)", "!(mod)"),
            ("*.(js|ts)", "*.(js|ts)"),
        ] {
            assert_eq!(without_glob_qualifiers(text), expected);
        }
    }
}
