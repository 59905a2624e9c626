//! The live hook on payloads in the shape that Codex 0.177.4 sends.

use serde_json::{Value, json};

use crate::scratch::{Ran, Scratch, bash_fields, finish, with_fields};
use crate::{blocking, scratch_with_exported};

const TRANSCRIPT: &str = "rollout-one.jsonl";
const GATE: &str = "on = 'Stop'\naction = 'block'\nmessage = 'Test first.'\n\
    when.seen = { writes = 'src/', since = { runs = 'make', failed = false } }";

fn send(scratch: &Scratch, event: &str, fields: Value) -> Ran {
    let common = json!({
        "hook_event_name": event,
        "session_id": "one",
        "transcript_path": scratch.project.join(TRANSCRIPT),
        "cwd": scratch.project,
    });
    let mut hook = scratch.exported(event);
    hook.env_remove("CLAUDE_PROJECT_DIR");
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
fn a_rewrite_is_left_out_and_approves_nothing() {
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
