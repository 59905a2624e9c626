//! `mark`, which keeps the user's word on one event as a test in the rule's file.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::one_rule::NamedRuleReplay;
use crate::author::marks::MarkableEvent;
use crate::cli::args::{MarkArgs, MarkWord};
use crate::cli::ending::Ending;
use crate::cli::output::Output;
use crate::replay::Recording;
use crate::rule::Mark;
use crate::workspace::Workspace;
use crate::{report, styled};

pub fn mark(workspace: &Workspace, args: &MarkArgs) -> Result<Ending> {
    let replay = NamedRuleReplay::run(workspace, &args.common)?;
    let draft = &replay.named.draft;
    let mark = match args.mark {
        MarkWord::Right => Some(Mark::Right),
        MarkWord::Wrong => Some(Mark::Wrong),
        MarkWord::Missed => Some(Mark::Missed),
        MarkWord::None => None,
    };

    let text = event_at(&replay, &args.at)?.apply(&draft.text, mark)?;
    let marked = draft.with_text(text);
    draft.save_edited(&marked.text)?;

    let mut out = Output::new();
    out.line(&styled!(Good => "Saved ", Plain => workspace.places().show(&draft.path)))?;
    out.lines(&report::changes::diff(&draft.text, &marked.text, 0))?;
    Ok(replay.ending)
}

/// The one event that `at` names, among those that the rule was asked about.
fn event_at<'a>(replay: &'a NamedRuleReplay, at: &str) -> Result<MarkableEvent<'a>> {
    let events = events_at(replay, at);
    let names = place_names(&events);
    ensure!(
        names.len() <= 1,
        "{at} could be any of {}; name one by its whole path or its tool_use_id",
        names.join(", ")
    );

    // One call or line can give several events, and a firing is likelier to be meant.
    let event = events
        .into_iter()
        .max_by_key(|event| event.conduct().acts());
    event.with_context(|| {
        format!(
            "{} is not asked about any event at {at}; \
             --at takes a tool_use_id, or a FILE:LINE from `dryhook replay`",
            replay.named.rule.id
        )
    })
}

/// A name for each file and call that the events belong to.
fn place_names(events: &[MarkableEvent]) -> Vec<String> {
    let mut places = BTreeMap::new();
    for event in events {
        let step = event.recording.step(event.step);
        // A batch ends the calls that it has, and is no place of its own.
        let call = step.event.call().map(|call| call.id.as_str());
        let file = event.recording.session.file_of(step);
        let calls: &mut BTreeMap<_, _> = places.entry(file).or_default();
        if call.is_some() || calls.is_empty() {
            calls.remove(&None);
            calls.insert(call, step.origin.line);
        }
    }

    let mut names = Vec::new();
    for (file, calls) in places {
        for (call, line) in calls {
            let call = call.map(|id| format!(" ({id})")).unwrap_or_default();
            names.push(format!("{}:{line}{call}", file.display()));
        }
    }
    names
}

fn events_at<'a>(replay: &'a NamedRuleReplay, at: &str) -> Vec<MarkableEvent<'a>> {
    let mut events = Vec::new();
    for (recording, result) in replay.recordings.iter().zip(&replay.results) {
        for step in result.replay.asked_steps() {
            if recording.is_own(step) && is_at(recording, step, at) {
                events.push(MarkableEvent {
                    rule: &replay.named.rule,
                    recording,
                    replay: &result.replay,
                    step,
                    policy: &replay.named.policy,
                });
            }
        }
    }
    events
}

/// Whether `at` is the id of one of the step's calls, or the step's `FILE:LINE`.
fn is_at(recording: &Recording, index: u32, at: &str) -> bool {
    let step = recording.step(index);
    if step.event.calls().iter().any(|call| call.id == at) {
        return true;
    }
    at.rsplit_once(':').is_some_and(|(file, line)| {
        line.parse() == Ok(step.origin.line)
            && names_file(Path::new(file), recording.session.file_of(step))
    })
}

/// A list gives only the name of a file, and a JSON row its whole path.
fn names_file(given: &Path, file: &Path) -> bool {
    let real = given.canonicalize().ok();
    file.ends_with(given) || (real.is_some() && real == file.canonicalize().ok())
}
