//! Remarks on a whole rule, near misses, spellings, suggestions and drift.

use serde_json::json;

use crate::scratch::{Ran, Scratch};
use crate::story::{CallResult, Story};
use crate::{blocking, in_repository, scratch, scratch_with_session};

fn replay_on_six_pushes(conditions: &str) -> Ran {
    let scratch = scratch_with_session(&["git push"; 6]);
    scratch.rule("r", &blocking(conditions));
    scratch.run("replay s.jsonl")
}

#[test]
fn a_rule_that_never_fires_names_the_condition_to_blame() {
    replay_on_six_pushes("when = { runs = 'git push', args = 'main' }")
        .says("`args` rules out the 6 events left");
}

#[test]
fn a_rule_that_always_fires_says_so() {
    replay_on_six_pushes("when.command = '.'").says("every one of 6 events");
}

/// The rule `r`, with a session of calls that a rule on `go build` or `.env` may overlook.
fn with_elusive_calls(conditions: &str) -> Scratch {
    let scratch = scratch_with_session(&[
        "go -C api build",
        "go vet",
        "python -c \"open('.env', 'w')\"",
        "cat .env",
    ]);
    scratch.rule("r", &blocking(conditions));
    scratch
}

fn near_misses(conditions: &str) -> Vec<String> {
    with_elusive_calls(conditions)
        .run("near r s.jsonl --json")
        .column("tool_use_id")
}

#[test]
fn another_spelling_is_a_near_miss_of_a_regex() {
    assert_eq!(near_misses("when.command = '^go build'"), ["toolu_0"]);
}

#[test]
fn a_path_in_another_language_is_a_near_miss_of_a_glob() {
    assert_eq!(near_misses("when.writes = '.env'"), ["toolu_2"]);
}

#[test]
fn a_regex_catches_only_one_spelling() {
    let scratch = with_elusive_calls("when.command = '^go build'");

    let rows = scratch.run("respell r 'go build .' --json").exits(1).rows();
    assert_eq!(rows.iter().filter(|row| row["caught"] == true).count(), 1);
}

#[test]
fn runs_catches_every_spelling() {
    let scratch = with_elusive_calls("when.runs = 'go build'");

    scratch
        .run("respell r 'go build .'")
        .exits(0)
        .says("go -C . build .");
}

/// Instructions, and a session that breaks one of them three times and is refused two pushes.
fn with_broken_instructions() -> Scratch {
    let scratch = scratch();
    scratch.write(
        "CLAUDE.md",
        "- Never use `pip`.\n\
         - Never run `go build`; use\n  `make`.\n\
         - Always be concise.\n\
         ```\nnever run `ls`\n```\n",
    );

    let push = json!({ "command": "git push origin x" });
    let refused = CallResult::Error("The user doesn't want to proceed");
    Story::of_commands(&scratch, &["go build", "go build", "go build", "echo pip"])
        .call_with("Bash", push.clone(), refused)
        .call_with("Bash", push, refused)
        .save(&scratch);
    scratch
}

#[test]
fn suggestions_are_ranked_by_source_and_real_violations() {
    let ran = with_broken_instructions()
        .run("suggest s.jsonl --json")
        .exits(0);

    // No rule can hold the model to being concise.
    assert_eq!(
        ran.column("rule"),
        ["no-bare-go-build", "no-go-build", "no-pip", "ask-git-push"]
    );
    assert_eq!(ran.column("violations"), ["3", "3", "0", "2"]);
}

#[test]
fn a_saved_suggestion_has_the_alternative_that_the_instruction_gives() {
    let scratch = with_broken_instructions();
    scratch.run("suggest s.jsonl --save no-go-build").exits(0);

    assert!(
        scratch
            .read_rule("no-go-build")
            .contains("instead = \"make\"")
    );
}

/// Runs a command on the demo's recordings and drafts.
fn on_the_demo(args: &str) -> Ran {
    let demo = crate::as_argument(&in_repository("recordings"));
    scratch().run(&format!(
        "{args} {demo}/sessions --rules {demo}/shop/drafts"
    ))
}

#[test]
fn the_demo_blocks_a_greeting_three_times() {
    let greeting = &on_the_demo("replay --rule delegate-first --json").rows()[0];

    assert_eq!(greeting["suspect"], "idle-turn");
    assert_eq!(greeting["blocks"], 3);
}

#[test]
fn the_demo_forgets_the_locales_as_its_context_grows() {
    let bands = on_the_demo("drift --rule sync-locales --json");

    assert_eq!(bands.column("firings")[..4], ["2", "1", "1", "1"]);
    assert_eq!(bands.column("followed")[..4], ["2", "1", "0", "0"]);
}

#[test]
fn drift_says_when_it_has_too_few_firings() {
    on_the_demo("drift --rule sync-locales").says("too few");
}
