//! Whether a hook's command finds what it starts: its programs, and the paths of its scripts.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;

use super::fixed_regex;
use crate::base::{files, path, words};
use crate::places::Places;
use crate::protocol::Handler;
use crate::script::named::{self, NamedScript};
use crate::settings::finding::{Diagnosis, FindingCode};
use crate::shell::{self, Command, CommandLine, Env};

/// Stands for a space in a folder's name, so that the shell does not split a word there.
const UNSPLIT_SPACE: &str = "\u{e000}";

/// What a shell does without a program on PATH.
const BUILTINS: &str = ". : [ [[ alias bg break builtin cd command compgen continue declare \
    disown echo eval exec exit export false fg getopts hash jobs kill let local mapfile popd \
    printf pushd pwd read readarray readonly return set shift shopt source test time times trap \
    true type typeset ulimit umask unalias unset wait which";
/// Wrappers that look their command up on the same PATH.
const PLAIN_WRAPPERS: &str = "env exec nice nohup time timeout xargs sh bash";
/// Programs of one system, between which a portable hook chooses.
const OF_ONE_SYSTEM: &str = "osascript afplay say terminal-notifier open pbcopy notify-send \
    paplay aplay xdg-open xclip powershell pwsh cmd";
/// What scripts read their payload with. Their other programs may be on a branch never taken here.
const PAYLOAD_READERS: &str = "jq yq python python3 node";

/// Code that changes where programs are looked for, or that picks them by the system.
static CHOOSES_PROGRAMS: LazyLock<Regex> = LazyLock::new(|| {
    fixed_regex(r"(?m)\bPATH\+?=|\b(?:uname|OSTYPE|source|eval)\b|(?:^|[;&|'\x22])\s*\. \S")
});

/// A test for a file. The group is its path, as it is written.
static TESTS_FILE: LazyLock<Regex> = LazyLock::new(|| {
    fixed_regex(concat!(
        r"(?:(?:\[|\btest|\s-[ao])\s+(?:!\s+)?-[defrsx]|command -v)",
        r#"\s+((?:"[^"]*"|[^\s;])+)"#,
    ))
});

/// A script of the hook, at the path that its author meant.
pub struct MeantScript {
    pub named: NamedScript,
    /// The shell splits the path at a space, and so never finds it.
    pub is_split: bool,
}

pub fn meant_scripts(handler: &Handler, places: &Places) -> Vec<MeantScript> {
    let as_run = named::scripts(handler, places);

    let mut unsplit_places = places.clone();
    unsplit_places.project = unsplit(&places.project);
    unsplit_places.home = unsplit(&places.home);
    unsplit_places.claude = unsplit(&places.claude);
    let mut unsplit_handler = handler.clone();
    unsplit_handler.plugin_root = handler.plugin_root.as_deref().map(unsplit);
    // The command may also spell a folder out.
    for folder in [&places.project, &places.home] {
        unsplit_handler.command = unsplit_handler.command.replace(
            folder.to_string_lossy().as_ref(),
            &unsplit(folder).to_string_lossy(),
        );
    }

    let mut scripts = Vec::new();
    for mut named in named::scripts(&unsplit_handler, &unsplit_places) {
        let meant = named.path.to_string_lossy().replace(UNSPLIT_SPACE, " ");
        named.path = meant.into();
        let is_split = as_run.iter().all(|other| other.path != named.path);
        scripts.push(MeantScript { named, is_split });
    }
    scripts
}

fn unsplit(folder: &Path) -> PathBuf {
    folder.to_string_lossy().replace(' ', UNSPLIT_SPACE).into()
}

/// Whether the command looks for the script, or a folder above it, so that it may be absent.
/// A mere `|| true` only hides that the hook does nothing.
pub fn is_tested_for(script: &NamedScript, handler: &Handler) -> bool {
    TESTS_FILE.captures_iter(&handler.line()).any(|test| {
        let tested = test[1].replace(['"', '\''], "");
        let name = path::name(tested.trim_end_matches('/'));
        // A variable may well hold the script's path.
        name.starts_with('$') || script.path.iter().any(|part| part == name)
    })
}

/// Some shell code, taken apart without regard to where it runs.
pub fn analyse(code: &str) -> CommandLine {
    let env = Env {
        cwd: "/",
        ..Env::default()
    };
    shell::analyse(code, &env)
}

/// The programs that the command itself starts, and that are not on PATH.
pub fn missing_in_command(handler: &Handler) -> Vec<Diagnosis> {
    let code = match handler.args {
        Some(_) => shlex::try_quote(&handler.command).unwrap_or_default(),
        None => handler.command.as_str().into(),
    };
    let chooses = code.contains("||") || code.contains("if ");

    let mut missing = missing_programs(&code);
    missing.retain(|name| !(chooses && words::listed(OF_ONE_SYSTEM, name)));
    missing.iter().map(|name| not_on_path(name)).collect()
}

