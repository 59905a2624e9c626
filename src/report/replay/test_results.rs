//! How a rule stands with its tests and marks.
//!
//! A test *succeeds* if the rule does what the test expects, which is either to fire or to let the
//! event through. The texts for users say "pass" both for a test that succeeds ("tests 4/5 pass")
//! and for a rule that does not fire ("should pass, but fires").
//!
//! A *mark* is a test made from a recorded event that a person has judged. It is *met* if that test
//! succeeds.

use crate::author::marks::Score;
use crate::base::alike::AlikeNotes;
use crate::base::{files, words};
use crate::replay::check::TestResult;
use crate::report::{Line, Role};
use crate::rule::{Rule, Test};
use crate::styled;

/// `tests 4/5 pass  marks 2/3 met, 50% right`, from the result of each of the rule's tests.
///
/// The percentage is of the marked events that the rule fires on: the share on which it should. It
/// is left out if the rule fires on none of them.
pub fn tests(rule: &Rule, results: &[TestResult]) -> Line {
    let mut line = success_count(results);

    let score = Score::of(rule, results);
    if score.marks > 0 {
        let role = if score.met == score.marks {
            Role::Good
        } else {
            Role::Wrong
        };
        line.add(role, format!("  marks {}/{} met", score.met, score.marks));
    }
    if let Some(percent_right) = (100 * score.right).checked_div(score.fired) {
        line.add(Role::Muted, format!(", {percent_right}% right"));
    }
    line
}

/// How many of the tests succeeded, or how many were not run if any were not.
fn success_count(results: &[TestResult]) -> Line {
    let all = results.len();
    let skipped = number_of(TestResult::Skipped, results);
    let unrunnable = number_of(TestResult::ProgramMissing, results);
    let succeeded = number_of(TestResult::Passed, results);

    if all == 0 {
        styled!(Muted => "no tests")
    } else if skipped > 0 {
        styled!(Warn => format!("tests {skipped}/{all} not run"))
    } else if unrunnable > 0 && succeeded + unrunnable == all {
        styled!(Warn => format!("tests {unrunnable}/{all} skipped: the program is missing"))
    } else {
        let role = if succeeded == all {
            Role::Good
        } else {
            Role::Bad
        };
        styled!(role => format!("tests {succeeded}/{all} pass"))
    }
}

fn number_of(wanted: TestResult, results: &[TestResult]) -> usize {
    results.iter().filter(|result| **result == wanted).count()
}

/// A line for each test that fails. `file` and `text` are the name and the content of the rule's
/// file.
pub fn test_failures(rule: &Rule, results: &[TestResult], file: &str, text: &str) -> Vec<Line> {
    let tests = rule.tests.iter().zip(results);
    tests
        .filter(|(_, result)| **result == TestResult::Failed)
        .map(|(test, _)| failure(test, file, text))
        .collect()
}

/// The warnings about some rules and their tests.
#[derive(Default)]
pub struct RuleWarnings(AlikeNotes);

impl RuleWarnings {
    /// `file` and `text` are the name and the content of the rule's file.
    pub fn add(&mut self, rule: &Rule, file: &str, text: &str) {
        for test in rule.tests.iter().filter(|test| test.has_malformed_id) {
            let line = files::position(text, test.span.start).line;
            let sentence = "this `id` is not hexadecimal, so the test marks no event";
            self.0.add(format!("{file}:{line}"), sentence);
        }

        // If all tests expect the same, a rule that always fires, or never does, satisfies them.
        if rule.tests.is_empty() {
            self.0.add(&rule.id, "there is no test");
        } else if !rule.tests.iter().any(|test| test.expects_firing) {
            self.0
                .add(&rule.id, "there is no test that expects it to fire");
        } else if rule.tests.iter().all(|test| test.expects_firing) {
            self.0
                .add(&rule.id, "there is no test that expects it to pass");
        }

        for problem in &rule.warnings {
            let files::TextPosition { line, column } = files::position(text, problem.span.start);
            self.0
                .add(format!("{file}:{line}:{column}"), problem.sentence());
        }
    }

    /// One for each kind of warning.
    pub fn lines(&self) -> Vec<Line> {
        let groups = self.0.groups().iter();
        groups
            .map(|group| styled!(Warn => "warning: ", Plain => group.line()))
            .collect()
    }
}

fn failure(test: &Test, file: &str, text: &str) -> Line {
    let line = files::position(text, test.span.start).line;
    let what = match test.expected_verdict {
        Some(verdict) => format!("should give `{}`, but does not", verdict.name()),
        None if test.expects_firing => "should fire, but passes".into(),
        None => "should pass, but fires".into(),
    };
    styled!(
        Bad => "  ✗ ",
        Muted => format!("{file}:{line}: "),
        Plain => format!("{what}: {}", words::brief(&test.title(), 70)),
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use TestResult::{Failed, Passed, Skipped};

    #[track_caller]
    fn check(results: &[TestResult], role: Role, text: &str) {
        assert_eq!(success_count(results), styled!(role => text));
    }

    #[test]
    fn tests_are_good_only_if_all_ran_and_succeeded() {
        check(&[], Role::Muted, "no tests");
        check(&[Passed, Passed], Role::Good, "tests 2/2 pass");
        check(&[Passed, Failed], Role::Bad, "tests 1/2 pass");
        check(&[Passed, Skipped], Role::Warn, "tests 1/2 not run");
    }
}
