//! Folds events into a memory. Replay and the live hook both do it here, before an event is judged.
//!
//! A **watch** is one thing that a memory keeps track of: a `seen`, a `prompt`, a rule's firings,
//! or one of those below.

mod count;
mod firings;

use super::memory::{Owner, Owners};
use super::{Memory, Once, Rule};
use crate::base::hash;
use crate::facts::Facts;
use crate::protocol::{CallStatus, Event, EventKind};

/// The watch on the id of the prompt that began the turn.
const TURN: u64 = 1;
/// The watch on the agents that have made a call: the main one in this turn, a subagent at all.
pub(super) const WORKED: u64 = 2;
/// The watch on the background tasks that any Stop has listed.
const LISTED_TASKS: u64 = 3;
/// The watch on those that were first listed in this turn.
const TURNS_TASKS: u64 = 4;
/// The most tasks that are remembered. One beyond them counts as new.
const MAX_TASKS: usize = 1000;

/// The watches that `fold` keeps for these rules, sorted. Those on their firings are not among
/// them: `fold` only clears those.
pub fn watches(rules: &[&Rule]) -> Vec<u64> {
    let mut watches = Vec::new();
    for rule in rules {
        watches.extend(rule.seens.iter().map(|seen| seen.key));
        watches.extend(rule.prompts.iter().map(|prompt| prompt.key));
        if rule.skip_idle {
            watches.push(WORKED);
        }
        if rule.skip_waiting {
            watches.extend([LISTED_TASKS, TURNS_TASKS]);
        }
        if rule.has_memory() {
            watches.push(TURN);
        }
    }
    watches.sort_unstable();
    watches.dedup();
    watches
}

/// Brings the memory up to date with one event.
pub fn fold(rules: &[&Rule], facts: &Facts, memory: &mut Memory) {
    let event = facts.event;
    if let Some(prompt) = event.person_prompt() {
        fold_prompt(rules, event, prompt, memory);
    }
    if event.kind == EventKind::SessionStart && event.subject() == Some("compact") {
        for rule in rules {
            rule.restart(Once::Compaction, memory);
        }
    }
    if event.kind.has_tool() && rules.iter().any(|rule| rule.skip_idle) {
        memory.add(WORKED, Owner::agent(agent_hash(event)), 0, 1);
    }
    if event.kind == EventKind::Stop && rules.iter().any(|rule| rule.skip_waiting) {
        fold_tasks(event, memory);
    }
    if event.kind.is_after_call() {
        fold_calls(rules, facts, memory);
    }
}

/// Names the event's agent in a memory.
pub(super) fn agent_hash(event: &Event) -> u64 {
    hash::of(&[event.agent_id()])
}

/// Whether work that this turn started is still running. What an earlier turn left
/// running is not waited for, and must not switch a gate off for the rest of the session.
pub(super) fn is_waiting(event: &Event, memory: &Memory) -> bool {
    let mut tasks = event.awaited_tasks();
    tasks.any(|id| memory.has(TURNS_TASKS, Owner::ANYONE, hash::of(&[id])))
}

fn fold_tasks(event: &Event, memory: &mut Memory) {
    for task in event.awaited_tasks().map(|id| hash::of(&[id])) {
        if !memory.has(LISTED_TASKS, Owner::ANYONE, task) {
            memory.add(LISTED_TASKS, Owner::ANYONE, task, MAX_TASKS);
            memory.add(TURNS_TASKS, Owner::ANYONE, task, MAX_TASKS);
        }
    }
}

fn fold_prompt(rules: &[&Rule], event: &Event, prompt: &str, memory: &mut Memory) {
    // A prompt that is typed in the middle of a turn has that turn's id.
    let id = event.context.prompt_id.as_ref().map(|id| hash::of(&[id]));
    let is_same_turn = id.is_some_and(|id| memory.has(TURN, Owner::ANYONE, id));
    if !is_same_turn {
        memory.clear(TURN, Owners::All);
        memory.add(TURN, Owner::ANYONE, id.unwrap_or(0), 1);
        memory.clear(WORKED, Owners::OfAgent(agent_hash(event)));
        memory.clear(TURNS_TASKS, Owners::All);
        for rule in rules {
            rule.begin_turn(memory);
        }
    }

    for watch in rules.iter().flat_map(|rule| &rule.prompts) {
        let mut patterns = watch.patterns.iter();
        if patterns.any(|pattern| pattern.find(prompt).is_some()) {
            memory.add(watch.key, Owner::ANYONE, 0, 1);
        }
    }
}

fn fold_calls(rules: &[&Rule], facts: &Facts, memory: &mut Memory) {
    let is_batch = facts.event.kind == EventKind::PostToolBatch;
    for call in facts.event.calls() {
        // Each call is folded once: by its own event, or by the batch if it was invalid and so
        // had none.
        if is_batch != (call.status == CallStatus::Invalid) {
            continue;
        }
        for seen in rules.iter().flat_map(|rule| &rule.seens) {
            if seen.tools.covers(&call.tool) {
                seen.fold(facts.session.call(call), facts, memory);
            }
        }
    }
}

impl Rule {
    /// Whether its verdicts depend on anything before the event.
    pub fn has_memory(&self) -> bool {
        self.remembers_firings()
            || self.has_stop_limit()
            || !self.seens.is_empty()
            || self.asks_about_earlier_prompt()
    }

    fn asks_about_earlier_prompt(&self) -> bool {
        !self.prompts.is_empty() && self.events != [EventKind::UserPromptSubmit]
    }

    /// Whether it has to know where turns begin.
    pub(super) fn follows_turns(&self) -> bool {
        self.once == Some(Once::Turn)
            || self.has_stop_limit()
            || self.seens.iter().any(|seen| seen.since_turn)
            || (self.has_memory() && !self.prompts.is_empty())
    }

    fn begin_turn(&self, memory: &mut Memory) {
        for prompt in &self.prompts {
            memory.clear(prompt.key, Owners::All);
        }
        memory.clear(self.firing_watches().blocks, Owners::All);
        self.restart(Once::Turn, memory);
    }

    /// Forgets what lasts only for this stretch of the session.
    fn restart(&self, stretch: Once, memory: &mut Memory) {
        if self.once == Some(stretch) {
            let watches = self.firing_watches();
            memory.clear(watches.once, Owners::All);
            memory.clear(watches.maybe_once, Owners::All);
        }
        for seen in &self.seens {
            let restarts = match stretch {
                Once::Turn => seen.since_turn,
                Once::Compaction => seen.since_compaction,
                Once::Session => false,
            };
            if restarts {
                seen.restart(Owners::All, memory);
            }
        }
    }
}
