//! Which rules deserve a hook: drafts from the hard lines of CLAUDE.md, and from calls that the user kept refusing.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::Result;
use serde_json::{Value, json};

use super::instructions;
use super::seed::slug;
use crate::base::files;
use crate::places::Places;
use crate::protocol::{CallStatus, EventKind};
use crate::replay::{Recording, ScriptPolicy};
use crate::review::{Reviewed, groups};
use crate::rule::{Rule, edit};

const FILES: [&str; 4] = [
    "CLAUDE.md",
    ".claude/CLAUDE.md",
    "CLAUDE.local.md",
    "AGENTS.md",
];

/// A line of instructions, or a habit of the user's.
#[derive(Clone)]
pub struct Suggestion {
    /// `CLAUDE.md:12`, or how often the user refused.
    pub origin: String,
    pub line: String,
    /// `None` for a judgment call, which should stay prose.
    pub draft: Option<(Arc<Rule>, String)>,
    /// The firings that are not suspects, and the sessions that have one.
    pub violations: usize,
    pub sessions: usize,
}

/// The suggestions so far, while recordings are being added.
pub struct Suggestions {
    all: Vec<Suggestion>,
    /// For each shape of call: its conditions, how often it was refused, and in how many sessions.
    refused: BTreeMap<String, (Value, usize, usize)>,
}

impl Suggestions {
    pub fn new(places: &Places) -> Result<Self> {
        let mut all: Vec<Suggestion> = Vec::new();
        for path in FILES
            .iter()
            .map(|name| places.project.join(name))
            .chain([places.claude.join("CLAUDE.md")])
        {
            let text = files::plain(&files::read(&path)?.unwrap_or_default());
            for (number, line) in instructions::lines(&text) {
                let Some(definition) = instructions::read_line(&line) else {
                    continue;
                };
                let draft = definition.and_then(|(id, definition)| draft(&id, &definition));
                let id = |draft: &Option<(Arc<Rule>, String)>| {
                    draft.as_ref().map(|(rule, _)| rule.id.clone())
                };
                if all.iter().all(|other| {
                    other.line != line && (draft.is_none() || id(&other.draft) != id(&draft))
                }) {
                    all.push(Suggestion {
                        origin: format!("{}:{number}", places.show(&path)),
                        line,
                        draft,
                        violations: 0,
                        sessions: 0,
                    });
                }
            }
        }
        Ok(Self {
            all,
            refused: BTreeMap::new(),
        })
    }

    pub fn rules(&self) -> Vec<Arc<Rule>> {
        self.all
            .iter()
            .filter_map(|suggestion| Some(suggestion.draft.as_ref()?.0.clone()))
            .collect()
    }

    /// Each of `rules`, replayed alone.
    pub fn replay(rules: &[Arc<Rule>], recording: &Recording) -> Vec<Reviewed> {
        rules
            .iter()
            .map(|rule| Reviewed::alone(rule, recording, &ScriptPolicy::default()))
            .collect()
    }

    pub fn add(&mut self, recording: &Recording, results: &[Reviewed]) {
        for (suggestion, result) in self
            .all
            .iter_mut()
            .filter(|suggestion| suggestion.draft.is_some())
            .zip(results)
        {
            let violations = result
                .firings(recording)
                .filter(|(_, suspect)| suspect.is_none())
                .count();
            suggestion.violations += violations;
            suggestion.sessions += usize::from(violations > 0);
        }
        let mut here = Vec::new();
        for (index, step) in recording.own_steps() {
            let Some(call) = step
                .started_call()
                .filter(|call| call.status == CallStatus::Denied)
            else {
                continue;
            };
            let (facts, act) = (
                recording.facts(index),
                groups::main_act(recording.session_facts.call(call)),
            );
            if (act.command.is_none() && act.target.is_none())
                || !call
                    .response_text(EventKind::PostToolBatch)
                    .starts_with("The user doesn't want")
            {
                continue;
            }
            let (name, conditions) = match (act.command, act.target) {
                (Some((_, command)), _) => (
                    groups::name(command),
                    json!({ "runs": groups::name(command) }),
                ),
                _ => Some(groups::shape_of(&act, &facts, true))
                    .map(|shape| (shape.text, json!(shape.conditions)))
                    .unwrap_or_default(),
            };
            let (_, times, sessions) = self
                .refused
                .entry(name.clone())
                .or_insert((conditions, 0, 0));
            *times += 1;
            *sessions += usize::from(!here.contains(&name));
            here.push(name);
        }
    }

    /// The most violated first, and judgment calls last.
    pub fn ranked(mut self) -> Vec<Suggestion> {
        for (name, (conditions, violations, sessions)) in self
            .refused
            .into_iter()
            .filter(|(_, (_, times, _))| *times > 1)
        {
            let message = format!("You have refused `{name}` before.");
            let definition = json!({ "on": "PreToolUse", "action": "ask", "message": message, "when": conditions });
            let (origin, draft) = (
                format!("refused {violations} times"),
                draft(&slug(&format!("ask {name}")), &definition),
            );
            self.all.push(Suggestion {
                origin,
                line: name,
                draft,
                violations,
                sessions,
            });
        }
        self.all.sort_by_key(|suggestion| {
            (
                suggestion.draft.is_none(),
                std::cmp::Reverse(suggestion.violations),
            )
        });
        self.all
    }
}

fn draft(id: &str, definition: &Value) -> Option<(Arc<Rule>, String)> {
    let text = edit::write(definition);
    Some((Rule::parse(id, &text).ok()?.into(), text))
}
