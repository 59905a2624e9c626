//! Suspects: firings that look wrong before anyone has marked them.
//!
//! This module has the kinds that one rule's replay shows. Conflicts take several rules, and are
//! added by `review::conflicts`.

mod causes;
mod changes;
mod gate;
mod look_alike;
mod mention;
mod negated;
mod noise;
mod suspect;
mod temporary;
mod text_match;

pub use suspect::{Suspect, SuspectKind};

use crate::base::parallel;
use crate::protocol::STOP_BLOCK_CAP;
use crate::replay::{Firing, Recording, Replay};
use crate::rule::{Effect, Rule};

/// Fewer firings than this are not worth another thread.
const FIRINGS_PER_BATCH: usize = 256;

/// One entry for each firing of the replay.
pub fn find(rule: &Rule, replay: &Replay, recording: &Recording) -> Vec<Option<Suspect>> {
    let mut suspects = parallel::map_in_batches(&replay.firings, FIRINGS_PER_BATCH, |firing| {
        gate::suspect(rule, firing, recording)
            .or_else(|| causes::suspect(rule, firing, recording))
            .or_else(|| negated::suspect(rule, firing, recording))
            .or_else(|| futile(rule, firing))
    });
    noise::flag(&replay.firings, &mut suspects, recording);
    suspects
}

/// A firing that cannot get what it wants, whether or not it is right.
fn futile(rule: &Rule, firing: &Firing) -> Option<Suspect> {
    if firing.blocks_in_a_row > STOP_BLOCK_CAP {
        let reason = "it would block again and again, until Claude Code overrides it";
        return Some(Suspect::new(SuspectKind::Loop, reason));
    }
    if outlasts_default_limit(rule, firing) {
        let reason = "it would block again and again, until dryhook gives up";
        return Some(Suspect::new(SuspectKind::Loop, reason));
    }
    // A firing with a verdict of its own can still have lost a part, as a block its reason.
    let error = firing.answer.error.as_ref()?;
    Some(Suspect::new(SuspectKind::NoEffect, error))
}

/// Any condition or `skip_idle` puts a limit around a script, which loops no less for that. Only a
/// `max_blocks` that is written out says that so many blocks are wanted.
fn outlasts_default_limit(rule: &Rule, firing: &Firing) -> bool {
    matches!(rule.effect, Effect::Script(_))
        && rule.definition.get("max_blocks").is_none()
        && rule.max_blocks == Some(firing.blocks_in_a_row)
}
