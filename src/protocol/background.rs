//! The work that goes on, or is still to come, when an agent stops.

use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};

use crate::shell::{self, Env};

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
    /// Kept, because many Stops list the same task.
    #[serde(skip)]
    pub is_service: OnceLock<bool>,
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

    /// Whether its end is still to come, and will wake the agent. A server has none.
    pub fn is_awaited(&self) -> bool {
        self.is_running() && !self.is_service.get_or_init(|| self.runs_until_stopped())
    }

    /// A monitor wakes the agent with each line that it prints, so it is waited for all the same.
    fn runs_until_stopped(&self) -> bool {
        let command = self.command.as_deref().unwrap_or_default();
        self.kind == "shell" && shell::runs_until_stopped(&shell::analyse(command, &Env::default()))
    }
}
