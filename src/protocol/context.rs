//! Where and for whom an event happens.

use std::sync::Arc;

/// The fields that every kind of event has. Neighbouring events share one.
#[derive(Clone, Debug, Default)]
pub struct EventContext {
    pub session_id: Arc<str>,
    pub transcript_path: Arc<str>,
    /// What `~` means. No payload has it.
    pub home: Arc<str>,
    pub cwd: Arc<str>,
    /// Even after a call, `cwd` is where it started, since the client keeps no `cd`.
    pub cwd_is_start: bool,
    pub prompt_id: Option<Arc<str>>,
    /// The permission mode; `None` if it is not known.
    pub mode: Option<Arc<str>>,
    /// `None` for the main agent.
    pub agent: Option<Arc<Agent>>,
    /// Only scripts read the rest, and the live hook hands those the payload as it came.
    pub model: Option<Arc<str>>,
    pub effort: Option<Arc<str>>,
    /// The one further text of a compaction's event: its instructions, or its summary.
    pub compaction_text: Option<Arc<str>>,
}

/// A subagent.
#[derive(Clone, Debug, Default)]
pub struct Agent {
    pub id: String,
    /// Its type, such as `Explore`.
    pub kind: String,
    pub transcript_path: String,
    /// The branch of the worktree that was made for it, where that is recorded.
    pub worktree_branch: Option<String>,
}
