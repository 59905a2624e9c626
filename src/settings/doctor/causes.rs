//! Tells a cause once, however many hooks of a file it touches.

use crate::settings::finding::{Finding, FindingCode};

/// Keeps the first finding of each cause, and notes the lines of the others in it.
pub fn merge(findings: Vec<Finding>) -> Vec<Finding> {
    let mut merged: Vec<Finding> = Vec::new();
    for finding in findings {
        match merged.iter_mut().find(|first| share_cause(first, &finding)) {
            None => merged.push(finding),
            Some(first) => absorb(first, &finding),
        }
    }
    merged
}

fn absorb(first: &mut Finding, later: &Finding) {
    if later.line != first.line && !first.other_lines.contains(&later.line) {
        first.other_lines.push(later.line);
    }
    // The same missing script can merely fail under one event, and block under another.
    if !is_habit(first.code) && !first.consequence.contains(&later.consequence) {
        first.consequence += &format!("; on line {}, {}", later.line, later.consequence);
    }
}

fn share_cause(first: &Finding, later: &Finding) -> bool {
    first.file == later.file
        && first.code.name() == later.code.name()
        && first.code.drops_file() == later.code.drops_file()
        && (first.what == later.what || is_habit(first.code))
}

/// Whether the fault comes from one wrong belief and has one fix, whatever value it shows in.
fn is_habit(code: FindingCode) -> bool {
    matches!(
        code,
        FindingCode::RelativeScript
            | FindingCode::UnquotedPath
            | FindingCode::LiteralVariable
            | FindingCode::TimeoutUnit
    )
}
