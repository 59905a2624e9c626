//! What `doctor` finds, and what it leaves alone.

use std::fs;

use serde_json::{Value, json};

use crate::scratch;
use crate::scratch::{SETTINGS, Scratch, finish, with_fields};

// The lines in the settings that `hook` writes.
const MATCHER_LINE: u32 = 5;
const COMMAND_LINE: u32 = 9;
/// The first field after the command.
const FIELD_LINE: u32 = 10;

/// Settings with one hook, which runs `true` unless the fields say otherwise.
fn hook(event: &str, matcher: impl Into<Value>, fields: Value) -> String {
    let handler = with_fields(json!({ "type": "command", "command": "true" }), fields);
    let group = json!({ "matcher": matcher.into(), "hooks": [handler] });
    format!("{:#}", json!({ "hooks": { event: [group] } }))
}

fn matching(matcher: impl Into<Value>) -> String {
    hook("PreToolUse", matcher, json!({}))
}

fn having(fields: Value) -> String {
    hook("PreToolUse", "", fields)
}

fn running(command: &str) -> String {
    having(json!({ "command": command }))
}

/// A project with the settings, and with the scripts that they may name.
fn project_with(settings: &str) -> Scratch {
    let scratch = scratch();
    scratch.write(SETTINGS, settings);

    scratch.write(
        "gate.sh",
        "#!/bin/sh\n# stop_hook_active is not handled\nexit 2\n",
    );
    scratch.write("plain.sh", "true\n");
    scratch.write("windows.sh", "#!/bin/sh\r\ntrue\r\n");
    scratch.write(
        "sound-gate.sh",
        "#!/bin/sh\nTOOL_NAME=$(cat)\n\
         echo $TOOL_NAME | grep stop_hook_active || exit 2\n",
    );
    scratch.write("note.py", "'Reads stdin, not $CLAUDE_TOOL_INPUT.'\r\n");
    scratch
}

/// The settings get exactly one finding, whose message has the words.
#[track_caller]
fn check(settings: &str, code: &str, line: u32, words: &str) {
    let ran = project_with(settings).run("doctor --json").exits(1);

    assert_eq!(ran.column("code"), [code]);
    assert_eq!(ran.column("line"), [line.to_string()]);
    let message = &ran.column("message")[0];
    assert!(message.contains(words), "{message}");
}

#[track_caller]
fn check_sound(settings: &str) {
    project_with(settings).run("doctor").exits(0);
}

#[test]
fn invalid_json_costs_the_whole_file() {
    check(
        "{\n\"a\": 1,\n}",
        "invalid-json",
        3,
        "drops this whole file",
    );
}

#[test]
fn a_string_in_place_of_groups_costs_the_file_or_the_entry() {
    let on_tools = "{\"hooks\": {\n\"PreToolUse\": \"~/x.sh\"}}";
    check(on_tools, "string-shorthand", 2, "your deny rules included");

    let on_stop = r#"{"hooks": {"Stop": "~/x.sh"}}"#;
    check(on_stop, "string-shorthand", 1, "skips this entry");
}

