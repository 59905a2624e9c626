//! What dryhook makes up for the user to consider: other spellings of a command, and new rules.

use crate::author::respell::Spelling;
use crate::author::suggest::{Suggestion, SuggestionSource};
use crate::base::words::{self, count};
use crate::replay::Recording;
use crate::report::{self, Line, Role, pad};
use crate::rule::Rule;
use crate::styled;

/// The columns before a suggestion's text.
const FIRINGS_WIDTH: usize = 14;
const RULE_WIDTH: usize = 26;
const EXAMPLE_WIDTH: usize = 70;

pub const NO_SUGGESTION: &str = "No template would have fired, there is no hookify rule, and \
    CLAUDE.md and AGENTS.md forbid no command or path outright.";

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

/// What stands above the suggestions from a source.
pub fn suggestion_heading(source: SuggestionSource) -> &'static str {
    match source {
        SuggestionSource::Template => "Templates that would have fired in these sessions",
        SuggestionSource::Hookify => "Your hookify rules",
        SuggestionSource::Instructions => "Plain prohibitions in your instructions",
        SuggestionSource::Refusals => "Calls that you refused",
    }
}

/// The rule with its firings and what it is for, or why there is no rule.
pub fn suggestion(suggestion: &Suggestion) -> Line {
    let rule = match &suggestion.draft {
        Ok(draft) => &draft.rule,
        Err(reason) => {
            return styled!(
                Warn => pad("not converted", FIRINGS_WIDTH),
                Strong => pad(&suggestion.line, RULE_WIDTH) + " ",
                Plain => reason,
            );
        }
    };

    let role = if suggestion.violations > 0 {
        Role::Block
    } else {
        Role::Muted
    };
    let (noun, about) = match suggestion.source {
        SuggestionSource::Template | SuggestionSource::Instructions => ("firing", &suggestion.line),
        SuggestionSource::Hookify => ("firing", &rule.message),
        SuggestionSource::Refusals => ("refusal", &suggestion.line),
    };
    let mut line = styled!(
        role => pad(&count(suggestion.firings(), noun), FIRINGS_WIDTH),
        Strong => format!("{:RULE_WIDTH$} ", rule.id),
        Plain => words::brief(about, 90),
    );
    if suggestion.source == SuggestionSource::Instructions {
        line.add(Role::Muted, format!("  {}", suggestion.origin));
    }
    line
}

/// The first few firings, and how many of all look wrong.
pub fn suggestion_examples(suggestion: &Suggestion) -> Vec<Line> {
    let examples = suggestion.examples.iter();
    let mut lines: Vec<Line> = examples.map(|text| styled!(Muted => text)).collect();
    if suggestion.suspects > 0 {
        let suspects = count(suggestion.suspects, "suspect");
        lines.push(styled!(Warn => format!("{suspects} among the firings")));
    }
    lines
}

pub fn firing_example(rule: &Rule, recording: &Recording, step: u32) -> String {
    report::replay::matched_step(rule, recording, step, EXAMPLE_WIDTH).plain()
}
