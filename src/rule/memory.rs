//! What rules remember of a session: hashes, never commands, prompts or paths.

use std::ops::Range;

use serde::{Deserialize, Serialize};

/// One remembered thing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Trace {
    /// What it is remembered for: a condition, or a rule's own firings.
    watch: u64,
    owner: Owner,
    /// Which one it is, such as which call, so that nothing counts twice.
    item: u64,
}

/// Whose count a trace adds to. A part is 0 where the watch does not tell those apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Owner {
    pub agent: u64,
    pub file: u64,
}

impl Owner {
    pub const ANYONE: Self = Self::agent(0);

    pub const fn agent(agent: u64) -> Self {
        Self { agent, file: 0 }
    }
}

/// Some of a watch's counts.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Owners {
    All,
    /// That agent's, for every file.
    OfAgent(u64),
    One(Owner),
}

impl Owners {
    pub fn include(self, owner: Owner) -> bool {
        match self {
            Self::All => true,
            Self::OfAgent(agent) => owner.agent == agent,
            Self::One(one) => owner == one,
        }
    }

    /// The first of them in the order of traces.
    fn first(self) -> Owner {
        match self {
            Self::All => Owner::ANYONE,
            Self::OfAgent(agent) => Owner::agent(agent),
            Self::One(one) => one,
        }
    }
}

/// A sorted set of traces. Each watch keeps only as many as it needs to count, so it does not grow
/// with the session.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Memory {
    traces: Vec<Trace>,
    /// It keeps every call that a `seen` counts, so that an explanation can name them.
    #[serde(skip)]
    keeps_all_calls: bool,
}

impl Memory {
    pub fn keeping_all_calls() -> Self {
        Self {
            keeps_all_calls: true,
            ..Self::default()
        }
    }

    /// How many calls to keep for a `seen` that needs this many.
    pub(super) fn room_for(&self, needed: usize) -> usize {
        if self.keeps_all_calls {
            usize::MAX
        } else {
            needed
        }
    }

    pub(super) fn items(&self, watch: u64, owner: Owner) -> impl Iterator<Item = u64> {
        let traces = &self.traces[self.range(watch, Owners::One(owner))];
        traces.iter().map(|trace| trace.item)
    }

    pub fn count(&self, watch: u64, owner: Owner) -> usize {
        self.range(watch, Owners::One(owner)).len()
    }

    pub fn has(&self, watch: u64, owner: Owner, item: u64) -> bool {
        self.traces
            .binary_search(&Trace { watch, owner, item })
            .is_ok()
    }

    /// Whether the watch has a trace of any owner.
    pub fn has_any(&self, watch: u64) -> bool {
        !self.range(watch, Owners::All).is_empty()
    }

    /// Adds an item, unless it is there or its owner has `most` already.
    pub fn add(&mut self, watch: u64, owner: Owner, item: u64, most: usize) {
        let trace = Trace { watch, owner, item };
        if let Err(at) = self.traces.binary_search(&trace)
            && self.count(watch, owner) < most
        {
            self.traces.insert(at, trace);
        }
    }

    pub fn clear(&mut self, watch: u64, owners: Owners) {
        self.traces.drain(self.range(watch, owners));
    }

    /// Hands some owners' traces over to another watch.
    pub fn transfer(&mut self, from: u64, owners: Owners, to: u64) {
        let traces: Vec<Trace> = self.traces.drain(self.range(from, owners)).collect();
        for trace in traces {
            self.add(to, trace.owner, trace.item, usize::MAX);
        }
    }

    /// Takes over what another memory has for a watch.
    pub fn copy(&mut self, watch: u64, from: &Self) {
        let traces = from.traces[from.range(watch, Owners::All)].iter().copied();
        self.traces.splice(self.range(watch, Owners::All), traces);
    }

    fn range(&self, watch: u64, owners: Owners) -> Range<usize> {
        let first = (watch, owners.first());
        let start = self
            .traces
            .partition_point(|one| (one.watch, one.owner) < first);
        let rest = &self.traces[start..];
        start..start + rest.partition_point(|one| one.watch == watch && owners.include(one.owner))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_count_takes_each_item_once_and_stops_at_its_limit() {
        let mut memory = Memory::default();
        for (item, count) in [(7, 1), (7, 1), (8, 2), (9, 2)] {
            memory.add(1, Owner::ANYONE, item, 2);
            assert_eq!(memory.count(1, Owner::ANYONE), count);
        }
    }

    #[test]
    fn clearing_leaves_other_owners_and_watches() {
        let owners = [(1, 5), (1, 6), (2, 5)].map(|(agent, file)| Owner { agent, file });
        for (cleared, left) in [
            (Owners::One(owners[1]), [1, 0, 1]),
            (Owners::OfAgent(1), [0, 0, 1]),
            (Owners::All, [0, 0, 0]),
        ] {
            let mut memory = Memory::default();
            memory.add(2, owners[0], 0, 1);
            for owner in owners {
                memory.add(1, owner, 0, 1);
            }

            memory.clear(1, cleared);
            assert_eq!(owners.map(|owner| memory.count(1, owner)), left);
            assert!(memory.has_any(2));
        }
    }
}
