//! How a rule's violations, and the agent's own follow-ups, change with context depth.

use crate::replay::{Recording, Replay};
use crate::rule::Rule;

/// Where each band of depth begins, in tokens.
pub const BANDS: [u32; 7] = [0, 25_000, 50_000, 75_000, 100_000, 150_000, 200_000];
/// A share of fewer events than this is not worth stating.
pub const ENOUGH: usize = 5;

#[derive(Clone, Copy, Default)]
pub struct Band {
    /// The events that the rule was asked about.
    pub asked: usize,
    pub firings: usize,
    /// The firings after which the agent did the follow-up by itself, before the turn ended.
    pub followed: usize,
}

#[derive(Clone, Default)]
pub struct Drift(pub [Band; BANDS.len()]);

impl Drift {
    pub fn add(&mut self, rule: &Rule, pass: &Replay, recording: &Recording) {
        for index in pass.asked_steps().filter(|step| recording.is_own(*step)) {
            let step = recording.step(index);
            let band = &mut self.0[BANDS.partition_point(|start| *start <= step.tokens) - 1];
            band.asked += 1;
            if pass.firing_at(index).is_some() {
                band.firings += 1;
                band.followed +=
                    usize::from(!rule.follow_up.is_empty() && is_followed(rule, recording, index));
            }
        }
    }
}

fn is_followed(rule: &Rule, recording: &Recording, index: u32) -> bool {
    let later = recording.steps().skip(index as usize + 1);
    let mut in_turn = later.take_while(|(later, step)| {
        step.event.person_prompt().is_none() || recording.turn_start(*later) != *later
    });
    let own = recording.step(index).anchor;
    in_turn.any(|(later, step)| {
        step.anchor != own
            && step.event.call().is_some()
            && step.event.kind.is_after_call()
            && rule.is_followed_up_by(&recording.facts(later))
    })
}
