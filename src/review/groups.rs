//! Firings grouped by their target and their cause.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

use super::acts::act;
use super::reviewed::Reviewed;
use super::shape::{self, ActShape, ShapeFocus};
use super::suspects::{Suspect, SuspectKind};
use crate::facts::Facts;
use crate::protocol::EventKind;
use crate::replay::{Recording, StepRef};
use crate::rule::{ConditionKey, Rule};
use crate::shell::Access;

/// How many words of a match in a prompt name its group.
const PROMPT_WORDS: usize = 3;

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
            let shape = shape_of(rule, recording, firing.step, focus, suspect);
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

fn shape_of(
    rule: &Rule,
    recording: &Recording,
    step: u32,
    focus: ShapeFocus,
    suspect: Option<&Suspect>,
) -> ActShape {
    let facts = recording.facts(step);
    let act = act(rule, &facts);
    let mut shape = ActShape::of(&act, &facts, focus).with_place(&act, &facts);

    // Noise is about how often a rule fires, and says nothing of the event.
    match suspect.filter(|suspect| suspect.kind != SuspectKind::Noise) {
        // The command that holds a mention is beside the point, and exempting it cures nothing.
        Some(suspect) if suspect.kind == SuspectKind::Mention => {
            shape.text.clone_from(&suspect.reason);
            shape.selector = None;
        }
        Some(suspect) if act.call.is_none() => shape.text += &format!(": {}", suspect.reason),
        Some(suspect) => shape.text += &format!(" ({})", suspect.kind.name()),
        None if facts.event.kind.is_stop() => {
            shape.text += &format!(": {}", work_of_turn(recording, step));
        }
        None => {
            if let Some(words) = matched_in_prompt(rule, &facts) {
                shape.text += &format!(": “{words}”");
            }
        }
    }
    shape
}

/// The start of what one of the rule's regexes finds in the event's own prompt.
fn matched_in_prompt(rule: &Rule, facts: &Facts) -> Option<String> {
    let prompt = facts.event.person_prompt()?;
    let mut patterns = rule.prompts.iter().flat_map(|watch| &watch.patterns);
    let found = patterns.find_map(|pattern| pattern.find(prompt))?;
    let words: Vec<&str> = prompt[found]
        .split_whitespace()
        .take(PROMPT_WORDS)
        .collect();
    (!words.is_empty()).then(|| words.join(" ").to_lowercase())
}

/// What the turn that ends at this step did: where it changed most, or that it changed nothing.
fn work_of_turn(recording: &Recording, stop: u32) -> String {
    let turn = (recording.turn_start(stop)..stop)
        .map(|step| recording.facts(step))
        .filter(|facts| facts.event.kind == EventKind::PostToolUse);

    let mut changes: BTreeMap<String, usize> = BTreeMap::new();
    for facts in turn {
        let acts = facts.calls().flat_map(|call| call.acts());
        for target in acts.filter_map(|act| act.target) {
            if target.access != Access::Read
                && let Some(name) = shape::anchored_name(target, &facts)
            {
                *changes.entry(place_of_change(&name)).or_default() += 1;
            }
        }
    }
    match changes.into_iter().max_by_key(|(_, count)| *count) {
        Some((place, _)) => format!("the turn changed mostly files {place}"),
        None => "the turn shows no change to a file".into(),
    }
}

fn place_of_change(anchored_name: &str) -> String {
    let top = shape::top_folder(anchored_name);
    match top.strip_prefix('/') {
        Some(folder) if !folder.starts_with('/') && folder.ends_with('/') => format!("in {folder}"),
        Some(file) if !file.starts_with('/') => "at the project root".into(),
        _ => "outside the project".into(),
    }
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
