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
    pub prompt_id: Option<Arc<str>>,
    /// The permission mode.
    pub mode: Option<Arc<str>>,
    /// `None` for the main agent.
    pub agent: Option<Arc<Agent>>,
}

/// A subagent.
#[derive(Clone, Debug, Default)]
pub struct Agent {
    pub id: String,
    /// Its type, such as `Explore`.
    pub kind: String,
    pub transcript_path: String,
}
