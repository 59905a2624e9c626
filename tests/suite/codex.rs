//! The export for Codex, and the live hook on payloads in the shape that Codex 0.177.4 sends.

use serde_json::{Value, json};

use crate::scratch::{Ran, Scratch, bash_fields, finish, with_fields};
use crate::{blocking, scratch};

const TRANSCRIPT: &str = "rollout-one.jsonl";
const HOOKS: &str = ".codex/hooks.json";
const GATE: &str = "on = 'Stop'\naction = 'block'\nmessage = 'Test first.'\n\
    when.seen = { writes = 'src/', since = { runs = 'make', failed = false } }";

fn scratch_with_exported(rule: &str) -> Scratch {
    let scratch = scratch();
    scratch.rule("rule", rule);
    scratch.run("export --yes --client codex").exits(0);
    scratch
}

fn send(scratch: &Scratch, event: &str, fields: Value) -> Ran {
    send_by(HOOKS, scratch, event, fields)
}

/// Gives one event to the command that this file of hooks has for it.
fn send_by(file: &str, scratch: &Scratch, event: &str, fields: Value) -> Ran {
    let common = json!({
        "hook_event_name": event,
        "session_id": "one",
        "transcript_path": scratch.project.join(TRANSCRIPT),
        "cwd": scratch.project,
    });
    let root: Value = serde_json::from_str(&scratch.read(file)).unwrap();
    let group = root["hooks"][event].as_array().unwrap().last().unwrap();
    let hook = scratch.in_shell(group["hooks"][0]["command"].as_str().unwrap());
    finish(hook, &with_fields(common, fields).to_string()).exits(0)
}

fn blocks_stop(scratch: &Scratch) -> bool {
    send(scratch, "Stop", json!({}))
        .stdout
        .contains("\"block\"")
}

#[test]
fn a_call_in_a_subfolder_is_judged_from_there() {
    let scratch = scratch_with_exported(&blocking("when.writes = 'generated/'"));
    scratch.write("generated/a", "");
    let folder = json!({ "cwd": scratch.project.join("generated") });

    let call = with_fields(bash_fields("1", "touch b"), folder);
    send(&scratch, "PreToolUse", call).says("deny");
    send(&scratch, "PreToolUse", bash_fields("2", "touch b")).gives_no_reply();
}

#[test]
fn a_question_blocks() {
    let scratch = scratch_with_exported(
        "on = 'PreToolUse'\naction = 'ask'\nmessage = 'Sure?'\nwhen.runs = 'go'",
    );

    send(&scratch, "PreToolUse", bash_fields("1", "go")).says("\"deny\"");
}

#[test]
fn a_field_that_codex_lacks_is_left_out() {
    let rule = "on = 'PreToolUse'\naction = 'rewrite'\nset.timeout = 5\nwhen.runs = 'go'";

    send(
        &scratch_with_exported(rule),
        "PreToolUse",
        bash_fields("1", "go"),
    )
    .gives_no_reply();
}

#[test]
fn the_second_file_of_a_patch_counts_in_history() {
    let scratch = scratch_with_exported(GATE);
    let patch = "*** Begin Patch\n*** Add File: a\n+a\n*** Add File: src/b\n+b\n*** End Patch";
    let call = json!({
        "tool_name": "apply_patch",
        "tool_input": { "command": patch },
        "tool_use_id": "1",
    });

    send(&scratch, "PostToolUse", call);
    assert!(blocks_stop(&scratch));
}

#[test]
fn only_an_exit_code_of_0_in_the_transcript_satisfies_a_gate() {
    for (code, blocks) in [(json!(0), false), (json!(2), true), (Value::Null, true)] {
        let scratch = scratch_with_exported(GATE);
        let record = json!({ "payload": { "item": { "id": "2", "exit_code": code } } });
        scratch.write(TRANSCRIPT, &record.to_string());

        send(
            &scratch,
            "PostToolUse",
            bash_fields("1", "cd src && touch a"),
        );
        send(&scratch, "PostToolUse", bash_fields("2", "make"));
        assert_eq!(blocks_stop(&scratch), blocks, "{code}");
    }
}

#[test]
fn a_call_outside_the_project_is_still_judged_by_its_rules() {
    let scratch = scratch_with_exported(&blocking("when.runs = 'go'"));
    let call = with_fields(bash_fields("1", "go"), json!({ "cwd": scratch.root() }));

    send(&scratch, "PreToolUse", call).says("deny");
}

fn replacing(field: &str, conditions: &str) -> String {
    format!(
        "on = 'PreToolUse'\naction = 'rewrite'\n{conditions}\n\
         replace = {{ field = '{field}', pattern = 'old', with = 'new' }}"
    )
}

#[test]
fn a_command_is_rewritten() {
    let scratch = scratch_with_exported(&replacing("command", "when.runs = 'go'"));

    let reply = &send(&scratch, "PreToolUse", bash_fields("1", "go old")).rows()[0];
    let specific = &reply["hookSpecificOutput"];
    assert_eq!(specific["permissionDecision"], "allow");
    assert_eq!(specific["updatedInput"], json!({ "command": "go new" }));
}

