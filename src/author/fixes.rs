//! Edits that may fix a rule's wrong firings. Each is replayed before it is offered.

use std::collections::BTreeSet;
use std::sync::Arc;

use anyhow::Result;
use serde_json::{Value, json};

use super::{marks, operands};
use crate::base::parallel;
use crate::places::Places;
use crate::replay::check::{TestResult, run_tests};
use crate::replay::diff::{self, Change};
use crate::replay::{Recording, ScriptPolicy};
use crate::review::groups::{self, Group};
use crate::review::{Reviewed, SuspectKind, phrases};
use crate::rule::ConditionKey;
use crate::rule::drafts::Draft;
use crate::rule::{Rule, edit};

/// How many of the largest groups get an exemption proposed without a mark or a suspect in them.
const LARGEST_GROUPS: usize = 4;
const MAX_CANDIDATES: usize = 24;

/// An edit, and what replaying it showed.
#[derive(Clone)]
pub struct Fix {
    pub title: String,
    pub text: String,
    /// A recording's index and a step.
    pub released: Vec<(usize, u32)>,
    pub caught: Vec<(usize, u32)>,
    pub suspects_gone: usize,
    pub suspects_left: usize,
    /// Tests and marks that it makes pass, and those that it makes fail.
    pub tests_fixed: usize,
    pub tests_broken: usize,
    pub tests_failing: usize,
    /// The rule would fire on nothing that is recorded.
    pub silences: bool,
}

/// A rule with its replay.
pub struct FixFinder<'a> {
    pub draft: &'a Draft,
    pub rule: &'a Rule,
    pub recordings: &'a [Arc<Recording>],
    pub results: &'a [Reviewed],
    pub places: &'a Places,
    pub wrappers: &'a Arc<[String]>,
    pub scripts: &'a ScriptPolicy,
}

