//! Finding rows by their words.

use std::ops::Range;

use super::row::{Row, RowPart};
use crate::replay::Recording;
use crate::report::replay::actor;
use crate::report::story;

/// What the user has typed to narrow the rows down.
pub struct WordFilter<'a> {
    words: &'a str,
    pub is_inverted: bool,
}

impl<'a> WordFilter<'a> {
    /// `None` if there are no words, so that no row's text has to be made.
    pub fn parse(typed: &'a str) -> Option<Self> {
        let words = typed.strip_prefix('!').unwrap_or(typed);
        if words.trim().is_empty() {
            return None;
        }
        Some(Self {
            words,
            is_inverted: typed.starts_with('!'),
        })
    }

    pub fn admits_row(&self, recording: &Recording, row: &Row) -> bool {
        self.admits(&searched_text(recording, row))
    }

    fn admits(&self, text: &str) -> bool {
        contains_words(text, self.words) != self.is_inverted
    }
}

/// Whether the row has all of the words, in any letter case.
pub fn has_words(recording: &Recording, row: &Row, words: &str) -> bool {
    contains_words(&searched_text(recording, row), words)
}

/// The row's text, with the words that the timeline shows in front of it.
fn searched_text(recording: &Recording, row: &Row) -> String {
    let text = row.text(recording);
    match (row.part, row.hook_run(recording)) {
        (_, Some(run)) => {
            let result = story::run_result(run).plain();
            let message = run.message().unwrap_or_default();
            format!("hook {} {result} {text} {message}", run.event)
        }
        (RowPart::Event, _) => format!("{} {text}", actor(recording, row.step)),
        _ => text,
    }
}

fn contains_words(text: &str, words: &str) -> bool {
    let text = text.to_lowercase();
    terms(&words.to_lowercase()).all(|term| text.contains(term))
}

/// Each word, and each phrase in double quotes.
fn terms(words: &str) -> impl Iterator<Item = &str> {
    let pieces = words.split('"').enumerate();
    let terms = pieces.flat_map(|(index, piece)| {
        let is_quoted = index % 2 == 1;
        piece.split(move |c: char| c.is_whitespace() && !is_quoted)
    });
    terms.filter(|term| !term.is_empty())
}

/// Where the text has the words in a row, or else the first of them.
pub fn find_words(text: &str, words: &str) -> Option<Range<usize>> {
    if words.is_empty() {
        return None;
    }
    // Only this way of lowering keeps every offset.
    let text = text.to_ascii_lowercase();
    let words = words.to_ascii_lowercase();
    let mut candidates = std::iter::once(words.trim()).chain(terms(&words));
    candidates.find_map(|term| {
        let start = text.find(term).filter(|_| !term.is_empty())?;
        Some(start..start + term.len())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(typed: &str, is_listed: bool) {
        let filter = WordFilter::parse(typed);
        let is_admitted = filter.is_none_or(|filter| filter.admits("Bash go build ./API"));
        assert_eq!(is_admitted, is_listed);
    }

    #[test]
    fn a_filter_wants_all_of_its_words_in_any_order_and_case() {
        check("build", true);
        check("api BASH", true);
        check("go vet", false);
        check("\"go build\" api", true);
        check("\"build go\"", false);
        check("!build", false);
        check("!go vet", true);
    }

    #[test]
    fn a_filter_without_words_hides_nothing() {
        check("", true);
        check(" ", true);
        check("!", true);
    }
}
