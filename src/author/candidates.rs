//! Proposes edits of a rule, with one function for each kind. Whether an edit helps is for `fixes`
//! to find out, by replaying it.

use std::collections::BTreeSet;
use std::sync::Arc;

use anyhow::Result;
use serde_json::json;

use super::marks;
use super::operands::OperandException;
use crate::base::question;
use crate::facts::Facts;
use crate::replay::{Recording, StepRef};
use crate::review::conditions::ConditionSet;
use crate::review::groups::{self, Group};
use crate::review::shape::{ANY_PACKAGE_TREE, ActShape, ShapeFocus, ShapeSelector};
use crate::review::{Reviewed, SuspectKind, acts, phrases};
use crate::rule::edit::RuleTable;
use crate::rule::{Check, ConditionKey, Rule, Runs, edit};
use crate::shell::options::is_known_program;

/// Each candidate costs a replay of every recording.
const MAX_GENERAL_CANDIDATES: usize = 24;
/// A glob is not narrowed to a list longer than this.
const MAX_NARROWED_GLOBS: usize = 4;
/// Matches a negation and the rest of its clause, up to the words that follow this regex.
const NEGATION: &str = r"(?i)\b(do not|don.?t|never|not|without)\b[^.,;!?\n]*";

/// An edit that has not been tried yet.
pub struct FixCandidate {
    pub title: String,
    /// The whole rule file after the edit.
    pub text: String,
    pub basis: FixBasis,
}

/// What an edit goes by.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum FixBasis {
    /// What makes firings wrong, such as a mention, a wrapper or a folder.
    #[default]
    Cause,
    /// What a group of firings looks like, which may be true of right ones too.
    Shape,
    /// The very files or operands of some firings.
    Operands,
}

impl FixCandidate {
    fn based_on(self, basis: FixBasis) -> Self {
        Self { basis, ..self }
    }
}

/// `None` if the edit could not be made.
fn candidate(title: impl Into<String>, edited: Result<String>) -> Option<FixCandidate> {
    Some(FixCandidate {
        title: title.into(),
        text: edited.ok()?,
        basis: FixBasis::Cause,
    })
}

/// A rule's text and replay, from which edits are proposed.
pub struct FixProposer<'a> {
    pub text: &'a str,
    pub rule: &'a Rule,
    pub recordings: &'a [Arc<Recording>],
    /// One entry for each recording.
    pub results: &'a [Reviewed],
}

