//! Turns the placeholders of a `run` into variables, so that their values reach it as data.
//!
//! A value is never pasted into the command. What has to be written for a variable depends on the
//! quotes around its place, so the command is read just far enough to know those.

use super::{COMMAND_PLACEHOLDER, COMMAND_VARIABLE, PATH_PLACEHOLDER, PATH_VARIABLE};
use crate::base::path;
use crate::base::words::listed;
use crate::shell;

const PLACEHOLDERS: [(&str, &str); 2] = [
    (PATH_PLACEHOLDER, PATH_VARIABLE),
    (COMMAND_PLACEHOLDER, COMMAND_VARIABLE),
];
/// Programs that take code of another language after one of `CODE_OPTIONS`.
const INTERPRETERS: &str = "python python3 node bun deno ruby perl php osascript pwsh lua";
const CODE_OPTIONS: &str = "-c -e -E -p -r -ne -pe --eval --print -Command";
/// Programs that take their arguments for shell code.
const EVALUATORS: &str = "eval ssh watch";

/// Whether the command has the placeholder. `${path}` is the shell's own variable.
pub fn has(command: &str, placeholder: &str) -> bool {
    let mut places = command.match_indices(placeholder);
    places.any(|(at, _)| !command[..at].ends_with('$'))
}

fn has_any(command: &str) -> bool {
    PLACEHOLDERS
        .iter()
        .any(|(placeholder, _)| has(command, placeholder))
}

/// The command as it is run. One with `{path}` does nothing if that file is gone. The error names
/// a place where a value would be taken for code.
pub fn bind(command: &str) -> Result<String, &'static str> {
    let bound = with_variables(command)?;
    if has(command, PATH_PLACEHOLDER) {
        return Ok(format!("[ -f \"${PATH_VARIABLE}\" ] || exit 0; {bound}"));
    }
    Ok(bound)
}

fn with_variables(command: &str) -> Result<String, &'static str> {
    let mut binder = Binder {
        rest: command,
        bound: String::new(),
    };
    binder.commands(None)?;
    Ok(binder.bound)
}

/// Copies a command from `rest` to `bound`.
struct Binder<'a> {
    rest: &'a str,
    bound: String,
}

impl<'a> Binder<'a> {
    fn copy(&mut self, bytes: usize) {
        let (copied, rest) = self.rest.split_at(self.rest.ceil_char_boundary(bytes));
        self.bound.push_str(copied);
        self.rest = rest;
    }

    /// Writes the variable of a placeholder that comes next, between the two texts.
    fn placeholder(&mut self, before: &str, after: &str) -> bool {
        for (placeholder, variable) in PLACEHOLDERS {
            if let Some(rest) = self.rest.strip_prefix(placeholder)
                && !self.bound.ends_with('$')
            {
                self.bound += &format!("{before}${{{variable}}}{after}");
                self.rest = rest;
                return true;
            }
        }
        false
    }

