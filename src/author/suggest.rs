//! Which rules deserve a hook: drafts from the hard lines of CLAUDE.md, and from calls that the
//! user kept refusing.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;

use super::definition::{DraftAction, NamedDefinition, RuleDefinition};
use super::{instructions, prose};
use crate::base::files;
use crate::facts::Facts;
use crate::places::Places;
use crate::protocol::{Call, CallStatus, EventKind};
use crate::replay::{Recording, ScriptPolicy};
use crate::review::conditions::ConditionSet;
use crate::review::shape::{ActShape, ShapeFocus};
use crate::review::{Reviewed, acts};
use crate::rule::{ConditionKey, Rule};

/// The files of a project that hold instructions for the model.
const INSTRUCTION_FILES: [&str; 4] = [
    "CLAUDE.md",
    ".claude/CLAUDE.md",
    "CLAUDE.local.md",
    "AGENTS.md",
];
/// How the result of a call begins that a person refused, rather than a hook or a setting.
const REFUSED_BY_USER: &str = "The user doesn't want";
/// How often a kind of call must have been refused for that to be a habit.
const HABITUAL: usize = 2;

/// A line of instructions, or a habit of the user's.
#[derive(Clone)]
pub struct Suggestion {
    /// `CLAUDE.md:12`, or how often the user refused.
    pub origin: String,
    /// The instruction, or the kind of call that was refused.
    pub line: String,
    /// `None` for a judgment call, which should stay prose.
    pub draft: Option<SuggestedRule>,
    /// The firings that are not suspects, or the refusals.
    pub violations: usize,
    /// The sessions that have a violation.
    pub sessions: usize,
}

/// A valid rule that has no file yet.
#[derive(Clone)]
pub struct SuggestedRule {
    pub rule: Arc<Rule>,
    /// What its file would hold.
    pub text: String,
}

/// The suggestions so far, while recordings are being added.
#[derive(Default)]
pub struct Suggestions {
    from_instructions: Vec<Suggestion>,
    /// By the name of the kind of call.
    refusals: BTreeMap<String, RefusalCount>,
}

/// A kind of call that the user refused.
struct RefusedCall {
    name: String,
    conditions: ConditionSet,
}

struct RefusalCount {
    conditions: ConditionSet,
    times: usize,
    sessions: usize,
}

impl Suggestions {
    /// Reads the project's and the user's instructions.
    pub fn new(places: &Places) -> Result<Self> {
        let mut suggestions = Self::default();
        for path in instruction_files(places) {
            let text = files::plain(&files::read(&path)?.unwrap_or_default());
            for paragraph in prose::paragraphs(&text) {
                if instructions::is_hard(&paragraph.text) {
                    let origin = format!("{}:{}", places.show(&path), paragraph.line_number);
                    suggestions.add_instruction(origin, paragraph.text);
                }
            }
        }
        Ok(suggestions)
    }

    fn add_instruction(&mut self, origin: String, line: String) {
        let new = Suggestion {
            origin,
            draft: instructions::rule_of(&line).and_then(checked_draft),
            line,
            violations: 0,
            sessions: 0,
        };
        // AGENTS.md is often a copy of CLAUDE.md, and two drafts cannot share an id.
        if !self.from_instructions.iter().any(|old| new.repeats(old)) {
            self.from_instructions.push(new);
        }
    }

    /// The rules that were drafted from the instructions.
    pub fn rules(&self) -> Vec<Arc<Rule>> {
        self.from_instructions
            .iter()
            .filter_map(Suggestion::rule)
            .cloned()
            .collect()
    }

    /// Each of `rules`, replayed alone. This is apart from `add`, so that it can run in parallel.
    pub fn replay(rules: &[Arc<Rule>], recording: &Recording) -> Vec<Reviewed> {
        rules
            .iter()
            .map(|rule| Reviewed::alone(rule, recording, &ScriptPolicy::default()))
            .collect()
    }

