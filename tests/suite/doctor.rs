//! What `doctor` finds, and what it leaves alone.

use serde_json::{Value, json};

use crate::scratch;

fn hook(event: &str, matcher: Value, fields: Value) -> String {
    let mut handler = json!({ "type": "command", "command": "true" });
    handler
        .as_object_mut()
        .unwrap()
        .extend(fields.as_object().unwrap().clone());
    format!(
        "{:#}",
        json!({ "hooks": { event: [{ "matcher": matcher, "hooks": [handler] }] } })
    )
}

#[test]
fn each_fault_has_its_line_and_consequence() {
    let scratch = scratch();
    scratch.write(
        "gate.sh",
        "#!/bin/sh\n# stop_hook_active is not handled\nexit 2\n",
    );
    scratch.write("plain.sh", "true\n");
    scratch.write("windows.sh", "#!/bin/sh\r\ntrue\r\n");
    let pre = |matcher: &str, fields| hook("PreToolUse", matcher.into(), fields);
    let run = |event, command: &str| hook(event, "".into(), json!({ "command": command }));
    for (settings, code, line, says) in [
        (
            "{\n\"a\": 1,\n}".into(),
            "invalid-json",
            3,
            "drops this whole file",
        ),
        (
            "{\"hooks\": {\n\"PreToolUse\": \"~/x.sh\"}}".into(),
            "string-shorthand",
            2,
            "your deny rules included",
        ),
        (
            "{\"hooks\": {\"Stop\": \"~/x.sh\"}}".into(),
            "string-shorthand",
            1,
            "skips this entry",
        ),
        (
            "{\"hooks\": {\"PreToolUse\": [\n{\"command\": \"x\"}]}}".into(),
            "missing-wrapper",
            2,
            "drops this whole file",
        ),
        ("{\"Stop\": []}".into(), "missing-wrapper", 1, "never run"),
        (
            "{\"hooks\": {\"preToolUse\": []}}".into(),
            "unknown-event",
            1,
            "did you mean `PreToolUse`",
        ),
        (
            "{\"disableAllHooks\": true}".into(),
            "hooks-disabled",
            1,
            "no hook runs",
        ),
        (
            "{\"a\": 1,\n\"a\": 2}".into(),
            "duplicate-key",
            2,
            "last one",
        ),
        (
            hook("PreToolUse", json!(["Bash"]), json!({})),
            "matcher-shape",
            5,
            "drops",
        ),
        (
            pre("Bash(git commit*)", json!({})),
            "dead-matcher",
            5,
            "\"if\"",
        ),
        (pre("bash", json!({})), "dead-matcher", 5, "`Bash`"),
        (
            pre("mcp__stock", json!({})),
            "dead-matcher",
            5,
            "mcp__stock__.*",
        ),
        (
            pre("(?i)bash", json!({})),
            "dead-matcher",
            5,
            "no valid regex",
        ),
        (
            hook("SessionStart", "always".into(), json!({})),
            "dead-matcher",
            5,
            "startup",
        ),
        (
            hook("Stop", "".into(), json!({ "if": "Bash(*)" })),
            "dead-if",
            9,
            "never runs",
        ),
        (
            pre("Write", json!({ "if": "Edit(*.ts)" })),
            "dead-if",
            9,
            "leaves out",
        ),
        (
            pre("", json!({ "timeout": 2000 })),
            "timeout-unit",
            10,
            "33 minutes",
        ),
        (
            pre("", json!({ "timeout": "5" })),
            "timeout-type",
            10,
            "drops",
        ),
        (
            pre("", json!({ "run_in_background": true })),
            "unknown-field",
            10,
            "async",
        ),
        (
            run("PreToolUse", "echo \"$CLAUDE_TOOL_INPUT\" | grep x"),
            "invented-variable",
            9,
            "stdin",
        ),
        (
            run("PreToolUse", "python3 \"$CLAUDE_PROJECT_DIR\"/gone.py"),
            "missing-script",
            9,
            "blocks every time",
        ),
        (
            run("PreToolUse", "'$CLAUDE_PROJECT_DIR/gate.sh'"),
            "literal-variable",
            9,
            "never found",
        ),
        (
            pre(
                "",
                json!({ "command": "sh", "args": ["$CLAUDE_PROJECT_DIR/gate.sh"] }),
            ),
            "literal-variable",
            9,
            "braces",
        ),
        (
            run("PreToolUse", "$CLAUDE_PROJECT_DIR/windows.sh"),
            "crlf-script",
            9,
            "line ends",
        ),
        (
            run("PreToolUse", "./gate.sh"),
            "relative-script",
            9,
            "after a `cd`",
        ),
        (
            run("PreToolUse", "$CLAUDE_PROJECT_DIR/plain.sh"),
            "not-executable",
            9,
            "chmod",
        ),
        (
            run("PreToolUse", "echo BLOCKED; exit 1"),
            "exit-1",
            9,
            "exit 1 blocks nothing",
        ),
        (
            run("SessionEnd", "$CLAUDE_PROJECT_DIR/gate.sh"),
            "cannot-block",
            9,
            "stops nothing",
        ),
        (
            run("Stop", "$CLAUDE_PROJECT_DIR/gate.sh"),
            "stop-loop",
            9,
            "nine times",
        ),
    ] {
        scratch.write(".claude/settings.json", &settings);
        let rows = scratch.run("doctor --json").exits(1).rows();
        assert_eq!(
            json!(
                rows.iter()
                    .map(|row| [&row["code"], &row["line"]])
                    .collect::<Vec<_>>()
            ),
            json!([[code, line]]),
            "{settings}"
        );
        assert!(
            rows[0]["message"].as_str().unwrap().contains(says),
            "{}",
            rows[0]
        );
    }
}

