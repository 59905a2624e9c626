//! One rule's counts over many recordings.

use std::collections::BTreeMap;

use super::{NoVerdict, Recording, Replay};
use crate::protocol::Verdict;

#[derive(Clone, Default)]
pub struct Totals {
    pub verdicts: BTreeMap<Verdict, usize>,
    pub undecided: BTreeMap<NoVerdict, usize>,
    /// The events left after each of the rule's stages.
    pub left: [usize; u32::BITS as usize],
}

impl Totals {
    pub fn add(&mut self, pass: &Replay, recording: &Recording) {
        for firing in pass
            .firings
            .iter()
            .filter(|firing| recording.is_own(firing.step))
        {
            *self.verdicts.entry(firing.verdict).or_default() += 1;
        }
        for undecided in pass
            .undecided
            .iter()
            .filter(|undecided| recording.is_own(undecided.step))
        {
            *self.undecided.entry(undecided.why).or_default() += 1;
        }
        for asked in pass
            .asked
            .iter()
            .filter(|asked| recording.is_own(asked.step))
        {
            let mut reached = asked.stages;
            while reached != 0 {
                self.left[reached.trailing_zeros() as usize] += 1;
                reached &= reached - 1;
            }
        }
    }

    pub fn firings(&self) -> usize {
        self.verdicts.values().sum()
    }

    /// The events that the rule was asked about.
    pub fn asked(&self) -> usize {
        self.left[0]
    }

    pub fn not_run(&self) -> usize {
        self.undecided.get(&NoVerdict::NotRun).copied().unwrap_or(0)
    }

    pub fn unknown(&self) -> usize {
        self.undecided.values().sum::<usize>() - self.not_run()
    }
}
