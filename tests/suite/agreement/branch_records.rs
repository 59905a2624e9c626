//! Records that name the wrong branch, or are the only sign of the right one.

use serde_json::json;

use super::twin::Twin;
use super::{NONE, git, repository, warn};
use crate::scratch::Scratch;

const RECEIPT: &str = "Command running in background with ID: b1.";

fn with_rule_about_main() -> Scratch {
    let scratch = repository();
    let conditions = "when.runs = 'git commit'\nwhen.branch = 'main'";
    warn(&scratch, "main", "PreToolUse", conditions);
    scratch
}

fn switch_in_background(twin: &mut Twin) {
    let input = json!({ "command": "git switch fix", "run_in_background": true });
    twin.call("Bash", input, RECEIPT);
}

fn notify(twin: &mut Twin, status: &str) {
    twin.prompt(&format!(
        "<task-notification><task-id>b1</task-id><tool-use-id>toolu_0</tool-use-id>\
         <status>{status}</status></task-notification>"
    ));
}

#[test]
fn a_stale_record_does_not_undo_a_switch_until_the_next_prompt() {
    let scratch = with_rule_about_main();
    let mut twin = Twin::begin(&scratch);

    twin.bash("git switch -c fix");
    git(&scratch, "switch -c fix");
    twin.bash("ls");
    assert_eq!(twin.bash("git commit"), NONE);
    twin.stop("Done.");

    git(&scratch, "switch main");
    twin.prompt("I went back to main.");
    assert_eq!(twin.bash("git commit"), ["main"]);
    twin.check_replay();
}

#[test]
fn records_that_keep_a_subagents_branch_are_not_believed() {
    let scratch = with_rule_about_main();
    let mut twin = Twin::begin(&scratch);

    twin.branch = "worktree-agent-a1";
    twin.stop("The subagent is done.");
    twin.prompt("Commit.");
    assert_eq!(twin.bash("git commit"), ["main"]);
    twin.check_replay();
}

#[test]
fn later_records_settle_a_switch_in_the_background() {
    let scratch = with_rule_about_main();
    let mut twin = Twin::begin(&scratch);

    switch_in_background(&mut twin);
    git(&scratch, "switch -c fix");
    twin.branch = "fix";
    notify(&mut twin, "completed");
    assert_eq!(twin.bash("git commit"), NONE);
    twin.check_replay();
}

#[test]
fn a_switch_that_fails_in_the_background_never_changed_the_branch() {
    let scratch = with_rule_about_main();
    let mut twin = Twin::begin(&scratch);

    switch_in_background(&mut twin);
    assert_eq!(twin.bash("git commit"), ["main"]);
    notify(&mut twin, "failed");
    assert_eq!(twin.bash("git commit"), ["main"]);
    twin.check_replay();
}

#[test]
fn the_branch_is_unknown_while_a_switch_runs_in_the_background() {
    let scratch = with_rule_about_main();
    let mut twin = Twin::begin(&scratch);

    switch_in_background(&mut twin);
    twin.bash("git commit");
    assert_eq!(twin.replay("").stdout, "");
    let unknown = twin.replay("--unknown");
    assert_eq!(unknown.column("tool_use_id"), ["toolu_1"]);
    assert_eq!(unknown.column("why"), ["branch"]);
}
