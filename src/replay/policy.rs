//! Which scripts a replay may run, and how.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::Duration;

use crate::rule::Rule;
use crate::script::Sandbox;

/// By default, no script may run.
#[derive(Clone, Default)]
pub struct ScriptPolicy {
    pub sandbox: Option<Sandbox>,
    /// The command lines that the user named or agreed to.
    pub allowed: Vec<String>,
    /// In place of the handlers' own.
    pub timeout: Option<Duration>,
    pub cancelled: Arc<AtomicBool>,
    /// Counts the runs, for progress.
    pub runs: Arc<AtomicUsize>,
}

impl ScriptPolicy {
    pub fn is_cancelled(&self) -> bool {
        self.cancelled.load(Ordering::Relaxed)
    }

    /// Whether the rule has a script that may not run.
    pub fn withholds(&self, rule: &Rule) -> bool {
        let Some(handler) = rule.script() else {
            return false;
        };
        self.sandbox.is_none() || !self.allowed.contains(&handler.line())
    }
}
