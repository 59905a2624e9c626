//! Picks the few earlier steps that decide what a rule remembers at a step.

use std::collections::BTreeSet;

use crate::facts::{CallFacts, Facts};
use crate::protocol::{Event, EventKind};
use crate::replay::{Recording, ScriptPolicy, replay_one};
use crate::rule::{Rule, Seen, Table};

/// How many of a turn's last calls are kept for a gate that is a script. It may read any of them
/// from the transcript.
const CALLS_FOR_SCRIPT: usize = 20;

/// The steps that a test needs before its own.
pub struct TestHistory {
    pub steps: BTreeSet<u32>,
    /// The one among them at which the rule fired, if that can be why it passes now.
    pub firing: Option<u32>,
}

impl TestHistory {
    pub fn of(rule: &Rule, recording: &Recording, index: u32) -> Self {
        let mut steps = deciding_steps(rule, recording, index);
        let firing = remembered_firing(rule, recording, index);

        if let Some(firing) = firing {
            // The rule must fire there in the test too, which takes that step's own history.
            steps.extend(deciding_steps(rule, recording, firing));
            // A test's call brings all of its events, so no other step of that call may stay.
            let anchor = recording.step(firing).anchor;
            steps.retain(|step| recording.step(*step).anchor != anchor);
            steps.insert(firing);
        }
        Self { steps, firing }
    }
}

/// Whether the step is a call that one of the rule's `seen` conditions counts or starts again at.
pub fn is_watched(rule: &Rule, recording: &Recording, index: u32) -> bool {
    rule.seens
        .iter()
        .flat_map(|seen| seen.tables())
        .any(|table| meets(table, recording, index))
}

/// The rule's last firing before a step on which it passes, if it remembers its firings.
fn remembered_firing(rule: &Rule, recording: &Recording, index: u32) -> Option<u32> {
    if rule.once.is_none() && !rule.seens.iter().any(|seen| seen.since_fired) {
        return None;
    }
    let replay = replay_one(rule, recording, &ScriptPolicy::default());
    if replay.firing_at(index).is_some() {
        return None;
    }

    // `once` is kept for each agent, while `since = "fired"` is shared by all.
    let agent = recording.step(index).event.agent_id();
    replay
        .firings
        .iter()
        .map(|firing| firing.step)
        .filter(|step| *step < index)
        .rfind(|step| rule.once.is_none() || recording.step(*step).event.agent_id() == agent)
}

fn deciding_steps(rule: &Rule, recording: &Recording, index: u32) -> BTreeSet<u32> {
    let lookback = Lookback { recording, index };
    let is_stop = recording.step(index).event.kind.is_stop();

    let mut steps = BTreeSet::new();
    for seen in &rule.seens {
        steps.extend(lookback.steps_for_seen(seen));
    }
    if is_stop {
        steps.extend(lookback.steps_for_gate(rule));
    }
    if is_stop || rule.has_memory() {
        steps.extend(lookback.deciding_prompts(rule));
    }
    steps
}

/// The view back from one step. Each search goes from the latest step to the earliest.
struct Lookback<'a> {
    recording: &'a Recording,
    index: u32,
}

