//! The rule file, its evaluation, its memory and its tests.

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
mod runs;
mod sanity;
mod script_command;
pub mod templates;
mod test;

use std::ops::Range;
use std::sync::Arc;

use serde_json::Value;

pub use condition::{Check, Condition, PromptWatch, Seen, Table};
pub use effect::{Effect, Rewrite};
pub use eval::{Evidence, EvidenceKey, Truth, Unknown};
pub use history::{fold, watches};
pub use judge::{EvalMode, Evaluation, Judgment};
pub use keys::ConditionKey;
pub use memory::Memory;
pub use paths::{Certainty, Paths};
pub use pattern::Pattern;
pub use problem::Problem;
pub use runs::Runs;
pub use test::{Mark, Test};

use crate::base::hash;
use crate::protocol::{Event, EventKind, Handler, Matcher};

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

/// A checked rule.
pub struct Rule {
    pub id: String,
    pub events: Vec<EventKind>,
    /// The tools it applies to, written or implied.
    pub tools: Matcher,
    pub source: Matcher,
    pub effect: Effect,
    pub message: String,
    pub instead: String,
    pub once: Option<Once>,
    pub skip_idle: bool,
    pub max_blocks: Option<usize>,
    pub why: Option<String>,
    pub skill: Option<String>,
    pub when: Vec<Table>,
    pub unless: Vec<Table>,
    pub follow_up: Vec<Table>,
    pub tests: Vec<Test>,
    pub warnings: Vec<Problem>,
    /// The first is the rule's event and tool. `Judgment::reached` has a bit for each.
    pub stages: Vec<Stage>,
    /// The rule without its tests, as a lock keeps it.
    pub definition: Value,
    /// The conditions that need history, inner ones first.
    pub seens: Vec<Arc<Seen>>,
    pub prompts: Vec<Arc<PromptWatch>>,
    /// Whether a command line has to be split into acts for it.
    splits: bool,
    /// Names this rule's own firings in a memory.
    key: u64,
}

impl Rule {
    /// An existing hook, as a rule without conditions.
    pub fn of_handler(id: &str, kind: EventKind, matcher: Matcher, handler: Handler) -> Self {
        let mut rule = Self::blank(id, Effect::Script(handler));
        rule.events.push(kind);
        *(if kind.has_tool() {
            &mut rule.tools
        } else {
            &mut rule.source
        }) = matcher;
        rule
    }

    fn blank(id: &str, effect: Effect) -> Self {
        Self {
            id: id.into(),
            events: Vec::new(),
            tools: Matcher::Any,
            source: Matcher::Any,
            effect,
            message: String::new(),
            instead: String::new(),
            once: None,
            skip_idle: false,
            max_blocks: None,
            why: None,
            skill: None,
            when: Vec::new(),
            unless: Vec::new(),
            follow_up: Vec::new(),
            tests: Vec::new(),
            warnings: Vec::new(),
            stages: vec![Stage {
                key: "on",
                span: 0..0,
            }],
            definition: Value::Null,
            seens: Vec::new(),
            prompts: Vec::new(),
            splits: false,
            key: hash::of(&[id]),
        }
    }

    /// Whether the event is one that the rule is asked about.
    pub fn applies_to(&self, event: &Event) -> bool {
        self.events.contains(&event.kind)
            && match (event.kind, event.subject()) {
                (EventKind::PostToolBatch, _) => event
                    .calls()
                    .iter()
                    .any(|call| self.tools.matches(&call.tool)),
                (kind, Some(subject)) if kind.has_tool() => self.tools.matches(subject),
                (_, subject) => subject.is_none_or(|subject| self.source.matches(subject)),
            }
    }

    pub fn script(&self) -> Option<&Handler> {
        if let Effect::Script(handler) = &self.effect {
            Some(handler)
        } else {
            None
        }
    }

    /// The script of a rule that Claude Code can run with no dryhook in between.
    pub fn plain_script(&self) -> Option<&Handler> {
        let has_gate = self.once.is_some() || self.skip_idle || self.max_blocks.is_some();
        self.script()
            .filter(|_| self.when.is_empty() && self.unless.is_empty() && !has_gate)
    }

    /// Every condition under `[when]`, nested ones included, but not those about history.
    pub fn own_conditions(&self) -> Vec<&Condition> {
        let mut found = Vec::new();
        self.when.iter().for_each(|table| table.collect(&mut found));
        found
    }

    /// Whether any condition, however deep, is of this key.
    pub fn uses(&self, key: ConditionKey) -> bool {
        self.when
            .iter()
            .chain(&self.unless)
            .any(|table| table.uses(key))
    }

    /// The same for two rules that behave the same.
    pub fn fingerprint(&self) -> u64 {
        hash::of(&[
            &self.id,
            &self.definition.to_string(),
            &self.script().map(Handler::line).unwrap_or_default(),
        ])
    }
}
