//! Suspects: firings that look wrong before anyone has marked them.
//!
//! This module has the kinds that one rule's replay shows. Conflicts take several rules, and are
//! added by `review::conflicts`.

mod gate;
mod mention;
mod negated;
mod noise;
mod suspect;

pub use suspect::{Suspect, SuspectKind};

use super::phrases;
use crate::protocol::STOP_BLOCK_CAP;
use crate::replay::{Firing, Recording, Replay};
use crate::rule::Rule;

/// One entry for each firing of the replay.
pub fn find(rule: &Rule, replay: &Replay, recording: &Recording) -> Vec<Option<Suspect>> {
    // Most replays have no firing, and then the rule's regexes need not be taken apart.
    if replay.firings.is_empty() {
        return Vec::new();
    }

    let intended = phrases::surely_intended(rule);
    let mut suspects = Vec::with_capacity(replay.firings.len());
    for firing in &replay.firings {
        let suspect = gate::suspect(rule, firing, recording)
            .or_else(|| mention::suspect(rule, &intended, firing, recording))
            .or_else(|| negated::suspect(rule, firing, recording))
            .or_else(|| futile(firing));
        suspects.push(suspect);
    }

    noise::flag(&replay.firings, &mut suspects, recording);
    suspects
}

/// A firing that cannot get what it wants, whether or not it is right.
fn futile(firing: &Firing) -> Option<Suspect> {
    if firing.blocks_in_a_row > STOP_BLOCK_CAP {
        let reason = "it would block again and again, until Claude Code overrides it";
        return Some(Suspect::new(SuspectKind::Loop, reason));
    }
    // A firing with a verdict of its own can still have lost a part, as a block its reason.
    let error = firing.answer.error.as_ref()?;
    Some(Suspect::new(SuspectKind::NoEffect, error))
}