    /// Commands, up to and with the character that ends their substitution.
    fn commands(&mut self, end: Option<char>) -> Result<(), &'static str> {
        let mut words: Vec<&str> = Vec::new();
        while let Some(next) = self.rest.chars().next() {
            match next {
                _ if Some(next) == end => {
                    self.copy(1);
                    break;
                }
                '(' => {
                    self.copy(1);
                    self.commands(Some(')'))?;
                }
                ';' | '&' | '|' | '\n' | ')' => {
                    words.clear();
                    self.copy(1);
                }
                '#' => self.copy(self.rest.find('\n').unwrap_or(self.rest.len())),
                '<' if self.rest.starts_with("<<<") => self.copy(3),
                '<' if self.rest.starts_with("<<") && has_any(self.rest) => {
                    return Err("in or after a heredoc");
                }
                ' ' | '\t' | '<' | '>' => self.copy(1),
                _ => words.push(self.argument(&words, end)?),
            }
        }
        Ok(())
    }

    /// One word, which follows these in its command. Returns it as it is written.
    fn argument(&mut self, before: &[&str], end: Option<char>) -> Result<&'a str, &'static str> {
        let from = self.rest;
        let start = self.bound.len();
        self.word(end)?;
        let written = &from[..from.len() - self.rest.len()];
        if !has_any(written) {
            return Ok(written);
        }

        let option = before.last().copied().unwrap_or_default();
        let programs: Vec<&str> = before.iter().map(|word| path::name(word)).collect();
        let is_c_option =
            option.starts_with('-') && !option.starts_with("--") && option.ends_with('c');
        if is_c_option && programs.iter().any(|program| shell::is_shell(program)) {
            self.bound.truncate(start);
            self.bound += &inner_shell_code(written)?;
        } else if programs
            .first()
            .is_some_and(|program| listed(EVALUATORS, program))
        {
            return Err("in text that is run as shell code");
        } else if listed(CODE_OPTIONS, option)
            && programs.iter().any(|program| listed(INTERPRETERS, program))
        {
            return Err("in the code of another language");
        }
        Ok(written)
    }

    fn word(&mut self, end: Option<char>) -> Result<(), &'static str> {
        while let Some(next) = self.rest.chars().next() {
            match next {
                _ if Some(next) == end || " \t\n;&|<>()".contains(next) => break,
                '\'' => self.single_quoted(),
                '"' => self.double_quoted()?,
                _ if self.placeholder("\"", "\"") => {}
                _ => self.expansion_or_character()?,
            }
        }
        Ok(())
    }

    fn single_quoted(&mut self) {
        self.copy(1);
        while !self.rest.is_empty() && !self.rest.starts_with('\'') {
            if !self.placeholder("'\"", "\"'") {
                self.copy(1);
            }
        }
        self.copy(1);
    }

    fn double_quoted(&mut self) -> Result<(), &'static str> {
        self.copy(1);
        while !self.rest.is_empty() && !self.rest.starts_with('"') {
            if !self.placeholder("", "") {
                self.expansion_or_character()?;
            }
        }
        self.copy(1);
        Ok(())
    }

    fn expansion_or_character(&mut self) -> Result<(), &'static str> {
        if self.rest.starts_with("$(") {
            self.copy(2);
            self.commands(Some(')'))
        } else if self.rest.starts_with('`') {
            self.copy(1);
            self.commands(Some('`'))
        } else {
            self.copy(if self.rest.starts_with('\\') { 2 } else { 1 });
            Ok(())
        }
    }
}

/// The word after `sh -c`, with the variables left for that inner shell to read.
fn inner_shell_code(written: &str) -> Result<String, &'static str> {
    const PLACE: &str = "in code for another shell that has `$` outside single quotes";

    let is_single_quoted = written.starts_with('\'') && written.matches('\'').count() == 2;
    if !is_single_quoted && written.contains(['$', '`']) {
        return Err(PLACE);
    }
    let code = shlex::split(written).and_then(|mut words| words.pop());
    let bound = with_variables(&code.ok_or(PLACE)?)?;
    Ok(format!("'{}'", bound.replace('\'', r"'\''")))
}

#[cfg(all(test, unix))]
mod tests {
    use std::process::Command;

    use super::*;

    const VALUE: &str = "it's \"$(echo run)\" `echo run`; *  \\n {path}";

    #[test]
    fn a_value_arrives_whole_however_its_placeholder_is_quoted() {
        for command in [
            "printf %s {command}",
            "printf %s \"{command}\"",
            "printf %s '{command}'",
            "printf %s ''{command}\"\"",
            "printf %s \"$(printf %s {command})\"",
            "printf %s \"$(printf %s \"{command}\")\"",
            "printf %s \"`printf %s '{command}'`\"",
            "(true; printf %s {command})",
            "# don't\nx={command}; printf %s \"$x\" \"${command}\"",
            "sh -c 'printf %s {command}'",
            "env sh -ec \"printf %s '{command}'\"",
            "sh -c 'printf %s \"$1\"' - {command}",
        ] {
            let bound = with_variables(command).unwrap();
            let mut shell = Command::new("/bin/sh");
            shell.args(["-c", &bound]).env(COMMAND_VARIABLE, VALUE);
            let printed = shell.output().unwrap().stdout;
            assert_eq!(
                String::from_utf8_lossy(&printed),
                VALUE,
                "{command} as {bound}"
            );
        }
    }

    #[test]
    fn a_place_where_a_value_would_be_code_is_refused() {
        for (command, is_refused) in [
            ("python3 -c \"open('{path}')\"", true),
            ("python3 -c 'import sys' {path}", false),
            ("eval lint {path}", true),
            ("bash -c \"cd $HOME; lint {path}\"", true),
            ("cat <<EOF\n{path}\nEOF", true),
            ("grep -c -e {command} log", false),
            ("ssh builder make; lint {path}", false),
        ] {
            assert_eq!(bind(command).is_err(), is_refused, "{command}");
        }
    }
}
