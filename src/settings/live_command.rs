//! The command by which a settings file starts the live hook, and how to recognise it.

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

/// The command that export registers for an event.
pub fn for_event(kind: EventKind) -> &'static str {
    if kind == EventKind::SessionStart {
        HOOK_AT_START
    } else {
        HOOK
    }
}

/// Whether export may replace or remove the command. One that does anything more is the user's.
pub fn is_own(command: &str) -> bool {
    [HOOK, HOOK_AT_START, BARE_HOOK].contains(&command)
}

/// Whether the text of a settings file starts the live hook. The live hook asks this on every
/// event, so the JSON is not parsed.
pub fn is_registered(settings: &str) -> bool {
    settings.contains("dryhook hook\"") || settings.contains("dryhook hook;")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_registered_command_is_recognised() {
        for kind in EventKind::ALL {
            let command = for_event(*kind);
            assert!(is_own(command));
            assert!(is_registered(&serde_json::to_string(command).unwrap()));
        }
    }

    #[test]
    fn a_command_that_does_more_is_the_users() {
        assert!(is_own("dryhook hook"));
        assert!(!is_own("dryhook hook | tee log"));
    }
}
