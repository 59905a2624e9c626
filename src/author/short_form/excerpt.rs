//! Cuts a long result, reply, prompt or file down to the part that a rule finds in it.

use std::ops::Range;

use crate::rule::Pattern;

/// A text of up to this many bytes is kept whole.
const MAX_WHOLE: usize = 400;
/// How much of a longer text's start is kept, for a reader to know it by.
const OPENING: usize = 100;
/// How much of a long line is kept on each side of a match.
const MAX_CONTEXT: usize = 400;

/// The text, or if it is long, its start and the line of each regex's first match.
pub fn excerpt(text: &str, patterns: &[&Pattern]) -> String {
    if text.len() <= MAX_WHOLE {
        return text.into();
    }

    let mut kept: Vec<Range<usize>> = patterns
        .iter()
        .filter_map(|pattern| pattern.find(text))
        .map(|found| lines_around(text, found))
        .collect();
    kept.push(0..text.floor_char_boundary(OPENING));

    let pieces: Vec<&str> = merged(kept).into_iter().map(|range| &text[range]).collect();
    pieces.join("\n")
}

fn lines_around(text: &str, found: Range<usize>) -> Range<usize> {
    let line_start = text[..found.start].rfind('\n').map_or(0, |at| at + 1);
    let line_end = text[found.end..]
        .find('\n')
        .map_or(text.len(), |at| found.end + at);

    let earliest = text.floor_char_boundary(found.start.saturating_sub(MAX_CONTEXT));
    let latest = text.floor_char_boundary(found.end + MAX_CONTEXT);
    line_start.max(earliest)..line_end.min(latest)
}

/// The ranges in order, with those that overlap or touch made one.
fn merged(mut ranges: Vec<Range<usize>>) -> Vec<Range<usize>> {
    ranges.sort_by_key(|range| range.start);

    let mut merged: Vec<Range<usize>> = Vec::new();
    for range in ranges {
        match merged.last_mut() {
            Some(last) if range.start <= last.end => last.end = last.end.max(range.end),
            _ => merged.push(range),
        }
    }
    merged
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_text_keeps_its_opening_in_whole_characters() {
        assert_eq!(excerpt(&"a".repeat(400), &[]), "a".repeat(400));
        assert_eq!(excerpt(&"a".repeat(401), &[]), "a".repeat(100));
        assert_eq!(excerpt(&"€".repeat(200), &[]), "€".repeat(33));
    }

    #[test]
    fn a_match_keeps_its_line_within_limits() {
        assert_eq!(lines_around("one\ntwo\nthree", 5..6), 4..7);
        assert_eq!(lines_around(&"a".repeat(2000), 1000..1001), 600..1401);
    }

    #[test]
    fn ranges_that_meet_become_one() {
        assert_eq!(merged(vec![9..12, 0..5, 5..7, 1..2]), [0..7, 9..12]);
    }
}
