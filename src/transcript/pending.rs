//! Calls and events while their session is being read. Results come later than calls, so the
//! finished ones can only be made at the end.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::Origin;
use super::side_by_side::runs_side_by_side;
use crate::base::hash;
use crate::protocol::{Body, CallStatus, EventContext, EventKind, ToolKind, tool};
use crate::shell::ShellLanguage;

/// A shorter input takes less memory than the means to fetch it.
const LONG_INPUT_BYTES: usize = 400;

/// A record's identity, time and place.
#[derive(Clone, Copy, Default)]
pub struct Stamp {
    pub key: u64,
    /// Milliseconds since 1970; 0 if the record does not say.
    pub time: i64,
    pub origin: Origin,
}

impl Stamp {
    /// Within a file the order of records is surer than their times.
    pub fn is_before(self, other: Self) -> bool {
        if self.origin.file == other.origin.file {
            self.origin.start < other.origin.start
        } else {
            self.time < other.time
        }
    }
}

pub struct PendingCall {
    pub id: String,
    pub tool: String,
    pub input: Box<RawValue>,
    /// The hash of the whole input, if that is left on disk. `input` then only names the file.
    pub input_hash: Option<u64>,
    /// The input that a hook gave it in place of that.
    pub rewritten_input: Option<Box<RawValue>>,
    /// The hash of its message's id, where that is needed to tell calls with one id apart.
    pub message: Option<u64>,
    pub stamp: Stamp,
    /// The index of the thread that made it.
    pub thread: usize,
    pub result: Option<CallResult>,
}

/// How a call ended, and the record that says so.
#[derive(Clone, Copy)]
pub struct CallResult {
    pub status: CallStatus,
    pub stamp: Stamp,
}

pub struct PendingStep {
    pub kind: EventKind,
    pub body: PendingBody,
    pub stamp: Stamp,
    pub context: Arc<EventContext>,
    pub branch: Option<Arc<str>>,
    pub tokens: u32,
}

/// An event's body, with calls still as indexes into the session's pending calls.
pub enum PendingBody {
    Call(usize),
    Batch(Vec<usize>),
    Ready(Body),
}

#[derive(Deserialize)]
struct ShellInput {
    command: String,
}

/// The fields by which an input can name its file.
#[derive(Deserialize, Serialize)]
struct PathFields<'a> {
    #[serde(borrow, skip_serializing_if = "Option::is_none")]
    file_path: Option<&'a RawValue>,
    #[serde(borrow, skip_serializing_if = "Option::is_none")]
    notebook_path: Option<&'a RawValue>,
}

impl PendingCall {
    /// Keeps only the file's name, if the call writes a long text.
    pub fn leave_text_on_disk(&mut self) {
        let whole = self.input.get();
        if whole.len() >= LONG_INPUT_BYTES
            && ToolKind::of(&self.tool).writes_file()
            && let Ok(paths) = serde_json::from_str::<PathFields>(whole)
            && paths.file_path.or(paths.notebook_path).is_some()
            && let Ok(paths) = serde_json::value::to_raw_value(&paths)
        {
            self.input_hash = Some(hash::of(&[whole]));
            self.input = paths;
        }
    }

    /// Whether Claude Code starts it side by side with such calls next to it.
    pub fn is_concurrent(&self) -> bool {
        if ToolKind::of(&self.tool) != ToolKind::Shell {
            return tool::is_concurrent(&self.tool);
        }
        let input = serde_json::from_str::<ShellInput>(self.input.get());
        input.is_ok_and(|input| {
            // In another folder, git could run that repository's own programs.
            let runs_git_elsewhere = self.may_change_folder() && input.command.contains("git ");
            runs_side_by_side(&input.command) && !runs_git_elsewhere
        })
    }

    pub fn may_change_folder(&self) -> bool {
        let input = self.input.get();
        match ToolKind::of(&self.tool) {
            ToolKind::Shell => input.contains("cd ") || input.contains("pushd "),
            ToolKind::PowerShell => ShellLanguage::PowerShell.may_change_folder(input),
            kind => kind == ToolKind::ChangeWorktree,
        }
    }
}
