//! What the editor's help and the manual say of a key, beside its meaning.

use super::{CONDITION, Key, SEEN, Shape, TEST, since_words};

/// The events that most rules are on. Completion offers all of them.
const COMMON_EVENTS: &str = "PreToolUse, PostToolUse, UserPromptSubmit, Stop, SessionStart";

impl Key {
    /// A line that could stand in the key's table.
    pub fn example(&self) -> String {
        format!("{} = {}", self.name, self.sample)
    }

    /// What it takes, in words.
    pub fn values(&self) -> String {
        match self.shape {
            Shape::Text => "a string".into(),
            Shape::Texts => "a string, or a list".into(),
            Shape::Commands => "a program and words, with `|` between spellings, or a list".into(),
            Shape::Globs => "a glob, or a list".into(),
            Shape::Paths => "a glob as in .gitignore, or a list".into(),
            Shape::Regexes => "a regex, or a list".into(),
            Shape::Matchers => "names with `|` between them, a regex, or a list".into(),
            Shape::Modes => "a mode such as default, plan or bypassPermissions, or a list".into(),
            Shape::Flag => "true or false".into(),
            Shape::Count => "a whole number above 0".into(),
            Shape::Word(words) => words.join(", "),
            Shape::Events => format!("{COMMON_EVENTS} or another event, or a list"),
            Shape::Conditions | Shape::Seen => "a table of conditions, or a list".into(),
            Shape::Since => {
                format!(
                    "{}, a table of conditions, or a list",
                    since_words().join(", ")
                )
            }
            Shape::Steps => "a table with the keys of a test, or a list".into(),
            Shape::Table => "a table".into(),
        }
    }

    /// The keys that can stand inside its value.
    pub fn inner_tables(&self) -> &'static [&'static [Key]] {
        match self.shape {
            Shape::Conditions | Shape::Since => &[CONDITION],
            Shape::Seen => &[SEEN, CONDITION],
            Shape::Steps => &[TEST],
            _ => &[],
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rule::Rule;
    use crate::rule::keys::RULE;

    /// No one rule can have every key, so an example has to fit one of these.
    const RULES: [&str; 6] = [
        "on = 'PreToolUse'\naction = 'block'\nmessage = 'm'",
        "on = 'PreToolUse'\naction = 'rewrite'\ntool = 'Bash'",
        "on = 'PreToolUse'\nscript = 'check.sh'",
        "on = 'PostToolUseFailure'\naction = 'remind'\nmessage = 'm'",
        "on = 'Stop'\naction = 'block'\nmessage = 'm'",
        "on = 'SessionStart'\naction = 'remind'\nmessage = 'm'",
    ];

    /// Puts each example in place of the key's own line, at the end of one of the `tails`.
    #[track_caller]
    fn check(keys: &[Key], tails: &[&str]) {
        for key in keys {
            let own_line = format!("{} =", key.name);
            let mut results = Vec::new();
            for rule in RULES {
                for tail in tails {
                    let text = format!("{rule}\n{tail}");
                    let mut lines: Vec<&str> = text.lines().collect();
                    lines.retain(|line| !line.starts_with(&own_line));
                    let text = format!("{}\n{}", lines.join("\n"), key.example());
                    results.push(Rule::parse("r", &text).err());
                }
            }
            assert!(results.contains(&None), "{}: {results:?}", key.name);
        }
    }

    #[test]
    fn every_example_parses() {
        check(RULE, &[""]);
        check(CONDITION, &["[when]"]);
        check(SEEN, &["[when.seen]\nwrites = 'a'"]);
        check(
            TEST,
            &[
                "[[test]]\nexpect = 'fire'",
                "[[test]]\nexpect = 'fire'\ncommand = 'ls'",
                "[[test]]\nexpect = 'fire'\ntool = 'Write'\ninput = { file_path = 'a' }",
            ],
        );
    }
}
