//! `branch` and `worktree`, in real repositories.

use serde_json::json;

use super::twin::Twin;
use super::{NONE, git, repository, warn};
use crate::scratch;
use crate::scratch::Scratch;

fn warn_of_branches(scratch: &Scratch, event: &str, other: &str) {
    warn(scratch, "main", event, "when.branch = 'main'");
    warn(scratch, "other", event, &format!("when.branch = '{other}'"));
}

fn switch_to_fix(twin: &mut Twin, scratch: &Scratch) -> Vec<String> {
    let input = json!({ "command": "git switch -c fix" });
    twin.call_that("Bash", input, "ok", |twin, _| {
        git(scratch, "switch -c fix");
        twin.branch = "fix";
    })
}

#[test]
fn the_branch_is_that_of_the_edited_files_checkout() {
    let scratch = repository();
    git(&scratch, "worktree add -b fix ../fix");
    warn_of_branches(&scratch, "PreToolUse", "fix");

    let mut twin = Twin::begin(&scratch);
    assert_eq!(twin.write("a.rs"), ["main"]);
    assert_eq!(twin.write("../fix/a.rs"), ["other"]);
    assert_eq!(twin.bash("git -C ../fix commit"), ["other"]);
    twin.check_replay();
}

#[test]
fn a_subagent_in_its_own_worktree_is_on_that_branch() {
    let scratch = repository();
    let top = ".claude/worktrees/agent-a1";
    git(
        &scratch,
        &format!("worktree add -b worktree-agent-a1 {top}"),
    );
    warn_of_branches(&scratch, "PreToolUse", "worktree-*");

    let mut twin = Twin::begin(&scratch);
    twin.agent = Some("a1");
    twin.cwd = scratch.project.join(top);
    twin.user_record("Commit it.", json!({}));
    assert_eq!(twin.bash("git commit"), ["other"]);
    twin.stop("Done.");

    twin.agent = None;
    twin.cwd = scratch.project.clone();
    assert_eq!(twin.bash("git commit"), ["main"]);

    git(&scratch, &format!("worktree remove {top}"));
    twin.check_replay();
}

#[test]
fn worktree_tells_a_linked_checkout_from_the_main_one() {
    let scratch = repository();
    git(&scratch, "worktree add -b fix ../fix");
    warn(&scratch, "linked", "PreToolUse", "when.worktree = true");
    warn(&scratch, "main", "PreToolUse", "when.worktree = false");

    let mut twin = Twin::begin(&scratch);
    assert_eq!(twin.write("a.rs"), ["main"]);
    assert_eq!(twin.write("../fix/a.rs"), ["linked"]);
    assert_eq!(twin.bash("git -C ../fix commit"), ["linked"]);
    assert_eq!(twin.bash("git -C .. status"), NONE);
    twin.check_replay();
}

#[test]
fn after_a_switch_its_call_still_has_the_branch_that_it_began_on() {
    let scratch = repository();
    warn_of_branches(&scratch, "PostToolUse", "fix");

    let mut twin = Twin::begin(&scratch);
    assert_eq!(switch_to_fix(&mut twin, &scratch), ["main"]);
    assert_eq!(twin.bash("git commit"), ["other"]);
    twin.check_replay();
}

#[test]
#[cfg(unix)]
fn a_repository_with_reference_tables_has_a_branch_too() {
    let scratch = scratch();
    let mut init = scratch.command("git");
    init.args(["init", "-b", "main", "--ref-format=reftable"]);
    if !init.output().unwrap().status.success() {
        eprintln!("skipped: reference tables need git 2.45");
        return;
    }
    git(&scratch, "commit --allow-empty -m start");
    git(&scratch, "worktree add -b feature ../feature");
    warn_of_branches(&scratch, "PreToolUse", "f*");

    let mut twin = Twin::begin(&scratch);
    assert_eq!(twin.write("../feature/a.rs"), ["other"]);
    assert_eq!(switch_to_fix(&mut twin, &scratch), ["main"]);
    assert_eq!(twin.bash("git commit"), ["other"]);
    twin.check_replay();
}
