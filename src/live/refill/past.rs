//! What the live hook would know, had it seen all of a session's transcript.

use std::path::Path;

use anyhow::{Result, bail};

use crate::live::installed::Installation;
use crate::live::state::{FinishedCalls, Inheritance};
use crate::places::Places;
use crate::protocol::Event;
use crate::replay::{Recording, ScriptPolicy, replay_one};
use crate::rule::{self, Memory, Rule};
use crate::transcript::ReadingDepth;
use crate::transcript::{self, SessionFiles};

#[derive(Default)]
pub struct Past {
    pub memory: Memory,
    pub finished: FinishedCalls,
}

/// The event's session; `None` if it has no transcript yet, which is an empty history.
pub fn read(
    event: &Event,
    installation: &Installation,
    places: &Places,
) -> Result<Option<Recording>> {
    let path = Path::new(&*event.context.transcript_path);
    if !path.try_exists()? {
        return Ok(None);
    }
    if path.is_dir() {
        bail!("{} is a folder", path.display());
    }

    let mut session = transcript::read(
        &SessionFiles::of(path, places)?,
        places,
        ReadingDepth::Events,
    );
    let mut skipped = session.skipped.iter();
    if let Some(whole_file) = skipped.find(|skipped| skipped.line.is_none()) {
        bail!("{whole_file}");
    }
    if session.steps.is_empty() {
        return Ok(None);
    }

    // The transcript's root is a guess, and the live hook is told.
    session.root = places.project.to_string_lossy().into();
    session.enclosing_project = Some(installation.root.to_string_lossy().into());
    Ok(Some(Recording::new(session, installation.wrappers.clone())))
}

impl Past {
    /// What the recording leaves behind, up to the event that is being judged.
    pub fn of(
        recording: &Recording,
        rules: &[&Rule],
        now: &Event,
        inheritance: Option<Inheritance>,
    ) -> Self {
        // The firings of a rule that was installed only now never happened.
        let mut replays = Vec::new();
        if inheritance == Some(Inheritance::HistoryAndFirings) {
            let policy = ScriptPolicy::default();
            replays.extend(
                rules
                    .iter()
                    .map(|rule| replay_one(rule, recording, &policy)),
            );
        }

        let mut past = Self::default();
        for (index, _) in recording.hooked_kinds() {
            let facts = recording.facts(index);
            if is_yet_to_come(facts.event, now) {
                continue;
            }
            past.finished.note(facts.event);
            rule::fold(rules, &facts, &mut past.memory);
            for (rule, replay) in rules.iter().zip(&replays) {
                if replay.firing_at(index).is_some() {
                    rule.remember_firing(&facts, &mut past.memory);
                }
            }
        }
        past
    }
}

/// Whether a recorded event is the live one, or a later one of the same call. A call's events
/// come in the order of their kinds.
fn is_yet_to_come(recorded: &Event, now: &Event) -> bool {
    let mut ids = recorded.calls().iter().map(|call| &call.id);
    recorded.kind >= now.kind && ids.any(|id| now.calls().iter().any(|call| call.id == *id))
}
