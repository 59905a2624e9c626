//! Rules that are ready to try: templates that would have fired, hookify's rules, the plain
//! prohibitions of CLAUDE.md, and calls that the user kept refusing.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Result, anyhow};

use super::definition::{DraftAction, RuleDefinition, slug};
use super::{hookify, instructions, prose};
use crate::base::{files, words};
use crate::facts::Facts;
use crate::places::Places;
use crate::protocol::{Call, CallStatus, EventKind};
use crate::replay::{Recording, ScriptPolicy};
use crate::review::conditions::ConditionSet;
use crate::review::shape::{ActShape, ShapeFocus};
use crate::review::{self, Reviewed, acts};
use crate::rule::templates::{self, Template};
use crate::rule::{ConditionKey, Rule, drafts};
use crate::workspace::Workspace;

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
/// Templates that only show how a rule is written, and mean nothing until they are rewritten.
const PLACEHOLDERS: &str = "starter restate-rules";
/// Templates against accidents, which suit any project. The others are a matter of taste.
const GUARDS: &str = "\
    no-destroying-data no-discarding-work no-force-push no-generated-edits no-pipe-to-shell \
    no-reading-secrets no-risky-delete no-secrets-in-config no-skipping-checks \
    protect-production-env protect-rules stay-in-project";
/// How many of a rule's firings are kept to be shown.
const EXAMPLES: usize = 3;

/// Where a suggestion comes from, in the order in which they are listed.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum SuggestionSource {
    Template,
    Hookify,
    Instructions,
    Refusals,
}

#[derive(Clone)]
pub struct Suggestion {
    pub source: SuggestionSource,
    /// `template`, a file, `CLAUDE.md:12`, or how often the user refused.
    pub origin: String,
    /// What the rule is for, the instruction, or the kind of call that was refused.
    pub line: String,
    /// The rule, or why a hookify rule cannot be converted.
    pub draft: Result<SuggestedRule, String>,
    /// The firings that are not suspects, or the refusals.
    pub violations: usize,
    pub suspects: usize,
    /// The sessions that have a violation.
    pub sessions: usize,
    /// The first few violations that differ.
    pub examples: Vec<String>,
}

pub type DescribeFiring = fn(&Rule, &Recording, u32) -> String;

/// A valid rule that has no file yet.
#[derive(Clone)]
pub struct SuggestedRule {
    pub rule: Arc<Rule>,
    /// What its file would hold.
    pub text: String,
}

/// The suggestions so far, while recordings are being added.
pub struct Suggestions {
    listed: Vec<Suggestion>,
    /// The ids of the drafts and the installed rules, which are not suggested again.
    taken: BTreeSet<String>,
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
    /// Gathers the rules that are to be replayed.
    pub fn new(workspace: &Workspace) -> Result<Self> {
        let places = workspace.places();
        let drafted = drafts::files(&[], places).into_iter();
        let installed = workspace.installed()?.into_iter();
        let taken = drafted
            .map(|path| files::stem(&path))
            .chain(installed.map(|rule| rule.locked.id));
        let templates = templates::all().into_iter();
        let mut suggestions = Self {
            listed: templates.filter_map(Suggestion::of_template).collect(),
            taken: taken.collect(),
            refusals: BTreeMap::new(),
        };
        suggestions.add_hookify(places);
        suggestions.add_instructions(places)?;

        let Self { listed, taken, .. } = &mut suggestions;
        listed.retain(|suggestion| !suggestion.is_among(taken));
        Ok(suggestions)
    }

    fn add_hookify(&mut self, places: &Places) {
        for (name, path) in hookify::files_in(&places.project_claude()) {
            let id = self.free_id(&format!("hookify-{}", slug(&name)));
            let draft = files::read_existing(&path)
                .and_then(|text| hookify::convert(&name, &files::plain(&text)))
                .and_then(|definition| SuggestedRule::new(&id, definition.to_toml()));
            let origin = places.show(&path);
            let new = Suggestion::new(SuggestionSource::Hookify, origin, name, draft);
            self.listed.push(new);
        }
    }

    fn add_instructions(&mut self, places: &Places) -> Result<()> {
        // AGENTS.md is often a copy of CLAUDE.md.
        let mut known = BTreeSet::new();
        for path in instruction_files(places) {
            let text = files::plain(&files::read(&path)?.unwrap_or_default());
            for paragraph in prose::paragraphs(&text) {
                for rule in instructions::rules_of(&paragraph) {
                    if known.insert(rule.text.clone()) {
                        self.listed.push(Suggestion::new(
                            SuggestionSource::Instructions,
                            format!("{}:{}", places.show(&path), paragraph.line_number),
                            paragraph.text.clone(),
                            SuggestedRule::new(&self.free_id(&rule.id), rule.text),
                        ));
                    }
                }
            }
        }
        Ok(())
    }

