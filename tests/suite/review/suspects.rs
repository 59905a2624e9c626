//! Firings that look wrong.

use serde_json::json;

use crate::scratch::Scratch;
use crate::story::Story;
use crate::{blocking, scratch, scratch_with_session};

/// Blocks every stop.
const GATE: &str = "on = 'Stop'\naction = 'block'\nmessage = 'x'\nskip_idle = false\n";

/// The kind of suspect that each firing is, or `null`.
#[track_caller]
fn suspects(scratch: &Scratch) -> Vec<String> {
    scratch
        .run("replay s.jsonl --json")
        .exits(0)
        .column("suspect")
}

fn with_go_regex(commands: &[&str]) -> Scratch {
    let scratch = scratch_with_session(commands);
    scratch.rule("go", &blocking("when.command = 'go build'"));
    scratch
}

#[test]
fn text_that_nothing_executes_is_a_mention() {
    let scratch = with_go_regex(&[
        "git commit -m 'no go build'",
        "cat >a <<E\ngo build\nE",
        "grep 'go build' .",
        "ls # go build",
        "cargo build",
        "echo go build",
    ]);

    assert_eq!(suspects(&scratch), ["mention"; 6]);
}

#[test]
fn text_that_a_shell_executes_is_no_mention() {
    let scratch = with_go_regex(&[
        "go build # go build",
        "echo 'go build' | sh",
        "ssh host 'go build'",
        "echo \"$(go build)\"",
        "bash <<E\ngo build\nE",
    ]);

    assert_eq!(suspects(&scratch), ["null"; 5]);
}

#[test]
fn a_suspect_can_fail_the_replay() {
    with_go_regex(&["git commit -m 'no go build'"])
        .run("replay s.jsonl --fail-on suspect")
        .exits(1)
        .says("only in a commit message");
}

#[test]
fn a_replay_that_should_fail_on_suspects_needs_a_session() {
    // Without its path, `s.jsonl` is not one of the project's sessions.
    with_go_regex(&[])
        .run("replay --fail-on suspect")
        .exits(2)
        .says("no session");
}

/// The rules, as `r0`, `r1` and so on, with a session of four turns: small talk, a look around,
/// an edit that ends in a question, and four more edits.
fn with_four_turns(rules: &[&str]) -> Scratch {
    let scratch = scratch();
    for (index, rule) in rules.iter().enumerate() {
        scratch.rule(&format!("r{index}"), rule);
    }

    let edit = json!({ "file_path": "a.rs" });
    let mut story = Story::begin(&scratch).prompt("hello").say("Hi.");
    story = story.prompt("Do NOT deploy.").bash("ls").say("Looked.");
    story = story
        .prompt("Deploy.")
        .call("Edit", edit.clone())
        .say("Which one?");
    story = story.prompt("Both.");
    for _ in 0..4 {
        story = story.call("Edit", edit.clone());
    }
    story.say("Done.").save(&scratch);
    scratch
}

#[test]
fn a_gate_is_suspect_on_an_idle_or_unfinished_turn() {
    let expected = ["idle-turn", "unfinished-turn", "unfinished-turn", "null"];
    assert_eq!(suspects(&with_four_turns(&[GATE])), expected);
}

#[test]
fn a_gate_that_outlasts_the_client_is_a_loop() {
    let scratch = with_four_turns(&[&format!("{GATE}max_blocks = 20")]);

    assert_eq!(suspects(&scratch).last().unwrap(), "loop");
}

#[test]
fn a_word_after_not_is_negated() {
    let rule = "on = 'UserPromptSubmit'\naction = 'remind'\nmessage = 'x'\n\
        when.prompt = '(?i)deploy'";

    assert_eq!(suspects(&with_four_turns(&[rule])), ["negated", "null"]);
}

#[test]
fn a_reminder_that_repeats_within_a_turn_is_noise() {
    let rule = "on = 'PostToolUse'\ntool = 'Edit'\naction = 'remind'\nmessage = 'x'";

    let expected = ["null", "null", "noise", "noise", "noise"];
    assert_eq!(suspects(&with_four_turns(&[rule])), expected);
}

fn with_rival_rewrites() -> Scratch {
    let rewrite = "on = 'PreToolUse'\ntool = 'Bash'\naction = 'rewrite'\nset.timeout =";
    with_four_turns(&[&format!("{rewrite} 1"), &format!("{rewrite} 2")])
}

#[test]
fn two_rewrites_of_one_field_are_a_conflict() {
    assert_eq!(suspects(&with_rival_rewrites()), ["conflict"; 2]);
}

#[test]
fn overlap_names_the_rules_that_fire_together() {
    with_rival_rewrites().run("overlap s.jsonl").says("r0 + r1");
}
