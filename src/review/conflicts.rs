//! Firings of different rules that contradict each other on one call.

use std::sync::Arc;

use serde_json::Value;

use super::reviewed::Reviewed;
use super::suspects::{Suspect, SuspectKind};
use crate::protocol::{Event, EventKind, Verdict};
use crate::replay::{Firing, Recording};
use crate::rule::Rule;

/// A firing, by its rule's index and its own index in that rule's replay.
#[derive(Clone, Copy)]
struct FiringIndex {
    rule: usize,
    firing: usize,
}

struct Conflict {
    /// The firing that lets the call through.
    lenient: FiringIndex,
    other: FiringIndex,
    about: String,
}

/// Makes suspects of both sides of each conflict. `results` has one entry for each rule.
pub fn flag(rules: &[Arc<Rule>], results: &mut [Reviewed], recording: &Recording) {
    for conflict in find(results, recording) {
        let Conflict { lenient, other, .. } = conflict;
        for (own, opponent) in [(lenient, other), (other, lenient)] {
            let opponent = &rules[opponent.rule].id;
            let reason = format!("it contradicts {opponent}: {}", conflict.about);
            // A firing that is a suspect already keeps its first reason.
            let suspects = Arc::make_mut(&mut results[own.rule].suspects);
            suspects[own.firing].get_or_insert(Suspect::new(SuspectKind::Conflict, reason));
        }
    }
}

fn find(results: &[Reviewed], recording: &Recording) -> Vec<Conflict> {
    let mut conflicts = Vec::new();
    for (rule, result) in results.iter().enumerate() {
        for (index, firing) in result.replay.firings.iter().enumerate() {
            // Rules that all stop a call, or only remark on it, cannot disagree.
            if matches!(firing.verdict, Verdict::Rewrite | Verdict::Allow) {
                let lenient = FiringIndex {
                    rule,
                    firing: index,
                };
                conflicts.extend(conflicts_with(lenient, results, recording));
            }
        }
    }
    conflicts
}

fn conflicts_with(
    lenient: FiringIndex,
    results: &[Reviewed],
    recording: &Recording,
) -> Vec<Conflict> {
    let own = &results[lenient.rule].replay.firings[lenient.firing];
    let event = &recording.step(own.step).event;

    let mut conflicts = Vec::new();
    for (rule, result) in results.iter().enumerate() {
        if rule != lenient.rule
            && let Some(firing) = result.replay.firing_at(own.step)
            && let Some(about) = contradiction(event, own, &result.replay.firings[firing])
        {
            conflicts.push(Conflict {
                lenient,
                other: FiringIndex { rule, firing },
                about,
            });
        }
    }
    conflicts
}

/// What two firings on the event disagree about, if anything.
fn contradiction(event: &Event, lenient: &Firing, other: &Firing) -> Option<String> {
    // A rewritten call can still be asked about, but an approved one is meant not to be.
    let is_stopped = other.verdict == Verdict::Block
        || (lenient.verdict == Verdict::Allow && other.verdict == Verdict::Ask);
    if event.kind == EventKind::PreToolUse && is_stopped {
        return Some("one lets the call through, and the other stops it".into());
    }

    let original = event.call()?.input();
    let one = lenient.answer.input.as_ref()?;
    let field = clashing_field(&original, one, other.answer.input.as_ref()?)?;
    Some(format!("they give `{field}` different values"))
}

/// The first field of a call's input that two rewrites both change, each in its own way.
fn clashing_field<'a>(original: &Value, one: &'a Value, other: &Value) -> Option<&'a str> {
    let mut names = one.as_object()?.keys().map(String::as_str);
    names.find(|name| {
        original[name] != one[name] && original[name] != other[name] && one[name] != other[name]
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn check(one: Value, other: Value, expected: Option<&str>) {
        let original = json!({ "timeout": 1 });
        assert_eq!(clashing_field(&original, &one, &other), expected);
    }

    #[test]
    fn rewrites_clash_only_on_a_field_that_both_change_differently() {
        let changed = json!({ "timeout": 2 });
        check(changed.clone(), json!({ "timeout": 3 }), Some("timeout"));
        check(changed.clone(), changed.clone(), None);
        check(changed, json!({ "timeout": 1, "model": "small" }), None);
    }
}
