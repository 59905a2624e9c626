//! `seen` and `once`: which earlier calls count.

use serde_json::{Value, json};

use super::{check, fires};
use crate::scratch::{Scratch, bash_fields, with_fields};
use crate::story::{CallResult, Story};
use crate::{blocking, scratch, scratch_with_session};

const COMMIT_NEEDS_TESTS: &str =
    "when.runs = 'git commit'\nunless.seen = { runs = 'cargo test', failed = false }";

fn counts_as_success(earlier: Value) -> bool {
    let commit = json!({ "command": "git commit", "after": [earlier] });
    !fires(COMMIT_NEEDS_TESTS, commit)
}

#[test]
fn a_command_that_decides_the_status_has_succeeded() {
    for command in ["cd x && cargo test", "set -o pipefail; cargo test | tail"] {
        assert!(
            counts_as_success(json!({ "command": command })),
            "{command}"
        );
    }
}

#[test]
fn a_command_whose_status_is_lost_has_not_succeeded() {
    for command in [
        "cargo test | tail",
        "cargo test; echo done",
        "cargo test &",
        "cargo test || true",
        "! cargo test",
    ] {
        assert!(
            !counts_as_success(json!({ "command": command })),
            "{command}"
        );
    }
}

#[test]
fn a_failed_call_has_not_succeeded() {
    assert!(!counts_as_success(
        json!({ "command": "cargo test", "failed": true })
    ));
}

#[test]
fn a_call_in_the_background_has_not_succeeded() {
    let call = json!({ "command": "cargo test", "input": { "run_in_background": true } });
    assert!(!counts_as_success(call));
}

#[test]
fn a_command_on_the_same_line_has_succeeded_if_the_act_depends_on_it() {
    check(
        COMMIT_NEEDS_TESTS,
        &["cargo test; git commit", "git commit && cargo test"],
        &["cargo test && git commit"],
    );
}

/// The rule `r`, which wants a successful `make` before a push, and a session in which `make`
/// timed out.
fn with_timed_out_make() -> Scratch {
    let scratch = scratch();
    let conditions = "when.runs = 'git push'\nunless.seen = { runs = 'make', failed = false }";
    scratch.rule("r", &blocking(conditions));

    let receipt =
        "Command did not complete within its 120s timeout and was moved to the background";
    Story::begin(&scratch)
        .prompt("Go.")
        .call_with(
            "Bash",
            json!({ "command": "make" }),
            CallResult::Ok(receipt),
        )
        .bash("git push")
        .save(&scratch);
    scratch
}

#[test]
fn a_command_that_timed_out_has_not_succeeded_in_replay() {
    let ran = with_timed_out_make().run("replay s.jsonl --json");

    assert_eq!(ran.column("about"), ["git push"]);
}

#[test]
fn a_command_that_timed_out_has_not_succeeded_in_a_mark() {
    let scratch = with_timed_out_make();
    scratch
        .run("mark r s.jsonl --at toolu_1 --as right")
        .exits(0);

    // An export runs the mark as a test.
    scratch.export();
}

#[test]
fn a_command_that_timed_out_has_not_succeeded_live() {
    let scratch = with_timed_out_make();
    scratch.export();

    let moved = json!({ "tool_response": { "stdout": "", "backgroundTaskId": "b1" } });
    scratch
        .hook("PostToolUse", with_fields(bash_fields("1", "make"), moved))
        .exits(0);
    scratch.bash("PreToolUse", "2", "git push").says("deny");
}

/// Reminds of the first command of each turn whose prompt has "Go".
const ECHO_ONCE: &str = "on = 'PostToolUse'\naction = 'remind'\nmessage = '{command}'\n\
    once = 'turn'\nwhen.prompt = 'Go'";

fn messages(scratch: &Scratch) -> Vec<String> {
    scratch.run("replay s.jsonl --json").column("message")
}

#[test]
fn a_call_that_one_rule_blocks_has_no_later_event_for_another() {
    let scratch = scratch_with_session(&["rm x", "ls"]);
    scratch.rule("a", &blocking("when.runs = 'rm'"));
    scratch.rule("b", ECHO_ONCE);

    assert_eq!(messages(&scratch), ["No.", "ls"]);
}

#[test]
fn a_notification_is_no_prompt() {
    let scratch = scratch();
    scratch.rule("r", ECHO_ONCE);
    Story::of_commands(&scratch, &["ls"])
        .prompt("<task-notification>Go</task-notification>")
        .bash("pwd")
        .prompt("Stop.")
        .bash("pwd")
        .save(&scratch);

    assert_eq!(messages(&scratch), ["ls"]);
}

#[test]
fn a_placeholder_inside_a_command_is_not_filled_in() {
    let scratch = scratch_with_session(&["ls {path}"]);
    scratch.rule("r", ECHO_ONCE);

    assert_eq!(messages(&scratch), ["ls {path}"]);
}
