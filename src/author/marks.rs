//! Marks: a person's word on a firing or a pass, kept as a test in the rule's file.

use anyhow::Result;
use serde_json::json;

use super::short_form::short_form;
use crate::replay::Recording;
use crate::replay::check::TestResult;
use crate::rule::{Mark, Rule, Test, edit};

/// How a rule stands with its marks.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Score {
    pub marks: usize,
    pub met: usize,
    /// The marked events that it fires on, and how many of them it should.
    pub fired: usize,
    pub right: usize,
}

impl Score {
    pub fn of(rule: &Rule, results: &[TestResult]) -> Self {
        let mut score = Self::default();
        for (test, result) in rule
            .tests
            .iter()
            .zip(results)
            .filter(|(test, result)| test.mark.is_some() && **result != TestResult::Skipped)
        {
            let met = *result == TestResult::Passed;
            score.marks += 1;
            score.met += usize::from(met);
            score.fired += usize::from(met == test.expects_firing);
            score.right += usize::from(met && test.expects_firing);
        }
        score
    }
}

pub fn id(key: u64) -> String {
    format!("{key:016x}")
}

/// The rule's test for a step, if it has been marked.
pub fn test_of(rule: &Rule, key: u64) -> Option<&Test> {
    rule.tests
        .iter()
        .find(|test| test.mark.is_some_and(|(_, marked)| marked == key))
}

/// The rule's text with the step's mark replaced. `fires` is what the rule does there now.
pub fn apply(
    text: &str,
    rule: &Rule,
    recording: &Recording,
    step: u32,
    mark: Option<Mark>,
    fires: bool,
) -> Result<String> {
    let id = id(recording.step(step).key);
    let text = edit::remove_mark(text, &id)?;
    let Some(mark) = mark else { return Ok(text) };
    let should_fire = mark == Mark::Missed || (mark == Mark::Right && fires);
    let mut test = json!({ "expect": if should_fire { "fire" } else { "pass" }, "mark": mark.name(), "id": id });
    test.as_object_mut()
        .into_iter()
        .zip(short_form(rule, recording, step).as_object())
        .for_each(|(test, form)| test.extend(form.clone()));
    edit::add_table(&text, "test", &test)
}
