//! The reasons that `replay --unknown` gives for having no verdict.

use serde_json::json;

use super::twin::Twin;
use super::{NONE, repository, warn};
use crate::scratch;

/// Replay shows no firing, and gives these reasons.
#[track_caller]
fn check_unknown(twin: &Twin, expected: &[&str]) {
    assert_eq!(twin.replay("").stdout, "");
    assert_eq!(twin.replay("--unknown").column("why"), expected);
}

#[test]
fn a_command_that_cannot_be_parsed() {
    let scratch = scratch();
    warn(&scratch, "rm", "PreToolUse", "when.runs = 'rm'");

    let mut twin = Twin::begin(&scratch);
    assert_eq!(twin.bash("rm 'a"), NONE);
    assert_eq!(twin.bash("ls 'a"), NONE);
    check_unknown(&twin, &["unparsed"]);
}

#[test]
fn a_branch_that_only_running_the_command_would_tell() {
    let scratch = repository();
    let conditions = "when.runs = 'git commit'\nwhen.branch = 'main'";
    warn(&scratch, "main", "PreToolUse", conditions);

    let mut twin = Twin::begin(&scratch);
    assert_eq!(twin.bash("git switch \"$(cat name)\" && git commit"), NONE);
    check_unknown(&twin, &["branch"]);
}

#[test]
fn a_count_that_rests_on_an_unknown_event() {
    let scratch = repository();
    let seen = "when.seen = { runs = 'git commit', branch = 'main' }";
    let conditions = format!("when.runs = 'git push'\n{seen}");
    warn(&scratch, "push", "PreToolUse", &conditions);

    let mut twin = Twin::begin(&scratch);
    let input = json!({ "command": "git switch fix", "run_in_background": true });
    twin.call("Bash", input, "Command running in background with ID: b1.");
    twin.bash("git commit");
    twin.bash("git push");
    check_unknown(&twin, &["earlier-event"]);
}

#[test]
fn a_switch_back_that_runs_in_the_background() {
    let scratch = repository();
    let conditions = "when.runs = 'git commit'\nwhen.branch = 'fix'";
    warn(&scratch, "fix", "PreToolUse", conditions);

    let mut twin = Twin::begin(&scratch);
    let input = json!({ "command": "git switch -", "run_in_background": true });
    twin.call("Bash", input, "Command running in background with ID: b1.");
    twin.bash("git commit");
    check_unknown(&twin, &["branch"]);
}

#[test]
fn the_first_prompt_of_a_fork() {
    let scratch = scratch();
    let conditions = "when.seen = { runs = 'make' }";
    warn(&scratch, "built", "UserPromptSubmit", conditions);

    let mut twin = Twin::before_prompt(&scratch);
    twin.user_record(
        "Build.",
        json!({ "promptId": "new", "turnPromptId": "old" }),
    );
    twin.bash("make");
    twin.stop("Done.");
    twin.user_record(
        "Go on.",
        json!({ "promptId": "new", "turnPromptId": "new" }),
    );
    check_unknown(&twin, &["fork"]);
}

#[test]
fn the_first_prompt_of_a_fork_that_copied_only_a_summary() {
    for (summary_id, firings, unknown) in [("new", 0, &["fork"][..]), ("old", 1, &[])] {
        let scratch = scratch();
        let conditions = "when.seen = { runs = 'make' }";
        warn(&scratch, "built", "UserPromptSubmit", conditions);

        let mut twin = Twin::before_prompt(&scratch);
        let summary = json!({ "promptId": summary_id, "isCompactSummary": true });
        twin.user_record("So far, a build.", summary);
        twin.bash("make");
        twin.stop("Done.");
        let prompt = json!({ "promptId": "new", "turnPromptId": "new" });
        twin.user_record("Go on.", prompt);

        assert_eq!(twin.replay("").stdout.lines().count(), firings);
        assert_eq!(twin.replay("--unknown").column("why"), unknown);
    }
}

#[test]
fn the_call_that_leaves_the_worktree_that_the_session_began_in() {
    let scratch = repository();
    warn(&scratch, "linked", "PostToolUse", "when.worktree = true");

    let mut twin = Twin::before_prompt(&scratch);
    twin.cwd = scratch.project.join(".claude/worktrees/fix");
    twin.prompt("Leave.");
    twin.call_that("ExitWorktree", json!({}), "ok", |twin, _| {
        twin.cwd = scratch.project.clone();
    });
    check_unknown(&twin, &["left-worktree"]);
}

#[test]
fn the_start_of_a_resume_that_goes_back_into_a_worktree() {
    let scratch = repository();
    warn(&scratch, "linked", "SessionStart", "when.worktree = true");

    let mut twin = Twin::begin(&scratch);
    twin.call_that("EnterWorktree", json!({}), "ok", |twin, _| {
        twin.cwd = scratch.project.join(".claude/worktrees/fix");
    });
    twin.stop("Entered.");
    twin.resume();
    twin.prompt("Go on.");
    check_unknown(&twin, &["branch"]);
}
