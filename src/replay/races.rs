//! Agents that work side by side run their hooks side by side. Where two of their events are very
//! close, the transcript does not tell which hook came first.

use std::ops::RangeInclusive;

use super::Recording;
use crate::protocol::EventKind;

/// A record's time is off from that of its hook by up to this many milliseconds. Equal times are
/// left out, since they are those of a clock that is too coarse to tell anything.
const TOO_CLOSE: RangeInclusive<i64> = 1..=30;

/// Whether the step and the next one could have reached the hook in either order.
pub fn races_with_next(recording: &Recording, index: u32) -> bool {
    let first = recording.step(index);
    let Some(second) = recording.session.steps.get(index as usize + 1) else {
        return false;
    };
    // A subagent's start and stop are tied to its parent's call.
    let is_tied = |kind| matches!(kind, EventKind::SubagentStart | EventKind::SubagentStop);

    TOO_CLOSE.contains(&(second.time - first.time))
        && first.event.agent_id() != second.event.agent_id()
        && first.reached_hooks
        && second.reached_hooks
        && !is_tied(first.event.kind)
        && !is_tied(second.event.kind)
}
