//! Rules that are installed together.

use std::sync::Arc;

use super::walk::{BlockedCalls, replay_without};
use super::{Firing, Recording, Replay, ScriptPolicy};
use crate::protocol::{Answer, Event};
use crate::rule::{Effect, Rule};

/// The replays of rules that are installed together, from the replay of each one alone: a call
/// that one rule blocks has no after-events for the others either.
pub fn together(
    rules: &[Arc<Rule>],
    mut replays: Vec<Arc<Replay>>,
    recording: &Recording,
) -> Vec<Arc<Replay>> {
    let mut blocked = BlockedCalls::default();
    for firing in replays.iter().flat_map(|replay| &replay.firings) {
        blocked.add(firing, recording);
    }
    if blocked.is_empty() {
        return replays;
    }

    for (rule, replay) in rules.iter().zip(&mut replays) {
        let mut firings = replay.firings.iter();
        if !firings.any(|firing| blocked.hides(firing.step, recording)) {
            continue;
        }
        if rule.script().is_some() {
            // A script is not run a second time.
            drop_hidden(Arc::make_mut(replay), &blocked, recording);
        } else {
            // With `once`, a firing that goes can make room for a later one.
            let policy = ScriptPolicy::default();
            *replay = replay_without(blocked.clone(), rule, recording, &policy).into();
        }
    }
    replays
}

fn drop_hidden(replay: &mut Replay, blocked: &BlockedCalls, recording: &Recording) {
    let Replay {
        asked,
        firings,
        undecided,
        ..
    } = replay;
    asked.retain(|one| !blocked.hides(one.step, recording));
    firings.retain(|one| !blocked.hides(one.step, recording));
    undecided.retain(|one| !blocked.hides(one.step, recording));
}

/// The one answer that several firings on an event add up to.
pub fn combined<'a>(
    event: &Event,
    firings: impl IntoIterator<Item = (&'a Rule, &'a Firing)>,
) -> Answer {
    let answers = firings
        .into_iter()
        .map(|(rule, firing)| (rule, Answer::clone(&firing.answer)));
    Effect::combine(event, answers)
}
