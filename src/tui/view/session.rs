//! A session as the timeline keeps it from one view to the next.

use std::num::NonZeroU32;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::row::Row;
use crate::protocol::{Event, EventKind};
use crate::replay::Recording;
use crate::tui::cache::ResultCache;

/// A recording, with what is worked out once for it. Clones are cheap, and share their results.
#[derive(Clone)]
pub struct TimelineSession {
    pub recording: Arc<Recording>,
    /// How many of its calls no earlier session has.
    pub calls: usize,
    /// The names of the tools that it calls, each once.
    pub tools: Arc<[String]>,
    /// What each rule does on this recording, kept between keystrokes.
    pub results: ResultCache,
    /// Its rows, with nothing yet that depends on a rule.
    pub(super) blank_rows: Arc<[Row]>,
    /// By a subagent's id, the number of the call that started it. Empty if each subagent's rows
    /// follow that call, so that it goes without saying.
    parents: Arc<HashMap<String, usize>>,
    /// Differs each time that a session is read.
    pub(super) serial: u64,
}

impl TimelineSession {
    pub fn new(recording: Recording, serial: u64) -> Self {
        let mut rows = Vec::new();
        let mut tools = HashSet::default();
        for (index, step) in recording.steps() {
            // An event that follows from a call is shown on the row of that call.
            if step.anchor != index {
                continue;
            }
            if let Some(call) = step.event.call() {
                tools.insert(&call.tool);
            }
            rows.push(blank_row(&recording, index));
        }

        Self {
            calls: recording.own_calls(),
            tools: tools.into_iter().map(|tool| tool.to_string()).collect(),
            results: ResultCache::default(),
            blank_rows: rows.into(),
            parents: unclear_parents(&recording).into(),
            recording: recording.into(),
            serial,
        }
    }

    /// The number of the call that started the event's agent, if the order of rows does not tell.
    pub fn parent_to_show(&self, event: &Event) -> Option<usize> {
        self.parents.get(event.agent_id()).copied()
    }
}

fn unclear_parents(recording: &Recording) -> HashMap<String, usize> {
    let parent_calls = &recording.session.parent_calls;
    let agents: HashMap<&String, &String> = parent_calls
        .iter()
        .map(|(agent, call)| (call, agent))
        .collect();
    let mut numbers = HashMap::default();
    let mut latest_started = "";
    let mut is_unclear = false;
    for (_, step) in recording.steps() {
        is_unclear |= !["", latest_started].contains(&step.event.agent_id());
        if let Some(call) = step.started_call()
            && let Some(agent) = agents.get(&call.id)
        {
            numbers.insert((*agent).clone(), call.index + 1);
            latest_started = agent;
        }
    }
    if is_unclear {
        numbers
    } else {
        HashMap::default()
    }
}

fn blank_row(recording: &Recording, index: u32) -> Row {
    use EventKind::{PostCompact, SessionEnd, SessionStart, SubagentStart};

    let step = recording.step(index);
    let call = step.event.call();
    let is_start_or_end = matches!(
        step.event.kind,
        SessionStart | SessionEnd | SubagentStart | PostCompact
    );
    Row {
        step: index,
        tokens: step.tokens,
        number: call.and_then(|call| NonZeroU32::new(call.index as u32 + 1)),
        is_minor: is_start_or_end && recording.session.story.runs_on(index).is_empty(),
        is_repeat: !recording.is_own(index),
        ..Row::default()
    }
}
