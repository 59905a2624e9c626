//! One run of a hook, as the transcript records it.

use std::sync::Arc;

use crate::protocol::{EventKind, Verdict};
use crate::transcript::Origin;

/// A run that left a trace. One that exits 0 and prints nothing leaves none, except on Stop.
#[derive(Clone, Debug, Default)]
pub struct HookRun {
    /// The event's name, which a newer client may have added.
    pub event: Arc<str>,
    /// The first step of the row that it belongs to; `None` if its agent has no step.
    pub step: Option<u32>,
    /// The id of the call, if the event is about one.
    pub call_id: Option<Arc<str>>,
    /// The command, or the `statusMessage` that the client records in its place. It records none
    /// for some blocks and some context.
    pub command: Option<Arc<str>>,
    /// How long the session waited for it.
    pub ms: Option<u32>,
    /// `None` where the client recorded only its start, as 2.1.11 to 2.1.76 do.
    pub result: Option<RunResult>,
    pub exit: Option<i32>,
    /// It was cancelled by its timeout, and not by the user.
    pub timed_out: bool,
    /// It is dryhook's own hook, and says that it has failed. Its result is then an error.
    pub is_own_failure: bool,
    /// What its output asked for beyond its texts: to ask, allow, rewrite or stop.
    pub request: Option<Verdict>,
    pub to_model: Option<Arc<str>>,
    pub to_user: Option<Arc<str>>,
    /// What it printed that neither of them was shown.
    pub unheard: Option<Arc<str>>,

    /// Names the run. It is the same in every file that repeats it.
    pub key: u64,
    /// An earlier session has it too.
    pub is_repeat: bool,
    /// Milliseconds since 1970; 0 if the record does not say.
    pub time: i64,
    pub origin: Origin,
}

/// How a run ended, from the least to the most noteworthy.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum RunResult {
    Ok,
    Cancelled,
    /// It failed, and Claude Code went on without it.
    Error,
    Block,
}

impl RunResult {
    pub fn name(self) -> &'static str {
        match self {
            Self::Ok => "ok",
            Self::Cancelled => "cancelled",
            Self::Error => "error",
            Self::Block => "block",
        }
    }
}

impl HookRun {
    pub fn kind(&self) -> Option<EventKind> {
        EventKind::named(&self.event)
    }

    pub fn is_block(&self) -> bool {
        self.result == Some(RunResult::Block)
    }

    /// The text that matters most.
    pub fn message(&self) -> Option<&str> {
        let texts = [&self.to_model, &self.to_user, &self.unheard];
        texts.into_iter().find_map(|text| text.as_deref())
    }

    /// The word that a rule's firing would have for it; `None` if it changed nothing.
    pub fn verdict(&self) -> Option<Verdict> {
        match self.result? {
            RunResult::Cancelled => None,
            RunResult::Error => Some(Verdict::Error),
            RunResult::Block if self.request == Some(Verdict::Stop) => Some(Verdict::Stop),
            RunResult::Block => Some(Verdict::Block),
            RunResult::Ok if self.request.is_some() => self.request,
            RunResult::Ok if self.to_model.is_some() => Some(Verdict::Remind),
            RunResult::Ok if self.to_user.is_some() => Some(Verdict::Warn),
            RunResult::Ok => None,
        }
    }
}
