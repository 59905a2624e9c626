//! Finding and reading transcripts.

mod damaged;
mod golden;

use dryhook::transcript;
use serde_json::{Value, json};

use crate::scratch::{Scratch, finish};
use crate::story::{CallResult, Story};
use crate::{blocking, scratch, scratch_with_session};

#[test]
fn statuses_come_from_the_wording_where_no_field_tells() {
    let scratch = scratch();
    let mut story = Story::begin(&scratch);
    for wording in [
        "Exit code 1",
        "<tool_use_error>File has not been read yet",
        "The user doesn't want to proceed",
        "PreToolUse:Bash hook error: no",
    ] {
        story = story.call_with("Bash", json!({}), CallResult::Error(wording));
    }
    story.save(&scratch);

    let statuses = scratch.run("calls s.jsonl --json").column("status");
    assert_eq!(statuses, ["failed", "invalid", "denied", "denied"]);
}

#[test]
fn a_call_without_a_result_is_pending() {
    let scratch = scratch();
    let mut story = Story::begin(&scratch).bash("pwd").bash("ls");
    story.records.pop();
    story.save(&scratch);

    assert_eq!(
        scratch.run("calls s.jsonl --json").column("status"),
        ["ok", "pending"]
    );
}

/// Saves the session `s`, whose progress records hold the transcript of a subagent that runs `ls`.
/// Returns that transcript.
fn save_with_nested_subagent(scratch: &Scratch) -> String {
    let subagent = Story::new("sub", &scratch.project)
        .prompt("Look.")
        .bash("ls");
    let nested = subagent.text().replace("toolu_0", "toolu_sub");

    let task = json!({ "prompt": "Look.", "subagent_type": "Explore" });
    let mut story = Story::begin(scratch).prompt("Go.").call("Task", task);
    let result = story.records.pop().unwrap();
    for line in nested.lines() {
        let message: Value = serde_json::from_str(line).unwrap();
        story.records.push(json!({
            "type": "progress",
            "data": { "type": "agent_progress", "agentId": "a1", "message": message },
            "parentToolUseID": "toolu_0",
            "cwd": scratch.project,
        }));
    }
    story.records.push(result);

    story.save(scratch);
    nested
}

#[track_caller]
fn check_subagent_is_found_once(scratch: &Scratch) {
    let mut calls = Vec::new();
    for payload in scratch.run("payloads s.jsonl").rows() {
        if payload["hook_event_name"] == "PreToolUse" {
            calls.push(json!([payload["tool_name"], payload["agent_type"]]));
        }
    }
    assert_eq!(calls, [json!(["Agent", null]), json!(["Bash", "Explore"])]);
}

#[test]
fn a_subagent_is_found_in_progress_records() {
    let scratch = scratch();
    save_with_nested_subagent(&scratch);

    check_subagent_is_found_once(&scratch);
}

#[test]
fn a_subagent_that_also_has_its_own_file_counts_once() {
    let scratch = scratch();
    let nested = save_with_nested_subagent(&scratch);
    scratch.write("s/subagents/agent-a1.jsonl", &nested);

    check_subagent_is_found_once(&scratch);
}

/// The sorted titles that the command lists, with sessions in and around the project.
fn listed_titles(args: &str) -> Vec<String> {
    let scratch = scratch();
    // `shop-api` and `shop/api` share one folder of transcripts, so only their `cwd` tells.
    for (title, suffix) in [
        ("own", ""),
        ("worktree", "/.claude/worktrees/w"),
        ("neighbour", "-api"),
        ("inner", "/api"),
    ] {
        let cwd = format!("{}{suffix}", scratch.project.display());
        let folder = transcript::folder_name(&cwd);
        let text = Story::new(title, cwd.as_ref()).prompt(title).text();
        scratch.write(
            format!("../home/.claude/projects/{folder}/{title}.jsonl"),
            &text,
        );
    }

    let mut titles = scratch.run(args).column("title");
    titles.sort();
    titles
}

#[test]
fn a_project_has_its_own_sessions_and_those_of_its_folders_and_worktrees() {
    assert_eq!(
        listed_titles("sessions --json"),
        ["inner", "own", "worktree"]
    );
}

#[test]
fn all_lists_the_sessions_of_other_projects_too() {
    let expected = ["inner", "neighbour", "own", "worktree"];
    assert_eq!(listed_titles("sessions --all --json"), expected);
}

#[test]
fn calls_that_a_provider_numbers_alike_all_count() {
    let scratch = scratch();
    for name in ["a", "b"] {
        let story = Story::new(name, &scratch.project).prompt("Go.");
        let mut text = story.bash("ls").bash("ls").bash("pwd").text();
        for call in 0..3 {
            text = text.replace(&format!("toolu_{call}"), "functions.Bash:0");
        }
        // Records that really are repeated must still count once.
        scratch.write(format!("t/{name}.jsonl"), &text.repeat(2));
    }

    assert_eq!(scratch.run("calls t --json").column("status"), ["ok"; 6]);
}

#[test]
fn windows_paths_meet_the_same_globs() {
    let scratch = scratch();
    scratch.rule("r", &blocking("when.writes = 'src/*.go'"));
    Story::new("s", r"D:\shop".as_ref())
        .call("Edit", json!({ "file_path": r"D:\shop\src\a.go" }))
        .bash("touch /d/shop/src/b.go")
        .bash("cd D:/shop/src && touch c.go")
        .bash("touch /d/other/src/d.go")
        .save(&scratch);

    let fired = scratch.run("replay s.jsonl --json").column("tool_use_id");
    assert_eq!(fired, ["toolu_0", "toolu_1", "toolu_2"]);
}

#[test]
fn recorded_text_never_acts_on_the_terminal() {
    let scratch = scratch_with_session(&["echo \x1b]0;title\x07 \u{9b}2J"; 3000]);
    scratch.rule("all", &blocking("").replace("No.", "{command}"));

    for args in [
        "calls",
        "calls --json",
        "payloads",
        "replay",
        "replay --json",
        "diff --markdown",
        "groups all",
    ] {
        let ran = scratch.run(&format!("{args} s.jsonl")).exits(0);
        assert!(!ran.stdout.contains(['\x1b', '\x07', '\u{9b}']), "{args}");
    }
}

#[test]
#[cfg(unix)]
fn a_closed_pipe_is_quiet() {
    // The payloads must be more than the pipe holds.
    let scratch = scratch_with_session(&["ls"; 3000]);
    let mut pipeline = scratch.command("bash");
    pipeline.args(["-c", "set -o pipefail; dryhook payloads s.jsonl | head -1"]);

    assert_eq!(finish(pipeline, "").exits(0).stderr, "");
}
