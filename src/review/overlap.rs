//! Many rules at once: where several fire together, and how much text they add to a session.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::reviewed::Reviewed;
use crate::protocol::Outcome;
use crate::replay::{self, Firing, Recording};
use crate::rule::Rule;

/// An event on which several rules fire.
pub struct Pileup {
    pub step: u32,
    /// The ids of those rules.
    pub rules: Vec<String>,
    /// What their one reply does.
    pub outcome: Outcome,
}

/// What a set of rules adds up to in one session.
#[derive(Default)]
pub struct Overlap {
    pub pileups: Vec<Pileup>,
    /// How many reminders the model is given.
    pub reminders: usize,
    /// The length of all those reminders.
    pub characters: usize,
}

/// The overlap in one recording. `results` has one entry for each rule.
pub fn overlap(rules: &[Arc<Rule>], results: &[Reviewed], recording: &Recording) -> Overlap {
    let mut overlap = Overlap::default();
    let mut by_step: BTreeMap<u32, Vec<(&Rule, &Firing)>> = BTreeMap::new();
    for (rule, result) in rules.iter().zip(results) {
        for (firing, _) in result.firings(recording) {
            overlap.count_reminders(firing);
            by_step.entry(firing.step).or_default().push((rule, firing));
        }
    }

    for (step, firings) in by_step {
        if firings.len() > 1 {
            overlap.pileups.push(pileup(recording, step, firings));
        }
    }
    overlap
}

impl Overlap {
    fn count_reminders(&mut self, firing: &Firing) {
        for reminder in &firing.answer.context {
            self.reminders += 1;
            self.characters += reminder.chars().count();
        }
    }
}

fn pileup(recording: &Recording, step: u32, firings: Vec<(&Rule, &Firing)>) -> Pileup {
    let event = &recording.step(step).event;
    let rules = firings.iter().map(|(rule, _)| rule.id.clone()).collect();
    let answer = replay::combined(event, firings);
    Pileup {
        step,
        rules,
        outcome: Outcome::of(event, &answer),
    }
}
