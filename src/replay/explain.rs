//! Why a rule did or did not fire on a step.

use foldhash::HashSet;

use super::{Recording, Replay};
use crate::base::hash;
use crate::rule::{self, EvalMode, Evidence, Judgment, Memory, Rule, Unknown};

pub struct Explanation {
    pub judgment: Judgment,
    pub evidence: Vec<Evidence>,
    /// For each piece of evidence, the steps that start the calls which it counted.
    pub causes: Vec<Vec<u32>>,
}

/// Judges one step again, with the memory that the replay had there, and keeps the evidence.
pub fn explain(rule: &Rule, recording: &Recording, replay: &Replay, index: u32) -> Explanation {
    let memory = memory_at(rule, recording, replay, index);
    let evaluation = rule.judge(&recording.facts(index), Some(&memory), EvalMode::Explain);
    let causes = evaluation.evidence.iter();
    Explanation {
        causes: causes
            .map(|one| counted_calls(one, recording, index))
            .collect(),
        judgment: evaluation.judgment,
        evidence: evaluation.evidence,
    }
}

fn counted_calls(evidence: &Evidence, recording: &Recording, index: u32) -> Vec<u32> {
    let mut wanted: HashSet<u64> = evidence.counted.iter().copied().collect();
    let mut steps = Vec::new();
    for earlier in (0..=index).rev() {
        if wanted.is_empty() {
            break;
        }
        let call = recording.step(earlier).started_call();
        if call.is_some_and(|call| wanted.remove(&hash::of(&[&call.id]))) {
            steps.push(earlier);
        }
    }
    steps.reverse();
    steps
}

/// The memory with the step folded in, but not the rule's firing on it.
fn memory_at(rule: &Rule, recording: &Recording, replay: &Replay, index: u32) -> Memory {
    let mut memory = Memory::keeping_all_calls();
    if !rule.has_memory() {
        return memory;
    }

    let so_far = recording.hooked_kinds().map(|(step, _)| step);
    for step in so_far.take_while(|step| *step <= index) {
        let facts = recording.facts(step);
        rule::fold(&[rule], &facts, &mut memory);

        let firing = replay.firing_at(step).map(|at| &replay.firings[at]);
        if step < index && firing.is_some_and(|firing| firing.verdict.is_remembered()) {
            rule.remember_firing(&facts, &mut memory);
        } else if step < index && replay.unknown_at(step).is_some_and(Unknown::is_known_live) {
            rule.remember_possible_firing(&facts, &mut memory);
        }
    }
    memory
}
