//! What rules remember of a session: hashes, never commands, prompts or paths.

use std::ops::Range;

use serde::{Deserialize, Serialize};

/// One remembered thing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Trace {
    /// What it is remembered for: a condition, or a rule's own firings.
    watch: u64,
    /// Whose it is: an agent's or a file's. It is 0 where the watch has one count for all.
    scope: u64,
    /// Which one it is, such as which call, so that nothing counts twice.
    item: u64,
}

/// A sorted set of traces. Each watch keeps only as many as it needs to count, so it does not grow
/// with the session.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Memory(Vec<Trace>);

impl Memory {
    pub fn count(&self, watch: u64, scope: u64) -> usize {
        self.range(watch, Some(scope)).len()
    }

    pub fn has(&self, watch: u64, scope: u64, item: u64) -> bool {
        self.0.binary_search(&Trace { watch, scope, item }).is_ok()
    }

    /// Whether the watch has a trace in any scope.
    pub fn has_any(&self, watch: u64) -> bool {
        !self.range(watch, None).is_empty()
    }

    /// Adds an item, unless it is there or the scope has `most` already.
    pub fn add(&mut self, watch: u64, scope: u64, item: u64, most: usize) {
        let trace = Trace { watch, scope, item };
        if let Err(at) = self.0.binary_search(&trace)
            && self.count(watch, scope) < most
        {
            self.0.insert(at, trace);
        }
    }

    /// Forgets one scope of a watch, or all of it.
    pub fn clear(&mut self, watch: u64, scope: Option<u64>) {
        self.0.drain(self.range(watch, scope));
    }

    /// Takes over what another memory has for a watch.
    pub fn copy(&mut self, watch: u64, from: &Self) {
        let traces = from.0[from.range(watch, None)].iter().copied();
        self.0.splice(self.range(watch, None), traces);
    }

    /// Where the traces of one scope of a watch are, or those of all its scopes.
    fn range(&self, watch: u64, scope: Option<u64>) -> Range<usize> {
        let first = (watch, scope.unwrap_or(u64::MIN));
        let last = (watch, scope.unwrap_or(u64::MAX));
        let start = self.0.partition_point(|one| (one.watch, one.scope) < first);
        let end = self.0.partition_point(|one| (one.watch, one.scope) <= last);
        start..end
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_count_takes_each_item_once_and_stops_at_its_limit() {
        let mut memory = Memory::default();
        for (item, count) in [(7, 1), (7, 1), (8, 2), (9, 2)] {
            memory.add(1, 0, item, 2);
            assert_eq!(memory.count(1, 0), count);
        }
    }

    #[test]
    fn clearing_leaves_other_scopes_and_watches() {
        let mut memory = Memory::default();
        for (watch, scope) in [(1, 0), (1, u64::MAX), (2, 0)] {
            memory.add(watch, scope, 0, 1);
        }

        memory.clear(1, Some(0));
        assert_eq!(memory.count(1, 0), 0);
        assert_eq!(memory.count(1, u64::MAX), 1);

        memory.clear(1, None);
        assert!(!memory.has_any(1));
        assert!(memory.has_any(2));
    }
}
