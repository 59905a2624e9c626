//! The command by which a settings file starts the live hook, and how to recognise it.

use serde::Deserialize;
use serde_json::{Map, Value};

use crate::base::files;
use crate::protocol::EventKind;

/// The same in every scope and on every machine, so that Claude Code runs it once. Without the
/// binary it is quiet.
const HOOK: &str = "command -v dryhook >/dev/null || exit 0; exec dryhook hook";

/// At the start of a session, a missing binary is worth one message.
const HOOK_AT_START: &str = "command -v dryhook >/dev/null && exec dryhook hook; \
    echo '{\"systemMessage\":\"dryhook is not installed, so the rules in dryhook.lock are not \
    enforced. Use cargo install as its README shows, and put it on PATH.\"}'";

/// What a user would write by hand.
const BARE_HOOK: &str = "dryhook hook";

const PROGRAM: &str = "dryhook";
const SUBCOMMAND: &str = "hook";
/// How the registered commands end their test for the binary.
const BINARY_TEST_ENDS: [&str; 2] = [" >/dev/null || exit 0;", " >/dev/null &&"];
const HARMLESS_ENDINGS: [&str; 4] = ["|| true", "|| :", "|| exit 0", " 2>&1"];
/// What can stand between two commands of a line.
const SEPARATORS: [char; 7] = [';', '&', '|', '(', ')', '`', '\n'];

/// The command that export registers for an event.
pub fn for_event(kind: EventKind) -> &'static str {
    if kind == EventKind::SessionStart {
        HOOK_AT_START
    } else {
        HOOK
    }
}

/// Whether a hook's message is the one that the registered command gives without the binary.
pub fn is_missing_notice(message: &str) -> bool {
    message.contains("dryhook is not installed, so the rules")
}

/// Whether the command is one that export may replace as it sees fit.
pub fn is_standard(command: &str) -> bool {
    [HOOK, HOOK_AT_START, BARE_HOOK].contains(&command)
}

/// Whether the command only starts the live hook, perhaps by a path, with variables or with a log
/// of errors. It goes when the rules go. One that does anything more is the user's.
pub fn is_own(command: &str) -> bool {
    if is_standard(command) {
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

/// The command without what export puts around the hook for the case that the binary is missing.
fn without_binary_test(command: &str) -> &str {
    let Some(tested) = command.strip_prefix("command -v ") else {
        return command;
    };
    let mut ends = BINARY_TEST_ENDS.iter();
    match ends.find_map(|end| tested.split_once(end)) {
        Some((program, rest)) if !program.contains(SEPARATORS) => HOOK_AT_START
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
            "dryhook  hook 2>>hook.log",
            "dryhook hook || true",
            "\"/opt/my tools/dryhook\" hook",
            "A=1 exec ~/.cargo/bin/dryhook hook 2> /dev/null",
            &format!("{HOOK} 2>>log"),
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
