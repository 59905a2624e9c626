//! One match of a rule's regex, and which parts of the text it depends on.
//!
//! That is found by changing the text and asking again, so two spellings of a regex get one answer.

use std::ops::Range;

use regex::Regex;

use crate::rule::Pattern;

/// Stands in for a word, to see whether the regex cares which word it is.
pub const OTHER_WORD: &str = "qzq";

pub struct TextMatch<'a> {
    regex: &'a Regex,
    pub text: &'a str,
    pub range: Range<usize>,
}

impl<'a> TextMatch<'a> {
    /// Every match of any of the regexes.
    pub fn all(patterns: &'a [Pattern], text: &'a str) -> Vec<Self> {
        let mut all = Vec::new();
        for regex in patterns.iter().filter_map(|pattern| pattern.regex().ok()) {
            all.extend(regex.find_iter(text).map(|found| Self {
                regex,
                text,
                range: found.range(),
            }));
        }
        all
    }

    pub fn as_str(&self) -> &'a str {
        &self.text[self.range.clone()]
    }

    /// Whether the regex still matches at this place once `part` of the text is replaced.
    pub fn survives(&self, part: Range<usize>, replacement: &str) -> bool {
        let start = self.range.start.min(part.start);
        let end = part.start + replacement.len();
        let mut changed = self.text.to_owned();
        changed.replace_range(part, replacement);

        let found = self.regex.find_at(&changed, start);
        found.is_some_and(|found| found.start() < end)
    }

    /// Whether it takes these words to match, where `.+` would match any.
    pub fn needs_its_words(&self) -> bool {
        !self.regex.is_match(OTHER_WORD)
    }

    /// The match's words for which the regex would take no other, in order.
    pub fn needed_words(&self) -> impl Iterator<Item = &'a str> {
        let mut start = self.range.start;
        let pieces = self.as_str().split_inclusive(char::is_whitespace);
        pieces.filter_map(move |piece| {
            let word = piece.trim_end();
            let part = start..start + word.len();
            start += piece.len();
            (!word.is_empty() && !self.survives(part, OTHER_WORD)).then_some(word)
        })
    }
}
