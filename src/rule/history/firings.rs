//! What a rule remembers of its own firings.

use super::agent_scope;
use crate::facts::Facts;
use crate::rule::{Memory, Rule};

/// The watches on one rule's firings. Each has a scope for every agent.
pub struct FiringWatches {
    /// Whether it has fired in the stretch of its `once`.
    pub once: u64,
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
            blocks: !self.key,
        }
    }

    /// Notes that the rule fired on the event.
    pub fn remember_firing(&self, facts: &Facts, memory: &mut Memory) {
        let agent = agent_scope(facts.event.agent_id());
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
            memory.clear(seen.key, None);
        }
    }
}
