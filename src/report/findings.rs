//! What `doctor` found, and what shadow rules logged.

use super::{Line, Role, pad};
use crate::base::words::count;
use crate::live::shadow::ShadowEntry;
use crate::places::Places;
use crate::settings::{Finding, Severity};
use crate::styled;

/// A paragraph for each finding, and then their number.
pub fn doctor(findings: &[Finding], places: &Places) -> Vec<Line> {
    if findings.is_empty() {
        return vec![styled!(Good => "✓ Nothing is wrong with the hooks.")];
    }

    let mut lines = Vec::new();
    for finding in findings {
        lines.extend(finding_paragraph(finding, places));
        lines.push(Line::default());
    }
    lines.push(styled!(Strong => count(findings.len(), "finding"), Muted => "; no hook was run"));
    lines
}

/// What is wrong, where, what comes of it, and how to fix it.
fn finding_paragraph(finding: &Finding, places: &Places) -> [Line; 4] {
    let role = match finding.severity {
        Severity::Error => Role::Bad,
        Severity::Warning => Role::Warn,
    };
    let heading = styled!(
        role => format!("{}: ", finding.severity.name()),
        Strong => &finding.what,
        Muted => format!("  [{}]", finding.code.name()),
    );
    let place = format!("{}:{}", places.show(&finding.file), finding.line);

    [
        heading,
        styled!(Muted => "  at   ", Plain => place, Muted => finding.elsewhere()),
        styled!(Muted => "  so   ", Plain => &finding.consequence),
        styled!(Muted => "  fix  ", Good => &finding.fix),
    ]
}

/// A line for each entry of the shadow log, the newest first.
pub fn shadow(entries: &[ShadowEntry]) -> Vec<Line> {
    if entries.is_empty() {
        let text = "Nothing is logged. \
                    A rule exported with --shadow writes here what it would have done.";
        return vec![styled!(Muted => text)];
    }
    entries.iter().rev().map(shadow_line).collect()
}

fn shadow_line(entry: &ShadowEntry) -> Line {
    // An event such as a stop has no command or file to name.
    let about = if entry.about.is_empty() {
        &entry.message
    } else {
        &entry.about
    };
    styled!(
        Muted => format!("{}  ", entry.time),
        Strong => pad(&entry.rule, 22),
        Warn => format!(" would {:<8}", entry.verdict),
        Plain => about,
    )
}
