//! Diffs of text, and the changes that an export would make.

use std::time::Duration;

use similar::{ChangeTag, TextDiff};

use super::{Line, Role};
use crate::places::Places;
use crate::settings::{ClientNeed, FileChange, Plan};
use crate::styled;

/// After this long, the search for the shortest diff settles for a longer one.
const DIFF_TIMEOUT: Duration = Duration::from_millis(100);
/// The unchanged lines around each change in a file of a plan.
const PLAN_CONTEXT: usize = 3;

/// The lines that differ, with `context` unchanged lines around them.
pub fn diff(before: &str, after: &str, context: usize) -> Vec<Line> {
    let diff = TextDiff::configure()
        .timeout(DIFF_TIMEOUT)
        .diff_lines(before, after);

    let mut lines = Vec::new();
    for (index, hunk) in diff.grouped_ops(context).iter().enumerate() {
        if index > 0 {
            lines.push(styled!(Muted => "  ⋯"));
        }
        for change in hunk.iter().flat_map(|op| diff.iter_changes(op)) {
            lines.push(diff_line(change.tag(), change.value()));
        }
    }
    lines
}

fn diff_line(tag: ChangeTag, text: &str) -> Line {
    let (role, sign) = match tag {
        ChangeTag::Delete => (Role::Removed, "- "),
        ChangeTag::Insert => (Role::Added, "+ "),
        ChangeTag::Equal => (Role::Muted, "  "),
    };
    // A tab would be shown as one space, which hides the indentation.
    let text = text.trim_end_matches(['\r', '\n']).replace('\t', "    ");
    styled!(role => sign, role => text)
}

/// What the plan does to each rule, its warnings, and then the exact diff of each file.
pub fn plan(plan: &Plan, places: &Places) -> Vec<Line> {
    let mut lines = Vec::new();
    for note in &plan.notes {
        lines.push(styled!(Good => "• ", Plain => note));
    }
    for warning in &plan.warnings {
        lines.push(styled!(Warn => "warning: ", Plain => warning));
    }
    if let Some(ClientNeed { version, event }) = plan.raises_client {
        let text = format!(
            "to fire or to keep history, these rules listen to {event}. A Claude Code before \
             {version} drops the whole settings file over that name, so this records \
             min_client = \"{version}\". If a teammate has an older one, use local scope."
        );
        lines.push(styled!(Warn => "note: ", Plain => text));
    }

    // The settings come first, because they are what the user is asked to agree to.
    let mut changes: Vec<&FileChange> = plan.changes.iter().collect();
    changes.sort_by_key(|change| !has_extension(change, "json"));
    for change in changes {
        lines.push(Line::default());
        lines.extend(file_change(change, places));
    }
    lines
}

fn file_change(change: &FileChange, places: &Places) -> Vec<Line> {
    let fate = match (&change.before, &change.after) {
        (None, _) => "to be created",
        (Some(_), None) => "to be deleted",
        (Some(_), Some(_)) => "to be changed",
    };
    let heading = styled!(Strong => places.show(&change.path), Muted => format!("  {fate}"));
    let mut lines = vec![heading];

    // The lock only repeats the rules, so it is just named.
    if !has_extension(change, "lock") {
        let before = change.before.as_deref().unwrap_or_default();
        let after = change.after.as_deref().unwrap_or_default();
        lines.extend(diff(before, after, PLAN_CONTEXT));
    }
    lines
}

fn has_extension(change: &FileChange, wanted: &str) -> bool {
    change.path.extension().is_some_and(|end| end == wanted)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(before: &str, after: &str, context: usize, expected: &[&str]) {
        let lines = diff(before, after, context);
        assert_eq!(lines.iter().map(Line::plain).collect::<Vec<_>>(), expected);
    }

    #[test]
    fn a_diff_shows_the_changes_with_their_context() {
        check("a\n", "a\n", 3, &[]);
        check("a\nb\n", "a\nc\n", 0, &["- b", "+ c"]);
        check("a\nb\n", "a\nc\n", 1, &["  a", "- b", "+ c"]);
        check("a\nb\nc\n", "b\n", 0, &["- a", "  ⋯", "- c"]);
        check("", "\tx\r\n", 0, &["+     x"]);
    }
}
