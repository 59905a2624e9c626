//! The command by which a settings file starts the live hook, and how to recognise it.

use std::ffi::OsString;

use serde::Deserialize;
use serde_json::{Map, Value};

use crate::base::files;
use crate::protocol::EventKind;

/// The same in every scope and on every machine, so that Claude Code runs it once. It reads the
/// same in `sh` and PowerShell, and never fails, since Copilot CLI would then deny the call.
const HOOK: &str = "dryhook hook; exit 0";

/// At the start of a session, a binary that is missing or crashes is worth one message. The two
/// shells share no way to test an exit code, so each takes the other's test for a comment:
/// PowerShell skips from `<#` to `#>`, and `sh` from `#>` to the end of the line.
const HOOK_AT_START: &str = "echo `# <#` >/dev/null; \
    dryhook hook; [ $? -lt 2 ] && exit 0 #> >$null; \
    dryhook hook; if ($LASTEXITCODE -in 0,1) { exit 0 }\n\
    echo '{\"systemMessage\":\"dryhook is not installed or cannot start, so the rules in \
    dryhook.lock are not enforced. Install it as its README shows, and put it on PATH.\"}'; exit 0";

/// Copilot CLI shows a message only in this form. Claude Code ignores the keys, but Codex would
/// drop the whole reply over them.
const COPILOT_KEYS: &str = "\"type\":\"progress\",\
    \"message\":\"dryhook is missing, so its rules are not enforced.\",";
const MESSAGE_KEY: &str = "\"systemMessage\"";

/// What 0.1.0 registered. It works only in `sh`, and an export replaces it.
const OLD_HOOK: &str = "command -v dryhook >/dev/null || exit 0; exec dryhook hook";
const OLD_HOOK_AT_START: &str = "command -v dryhook >/dev/null && exec dryhook hook; \
    echo '{\"systemMessage\":\"dryhook is not installed, so the rules in dryhook.lock are not \
    enforced. Use cargo install as its README shows, and put it on PATH.\"}'";

/// What a user would write by hand.
const BARE_HOOK: &str = "dryhook hook";

const PROGRAM: &str = "dryhook";
const SUBCOMMAND: &str = "hook";
/// How the commands of 0.1.0 end their test for the binary.
const BINARY_TEST_ENDS: [&str; 2] = [" >/dev/null || exit 0;", " >/dev/null &&"];
const HARMLESS_ENDINGS: [&str; 5] = ["; exit 0", "|| true", "|| :", "|| exit 0", " 2>&1"];
/// What can stand between two commands of a line.
const SEPARATORS: [char; 7] = [';', '&', '|', '(', ')', '`', '\n'];

/// Which registration starts the live hook.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Caller {
    /// Claude Code's settings, in any scope.
    Settings,
    /// The project's file of hooks for Codex.
    CodexProject,
    /// The user's.
    CodexUser,
}

impl Caller {
    pub const OF_CODEX: [Self; 2] = [Self::CodexProject, Self::CodexUser];

    /// `None` unless these arguments of the program start the live hook.
    pub fn of_arguments(arguments: &[OsString]) -> Option<Self> {
        let mut all = [Self::Settings, Self::CodexProject, Self::CodexUser].into_iter();
        all.find(|caller| arguments == caller.words())
    }

    fn words(self) -> &'static [&'static str] {
        match self {
            Self::Settings => &[SUBCOMMAND],
            Self::CodexProject => &[SUBCOMMAND, "--codex", "project"],
            Self::CodexUser => &[SUBCOMMAND, "--codex", "user"],
        }
    }

    /// What follows the program's name.
    pub fn arguments(self) -> String {
        self.words().join(" ")
    }

    /// The command that export registers for an event.
    pub fn command_for(self, kind: EventKind) -> String {
        let command = if kind == EventKind::SessionStart {
            HOOK_AT_START
        } else {
            HOOK
        };
        match self {
            Self::Settings => command.replace(MESSAGE_KEY, &format!("{COPILOT_KEYS}{MESSAGE_KEY}")),
            Self::CodexProject | Self::CodexUser => {
                command.replace(BARE_HOOK, &format!("{PROGRAM} {}", self.arguments()))
            }
        }
    }
}

