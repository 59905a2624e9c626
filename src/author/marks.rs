//! Marks: a person's word on a firing or a pass, kept as a test in the rule's file.

use anyhow::{Result, bail};
use serde_json::Value;

use super::short_form::{CommandTrimmer, Expectation, ShortForm, short_forms, with_one_line};
use crate::replay::check::{self, Conduct, TestResult, TestVerdict};
use crate::replay::files::FileFindings;
use crate::replay::{NoVerdict, Recording, Replay, ScriptPolicy};
use crate::rule::{Mark, Rule, Test, Unknown, edit};

/// How a rule stands with its marks.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Score {
    /// The marks whose tests were run.
    pub marks: usize,
    /// The marks that the rule agrees with.
    pub met: usize,
    /// The marked events that it fires on.
    pub fired: usize,
    /// The marked events that it fires on, and should.
    pub right: usize,
}

impl Score {
    /// `results` has one entry for each of the rule's tests.
    pub fn of(rule: &Rule, results: &[TestResult]) -> Self {
        let mut score = Self::default();
        for (test, result) in rule.tests.iter().zip(results) {
            if test.mark.is_none() || result.has_passed().is_none() {
                continue;
            }
            let is_met = *result == TestResult::Passed;
            // A test that fails got the opposite of what it expects.
            let fires = is_met == test.expects_firing;

            score.marks += 1;
            score.met += usize::from(is_met);
            score.fired += usize::from(fires);
            score.right += usize::from(fires && is_met);
        }
        score
    }
}

/// A step's key, as the `id` of a test spells it.
pub fn id(key: u64) -> String {
    format!("{key:016x}")
}

/// The rule's test for the step with this key, if the step has been marked.
pub fn test_of(rule: &Rule, key: u64) -> Option<&Test> {
    rule.tests
        .iter()
        .find(|test| test.mark.is_some_and(|mark| mark.key == key))
}

/// A change to the mark on one step, which fits whatever text the rule has by then.
pub struct MarkEdit {
    pub mark: Option<Mark>,
    key: u64,
    /// `None` removes the mark.
    test: Option<Value>,
}

impl MarkEdit {
    pub fn apply(&self, text: &str) -> Result<String> {
        match &self.test {
            Some(test) => edit::set_mark(text, self.key, test),
            None => edit::remove_mark(text, self.key),
        }
    }
}

/// An event that a rule was asked about, which a person can mark.
#[derive(Clone, Copy)]
pub struct MarkableEvent<'a> {
    pub rule: &'a Rule,
    pub recording: &'a Recording,
    /// The rule's replay on that recording.
    pub replay: &'a Replay,
    pub step: u32,
    /// Lets the rule's script run on the test.
    pub policy: &'a ScriptPolicy,
}

