//! One command hook, as settings describe it.

use std::path::PathBuf;
use std::time::Duration;

use super::{EventKind, IfFilter};

/// A command that Claude Code runs on an event.
#[derive(Clone, Debug, Default)]
pub struct Handler {
    pub command: String,
    /// With arguments, no shell is involved.
    pub args: Option<Vec<String>>,
    pub timeout: Option<Duration>,
    pub filter: Option<IfFilter>,
    /// `"onFailure": "block"`.
    pub blocks_on_failure: bool,
    /// Claude Code does not wait for it.
    pub is_async: bool,
    /// `asyncRewake`: Claude Code does not wait for it either, and only its exit 2 counts, which
    /// wakes the model.
    pub wakes_model: bool,
    pub plugin_root: Option<PathBuf>,
}

impl Handler {
    pub fn shell(command: impl Into<String>) -> Self {
        Self {
            command: command.into(),
            ..Self::default()
        }
    }

    /// How long Claude Code waits for it.
    pub fn timeout_on(&self, kind: EventKind) -> Duration {
        self.timeout.unwrap_or(kind.traits().timeout)
    }

    /// The command with its arguments, for people to read.
    pub fn line(&self) -> String {
        let mut line = self.command.clone();
        for arg in self.args.iter().flatten() {
            line.push(' ');
            line.push_str(arg);
        }
        line
    }
}
