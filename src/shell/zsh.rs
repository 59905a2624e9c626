//! zsh's forms of a word, which bash's grammar takes for plain text.

/// The qualifiers that agents use most: allow no match, match hidden names, and pick by file type.
const PLAIN_QUALIFIERS: &str = "ND./@";
/// The further characters of qualifiers that sort, or pick by age and size, as in `om[1,3]`.
const OTHER_QUALIFIERS: &str = "^-+,[]0123456789oOmacLnhdwMk";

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