/// The programs without which a shell script cannot read its payload, if they are not on PATH.
pub fn missing_in_script(text: &str) -> Vec<Diagnosis> {
    let mut missing = missing_programs(text);
    missing.retain(|name| words::listed(PAYLOAD_READERS, name));
    missing.iter().map(|name| not_on_path(name)).collect()
}

/// The program of a `#!` line, if it is not there.
pub fn missing_interpreter(text: &str) -> Option<Diagnosis> {
    // Git Bash brings a `/bin` and a PATH of its own.
    if cfg!(windows) {
        return None;
    }
    let program = shebang_program(text)?;
    let exists = if program.contains('/') {
        Path::new(program).exists()
    } else {
        files::on_path(program).is_some()
    };
    (!exists).then(|| not_on_path(program))
}

/// The program that a `#!` line names, be it through `env`.
pub fn shebang_program(text: &str) -> Option<&str> {
    let mut words = text.lines().next()?.strip_prefix("#!")?.split_whitespace();
    let first = words.next()?;
    if path::name(first) != "env" {
        return Some(first);
    }
    words.find(|word| !word.starts_with('-') && !word.contains('='))
}

fn missing_programs(code: &str) -> Vec<String> {
    // Windows finds programs under several endings, and Git Bash brings a PATH of its own.
    if cfg!(windows) || CHOOSES_PROGRAMS.is_match(code) {
        return Vec::new();
    }

    let line = analyse(code);
    let mut names: Vec<String> = Vec::new();
    for command in &line.commands {
        if let Some(name) = bare_name(command)
            && keeps_path(command, &line)
            && !is_provided_for(name, code)
            && files::on_path(name).is_none()
        {
            names.push(name.into());
        }
    }
    names.sort();
    names.dedup();
    names
}

/// Whether the command is looked for on the hook's own PATH. A runner such as `npx` has other
/// places to look, and a login shell has a PATH of its own.
fn keeps_path(command: &Command, line: &CommandLine) -> bool {
    let Some(via) = command.via else {
        return true;
    };
    let wrapper = &line.commands[via];
    let mut args = wrapper.args().iter();
    words::listed(PLAIN_WRAPPERS, wrapper.program())
        && !args.any(|word| words::listed("-l -lc -i -ic -lic -ilc --login", &word.text))
        && keeps_path(wrapper, line)
}

/// The command's program, if that is a name which the shell has to look up.
fn bare_name(command: &Command) -> Option<&str> {
    let word = command.words.first()?;
    let name = word.text.as_str();
    let is_plain = name.starts_with(char::is_alphabetic)
        && (name.chars()).all(|c| c.is_alphanumeric() || "_-.+".contains(c));
    let is_looked_up = !word.is_unknown && !words::listed(BUILTINS, name);
    (is_plain && is_looked_up).then_some(name)
}

/// Whether the code defines the name as a function, or asks whether there is such a program.
fn is_provided_for(name: &str, code: &str) -> bool {
    let name = regex::escape(name);
    let pattern = format!(
        r#"(?:command -v|which|type(?: -\w)?|hash|function)\s+["']?(?:{name}\b|\$)|\b{name}\s*\(\)"#
    );
    Regex::new(&pattern).is_ok_and(|regex| regex.is_match(code))
}

fn not_on_path(name: &str) -> Diagnosis {
    Diagnosis {
        code: FindingCode::MissingProgram,
        what: format!("the program `{name}` is not found here"),
        consequence: "unless Claude Code starts with another PATH, the hook cannot do its work"
            .into(),
        fix: "install it, or write its full path".into(),
    }
}

#[cfg(test)]
#[cfg(unix)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(command: &str, missing: usize) {
        assert_eq!(missing_in_command(&Handler::shell(command)).len(), missing);
    }

    #[test]
    fn a_program_must_be_on_the_path() {
        check("no-such-guard check", 1);
        check("cd /; cat | no-such-guard || true; no-such-guard", 1);
        check("timeout 5 bash -c 'no-such-guard a'", 1);
        check("bash -lc no-such-guard", 0);
        check("read x; echo $x; exit 0", 0);
        check("$GUARD check", 0);
    }

    #[test]
    fn a_command_can_provide_for_its_programs() {
        check("command -v no-such-guard && no-such-guard", 0);
        check("PATH=~/bin:$PATH no-such-guard", 0);
        check(". ~/.profile; no-such-guard", 0);
        check("guard_it() { true; }; guard_it", 0);
        check("afplay a.wav || paplay a.wav", 0);
    }

    #[test]
    fn a_shebang_names_its_program() {
        assert_eq!(shebang_program("#!/bin/sh -e\n"), Some("/bin/sh"));
        assert_eq!(shebang_program("#!/usr/bin/env -S uv run"), Some("uv"));
        assert_eq!(shebang_program("true"), None);
    }
}
