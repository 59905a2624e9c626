//! One rule's counts over many recordings.

use std::collections::BTreeMap;

use super::{NoVerdict, Recording, Replay};
use crate::protocol::Verdict;

#[derive(Clone, Default)]
pub struct Totals {
    pub verdicts: BTreeMap<Verdict, usize>,
    pub undecided: BTreeMap<NoVerdict, usize>,
    /// The stops whose script ran while some of the session's files could not be rebuilt.
    pub stops_lacking_files: usize,
    /// The events left after each of the rule's stages, which are the lines that can rule an event
    /// out. The first stage is the event and tool, which every event that was asked about is past.
    pub left: [usize; u32::BITS as usize],
}

impl Totals {
    /// Counts what happens on the steps that no earlier session has.
    pub fn add(&mut self, replay: &Replay, recording: &Recording) {
        for firing in &replay.firings {
            if recording.is_own(firing.step) {
                *self.verdicts.entry(firing.verdict).or_default() += 1;
            }
        }
        for undecided in &replay.undecided {
            if recording.is_own(undecided.step) {
                *self.undecided.entry(undecided.why).or_default() += 1;
            }
        }
        for ran in replay.runs.iter().filter(|ran| recording.is_own(ran.step)) {
            if ran
                .findings
                .as_ref()
                .is_some_and(|found| found.not_rebuilt_count > 0)
            {
                self.stops_lacking_files += 1;
            }
        }
        for asked in &replay.asked {
            if recording.is_own(asked.step) {
                self.add_stages(asked.stages);
            }
        }
    }

    /// `stages` has a bit set for each stage that one event got past.
    fn add_stages(&mut self, mut stages: u32) {
        while stages != 0 {
            let lowest = stages.trailing_zeros();
            self.left[lowest as usize] += 1;
            stages &= !(1 << lowest);
        }
    }

    pub fn firings(&self) -> usize {
        self.verdicts.values().sum()
    }

    /// The events that the rule was asked about.
    pub fn asked(&self) -> usize {
        self.left[0]
    }

    /// The events on which a script would have run, had it been allowed to.
    pub fn not_run(&self) -> usize {
        self.undecided.get(&NoVerdict::NotRun).copied().unwrap_or(0)
    }

    /// The firings in sessions that the rule does not reach.
    pub fn not_enforced(&self) -> usize {
        let count = self.undecided.get(&NoVerdict::NotEnforced);
        count.copied().unwrap_or(0)
    }

    /// The events that could not be judged for lack of a fact.
    pub fn unknown(&self) -> usize {
        self.undecided.values().sum::<usize>() - self.not_run() - self.not_enforced()
    }
}