    /// The id, with a number if another suggestion has it.
    fn free_id(&self, wanted: &str) -> String {
        let rules = self.rules();
        let mut id = wanted.to_owned();
        let mut number = 1;
        while rules.iter().any(|rule| rule.id == id) {
            number += 1;
            id = format!("{wanted}-{number}");
        }
        id
    }

    pub fn rules(&self) -> Vec<Arc<Rule>> {
        self.listed
            .iter()
            .filter_map(Suggestion::rule)
            .cloned()
            .collect()
    }

    /// Each of `rules`, replayed alone. This is apart from `add`, so that it can run in parallel.
    pub fn replay(rules: &[Arc<Rule>], recording: &Recording) -> Vec<Reviewed> {
        review::each_alone(rules, recording, &ScriptPolicy::default())
    }

    /// Counts in one recording, with the results that `replay` gave for it. `describe` words a
    /// firing as an example.
    pub fn add(&mut self, recording: &Recording, results: &[Reviewed], describe: DescribeFiring) {
        let drafted = self.listed.iter_mut().filter(|one| one.draft.is_ok());
        for (suggestion, result) in drafted.zip(results) {
            suggestion.count(recording, result, describe);
        }
        self.count_refusals(recording);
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

    /// By source, and then the most violated first. A template that never fired is left out.
    pub fn ranked(self) -> Vec<Suggestion> {
        let mut all = self.listed;
        all.retain(|one| one.source != SuggestionSource::Template || one.firings() > 0);
        let habits = self
            .refusals
            .into_iter()
            .filter(|(_, count)| count.times >= HABITUAL)
            .map(|(name, count)| Suggestion::of_refusals(name, count));
        all.extend(habits.filter(|one| one.draft.is_ok() && !one.is_among(&self.taken)));

        all.sort_by_key(|one| {
            let is_guard = one
                .rule()
                .is_some_and(|rule| words::listed(GUARDS, &rule.id));
            let is_gate = one.source == SuggestionSource::Template
                && one
                    .rule()
                    .is_some_and(|rule| rule.events == [EventKind::Stop]);
            // A gate fires on most turns of a project that has another routine, which says little.
            (
                one.source,
                one.draft.is_err(),
                !is_guard,
                is_gate,
                Reverse(one.violations),
            )
        });
        all
    }
}

impl Suggestion {
    fn new(
        source: SuggestionSource,
        origin: String,
        line: String,
        draft: Result<SuggestedRule>,
    ) -> Self {
        Self {
            source,
            origin,
            line,
            draft: draft.map_err(|error| format!("{error:#}")),
            violations: 0,
            suspects: 0,
            sessions: 0,
            examples: Vec::new(),
        }
    }

    /// `None` for a placeholder, and for a template that runs something, which takes consent.
    fn of_template(template: Template) -> Option<Self> {
        let draft = SuggestedRule::new(template.name, template.text.into()).ok()?;
        let runs_something = draft.rule.run.is_some() || draft.rule.script().is_some();
        if runs_something || words::listed(PLACEHOLDERS, template.name) {
            return None;
        }
        let (origin, about) = ("template".into(), template.about().into());
        Some(Self::new(
            SuggestionSource::Template,
            origin,
            about,
            Ok(draft),
        ))
    }

    fn of_refusals(name: String, count: RefusalCount) -> Self {
        let message = format!("You have refused `{name}` before.");
        let definition = RuleDefinition::new(EventKind::PreToolUse, DraftAction::Ask, message)
            .when(count.conditions);
        let draft = SuggestedRule::new(&slug(&format!("ask {name}")), definition.to_toml());
        let origin = format!("refused {} times", count.times);
        Self {
            violations: count.times,
            sessions: count.sessions,
            ..Self::new(SuggestionSource::Refusals, origin, name, draft)
        }
    }

    pub fn firings(&self) -> usize {
        self.violations + self.suspects
    }

    fn rule(&self) -> Option<&Arc<Rule>> {
        self.draft.as_ref().ok().map(|draft| &draft.rule)
    }

    fn is_among(&self, ids: &BTreeSet<String>) -> bool {
        self.rule().is_some_and(|rule| ids.contains(&rule.id))
    }

    fn count(&mut self, recording: &Recording, result: &Reviewed, describe: DescribeFiring) {
        let before = self.violations;
        for (firing, suspect) in result.firings(recording) {
            if suspect.is_some() {
                self.suspects += 1;
                continue;
            }
            self.violations += 1;
            if let Some(rule) = self.rule().filter(|_| self.examples.len() < EXAMPLES) {
                let example = describe(rule, recording, firing.step);
                if !self.examples.contains(&example) {
                    self.examples.push(example);
                }
            }
        }
        self.sessions += usize::from(self.violations > before);
    }
}

impl SuggestedRule {
    fn new(id: &str, text: String) -> Result<Self> {
        let rule = Rule::parse(id, &text).map_err(|problem| anyhow!(problem.sentence()))?;
        Ok(Self {
            rule: Arc::new(rule),
            text,
        })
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