/// The command without what only one caller has in it.
fn without_caller(command: &str) -> String {
    let mut command = command.replace(COPILOT_KEYS, "");
    for caller in Caller::OF_CODEX {
        command = command.replace(&caller.arguments(), SUBCOMMAND);
    }
    command
}

/// Whether the command is one that export may replace as it sees fit.
pub fn is_standard(command: &str) -> bool {
    [HOOK, HOOK_AT_START, BARE_HOOK].contains(&command)
        || is_old(command)
        || [HOOK, HOOK_AT_START].contains(&without_caller(command).as_str())
}

pub fn is_old(command: &str) -> bool {
    [OLD_HOOK, OLD_HOOK_AT_START].contains(&command)
}

/// Whether the command only starts the live hook, perhaps by a path, with variables or with a log
/// of errors. It goes when the rules go. One that does anything more is the user's.
pub fn is_own(command: &str) -> bool {
    let command = &without_caller(command);
    if is_standard(command) || is_start_hook_with_path(command) {
        return true;
    }

    let mut rest = without_binary_test(command.trim());
    for ending in HARMLESS_ENDINGS {
        rest = rest.strip_suffix(ending).unwrap_or(rest);
    }
    if rest.contains(SEPARATORS) {
        return false;
    }

    let words = shlex::split(rest).unwrap_or_default();
    let mut words: Vec<&str> = words.iter().map(String::as_str).collect();
    let lead = words.iter().take_while(|word| is_lead_in(word)).count();
    match words.split_off(lead).as_slice() {
        [program, SUBCOMMAND] | [program, SUBCOMMAND, "2>" | "2>>", _] => is_program(program),
        [program, SUBCOMMAND, log] => is_program(program) && log.starts_with("2>"),
        _ => false,
    }
}

/// Whether it is the command for a session's start, with a path in place of the program's name.
fn is_start_hook_with_path(command: &str) -> bool {
    let mut words = command.split(' ');
    let path = words.find(|word| *word != PROGRAM && is_program(word));
    path.is_some_and(|path| {
        !path.contains(SEPARATORS) && command.replace(path, PROGRAM) == HOOK_AT_START
    })
}

/// The command without what 0.1.0 put around the hook for the case that the binary is missing.
fn without_binary_test(command: &str) -> &str {
    let Some(tested) = command.strip_prefix("command -v ") else {
        return command;
    };
    let mut ends = BINARY_TEST_ENDS.iter();
    match ends.find_map(|end| tested.split_once(end)) {
        Some((program, rest)) if !program.contains(SEPARATORS) => OLD_HOOK_AT_START
            .split_once(BARE_HOOK)
            .and_then(|(_, notice)| rest.strip_suffix(notice))
            .unwrap_or(rest),
        _ => command,
    }
}

/// Whether a word before the program leaves it the only one that runs.
fn is_lead_in(word: &str) -> bool {
    let is_assignment = word
        .split_once('=')
        .is_some_and(|(name, _)| !name.contains(['/', '-']));
    is_assignment || ["exec", "env"].contains(&word)
}

fn is_program(word: &str) -> bool {
    let name = word.rsplit(['/', '\\']).next().unwrap_or(word);
    name.strip_suffix(".exe").unwrap_or(name) == PROGRAM
}

/// Whether the command starts the live hook, whatever else it does.
pub fn is_started_by(command: &str) -> bool {
    is_standard(command) || command.split(SEPARATORS).any(is_started_by_part)
}

fn is_started_by_part(part: &str) -> bool {
    // Without its quotes, the line inside `sh -c '…'` is read as well.
    let unquoted = part.replace(['"', '\''], "").replace(['<', '>'], " ");
    let words: Vec<&str> = unquoted
        .split_whitespace()
        .take_while(|word| !word.starts_with('#') && !["echo", "printf"].contains(word))
        .collect();
    words
        .windows(2)
        .any(|pair| is_program(pair[0]) && pair[1] == SUBCOMMAND)
}

