//! Marks: a person's word on a firing or a pass, kept as a test in the rule's file.

use anyhow::Result;

use super::short_form::{Expectation, short_form};
use crate::replay::Recording;
use crate::replay::check::TestResult;
use crate::rule::edit::RuleTable;
use crate::rule::{Mark, Rule, Test, edit};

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
            if test.mark.is_none() || *result == TestResult::Skipped {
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

/// The rule's text with the step's mark replaced, or with `None` removed. `now` is what the rule
/// does there, which is what a right mark goes on to expect.
pub fn apply(
    text: &str,
    rule: &Rule,
    recording: &Recording,
    step: u32,
    mark: Option<Mark>,
    now: Expectation,
) -> Result<String> {
    let id = id(recording.step(step).key);
    let unmarked = edit::remove_mark(text, &id)?;
    let Some(mark) = mark else {
        return Ok(unmarked);
    };

    let expect = match mark {
        Mark::Missed => Expectation::Fire,
        Mark::Right => now,
        Mark::Wrong => Expectation::Pass,
    };
    let test = short_form(rule, recording, step).to_marked_test(expect, mark, &id);
    edit::add_table(&unmarked, RuleTable::Test, &test)
}
