//! The few steps at which one process or one set of hooks takes over from another, so that the
//! live hook may know less than the transcript shows.

use super::Recording;
use crate::base::path;
use crate::protocol::{Call, EventKind, ToolKind};
use crate::rule::{self, ConditionKey, EvalMode, Judgment, Memory, Rule, Unknown};

const ABOUT_PLACE: [ConditionKey; 3] = [
    ConditionKey::Cwd,
    ConditionKey::Branch,
    ConditionKey::Worktree,
];

/// Why the live hook may have judged the step otherwise.
pub fn doubt(
    rule: &Rule,
    recording: &Recording,
    step: u32,
    judgment: &Judgment,
) -> Option<Unknown> {
    let is_about_place = || ABOUT_PLACE.iter().any(|key| rule.uses(*key));
    if leaves_first_worktree(recording, step) && is_about_place() {
        Some(Unknown::LeftWorktree)
    } else if resumes_in_worktree(recording, step) && is_about_place() {
        Some(Unknown::Branch)
    } else if opens_fork(recording, step) && without_history(rule, recording, step) != *judgment {
        Some(Unknown::Fork)
    } else {
        None
    }
}

fn without_history(rule: &Rule, recording: &Recording, step: u32) -> Judgment {
    let facts = recording.facts(step);
    let mut memory = Memory::default();
    rule::fold(&[rule], &facts, &mut memory);
    rule.judge(&facts, Some(&memory), EvalMode::Quick).judgment
}

/// Whether the step follows a call that took the session out of the worktree it began in.
fn leaves_first_worktree(recording: &Recording, index: u32) -> bool {
    let event = &recording.step(index).event;
    let project = &recording.session_facts.project;
    let top_of = |folder: &str| Some(project.known_worktree(&path::normal(folder))?.top);
    let leaves = |call: &Call| {
        let first = top_of(&recording.step(0).event.context.cwd);
        first.is_some() && top_of(&call.context.cwd) == first && top_of(&event.context.cwd) != first
    };

    let mut calls = event.calls().iter();
    event.kind.is_after_call()
        && calls.any(|call| call.tool_kind() == ToolKind::ChangeWorktree && leaves(call))
}

/// Whether a process starts at the step, and goes back into a worktree that the session had
/// entered. Its hooks run before that, in a folder that is not recorded.
fn resumes_in_worktree(recording: &Recording, index: u32) -> bool {
    let event = &recording.step(index).event;
    let project = &recording.session_facts.project;
    matches!(event.start_source(), Some("resume" | "fork"))
        && project
            .known_worktree(&path::normal(&event.context.cwd))
            .is_some()
        && event.context.cwd != recording.step(0).event.context.cwd
}

/// Whether the step is the start of a fork, or the prompt that follows that.
fn opens_fork(recording: &Recording, index: u32) -> bool {
    let starts_fork = |index: u32| recording.step(index).event.start_source() == Some("fork");
    match recording.step(index).event.kind {
        EventKind::UserPromptSubmit => index.checked_sub(1).is_some_and(starts_fork),
        _ => starts_fork(index),
    }
}
