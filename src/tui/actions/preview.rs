//! A file's text as an overlay shows it.

use crate::report::{Line, Role};
use crate::styled;

/// A rule file up to its first test, which is as much as it takes to recognise the rule.
pub fn rule(text: &str) -> Vec<Line> {
    let before_tests = text.split("\n[[test]]").next().unwrap_or_default();
    before_tests
        .lines()
        .map(|line| {
            let role = if line.starts_with('#') {
                Role::Comment
            } else {
                Role::Plain
            };
            styled!(role => line)
        })
        .collect()
}

/// A file that is about to be written.
pub fn added(text: &str) -> Vec<Line> {
    text.lines()
        .map(|line| styled!(Added => "+ ", Added => line))
        .collect()
}

/// A file that is about to be deleted.
pub fn removed(text: &str) -> Vec<Line> {
    text.lines()
        .map(|line| styled!(Removed => "- ", Removed => line))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rule_is_shown_without_its_tests() {
        assert_eq!(
            rule("# Why.\naction = \"block\"\n[[test]]\nexpect = \"fire\"\n"),
            [
                styled!(Comment => "# Why."),
                styled!(Plain => "action = \"block\"")
            ]
        );
    }
}