    /// Counts in one recording, with the results that `replay` gave for it.
    pub fn add(&mut self, recording: &Recording, results: &[Reviewed]) {
        self.count_violations(recording, results);
        self.count_refusals(recording);
    }

    fn count_violations(&mut self, recording: &Recording, results: &[Reviewed]) {
        let drafted = self
            .from_instructions
            .iter_mut()
            .filter(|suggestion| suggestion.draft.is_some());
        for (suggestion, result) in drafted.zip(results) {
            let violations = result
                .firings(recording)
                .filter(|(_, suspect)| suspect.is_none())
                .count();
            suggestion.violations += violations;
            suggestion.sessions += usize::from(violations > 0);
        }
    }

    fn count_refusals(&mut self, recording: &Recording) {
        let mut in_this_session = BTreeSet::new();
        for (index, step) in recording.own_steps() {
            if let Some(call) = step.started_call()
                && let Some(refused) = RefusedCall::of(call, &recording.facts(index))
            {
                let entry = self.refusals.entry(refused.name.clone());
                let count = entry.or_insert(RefusalCount {
                    conditions: refused.conditions,
                    times: 0,
                    sessions: 0,
                });
                count.times += 1;
                if in_this_session.insert(refused.name) {
                    count.sessions += 1;
                }
            }
        }
    }

    /// The most violated first, and judgment calls last.
    pub fn ranked(self) -> Vec<Suggestion> {
        let mut all = self.from_instructions;
        for (name, count) in self.refusals {
            if count.times >= HABITUAL {
                all.push(Suggestion::of_refusals(name, count));
            }
        }

        all.sort_by_key(|suggestion| (suggestion.draft.is_none(), Reverse(suggestion.violations)));
        all
    }
}

impl Suggestion {
    fn of_refusals(name: String, count: RefusalCount) -> Self {
        let message = format!("You have refused `{name}` before.");
        let definition = RuleDefinition::new(EventKind::PreToolUse, DraftAction::Ask, message)
            .when(count.conditions)
            .named(&format!("ask {name}"));
        Self {
            origin: format!("refused {} times", count.times),
            line: name,
            draft: checked_draft(definition),
            violations: count.times,
            sessions: count.sessions,
        }
    }

    fn rule(&self) -> Option<&Arc<Rule>> {
        self.draft.as_ref().map(|draft| &draft.rule)
    }

    fn repeats(&self, other: &Self) -> bool {
        let rules = self.rule().zip(other.rule());
        self.line == other.line || rules.is_some_and(|(own, other)| own.id == other.id)
    }
}

impl RefusedCall {
    /// `None` unless the user refused the call, and it has a command or a file to be known by.
    fn of(call: &Arc<Call>, facts: &Facts) -> Option<Self> {
        if call.status != CallStatus::Denied {
            return None;
        }
        let act = acts::main_act(facts.session.call(call));
        if act.command.is_none() && act.target.is_none() {
            return None;
        }
        // A call that never ran has a result only in its batch.
        let result = call.response_text(EventKind::PostToolBatch);
        if !result.starts_with(REFUSED_BY_USER) {
            return None;
        }

        if let Some((_, command)) = act.command {
            let name = acts::command_name(command);
            let conditions = ConditionSet::of(ConditionKey::Runs, &name);
            return Some(Self { name, conditions });
        }
        let shape = ActShape::of(&act, facts, ShapeFocus::File);
        Some(Self {
            conditions: shape.selector?.conditions(),
            name: shape.text,
        })
    }
}

fn instruction_files(places: &Places) -> Vec<PathBuf> {
    let mut paths = Vec::from(INSTRUCTION_FILES.map(|name| places.project.join(name)));
    paths.push(places.claude.join("CLAUDE.md"));
    paths
}

/// `None` if the definition is not a valid rule.
fn checked_draft(named: NamedDefinition) -> Option<SuggestedRule> {
    let text = named.definition.to_toml();
    let rule = Rule::parse(&named.id, &text).ok()?;
    Some(SuggestedRule {
        rule: Arc::new(rule),
        text,
    })
}
