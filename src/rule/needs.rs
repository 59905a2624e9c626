//! The events that an installed rule has to be told about.

use super::Rule;
use crate::protocol::EventKind::{self, *};
use crate::protocol::Matcher;
use crate::rule::ConditionKey;

impl Rule {
    /// The matcher under which the rule is asked about one of its own events.
    pub fn matcher_on(&self, kind: EventKind) -> Matcher {
        match kind {
            _ if kind.has_tool() => self.tools.clone(),
            _ if kind.ignores_matcher() => Matcher::Any,
            _ => self.source.clone(),
        }
    }

    /// Each event that it fires on or takes history from, with the narrowest matcher. An event can come up twice.
    pub fn needs(&self) -> Vec<(EventKind, Matcher)> {
        let mut needs: Vec<_> = self
            .events
            .iter()
            .map(|kind| (*kind, self.matcher_on(*kind)))
            .collect();
        let after_calls =
            |tools: &Matcher| [PostToolUse, PostToolUseFailure].map(|kind| (kind, tools.clone()));
        for seen in &self.seens {
            needs.extend(after_calls(&seen.tools));
            needs.extend(
                seen.tables()
                    .any(|table| table.wants_failure())
                    .then_some((PostToolBatch, Matcher::Any)),
            );
        }
        // A batch does not say which of its calls failed.
        if self.events.contains(&PostToolBatch) && self.uses(ConditionKey::Failed) {
            needs.extend(after_calls(&self.tools));
        }
        needs.extend(self.skip_idle.then_some((PreToolUse, Matcher::Any)));
        needs.extend(
            self.follows_turns()
                .then_some((UserPromptSubmit, Matcher::Any)),
        );
        // It tells of compactions, and of the forks and resumes that leave a gap.
        needs.extend(self.has_memory().then_some((SessionStart, Matcher::Any)));
        needs
    }
}
