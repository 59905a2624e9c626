//! How a rule's violations, and the agent's own follow-ups, change with context depth.

use crate::replay::{Recording, Replay};
use crate::rule::Rule;

/// Where each band of depth begins, in tokens.
pub const BANDS: [u32; 7] = [0, 25_000, 50_000, 75_000, 100_000, 150_000, 200_000];
/// A share of fewer events than this is not worth stating.
pub const ENOUGH: usize = 5;

/// What a rule did within one range of context depths.
#[derive(Clone, Copy, Default)]
pub struct Band {
    /// The events that the rule was asked about.
    pub asked: usize,
    pub firings: usize,
    /// The firings after which the agent did the follow-up by itself, before the turn ended.
    pub followed: usize,
}

/// One rule's counts, with an entry for each of `BANDS`.
#[derive(Clone, Default)]
pub struct Drift(pub [Band; BANDS.len()]);

impl Drift {
    /// Counts in the rule's replay of one more recording.
    pub fn add(&mut self, rule: &Rule, replay: &Replay, recording: &Recording) {
        for step in replay.asked_steps().filter(|step| recording.is_own(*step)) {
            let band = &mut self.0[band_of(recording.step(step).tokens)];
            band.asked += 1;
            if replay.firing_at(step).is_some() {
                band.firings += 1;
                band.followed += usize::from(is_followed_up(rule, recording, step));
            }
        }
    }
}

fn band_of(tokens: u32) -> usize {
    // The first band begins at 0, so every depth is past the start of at least one.
    BANDS.partition_point(|start| *start <= tokens) - 1
}

/// Whether a later call of the same turn meets the rule's `follow_up`.
fn is_followed_up(rule: &Rule, recording: &Recording, fired_at: u32) -> bool {
    if rule.follow_up.is_empty() {
        return false;
    }

    let own_anchor = recording.step(fired_at).anchor;
    for (index, step) in recording.steps().skip(fired_at as usize + 1) {
        // A prompt that is typed while the agent works does not begin a turn.
        if step.event.person_prompt().is_some() && recording.turn_start(index) == index {
            return false;
        }
        let ends_another_call = step.anchor != own_anchor
            && step.event.call().is_some()
            && step.event.kind.is_after_call();
        if ends_another_call && rule.is_followed_up_by(&recording.facts(index)) {
            return true;
        }
    }
    false
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_band_includes_its_start() {
        for (tokens, band) in [(0, 0), (24_999, 0), (25_000, 1), (u32::MAX, 6)] {
            assert_eq!(band_of(tokens), band, "{tokens}");
        }
    }
}
