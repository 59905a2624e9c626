//! What a rule remembers of its own firings.

use super::agent_hash;
use crate::facts::Facts;
use crate::rule::memory::Owner;
use crate::rule::{Memory, Rule};

/// The watches on one rule's firings. Each has a count for every agent.
pub struct FiringWatches {
    /// Whether it has fired in the stretch of its `once`.
    pub once: u64,
    /// Whether it may have, on an event that replay could not judge.
    pub maybe_once: u64,
    /// Its Stop blocks in this turn, for `max_blocks`.
    pub blocks: u64,
}

impl Rule {
    pub(in crate::rule) fn remembers_firings(&self) -> bool {
        self.once.is_some() || self.max_blocks.is_some()
    }

    pub fn firing_watches(&self) -> FiringWatches {
        FiringWatches {
            once: self.key,
            maybe_once: self.key.rotate_left(1),
            blocks: !self.key,
        }
    }

    pub fn counts_since_firing(&self) -> bool {
        self.seens.iter().any(|seen| seen.since_fired)
    }

    /// Notes that the rule fired on the event.
    pub fn remember_firing(&self, facts: &Facts, memory: &mut Memory) {
        let agent = Owner::agent(agent_hash(facts.event));
        let watches = self.firing_watches();
        if self.once.is_some() {
            memory.add(watches.once, agent, 0, 1);
        }
        if let Some(max_blocks) = self.max_blocks
            && facts.event.kind.is_stop()
        {
            // Blocks have no id, so each is known by its number.
            let number = memory.count(watches.blocks, agent) as u64;
            memory.add(watches.blocks, agent, number, max_blocks + 1);
        }

        for seen in self.seens.iter().filter(|seen| seen.since_fired) {
            seen.restart(seen.restarted_by_firing(facts.event), memory);
        }
    }

    /// Notes that the live hook may have fired on an event that replay cannot judge.
    pub fn remember_possible_firing(&self, facts: &Facts, memory: &mut Memory) {
        if self.once.is_some() {
            let agent = Owner::agent(agent_hash(facts.event));
            memory.add(self.firing_watches().maybe_once, agent, 0, 1);
        }
        for seen in self.seens.iter().filter(|seen| seen.since_fired) {
            seen.doubt(seen.restarted_by_firing(facts.event), memory);
        }
    }
}