impl FixFinder<'_> {
    /// The edits that change something and lose no test or right mark, the most promising first.
    pub fn fixes(&self) -> Vec<Fix> {
        let mut seen = BTreeSet::from([self.draft.text.clone()]);
        let candidates = self
            .candidates()
            .into_iter()
            .filter_map(|(title, text)| Some((title, text.ok()?)));
        let distinct = candidates
            .filter(|(_, text)| seen.insert(text.clone()))
            .take(MAX_CANDIDATES);
        let mut fixes: Vec<Fix> = distinct
            .filter_map(|(title, text)| self.try_out(title, text))
            .collect();
        fixes.retain(|fix| {
            let is_motivated = fix.tests_fixed + fix.suspects_gone > 0;
            fix.tests_broken == 0
                && (is_motivated || (!fix.silences && fix.caught.len() + fix.released.len() > 0))
        });
        // Among equals the order of the candidates stands, which has the general ones first.
        fixes.sort_by_key(|fix| {
            std::cmp::Reverse((
                fix.tests_fixed > 0,
                !fix.silences,
                fix.tests_fixed,
                fix.suspects_gone,
            ))
        });
        fixes
    }

    /// The edit that lets a whole group pass.
    pub fn exemption(&self, group: &Group) -> Option<Fix> {
        let try_out = |(title, text): (String, Result<String>)| self.try_out(title, text.ok()?);
        let by_shape = group.shape.conditions.as_ref().map(|conditions| {
            (
                format!("Exempt {}", group.shape.text),
                self.unless(conditions),
            )
        });
        match by_shape.and_then(try_out) {
            Some(fix) if fix.released.len() <= group.members.len() => Some(fix),
            // The shape's conditions hold for other groups too.
            wider => self
                .by_operands(group.members.iter())
                .and_then(try_out)
                .or(wider),
        }
    }

    fn by_operands<'m>(
        &self,
        members: impl Iterator<Item = &'m (usize, u32)>,
    ) -> Option<(String, Result<String>)> {
        let firings = members.map(|(recording, step)| self.recordings[*recording].facts(*step));
        let (globs, conditions) = operands::exception(self.rule, firings)?;
        Some((
            format!("Allow it on `{}`", globs.join("`, `")),
            self.unless(&conditions),
        ))
    }

    /// An `[unless]` about one command excuses nothing from a regex on the whole line, so that goes first.
    fn unless(&self, conditions: &Value) -> Result<String> {
        edit::add_table(
            &self.as_runs().unwrap_or_else(|| self.draft.text.clone()),
            "unless",
            conditions,
        )
    }

    fn as_runs(&self) -> Option<String> {
        let phrases: Vec<String> = phrases::intended(self.rule)
            .into_iter()
            .map(|runs| runs.source)
            .collect();
        let value = edit::one_or_all(&phrases);
        let is_whole_input = |c: &&crate::rule::Condition| matches!(&c.check, crate::rule::Check::Input(fields) if fields.len() == 1);
        let old = if self.rule.own_conditions().iter().any(is_whole_input) {
            "input"
        } else {
            "command"
        };
        edit::set_when(&self.draft.text, Some(old), "runs", &value)
            .ok()
            .filter(|_| !phrases.is_empty())
    }

    fn candidates(&self) -> Vec<(String, Result<String>)> {
        let (rule, text) = (self.rule, self.draft.text.as_str());
        let suspects = self
            .results
            .iter()
            .flat_map(|result| result.suspects.iter().flatten());
        let kinds: BTreeSet<SuspectKind> = suspects.map(|suspect| suspect.kind).collect();
        let mut all: Vec<(String, Result<String>)> = Vec::new();
        let mut add = |is_wanted: bool, title: &str, edit: Result<String>| {
            all.extend(is_wanted.then(|| (title.to_owned(), edit)))
        };
        if let Some(edited) = self.as_runs() {
            add(
                true,
                "Match the command that runs, not the text: use `runs`",
                Ok(edited),
            );
        }
        let is_gate = rule.events.iter().any(|kind| kind.is_stop());
        let skips_idle = if rule.script().is_some() || rule.uses(ConditionKey::Reply) {
            edit::set(text, "skip_idle", &true.into())
        } else {
            edit::unset(text, "skip_idle")
        };
        add(
            is_gate && !rule.skip_idle,
            "Skip turns that made no tool call",
            skips_idle,
        );
        let wrote = json!({ "seen": { "writes": "*", "since": "turn" } });
        add(
            is_gate,
            "Only in turns that changed a file",
            edit::add_table(text, "unless", &json!({ "not": wrote })),
        );
        let asks = edit::add_table(text, "unless", &json!({ "reply": r"\?[\s*_)]*$" }));
        add(
            is_gate,
            "Let the agent stop to ask a question",
            asks.and_then(|text| edit::set(&text, "skip_idle", &rule.skip_idle.into())),
        );
        add(
            kinds.contains(&SuspectKind::Loop),
            "Give up after 3 blocks",
            edit::set(text, "max_blocks", &3.into()),
        );
        add(
            kinds.contains(&SuspectKind::Noise),
            "Say it once in a turn",
            edit::set(text, "once", &"turn".into()),
        );
        for pattern in rule
            .prompts
            .iter()
            .flat_map(|prompt| &prompt.patterns)
            .filter(|_| kinds.contains(&SuspectKind::Negated))
        {
            let forbids = format!(
                r"(?i)\b(do not|don.?t|never|not|without)\b[^.,;!?\n]*({})",
                pattern.source
            );
            add(
                true,
                "Not when the prompt forbids it",
                edit::add_table(text, "unless", &json!({ "prompt": forbids })),
            );
        }
        let groups = groups::groups(rule, self.recordings, self.results);
        let is_wrong = |(recording, step): &(usize, u32)| {
            marks::test_of(rule, self.recordings[*recording].step(*step).key)
                .is_some_and(|test| !test.expects_firing)
        };
        let mut wanted: Vec<(usize, &Group)> = groups.iter().enumerate().collect();
        wanted.retain(|(rank, group)| {
            *rank < LARGEST_GROUPS || group.suspects > 0 || group.members.iter().any(is_wrong)
        });
        wanted.sort_by_key(|(_, group)| !group.members.iter().any(is_wrong));
        for (_, group) in &wanted {
            let Some(conditions) = &group.shape.conditions else {
                continue;
            };
            if let Some(via) = &group.shape.via {
                add(
                    true,
                    &format!("Allow it through `{via}`"),
                    self.unless(&json!({ "via": via })),
                );
            }
            if let Some(args) = conditions["args"].as_str().map(|args| {
                if args.ends_with("/...") {
                    "*/..."
                } else {
                    args
                }
            }) {
                // With a flag such as `-o` the same operand may mean something else.
                let mut exact = json!({ "args": args });
                let writes_output = groups
                    .iter()
                    .any(|other| other.shape.text.contains(" -o …"));
                exact["not"] = json!(writes_output.then(|| json!({ "args": "-o" })));
                add(true, &format!("Allow it on `{args}`"), self.unless(&exact));
            }
            add(
                group.suspects < group.members.len() || !kinds.contains(&SuspectKind::Mention),
                &format!("Exempt {}", group.shape.text),
                self.unless(conditions),
            );
        }
        let marked = groups
            .iter()
            .flat_map(|group| &group.members)
            .filter(|member| is_wrong(member));
        if let Some((title, edit)) = self.by_operands(marked) {
            add(true, &title, edit);
        }
        for key in [ConditionKey::Writes, ConditionKey::Reads]
            .into_iter()
            .filter(|key| rule.uses(*key))
            .map(ConditionKey::name)
        {
            let kept = groups
                .iter()
                .filter(|group| !group.members.iter().any(is_wrong));
            let globs: Vec<&Value> = kept
                .filter_map(|group| group.shape.conditions.as_ref()?.get(key))
                .collect();
            let is_narrower = (1..=4).contains(&globs.len()) && globs.len() < groups.len();
            add(
                is_narrower,
                "Narrow the glob to the files that were not marked wrong",
                edit::set_when(text, Some(key), key, &json!(globs)),
            );
        }
        for (title, conditions) in self.missed() {
            add(
                !rule.when.is_empty(),
                &title,
                edit::add_table(text, "when", &conditions),
            );
        }
        all
    }

    /// What it takes to catch each step that was marked missed.
    fn missed(&self) -> Vec<(String, Value)> {
        let mut missed = Vec::new();
        for (recording, result) in self
            .recordings
            .iter()
            .zip(self.results)
            .filter(|_| self.rule.tests.iter().any(|test| test.mark.is_some()))
        {
            for step in result
                .replay
                .asked_steps()
                .filter(|step| result.replay.firing_at(*step).is_none())
            {
                if marks::test_of(self.rule, recording.step(step).key)
                    .is_some_and(|test| test.expects_firing)
                {
                    let facts = recording.facts(step);
                    let Some(act) = facts.calls().next().map(groups::main_act) else {
                        continue;
                    };
                    let shape =
                        groups::shape_of(&act, &facts, self.rule.uses(ConditionKey::Writes));
                    let by_name = act
                        .command
                        .filter(|_| !self.rule.uses(ConditionKey::Writes))
                        .map(|(_, command)| groups::name(command));
                    missed.extend(
                        shape
                            .conditions
                            .map(|conditions| (format!("Also catch {}", shape.text), conditions)),
                    );
                    missed.extend(by_name.map(|name| {
                        (
                            format!("Also catch every `{name}`"),
                            json!({ "runs": name }),
                        )
                    }));
                }
            }
        }
        missed
    }

    fn try_out(&self, title: String, text: String) -> Option<Fix> {
        let rule = self.draft.with_text(text.clone()).parse(self.places).ok()?;
        let drops_regex =
            phrases::command_patterns(&rule).len() < phrases::command_patterns(self.rule).len();
        let title = if drops_regex && !title.contains("`runs`") {
            format!("{title}, with `runs` in place of the regex")
        } else {
            title
        };
        let results = parallel::map(self.recordings, |recording| {
            Reviewed::alone(&rule, recording, self.scripts)
        });
        let (released, caught) = Default::default();
        let mut fix = Fix {
            title,
            text,
            released,
            caught,
            suspects_gone: 0,
            suspects_left: 0,
            tests_fixed: 0,
            tests_broken: 0,
            tests_failing: 0,
            silences: true,
        };
        for (index, (recording, (before, after))) in self
            .recordings
            .iter()
            .zip(self.results.iter().zip(&results))
            .enumerate()
        {
            for difference in diff::between([&*before.replay], [&*after.replay])
                .iter()
                .filter(|d| recording.is_own(d.firing.step))
            {
                match difference.change {
                    Change::Released => fix.released.push((index, difference.firing.step)),
                    Change::Caught => fix.caught.push((index, difference.firing.step)),
                    Change::Changed => {}
                }
            }
            let [was, is] = [before, after].map(|result| {
                result
                    .firings(recording)
                    .filter(|(_, suspect)| suspect.is_some())
                    .count()
            });
            fix.suspects_gone += was.saturating_sub(is);
            fix.suspects_left += is;
            fix.silences &= after.firings(recording).next().is_none();
        }
        let [before, after] =
            [self.rule, &rule].map(|rule| run_tests(rule, self.wrappers, self.scripts));
        let went = |from, to| {
            before
                .iter()
                .zip(&after)
                .filter(|pair| *pair == (&from, &to))
                .count()
        };
        (fix.tests_fixed, fix.tests_broken) = (
            went(TestResult::Failed, TestResult::Passed),
            went(TestResult::Passed, TestResult::Failed),
        );
        fix.tests_failing = after
            .iter()
            .filter(|result| **result == TestResult::Failed)
            .count();
        Some(fix)
    }
}