#[test]
fn a_handler_or_an_event_outside_hooks_is_found() {
    let bare_handler = "{\"hooks\": {\"PreToolUse\": [\n{\"command\": \"x\"}]}}";
    check(bare_handler, "missing-wrapper", 2, "drops this whole file");
    check(r#"{"Stop": []}"#, "missing-wrapper", 1, "never run");
}

#[test]
fn a_misspelt_event_gets_the_right_name() {
    let settings = r#"{"hooks": {"preToolUse": []}}"#;
    check(settings, "unknown-event", 1, "did you mean `PreToolUse`");

    let made_up = r#"{"hooks": {"preEditHook": []}}"#;
    check(made_up, "unknown-event", 1, "use an event such as");
}

#[test]
fn disabled_hooks_are_found() {
    check(
        r#"{"disableAllHooks": true}"#,
        "hooks-disabled",
        1,
        "no hook runs",
    );
}

#[test]
fn a_repeated_key_is_found() {
    check("{\"a\": 1,\n\"a\": 2}", "duplicate-key", 2, "last one");
}

#[test]
fn a_matcher_that_is_no_string_is_found() {
    check(
        &matching(json!(["Bash"])),
        "matcher-shape",
        MATCHER_LINE,
        "drops",
    );
}

#[test]
fn a_matcher_that_never_matches_gets_its_likely_fix() {
    for (settings, words) in [
        (matching("Bash(git commit*)"), "\"if\""),
        (matching("bash"), "`Bash`"),
        (matching("mcp__stock"), "mcp__stock__.*"),
        (matching("(?i)bash"), "no valid regex"),
        (hook("SessionStart", "always", json!({})), "startup"),
    ] {
        check(&settings, "dead-matcher", MATCHER_LINE, words);
    }
}

#[test]
fn an_if_that_never_holds_is_found() {
    let without_a_tool = hook("Stop", "", json!({ "if": "Bash(*)" }));
    check(&without_a_tool, "dead-if", COMMAND_LINE, "never runs");

    let of_another_tool = hook("PreToolUse", "Write", json!({ "if": "Edit(*.ts)" }));
    check(&of_another_tool, "dead-if", COMMAND_LINE, "leaves out");
}

#[test]
fn a_timeout_in_milliseconds_is_found() {
    let settings = having(json!({ "timeout": 2000 }));
    check(&settings, "timeout-unit", FIELD_LINE, "33 minutes");
}

#[test]
fn a_timeout_that_is_no_number_is_found() {
    let settings = having(json!({ "timeout": "5" }));
    check(&settings, "timeout-type", FIELD_LINE, "drops");
}

#[test]
fn an_unknown_field_gets_the_one_that_was_meant() {
    let settings = having(json!({ "run_in_background": true }));
    check(&settings, "unknown-field", FIELD_LINE, "async");
}

#[test]
fn a_variable_that_the_client_never_sets_is_found() {
    let settings = running("echo \"$CLAUDE_TOOL_INPUT\" | grep x");
    check(&settings, "invented-variable", COMMAND_LINE, "stdin");
}

#[test]
fn a_variable_that_nothing_expands_is_found() {
    let quoted = running("'$CLAUDE_PROJECT_DIR/gate.sh'");
    check(&quoted, "literal-variable", COMMAND_LINE, "never found");

    let in_args = having(json!({ "command": "sh", "args": ["$CLAUDE_PROJECT_DIR/gate.sh"] }));
    check(&in_args, "literal-variable", COMMAND_LINE, "braces");
}

#[test]
fn a_missing_script_is_found() {
    let settings = running("python3 \"$CLAUDE_PROJECT_DIR\"/gone.py");
    check(
        &settings,
        "missing-script",
        COMMAND_LINE,
        "blocks every time",
    );
}

#[test]
fn a_script_with_windows_line_ends_is_found() {
    let settings = running("$CLAUDE_PROJECT_DIR/windows.sh");
    check(&settings, "crlf-script", COMMAND_LINE, "line ends");
}

#[test]
fn a_relative_path_to_a_script_is_found() {
    let settings = running("./gate.sh");
    check(&settings, "relative-script", COMMAND_LINE, "after a `cd`");
}

#[test]
#[cfg(unix)]
fn a_script_that_is_not_executable_is_found() {
    let settings = running("$CLAUDE_PROJECT_DIR/plain.sh");
    check(&settings, "not-executable", COMMAND_LINE, "chmod");
}

#[test]
fn a_block_by_exit_1_is_found() {
    let settings = running("echo BLOCKED; exit 1");
    check(&settings, "exit-1", COMMAND_LINE, "exit 1 blocks nothing");
}

#[test]
fn a_block_on_an_event_that_cannot_block_is_found() {
    let gate = json!({ "command": "$CLAUDE_PROJECT_DIR/gate.sh" });
    let settings = hook("SessionEnd", "", gate);
    check(&settings, "cannot-block", COMMAND_LINE, "stops nothing");
}

#[test]
fn a_stop_gate_that_never_lets_go_is_found() {
    let gate = json!({ "command": "$CLAUDE_PROJECT_DIR/gate.sh" });
    let settings = hook("Stop", "", gate);
    check(&settings, "stop-loop", COMMAND_LINE, "nine times");
}

#[test]
fn an_unreadable_file_hides_no_other() {
    let scratch = scratch();
    let in_utf16 = b"\xff\xfe{\0}\0";
    fs::write(scratch.project.join(SETTINGS), in_utf16).unwrap();
    scratch.write(".claude/settings.local.json", "{");

    let ran = scratch.run("doctor --json").exits(1);
    assert_eq!(ran.column("code"), ["unreadable", "invalid-json"]);
}

#[test]
fn a_byte_order_mark_is_sound() {
    check_sound("\u{feff}{}");
}

#[test]
fn an_operand_is_not_taken_for_a_script() {
    let lint = json!({ "command": "bash -lc '[[ 1 ]] && ruff check src/app.py'" });
    check_sound(&hook("UserPromptSubmit", ".*", lint));
}

#[test]
fn a_python_script_is_not_held_to_the_rules_of_the_shell() {
    check_sound(&running("python3 \"$CLAUDE_PROJECT_DIR/note.py\""));
}

#[test]
fn a_list_of_tools_with_an_if_and_a_long_timeout_is_sound() {
    let fields = json!({ "timeout": 600, "if": "Edit(*.ts)" });
    check_sound(&hook("PreToolUse", "Edit|Write|mcp__stock__lookup", fields));
}

#[test]
fn a_missing_script_is_sound_when_it_is_tested_for() {
    let guarded = json!({ "command": "[ -x ~/gone.sh ] && ~/gone.sh" });
    check_sound(&hook("PreToolUse", "mcp__.*", guarded));
}

#[test]
fn a_stop_gate_that_sets_its_own_variables_and_lets_go_is_sound() {
    let gate = json!({ "command": "sh", "args": ["${CLAUDE_PROJECT_DIR}/sound-gate.sh"] });
    check_sound(&hook("Stop", "*", gate));
}

#[test]
fn a_prompt_hook_is_sound() {
    check_sound(&with_prompt_hook());
}

fn with_prompt_hook() -> String {
    hook(
        "SubagentStop",
        "Explore",
        json!({ "type": "prompt", "prompt": "Done?" }),
    )
}

fn freshly_exported() -> Scratch {
    let scratch = project_with(&with_prompt_hook());
    scratch.run("new gate --from test-after-edit").exits(0);
    scratch.export();
    scratch
}

#[test]
fn a_fresh_export_is_sound() {
    freshly_exported().run("doctor").exits(0);
}

#[test]
fn an_export_needs_dryhook_on_the_path() {
    let scratch = freshly_exported();
    let mut doctor = scratch.dryhook("doctor");
    doctor.env("PATH", "/nowhere");

    finish(doctor, "").exits(1).says("not on PATH");
}
