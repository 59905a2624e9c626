//! The live hook on payloads in the shape that Copilot CLI 1.0.102 sends.

use serde_json::{Value, json};

use crate::scratch::{Ran, Scratch, finish, with_fields};
use crate::{blocking, scratch_with_exported};

const GATE: &str = "on = 'Stop'\naction = 'block'\nmessage = 'Test first.'\nmax_blocks = 2\n\
    when.seen = { writes = 'src/', since = { runs = 'make', failed = false } }";

fn send(scratch: &Scratch, event: &str, fields: Value) -> Ran {
    let common = json!({
        "hook_event_name": event,
        "session_id": "one",
        "timestamp": "2027-01-04T10:00:00.000Z",
        "cwd": scratch.project,
    });
    let payload = with_fields(common, fields).to_string();
    finish(scratch.exported(event), &payload).exits(0)
}

fn before(scratch: &Scratch, tool: &str, input: Value) -> Ran {
    let call = json!({ "tool_name": tool, "tool_input": input });
    send(scratch, "PreToolUse", call)
}

fn ran_command(scratch: &Scratch, command: &str, ending: &str) {
    let call = json!({
        "tool_name": "Bash",
        "tool_input": { "command": command },
        "tool_result": { "result_type": "success", "text_result_for_llm": ending },
    });
    send(scratch, "PostToolUse", call).gives_no_reply();
}

fn exit(code: u8) -> String {
    format!("\n<shellId: 0 completed with exit code {code}>")
}

fn blocks_stop(scratch: &Scratch) -> bool {
    send(scratch, "Stop", json!({}))
        .stdout
        .contains("\"block\"")
}

fn gate_after_a_change() -> Scratch {
    let scratch = scratch_with_exported(GATE);
    send(&scratch, "SessionStart", json!({ "source": "new" }));
    send(&scratch, "UserPromptSubmit", json!({ "prompt": "Go." }));
    ran_command(&scratch, "touch src/a", &exit(0));
    scratch
}

#[test]
fn the_fields_of_its_file_tools_are_read() {
    let scratch = scratch_with_exported(&blocking("when.content = 'FIXME'"));
    let path = scratch.project.join("a");

    before(
        &scratch,
        "Write",
        json!({ "path": path, "file_text": "FIXME" }),
    )
    .says("deny");
    let adds = json!({ "path": path, "old_str": "a", "new_str": "FIXME" });
    before(&scratch, "Edit", adds).says("deny");
    let removes = json!({ "path": path, "old_str": "FIXME", "new_str": "a" });
    before(&scratch, "Edit", removes).gives_no_reply();
}

#[test]
fn every_path_of_a_search_is_judged() {
    let scratch = scratch_with_exported(&blocking("when.reads = '.env'"));
    let search = |paths| before(&scratch, "Grep", json!({ "pattern": "A", "paths": paths }));

    search(json!(".env")).says("deny");
    search(json!(["src", ".env"])).says("deny");
    search(json!(["src", "docs"])).gives_no_reply();
    search(json!([])).gives_no_reply();
}

#[test]
fn every_file_of_a_patch_is_judged() {
    let scratch = scratch_with_exported(&blocking("when.writes = 'generated/'"));
    let patch = |part| {
        json!(format!(
            "*** Begin Patch\n*** Add File: a\n+a\n{part}\n*** End Patch"
        ))
    };

    for part in [
        "*** Add File: generated/a b\n+a",
        " *** Add File: generated/a\n+a",
        "*** Delete File: generated/a b",
        "*** Update File: generated/a\n@@\n-a\n+b\n*** End of File",
        "*** Update File: b\n*** Move to: generated/b\n@@\n-a\n+b",
        "*** Update File: generated/b\n*** Move to: b\n@@\n-a\n+b",
    ] {
        before(&scratch, "Edit", patch(part)).says("deny");
    }
    let mention = "*** Update File: b\n@@\n+*** Add File: generated/a";
    before(&scratch, "Edit", patch(mention)).gives_no_reply();
}

