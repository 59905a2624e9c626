//! What a script did to the session's files, and what it said about their lines.

use crate::base::words::count;
use crate::replay::files::{Complaint, FileFindings};
use crate::report::{Line, Role, cut};
use crate::styled;

/// How many changed lines, and how many complaints, a list shows of one firing.
const BRIEF_CHANGES: usize = 4;
const BRIEF_COMPLAINTS: usize = 2;
const BRIEF_WIDTH: usize = 100;
const NAMED_FILES: usize = 3;

/// The complaints on their lines, and the diff.
pub fn findings(findings: &FileFindings) -> Vec<Line> {
    let mut lines: Vec<Line> = findings.complaints.iter().flat_map(on_its_lines).collect();
    for row in diff_rows(&findings.diff) {
        lines.push(match row {
            DiffRow::File(name) => styled!(Muted => "  It changes ", Strong => name, Muted => ":"),
            DiffRow::Text(role, text) => styled!(Plain => "  ", role => with_tabs_shown(text)),
        });
    }
    lines.extend(not_rebuilt(findings));
    lines
}

/// The same in a few lines, for a list of firings.
pub fn brief_findings(findings: &FileFindings) -> Vec<Line> {
    let mut lines = Vec::new();
    for complaint in findings.complaints.iter().take(BRIEF_COMPLAINTS) {
        lines.push(styled!(
            Muted => format!("{}:{}  ", complaint.file, complaint.line),
            Plain => cut(&complaint.message, BRIEF_WIDTH),
        ));
    }

    let mut changed = 0;
    for row in diff_rows(&findings.diff) {
        if let DiffRow::Text(role @ (Role::Added | Role::Removed), text) = row {
            changed += 1;
            if changed <= BRIEF_CHANGES {
                lines.push(styled!(role => cut(&with_tabs_shown(text), BRIEF_WIDTH)));
            }
        }
    }
    if changed > BRIEF_CHANGES {
        let more = count(changed - BRIEF_CHANGES, "more changed line");
        lines.push(styled!(Muted => format!("… {more}")));
    }
    lines.extend(not_rebuilt(findings));
    lines
}

pub fn not_rebuilt(findings: &FileFindings) -> Option<Line> {
    let all = findings.not_rebuilt_count;
    if all == 0 {
        return None;
    }
    let named = &findings.not_rebuilt[..findings.not_rebuilt.len().min(NAMED_FILES)];
    let rest = if all > named.len() { ", …" } else { "" };
    let files = count(all, "file");
    let names = named.join(", ");
    Some(
        styled!(Warn => format!("It ran without {files} that could not be rebuilt: {names}{rest}")),
    )
}

fn on_its_lines(complaint: &Complaint) -> Vec<Line> {
    let mut lines = vec![styled!(
        Strong => format!("  {}:{}  ", complaint.file, complaint.line),
        Warn => &complaint.message,
    )];
    for (number, text) in &complaint.source {
        let (role, sign) = if *number == complaint.line {
            (Role::Plain, '>')
        } else {
            (Role::Muted, ' ')
        };
        lines.push(styled!(
            Warn => format!("  {sign}"),
            Muted => format!("{number:>5} │ "),
            role => text.replace('\t', "    "),
        ));
    }
    lines
}

enum DiffRow<'a> {
    File(&'a str),
    Text(Role, &'a str),
}

fn diff_rows(diff: &str) -> Vec<DiffRow<'_>> {
    let mut rows = Vec::new();
    let mut lines = diff.lines().peekable();
    while let Some(line) = lines.next() {
        if let Some(old) = file_in(line, "--- ")
            && let Some(new) = lines.peek().and_then(|next| file_in(next, "+++ "))
        {
            lines.next();
            rows.push(DiffRow::File(if new.is_empty() { old } else { new }));
            continue;
        }
        let role = match line.chars().next() {
            Some('+') => Role::Added,
            Some('-') => Role::Removed,
            _ => Role::Muted,
        };
        rows.push(DiffRow::Text(role, line));
    }
    rows
}

/// The name in a diff's heading, which is empty for a side without the file.
fn file_in<'a>(line: &'a str, lead: &str) -> Option<&'a str> {
    match line.strip_prefix(lead)? {
        "/dev/null" => Some(""),
        name => name.strip_prefix("a/").or(name.strip_prefix("b/")),
    }
}

/// A formatter often changes nothing but indentation, so a tab must not look like spaces.
fn with_tabs_shown(row: &str) -> String {
    match row.split_at_checked(1) {
        Some((sign @ ("+" | "-" | " "), text)) => format!("{sign} {}", text.replace('\t', "→   ")),
        _ => row.into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_complaint_is_shown_on_its_line_and_a_diff_under_its_file() {
        let found = FileFindings {
            diff: "--- a/a.go\n+++ b/a.go\n@@ -1 +1 @@\n-  x\n+\tx\n".into(),
            complaints: vec![Complaint {
                file: "a.go".into(),
                line: 2,
                message: "unused".into(),
                source: vec![(1, "x".into()), (2, "y".into())],
            }],
            ..FileFindings::default()
        };
        let lines: Vec<String> = findings(&found).iter().map(Line::plain).collect();
        let expected = [
            "  a.go:2  unused",
            "       1 │ x",
            "  >    2 │ y",
            "  It changes a.go:",
            "  @@ -1 +1 @@",
            "  -   x",
            "  + →   x",
        ];
        assert_eq!(lines, expected);
    }
}
