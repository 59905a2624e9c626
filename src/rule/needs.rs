//! The events that an installed rule has to be told about.

use super::{ConditionKey, Effect, Rule, StartNeed, Table};
use crate::protocol::EventKind::{self, *};
use crate::protocol::{Matcher, ToolKind};

impl Rule {
    /// The matcher under which the rule is asked about one of its own events.
    pub fn matcher_on(&self, kind: EventKind) -> Matcher {
        if kind.has_tool() && self.must_tell_monitor_from_bash(kind) {
            self.tools.clone().spelled_out()
        } else if kind.has_tool() {
            self.tools.clone()
        } else if kind.ignores_matcher() {
            Matcher::Any
        } else {
            self.source.clone()
        }
    }

    /// Before a call, a matcher for Bash gets Monitor's commands too, disguised. That will do for a
    /// rule that only reads the command.
    fn must_tell_monitor_from_bash(&self, kind: EventKind) -> bool {
        if self.plain_script().is_some() {
            return false;
        }
        let reads_input = [ConditionKey::Tool, ConditionKey::Input, ConditionKey::Has];
        kind.is_after_call()
            || matches!(self.effect, Effect::Rewrite(_))
            || reads_input.into_iter().any(|key| self.uses(key))
    }

    /// The most that any of its conditions has to know of where a finished call started.
    pub fn start_need(&self) -> StartNeed {
        let needs = self.start_needs().map(|(need, _)| need);
        needs.max().unwrap_or(StartNeed::Nothing)
    }

    /// That for the rule's own events and for each `seen`, with the tools whose calls it is about.
    fn start_needs(&self) -> impl Iterator<Item = (StartNeed, &Matcher)> {
        let of_seens = self.seens.iter().map(|seen| {
            let needs = seen.tables().map(Table::start_need);
            let of_files = seen.same_path.then_some(StartNeed::CommandsFolder);
            (needs.chain(of_files).max(), &seen.tools)
        });
        let all = of_seens.chain([(self.own_start_need(), &self.tools)]);
        all.filter_map(|(need, tools)| Some((need?, tools)))
    }

    fn own_start_need(&self) -> Option<StartNeed> {
        if !self.events.iter().any(|kind| kind.is_after_call()) {
            return None;
        }
        let of_message = self.mentions_path().then_some(StartNeed::CommandsFolder);
        let needs = self.when_and_unless().map(Table::start_need);
        let need = needs.chain(of_message).max()?;

        // A batch has each file as the model named it, and later calls may have changed the folder.
        if need == StartNeed::CommandsFolder && self.events.contains(&PostToolBatch) {
            return Some(StartNeed::Folder);
        }
        Some(need)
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

        for (need, tools) in self.start_needs() {
            let tools = match need {
                StartNeed::Nothing => continue,
                StartNeed::CommandsFolder => {
                    tools.clone().and(Matcher::of_tools(ToolKind::has_command))
                }
                StartNeed::Folder | StartNeed::Branch | StartNeed::Files => tools.clone(),
            };
            if !tools.is_empty() {
                needs.push((PreToolUse, tools));
            }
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
    [PostToolUse, PostToolUseFailure].map(|kind| (kind, tools.clone().spelled_out()))
}
