//! A replay together with its suspects.

use std::sync::Arc;

use super::suspects::{self, Suspect};
use crate::replay::{self, Firing, Recording, Replay, ScriptPolicy};
use crate::rule::Rule;

/// A rule's replay of one recording, and for each firing whether it looks wrong.
#[derive(Clone, Default)]
pub struct Reviewed {
    pub replay: Arc<Replay>,
    /// One entry for each of the replay's firings, in the same order.
    pub suspects: Arc<[Option<Suspect>]>,
}

impl Reviewed {
    /// The result of a rule that has the session to itself.
    pub fn alone(rule: &Rule, recording: &Recording, policy: &ScriptPolicy) -> Self {
        let replay = replay::replay_one(rule, recording, policy);
        Self::of(rule, Arc::new(replay), recording)
    }

    pub(super) fn of(rule: &Rule, replay: Arc<Replay>, recording: &Recording) -> Self {
        let suspects = suspects::find(rule, &replay, recording).into();
        Self { replay, suspects }
    }

    /// The firings on events that no earlier session has, each with what makes it a suspect.
    pub fn firings<'a>(
        &'a self,
        recording: &'a Recording,
    ) -> impl Iterator<Item = (&'a Firing, Option<&'a Suspect>)> {
        let firings = self.replay.firings.iter();
        let suspects = self.suspects.iter().map(Option::as_ref);
        firings
            .zip(suspects)
            .filter(|(firing, _)| recording.is_own(firing.step))
    }
}
