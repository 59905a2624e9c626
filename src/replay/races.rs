//! Agents that work side by side run their hooks side by side. Where two of their events are very
//! close, the transcript does not tell which hook came first.

use std::ops::RangeInclusive;

use super::Recording;
use crate::protocol::{Body, EventKind};

/// A record's time is off from that of its hook by up to this many milliseconds. Equal times are
/// left out, since they are those of a clock that is too coarse to tell anything.
const TOO_CLOSE: RangeInclusive<i64> = 1..=30;
/// Bounds the search in a transcript whose records all have one time.
const MOST_RIVALS: usize = 4;

/// The later steps that could have reached the hook before this one.
pub fn later_rivals(recording: &Recording, index: u32) -> impl Iterator<Item = u32> {
    let latest = recording.step(index).time + TOO_CLOSE.end();
    let later = (index + 1..).zip(&recording.session.steps[index as usize + 1..]);
    later
        .take(MOST_RIVALS)
        .take_while(move |(_, step)| step.time <= latest)
        .map(|(other, _)| other)
        .filter(move |other| are_rivals(recording, index, *other))
}

pub fn are_rivals(recording: &Recording, first: u32, second: u32) -> bool {
    let (first, second) = (recording.step(first), recording.step(second));
    // A subagent's start and stop are tied to its parent's call.
    let is_tied = |kind| matches!(kind, EventKind::SubagentStart | EventKind::SubagentStop);

    TOO_CLOSE.contains(&(second.time - first.time))
        && first.event.agent_id() != second.event.agent_id()
        && first.reached_hooks
        && second.reached_hooks
        && !is_tied(first.event.kind)
        && !is_tied(second.event.kind)
}

/// Whether the step is a Stop at which background work was just ending.
pub fn races_with_task(recording: &Recording, index: u32) -> bool {
    let event = &recording.step(index).event;
    matches!(&event.body, Body::Stop { background, .. } if background.is_in_flux)
}
