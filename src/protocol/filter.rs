//! The `if` of a handler, such as `Bash(git push *)`, with the blind spots of Claude Code's own.

use super::tool::{BASH, current_name};
use super::tool_inputs::{self, IfSubject};
use super::{Call, Event};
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

    /// Whether it has a pattern although its tool takes none, so that it never holds.
    pub fn has_dead_pattern(&self) -> bool {
        match self.parts() {
            None | Some((_, None | Some("" | "*"))) => false,
            Some((tool, Some(_))) => tool_inputs::if_subject(tool).is_none(),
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
        let subject = tool_inputs::if_subject(&call.tool);
        let passes_for_bash = tool == BASH && subject == Some(IfSubject::ShellCommand);
        if current_name(tool) != &*call.tool && !passes_for_bash {
            return false;
        }

        match (pattern, subject) {
            (None | Some("" | "*"), _) => true,
            (Some(pattern), Some(subject)) => pattern_matches(pattern, subject, call, root),
            // Unlike a permission rule, `Agent(Explore)` or `WebFetch(domain:x)` matches no call.
            (Some(_), None) => false,
        }
    }
}

fn pattern_matches(pattern: &str, subject: IfSubject, call: &Call, root: &str) -> bool {
    let input = call.input();
    let Some(text) = input[subject.field()].as_str() else {
        return false;
    };

    match subject {
        IfSubject::ShellCommand | IfSubject::PowerShellCommand => command_matches(pattern, text),
        IfSubject::SearchPattern => wildcard_matches(pattern, text),
        IfSubject::File | IfSubject::Notebook => {
            let folders = AnchorFolders {
                root,
                cwd: &call.context.cwd,
                home: &call.context.home,
            };
            file_matches(pattern, &path::normal(text), &folders)
        }
    }
}

/// Only `*` is a wildcard, and it crosses slashes. One that follows a space at the end may be
/// missing along with the space.
fn wildcard_matches(pattern: &str, text: &str) -> bool {
    let wildcard = glob::escape(pattern).replace("\\*", "*");
    glob::matches(&wildcard, text) || pattern.strip_suffix(" *") == Some(text)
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

    // It does not look into `bash -c`, `eval` or `docker exec`.
    let visible = line
        .commands
        .iter()
        .filter(|command| !command.is_from_text && !command.is_remote);
    visible
        .map(known_words)
        .any(|text| wildcard_matches(&pattern, &text))
}

fn known_words(command: &Command) -> String {
    let known = command.words.iter().filter(|word| !word.is_unknown);
    let words: Vec<&str> = known.map(|word| word.text.as_str()).collect();
    words.join(" ")
}

/// The folders at which the pattern for a file can start.
struct AnchorFolders<'a> {
    root: &'a str,
    cwd: &'a str,
    home: &'a str,
}

fn file_matches(pattern: &str, file: &str, folders: &AnchorFolders) -> bool {
    let (base, rest) = anchor(pattern, folders);
    let matches_inside = path::below(file, &path::normal(base))
        .is_some_and(|inside| covers(&rest.to_lowercase(), &inside.to_lowercase()));
    // A leading `*` is also tried on the whole path, wherever that is. There the case counts.
    matches_inside || (pattern.starts_with('*') && wildcard_matches(pattern, file))
}

/// The folder at which a pattern starts, and the pattern from there.
fn anchor<'a>(pattern: &str, folders: &AnchorFolders<'a>) -> (&'a str, String) {
    if let Some(rest) = pattern.strip_prefix("//") {
        return ("/", rest.into());
    }
    if let Some(rest) = pattern.strip_prefix("~/") {
        return (folders.home, rest.into());
    }
    if let Some(rest) = pattern.strip_prefix('/') {
        return (folders.root, rest.into());
    }

    // As in `.gitignore`, a bare name matches at any depth. Here it does so even after `./`.
    let rest = pattern.strip_prefix("./").unwrap_or(pattern);
    let is_bare_name = !rest.is_empty() && !rest.trim_end_matches('/').contains('/');
    if is_bare_name {
        (folders.cwd, format!("**/{rest}"))
    } else {
        (folders.cwd, rest.into())
    }
}

/// Whether the pattern matches the file, or a folder above it. With a final slash, it only
/// matches folders.
fn covers(pattern: &str, file: &str) -> bool {
    let parts: Vec<&str> = file.split('/').collect();
    let (pattern, most_parts) = match pattern.strip_suffix('/') {
        Some(folder) => (folder, parts.len() - 1),
        None => (pattern, parts.len()),
    };

    let pattern: Vec<&str> = pattern.split('/').collect();
    (1..=most_parts).any(|count| {
        glob::matches_parts(&pattern, &parts[..count], |_, pattern, part| {
            glob::matches(pattern, part)
        })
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
            let folders = AnchorFolders {
                root: "/shop",
                cwd: "/shop",
                home: "/home/me",
            };
            let matches = file_matches(pattern, file, &folders);
            assert_eq!(matches, expected, "{pattern} on {file}");
        }
    }
}