impl FixProposer<'_> {
    /// Every edit that may help, the general ones first. Two of them may give the same text.
    pub fn candidates(&self) -> Vec<FixCandidate> {
        let mut all = Vec::new();
        all.extend(self.use_runs());
        if self.rule.events.iter().any(|kind| kind.is_stop()) {
            all.extend(self.skip_idle_turns());
            all.extend(self.require_a_changed_file());
            all.extend(self.allow_questions());
        }
        if self.has_suspect(SuspectKind::Loop) {
            all.extend(self.limit_blocks());
        }
        if self.has_suspect(SuspectKind::Noise) {
            all.extend(self.say_it_once());
        }
        if self.has_suspect(SuspectKind::Negated) {
            all.extend(self.allow_negated_prompts());
        }

        let groups = groups::groups(self.rule, self.recordings, self.results);
        // What marks ask for goes first, since only so many candidates are tried.
        all.extend(self.allow_marked_folders(&groups));
        all.extend(self.catch_what_is_marked_missed());
        for group in self.doubtful_groups(&groups) {
            all.extend(self.allow_wrapper(&group.shape));
            all.extend(self.allow_telling_operand(&group.shape, &groups));
            all.extend(self.exempt_shape(&group.shape));
        }
        let mut known_texts = BTreeSet::new();
        all.retain(|candidate| known_texts.insert(candidate.text.clone()));
        all.truncate(MAX_GENERAL_CANDIDATES);
        all.extend(self.allow_what_is_marked_wrong(&groups));
        all.extend(self.narrow_glob(ConditionKey::Writes, &groups));
        all.extend(self.narrow_glob(ConditionKey::Reads, &groups));
        all
    }

    fn use_runs(&self) -> Option<FixCandidate> {
        Some(FixCandidate {
            title: "Match the command that runs, not the text: use `runs`".into(),
            text: self.text_with_runs()?,
            basis: FixBasis::Cause,
        })
    }

    fn skip_idle_turns(&self) -> Option<FixCandidate> {
        if self.rule.skip_idle {
            return None;
        }
        // Scripts and rules about the reply may have to ask for it. Any other gate skips idle
        // turns by default, and only has to lose its `false`.
        let edited = if self.rule.script().is_some() || self.rule.uses(ConditionKey::Reply) {
            edit::set(self.text, "skip_idle", &true.into())
        } else {
            edit::unset(self.text, "skip_idle")
        };
        candidate("Skip turns that made no tool call", edited)
    }

    fn require_a_changed_file(&self) -> Option<FixCandidate> {
        let changed_a_file = ConditionSet::any_write().seen_since("turn");
        let changed_none = ConditionSet::of(ConditionKey::Not, changed_a_file);
        let edited = add_unless(self.text, &changed_none);
        candidate("Only in turns that changed a file", edited)
    }

    fn allow_questions(&self) -> Option<FixCandidate> {
        let asks = ConditionSet::of(ConditionKey::Reply, question::PATTERNS);
        let text = add_unless(self.text, &asks).ok()?;
        // A `reply` condition changes the default of `skip_idle`, so its value is written out.
        let edited = edit::set(&text, "skip_idle", &self.rule.skip_idle.into());
        candidate("Let the agent stop to ask a question", edited)
    }

    fn limit_blocks(&self) -> Option<FixCandidate> {
        let edited = edit::set(self.text, "max_blocks", &3.into());
        candidate("Give up after 3 blocks", edited)
    }

    fn say_it_once(&self) -> Option<FixCandidate> {
        let edited = edit::set(self.text, "once", &"turn".into());
        candidate("Say it once in a turn", edited)
    }

    /// One edit for each of the rule's regexes on the prompt.
    fn allow_negated_prompts(&self) -> Vec<FixCandidate> {
        let patterns = self.rule.prompts.iter().flat_map(|watch| &watch.patterns);
        patterns
            .filter_map(|pattern| {
                let negated = format!("{NEGATION}({})", pattern.source);
                let forbids = ConditionSet::of(ConditionKey::Prompt, negated);
                let edited = add_unless(self.text, &forbids);
                candidate("Not when the prompt forbids it", edited)
            })
            .collect()
    }

    fn allow_wrapper(&self, shape: &ActShape) -> Option<FixCandidate> {
        let Some(ShapeSelector::Command { via, .. }) = &shape.selector else {
            return None;
        };
        let via = via.as_ref()?;
        let edited = self.excuse(&ConditionSet::of(ConditionKey::Via, via));
        candidate(format!("Allow it through `{via}`"), edited)
    }

    /// Excuses an operand such as `.`, whichever flags come with it.
    fn allow_telling_operand(&self, shape: &ActShape, groups: &[Group]) -> Option<FixCandidate> {
        let Some(ShapeSelector::Command { args, .. }) = &shape.selector else {
            return None;
        };
        let mut operand = args.as_deref()?;
        if operand.ends_with("/...") {
            operand = ANY_PACKAGE_TREE;
        }

        let mut conditions = ConditionSet::of(ConditionKey::Args, operand);
        // With a flag such as `-o` the same operand may mean something else.
        let mut shapes = groups.iter().map(|group| &group.shape);
        if shapes.any(|shape| shape.text.contains(" -o …")) {
            let writes_output = ConditionSet::of(ConditionKey::Args, "-o");
            conditions = conditions.and(ConditionKey::Not, writes_output);
        }
        candidate(format!("Allow it on `{operand}`"), self.excuse(&conditions))
    }

    /// Excuses every act of this shape.
    pub fn exempt_shape(&self, shape: &ActShape) -> Option<FixCandidate> {
        let edited = self.excuse(&shape.selector.as_ref()?.conditions());
        Some(candidate(format!("Exempt {}", shape.text), edited)?.based_on(FixBasis::Shape))
    }

    /// Excuses the folders in which several firings are marked wrong.
    fn allow_marked_folders(&self, groups: &[Group]) -> Option<FixCandidate> {
        let firings = groups
            .iter()
            .flat_map(|group| &group.members)
            .filter(|&&member| self.is_marked_wrong(member))
            .map(|at| self.recordings[at.recording].facts(at.step));
        let exception = OperandException::of_folders(self.rule, firings)?;

        let title = format!("Allow it in `{}`", exception.globs.join("`, `"));
        candidate(title, self.excuse(&exception.conditions()))
    }

    fn allow_what_is_marked_wrong(&self, groups: &[Group]) -> Option<FixCandidate> {
        let members = groups.iter().flat_map(|group| &group.members);
        self.allow_operands(members.filter(|&&member| self.is_marked_wrong(member)))
    }

    /// Excuses the very files or operands that these members of groups are about.
    pub fn allow_operands<'m>(
        &self,
        members: impl IntoIterator<Item = &'m StepRef>,
    ) -> Option<FixCandidate> {
        let firings = members
            .into_iter()
            .map(|at| self.recordings[at.recording].facts(at.step));
        let exception = OperandException::of(self.rule, firings)?;

        let title = format!("Allow it on `{}`", exception.globs.join("`, `"));
        Some(candidate(title, self.excuse(&exception.conditions()))?.based_on(FixBasis::Operands))
    }

    /// Puts the globs of the groups that nobody marked wrong in place of the condition's own.
    fn narrow_glob(&self, key: ConditionKey, groups: &[Group]) -> Option<FixCandidate> {
        if !self.rule.uses(key) {
            return None;
        }
        let globs: Vec<&String> = groups
            .iter()
            .filter(|group| !self.has_wrong_mark(group))
            .filter_map(|group| match &group.shape.selector {
                Some(ShapeSelector::File { key: own, glob }) if *own == key => Some(glob),
                _ => None,
            })
            .collect();
        if globs.is_empty() || globs.len() > MAX_NARROWED_GLOBS || globs.len() == groups.len() {
            return None;
        }

        let title = "Narrow the glob to the files that were not marked wrong";
        let edited = edit::set_when(self.text, Some(key.name()), key.name(), &json!(globs));
        Some(candidate(title, edited)?.based_on(FixBasis::Shape))
    }

    fn catch_what_is_marked_missed(&self) -> Vec<FixCandidate> {
        // A rule without `[when]` takes every call already, and a first one would narrow it.
        let has_marks = self.rule.tests.iter().any(|test| test.mark.is_some());
        if self.rule.when.is_empty() || !has_marks {
            return Vec::new();
        }

        let mut all = Vec::new();
        for (recording, result) in self.recordings.iter().zip(self.results) {
            for step in result.replay.asked_steps() {
                if result.replay.firing_at(step).is_none()
                    && marks::test_of(self.rule, recording.step(step).key)
                        .is_some_and(|test| test.expects_firing)
                {
                    all.extend(self.catch_event(&recording.facts(step)));
                }
            }
        }
        all
    }

    /// A narrow edit that catches the event's shape, and a wide one for its whole command.
    fn catch_event(&self, facts: &Facts) -> Vec<FixCandidate> {
        let Some(act) = facts.calls().next().map(acts::main_act) else {
            return Vec::new();
        };
        let focus = if self.rule.uses(ConditionKey::Writes) {
            ShapeFocus::File
        } else {
            ShapeFocus::Command
        };

        let mut all = Vec::new();
        let shape = ActShape::of(&act, facts, focus);
        if let Some(selector) = &shape.selector {
            all.extend(self.also_catch(&shape.text, &selector.conditions()));
        }
        if let Some((_, command)) = act.command
            && focus == ShapeFocus::Command
        {
            let name = acts::command_name(command);
            let conditions = ConditionSet::of(ConditionKey::Runs, &name);
            all.extend(self.also_catch(&format!("every `{name}`"), &conditions));
        }
        all
    }

    fn also_catch(&self, what: &str, conditions: &ConditionSet) -> Option<FixCandidate> {
        let edited = edit::add_table(self.text, RuleTable::When, &conditions.to_json());
        candidate(format!("Also catch {what}"), edited)
    }

    /// The rule's text with an `[unless]` about one act.
    fn excuse(&self, conditions: &ConditionSet) -> Result<String> {
        // Such an `[unless]` excuses nothing from a regex on the whole line, so that goes first.
        let with_runs = self.text_with_runs();
        add_unless(with_runs.as_deref().unwrap_or(self.text), conditions)
    }

    /// The rule's text with `runs` in place of its regexes on the command line, if they have
    /// plain commands in mind.
    fn text_with_runs(&self) -> Option<String> {
        let intended = phrases::intended(self.rule);
        if intended.is_empty() || !intended.iter().all(|runs| self.is_a_command(runs)) {
            return None;
        }
        let sources: Vec<&String> = intended.iter().map(|runs| &runs.source).collect();

        // An `input` that tests other fields too cannot be replaced as a whole.
        let has_lone_input = self.rule.own_conditions().iter().any(|condition| {
            let check = &condition.check;
            matches!(check, Check::Input(fields) if fields.len() == 1)
        });
        let old = if has_lone_input {
            ConditionKey::Input
        } else {
            ConditionKey::Command
        };
        let value = edit::one_or_all(&sources);
        edit::set_when(
            self.text,
            Some(old.name()),
            ConditionKey::Runs.name(),
            &value,
        )
        .ok()
    }

    /// Whether words from a regex are a command as they stand. `push main` lacks its program, and
    /// `git push main` the remote that `.*` stood for.
    fn is_a_command(&self, runs: &Runs) -> bool {
        let is_known = runs.program().is_some_and(is_known_program);
        (is_known && !self.leaves_out_an_operand(runs)) || self.has_fired_on(runs)
    }

    fn leaves_out_an_operand(&self, runs: &Runs) -> bool {
        let patterns = phrases::command_patterns(self.rule);
        let words: Vec<&str> = runs.source.split(' ').collect();
        (1..words.len()).any(|index| {
            let (start, rest) = words.split_at(index);
            let widened = format!("{} other {}", start.join(" "), rest.join(" "));
            // A match that ends before the added word is that of another, shorter phrase.
            let mut found = patterns.iter().filter_map(|pattern| pattern.find(&widened));
            !rest[0].starts_with('-') && found.any(|range| widened[range].contains(" other "))
        })
    }

    fn has_fired_on(&self, runs: &Runs) -> bool {
        self.recordings
            .iter()
            .zip(self.results)
            .any(|(recording, result)| {
                result.firings(recording).any(|(firing, _)| {
                    let facts = recording.facts(firing.step);
                    let home = &facts.event.context.home;
                    facts
                        .calls()
                        .filter_map(|call| call.line())
                        .flat_map(|line| &line.commands)
                        .any(|command| runs.matches(command, home))
                })
            })
    }

    /// The groups that are worth an exemption, those with a wrong mark first.
    fn doubtful_groups<'g>(&self, groups: &'g [Group]) -> Vec<&'g Group> {
        let mut marked = Vec::new();
        let mut others = Vec::new();
        for group in groups {
            if self.has_wrong_mark(group) {
                marked.push(group);
            } else if group.suspects > 0 {
                others.push(group);
            }
        }
        [marked, others].concat()
    }

    fn has_wrong_mark(&self, group: &Group) -> bool {
        let mut members = group.members.iter();
        members.any(|member| self.is_marked_wrong(*member))
    }

    fn is_marked_wrong(&self, at: StepRef) -> bool {
        let key = self.recordings[at.recording].step(at.step).key;
        marks::test_of(self.rule, key).is_some_and(|test| !test.expects_firing)
    }

    fn has_suspect(&self, kind: SuspectKind) -> bool {
        self.results
            .iter()
            .flat_map(|result| result.suspects.iter().flatten())
            .any(|suspect| suspect.kind == kind)
    }
}

fn add_unless(text: &str, conditions: &ConditionSet) -> Result<String> {
    edit::add_table(text, RuleTable::Unless, &conditions.to_json())
}