#[test]
fn only_a_command_that_ended_well_satisfies_a_gate() {
    for (ending, blocks) in [(exit(0), false), (exit(2), true), ("running".into(), true)] {
        let scratch = gate_after_a_change();
        ran_command(&scratch, "make", &ending);
        assert_eq!(blocks_stop(&scratch), blocks, "{ending}");
    }
}

#[test]
fn a_block_that_comes_back_as_a_prompt_starts_no_turn() {
    let scratch = gate_after_a_change();

    for _ in 0..2 {
        let reason = send(&scratch, "Stop", json!({})).column("reason");
        send(&scratch, "UserPromptSubmit", json!({ "prompt": reason[0] }));
    }
    send(&scratch, "Stop", json!({})).says("gave up after 2 blocks");
    assert!(!blocks_stop(&scratch));
}

#[test]
fn the_stop_of_a_subagent_is_not_that_of_the_turn() {
    let scratch = gate_after_a_change();

    send(&scratch, "Stop", json!({ "agent_id": "a" })).gives_no_reply();
    assert!(blocks_stop(&scratch));
}

#[test]
fn a_rewrite_goes_back_under_its_names() {
    let scratch = scratch_with_exported(
        "on = 'PreToolUse'\naction = 'rewrite'\ntool = 'Write'\nwhen.content = 'old'\n\
         replace = { field = 'content', pattern = 'old', with = 'new' }",
    );

    let ran = before(
        &scratch,
        "Write",
        json!({ "path": "/a", "file_text": "old" }),
    );
    let input = &ran.rows()[0]["hookSpecificOutput"]["updatedInput"];
    assert_eq!(*input, json!({ "path": "/a", "file_text": "new" }));
}

#[test]
fn a_reply_is_taken_only_from_a_transcript_that_reaches_the_stop() {
    let scratch = scratch_with_exported(
        "on = 'Stop'\naction = 'block'\nmessage = 'No.'\nwhen.reply = 'maybe'",
    );

    for (time, blocks) in [("09:59:59", false), ("10:00:00", true)] {
        let message = json!({
            "type": "assistant.message",
            "data": { "content": "It works, maybe." },
            "timestamp": format!("2027-01-04T{time}.000Z"),
        });
        let transcript = scratch.write("events.jsonl", &message.to_string());
        let ran = send(&scratch, "Stop", json!({ "transcript_path": transcript }));
        assert_eq!(ran.stdout.contains("block"), blocks, "{time}");
    }
}

#[test]
fn a_rule_on_failures_alone_hears_of_a_failed_command() {
    let scratch = scratch_with_exported(
        "on = 'PostToolUseFailure'\naction = 'remind'\nmessage = 'Look.'\nwhen.runs = 'make'",
    );
    ran_command(&scratch, "make", &exit(0));

    let call = json!({
        "tool_name": "Bash",
        "tool_input": { "command": "make" },
        "tool_result": { "result_type": "success", "text_result_for_llm": exit(2) },
    });
    let reply = send(&scratch, "PostToolUse", call).rows();
    assert_eq!(reply, [json!({ "additionalContext": "Look." })]);
}

#[test]
fn a_patch_that_a_rule_would_rewrite_is_blocked_with_the_change() {
    let scratch = scratch_with_exported(
        "on = 'PreToolUse'\naction = 'rewrite'\ntool = 'Write'\n\
         replace = { field = 'content', pattern = 'old', with = 'new' }",
    );
    let patch = "*** Begin Patch\n*** Add File: a\n+old text\n*** End Patch";

    before(&scratch, "Edit", json!(patch))
        .says("deny")
        .says("new text");
}

#[test]
fn a_command_on_windows_is_read_as_powershell() {
    let scratch = scratch_with_exported(&blocking("when.deletes = '//**/migrations'"));
    let reply_in = |cwd: &str| {
        let input = json!({ "command": r"Remove-Item -Recurse .\migrations" });
        let call = json!({ "cwd": cwd, "tool_name": "Bash", "tool_input": input });
        send(&scratch, "PreToolUse", call)
    };
    reply_in(r"C:\shop").says("deny");
    reply_in("/shop").gives_no_reply();
}
