//! Reading a session: the model's text, the runs of hooks, a row in full, and jumps between rows.

use serde_json::json;

use super::key::ENTER;
use super::open_story;
use crate::pty::Pty;
use crate::scratch::Scratch;
use crate::story::{CallResult, Story};
use crate::{blocking, scratch};

/// A slow hook, a failing one, and a block that the agent gets round.
fn with_hooks() -> (Scratch, Pty) {
    let scratch = scratch();
    let ran = |kind, id, command, ms| {
        json!({ "type": kind, "hookEvent": "PostToolUse", "toolUseID": id, "command": command,
                "durationMs": ms, "stderr": "lint: not found" })
    };
    let denial = CallResult::Error("PreToolUse:Bash hook error: [exit 2]: Keep the build.");
    Story::begin(&scratch)
        .prompt("Tidy up.")
        .bash("ls")
        .attach(ran("hook_success", "toolu_0", "notify", 9000))
        .attach(ran("hook_non_blocking_error", "toolu_0", "lint", 3))
        .say("The old output is in the way.")
        .call_with("Bash", json!({ "command": "rm -rf build" }), denial)
        .bash("pwd")
        .bash("rm -r build")
        .say("Done.")
        .save(&scratch);

    let mut pty = open_story(&scratch);
    pty.sees("≠ 1 got round  ∅ 1 failed  ▲ 1 slow");
    (scratch, pty)
}

#[test]
fn the_summary_leads_to_a_hooks_slowest_run_and_to_its_errors() {
    let (_scratch, mut pty) = with_hooks();
    pty.press("i").sees("took 9.0 s in 1 run");
    pty.press("s").sees("✓ ok after 9.0 s");
    pty.press("ije").sees("PostToolUse hook errors 2 of");
    pty.sees("to you    lint: not found").loses("rm -rf build");
}

#[test]
fn after_a_block_one_key_goes_to_what_the_agent_did_and_back() {
    let (_scratch, mut pty) = with_hooks();
    pty.press("ijjb")
        .sees("the agent got round it: #4 Bash rm -r build");
    pty.press("J").sees("What led to #4");
    pty.press("J").sees("PreToolUse hook blocks 2 of");
}

#[test]
fn only_an_installed_hook_is_replayed_from_the_summary() {
    let (scratch, mut pty) = with_hooks();
    pty.press("ijjr").sees("a recorded one is never run");

    let group = json!({ "hooks": [{ "type": "command", "command": "exit 2" }] });
    let settings = json!({ "hooks": { "PreToolUse": [group] } });
    scratch.write(".claude/settings.json", &settings.to_string());
    pty.press("ijjr").sees("on the recorded events?");
}

#[test]
fn the_models_text_is_searched_and_can_be_hidden() {
    let (_scratch, mut pty) = with_hooks();
    pty.sees("» The old output is in the way.");
    pty.press("/output").press(ENTER).sees("/output 2 of");
    pty.press("j").sees("What led to #2");
    pty.sees("Claude    The old output")
        .sees("you       Tidy up.");
    pty.escape().press(".").loses("» The old");
    pty.sees("↳ hook").press(",").loses("↳ hook");
}

#[test]
fn a_firing_row_can_be_read_in_full() {
    let scratch = scratch();
    scratch.rule("cat", &blocking("when.runs = 'cat'"));
    let text: Vec<String> = (1..=18).map(|line| format!("line {line}")).collect();
    let command = format!("cat <<EOF\n{}\nEOF", text.join("\n"));
    Story::of_commands(&scratch, &[&command]).save(&scratch);

    let mut pty = open_story(&scratch);
    pty.sees("18 more lines").sees("Claude is told");
    pty.press("3+").sees("line 18").loses("more lines");
    pty.escape()
        .press("o")
        .sees("What led to it")
        .sees("line 18");
}

#[test]
fn a_seen_firing_names_its_calls_and_one_key_jumps_there_and_back() {
    let scratch = scratch();
    let conditions = "when.runs = 'git push'\nwhen.seen = { runs = 'touch', since.runs = 'make' }";
    scratch.rule("push", &blocking(conditions));
    let commands = [
        "touch a", "make", "touch b", "ls", "touch c", "ls", "git push",
    ];
    Story::of_commands(&scratch, &commands).save(&scratch);

    let mut pty = open_story(&scratch);
    pty.sees("2 such calls before this");
    pty.sees("#5 Bash touch c")
        .sees("#3 Bash touch b")
        .loses("#1 Bash");
    pty.press("J").sees("Why #5 passes");
    pty.press("J").sees("Why #7 fires");
}

#[test]
fn sessions_are_set_apart_also_among_firings() {
    let scratch = scratch();
    scratch.rule("ls", &blocking("when.runs = 'ls'"));
    for name in ["one", "two"] {
        let story = Story::new(name, &scratch.project).prompt(&format!("Session {name}"));
        story.bash(&format!("ls {name}")).save(&scratch);
    }

    let mut pty = Pty::start(&scratch, "one.jsonl two.jsonl", super::SIZE, &[]);
    pty.sees("2 sessions").press(ENTER).sees("Why #1 fires");
    pty.press("f").press(ENTER).sees("firings 2 of 4");
    pty.sees("── Session one").sees("── Session two");
    pty.press("j").sees("$ ls two").press("k").sees("$ ls one");
}

#[test]
fn the_outcome_says_that_a_recorded_hook_sent_the_agent_back() {
    let scratch = scratch();
    let story = Story::begin(&scratch).prompt("Go.").say("Done.");
    let story = story.prompt("Stop hook feedback:\nTest first.");
    story.say("Tested.").save(&scratch);

    let mut pty = open_story(&scratch);
    pty.sees("Tested.")
        .press("j")
        .sees("the agent had to keep working");
    pty.sees("a Stop hook blocked: Test first.");
    pty.press("J").sees("the agent stopped");
}

#[test]
fn a_search_prefers_the_phrase_and_shows_it_in_its_row() {
    let scratch = scratch();
    let long = format!(
        "{} so the old build goes.",
        "Much is said here, ".repeat(20)
    );
    let story = Story::begin(&scratch).prompt("Go.").bash("build old");
    story.say(&long).bash("ls").bash("pwd").save(&scratch);

    let mut pty = open_story(&scratch);
    pty.sees("pwd").press("\x06old build").press(ENTER);
    pty.sees("What Claude wrote")
        .sees("» … re, so the old build goes.");
    pty.press("#3").press(ENTER).sees("What led to #3");
    pty.sees("at #2     Much is said")
        .sees("just now  #2 Bash ls");
    pty.sees("no words or thinking are recorded");
}

#[test]
fn the_rows_of_parallel_subagents_name_the_call_that_started_them() {
    let path = crate::in_repository("tests/data/golden/parallel-subagents/projects");
    let scratch = scratch();
    let mut pty = Pty::start(&scratch, path.to_str().unwrap(), super::SIZE, &[]);
    pty.sees("#1├ ").sees("#2├ ");
}
