//! What `doctor` found, and what shadow rules logged.

use super::{Line, Role, pad};
use crate::base::words::count;
use crate::live::shadow::ShadowEntry;
use crate::places::Places;
use crate::settings::doctor::{Finding, Severity};
use crate::styled;

pub fn doctor(findings: &[Finding], places: &Places) -> Vec<Line> {
    let mut lines = Vec::new();
    for finding in findings {
        let role = if finding.severity == Severity::Error {
            Role::Bad
        } else {
            Role::Warn
        };
        lines.extend([
            styled!(role => format!("{}: ", finding.severity.name()), Strong => &finding.what, Muted => format!("  [{}]", finding.code)),
            styled!(Muted => "  at   ", Plain => format!("{}:{}", places.show(&finding.file), finding.line)),
            styled!(Muted => "  so   ", Plain => &finding.consequence),
            styled!(Muted => "  fix  ", Good => &finding.fix),
            Line::default(),
        ]);
    }
    lines.push(match findings.len() {
        0 => styled!(Good => "✓ Nothing is wrong with the hooks."),
        n => styled!(Strong => count(n, "finding"), Muted => "; no hook was run"),
    });
    lines
}

/// The newest first.
pub fn shadow(entries: &[ShadowEntry]) -> Vec<Line> {
    if entries.is_empty() {
        return vec![
            styled!(Muted => "Nothing is logged. A rule exported with --shadow writes here what it would have done."),
        ];
    }
    let line = |entry: &ShadowEntry| {
        let about = if entry.about.is_empty() {
            &entry.message
        } else {
            &entry.about
        };
        styled!(Muted => format!("{}  ", entry.time), Strong => pad(&entry.rule, 22), Warn => format!(" would {:<8}", entry.verdict), Plain => about)
    };
    entries.iter().rev().map(line).collect()
}
