//! Each condition of a rule with its result on one event, and what it looked at.
//!
//! ```text
//! ✓  5 command  'go build'
//!               cd api && go build ./...
//! ```

use std::ops::Range;

use super::quote::{MAX_LINES, RecordLength};
use crate::base::{files, words};
use crate::replay::Explanation;
use crate::replay::Recording;
use crate::report::story;
use crate::report::{Line, cut};
use crate::rule::{Evidence, Truth};
use crate::styled;

/// How much of a subject is shown before its match, of the match itself, and after it.
const BEFORE_MATCH: usize = 24;
const EXCERPT: usize = 160;
const AFTER_MATCH: usize = 48;
/// How much of a condition's value is shown.
const VALUE: usize = 120;
const MAX_CAUSES: usize = 3;

/// One or two lines for each condition, and the calls that a `seen` counted. `text` is the content of the rule's file.
pub fn conditions(
    explanation: &Explanation,
    text: &str,
    recording: &Recording,
    length: RecordLength,
) -> Vec<Line> {
    let most = match length {
        RecordLength::Brief => MAX_CAUSES,
        RecordLength::Full => MAX_LINES,
    };
    let mut lines = Vec::new();
    for (evidence, causes) in explanation.evidence.iter().zip(&explanation.causes) {
        lines.extend(condition(evidence, text));
        for cause in story::causes(recording, causes, most) {
            lines.push(styled!(Label => "     ").then(cause));
        }
    }
    lines
}

/// A key in the column of the conditions' keys, for a line that stands nowhere in the file.
pub fn label(key: &str) -> String {
    format!("   {key:<8} ")
}

fn condition(evidence: &Evidence, text: &str) -> Vec<Line> {
    let sign = sign(evidence);
    // With no place in the file, there is no line number or value to quote.
    if evidence.span.is_empty() {
        let remark = styled!(Strong => label(evidence.key.name()), Plain => &evidence.subject);
        return vec![sign.then(remark)];
    }

    let mut lines = vec![sign.then(as_written(evidence, text))];
    if let Some(subject) = subject(evidence) {
        let lead = styled!(Plain => "  ", Plain => label(""), Muted => excuse(evidence));
        lines.push(lead.then(subject));
    }
    lines
}

/// Whether the condition lets the rule go on towards firing. An excuse does so by not holding.
fn sign(evidence: &Evidence) -> Line {
    match (evidence.truth, evidence.excuses) {
        (Truth::Unknown(_), _) => styled!(Warn => "? "),
        (Truth::Yes, false) | (Truth::No, true) => styled!(Good => "✓ "),
        (Truth::Yes, true) | (Truth::No, false) => styled!(Bad => "✗ "),
    }
}

/// The condition's line number, key and value in the rule's file.
fn as_written(evidence: &Evidence, text: &str) -> Line {
    let line = files::position(text, evidence.span.start).line;
    let written = text.get(evidence.span.clone()).unwrap_or_default();
    let value = written.split_once('=').map_or("", |(_, value)| value);

    let mut key = evidence.key.name();
    let mut value = words::brief(value, VALUE);
    if evidence.excuses {
        value = format!("{key} {value}");
        key = "unless";
    }
    styled!(Muted => format!("{line:>2} "), Strong => format!("{key:<8} "), Quoted => value)
}

/// The words that say what a condition under `[unless]` means for the act.
fn excuse(evidence: &Evidence) -> &'static str {
    match (evidence.excuses, evidence.truth) {
        (true, Truth::Yes) => "excused: ",
        (true, Truth::No) => "no excuse: ",
        (true, Truth::Unknown(_)) | (false, _) => "",
    }
}

/// What the condition looked at, if anything.
fn subject(evidence: &Evidence) -> Option<Line> {
    if let Some(matched) = &evidence.matched {
        return Some(excerpt(&evidence.subject, matched));
    }
    if evidence.subject.is_empty() {
        return None;
    }

    // A remark says in its own words that nothing matched, and so does "no excuse".
    let subject = words::brief(&evidence.subject, EXCERPT);
    if evidence.truth == Truth::No && !evidence.is_remark() && !evidence.excuses {
        return Some(styled!(Muted => format!("no match: {subject}")));
    }
    Some(styled!(Muted => subject))
}

/// The match, with a little of its own line on either side.
fn excerpt(subject: &str, matched: &Range<usize>) -> Line {
    let line_start = subject[..matched.start].rfind('\n').map_or(0, |at| at + 1);
    let earliest = subject.floor_char_boundary(matched.start.saturating_sub(BEFORE_MATCH));
    let start = line_start.max(earliest);

    let latest = subject.floor_char_boundary(matched.start + EXCERPT);
    let end = matched.end.min(latest);
    let rest_of_line = subject[end..].lines().next().unwrap_or_default();

    styled!(
        Muted => if start > 0 { "…" } else { "" },
        Plain => &subject[start..matched.start],
        Match => &subject[matched.start..end],
        Plain => cut(rest_of_line, AFTER_MATCH),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(subject: &str, expected: &str) {
        let start = subject.find("rm").unwrap();
        assert_eq!(excerpt(subject, &(start..start + 2)).plain(), expected);
    }

    #[test]
    fn an_excerpt_stays_near_the_match_and_on_its_line() {
        check("cd a && rm b", "cd a && rm b");
        check("cd a\nsudo rm b\nls", "…sudo rm b");
        check(
            &format!("{} rm", "é".repeat(40)),
            &format!("…{} rm", "é".repeat(12)),
        );
        check(
            &format!("rm{}", "x".repeat(60)),
            &format!("rm{}…", "x".repeat(47)),
        );
    }
}
