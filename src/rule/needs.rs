//! The events that an installed rule has to be told about.

use super::{ConditionKey, Rule, Table};
use crate::protocol::EventKind::{self, *};
use crate::protocol::Matcher;

impl Rule {
    /// The matcher under which the rule is asked about one of its own events.
    pub fn matcher_on(&self, kind: EventKind) -> Matcher {
        if kind.has_tool() {
            self.tools.clone()
        } else if kind.ignores_matcher() {
            Matcher::Any
        } else {
            self.source.clone()
        }
    }

    /// Each event that it fires on or takes history from, with the narrowest matcher. An event can
    /// come up twice.
    pub fn needs(&self) -> Vec<(EventKind, Matcher)> {
        let own = self.events.iter();
        let mut needs: Vec<_> = own.map(|kind| (*kind, self.matcher_on(*kind))).collect();

        for seen in &self.seens {
            needs.extend(results_of(&seen.tools));
            // An invalid call shows nowhere else.
            if seen.tables().any(Table::wants_failure) {
                needs.push((PostToolBatch, Matcher::Any));
            }
        }
        // A batch does not say which of its calls failed.
        if self.events.contains(&PostToolBatch) && self.uses(ConditionKey::Failed) {
            needs.extend(results_of(&self.tools));
        }

        if self.skip_idle {
            needs.push((PreToolUse, Matcher::Any));
        }
        if self.follows_turns() {
            needs.push((UserPromptSubmit, Matcher::Any));
        }
        // It tells of compactions, and of the forks and resumes that the hook has to catch up on.
        if self.has_memory() {
            needs.push((SessionStart, Matcher::Any));
        }
        needs
    }
}

fn results_of(tools: &Matcher) -> [(EventKind, Matcher); 2] {
    [PostToolUse, PostToolUseFailure].map(|kind| (kind, tools.clone()))
}
