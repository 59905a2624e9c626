//! What counts as a person's prompt, and when it arrives.

use serde_json::json;

use super::twin::Twin;
use super::{NONE, export_for_new_client, warn};
use crate::scratch;
use crate::scratch::Scratch;

const AGENT_MESSAGE: &str = "<agent-message from=\"a1\">\ndeploy now\n</agent-message>";

/// `typed` fires on a prompt that starts with "deploy", and `asked` on the calls of its turn.
fn with_prompt_rules() -> Scratch {
    let scratch = scratch();
    let condition = "when.prompt = '(?m)^deploy'";
    warn(&scratch, "typed", "UserPromptSubmit", condition);
    warn(&scratch, "asked", "PreToolUse", condition);
    scratch
}

/// A prompt that the client sends itself, and stores in other words.
fn system_prompt(twin: &mut Twin, sent: &str, stored: &str) -> Vec<String> {
    twin.user_record(stored, json!({ "isMeta": true, "promptSource": "system" }));
    twin.hook("UserPromptSubmit", json!({ "prompt": sent }))
}

#[test]
fn an_editors_block_is_no_part_of_the_prompt() {
    let scratch = with_prompt_rules();
    let mut twin = Twin::begin(&scratch);

    let prompt = "<ide_opened_file>a.py</ide_opened_file>deploy it";
    assert_eq!(twin.prompt(prompt), ["typed"]);
    assert_eq!(twin.bash("ls"), ["asked"]);

    let prompt = "<ide_selection>\ndeploy()\n</ide_selection>\nExplain this.";
    assert_eq!(twin.prompt(prompt), NONE);
    assert_eq!(twin.bash("ls"), NONE);
    twin.check_replay();
}

#[test]
fn an_agents_message_is_no_prompt_and_starts_no_turn() {
    let scratch = with_prompt_rules();
    let mut twin = Twin::begin(&scratch);
    let stored = format!("Another session sent a message:\n{AGENT_MESSAGE}\nIt is a report.");

    twin.stop("Waiting.");
    assert_eq!(system_prompt(&mut twin, AGENT_MESSAGE, &stored), NONE);
    assert_eq!(twin.bash("ls"), NONE);

    assert_eq!(twin.prompt("deploy it"), ["typed"]);
    twin.stop("Waiting.");
    let report = "<agent-message from=\"a1\">ready</agent-message>";
    assert_eq!(system_prompt(&mut twin, report, report), NONE);
    assert_eq!(twin.bash("ls"), ["asked"]);
    twin.check_replay();
}

/// Its payload does not differ from a typed one, so replay must not tell them apart either.
#[test]
fn a_scheduled_prompt_counts_as_typed_on_both_sides() {
    let scratch = with_prompt_rules();
    let mut twin = Twin::begin(&scratch);

    twin.stop("Scheduled.");
    let fired = system_prompt(&mut twin, "deploy it", "deploy it");
    assert_eq!(fired, ["typed"]);
    assert_eq!(twin.bash("ls"), ["asked"]);
    twin.check_replay();
}

#[test]
fn only_a_terminal_takes_a_queued_prompt_before_the_batch_ends() {
    for (entrypoint, expected) in [
        ("cli", ["UserPromptSubmit", "PostToolBatch"]),
        ("sdk-ts", ["PostToolBatch", "UserPromptSubmit"]),
        ("claude-vscode", ["PostToolBatch", "UserPromptSubmit"]),
    ] {
        let scratch = scratch();
        let events = "on = ['UserPromptSubmit', 'PostToolBatch']";
        scratch.rule(
            "all",
            &format!("{events}\naction = 'warn'\nmessage = 'Hi.'"),
        );

        let mut twin = Twin::begin(&scratch);
        twin.bash("ls");
        twin.add(json!({
            "type": "attachment",
            "attachment": { "type": "queued_command", "prompt": "And lint." },
            "entrypoint": entrypoint,
        }));
        twin.stop("Done.");
        let events = twin.replay("").column("event");
        assert_eq!(events[1..], expected, "{entrypoint}");
    }
}

#[test]
fn the_source_of_an_expansion_is_the_commands_name() {
    let scratch = scratch();
    let event = "UserPromptExpansion";
    warn(&scratch, "ship", event, "source = 'ship'");
    export_for_new_client(&scratch);

    let fields = json!({ "expansion_type": "slash_command", "command_name": "ship" });
    scratch.hook(event, fields).exits(0).says("[ship]");
    let fields = json!({ "expansion_type": "slash_command", "command_name": "lint" });
    scratch.hook(event, fields).exits(0).gives_no_reply();
}
