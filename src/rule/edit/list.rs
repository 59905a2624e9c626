//! Changes to a list in brackets that leave its other items, and all its comments, where they are.
//!
//! `toml_edit` keeps a comment that follows an item's comma with the next item, or with the
//! closing bracket.

use toml_edit::{Array, RawString, Value};

const INDENT: &str = "    ";

/// Adds an item at the end, on a line of its own if the list has several lines.
pub fn push(list: &mut Array, item: Value) {
    let mut tail = String::new();
    if let Some(last) = list.iter_mut().last() {
        tail += text(last.decor().suffix());
        last.decor_mut().set_suffix("");
    }
    tail += text(Some(list.trailing()));

    let (comments, closing) = tail.split_at(tail.rfind('\n').unwrap_or(0));
    let prefix = match last_indent(list) {
        Some(indent) => format!("{comments}\n{indent}"),
        None if tail.contains('\n') => format!("{comments}\n{INDENT}"),
        None if list.is_empty() => String::new(),
        None => " ".into(),
    };
    list.push_formatted(item.decorated(prefix, ""));
    list.set_trailing(closing);
}

/// The indent of the last item that begins a line.
fn last_indent(list: &Array) -> Option<&str> {
    let prefixes = list.iter().map(|item| text(item.decor().prefix()));
    let indents = prefixes.filter_map(|prefix| Some(prefix.rsplit_once('\n')?.1));
    indents.last()
}

/// Removes the items that are not wanted.
pub fn retain(list: &mut Array, is_wanted: impl Fn(&Value) -> bool) {
    for index in (0..list.len()).rev() {
        if !list.get(index).is_some_and(&is_wanted) {
            remove(list, index);
        }
    }
}

fn remove(list: &mut Array, index: usize) {
    let removed = list.remove(index);
    let before = text(removed.decor().prefix());
    let after = text(removed.decor().suffix());

    if let Some(next) = list.get_mut(index) {
        let after = format!("{after}{}", text(next.decor().prefix()));
        next.decor_mut().set_prefix(close_gap(before, &after));
    } else {
        let after = format!("{after}{}", text(Some(list.trailing())));
        list.set_trailing(close_gap(before.trim_end_matches(' '), &after));
    }
}

/// What stood on both sides of an item, as one. Its line goes, unless a comment is on it.
fn close_gap(before: &str, after: &str) -> String {
    let after = after.trim_start_matches([' ', '\t']);
    match before.rfind('\n') {
        Some(line_break) if after.starts_with('\n') => format!("{}{after}", &before[..line_break]),
        _ => format!("{before}{after}"),
    }
}

/// Makes a list of strings hold those of `wanted`. The ones that it has keep their places.
pub fn set_strings(list: &mut Array, wanted: &Array) {
    retain(list, |item| has_string(wanted, item));
    for item in wanted {
        if !has_string(list, item) {
            push(list, item.clone());
        }
    }
}

fn has_string(list: &Array, string: &Value) -> bool {
    list.iter().any(|item| item.as_str() == string.as_str())
}

fn text(raw: Option<&RawString>) -> &str {
    raw.and_then(RawString::as_str).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(list: &str, wanted: &[&str], expected: &str) {
        let mut list: Value = list.parse().unwrap();
        let wanted = wanted.iter().copied().collect();
        set_strings(list.as_array_mut().unwrap(), &wanted);
        assert_eq!(list.to_string().replace('"', "'"), expected);
    }

    #[test]
    fn a_new_item_follows_the_layout() {
        for (list, expected) in [
            ("[]", "['a', 'b']"),
            ("[ 'a' ]", "[ 'a', 'b' ]"),
            ("[\n  'a', # x\n]", "[\n  'a', # x\n  'b',\n]"),
            ("[\n  'a' # x\n]", "[\n  'a', # x\n  'b'\n]"),
            ("[ # x\n]", "[ # x\n    'a',\n    'b'\n]"),
        ] {
            check(list, &["a", "b"], expected);
        }
    }

    #[test]
    fn a_removed_item_leaves_its_comments() {
        for (list, expected) in [
            ("['b', 'a', 'c']", "['a']"),
            ("[\n  'a', # x\n  'b',\n]", "[\n  'a', # x\n]"),
            ("[\n  'b', # y\n  'a', # x\n]", "[\n  # y\n  'a', # x\n]"),
            ("[\n  'a', # x\n  'b' # y\n]", "[\n  'a' # x\n# y\n]"),
        ] {
            check(list, &["a"], expected);
        }
    }
}
