//! Reads a rule again after an edit above its tests, of which there can be thousands.

use crate::rule::node::Node;
use crate::rule::{Problem, Rule};

/// A rule with the text that it was read from.
#[derive(Clone, Copy)]
pub struct EarlierReading<'a> {
    pub rule: &'a Rule,
    pub text: &'a str,
}

impl Rule {
    /// Gives what `parse` gives, but takes over the tests that the edit has left alone.
    pub fn parse_edited(id: &str, text: &str, earlier: EarlierReading) -> Result<Self, Problem> {
        with_earlier_tests(id, text, earlier).unwrap_or_else(|| Self::parse(id, text))
    }
}

/// `None` if only the whole text can tell.
fn with_earlier_tests(
    id: &str,
    text: &str,
    earlier: EarlierReading,
) -> Option<Result<Rule, Problem>> {
    let [first, second, ..] = &earlier.rule.tests[..] else {
        return None;
    };
    let old_start = earlier.rule.only_tests_from?;
    let start = text.strip_suffix(&earlier.text[old_start..])?.len();

    // The first test is read too. It shows whether the edit has opened a string or a list.
    let end = start + second.span.start - first.span.start;
    match Rule::parse(id, &text[..end]) {
        Ok(mut rule) if rule.only_tests_from == Some(start) => {
            rule.tests.clone_from(&earlier.rule.tests);
            for test in &mut rule.tests {
                let span = &test.span;
                test.span = span.start - old_start + start..span.end - old_start + start;
            }
            Some(Ok(rule))
        }
        Err(problem) if problem.span.end < start => Some(Err(problem)),
        _ => None,
    }
}

/// Where the first `[[test]]` stands, if nothing but tests follows it.
pub fn start_of_closing_tests(file: &Node, text: &str) -> Option<usize> {
    let start = file.items_under("test").first()?.span.start;
    let mut others = file.entries().ok()?.iter();
    let is_closing = others.all(|entry| entry.key == "test" || entry.node.end() <= start);
    (is_closing && text[start..].starts_with("[[")).then_some(start)
}

#[cfg(test)]
mod tests {
    use super::*;

    const HEAD: &str = "on = 'PreToolUse'\naction = 'block'\nmessage = 'No.'\n[when]\nruns = 'a'\n";
    const TESTS: &str = "\
        [[test]]\ncommand = 'a'\nexpect = 'fire'\n\n\
        [[test]]\ncommand = '''b\n[[test]]'''\nexpect = 'pass'\n[[test.after]]\nreply = \"'''\"\n\
        [[test]]\ncommand = \"\"\"c\"\"\"\nexpect = 'pass'\n";
    const TYPED: [&str; 12] = [
        "x",
        "é",
        "\n",
        "#",
        "'",
        "'''",
        "\"\"\"",
        "why = '''",
        "a = [",
        "a = {",
        "test = []\n",
        "[[test]]\nexpect = 'pass'\n",
    ];

    fn describe(read: Result<Rule, Problem>) -> String {
        let rule = match read {
            Ok(rule) => rule,
            Err(problem) => return format!("{:?} {}", problem.span, problem.sentence()),
        };
        let tests = rule.tests.iter().map(|test| (&test.span, test.title()));
        let tests: Vec<_> = tests.collect();
        format!("{} {:?} {tests:?}", rule.definition, rule.only_tests_from)
    }

    /// Checks every small edit of the text, and gives the number of those that took the shortcut.
    fn check(text: &str) -> usize {
        let rule = &Rule::parse("rule", text).unwrap();
        let earlier = EarlierReading { rule, text };
        let mut shortcuts = 0;
        for at in 0..text.len() {
            let (before, after) = text.split_at(at);
            let mut edits = TYPED.map(|typed| [before, typed, after].concat()).to_vec();
            edits.push([before, &after[1..]].concat());
            for edited in edits {
                let quick = describe(Rule::parse_edited("rule", &edited, earlier));
                assert_eq!(quick, describe(Rule::parse("rule", &edited)), "{edited}");
                shortcuts += usize::from(with_earlier_tests("rule", &edited, earlier).is_some());
            }
        }
        shortcuts
    }

    #[test]
    fn an_edited_rule_is_read_as_a_new_one_is() {
        assert!(check(&format!("{HEAD}{TESTS}")) > HEAD.len() * TYPED.len() / 2);
    }

    #[test]
    fn tests_are_read_again_if_more_of_the_rule_follows_them() {
        for end in ["[unless]\nargs = 'b'", "[[when.not]]\nargs = 'b'"] {
            assert_eq!(check(&format!("{HEAD}{TESTS}{end}")), 0);
        }
    }
}
