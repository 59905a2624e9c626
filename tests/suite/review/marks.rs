//! A mark is saved as a test in the rule's file.

use serde_json::json;

use super::mark;
use crate::scratch::Scratch;
use crate::story::Story;
use crate::{blocking, scratch, scratch_with_session};

/// The calls of the session in `with_two_marks`.
const UNTESTED_COMMIT: usize = 3;
const TESTED_COMMIT: usize = 5;

/// A rule that reads history, with comments and a layout to keep.
fn commit_gate() -> String {
    let conditions = "[when]\nruns = 'git commit' # this one\n\n\
        [unless]\nseen = { runs = 'make', since = { writes = '*.rs' } }";
    format!("# Why.\n{}", blocking(conditions))
}

/// The gate, as `r`, marked right where it fires and where it passes.
fn with_two_marks() -> Scratch {
    let scratch = scratch();
    scratch.rule("r", &commit_gate());
    let private_commit = format!(
        "GH_TOKEN=ghp_abcdefghijklmnop git -C {} commit -F {}/note",
        scratch.project.display(),
        scratch.home.display()
    );
    Story::begin(&scratch)
        .prompt("private words")
        .bash("make")
        .bash("ls")
        .call(
            "Edit",
            json!({ "file_path": "a.rs", "new_string": "private" }),
        )
        .bash(&private_commit)
        .bash("make")
        .bash("git commit")
        .save(&scratch);

    mark(&scratch, "r", UNTESTED_COMMIT, "right");
    mark(&scratch, "r", TESTED_COMMIT, "right");
    scratch
}

#[test]
fn a_mark_leaves_the_rule_as_it_was_written() {
    let marked = with_two_marks().read_rule("r");

    assert!(marked.starts_with(&commit_gate()), "{marked}");
}

#[test]
fn a_mark_keeps_no_secret_no_path_and_nothing_that_the_rule_does_not_read() {
    let scratch = with_two_marks();
    let marked = scratch.read_rule("r");

    for word in [
        "private",
        "abcdefgh",
        scratch.root().to_str().unwrap(),
        "\"ls\"",
    ] {
        assert!(!marked.contains(word), "`{word}` is in:\n{marked}");
    }
}

#[test]
fn a_mark_is_a_test_with_the_history_that_it_needs() {
    with_two_marks()
        .run("test")
        .exits(0)
        .says("marks 2/2 met, 100% right");
}

#[test]
fn a_new_mark_replaces_the_old_one() {
    let scratch = with_two_marks();
    mark(&scratch, "r", UNTESTED_COMMIT, "wrong");

    scratch.run("test").exits(1).says("marks 1/2 met");
}

#[test]
fn taking_the_marks_away_restores_every_byte() {
    let scratch = with_two_marks();
    mark(&scratch, "r", UNTESTED_COMMIT, "wrong");
    mark(&scratch, "r", UNTESTED_COMMIT, "none");
    mark(&scratch, "r", TESTED_COMMIT, "none");

    assert_eq!(scratch.read_rule("r"), commit_gate());
}

#[test]
fn a_mark_on_a_pass_that_once_explains_has_the_earlier_firing() {
    let scratch = scratch_with_session(&["ls a", "pwd", "ls b"]);
    let reminder = "action = 'remind'\nmessage = 'x'\nonce = 'session'\nwhen.runs = 'ls'";
    for event in ["PreToolUse", "PostToolUse"] {
        scratch.rule("r", &format!("on = '{event}'\n{reminder}"));
        mark(&scratch, "r", 2, "right");

        scratch.run("test").exits(0).says("marks 1/1 met");
    }
}
