//! Finding rows by their words.

use std::ops::{ControlFlow, Range};

use super::View;
use super::row::{Row, RowPart};
use crate::base::parallel;
use crate::replay::Recording;
use crate::report::replay::actor;
use crate::report::story;

/// Fewer rows than this are not worth another thread.
pub const SEARCHED_PER_BATCH: usize = 2048;

/// What the user has typed to narrow the rows down.
pub struct WordFilter {
    /// In lower case.
    terms: Vec<String>,
    pub is_inverted: bool,
}

impl WordFilter {
    /// `None` if there are no words, so that no row's text has to be made.
    pub fn parse(typed: &str) -> Option<Self> {
        let words = typed.strip_prefix('!').unwrap_or(typed);
        if words.trim().is_empty() {
            return None;
        }
        Some(Self {
            is_inverted: typed.starts_with('!'),
            ..Self::for_words(words)
        })
    }

    /// It admits the rows that have all of the words, in any letter case.
    fn for_words(words: &str) -> Self {
        Self {
            terms: terms(&words.to_lowercase()).map(String::from).collect(),
            is_inverted: false,
        }
    }

    pub fn admits_row(&self, recording: &Recording, row: &Row) -> bool {
        self.admits(&searched_text(recording, row))
    }

    fn admits(&self, text: &str) -> bool {
        let text = text.to_lowercase();
        self.terms.iter().all(|term| text.contains(term)) != self.is_inverted
    }
}

/// The next row after that index which has all of the words, going round at the end.
pub fn next_with_words(view: &View, index: usize, words: &str) -> Option<Row> {
    let filter = WordFilter::for_words(words);
    let (before, after) = view.rows.split_at_checked(index + 1)?;
    let batches = [after, before].map(|rows| rows.chunks(SEARCHED_PER_BATCH));
    let batches: Vec<&[Row]> = batches.into_iter().flatten().collect();

    let mut found = None;
    parallel::in_order(
        &batches,
        |batch| {
            let mut rows = batch.iter().copied();
            rows.find(|row| filter.admits_row(view.recording(row.at().recording), row))
        },
        |row| {
            found = row;
            row.map_or(ControlFlow::Continue(()), |_| ControlFlow::Break(()))
        },
    );
    found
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
