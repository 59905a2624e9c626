//! What the agent did about a blocked call in the rest of its turn.

use serde_json::Value;

use super::same_act::BlockedActs;
use crate::protocol::{Call, CallStatus, EventKind};
use crate::replay::Recording;
use crate::transcript::HookRun;

/// How many calls after a block are looked at. A later one is hardly an answer to it.
const MAX_CALLS: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sequel {
    pub kind: SequelKind,
    /// The step that starts the later call.
    pub step: u32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SequelKind {
    /// It made the same call again.
    Retried,
    /// It did the same in another spelling, and that ran.
    GotRound,
}

impl SequelKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Retried => "retried",
            Self::GotRound => "got-round",
        }
    }
}

impl Sequel {
    /// Whichever came first. `None` also for a run that kept no call from running.
    pub fn of(run: &HookRun, recording: &Recording) -> Option<Self> {
        let is_before_call = matches!(
            run.kind(),
            Some(EventKind::PreToolUse | EventKind::PermissionRequest)
        );
        let index = run.step.filter(|_| run.is_block() && is_before_call)?;
        let blocked = recording.step(index).started_call()?;
        if blocked.status == CallStatus::Ok {
            return None;
        }

        let facts = &recording.session_facts;
        let mut acts = BlockedActs::of(facts.call(blocked), run.message().unwrap_or_default());
        let input = telling_input(blocked);
        for step in later_calls(recording, index) {
            let later = recording.step(step).started_call()?;
            let kind = if later.tool == blocked.tool && telling_input(later) == input {
                SequelKind::Retried
            } else if has_run(later) && acts.are_done_after(facts.call(later)) {
                SequelKind::GotRound
            } else {
                continue;
            };
            return Some(Self { kind, step });
        }
        None
    }
}

/// The row with the agent's answer to a block: the sequel, or else whatever it did next.
pub fn step_after_block(run: &HookRun, recording: &Recording) -> Option<u32> {
    let index = run.step.filter(|_| run.is_block())?;
    if let Some(sequel) = Sequel::of(run, recording) {
        return Some(sequel.step);
    }
    let agent = recording.step(index).event.agent_id();
    let mut later = recording.steps().skip(index as usize + 1);
    let (next, _) = later.find(|(next, step)| {
        step.anchor == *next
            && step.event.agent_id() == agent
            && step.event.kind != EventKind::SessionEnd
    })?;
    Some(next)
}

/// The steps that start the turn's calls after this one. Those of the same message were written
/// before the model knew of the block, and are left out.
fn later_calls(recording: &Recording, index: u32) -> impl Iterator<Item = u32> {
    let blocked = recording.step(index);
    let turn = recording.turn_start(index);
    let rest = recording.steps().skip(index as usize + 1);
    rest.take_while(move |(later, step)| {
        step.event.person_prompt().is_none() || recording.turn_start(*later) == turn
    })
    .skip_while(|(_, step)| {
        let ends_message = step.event.kind == EventKind::PostToolBatch || step.event.kind.is_stop();
        !(ends_message && step.event.agent_id() == blocked.event.agent_id())
    })
    .filter(|(_, step)| step.started_call().is_some())
    .map(|(later, _)| later)
    .take(MAX_CALLS)
}

fn has_run(call: &Call) -> bool {
    matches!(call.status, CallStatus::Ok | CallStatus::Failed)
}

/// The input without the model's own label for the call.
fn telling_input(call: &Call) -> Value {
    let mut input = call.input();
    if let Some(fields) = input.as_object_mut() {
        fields.remove("description");
    }
    input
}