impl Lookback<'_> {
    /// The last calls that the condition counts, and the last step of each kind that resets it.
    fn steps_for_seen(&self, seen: &Seen) -> Vec<u32> {
        // One call more than it takes shows that the count was passed, and not just reached.
        let counted = self.calls_meeting(&seen.table, seen);
        let mut steps: Vec<u32> = counted.take(seen.at_least + 1).collect();

        for table in &seen.since {
            steps.extend(self.calls_meeting(table, seen).next());
        }
        if seen.since_compaction {
            steps.extend(self.last_compaction());
        }
        steps
    }

    /// Whether the turn worked, and whether it changed a file, is what most fixes of a gate turn
    /// on. So a stop's test shows both, even if the rule does not ask yet.
    fn steps_for_gate(&self, rule: &Rule) -> Vec<u32> {
        let wanted = match rule.script() {
            Some(_) => CALLS_FOR_SCRIPT,
            None => 1,
        };
        let mut steps: Vec<u32> = self.ended_calls_of_turn().take(wanted).collect();

        let writes = Table::of_writes();
        let last_write = self
            .ended_calls_of_turn()
            .find(|step| meets(&writes, self.recording, *step));
        steps.extend(last_write);
        steps
    }

    fn calls_meeting(&self, table: &Table, seen: &Seen) -> impl Iterator<Item = u32> {
        self.earlier()
            .filter(move |step| meets(table, self.recording, *step))
            .filter(move |step| self.shares_a_count_with(seen, *step))
    }

    fn shares_a_count_with(&self, seen: &Seen, earlier: u32) -> bool {
        if !seen.same_path && seen.same_command.is_none() {
            return true;
        }
        let own = subjects(seen, self.recording, self.index);
        !subjects(seen, self.recording, earlier).is_disjoint(&own)
    }

    fn last_compaction(&self) -> Option<u32> {
        self.earlier()
            .find(|step| self.event(*step).subject() == Some("compact"))
    }

    /// In a test, each prompt begins a turn. So one that was typed in the middle of the turn is
    /// left out, unless the rule looks for it.
    fn deciding_prompts(&self, rule: &Rule) -> Vec<u32> {
        let mut prompts: Vec<u32> = self.prompts_of_turn().collect();
        let opening = prompts.pop();
        prompts.retain(|step| {
            let text = self.event(*step).person_prompt().unwrap_or_default();
            let mut patterns = rule.prompts.iter().flat_map(|watch| &watch.patterns);
            patterns.any(|pattern| pattern.find(text).is_some())
        });
        prompts.extend(opening);
        prompts
    }

    fn prompts_of_turn(&self) -> impl Iterator<Item = u32> {
        self.earlier_in_turn()
            .filter(|step| self.event(*step).person_prompt().is_some())
    }

    fn ended_calls_of_turn(&self) -> impl Iterator<Item = u32> {
        self.earlier_in_turn().filter(|step| {
            let event = self.event(*step);
            event.call().is_some() && event.kind.is_after_call()
        })
    }

    /// The earlier steps, without those of the step's own call.
    fn earlier(&self) -> impl Iterator<Item = u32> {
        let own = self.recording.step(self.index);
        (0..self.index).rev().filter(move |step| {
            own.event.call().is_none() || self.recording.step(*step).anchor != own.anchor
        })
    }

    fn earlier_in_turn(&self) -> impl Iterator<Item = u32> {
        (self.recording.turn_start(self.index)..self.index).rev()
    }

    fn event(&self, step: u32) -> &Event {
        &self.recording.step(step).event
    }
}

/// The files or commands of the step's calls, by which the `seen` keeps its counts.
fn subjects(seen: &Seen, recording: &Recording, index: u32) -> BTreeSet<u64> {
    recording
        .facts(index)
        .calls()
        .flat_map(CallFacts::acts)
        .filter_map(|act| seen.subject_of(&act))
        .collect()
}

/// Whether the step is the end of a call that meets the table.
fn meets(table: &Table, recording: &Recording, index: u32) -> bool {
    let step = recording.step(index);
    let Some(call) = step.event.call() else {
        return false;
    };
    let facts = recording.facts(index);
    if step.reached_hooks {
        return step.event.kind.is_after_call()
            && table.holds_for(facts.session.call(call), &facts);
    }

    // An invalid call shows only in its batch, so it is judged as if in one.
    let batch = Event {
        kind: EventKind::PostToolBatch,
        ..step.event.clone()
    };
    let facts = Facts {
        event: &batch,
        ..facts
    };
    table.wants_failure() && table.holds_for(facts.session.call(call), &facts)
}