#[test]
fn an_unreadable_file_hides_no_other() {
    let scratch = scratch();
    scratch.write(".claude/settings.local.json", "{");
    std::fs::write(
        scratch.project.join(".claude/settings.json"),
        b"\xff\xfe{\0}\0",
    )
    .unwrap();
    assert_eq!(
        scratch.run("doctor --json").exits(1).column("code"),
        ["unreadable", "invalid-json"]
    );
}

#[test]
fn sound_files_and_a_fresh_export_get_no_finding() {
    let scratch = scratch();
    scratch.write(
        "gate.sh",
        "#!/bin/sh\nTOOL_NAME=$(jq -r .tool_name)\necho $TOOL_NAME | grep stop_hook_active || exit 2\n",
    );
    scratch.write("note.py", "'Reads stdin, not $CLAUDE_TOOL_INPUT.'\r\n");
    for settings in [
        "\u{feff}{}".into(),
        hook(
            "UserPromptSubmit",
            ".*".into(),
            json!({ "command": "bash -lc '[[ 1 ]] && ruff check src/app.py'" }),
        ),
        hook(
            "PreToolUse",
            "".into(),
            json!({ "command": "python3 \"$CLAUDE_PROJECT_DIR/note.py\"" }),
        ),
        hook(
            "PreToolUse",
            "Edit|Write|mcp__stock__lookup".into(),
            json!({ "timeout": 600, "if": "Edit(*.ts)" }),
        ),
        hook(
            "PreToolUse",
            "mcp__.*".into(),
            json!({ "command": "[ -x ~/gone.sh ] && ~/gone.sh" }),
        ),
        hook(
            "Stop",
            "*".into(),
            json!({ "command": "sh", "args": ["${CLAUDE_PROJECT_DIR}/gate.sh"] }),
        ),
        hook(
            "SubagentStop",
            "Explore".into(),
            json!({ "type": "prompt", "prompt": "Done?" }),
        ),
    ] {
        scratch.write(".claude/settings.json", &settings);
        scratch.run("doctor").exits(0);
    }
    scratch.run("new gate --from test-after-edit").exits(0);
    scratch.run("export --yes").exits(0);
    scratch.run("doctor").exits(0);
    let mut command = scratch.command(&scratch.binary);
    command.arg("doctor").env("PATH", "/nowhere");
    crate::scratch::finish(command, "")
        .exits(1)
        .says("not on PATH");
}
