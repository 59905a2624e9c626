//! Judging firings: which look wrong, which passes came close, and how firings group, overlap and
//! drift. Nothing here changes a rule; that is the job of `author`.

pub mod acts;
pub mod conditions;
mod conflicts;
pub mod drift;
pub mod groups;
pub mod near;
pub mod overlap;
pub mod phrases;
mod reviewed;
pub mod shape;
mod suspects;
mod tally;

use std::sync::Arc;

pub use reviewed::Reviewed;
pub use suspects::{Suspect, SuspectKind};
pub use tally::Tally;

use crate::base::parallel;
use crate::replay::{self, Recording, ScriptPolicy};
use crate::rule::Rule;

/// Replays and reviews rules that are installed together. There is one result for each rule.
pub fn review(rules: &[Arc<Rule>], recording: &Recording, policy: &ScriptPolicy) -> Vec<Reviewed> {
    together(rules, each_alone(rules, recording, policy), recording)
}

/// The result of each rule, as if it had the session to itself.
pub fn each_alone(
    rules: &[Arc<Rule>],
    recording: &Recording,
    policy: &ScriptPolicy,
) -> Vec<Reviewed> {
    let is_long = replay::is_long(recording);
    let mut results = Vec::with_capacity(rules.len());
    let mut waiting = Vec::new();
    for rule in rules {
        if is_long && rule.script().is_none() && !replay::judges_steps_apart(rule) {
            waiting.push((results.len(), rule));
            results.push(Reviewed::default());
        } else {
            results.push(Reviewed::alone(rule, recording, policy));
        }
    }

    // A rule that must take the steps in order shares the cores with others like it. They come
    // last, or they would all wait for each other to parse the same lines.
    let finished = parallel::map_in_batches(&waiting, 1, |(index, rule)| {
        (*index, Reviewed::alone(rule, recording, policy))
    });
    for (index, result) in finished {
        results[index] = result;
    }
    results
}

/// The results of rules that are installed together, from the result of each one alone.
pub fn together(
    rules: &[Arc<Rule>],
    mut results: Vec<Reviewed>,
    recording: &Recording,
) -> Vec<Reviewed> {
    let alone = results.iter().map(|result| result.replay.clone()).collect();
    let replays = replay::together(rules, alone, recording);

    for ((result, replay), rule) in results.iter_mut().zip(replays).zip(rules) {
        // A replay that the other rules left alone comes back as it was, and keeps its suspects.
        if !Arc::ptr_eq(&result.replay, &replay) {
            *result = Reviewed::of(rule, replay, recording);
        }
    }

    conflicts::flag(rules, &mut results, recording);
    results
}
