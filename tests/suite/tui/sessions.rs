//! Sessions that grow while the TUI is open.

use super::{GO_DRAFT, with_go_rule};
use crate::story::Story;

#[test]
fn the_selection_stays_on_its_call_when_a_subagent_adds_an_earlier_one() {
    let (scratch, mut pty) = with_go_rule(&[]);

    // The subagent's call is an hour older than the session's, and has an id of its own.
    let agent = Story::new("a", &scratch.project)
        .prompt("Look.")
        .bash("go build ./sub");
    let transcript = agent
        .text()
        .replace("T10:", "T09:")
        .replace("toolu_", "toolu_a");
    scratch.write("s/subagents/agent-a.jsonl", &transcript);
    Story::of_commands(&scratch, &["go build", "go vet", "pwd"]).save(&scratch);

    pty.sees("go build ./sub").sees("Why #2 fires");
}

#[test]
fn a_mark_is_saved_and_undone_and_a_growing_session_is_followed() {
    let (scratch, mut pty) = with_go_rule(&[]);
    let unmarked = scratch.read(GO_DRAFT);

    pty.press("w").sees("≠ wrong");
    assert!(scratch.read(GO_DRAFT).contains("mark = \"wrong\""));
    pty.press("u").loses("≠ wrong");
    pty.press("G").sees("the agent stopped");
    assert_eq!(scratch.read(GO_DRAFT), unmarked);

    // Without its last record, the new call is still running, and is the last row.
    let mut grown = Story::of_commands(&scratch, &["go build", "go vet", "echo"])
        .prompt("More.")
        .bash("go build ./late");
    grown.records.pop();
    grown.save(&scratch);
    pty.sees("✗ 2 block").sees("Why #4 fires");
}
