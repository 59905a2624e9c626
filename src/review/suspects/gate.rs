//! A completion gate that blocks a turn which has nothing to complete.

use std::sync::Arc;

use super::changes;
use super::suspect::{Suspect, SuspectKind};
use super::text_match::TextMatch;
use crate::base::question;
use crate::facts::CallFacts;
use crate::protocol::{Body, Call, CallStatus, ToolKind, Verdict, tool};
use crate::replay::{Firing, Recording};
use crate::rule::{Check, Rule};

pub fn suspect(rule: &Rule, firing: &Firing, recording: &Recording) -> Option<Suspect> {
    let Body::Stop { reply, .. } = &recording.step(firing.step).event.body else {
        return None;
    };
    if firing.verdict != Verdict::Block || fires_on_reply(rule, reply) {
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
    } else if possible_changes(&calls, recording).next().is_none() {
        "the turn changed nothing"
    } else if !possible_changes(&calls, recording).any(changes::may_change_a_file) {
        "the turn shows no change to a file of the project"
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
        recording.agent_start(stop)
    };

    (start..stop)
        .map(|index| recording.step(index))
        .filter(|step| is_main || step.event.agent_id() == event.agent_id())
        .filter_map(|step| step.started_call())
        .collect()
}

/// A firing on what was said needs no work behind it. A `reply` that this one does not match, or
/// that any words would match, is not why the rule fired.
fn fires_on_reply(rule: &Rule, reply: &str) -> bool {
    rule.own_conditions().iter().any(|condition| {
        matches!(&condition.check, Check::Reply(patterns)
            if TextMatch::all(patterns, reply).iter().any(TextMatch::needs_its_words))
    })
}

/// The calls that ran, and did more than look around.
fn possible_changes<'a>(
    calls: &'a [&Arc<Call>],
    recording: &'a Recording,
) -> impl Iterator<Item = &'a CallFacts> {
    let has_subagent_calls = calls.iter().any(|call| call.context.agent.is_some());
    calls
        .iter()
        .filter(|call| !matches!(call.status, CallStatus::Denied | CallStatus::Invalid))
        .map(|call| recording.session_facts.call(call))
        .filter(move |facts| match facts.line() {
            Some(line) => !line.changes_nothing(),
            // A subagent whose own calls were not kept may have changed anything.
            None if facts.call.tool_kind() == ToolKind::Subagent => !has_subagent_calls,
            None => !tool::changes_nothing(&facts.call.tool),
        })
}
