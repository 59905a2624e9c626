//! What you replay is what runs.

use std::sync::Arc;

use dryhook::live;
use dryhook::places::Places;
use dryhook::protocol::{Answer, Event, payload};
use dryhook::replay::{self, ScriptPolicy};
use dryhook::review;
use dryhook::rule::{Rule, drafts};
use dryhook::settings::export::{self, ExportOptions};
use dryhook::settings::{Scope, hooks};
use fastrand::Rng;

use super::{random, read, seeds};
use crate::scratch::Scratch;
use crate::{event_of, scratch};

fn install_random_rules(rng: &mut Rng, scratch: &Scratch) -> Vec<Arc<Rule>> {
    for id in 0..3 {
        scratch.rule(&format!("r{id}"), &random::rule(rng, id));
    }

    let places = scratch.places();
    let drafts = drafts::load(&[], &places).unwrap();
    let rules: Vec<_> = drafts
        .iter()
        .map(|draft| Arc::new(draft.rule(&places).unwrap()))
        .collect();
    let plan = export::install(&rules, ExportOptions::default(), &places).unwrap();
    plan.apply().unwrap();
    rules
}

/// Whether Claude Code would start a hook of these settings for the event.
fn is_registered(settings: &hooks::Settings, event: &Event) -> bool {
    let mut of_this_kind = settings.hooks.iter().filter(|hook| hook.kind == event.kind);
    of_this_kind.any(|hook| {
        event
            .subject()
            .is_none_or(|name| hook.matcher.matches(name))
    })
}

/// The hook hears only of what its matchers let through, and has no transcript to lean on.
fn live_answer(event: &Event, settings: &hooks::Settings, places: &Places) -> Answer {
    if !is_registered(settings, event) {
        return Answer::default();
    }

    let mut payload = payload::write(event);
    payload["transcript_path"] = "/nowhere".into();
    let text = payload.to_string();

    let (answer, troubles) = live::respond(event_of(&text), &text, places);
    assert!(troubles.is_empty(), "{troubles:?}");
    answer
}

/// Compares the hook with replay on each event of a random session, and counts the firings.
fn check_session(seed: u64) -> usize {
    let mut rng = Rng::with_seed(seed);
    let scratch = scratch();
    let places = scratch.places();
    let rules = install_random_rules(&mut rng, &scratch);
    let settings = hooks::Settings::read(&Scope::Project.files(&places).settings).unwrap();

    let story = random::story(&mut rng, &scratch);
    let recording = read(&scratch, story.text().as_bytes());
    let results = review::review(&rules, &recording, &ScriptPolicy::default());

    let mut firings = 0;
    for (index, step) in recording.steps().filter(|(_, step)| step.reached_hooks) {
        let fired = rules.iter().zip(&results).filter_map(|(rule, result)| {
            let position = result.replay.firing_at(index)?;
            Some((rule.as_ref(), &result.replay.firings[position]))
        });
        let replayed = replay::combined(&step.event, fired);

        let live = live_answer(&step.event, &settings, &places);
        assert_eq!(
            live,
            replayed,
            "seed {seed}: {}",
            payload::write(&step.event)
        );
        if live != Answer::default() {
            firings += 1;
        }
    }
    firings
}

#[test]
fn the_live_hook_answers_each_event_as_replay_does() {
    let firings: usize = seeds(60).map(check_session).sum();

    // Rules that never fire would agree too.
    assert!(firings > 300);
}
