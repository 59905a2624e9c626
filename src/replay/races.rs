//! Agents that work side by side run their hooks side by side. Where two of their events are very
//! close, the transcript does not tell which hook came first.

use std::ops::RangeInclusive;

use super::Recording;
use crate::facts::Facts;
use crate::protocol::{Body, Event, EventKind, ToolKind};
use crate::rule::{self, EvalMode, Judgment, Memory, Rule};

/// A record's time is off from that of its hook by up to this many milliseconds. Equal times are
/// left out, since they are those of a clock that is too coarse to tell anything.
const TOO_CLOSE: RangeInclusive<i64> = 1..=30;
/// The hooks of a subagent's start run up to this long after its first record.
const STARTING: RangeInclusive<i64> = 1..=250;
/// Bounds the search in a transcript whose records all have one time.
const MOST_RIVALS: usize = 4;

/// Follows a rule's walk through a recording, to tell which judgments rest on the order of steps.
pub struct RaceWatch<'a> {
    rule: &'a Rule,
    recording: &'a Recording,
    race: Option<Race>,
}

/// The latest steps that could have reached the hook in another order.
struct Race {
    first: u32,
    last: u32,
    memory_before: Memory,
}

impl<'a> RaceWatch<'a> {
    pub fn new(rule: &'a Rule, recording: &'a Recording) -> Self {
        Self {
            rule,
            recording,
            race: None,
        }
    }

    /// Takes note of a step, before it is folded into the memory.
    pub fn note(&mut self, index: u32, memory: &Memory) {
        if self.race.as_ref().is_some_and(|race| index <= race.last) {
            return;
        }
        let last = later_rivals(self.recording, index).last();
        self.race = last.map(|last| Race {
            first: index,
            last,
            memory_before: memory.clone(),
        });
    }

    /// Whether the judgment would be another, had rival steps come on the other side of this one.
    pub fn depends_on_order(&self, facts: &Facts, memory: &Memory, judgment: &Judgment) -> bool {
        let step = facts.step;
        if self.rule.skip_waiting && races_with_task(self.recording, step) {
            return self.fires_unless_waiting(facts, memory);
        }
        let Some(race) = &self.race else {
            return false;
        };

        let later: Vec<u32> = later_rivals(self.recording, step).collect();
        if !later.is_empty() && self.judge_after(&later, facts, memory) != *judgment {
            return true;
        }
        are_rivals(self.recording, race.first, step)
            && self.judge_after(&[step], facts, &race.memory_before) != *judgment
    }

    /// The judgment, once these steps too are in the memory.
    fn judge_after(&self, steps: &[u32], facts: &Facts, memory: &Memory) -> Judgment {
        let mut memory = memory.clone();
        for step in steps {
            rule::fold(&[self.rule], &self.recording.facts(*step), &mut memory);
        }
        let evaluation = self.rule.judge(facts, Some(&memory), EvalMode::Quick);
        evaluation.judgment
    }

    fn fires_unless_waiting(&self, facts: &Facts, memory: &Memory) -> bool {
        let mut event = facts.event.clone();
        if let Body::Stop { background, .. } = &mut event.body {
            background.tasks.clear();
        }
        let facts = Facts {
            event: &event,
            ..*facts
        };
        let evaluation = self.rule.judge(&facts, Some(memory), EvalMode::Quick);
        event.kind == EventKind::Stop && evaluation.judgment != Judgment::Pass
    }
}

/// The later steps that could have reached the hook before this one.
fn later_rivals(recording: &Recording, index: u32) -> impl Iterator<Item = u32> {
    let step = recording.step(index);
    let latest = step.time + reach(step.event.kind).end();
    let later = (index + 1..).zip(&recording.session.steps[index as usize + 1..]);
    later
        .take(MOST_RIVALS)
        .take_while(move |(_, step)| step.time <= latest)
        .map(|(other, _)| other)
        .filter(move |other| are_rivals(recording, index, *other))
}

fn are_rivals(recording: &Recording, first: u32, second: u32) -> bool {
    let (first, second) = (recording.step(first), recording.step(second));

    reach(first.event.kind).contains(&(second.time - first.time))
        && first.event.agent_id() != second.event.agent_id()
        && first.reached_hooks
        && second.reached_hooks
        && can_swap(&first.event, &second.event)
}

/// How many milliseconds after such an event a rival can be recorded.
fn reach(kind: EventKind) -> RangeInclusive<i64> {
    match kind {
        EventKind::SubagentStart => STARTING,
        _ => TOO_CLOSE,
    }
}

/// A subagent's start and stop are tied to its parent's call. But a call that sends it to the
/// background ends while it starts.
fn can_swap(first: &Event, second: &Event) -> bool {
    match (first.kind, second.kind) {
        (EventKind::SubagentStart, EventKind::PostToolUse) => second.call().is_some_and(|call| {
            call.tool_kind() == ToolKind::Subagent && call.went_to_background()
        }),
        (EventKind::SubagentStart | EventKind::SubagentStop, _)
        | (_, EventKind::SubagentStart | EventKind::SubagentStop) => false,
        _ => true,
    }
}

/// Whether the step is a Stop at which background work was just ending.
fn races_with_task(recording: &Recording, index: u32) -> bool {
    let event = &recording.step(index).event;
    matches!(&event.body, Body::Stop { background, .. } if background.is_in_flux)
}
