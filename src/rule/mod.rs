//! The rule file, its evaluation, its memory and its tests.
//!
//! | step | where |
//! |---|---|
//! | finding and changing files | `drafts`, `edit`, `templates`, `toolchains`, `config` |
//! | from text to a [`Rule`] | `node`, `keys`, `parse`, `sanity`, `problem` |
//! | what a rule holds | `condition`, `runs`, `paths`, `pattern`, `effect`, `test` |
//! | judging an event | `judge`, `eval`, `run` |
//! | what came before the event | `history`, `memory`, `needs` |
//!
//! To add a condition, add a line to `condition_keys!` in `keys` and a variant to [`Check`]. The
//! compiler then names each function that has to decide something for it, and the comment on that
//! function says how.

mod condition;
pub mod config;
pub mod drafts;
pub mod edit;
mod effect;
mod eval;
mod history;
mod judge;
pub mod keys;
mod memory;
mod needs;
mod node;
mod parse;
mod paths;
mod pattern;
mod problem;
mod run;
mod runs;
mod sanity;
pub mod script_command;
pub mod templates;
mod test;
mod toolchains;

use std::ops::Range;
use std::sync::Arc;

use serde_json::Value;

pub use condition::{Check, Condition, InputField, PromptWatch, Seen, StartNeed, Table};
pub use effect::{Effect, Rewrite};
pub use eval::{EvalMode, Evidence, EvidenceKey, Truth, Unknown};
pub use history::{fold, watches};
pub use judge::{Evaluation, Judgment};
pub use keys::ConditionKey;
pub use memory::{Memory, Owners};
pub use parse::EarlierReading;
pub use paths::{Certainty, Paths};
pub use pattern::Pattern;
pub use problem::Problem;
pub use run::{LaunchSetting, RunCommand, RunInput, RunRequest, is_not_started};
pub use runs::Runs;
pub use test::{Mark, StepMark, Test, TestEvent};

use crate::base::hash;
use crate::facts::Act;
use crate::protocol::{Event, EventKind, Handler, Matcher, tool};

/// How often a rule may fire for one agent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Once {
    Turn,
    Compaction,
    Session,
}

/// A line of the rule at which replay counts the events that are left.
#[derive(Clone, Debug)]
pub struct Stage {
    pub key: &'static str,
    pub span: Range<usize>,
}

/// A checked rule. Most fields are the keys of its file, which `keys::RULE` describes.
pub struct Rule {
    /// The name of its file, without `.toml`.
    pub id: String,
    /// The events under `on`. There is at least one.
    pub events: Vec<EventKind>,
    /// The tools it applies to, written or implied.
    pub tools: Matcher,
    /// What it applies to on an event without a tool, such as the `compact` of SessionStart.
    pub source: Matcher,
    pub effect: Effect,
    /// The command on whose result the effect depends. Without an `action`, that is a warning.
    pub run: Option<RunCommand>,
    pub message: String,
    pub instead: String,
    pub once: Option<Once>,
    pub skip_idle: bool,
    pub skip_waiting: bool,
    pub max_blocks: Option<usize>,
    pub why: Option<String>,
    pub skill: Option<String>,
    /// An act must meet one of these, if there are any.
    pub when: Vec<Table>,
    /// That same act must meet none of these.
    pub unless: Vec<Table>,
    pub follow_up: Vec<Table>,
    pub tests: Vec<Test>,
    pub warnings: Vec<Problem>,
    /// The first is the rule's event and tool. `Evaluation::reached` has a bit for each.
    pub stages: Vec<Stage>,
    /// The rule without its tests, as a lock keeps it.
    pub definition: Value,
    /// Every `seen` under `when` and `unless`, inner ones first.
    pub seens: Vec<Arc<Seen>>,
    /// Every `prompt` under `when` and `unless`.
    pub prompts: Vec<Arc<PromptWatch>>,
    /// It is a draft in the project's own folder, and so by default meant for project scope.
    pub is_projects_draft: bool,
    /// Whether a command line has to be split into acts for it.
    splits: bool,
    /// The place in its file from which there is nothing but tests.
    only_tests_from: Option<usize>,
    /// Names this rule's own firings in a memory.
    key: u64,
}

impl Rule {
    /// An existing hook, as a rule without conditions.
    pub fn of_handler(id: &str, kind: EventKind, matcher: Matcher, handler: Handler) -> Self {
        let mut rule = Self::unconditional(id, vec![kind], Effect::Script(handler));
        if kind.has_tool() {
            rule.tools = matcher;
        } else {
            rule.source = matcher;
        }
        rule
    }

