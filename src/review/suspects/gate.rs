//! A completion gate that blocks a turn which has nothing to complete.

use std::sync::Arc;

use super::suspect::{Suspect, SuspectKind};
use crate::base::question;
use crate::protocol::{Body, Call, CallStatus, ToolKind, Verdict, tool};
use crate::replay::{Firing, Recording};
use crate::rule::{ConditionKey, Rule};

pub fn suspect(rule: &Rule, firing: &Firing, recording: &Recording) -> Option<Suspect> {
    let Body::Stop { reply, .. } = &recording.step(firing.step).event.body else {
        return None;
    };
    if firing.verdict != Verdict::Block || fires_on_reply(rule) {
        return None;
    }

    let calls = calls_of_turn(recording, firing.step);
    if calls.is_empty() {
        let reason = "the turn made no tool call, so there is no work to check";
        return Some(Suspect::new(SuspectKind::IdleTurn, reason));
    }

    let reason = if recording.waits_at(firing.step) {
        "the agent is waiting for background work"
    } else if question::is_asked(reply) {
        "the turn ends in a question to the user"
    } else if !may_have_changed_something(&calls, recording) {
        "the turn changed nothing"
    } else {
        return None;
    };
    Some(Suspect::new(SuspectKind::UnfinishedTurn, reason))
}

/// The calls that a stop answers for: all those of the turn, or for a subagent all of its own.
fn calls_of_turn(recording: &Recording, stop: u32) -> Vec<&Arc<Call>> {
    let event = &recording.step(stop).event;
    let is_main = event.context.agent.is_none();
    let start = if is_main {
        recording.turn_start(stop)
    } else {
        0
    };

    (start..stop)
        .map(|index| recording.step(index))
        .filter(|step| is_main || step.event.agent_id() == event.agent_id())
        .filter_map(|step| step.started_call())
        .collect()
}

/// A rule that fires on what was said needs no work behind it. A `reply` under `unless` or `not`
/// only excuses a turn, so that rule is a gate all the same.
fn fires_on_reply(rule: &Rule) -> bool {
    rule.own_conditions()
        .iter()
        .any(|condition| condition.key == ConditionKey::Reply)
}

fn may_have_changed_something(calls: &[&Arc<Call>], recording: &Recording) -> bool {
    let has_subagent_calls = calls.iter().any(|call| call.context.agent.is_some());
    calls
        .iter()
        .filter(|call| !matches!(call.status, CallStatus::Denied | CallStatus::Invalid))
        .any(|call| match recording.session_facts.call(call).line() {
            Some(line) => !line.changes_nothing(),
            // A subagent whose own calls were not kept may have changed anything.
            None if call.tool_kind() == ToolKind::Subagent => !has_subagent_calls,
            None => !tool::changes_nothing(&call.tool),
        })
}
