//! Narrowing a list by a loosely typed query.

use std::cmp::Reverse;

use nucleo_matcher::pattern::{CaseMatching, Normalization, Pattern};
use nucleo_matcher::{Matcher, Utf32Str};

/// The items whose text matches the query, the best first. Equally good ones keep their order.
pub fn matches<'a, T>(query: &str, items: &'a [T], text_of: impl Fn(&T) -> String) -> Vec<&'a T> {
    if query.is_empty() {
        return items.iter().collect();
    }

    let pattern = Pattern::parse(query, CaseMatching::Ignore, Normalization::Smart);
    let mut matcher = Matcher::default();
    let mut scratch = Vec::new();
    let mut scored = Vec::new();
    for item in items {
        let text = text_of(item);
        if let Some(score) = pattern.score(Utf32Str::new(&text, &mut scratch), &mut matcher) {
            scored.push((score, item));
        }
    }

    scored.sort_by_key(|(score, _)| Reverse(*score));
    scored.into_iter().map(|(_, item)| item).collect()
}

#[cfg(test)]
mod tests {
    fn check(query: &str, expected: &[&str]) {
        let items = ["put the sash back", "git push", "use uv"];
        let found = super::matches(query, &items, |item| item.to_string());
        assert_eq!(
            found.into_iter().copied().collect::<Vec<_>>(),
            expected,
            "{query}"
        );
    }

    #[test]
    fn the_closest_match_comes_first() {
        check("", &["put the sash back", "git push", "use uv"]);
        check("push", &["git push", "put the sash back"]);
        check("UV", &["use uv"]);
        check("zzz", &[]);
    }
}
