//! Finds the row that a record belongs to, by the call that it names or by its place in the file.

use foldhash::HashMap;

use super::Noted;
use super::trace::Trace;
use crate::base::hash;
use crate::protocol::EventKind;
use crate::transcript::{Session, Step};

/// How many steps can lie between an event and the records of its hooks. A compaction has three,
/// and the session's end can follow.
const NEARBY_STEPS: usize = 4;

pub struct StepFinder<'a> {
    steps: &'a [Step],
    /// For the hash of an agent's id and a file, its steps in the order of their lines.
    in_file: HashMap<(u64, u32), Vec<u32>>,
    /// The steps that start calls, by the call's id. Some providers use an id more than once.
    calls: HashMap<&'a str, Vec<u32>>,
    /// Where the first trace with each made-up id went. The others of that event follow it.
    by_id: HashMap<String, Option<PlacedEvent>>,
}

/// The event that a trace is about.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct PlacedEvent {
    /// The first step of its row.
    pub step: u32,
    /// The trace's id is that of the row's call.
    pub names_call: bool,
    /// The row is a subagent's stop, which some traces call a Stop.
    pub is_subagent_stop: bool,
}

impl<'a> StepFinder<'a> {
    pub fn new(session: &'a Session) -> Self {
        let steps = &session.steps[..];
        let mut in_file: HashMap<_, Vec<u32>> = HashMap::default();
        let mut calls: HashMap<_, Vec<u32>> = HashMap::default();
        for (index, step) in (0..).zip(steps) {
            let key = (hash::of(&[step.event.agent_id()]), step.origin.file);
            in_file.entry(key).or_default().push(index);
            if let Some(call) = step.started_call() {
                calls.entry(call.id.as_str()).or_default().push(index);
            }
        }
        for indexes in in_file.values_mut() {
            indexes.sort_by_key(|index| steps[*index as usize].origin.start);
        }

        Self {
            steps,
            in_file,
            calls,
            by_id: HashMap::default(),
        }
    }

    fn step(&self, index: u32) -> &'a Step {
        &self.steps[index as usize]
    }

    /// The agent's steps that are recorded before this offset of the record's file, and the rest.
    fn around<T>(&self, noted: &Noted<T>, offset: u64) -> (&[u32], &[u32]) {
        let key = (hash::of(&[&noted.agent]), noted.stamp.origin.file);
        let own = self.in_file.get(&key).map_or(&[][..], Vec::as_slice);
        own.split_at(own.partition_point(|index| self.step(*index).origin.start < offset))
    }

    /// The agent's first call, stop or prompt that is recorded at or after the model's text.
    pub fn step_after<T>(&self, noted: &Noted<T>) -> Option<u32> {
        let (_, later) = self.around(noted, noted.stamp.origin.start);
        later.iter().copied().find(|index| {
            let kind = self.step(*index).event.kind;
            kind.is_stop() || matches!(kind, EventKind::PreToolUse | EventKind::UserPromptSubmit)
        })
    }

    pub fn step_of_trace(&mut self, noted: &Noted<Trace>) -> Option<PlacedEvent> {
        if let Some(step) = self.named_call(noted) {
            return Some(PlacedEvent {
                step,
                names_call: true,
                is_subagent_stop: false,
            });
        }

        let Trace { id, event, .. } = &noted.found;
        // The context of every SessionStart has the event's name for an id.
        if id.is_empty() || id == event {
            return self.nearest(noted);
        }
        let nearest = self.nearest(noted);
        *self.by_id.entry(id.clone()).or_insert(nearest)
    }

    fn named_call(&self, noted: &Noted<Trace>) -> Option<u32> {
        let starts = self.calls.get(noted.found.id.as_str())?;
        let origin = noted.stamp.origin;
        let latest = starts.iter().rfind(|index| {
            let call = self.step(**index).origin;
            call.file == origin.file && call.start <= origin.start
        });
        latest.or(starts.first()).copied()
    }

    /// The step of the trace's kind next to it, or else whichever step is.
    fn nearest(&self, noted: &Noted<Trace>) -> Option<PlacedEvent> {
        let trace = &noted.found;
        let (earlier, later) = self.around(noted, noted.stamp.origin.start + 1);
        let mut before = earlier.iter().rev().take(NEARBY_STEPS);
        let before = before.find(|index| self.is_event_of(**index, trace));
        let after = later.first().filter(|next| self.is_event_of(**next, trace));

        // A process runs its SessionStart hooks before it writes anything else.
        let comes_first =
            trace.event == EventKind::SessionStart.name() && trace.source != "compact";
        let same_kind = if comes_first {
            after.or(before)
        } else {
            before.or(after)
        };
        let mut rows = earlier.iter().rev();
        let latest = rows.find(|index| self.step(**index).event.kind != EventKind::SessionEnd);

        let step = self.step(*same_kind.or(latest).or(later.first())?);
        Some(PlacedEvent {
            step: step.anchor,
            names_call: false,
            is_subagent_stop: step.event.kind == EventKind::SubagentStop,
        })
    }

    fn is_event_of(&self, index: u32, trace: &Trace) -> bool {
        let kind = self.step(index).event.kind;
        kind.name() == trace.event || (kind.is_stop() && trace.event == EventKind::Stop.name())
    }
}
