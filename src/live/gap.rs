//! Fills in what the hook was not there to see: before a fork or a resume, or before a rule was installed.
//!
//! Only here is the transcript read. It lags behind the hooks, so it never replaces a memory that is newer.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::UNIX_EPOCH;

use anyhow::{Result, bail};

use super::store::{self, FINISHED, LOST, Store};
use crate::base::hash;
use crate::places::Places;
use crate::protocol::{Event, EventKind};
use crate::replay::{Recording, ScriptPolicy, replay_one};
use crate::rule::config::Config;
use crate::rule::{self, Memory, Rule};
use crate::transcript::{self, SessionFiles};

/// The watches that have been kept since the session began.
const TRACKED: u64 = 17;
/// When the locks and the user's switches were written. The hook may have missed events in between.
const INSTALLED: u64 = 18;
/// The session continues another, whose transcript has not been read yet.
const INHERITS: u64 = 19;

pub fn fill(
    store: &mut Store,
    rules: &[&Rule],
    event: &Event,
    locks: &[PathBuf],
    wrappers: &Arc<[String]>,
    places: &Places,
) -> Result<()> {
    let memory = &mut store.memory;
    let (watches, stamp) = (rule::watches(rules), stamp(locks, places));
    let tracked: Vec<u64> = memory.traces(TRACKED).map(|(watch, _)| watch).collect();
    let source = event
        .subject()
        .filter(|_| event.kind == EventKind::SessionStart);
    if matches!(source, Some("fork" | "resume")) {
        memory.add(INHERITS, 0, u64::from(tracked.is_empty()), 1);
    }
    let inherits = memory.count(INHERITS, 0) > 0;
    // What was lost may not have reached the transcript yet, so that is read once more when it has grown.
    let size = || {
        Path::new(&*event.context.transcript_path)
            .metadata()
            .map_or(0, |file| file.len())
    };
    let lost = memory
        .traces(LOST)
        .next()
        .map(|(_, read_at)| (read_at, size()));
    if tracked == watches
        && memory.has(INSTALLED, 0, stamp)
        && !inherits
        && lost.is_none_or(|(then, now)| then == now)
    {
        return Ok(());
    }
    let is_new = matches!(source, Some("startup" | "clear"));
    let recording = if is_new {
        None
    } else {
        read(event, wrappers, places)?
    };
    tracked
        .iter()
        .filter(|watch| !watches.contains(watch))
        .for_each(|watch| memory.clear(*watch, None));
    let mut is_whole = is_new;
    if let Some(recording) = recording {
        // The firings of a rule that was installed only now never happened.
        let takes_firings = memory.has(INHERITS, 0, 1);
        let past = remember(rules, &recording, event, takes_firings);
        let newest = memory.traces(FINISHED).next_back();
        let is_current =
            newest.is_none_or(|(_, newest)| past.traces(FINISHED).any(|(_, item)| item == newest));
        let replaces =
            is_current && (inherits || past.traces(FINISHED).len() > 0 || tracked.is_empty());
        is_whole = replaces && !tracked.is_empty();
        let stale = watches
            .iter()
            .copied()
            .filter(|watch| replaces || !tracked.contains(watch));
        let firings = rules
            .iter()
            .flat_map(|rule| rule.firing_watches())
            .filter(|watch| takes_firings && past.traces(*watch).len() > 0);
        stale
            .chain(firings)
            .chain(replaces.then_some(FINISHED))
            .for_each(|watch| memory.copy(watch, &past));
        memory.clear(INHERITS, None);
    } else if event.kind.is_after_call() || event.kind.is_stop() {
        // By now a transcript would be there.
        memory.clear(INHERITS, None);
    }
    memory.clear(LOST, None);
    if let Some((_, size)) = lost.filter(|_| !is_whole) {
        memory.add(LOST, 0, size, 1);
    }
    memory.clear(TRACKED, None);
    watches
        .iter()
        .for_each(|watch| memory.add(TRACKED, *watch, 0, 1));
    memory.clear(INSTALLED, None);
    memory.add(INSTALLED, 0, stamp, 1);
    Ok(())
}

fn stamp(locks: &[PathBuf], places: &Places) -> u64 {
    let written = |lock: &PathBuf| {
        lock.metadata()
            .ok()?
            .modified()
            .ok()?
            .duration_since(UNIX_EPOCH)
            .ok()
    };
    locks
        .iter()
        .chain([&Config::user_file(places)])
        .filter_map(written)
        .fold(0, |stamp, time| hash::mix(stamp, time.as_nanos() as u64))
}

/// `None` if there is no transcript yet, which is an empty history.
fn read(event: &Event, wrappers: &Arc<[String]>, places: &Places) -> Result<Option<Recording>> {
    let path = Path::new(&*event.context.transcript_path);
    if !path.try_exists()? {
        return Ok(None);
    }
    if path.is_dir() {
        bail!("{} is a folder", path.display());
    }
    let mut session = transcript::read(&SessionFiles::of(path, places)?, places);
    if let Some(skipped) = session
        .skipped
        .iter()
        .find(|skipped| skipped.line.is_none())
    {
        bail!("{skipped}");
    }
    session.root = places.project.to_string_lossy().into();
    Ok((!session.steps.is_empty()).then(|| Recording::new(session, wrappers.clone())))
}

/// The memory that the recording leaves, up to the event that is being judged.
fn remember(rules: &[&Rule], recording: &Recording, now: &Event, with_firings: bool) -> Memory {
    let passes: Vec<_> = rules
        .iter()
        .filter(|_| with_firings)
        .map(|rule| replay_one(rule, recording, &ScriptPolicy::default()))
        .collect();
    let is_now = |event: &Event| {
        event.kind >= now.kind
            && event
                .calls()
                .iter()
                .any(|call| now.calls().iter().any(|own| own.id == call.id))
    };
    let mut memory = Memory::default();
    for (index, step) in recording
        .steps()
        .filter(|(_, step)| step.reached_hooks && !is_now(&step.event))
    {
        let facts = recording.facts(index);
        store::note_call(&mut memory, &step.event);
        rule::fold(rules, &facts, &mut memory);
        let fired = rules
            .iter()
            .zip(&passes)
            .filter(|(_, pass)| pass.firing_at(index).is_some());
        fired.for_each(|(rule, _)| rule.remember_firing(&facts, &mut memory));
    }
    memory
}
