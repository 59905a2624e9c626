//! Fills in what the hook was not there to see: before a fork or a resume, before a rule was
//! installed, or before its state was damaged. Only here does the live hook read a transcript.

mod decide;
mod past;

use std::path::Path;

use anyhow::Result;

use super::installed::Installation;
use super::state::{Inheritance, Loss, SessionState};
use crate::places::Places;
use crate::protocol::Event;
use crate::replay::Recording;
use crate::rule::{self, Owners, Rule};
use decide::{Extent, Refill, Situation};
use past::Past;

pub fn refill(
    state: &mut SessionState,
    installation: &Installation,
    event: &Event,
    places: &Places,
) -> Result<()> {
    let rules = installation.remembering();
    // The state may be kept only for what it knows of recent calls.
    if rules.is_empty() && state.watches.is_empty() {
        return Ok(());
    }
    let watches = rule::watches(&rules);
    note_inheritance(state, event);
    let now = Situation {
        watches: &watches,
        installation: installation.stamp(),
        is_fresh_start: matches!(event.start_source(), Some("startup" | "clear")),
        transcript_bytes: state.loss.map(|_| transcript_bytes(event)),
    };

    let is_whole = match decide::needed(state, &now) {
        Refill::NotNeeded => return Ok(()),
        Refill::FromNothing => true,
        Refill::FromTranscript => match past::read(event, installation, places)? {
            Some(recording) => {
                if state.watches.is_empty() && has_left_first_worktree(&recording, places) {
                    state.inheritance = Some(Inheritance::HistoryAndFirings);
                }
                let past = Past::of(&recording, &rules, event, state.inheritance);
                let extent = take_over(state, &past, &rules, &watches);
                // The first read after a loss has no calls to show that it is up to date.
                extent == Extent::Everything && !state.watches.is_empty()
            }
            None => {
                // After a call or a stop, a transcript would be there if any were kept.
                if event.kind.is_after_call() || event.kind.is_stop() {
                    state.inheritance = None;
                }
                false
            }
        },
    };

    state.loss = match now.transcript_bytes {
        Some(bytes) if !is_whole => Some(Loss::TranscriptReadAt(bytes)),
        _ => None,
    };
    state.installation = Some(now.installation);
    set_watches(state, watches);
    Ok(())
}

/// A fork's transcript is not there yet at its start, so the need to read it is kept for later.
fn note_inheritance(state: &mut SessionState, event: &Event) {
    if matches!(event.start_source(), Some("fork" | "resume")) && state.inheritance.is_none() {
        state.inheritance = Some(if state.watches.is_empty() {
            Inheritance::HistoryAndFirings
        } else {
            Inheritance::History
        });
    }
}

/// Until then the hook kept the session's state under the worktree, with what had fired.
fn has_left_first_worktree(recording: &Recording, places: &Places) -> bool {
    let first_folder = &recording.step(0).event.context.cwd;
    let worktree = recording.session_facts.project.known_worktree(first_folder);
    worktree.is_some_and(|worktree| !places.project.starts_with(worktree.top))
}

fn transcript_bytes(event: &Event) -> u64 {
    let transcript = Path::new(&*event.context.transcript_path);
    transcript.metadata().map_or(0, |file| file.len())
}

fn take_over(state: &mut SessionState, past: &Past, rules: &[&Rule], watches: &[u64]) -> Extent {
    let extent = decide::extent(state, &past.finished);
    let restarted = watches_restarted_live(state, rules);
    for watch in watches {
        let is_replaced = extent == Extent::Everything && !restarted.contains(watch);
        if is_replaced || !state.watches.contains(watch) {
            state.memory.copy(*watch, &past.memory);
        }
    }
    if extent == Extent::Everything {
        state.finished = past.finished.clone();
    }

    for rule in rules {
        let firings = rule.firing_watches();
        for watch in [firings.once, firings.blocks] {
            if past.memory.has_any(watch) {
                state.memory.copy(watch, &past.memory);
            }
        }
    }
    state.inheritance = None;
    extent
}

/// The watches whose counts begin at a firing. On a resume, only the state knows of those.
fn watches_restarted_live(state: &SessionState, rules: &[&Rule]) -> Vec<u64> {
    if state.inheritance != Some(Inheritance::History) {
        return Vec::new();
    }
    let mut counting = rules.to_vec();
    counting.retain(|rule| rule.counts_since_firing());
    rule::watches(&counting)
}

/// A watch that is no longer kept would go stale, so it is forgotten.
fn set_watches(state: &mut SessionState, watches: Vec<u64>) {
    for old in &state.watches {
        if !watches.contains(old) {
            state.memory.clear(*old, Owners::All);
        }
    }
    state.watches = watches;
}
