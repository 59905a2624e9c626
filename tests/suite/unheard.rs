//! Hooks that do nothing although they look sound, as `doctor` and `replay` find them.

use serde_json::{Value, json};

use crate::scratch::{SETTINGS, Scratch, finish};
use crate::{Story, scratch};

const SCRIPT: &str = "\"$CLAUDE_PROJECT_DIR\"/h.sh";

/// Settings with a hook for each command.
fn settings(event: &str, commands: &[&str]) -> String {
    let handlers: Vec<Value> = commands
        .iter()
        .map(|command| json!({ "type": "command", "command": command }))
        .collect();
    format!(
        "{:#}",
        json!({ "hooks": { event: [{ "hooks": handlers }] } })
    )
}

fn codes(scratch: &Scratch) -> Vec<String> {
    scratch.run("doctor --json").column("code")
}

#[track_caller]
fn check_script(event: &str, text: &str, expected: &[&str]) {
    let scratch = scratch();
    scratch.write("h.sh", text);
    scratch.write(SETTINGS, &settings(event, &[SCRIPT]));
    assert_eq!(codes(&scratch), expected);
}

#[test]
fn a_script_must_be_readable_by_its_interpreter() {
    let conflict = "#!/bin/sh\n<<<<<<< HEAD\na\n=======\nb\n>>>>>>> side\n";
    check_script("UserPromptSubmit", conflict, &["syntax-error"]);
    check_script("Stop", "#!/bin/sh\nif true; then\n", &["syntax-error"]);
    #[cfg(unix)]
    check_script("Stop", "#!/usr/bin/env no-such\n", &["missing-program"]);
    check_script("Stop", "#!/bin/sh\nif true; then :; fi\n", &[]);
}

#[test]
fn a_script_must_keep_to_the_protocol() {
    let reply = "#!/bin/sh\necho '{\"hookSpecificOutput\": {}}'\n";
    check_script("PreToolUse", reply, &["ignored-reply"]);
    let reader = "#!/bin/sh\ncommand -v jq && jq .tool_name\n";
    check_script("Stop", reader, &["invented-field"]);
    check_script("PreToolUse", reader, &[]);
}

#[test]
fn hooks_in_a_file_that_the_client_never_opens_are_found() {
    let scratch = scratch();
    let hooks = settings("Stop", &["true"]);
    scratch.write(".claude/hooks.json", &hooks);
    assert_eq!(codes(&scratch), ["unread-file"]);

    scratch.write(SETTINGS, &hooks);
    scratch.run("doctor").exits(0);
}

#[test]
fn a_path_with_a_space_needs_quotes() {
    let scratch = scratch();
    scratch.write("my shop/h.sh", "#!/bin/sh\n");
    for (command, expected) in [
        ("sh $CLAUDE_PROJECT_DIR/h.sh", &["unquoted-path"][..]),
        ("${CLAUDE_PROJECT_DIR}/h.sh", &["unquoted-path"]),
        (SCRIPT, &[]),
    ] {
        scratch.write(
            "my shop/.claude/settings.json",
            &settings("Stop", &[command]),
        );
        let mut doctor = scratch.dryhook("doctor --json");
        doctor.current_dir(scratch.project.join("my shop"));
        assert_eq!(finish(doctor, "").column("code"), expected);
    }
}

#[test]
fn one_cause_is_told_once_with_all_its_lines() {
    let scratch = scratch();
    scratch.write("a.sh", "#!/bin/sh\n");
    scratch.write("b.sh", "#!/bin/sh\n");
    scratch.write(
        SETTINGS,
        &settings("Stop", &["./a.sh", "./b.sh", "./a.sh x"]),
    );

    assert_eq!(codes(&scratch), ["relative-script"]);
    scratch.run("doctor").says("likewise on lines 12, 16");
}

#[test]
fn the_hooks_of_managed_settings_are_checked() {
    let scratch = scratch();
    let hooks = settings("Stop", &["/no/such/hook.sh"]);
    scratch.write("policy/managed-settings.d/a.json", &hooks);

    let mut doctor = scratch.dryhook("doctor --json");
    doctor.env("DRYHOOK_MANAGED_DIR", scratch.project.join("policy"));
    assert_eq!(finish(doctor, "").column("code"), ["missing-script"]);
}

#[test]
fn the_hooks_of_skills_and_agents_are_checked() {
    let text = "---\nname: a\nhooks:\n  PreToolUse:\n    - matcher: bash\n      hooks:\n\
                \x20       - type: command\n          command: $CLAUDE_PLUGIN_ROOT/h.sh\n\
                model: opus\n---\nhooks: none\n";
    let scratch = scratch();
    scratch.write(".claude/agents/team/a.md", text);
    scratch.write(".claude/skills/a/SKILL.md", text);

    let ran = scratch.run("doctor --json");
    assert_eq!(
        ran.column("code"),
        ["dead-matcher", "dead-matcher", "missing-script"]
    );
    assert_eq!(ran.column("line"), ["5", "5", "8"]);
}

#[test]
#[cfg(unix)]
fn replay_flags_what_reaches_nobody() {
    let scratch = scratch();
    Story::of_commands(&scratch, &["git push -f"]).save(&scratch);

    for (hook, verdict) in [
        ("echo Careful", "error"),
        ("no-such-parser; true", "error"),
        ("echo No; exit 2", "block"),
    ] {
        let mut replay = scratch.dryhook("replay s.jsonl --on PreToolUse --json --hook");
        replay.arg(hook);
        let ran = finish(replay, "");
        assert_eq!(ran.column("verdict"), [verdict], "{hook}");
        assert_eq!(ran.column("suspect"), ["no-effect"], "{hook}");
    }
}
