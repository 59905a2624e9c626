//! What dryhook makes up for the user to consider: other spellings of a command, and new rules.

use crate::author::respell::Spelling;
use crate::author::suggest::{SuggestedRule, Suggestion};
use crate::base::words::{self, count};
use crate::report::{Line, Role, pad};
use crate::styled;

/// The columns before a suggestion's text.
const VIOLATIONS_WIDTH: usize = 16;
const RULE_WIDTH: usize = 27;

/// Each spelling of a command, and whether the rule catches it.
pub fn spellings(spellings: &[Spelling]) -> Vec<Line> {
    let mut lines: Vec<Line> = spellings.iter().map(spelling).collect();
    lines.push(Line::default());
    lines.push(styled!(Muted => "These were judged, not run."));
    lines
}

fn spelling(spelling: &Spelling) -> Line {
    let (role, result) = match spelling.is_caught {
        Some(true) => (Role::Good, "✓ caught        "),
        Some(false) => (Role::Bad, "○ gets through  "),
        None => (Role::Muted, "  not run       "),
    };
    styled!(
        role => result,
        Muted => pad(spelling.how, 17),
        Plain => words::brief(&spelling.command, 160),
    )
}

/// The suggested rule with its violations, and the instruction or habit that it comes from.
pub fn suggestion(suggestion: &Suggestion) -> Line {
    let source = styled!(
        Plain => words::brief(&suggestion.line, 90),
        Muted => format!("  {}", suggestion.origin),
    );
    let Some(SuggestedRule { rule, .. }) = &suggestion.draft else {
        let advice = pad("keep as prose", VIOLATIONS_WIDTH + RULE_WIDTH + 1);
        return styled!(Muted => advice).then(source);
    };

    let role = if suggestion.violations > 0 {
        Role::Block
    } else {
        Role::Muted
    };
    let violations = pad(&count(suggestion.violations, "violation"), VIOLATIONS_WIDTH);
    styled!(role => violations, Strong => pad(&rule.id, RULE_WIDTH) + " ").then(source)
}
