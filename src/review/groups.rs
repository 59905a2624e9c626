//! Firings grouped by the shape of their command or path.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

use super::acts::act;
use super::reviewed::Reviewed;
use super::shape::{ActShape, ShapeFocus};
use super::suspects::Suspect;
use crate::facts::Facts;
use crate::replay::{Recording, StepRef};
use crate::rule::{ConditionKey, Rule};

/// The firings that have one shape.
pub struct Group {
    pub shape: ActShape,
    pub members: Vec<StepRef>,
    /// How many of the members are suspects.
    pub suspects: usize,
}

/// The groups of a rule's firings, the largest first. `results` has one entry for each recording.
pub fn groups(rule: &Rule, recordings: &[Arc<Recording>], results: &[Reviewed]) -> Vec<Group> {
    let focus = focus_of(rule);
    let mut by_text: BTreeMap<String, Group> = BTreeMap::new();
    for (index, (recording, result)) in recordings.iter().zip(results).enumerate() {
        for (firing, suspect) in result.firings(recording) {
            let shape = shape_of(rule, &recording.facts(firing.step), focus, suspect);
            let group = by_text.entry(shape.text.clone()).or_insert(Group {
                shape,
                members: Vec::new(),
                suspects: 0,
            });
            group.members.push(StepRef {
                recording: index,
                step: firing.step,
            });
            group.suspects += usize::from(suspect.is_some());
        }
    }

    let mut groups: Vec<Group> = by_text.into_values().collect();
    groups.sort_by_key(|group| Reverse(group.members.len()));
    groups
}

fn shape_of(rule: &Rule, facts: &Facts, focus: ShapeFocus, suspect: Option<&Suspect>) -> ActShape {
    let mut shape = ActShape::of(&act(rule, facts), facts, focus);
    // Events without a call all have one shape, so what is wrong with them tells them apart.
    if let Some(suspect) = suspect
        && facts.event.calls().is_empty()
    {
        shape.text = format!("{}: {}", shape.text, suspect.reason);
    }
    shape
}

/// A rule about files has its firings grouped by file, and any other by command.
fn focus_of(rule: &Rule) -> ShapeFocus {
    let mut tables = rule.when.iter().chain(&rule.unless);
    if tables.any(|table| table.any(&|condition| is_about_files(condition.key))) {
        ShapeFocus::File
    } else {
        ShapeFocus::Command
    }
}

/// Whether a rule with this condition is better grouped by file than by command.
///
/// For a new condition: true if it looks at a file that the call touches, by its path or by what is
/// written there. False if it looks at the command, the tool or the session. One such condition
/// anywhere in `[when]` or `[unless]` decides for the whole rule.
fn is_about_files(key: ConditionKey) -> bool {
    use ConditionKey::*;
    match key {
        Writes | Deletes | Reads | Names | Creates | Removed | Content => true,
        Runs | FlagValue | Env | Args | Text | PipedFrom | Via | Command | Input | Has | Tool
        | Failed | Output | Prompt | Reply | Cwd | Branch | Worktree | Agent | Mode | Seen
        | All | Not => false,
    }
}
