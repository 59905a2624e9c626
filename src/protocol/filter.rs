//! The `if` of a handler, such as `Bash(git push *)`, with the blind spots of Claude Code's own.

use super::Event;
use super::tool::current_name;
use crate::base::{glob, path};
use crate::shell::{self, Command};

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

    /// Whether Claude Code starts the handler. `root` is the project's folder.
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
        let pattern = match pattern {
            None | Some("" | "*") => return true,
            Some(pattern) => pattern,
        };

        let input = call.input();
        let file = input["file_path"].as_str();
        if let Some(command) = input["command"].as_str() {
            command_matches(pattern, command)
        } else if let Some(file) = file.or(input["notebook_path"].as_str()) {
            file_matches(pattern, &path::normal(file), root, &call.context.home)
        } else {
            // How other tools' patterns work was not observed, and running is the safer guess.
            true
        }
    }
}

fn command_matches(pattern: &str, command: &str) -> bool {
    // `git:*` is the older spelling of `git *`.
    let pattern = match pattern.strip_suffix(":*") {
        Some(prefix) => format!("{prefix} *"),
        None => pattern.to_owned(),
    };
    let line = shell::analyse(command, &shell::Env::default());

    // Claude Code runs the hook whenever it cannot tell what the line does.
    let names_only_a_program =
        pattern.ends_with('*') && !pattern.trim_end_matches(['*', ' ']).contains(' ');
    if !line.unparsed.is_empty()
        || line.is_dynamic
        || (line.has_substitution && !names_only_a_program)
    {
        return true;
    }

    // Only `*` is a wildcard here.
    let wildcard = glob::escape(&pattern).replace("\\*", "*");
    // It does not look into `bash -c` or `eval`.
    let visible = line.commands.iter().filter(|command| !command.is_from_text);
    visible
        .map(known_words)
        .any(|text| glob::matches(&wildcard, &text) || pattern.strip_suffix(" *") == Some(&text))
}

fn known_words(command: &Command) -> String {
    let known = command.words.iter().filter(|word| !word.is_unknown);
    let words: Vec<&str> = known.map(|word| word.text.as_str()).collect();
    words.join(" ")
}

fn file_matches(pattern: &str, file: &str, root: &str, home: &str) -> bool {
    let (base, rest) = anchor(pattern, root, home);
    match path::below(file, base) {
        Some(inside) => parts_match(&rest.to_lowercase(), &inside.to_lowercase()),
        // Outside the project an unanchored pattern still matches, but there the case counts.
        None => rest.starts_with("**/") && parts_match(&rest, file),
    }
}

/// The folder at which a pattern starts, and the pattern from there.
fn anchor<'a>(pattern: &str, root: &'a str, home: &'a str) -> (&'a str, String) {
    if let Some(rest) = pattern.strip_prefix("//") {
        ("/", rest.into())
    } else if let Some(rest) = pattern.strip_prefix("~/") {
        (home, rest.into())
    } else if pattern.contains('/') {
        let rest = pattern.trim_start_matches("./").trim_start_matches('/');
        (root, rest.into())
    } else {
        (root, format!("**/{pattern}"))
    }
}

fn parts_match(pattern: &str, file: &str) -> bool {
    let pattern: Vec<&str> = pattern.split('/').collect();
    let file: Vec<&str> = file.split('/').collect();
    glob::matches_parts(&pattern, &file, |_, pattern, part| {
        glob::matches(pattern, part)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn commands() {
        for (pattern, command, expected) in [
            ("git *", "cd a && git status", true),
            ("git:*", "git", true),
            ("git *", "sudo git status", true),
            ("git *", "/usr/bin/git status", false),
            ("git *", "bash -c 'git status'", false),
            ("git *", "echo $(date)", false),
            ("git push *", "echo $(date)", true),
        ] {
            let matches = command_matches(pattern, command);
            assert_eq!(matches, expected, "{pattern} on {command}");
        }
    }

    #[test]
    fn files() {
        for (pattern, file, expected) in [
            ("*.ts", "/shop/a/B.TS", true),
            ("*.ts", "/other/B.TS", false),
            ("src/**", "/shop/src/a.ts", true),
            ("src/**", "/shop/web/src/a.ts", false),
            ("//etc/*", "/etc/hosts", true),
            ("~/*.md", "/home/me/a.md", true),
        ] {
            let matches = file_matches(pattern, file, "/shop", "/home/me");
            assert_eq!(matches, expected, "{pattern} on {file}");
        }
    }
}