/// A handler's command, with its `args` if it has any, as one line for a shell.
pub fn line_of(handler: &Value) -> Option<String> {
    let command = handler["command"].as_str()?;
    let Some(args) = handler["args"].as_array() else {
        return Some(command.into());
    };
    let mut words = vec![command];
    words.extend(args.iter().filter_map(Value::as_str));
    shlex::try_join(words).ok()
}

pub fn is_started_by_handler(handler: &Value) -> bool {
    line_of(handler).is_some_and(|line| is_started_by(&line))
}

/// Whether these settings files have both today's command and that of 0.1.0. Claude Code then
/// starts each, and every rule is judged twice.
pub fn is_registered_both_ways(settings: &[String]) -> bool {
    let has = |command| {
        settings
            .iter()
            .any(|text| text.contains(&format!("\"{command}\"")))
    };
    has(HOOK) && has(OLD_HOOK)
}

/// The one part of a settings file that can start a hook. The rest is skipped, not built.
#[derive(Deserialize)]
struct HooksOnly {
    #[serde(default)]
    hooks: Map<String, Value>,
}

/// Whether the text of a settings file starts the live hook.
pub fn is_registered(settings: &str) -> bool {
    // The live hook asks this of each scope on every event, and most have no word of it.
    if !settings.contains(PROGRAM) {
        return false;
    }
    let Ok(HooksOnly { hooks }) = serde_json::from_str(files::without_bom(settings)) else {
        // A slip in an edit must not lift the rules of a session that still starts the hook.
        return settings.contains(BARE_HOOK);
    };

    let groups = hooks.values().filter_map(Value::as_array).flatten();
    let mut handlers = groups
        .filter_map(|group| group["hooks"].as_array())
        .flatten();
    handlers.any(is_started_by_handler)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn registers(handler: Value) -> bool {
        is_registered(&json!({ "hooks": { "Stop": [{ "hooks": [handler] }] } }).to_string())
    }

    #[test]
    fn a_command_that_only_starts_the_hook_is_ours() {
        for command in [
            HOOK,
            HOOK_AT_START,
            BARE_HOOK,
            &Caller::Settings.command_for(EventKind::SessionStart),
            &Caller::CodexUser.command_for(EventKind::SessionStart),
            "/opt/dryhook hook --codex project; exit 0",
            "dryhook  hook 2>>hook.log",
            "dryhook hook || true",
            "\"/opt/my tools/dryhook\" hook",
            "A=1 exec ~/.cargo/bin/dryhook hook 2> /dev/null",
            "dryhook hook 2>>log; exit 0",
            OLD_HOOK,
            OLD_HOOK_AT_START,
            &format!("{OLD_HOOK} 2>>log"),
            &OLD_HOOK.replace("dryhook", "/opt/dryhook"),
            &OLD_HOOK_AT_START.replacen("dryhook", "/opt/dryhook", 2),
            &HOOK.replace("dryhook", "/opt/dryhook"),
            &HOOK_AT_START.replacen("dryhook", "/opt/dryhook", 2),
        ] {
            assert!(is_own(command), "{command}");
            assert!(registers(json!({ "command": command })), "{command}");
        }
        assert!(registers(json!({ "command": "dryhook", "args": ["hook"] })));
    }

    #[test]
    fn a_command_that_does_more_is_the_users() {
        for command in [
            "dryhook hook | tee log",
            "./audit.sh; dryhook hook",
            "timeout 5 dryhook hook>log",
            "sh -c 'dryhook hook'",
        ] {
            assert!(!is_own(command), "{command}");
            assert!(registers(json!({ "command": command })), "{command}");
        }
    }

    #[test]
    fn a_mention_registers_nothing() {
        for command in [
            "echo dryhook hook",
            "true # dryhook hook",
            "my-dryhook hook",
        ] {
            assert!(!is_own(command), "{command}");
            assert!(!registers(json!({ "command": command })), "{command}");
        }
        assert!(!is_registered(r#"{"env": {"NOTE": "dryhook hook"}}"#));
    }
}
