//! How a rule stands with its tests and marks.

use crate::author::marks::Score;
use crate::base::{files, words};
use crate::replay::check::TestResult;
use crate::report::{Line, Role};
use crate::rule::{Rule, Test};
use crate::styled;

/// `tests 4/5 pass  marks 2/3 met, 50% right`, from the result of each of the rule's tests.
pub fn tests(rule: &Rule, results: &[TestResult]) -> Line {
    let mut line = passing(results);

    let score = Score::of(rule, results);
    if score.marks > 0 {
        let role = if score.met == score.marks {
            Role::Good
        } else {
            Role::Wrong
        };
        line.add(role, format!("  marks {}/{} met", score.met, score.marks));
    }
    if let Some(percent) = (100 * score.right).checked_div(score.fired) {
        line.add(Role::Muted, format!(", {percent}% right"));
    }
    line
}

fn passing(results: &[TestResult]) -> Line {
    let all = results.len();
    let skipped = number_of(TestResult::Skipped, results);
    let passed = number_of(TestResult::Passed, results);

    if all == 0 {
        styled!(Muted => "no tests")
    } else if skipped > 0 {
        styled!(Warn => format!("tests {skipped}/{all} not run"))
    } else {
        let role = if passed == all { Role::Good } else { Role::Bad };
        styled!(role => format!("tests {passed}/{all} pass"))
    }
}

fn number_of(wanted: TestResult, results: &[TestResult]) -> usize {
    results.iter().filter(|result| **result == wanted).count()
}

/// A line for each test that fails, for an expectation that no test has, and for each warning
/// about the rule. `file` and `text` are the name and the content of the rule's file.
pub fn test_troubles(rule: &Rule, results: &[TestResult], file: &str, text: &str) -> Vec<Line> {
    let mut lines = Vec::new();
    for (test, result) in rule.tests.iter().zip(results) {
        if *result == TestResult::Failed {
            lines.push(failure(test, file, text));
        }
    }

    // Tests of one direction alone are also passed by a rule that always, or never, fires.
    let id = &rule.id;
    if !rule.tests.iter().any(|test| test.expects_firing) {
        lines.push(warning(format!("{id} has no test that expects it to fire")));
    }
    if rule.tests.iter().all(|test| test.expects_firing) {
        lines.push(warning(format!("{id} has no test that expects it to pass")));
    }

    for problem in &rule.warnings {
        lines.push(warning(problem.located(file, text)));
    }
    lines
}

fn failure(test: &Test, file: &str, text: &str) -> Line {
    let line = files::position(text, test.span.start).line;
    let what = if test.expects_firing {
        "should fire, but passes"
    } else {
        "should pass, but fires"
    };
    styled!(
        Bad => "  ✗ ",
        Muted => format!("{file}:{line}: "),
        Plain => format!("{what}: {}", words::brief(&test.title(), 70)),
    )
}

fn warning(text: String) -> Line {
    styled!(Warn => "  warning: ", Plain => text)
}

#[cfg(test)]
mod tests {
    use super::*;
    use TestResult::{Failed, Passed, Skipped};

    #[track_caller]
    fn check(results: &[TestResult], role: Role, text: &str) {
        assert_eq!(passing(results), styled!(role => text));
    }

    #[test]
    fn tests_are_good_only_if_all_ran_and_passed() {
        check(&[], Role::Muted, "no tests");
        check(&[Passed, Passed], Role::Good, "tests 2/2 pass");
        check(&[Passed, Failed], Role::Bad, "tests 1/2 pass");
        check(&[Passed, Skipped], Role::Warn, "tests 1/2 not run");
    }
}
