//! Hooks that are installed already, and the consent that a script needs.

use serde_json::json;

use super::key::{BACKSPACE, CTRL_S, CTRL_Z, ENTER};
use super::{edit_end_of_line, kept_demo, open_story};
use crate::scratch;
use crate::story::Story;

#[test]
fn an_installed_script_runs_only_after_consent() {
    let mut scratch = scratch();
    let mut pty = kept_demo(&mut scratch);

    pty.press("H").sees("would run");
    pty.press(ENTER)
        .sees("Run no-force-push.sh")
        .sees("sandbox");
    pty.press("y").press("A").sees("1 error");
    pty.press("n")
        .sees("exit 1 blocks nothing; the call goes ahead")
        .sees("BLOCKED: no force pushes.");

    // `exit 1` becomes `exit 2`. The user's own edit needs no new consent.
    edit_end_of_line(&mut pty, 5).press(BACKSPACE).press("2");
    pty.press(CTRL_S).sees("1 block").sees("~1 changed");

    pty.escape().press("D").sees("stop-loop");
    pty.escape().press("q").ends_restored();
}

#[test]
fn an_adopted_hook_keeps_its_if() {
    let scratch = scratch();
    Story::of_commands(&scratch, &["ls", "rm x"]).save(&scratch);
    let handler = json!({ "type": "command", "command": "exit 2", "if": "Bash(rm *)" });
    let settings = json!({ "hooks": { "PreToolUse": [{ "hooks": [handler] }] } });
    scratch.write(".claude/settings.json", &settings.to_string());

    let mut pty = open_story(&scratch);
    pty.sees("rm x");
    pty.press("H").sees("would run");
    pty.press(ENTER).sees("sandbox");
    pty.press("y").sees("✗ 1 block");
    pty.press("a").sees("runs = \"rm\"").sees("✗ 1 block");
}

#[test]
fn saving_a_rule_gives_no_consent_to_a_script_that_somebody_else_changed() {
    let scratch = scratch();
    Story::of_commands(&scratch, &["ls"]).save(&scratch);
    scratch.write(".claude/dryhook/no.sh", "#!/bin/sh\nexit 2\n");
    scratch.rule("go", "on = 'PreToolUse'\nscript = 'no.sh'");

    let mut pty = open_story(&scratch);
    pty.sees("would run");
    pty.press("!").sees("sandbox");
    pty.press("y").sees("✗ 1 block");

    // The script changes while the rule is invalid, and so names no script.
    pty.press("ex").sees("✗ invalid");
    scratch.write(".claude/dryhook/no.sh", "#!/bin/sh\necho other; exit 2\n");
    pty.press(CTRL_S).sees("Saved");
    pty.press(CTRL_Z).press(CTRL_S);
    pty.sees("✓ valid").loses("[unsaved]").sees("would run");
}

#[test]
fn the_outcome_has_a_linters_line_and_a_formatters_diff() {
    let scratch = scratch();
    let input = json!({ "file_path": scratch.project.join("a.py"), "content": "x\nTODO\n" });
    let story = Story::begin(&scratch).prompt("Go.").call("Write", input);
    story.say("Done.").save(&scratch);
    let run = "run = 'grep -Hn TODO {path}; echo y >> {path}; false'";
    scratch.rule(
        "r",
        &format!("on = 'PostToolUse'\nwhen.writes = '*.py'\n{run}\n"),
    );

    let mut pty = open_story(&scratch);
    pty.sees("would run").press("!").sees("sandbox");
    pty.press("y")
        .sees("1 warn")
        .press("n")
        .sees("on a.py: exit 1");
    pty.sees("2 │ TODO").sees("It changes a.py:");
}
