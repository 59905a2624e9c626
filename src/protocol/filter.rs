//! The `if` of a handler, such as `Bash(git push *)`, with the blind spots that Claude Code's own has.

use super::Event;
use super::tool::current_name;
use crate::base::{glob, path};
use crate::shell;

/// A permission rule that decides whether a handler starts.
#[derive(Clone, Debug)]
pub struct IfFilter(pub String);

impl IfFilter {
    /// The tool and the pattern in its brackets; `None` if it is malformed, and so never holds.
    pub fn parts(&self) -> Option<(&str, Option<&str>)> {
        match self.0.split_once('(') {
            Some((tool, rest)) => Some((tool, Some(rest.strip_suffix(')')?))),
            None => Some((&self.0, None)),
        }
    }

    pub fn holds(&self, event: &Event, root: &str) -> bool {
        if self.0.is_empty() {
            return true;
        }
        let (Some(call), Some((tool, pattern))) = (event.call(), self.parts()) else {
            return false;
        };
        if current_name(tool) != call.tool {
            return false;
        }
        let Some(pattern) = pattern.filter(|pattern| !matches!(*pattern, "" | "*")) else {
            return true;
        };
        let input = call.input();
        match (
            input["command"].as_str(),
            input["file_path"]
                .as_str()
                .or(input["notebook_path"].as_str()),
        ) {
            (Some(command), _) => command_matches(pattern, command),
            (_, Some(file)) => file_matches(pattern, &path::normal(file), root, &call.context.home),
            // How other tools' patterns work was not observed, and running the hook is the safer guess.
            _ => true,
        }
    }
}

fn command_matches(pattern: &str, command: &str) -> bool {
    let line = shell::analyse(command, &shell::Env::default());
    let pattern = pattern
        .strip_suffix(":*")
        .map_or(pattern.to_owned(), |prefix| format!("{prefix} *"));
    let names_only_a_program =
        pattern.trim_end_matches(['*', ' ']).split(' ').count() == 1 && pattern.ends_with('*');
    // Claude Code runs the hook whenever it cannot tell what the line does.
    if !line.unparsed.is_empty()
        || line.is_dynamic
        || (line.has_substitution && !names_only_a_program)
    {
        return true;
    }
    let wildcard = glob::escape(&pattern).replace("\\*", "*");
    line.commands
        .iter()
        .filter(|command| !command.is_from_text)
        .any(|command| {
            let words: Vec<&str> = command
                .words
                .iter()
                .filter(|word| !word.is_unknown)
                .map(|word| word.text.as_str())
                .collect();
            let text = words.join(" ");
            glob::matches(&wildcard, &text) || pattern.strip_suffix(" *") == Some(&text)
        })
}

fn file_matches(pattern: &str, file: &str, root: &str, home: &str) -> bool {
    let (base, rest) = match (pattern.strip_prefix("//"), pattern.strip_prefix("~/")) {
        (Some(rest), _) => ("/", rest.to_owned()),
        (_, Some(rest)) => (home, rest.to_owned()),
        _ if pattern.contains('/') => (
            root,
            pattern
                .trim_start_matches("./")
                .trim_start_matches('/')
                .to_owned(),
        ),
        _ => (root, format!("**/{pattern}")),
    };
    let matches = |pattern: &str, file: &str| {
        let (pattern, file): (Vec<_>, Vec<_>) =
            (pattern.split('/').collect(), file.split('/').collect());
        glob::matches_parts(&pattern, &file, |_, pattern, part| {
            glob::matches(pattern, part)
        })
    };
    match path::below(file, base) {
        Some(inside) => matches(&rest.to_lowercase(), &inside.to_lowercase()),
        // Outside the project an unanchored pattern still matches, but there the case counts.
        None => rest.starts_with("**/") && matches(&rest, file),
    }
}
