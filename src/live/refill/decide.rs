//! Whether a session's state has to be refilled, and how far the transcript may be trusted.

use crate::live::state::{FinishedCalls, Loss, SessionState};

/// What is true as an event arrives.
pub struct Situation<'a> {
    /// The watches that the installed rules need, sorted.
    pub watches: &'a [u64],
    pub installation: u64,
    /// The event starts a session that has no past.
    pub is_fresh_start: bool,
    /// Looked up only after a loss.
    pub transcript_bytes: Option<u64>,
}

#[derive(Debug, PartialEq)]
pub enum Refill {
    /// The hook has seen everything that its rules need.
    NotNeeded,
    /// There is nothing to catch up on, and only the books have to be put in order.
    FromNothing,
    FromTranscript,
}

/// The part of the state that the transcript replaces.
#[derive(Debug, PartialEq)]
pub enum Extent {
    /// Only the watches that have not been kept so far.
    NewWatches,
    Everything,
}

pub fn needed(state: &SessionState, now: &Situation) -> Refill {
    let may_recover_more = match state.loss {
        None => false,
        Some(Loss::TranscriptUnread) => true,
        Some(Loss::TranscriptReadAt(bytes)) => now.transcript_bytes != Some(bytes),
    };
    let has_seen_all = state.watches == now.watches
        && state.installation == Some(now.installation)
        && state.inheritance.is_none()
        && !may_recover_more;

    if has_seen_all {
        Refill::NotNeeded
    } else if now.is_fresh_start {
        Refill::FromNothing
    } else {
        Refill::FromTranscript
    }
}

/// A transcript lags behind the hooks, so it never replaces a state that may be newer. Finished
/// calls are the clock by which the two are compared.
pub fn extent(state: &SessionState, recorded: &FinishedCalls) -> Extent {
    let is_behind = !recorded.has_caught_up_with(&state.finished);
    // With no call on either side, the state may still have a prompt that the transcript lacks.
    let cannot_compare =
        recorded.is_empty() && !state.watches.is_empty() && state.inheritance.is_none();

    if is_behind || cannot_compare {
        Extent::NewWatches
    } else {
        Extent::Everything
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::live::state::{FinishedCall, Inheritance};

    const NOW: Situation = Situation {
        watches: &[1, 2],
        installation: 7,
        is_fresh_start: false,
        transcript_bytes: Some(100),
    };

    /// A state that is up to date with `NOW`, and has then been changed.
    fn state(change: fn(&mut SessionState)) -> SessionState {
        let mut state = SessionState {
            watches: NOW.watches.into(),
            installation: Some(NOW.installation),
            ..SessionState::default()
        };
        change(&mut state);
        state
    }

    fn calls(ids: &[u64]) -> FinishedCalls {
        let mut calls = FinishedCalls::default();
        for &id in ids {
            calls.push(FinishedCall { id, failed: false });
        }
        calls
    }

    #[test]
    fn when_the_transcript_is_read() {
        use Refill::*;
        for (name, state, expected) in [
            ("up to date", state(|_| {}), NotNeeded),
            ("never seen", SessionState::default(), FromTranscript),
            ("a new rule", state(|s| s.watches = vec![1]), FromTranscript),
            (
                "exported again",
                state(|s| s.installation = Some(6)),
                FromTranscript,
            ),
            (
                "resumed",
                state(|s| s.inheritance = Some(Inheritance::History)),
                FromTranscript,
            ),
            (
                "just lost",
                state(|s| s.loss = Some(Loss::TranscriptUnread)),
                FromTranscript,
            ),
            (
                "lost, and the transcript has grown",
                state(|s| s.loss = Some(Loss::TranscriptReadAt(99))),
                FromTranscript,
            ),
            (
                "lost, and the transcript is as it was",
                state(|s| s.loss = Some(Loss::TranscriptReadAt(100))),
                NotNeeded,
            ),
        ] {
            assert_eq!(needed(&state, &NOW), expected, "{name}");
        }
    }

    #[test]
    fn a_fresh_session_reads_no_transcript() {
        let now = Situation {
            is_fresh_start: true,
            ..NOW
        };
        assert_eq!(needed(&SessionState::default(), &now), Refill::FromNothing);
    }

    #[test]
    fn how_much_the_transcript_replaces() {
        use Extent::*;
        let two_calls = state(|s| s.finished = calls(&[1, 2]));
        let resumed = state(|s| s.inheritance = Some(Inheritance::History));
        for (name, state, recorded, expected) in [
            ("it is behind", &two_calls, &[1][..], NewWatches),
            ("it is level", &two_calls, &[1, 2], Everything),
            ("it is ahead", &two_calls, &[1, 2, 3], Everything),
            ("neither has a call", &state(|_| {}), &[], NewWatches),
            (
                "the state is empty",
                &SessionState::default(),
                &[],
                Everything,
            ),
            ("the session was resumed", &resumed, &[], Everything),
        ] {
            assert_eq!(extent(state, &calls(recorded)), expected, "{name}");
        }
    }
}
