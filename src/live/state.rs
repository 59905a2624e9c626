//! What the live hook knows of one session: hashes, counts, folders and branches, but never
//! commands or contents.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::starts::CallStarts;
use crate::base::hash;
use crate::protocol::{Call, CallStatus, Event, EventKind};
use crate::rule::Memory;

/// More than a batch ever has.
const MAX_FINISHED: usize = 256;

#[derive(Default, Serialize, Deserialize)]
pub struct SessionState {
    /// What the rules remember.
    pub memory: Memory,
    pub finished: FinishedCalls,
    pub starts: CallStarts,
    /// The watches that `memory` has kept since the session began, sorted.
    pub watches: Vec<u64>,
    /// The installation's stamp at the latest event. If it has changed, the hook may have missed
    /// events in between.
    pub installation: Option<u64>,
    /// The session continues another, whose transcript has not been read yet.
    pub inheritance: Option<Inheritance>,
    /// The state was damaged, and may not have been made whole yet.
    pub loss: Option<Loss>,
}

/// What a fork or a resume takes over from its transcript.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Inheritance {
    /// The hook knows this session, and so which rules really fired in it.
    History,
    /// The session is new to the hook. The rules are taken to have fired as replay says.
    HistoryAndFirings,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Loss {
    TranscriptUnread,
    /// What was lost may not have reached the transcript when it had this many bytes.
    TranscriptReadAt(u64),
}

/// The latest calls that ran, oldest first.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct FinishedCalls(VecDeque<FinishedCall>);

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct FinishedCall {
    /// The hash of its id.
    pub id: u64,
    pub failed: bool,
}

impl FinishedCalls {
    /// Takes note of the event, if it is a call's result.
    pub fn note(&mut self, event: &Event) {
        if let Some(call) = finished_by(event)
            && self.status_of(&call.id).is_none()
        {
            self.push(FinishedCall {
                id: hash::of(&[&call.id]),
                failed: call.status == CallStatus::Failed,
            });
        }
    }

    pub fn push(&mut self, call: FinishedCall) {
        if self.0.len() == MAX_FINISHED {
            self.0.pop_front();
        }
        self.0.push_back(call);
    }

    /// Whether the event is a call's result that has been noted.
    pub fn has_result(&self, event: &Event) -> bool {
        finished_by(event).is_some_and(|call| self.status_of(&call.id).is_some())
    }

    /// How a recent call ended, if it ran.
    pub fn status_of(&self, id: &str) -> Option<CallStatus> {
        let id = hash::of(&[id]);
        let call = self.0.iter().rfind(|call| call.id == id)?;
        Some(if call.failed {
            CallStatus::Failed
        } else {
            CallStatus::Ok
        })
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether these calls reach at least as far as the others.
    pub fn has_caught_up_with(&self, other: &Self) -> bool {
        other.0.back().is_none_or(|newest| self.0.contains(newest))
    }
}

fn finished_by(event: &Event) -> Option<&Call> {
    match event.kind {
        EventKind::PostToolUse | EventKind::PostToolUseFailure => Some(event.call()?),
        _ => None,
    }
}
