//! Many rules at once: where several fire together, and how much text they add to a session.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::Reviewed;
use crate::protocol::Outcome;
use crate::replay::{self, Recording};
use crate::rule::Rule;

/// An event on which several rules fire.
pub struct Pileup {
    pub step: u32,
    pub rules: Vec<String>,
    /// What their one reply does.
    pub outcome: Outcome,
}

#[derive(Default)]
pub struct Overlap {
    pub pileups: Vec<Pileup>,
    /// The reminders that the model is given in the session, and their length in characters.
    pub reminders: usize,
    pub characters: usize,
}

pub fn overlap(rules: &[Arc<Rule>], results: &[Reviewed], recording: &Recording) -> Overlap {
    let mut overlap = Overlap::default();
    let mut steps: BTreeMap<u32, Vec<_>> = BTreeMap::new();
    for (rule, result) in rules.iter().zip(results) {
        for (firing, _) in result.firings(recording) {
            steps
                .entry(firing.step)
                .or_default()
                .push((&**rule, firing));
            overlap.reminders += firing.answer.context.len();
            overlap.characters += firing
                .answer
                .context
                .iter()
                .map(|text| text.chars().count())
                .sum::<usize>();
        }
    }
    for (step, firings) in steps.into_iter().filter(|(_, firings)| firings.len() > 1) {
        let event = &recording.step(step).event;
        let rules = firings.iter().map(|(rule, _)| rule.id.clone()).collect();
        overlap.pileups.push(Pileup {
            step,
            rules,
            outcome: Outcome::of(event, &replay::combined(event, firings)),
        });
    }
    overlap
}
