//! Folds events into a memory. Replay and the live hook both do it here, before the event is judged.

use super::eval::{Eval, Moment, Truth};
use super::{Memory, Once, Rule, Seen, Table};
use crate::base::hash;
use crate::facts::{Act, CallFacts, Facts};
use crate::protocol::{CallStatus, EventKind};
use crate::rule::ConditionKey;

/// The id of the prompt that began the turn.
const TURN: u64 = 1;
/// The agents that have made a call: the main one in this turn, a subagent at all.
pub(super) const WORKED: u64 = 2;

/// The watches that `fold` keeps for these rules. It does not touch the record of their firings, except to clear it.
pub fn watches(rules: &[&Rule]) -> Vec<u64> {
    let of_rule = |rule: &&Rule| {
        let conditions = rule
            .seens
            .iter()
            .map(|seen| seen.key)
            .chain(rule.prompts.iter().map(|prompt| prompt.key));
        conditions
            .chain(rule.skip_idle.then_some(WORKED))
            .chain(rule.has_memory().then_some(TURN))
            .collect::<Vec<_>>()
    };
    let mut watches: Vec<u64> = rules.iter().flat_map(of_rule).collect();
    watches.sort_unstable();
    watches.dedup();
    watches
}

/// Brings the memory up to date with one event.
pub fn fold(rules: &[&Rule], facts: &Facts, memory: &mut Memory) {
    let event = facts.event;
    if let Some(prompt) = event.person_prompt() {
        let id = event.context.prompt_id.as_ref().map(|id| hash::of(&[id]));
        if !id.is_some_and(|id| memory.has(TURN, 0, id)) {
            memory.clear(TURN, None);
            memory.add(TURN, 0, id.unwrap_or(0), 1);
            memory.clear(WORKED, Some(agent_scope("")));
            rules.iter().for_each(|rule| rule.begin_turn(memory));
        }
        for watch in rules.iter().flat_map(|rule| &rule.prompts) {
            if watch
                .patterns
                .iter()
                .any(|pattern| pattern.find(prompt).is_some())
            {
                memory.add(watch.key, 0, 0, 1);
            }
        }
    }
    if event.kind == EventKind::SessionStart && event.subject() == Some("compact") {
        rules
            .iter()
            .for_each(|rule| rule.restart(Once::Compaction, |seen| seen.since_compaction, memory));
    }
    if event.kind.has_tool() && rules.iter().any(|rule| rule.skip_idle) {
        memory.add(WORKED, agent_scope(event.agent_id()), 0, 1);
    }
    if event.kind.is_after_call() {
        // Each call is folded once: by its own after-event, or by the batch if it was invalid and so had none.
        let is_its_turn =
            |status| (status == CallStatus::Invalid) == (event.kind == EventKind::PostToolBatch);
        for call in event.calls().iter().filter(|call| is_its_turn(call.status)) {
            for seen in rules
                .iter()
                .flat_map(|rule| &rule.seens)
                .filter(|seen| seen.tools.matches(&call.tool))
            {
                seen.fold(facts.session.call(call), facts, memory);
            }
        }
    }
}

pub(super) fn agent_scope(agent_id: &str) -> u64 {
    hash::of(&[agent_id])
}

/// What one act does to a count.
pub(super) struct Change {
    pub counts: bool,
    /// The count starts again: for the act's own file, or for every file.
    pub restarts: Option<Option<u64>>,
}

impl Seen {
    /// Whose count the act belongs to.
    pub(super) fn scope(&self, act: &Act) -> Option<u64> {
        if self.same_path {
            act.target.map(|target| hash::of(&[&target.path]))
        } else {
            Some(0)
        }
    }

