//! Diffs of text, and the changes that an export would make.

use std::time::Duration;

use similar::{ChangeTag, TextDiff};

use super::{Line, Role};
use crate::places::Places;
use crate::settings::Plan;
use crate::styled;

/// Past this a diff is only roughly minimal.
const PATIENCE: Duration = Duration::from_millis(100);

/// The lines that differ, with some around them.
pub fn diff(before: &str, after: &str, context: usize) -> Vec<Line> {
    let diff = TextDiff::configure()
        .timeout(PATIENCE)
        .diff_lines(before, after);
    let mut lines = Vec::new();
    for (index, group) in diff.grouped_ops(context).iter().enumerate() {
        lines.extend((index > 0).then(|| styled!(Muted => "  ⋯")));
        for change in group.iter().flat_map(|op| diff.iter_changes(op)) {
            let (role, sign) = match change.tag() {
                ChangeTag::Delete => (Role::Removed, "- "),
                ChangeTag::Insert => (Role::Added, "+ "),
                ChangeTag::Equal => (Role::Muted, "  "),
            };
            lines.push(
                styled!(role => sign, role => change.value().trim_end_matches(['\r', '\n']).replace('\t', "    ")),
            );
        }
    }
    lines
}

/// The exact diff of each file. The lock only repeats the rules, so it is just named.
pub fn plan(plan: &Plan, places: &Places) -> Vec<Line> {
    let mut lines: Vec<Line> = plan
        .notes
        .iter()
        .map(|note| styled!(Good => "• ", Plain => note))
        .collect();
    lines.extend(
        plan.warnings
            .iter()
            .map(|warning| styled!(Warn => "warning: ", Plain => warning)),
    );
    if let Some((version, event)) = plan.raises_client {
        let text = format!(
            "to fire or to keep history, these rules listen to {event}. A Claude Code before {version} drops the whole \
             settings file over that name, so this records min_client = \"{version}\". If a teammate has an older one, \
             use local scope."
        );
        lines.push(styled!(Warn => "note: ", Plain => text));
    }
    let mut changes: Vec<_> = plan.changes.iter().collect();
    changes.sort_by_key(|change| change.path.extension().is_none_or(|end| end != "json"));
    for change in changes {
        let fate = match (&change.before, &change.after) {
            (None, _) => "to be created",
            (_, None) => "to be deleted",
            _ => "to be changed",
        };
        lines.extend([
            Line::default(),
            styled!(Strong => places.show(&change.path), Muted => format!("  {fate}")),
        ]);
        if change.path.extension().is_none_or(|end| end != "lock") {
            lines.extend(diff(
                change.before.as_deref().unwrap_or_default(),
                change.after.as_deref().unwrap_or_default(),
                3,
            ));
        }
    }
    lines
}
