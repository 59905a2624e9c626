//! From the first screen to a rule that works.

use serde_json::json;

use super::key::{BACKSPACE, CTRL_S, ENTER};
use super::{SIZE, edit_end_of_line, kept_demo, open_story};
use crate::pty::Pty;
use crate::scratch;
use crate::scratch::Scratch;
use crate::story::Story;

#[test]
fn the_greeting_is_released_by_an_edit_and_the_exported_gate_agrees() {
    let mut scratch = scratch();
    let mut pty = kept_demo(&mut scratch);
    pty.sees("✗ 3 block")
        .sees("Hello! What would you like")
        .sees("blocks 3 stops in a row");

    // `skip_idle = false` becomes `true`, by way of a text that is invalid.
    edit_end_of_line(&mut pty, 6).press(&BACKSPACE.repeat(2));
    pty.sees("✗ invalid").sees("stale");
    pty.press(&BACKSPACE.repeat(3)).press("true");
    pty.sees("-2 released")
        .sees("Why this stop passes")
        .sees("✗ 1 block");

    pty.escape().press("x");
    pty.sees("tests 2/2 pass").sees("dryhook hook; exit 0");
    pty.press("y").sees("Exported.");
    pty.press("q").ends_restored();

    assert_gate_holds_only_unreviewed_work(&scratch);
}

fn assert_gate_holds_only_unreviewed_work(scratch: &Scratch) {
    let greeting = json!({ "prompt": "hello", "prompt_id": "1" });
    scratch.hook("UserPromptSubmit", greeting).exits(0);
    assert_eq!(scratch.hook("Stop", json!({})).exits(0).stdout, "");

    let task = json!({ "prompt": "Fix it.", "prompt_id": "2" });
    scratch.hook("UserPromptSubmit", task).exits(0);
    scratch.bash("PreToolUse", "1", "make").exits(0);
    assert_eq!(
        scratch.hook("Stop", json!({})).column("decision"),
        ["block"]
    );

    let review = json!({ "tool_name": "Agent", "tool_use_id": "2" });
    scratch.hook("PostToolUse", review).exits(0);
    assert_eq!(scratch.hook("Stop", json!({})).stdout, "");
}

#[test]
fn two_regexes_are_brought_to_no_wrong_firing_by_marks_and_fixes_alone() {
    let mut scratch = scratch();
    let mut pty = kept_demo(&mut scratch);

    pty.press("ll").sees("no-go-build.toml");
    pty.press("F").sees("use `runs`");
    pty.press(ENTER).sees("+1 caught");
    pty.press("nw").sees("Marked wrong");
    pty.press("F").sees("Allow it on");
    pty.press(ENTER).press("xy").sees("Exported.");

    // These keys are typed ahead: each has to wait for the replay that the one before starts.
    pty.press("lll").sees("use-uv.toml");
    pty.press("F")
        .press(ENTER)
        .press("nnwF")
        .sees("through `uv run`");
    pty.press(ENTER).press("xy").sees("Exported.");

    assert!(pty.keystrokes < 30, "{}", pty.keystrokes);
    pty.press("q").ends_restored();

    assert_eq!(
        caught_by(&scratch, "no-go-build"),
        ["go build -o shop ./api", "go -C api build"]
    );
    assert_eq!(caught_by(&scratch, "use-uv"), ["python scripts/seed.py"]);
    scratch.run("export --check no-go-build use-uv").exits(0);
}

/// The commands in the demo's sessions on which the rule fires.
fn caught_by(scratch: &Scratch, rule: &str) -> Vec<String> {
    scratch
        .run(&format!("replay sessions --json --rule {rule}"))
        .column("about")
}

#[test]
fn a_project_without_sessions_leads_to_the_demo() {
    let scratch = scratch();
    let mut pty = Pty::start(&scratch, "", SIZE, &[]);

    pty.sees("no sessions here yet").sees("~/.claude/projects/");
    pty.press("d").sees("idle-turn");
    pty.press("q").ends_restored();
}

#[test]
fn a_project_without_rules_gets_its_first_from_a_row() {
    let scratch = scratch();
    Story::of_commands(&scratch, &["cd x && npm run build"]).save(&scratch);
    let mut pty = open_story(&scratch);

    pty.sees("rule from this row").sees("npm run build");
    pty.press("jc")
        .sees("runs = \"npm run build\"")
        .sees("+1 caught");
    pty.press(CTRL_S).sees("Saved");
    scratch.run("test no-npm-run-build").exits(0);
}
