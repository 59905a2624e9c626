//! What differs between two replays of one recording.

use std::collections::BTreeMap;

use super::{Firing, NoVerdict, Replay};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Change {
    Caught,
    Released,
    Changed,
}

impl Change {
    pub fn name(self) -> &'static str {
        match self {
            Self::Caught => "caught",
            Self::Released => "released",
            Self::Changed => "changed",
        }
    }
}

/// A firing, with the rule that it comes from.
#[derive(Clone, Copy)]
pub struct RuleFiring<'a> {
    /// The rule's index among those of its side.
    pub rule: usize,
    pub firing: &'a Firing,
}

/// An event that is answered differently. Each side has its weightiest firing.
pub struct Difference<'a> {
    pub change: Change,
    pub before: Option<RuleFiring<'a>>,
    pub after: Option<RuleFiring<'a>>,
    /// The one of the two that is there, or else the later.
    pub firing: &'a Firing,
}

/// The firings on one step.
#[derive(Default)]
struct BothSides<'a> {
    before: Vec<RuleFiring<'a>>,
    after: Vec<RuleFiring<'a>>,
}

/// The differences between two sets of rules, in the order of the steps. A side that has no verdict
/// on an event neither catches nor releases it.
pub fn between<'a>(
    before: impl IntoIterator<Item = &'a Replay>,
    after: impl IntoIterator<Item = &'a Replay>,
) -> Vec<Difference<'a>> {
    let before: Vec<&Replay> = before.into_iter().collect();
    let after: Vec<&Replay> = after.into_iter().collect();

    let mut steps: BTreeMap<u32, BothSides> = BTreeMap::new();
    for fired in all_firings(before.iter().copied()) {
        let sides = steps.entry(fired.firing.step).or_default();
        sides.before.push(fired);
    }
    for fired in all_firings(after.iter().copied()) {
        let sides = steps.entry(fired.firing.step).or_default();
        sides.after.push(fired);
    }

    let differences = steps.values().filter_map(BothSides::difference);
    differences
        .filter(|difference| match difference.change {
            Change::Caught => !may_fire(&before, difference.firing.step),
            Change::Released => !may_fire(&after, difference.firing.step),
            Change::Changed => true,
        })
        .collect()
}

/// Whether a rule has no verdict on the step, and might fire there live.
fn may_fire(replays: &[&Replay], step: u32) -> bool {
    let mut reasons = replays
        .iter()
        .filter_map(|replay| replay.undecided_at(step));
    reasons.any(|why| match why {
        NoVerdict::Unknown(unknown) => unknown.is_known_live(),
        NoVerdict::NotEnforced => true,
        NoVerdict::NotRun => false,
    })
}

fn all_firings<'a>(
    replays: impl IntoIterator<Item = &'a Replay>,
) -> impl Iterator<Item = RuleFiring<'a>> {
    let numbered = replays.into_iter().enumerate();
    numbered.flat_map(|(rule, replay)| {
        replay
            .firings
            .iter()
            .map(move |firing| RuleFiring { rule, firing })
    })
}

impl<'a> BothSides<'a> {
    fn difference(&self) -> Option<Difference<'a>> {
        let before = weightiest(&self.before, &self.after);
        let after = weightiest(&self.after, &self.before);
        let (change, firing) = match (before, after) {
            (None, None) => return None,
            (None, Some(new)) => (Change::Caught, new.firing),
            (Some(old), None) => (Change::Released, old.firing),
            (Some(old), Some(new)) => {
                // A rule that was only renamed gives the same answer.
                if is_among(old.firing, &self.after) && is_among(new.firing, &self.before) {
                    return None;
                }
                (Change::Changed, new.firing)
            }
        };
        Some(Difference {
            change,
            before,
            after,
            firing,
        })
    }
}

/// An answer that the other side lacks weighs more than any that both have.
fn weightiest<'a>(own: &[RuleFiring<'a>], other: &[RuleFiring]) -> Option<RuleFiring<'a>> {
    let firings = own.iter().copied();
    firings.max_by_key(|fired| (!is_among(fired.firing, other), fired.firing.verdict))
}

fn is_among(firing: &Firing, side: &[RuleFiring]) -> bool {
    side.iter()
        .any(|other| other.firing.answer == firing.answer)
}
