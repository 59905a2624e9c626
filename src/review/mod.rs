//! Judging firings: which look wrong, which passes came close, and how firings group, overlap and drift.

pub mod drift;
pub mod groups;
pub mod near;
pub mod overlap;
pub mod phrases;
mod suspects;

use std::sync::Arc;

pub use suspects::{Suspect, SuspectKind};

use crate::replay::{self, Firing, Recording, Replay, ScriptPolicy};
use crate::rule::Rule;

/// A rule's pass over a recording, and for each firing whether it looks wrong.
#[derive(Clone, Default)]
pub struct Reviewed {
    pub replay: Arc<Replay>,
    pub suspects: Arc<[Option<Suspect>]>,
}

impl Reviewed {
    /// The result of a rule that has the session to itself.
    pub fn alone(rule: &Rule, recording: &Recording, scripts: &ScriptPolicy) -> Self {
        Self::of(
            rule,
            replay::replay_one(rule, recording, scripts).into(),
            recording,
        )
    }

    fn of(rule: &Rule, pass: Arc<Replay>, recording: &Recording) -> Self {
        Self {
            suspects: suspects::find(rule, &pass, recording).into(),
            replay: pass,
        }
    }

    /// The firings on events that no earlier session has.
    pub fn firings<'a>(
        &'a self,
        recording: &'a Recording,
    ) -> impl Iterator<Item = (&'a Firing, Option<&'a Suspect>)> {
        let all = self
            .replay
            .firings
            .iter()
            .zip(self.suspects.iter().map(Option::as_ref));
        all.filter(|(firing, _)| recording.is_own(firing.step))
    }
}

/// The results of rules that are installed together, from the result of each one alone.
pub fn together(
    rules: &[Arc<Rule>],
    mut results: Vec<Reviewed>,
    recording: &Recording,
) -> Vec<Reviewed> {
    let passes = replay::together(
        rules,
        results.iter().map(|result| result.replay.clone()).collect(),
        recording,
    );
    for ((result, pass), rule) in results.iter_mut().zip(passes).zip(rules) {
        if !Arc::ptr_eq(&result.replay, &pass) {
            *result = Reviewed::of(rule, pass, recording);
        }
    }
    suspects::add_conflicts(rules, &mut results, recording);
    results
}

/// Replays and reviews a set of rules.
pub fn review(rules: &[Arc<Rule>], recording: &Recording, scripts: &ScriptPolicy) -> Vec<Reviewed> {
    together(
        rules,
        rules
            .iter()
            .map(|rule| Reviewed::alone(rule, recording, scripts))
            .collect(),
        recording,
    )
}
