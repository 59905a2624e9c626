//! The work that goes on, or is still to come, when an agent stops.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

/// What a Stop lists. It is the whole session's, whichever agent stops. Many Stops list the same
/// work, so they share it.
#[derive(Clone, Debug, Default)]
pub struct Background {
    pub tasks: Vec<Arc<BackgroundTask>>,
    pub crons: Vec<Arc<Cron>>,
    /// In a transcript: a task ended so near the Stop that the real list may have been another.
    pub is_in_flux: bool,
}

/// An item of `background_tasks`.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct BackgroundTask {
    pub id: String,
    /// `shell`, `monitor`, `subagent` or `workflow`.
    #[serde(rename = "type")]
    pub kind: String,
    pub status: String,
    pub description: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub command: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub agent_type: Option<String>,
}

/// An item of `session_crons`: a prompt that is scheduled.
#[derive(Clone, Debug, Serialize)]
pub struct Cron {
    pub id: String,
    pub schedule: String,
    pub recurring: bool,
    pub prompt: String,
    /// Milliseconds since 1970. A transcript has it only for the first time.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next_fire_at: Option<i64>,
}

impl BackgroundTask {
    pub const RUNNING: &str = "running";

    pub fn is_running(&self) -> bool {
        !matches!(self.status.as_str(), "completed" | "failed" | "killed")
    }
}