    /// A rule that has its effect on every event of these kinds.
    fn unconditional(id: &str, events: Vec<EventKind>, effect: Effect) -> Self {
        let first_stage = Stage {
            key: "on",
            span: 0..0,
        };
        Self {
            id: id.into(),
            events,
            tools: Matcher::Any,
            source: Matcher::Any,
            effect,
            run: None,
            message: String::new(),
            instead: String::new(),
            once: None,
            skip_idle: false,
            skip_waiting: false,
            max_blocks: None,
            why: None,
            skill: None,
            when: Vec::new(),
            unless: Vec::new(),
            follow_up: Vec::new(),
            tests: Vec::new(),
            warnings: Vec::new(),
            stages: vec![first_stage],
            definition: Value::Null,
            seens: Vec::new(),
            prompts: Vec::new(),
            is_projects_draft: false,
            splits: false,
            only_tests_from: None,
            key: hash::of(&[id]),
        }
    }

    /// Whether the event is one that the rule is asked about.
    pub fn applies_to(&self, event: &Event) -> bool {
        if !self.events.contains(&event.kind) && !self.guards_skill_command(event.kind) {
            return false;
        }

        // A batch has several calls, and so no one tool name as its subject.
        if event.kind == EventKind::PostToolBatch {
            let calls = event.calls();
            return calls.iter().any(|call| self.tools.covers(&call.tool));
        }

        match event.subject() {
            // Claude Code starts a plain script itself, and takes Monitor for Bash only before it.
            Some(tool) if event.kind.is_after_call() && self.plain_script().is_some() => {
                self.tools.matches(tool)
            }
            Some(tool) if event.kind.has_tool() => self.tools.covers(tool),
            Some(source) => self.source.matches(source),
            None => true,
        }
    }

    /// A skill's inline commands have no PreToolUse, so a rule that refuses commands there is
    /// also asked about theirs.
    fn guards_skill_command(&self, kind: EventKind) -> bool {
        kind == EventKind::PreSkillShellCommand && self.stops_commands()
    }

    /// Whether it blocks a shell command before it runs, or asks about it.
    pub fn stops_commands(&self) -> bool {
        matches!(self.effect, Effect::Block | Effect::Ask)
            && self.events.contains(&EventKind::PreToolUse)
            && self.tools.matches(tool::BASH)
    }

    /// Whether the event is a Monitor call that the rule's script gets as a Bash call, as it would
    /// from Claude Code under the rule's own matcher.
    pub fn sees_as_bash(&self, event: &Event) -> bool {
        event.kind == EventKind::PreToolUse
            && event
                .call()
                .is_some_and(|call| !self.tools.matches(&call.tool))
    }

    /// What the rule starts: the script that it has in place of an action, or its `run`.
    pub fn script(&self) -> Option<&Handler> {
        match &self.effect {
            Effect::Script(handler) => Some(handler),
            _ => self.run.as_ref().map(|run| &run.written),
        }
    }

    pub fn runs_for_each_file(&self) -> bool {
        self.run.as_ref().is_some_and(RunCommand::takes_path)
    }

    /// The script of a rule that Claude Code can run with no dryhook in between.
    pub fn plain_script(&self) -> Option<&Handler> {
        let has_limit = self.once.is_some() || self.has_stop_limit();
        if self.has_conditions() || has_limit || self.run.is_some() {
            return None;
        }
        self.script()
    }

    fn has_stop_limit(&self) -> bool {
        self.skip_idle || self.skip_waiting || self.max_blocks.is_some()
    }

    /// A command in a container or on another machine is often the very way that a rule asks for.
    /// So it fires only a rule that names wrappers.
    fn is_about_place_of(&self, act: &Act) -> bool {
        let is_remote = act.command.is_some_and(|(_, command)| command.is_remote);
        !is_remote || self.when.iter().any(|table| table.uses(ConditionKey::Via))
    }

    fn has_conditions(&self) -> bool {
        !self.when.is_empty() || !self.unless.is_empty()
    }

    /// The tables that decide whether it fires.
    fn when_and_unless(&self) -> impl Iterator<Item = &Table> {
        self.when.iter().chain(&self.unless)
    }

    /// The conditions under `[when]` and under its `all`, but not those inside `not` or `seen`.
    pub fn own_conditions(&self) -> Vec<&Condition> {
        let mut found = Vec::new();
        for table in &self.when {
            table.collect_required(&mut found);
        }
        found
    }

    /// Whether any condition, however deep, is of this key.
    pub fn uses(&self, key: ConditionKey) -> bool {
        self.when_and_unless().any(|table| table.uses(key))
    }

    /// Whether it can matter to the rule that a system ignores the case of paths.
    pub fn compares_paths(&self) -> bool {
        use ConditionKey::{Creates, Cwd, Deletes, Names, Reads, Writes};
        let keys = [Creates, Cwd, Deletes, Names, Reads, Writes];
        keys.into_iter().any(|key| self.uses(key)) || self.seens.iter().any(|seen| seen.same_path)
    }

    /// The same for two rules that behave the same.
    pub fn fingerprint(&self) -> u64 {
        let command = self.script().map(Handler::line).unwrap_or_default();
        hash::of(&[&self.id, &self.definition.to_string(), &command])
    }
}