    pub(super) fn change<'a>(&self, eval: &mut Eval<'a>, act: &Act<'a>, moment: Moment) -> Change {
        let is_invalid = matches!(moment, Moment::Own)
            && act
                .call
                .is_some_and(|call| call.call.status == CallStatus::Invalid);
        let mut holds = |table: &Table| {
            (!is_invalid || table.wants_failure()) && eval.quietly(table, act, moment) == Truth::Yes
        };
        let counts = holds(&self.table);
        let is_about_files = |table: &Table| {
            [
                ConditionKey::Writes,
                ConditionKey::Deletes,
                ConditionKey::Reads,
            ]
            .into_iter()
            .any(|key| table.uses(key))
        };
        let restarts = self.since.iter().find(|table| holds(table)).map(|table| {
            self.scope(act).filter(|_| {
                act.target.is_some() && (is_about_files(table) || act.command.is_none())
            })
        });
        Change { counts, restarts }
    }

    fn fold(&self, call: &CallFacts, facts: &Facts, memory: &mut Memory) {
        let mut eval = Eval::new(*facts, Some(memory), false);
        if self.tables().all(|table| eval.rules_out(table, call)) {
            return;
        }
        let splits = self.same_path || self.tables().any(Table::splits);
        let acts: Vec<Act> = if splits {
            call.acts().collect()
        } else {
            vec![call.whole()]
        };
        let changes: Vec<_> = acts
            .iter()
            .map(|act| (self.scope(act), self.change(&mut eval, act, Moment::Own)))
            .collect();
        for (scope, change) in changes {
            if let Some(scope) = scope.filter(|_| change.counts) {
                memory.add(self.key, scope, hash::of(&[&call.call.id]), self.at_least);
            }
            if let Some(scope) = change.restarts {
                memory.clear(self.key, scope);
            }
        }
    }
}

impl Rule {
    /// Whether its verdicts depend on anything before the event.
    pub fn has_memory(&self) -> bool {
        self.remembers_firings()
            || self.skip_idle
            || !self.seens.is_empty()
            || self.asks_about_earlier_prompt()
    }

    pub(super) fn remembers_firings(&self) -> bool {
        self.once.is_some() || self.max_blocks.is_some()
    }

    fn asks_about_earlier_prompt(&self) -> bool {
        !self.prompts.is_empty() && self.events != [EventKind::UserPromptSubmit]
    }

    /// Whether it has to know where turns begin.
    pub(super) fn follows_turns(&self) -> bool {
        self.once == Some(Once::Turn)
            || self.max_blocks.is_some()
            || self.skip_idle
            || self.seens.iter().any(|seen| seen.since_turn)
            || (self.has_memory() && !self.prompts.is_empty())
    }

    /// The watches on its firings: for `once`, and for `max_blocks`.
    pub fn firing_watches(&self) -> [u64; 2] {
        [self.key, !self.key]
    }

    fn begin_turn(&self, memory: &mut Memory) {
        self.prompts
            .iter()
            .for_each(|prompt| memory.clear(prompt.key, None));
        memory.clear(self.firing_watches()[1], None);
        self.restart(Once::Turn, |seen| seen.since_turn, memory);
    }

    fn restart(&self, stretch: Once, restarts: fn(&Seen) -> bool, memory: &mut Memory) {
        if self.once == Some(stretch) {
            memory.clear(self.firing_watches()[0], None);
        }
        self.seens
            .iter()
            .filter(|seen| restarts(seen))
            .for_each(|seen| memory.clear(seen.key, None));
    }

    /// Notes that the rule fired on the event.
    pub fn remember_firing(&self, facts: &Facts, memory: &mut Memory) {
        let (agent, [fired, blocks]) = (agent_scope(facts.event.agent_id()), self.firing_watches());
        if self.once.is_some() {
            memory.add(fired, agent, 0, 1);
        }
        if let Some(max_blocks) = self.max_blocks
            && facts.event.kind.is_stop()
        {
            memory.add(
                blocks,
                agent,
                memory.count(blocks, agent) as u64,
                max_blocks + 1,
            );
        }
        self.seens
            .iter()
            .filter(|seen| seen.since_fired)
            .for_each(|seen| memory.clear(seen.key, None));
    }
}
