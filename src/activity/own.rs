//! Tells which of dryhook's rules a recorded run was a firing of.
//!
//! All rules share one command, and for a block the client does not even record that. So a rule is
//! known by its message, and a script that Claude Code starts by itself by its command.

use crate::rule::{Effect, Rule};
use crate::settings::live_command;
use crate::transcript::HookRun;
use crate::workspace::Workspace;

/// The rules that are installed now.
#[derive(Default)]
pub struct OwnRules(Vec<Rule>);

impl OwnRules {
    /// A damaged lock names no rule. The commands that need it report that.
    pub fn installed(workspace: &Workspace) -> Self {
        let installed = workspace.installed().unwrap_or_default().into_iter();
        let mut rules: Vec<Rule> = Vec::new();
        for rule in installed.filter_map(|scoped| scoped.locked.into_rule().ok()) {
            if rules.iter().all(|known| known.id != rule.id) {
                rules.push(rule);
            }
        }
        Self(rules)
    }

    /// The ids of the rules that spoke in the run.
    pub fn behind(&self, run: &HookRun) -> Vec<&str> {
        let speaking = self.0.iter().filter(|rule| has_spoken(rule, run));
        speaking.map(|rule| rule.id.as_str()).collect()
    }
}

/// Whether the run holds a firing of the rule.
pub(super) fn has_spoken(rule: &Rule, run: &HookRun) -> bool {
    if !run.kind().is_some_and(|kind| rule.events.contains(&kind)) {
        return false;
    }
    let command = run.command.as_deref();
    if let Effect::Script(handler) = &rule.effect {
        return command == Some(&handler.command);
    }

    let mut texts = [&run.to_model, &run.to_user].into_iter().flatten();
    command.is_none_or(live_command::is_started_by) && texts.any(|text| rule.has_message_in(text))
}