impl MarkableEvent<'_> {
    pub fn conduct(&self) -> Conduct {
        Conduct::at(self.step, self.replay, self.rule)
    }

    /// The mark which says that the rule gets the event wrong.
    pub fn objection(&self) -> Mark {
        if self.conduct().acts() {
            Mark::Wrong
        } else {
            Mark::Missed
        }
    }

    /// The rule's text with the event's mark replaced, or with `None` removed.
    pub fn apply(&self, text: &str, mark: Option<Mark>) -> Result<String> {
        self.edit(mark)?.apply(text)
    }

    /// Works out the mark's test, which runs the rule's script if it has one.
    pub fn edit(&self, mark: Option<Mark>) -> Result<MarkEdit> {
        let key = self.recording.step(self.step).key;
        let Some(mark) = mark else {
            return Ok(MarkEdit {
                mark,
                key,
                test: None,
            });
        };

        let expect = self.expectation(mark)?;
        let form = self.faithful_form(mark)?;
        let test = Some(form.to_marked_test(expect, mark, &id(key)));
        Ok(MarkEdit {
            mark: Some(mark),
            key,
            test,
        })
    }

    /// What the mark's test expects. The mark must fit what the rule does.
    fn expectation(&self, mark: Mark) -> Result<Expectation> {
        let id = &self.rule.id;
        if let Some(
            why @ (NoVerdict::NotRun
            | NoVerdict::NotEnforced
            | NoVerdict::Unknown(Unknown::NotRebuilt)),
        ) = self.replay.undecided_at(self.step)
        {
            bail!("{id} has no verdict there to mark: {}", why.reason());
        }

        match (mark, self.conduct()) {
            (Mark::Right, Conduct::Fires) | (Mark::Missed, Conduct::Passes) => {
                Ok(Expectation::Fire)
            }
            (Mark::Right, Conduct::Approves) => Ok(Expectation::Allow),
            (Mark::Right, Conduct::Passes) | (Mark::Wrong, Conduct::Fires | Conduct::Approves) => {
                Ok(Expectation::Pass)
            }
            (Mark::Wrong, Conduct::Passes) => {
                bail!("{id} passes there; a pass can be marked missed")
            }
            (Mark::Missed, Conduct::Fires) => {
                bail!("{id} fires there; a firing can be marked wrong")
            }
            (Mark::Missed, Conduct::Approves) => {
                bail!("{id} approves there; an approval can be marked wrong")
            }
        }
    }

    /// The least of the event on which the rule does what it did in the recording.
    fn faithful_form(&self, mark: Mark) -> Result<ShortForm> {
        let mut forms = self.candidate_forms().into_iter();
        let Some(mut form) = forms.find(|form| self.is_faithful(form)) else {
            if self.rests_on_file() {
                bail!(
                    "nothing was marked: what {} does here depends on more of a file than the one \
                     line that a mark may copy; write a [[test]] with `files`",
                    self.rule.id
                );
            }
            bail!(
                "nothing was marked: as a test, this event gets another verdict from {}, which \
                 depends on a secret, a personal path or something else that a test leaves out; \
                 write a [[test]] with made-up values",
                self.rule.id
            );
        };

        let trimmer = CommandTrimmer {
            rule: self.rule,
            wrappers: &self.recording.session_facts.project.wrappers,
            mark,
            verdict: check::verdict_at(self.step, self.replay),
            is_faithful: &|form| self.is_faithful(form),
        };
        trimmer.trim(&mut form);
        Ok(form)
    }

    fn candidate_forms(&self) -> Vec<ShortForm> {
        let plain = short_forms(self.rule, self.recording, self.step);
        if self.rule.script().is_none() {
            return plain;
        }
        let mut forms = with_one_line(&plain[0], self.recording, self.step, self.findings());
        // Without `files`, such a test would rest on today's file, and change along with it.
        if forms.is_empty() || !self.rests_on_file() {
            forms.extend(plain);
        }
        forms
    }

    fn findings(&self) -> Option<&FileFindings> {
        self.replay.run_at(self.step)?.findings.as_deref()
    }

    fn rests_on_file(&self) -> bool {
        self.rule.run.as_ref().is_some_and(|run| run.takes_path())
            || (self.findings())
                .is_some_and(|found| !found.diff.is_empty() || !found.complaints.is_empty())
    }

    /// One line by itself can fail a linter for another reason, such as its syntax.
    fn has_same_complaint(&self, in_test: Option<&FileFindings>) -> bool {
        let recorded = self.findings().map_or(&[][..], |found| &found.complaints);
        let mut repeated = in_test.iter().flat_map(|found| &found.complaints);
        recorded.is_empty()
            || repeated.any(|one| recorded.iter().any(|other| other.message == one.message))
    }

    fn is_faithful(&self, form: &ShortForm) -> bool {
        let Ok(test) = Test::from_json(&form.to_test(Expectation::Fire)) else {
            return false;
        };
        let wrappers = &self.recording.session_facts.project.wrappers;
        let firing = match check::test_verdict(self.rule, &test, wrappers, self.policy) {
            TestVerdict::Given(firing) => firing,
            TestVerdict::RanQuietly => None,
            TestVerdict::ScriptNotRun | TestVerdict::ProgramMissing => return false,
        };

        let firing = firing.as_ref();
        firing.map(|firing| firing.verdict) == check::verdict_at(self.step, self.replay)
            && self.has_same_complaint(firing.and_then(|firing| firing.findings.as_deref()))
    }
}