#[test]
fn a_patch_that_a_rule_would_rewrite_is_blocked_with_the_change() {
    let scratch = scratch_with_exported(&replacing("content", "tool = 'Write'"));
    for (line, is_blocked) in [("old text", true), ("new text", false)] {
        let patch = format!("*** Begin Patch\n*** Add File: a\n+{line}\n*** End Patch");
        let call = json!({ "tool_name": "apply_patch", "tool_input": { "command": patch } });

        let ran = send(&scratch, "PreToolUse", call);
        if is_blocked {
            ran.says("deny").says("new text");
        } else {
            ran.gives_no_reply();
        }
    }
}

#[test]
fn a_subagents_start_is_a_call_of_agent() {
    let scratch = scratch_with_exported(&blocking("tool = 'Agent'\nwhen.input.prompt = 'Drop'"));
    let input = json!({ "task_name": "one", "message": "Drop it." });
    let call = json!({ "tool_name": "collaborationspawn_agent", "tool_input": input });

    send(&scratch, "PreToolUse", call).says("deny");
}

#[test]
#[cfg(unix)]
fn a_plain_script_is_started_by_the_hook_and_its_reply_made_fit() {
    for reply in [
        r#"{"suppressOutput": true, "decision": "block", "reason": "Halt."}"#,
        r#"{"continue": false, "stopReason": "Halt."}"#,
    ] {
        let scratch = scratch();
        scratch.write(
            ".claude/dryhook/a.sh",
            &format!("#!/bin/sh\necho '{reply}'\n"),
        );
        scratch.rule("a", "on = 'PreToolUse'\nscript = 'a.sh'");
        scratch.run("export --yes --client codex").exits(0);

        let expected = json!({ "hookSpecificOutput": {
            "hookEventName": "PreToolUse",
            "permissionDecision": "deny",
            "permissionDecisionReason": "Halt.",
        } });
        let ran = send(&scratch, "PreToolUse", bash_fields("1", "go"));
        assert_eq!(ran.rows(), [expected]);
    }
}

#[test]
fn each_registration_enforces_only_its_own_scopes() {
    let scratch = scratch_with_exported(&blocking("when.runs = 'project'"));
    for scope in ["local", "user"] {
        scratch.rule(scope, &blocking(&format!("when.runs = '{scope}'")));
    }
    scratch.run("export local --yes --scope local").exits(0);
    scratch
        .run("export user --yes --scope user --client codex")
        .exits(0);

    let users = "../home/.codex/hooks.json";
    for (command, enforcing) in [("project", HOOKS), ("local", HOOKS), ("user", users)] {
        for file in [HOOKS, users] {
            let ran = send_by(file, &scratch, "PreToolUse", bash_fields("1", command));
            assert_eq!(ran.stdout.contains("deny"), file == enforcing, "{command}");
        }
    }
    let refused = scratch.run("export --yes --scope local --client codex");
    refused.exits(2).says("Codex has no local settings");
}

#[test]
fn later_exports_keep_the_registration_and_a_removal_gives_the_file_back() {
    let own = "{\n\t\"hooks\": {\"Stop\": [{\"hooks\": [{\"command\": \"mine\"}]}]}\n}";
    for undo in ["remove --yes", "export --yes --no-codex"] {
        let scratch = scratch();
        scratch.write(HOOKS, own);
        scratch.rule("rule", &blocking("when.runs = 'go'"));
        scratch.run("export --dry-run --client codex").says(HOOKS);
        assert_eq!(scratch.read(HOOKS), own);

        scratch.run("export --yes --client codex").says("Trust all");
        let registered = scratch.read(HOOKS);
        scratch.rule(
            "other",
            "on = 'PreToolUse'\naction = 'ask'\nmessage = 'Sure?'",
        );
        scratch.export().says("other: Codex cannot ask");
        assert_eq!(scratch.read(HOOKS), registered);

        scratch.run(undo).exits(0);
        assert_eq!(scratch.read(HOOKS), own);
        scratch.export();
        assert_eq!(scratch.read(HOOKS), own);
    }
}

#[test]
fn a_registration_that_is_gone_is_found_and_put_back() {
    for (damage, advice) in [("{}", "`dryhook export"), ("<<<<<<<", "orrect or delete")] {
        let scratch = scratch_with_exported(&blocking("when.runs = 'go'"));
        scratch.run("export --check").exits(0);

        scratch.write(HOOKS, damage);
        for check in ["export --check", "doctor"] {
            scratch.run(check).exits(1).says("hooks.json").says(advice);
        }

        scratch.write(HOOKS, "{}");
        scratch.export();
        send(&scratch, "PreToolUse", bash_fields("1", "go")).says("deny");
    }
}

#[test]
fn a_damaged_lock_does_not_lose_the_registration() {
    let scratch = scratch_with_exported(&blocking("when.runs = 'go'"));
    scratch.write(".claude/dryhook.lock", "<<<<<<<");
    send(&scratch, "PreToolUse", bash_fields("1", "go")).only_tells_of_failure("damaged");

    scratch.export();
    scratch.run("export --check --client codex").exits(0);
}
