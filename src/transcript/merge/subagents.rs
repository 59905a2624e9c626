//! Finds the call that started each subagent, and where its steps go among the main agent's.

use std::sync::Arc;

use foldhash::HashMap;
use serde_json::Value;

use crate::base::json;
use crate::protocol::{Agent, Body, EventContext, EventKind, ToolKind};
use crate::transcript::pending::{PendingBody, PendingCall, PendingStep};
use crate::transcript::thread::Thread;
use crate::transcript::{DEFAULT_AGENT_TYPE, Session};

/// A subagent's step.
pub struct PlacedStep {
    /// The index of the main agent's step that it comes before.
    pub before: usize,
    pub step: PendingStep,
}

/// A call that starts a subagent.
struct AgentCall<'a> {
    call: &'a PendingCall,
    input: Value,
    /// The main agent's step that starts it; `None` if another subagent made it.
    step: Option<usize>,
}

/// Every subagent's steps, in order. The session learns which call started each.
pub fn place(
    agents: Vec<Thread>,
    main: &[PendingStep],
    calls: &[PendingCall],
    session: &mut Session,
) -> Vec<PlacedStep> {
    if agents.is_empty() {
        return Vec::new();
    }
    let agent_calls = agent_calls(main, calls);

    let mut placed = Vec::new();
    for thread in agents {
        let parent = parent_call(&thread, &agent_calls);
        if let Some(parent) = parent {
            session
                .parent_calls
                .insert(thread.agent_id().into(), parent.call.id.clone());
        }
        // Warm-up and compaction helpers make no call, and no call started them.
        let mut kinds = thread.steps.iter().map(|step| step.kind);
        if parent.is_some() || kinds.any(|kind| kind == EventKind::PreToolUse) {
            place_thread(thread, parent, main, &mut placed);
        }
    }
    placed.sort_by_key(|placed| (placed.before, placed.step.stamp.time));
    placed
}

fn agent_calls<'a>(main: &[PendingStep], calls: &'a [PendingCall]) -> Vec<AgentCall<'a>> {
    let mut step_of_call = HashMap::default();
    for (index, step) in main.iter().enumerate() {
        if let (EventKind::PreToolUse, PendingBody::Call(call)) = (step.kind, &step.body) {
            step_of_call.insert(*call, index);
        }
    }

    let numbered = calls.iter().enumerate();
    numbered
        .filter(|(_, call)| ToolKind::of(&call.tool) == ToolKind::Subagent)
        .map(|(index, call)| AgentCall {
            call,
            input: json::value(&call.input),
            step: step_of_call.get(&index).copied(),
        })
        .collect()
}

fn parent_call<'a>(thread: &Thread, candidates: &'a [AgentCall]) -> Option<&'a AgentCall<'a>> {
    let named = thread.parent_call.as_ref();
    if let Some(parent) = candidates.iter().find(|one| Some(&one.call.id) == named) {
        return Some(parent);
    }

    // Older clients do not name the call. It is the nearest in time that gave this task.
    let began = thread.steps.first().map_or(0, |step| step.stamp.time);
    let task = thread.task.as_deref();
    candidates
        .iter()
        .filter(|one| one.input["prompt"].as_str().map(str::trim_start) == task)
        .min_by_key(|one| (one.call.stamp.time - began).abs())
}

fn place_thread(
    thread: Thread,
    parent: Option<&AgentCall>,
    main: &[PendingStep],
    placed: &mut Vec<PlacedStep>,
) {
    let agent = Arc::new(typed_agent(&thread, parent));
    // Times can be equal or missing, but a subagent's steps follow its call, or at least the
    // session's start, and come before the session's end.
    let earliest = parent.and_then(|parent| parent.step).unwrap_or(0) + 1;
    let latest = main.len().saturating_sub(1);

    // Steps that shared a context go on sharing one.
    let mut old_context = Arc::<EventContext>::default();
    let mut new_context = old_context.clone();
    for mut step in thread.steps {
        let by_time = main.partition_point(|other| other.stamp.time < step.stamp.time);
        let before = by_time.max(earliest).min(latest);

        // A subagent's records do not have the mode, which follows the main agent's.
        let previous = main.get(before.saturating_sub(1));
        let mode = previous.and_then(|previous| previous.context.mode.as_ref());
        if !Arc::ptr_eq(&old_context, &step.context) || new_context.mode.as_ref() != mode {
            old_context = step.context.clone();
            new_context = Arc::new(EventContext {
                agent: Some(agent.clone()),
                mode: mode.cloned(),
                ..EventContext::clone(&step.context)
            });
        }
        step.context = new_context.clone();

        if step.kind == EventKind::SubagentStart {
            step.body = PendingBody::Ready(Body::Source(agent.kind.as_str().into()));
        }
        placed.push(PlacedStep { before, step });
    }
}

/// The thread's agent, with its type taken from its call if it has no `.meta.json` to tell.
fn typed_agent(thread: &Thread, parent: Option<&AgentCall>) -> Agent {
    let mut agent = thread.context.agent.as_deref().cloned().unwrap_or_default();
    if agent.kind.is_empty() {
        let named = parent.and_then(|parent| parent.input["subagent_type"].as_str());
        agent.kind = named.unwrap_or(DEFAULT_AGENT_TYPE).into();
    }
    agent
}
