//! A rule's totals over many recordings.

use std::collections::BTreeMap;

use super::{Reviewed, SuspectKind};
use crate::replay::{Recording, Totals};

/// A rule's totals, with the number of its suspects of each kind.
#[derive(Clone, Default)]
pub struct Tally {
    pub totals: Totals,
    pub suspects: BTreeMap<SuspectKind, usize>,
}

impl Tally {
    /// Counts in the rule's result on one more recording.
    pub fn add(&mut self, result: &Reviewed, recording: &Recording) {
        self.totals.add(&result.replay, recording);
        for suspect in result.firings(recording).filter_map(|(_, suspect)| suspect) {
            *self.suspects.entry(suspect.kind).or_default() += 1;
        }
    }

    /// The number of suspects of all kinds.
    pub fn suspects(&self) -> usize {
        self.suspects.values().sum()
    }
}
