//! Keeps the comments of whatever an edit replaces or removes.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

/// A comment, or a string of any of TOML's four kinds, in which `#` starts none.
static STRING_OR_COMMENT: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let pattern = concat!(
        r#"(?s)"""(?:\\.|[^\\])*?"{3,5}|'''.*?'{3,5}"#,
        r#"|"(?:\\.|[^"\\])*"|'[^']*'|#[^\r\n]*"#,
    );
    Regex::new(pattern).ok()
});

/// The edited text, with each comment that it has lost on a line of its own where the edit begins.
pub fn restore(before: &str, mut edited: String) -> String {
    let mut kept = comments(&edited);
    let mut lost = String::new();
    for comment in comments(before) {
        match kept.iter().position(|other| *other == comment) {
            Some(index) => {
                kept.remove(index);
            }
            None => lost += &format!("{comment}\n"),
        }
    }

    if !lost.is_empty() {
        edited.insert_str(start_of_edit(before, &edited), &lost);
    }
    edited
}

fn comments(text: &str) -> Vec<&str> {
    let found = strings_and_comments(text).into_iter();
    let texts = found.map(|range| &text[range]);
    texts.filter(|text| text.starts_with('#')).collect()
}

fn strings_and_comments(text: &str) -> Vec<Range<usize>> {
    let regexes = STRING_OR_COMMENT.iter();
    let found = regexes.flat_map(|regex| regex.find_iter(text));
    found.map(|found| found.range()).collect()
}

/// The start of the first line that differs, or of an earlier one if that lies within a string.
fn start_of_edit(before: &str, edited: &str) -> usize {
    let pairs = before.bytes().zip(edited.bytes());
    let shared = pairs.take_while(|(old, new)| old == new).count();

    let mut start = line_start(edited, edited.floor_char_boundary(shared));
    for range in strings_and_comments(edited).iter().rev() {
        if range.contains(&start) {
            start = line_start(edited, range.start);
        }
    }
    start
}

fn line_start(text: &str, offset: usize) -> usize {
    text[..offset].rfind('\n').map_or(0, |at| at + 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_hash_in_a_string_starts_no_comment() {
        let text = "a = ['#', \"\\\"#\"] # it's\nb = '''\n# no'''' # 2\nc = \"\"\"\n#\"\"\"";
        assert_eq!(comments(text), ["# it's", "# 2"]);
    }

    #[test]
    fn a_comment_is_not_restored_into_a_string() {
        let restored = restore("a = '''\nx''' # why\n", "a = '''\ny'''\n".into());
        assert_eq!(restored, "# why\na = '''\ny'''\n");
    }
}
