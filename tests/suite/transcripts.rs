//! Reading transcripts: the real client's, and damaged ones.

use std::fs;

use dryhook::base::files;
use serde_json::{Value, json};

use crate::scratch::{Scratch, finish};
use crate::story::Story;
use crate::{in_repository, scratch};

#[test]
fn the_rebuilt_events_are_those_that_the_client_fired() {
    let scratch = scratch();
    for golden in files::entries(&in_repository("tests/data/golden")) {
        let name = golden.file_name().unwrap().to_string_lossy().into_owned();
        let is_old = name.starts_with(['1', '2']);
        let identity = |payload: Value| {
            let kind = dryhook::protocol::EventKind::named(payload["hook_event_name"].as_str()?)
                .filter(|kind| kind.is_replayed())?;
            // The compaction helper leaves no file, and old clients fire fewer events, with fewer fields.
            let is_known = payload["agent_type"] != ""
                && (!is_old
                    || matches!(
                        kind.name(),
                        "PreToolUse" | "PostToolUse" | "UserPromptSubmit" | "Stop"
                    ));
            let fields = [
                "tool_name",
                "tool_use_id",
                "cwd",
                "agent_type",
                "source",
                "trigger",
                "prompt",
                "stop_hook_active",
                "error",
                "last_assistant_message",
            ];
            let fields = fields
                .iter()
                .take(if is_old { 0 } else { usize::MAX })
                .filter(|key| **key != "cwd" || kind.has_tool());
            is_known.then(|| {
                format!(
                    "{kind} {:?}",
                    fields
                        .map(|key| payload[key].to_string())
                        .collect::<Vec<_>>()
                )
            })
        };
        let fired = fs::read_to_string(golden.join("payloads.jsonl")).unwrap();
        let mut fired: Vec<_> = fired
            .lines()
            .filter_map(|line| identity(serde_json::from_str(line).unwrap()))
            .collect();
        let rebuilt = scratch
            .run(&format!("payloads {}", golden.join("projects").display()))
            .exits(0)
            .rows();
        let mut rebuilt: Vec<_> = rebuilt.into_iter().filter_map(identity).collect();
        fired.sort();
        rebuilt.sort();
        assert_eq!(rebuilt, fired, "{name}");
    }
}

fn commands(scratch: &Scratch, bytes: &[u8]) -> Vec<String> {
    fs::write(scratch.project.join("odd.jsonl"), bytes).unwrap();
    let rows = scratch.run("calls odd.jsonl --json").exits(0).rows();
    rows.iter()
        .map(|row| {
            format!(
                "{} {}",
                row["input"]["command"].as_str().unwrap(),
                row["status"].as_str().unwrap()
            )
        })
        .collect()
}

#[test]
fn hard_input_neither_loses_nor_invents_a_call() {
    let scratch = scratch();
    let story = Story::of_commands(&scratch, &["one", "two"]);
    let (text, line) = (story.text(), |index: usize| {
        format!("{}\n", story.records[index])
    });
    let echo = |kind: &str| json!({ "type": kind, "message": { "content": [{ "type": "tool_use", "id": "ghost", "name": "Bash", "input": {} }] } });
    let variants = [
        (
            "BOM and CRLF",
            format!("\u{feff}{}", text.replace('\n', "\r\n")),
        ),
        ("blank lines", text.replace('\n', "\n\n  \n")),
        ("no last newline", text.trim_end().into()),
        ("a torn last line", format!("{text}{}", &line(1)[..90])),
        (
            "a torn line with the next behind it",
            format!("{}{}{}", line(0), &line(5)[..90], &text[line(0).len()..]),
        ),
        ("one line", text.replace('\n', "")),
        (
            "spaces",
            text.replace("\":", "\" : ").replace(",\"", ", \""),
        ),
        (
            "a result before its call",
            [0, 2, 1, 4, 3, 5].map(line).concat(),
        ),
        ("repeated history", text.repeat(2)),
        (
            "echoes and unknown types",
            format!(
                "{text}{}\n{}\n{{\"type\":\"x\",\"message\":7,\"cwd\":[]}}\n",
                echo("api-request-blob"),
                echo("future")
            ),
        ),
        (
            "null usage",
            text.replace("\"input_tokens\":1000", "\"input_tokens\":null")
                .replace("{\"input_tokens\":3000}", "null"),
        ),
        (
            "usage as text",
            text.replace("\"input_tokens\":1000", "\"input_tokens\":\"n/a\""),
        ),
        (
            "a 20 MB line",
            text.replacen("\"ok\"", &format!("\"{}\"", "x".repeat(20 << 20)), 1),
        ),
        ("deep nesting", format!("{text}{}\n", "[".repeat(100_000))),
    ];
    for (what, variant) in variants {
        assert_eq!(
            commands(&scratch, variant.as_bytes()),
            ["one ok", "two ok"],
            "{what}"
        );
    }
    let mut bytes = text
        .replace("one", r"o\ud83dne")
        .replace("two", "t\u{1}o")
        .into_bytes();
    bytes
        .iter_mut()
        .filter(|byte| **byte == 1)
        .for_each(|byte| *byte = 0xff);
    assert_eq!(
        commands(&scratch, &bytes),
        ["o\u{fffd}ne ok", "t\u{fffd}o ok"]
    );
}

#[test]
fn what_cannot_be_read_is_named_and_the_rest_goes_on() {
    let scratch = scratch();
    scratch.write(
        "s.jsonl",
        &format!("garbage\n{}", Story::of_commands(&scratch, &["ls"]).text()),
    );
    scratch
        .run("calls s.jsonl")
        .exits(0)
        .says("skipped 1 line")
        .says("s.jsonl:1: not a JSON record")
        .says("ls");
    scratch.write("other.jsonl", "{\"name\": \"x\"}\n");
    scratch
        .run("calls other.jsonl")
        .exits(2)
        .says("not a Claude Code transcript");
    fs::create_dir(scratch.project.join("folder.jsonl")).unwrap();
    assert_eq!(
        scratch
            .run("calls . --json")
            .exits(1)
            .says("folder.jsonl")
            .column("id"),
        ["toolu_0"]
    );
    scratch
        .run("calls nowhere")
        .exits(2)
        .says("cannot read nowhere");
}

#[test]
fn statuses_come_from_the_wording_where_no_field_tells() {
    let scratch = scratch();
    let results = [
        "Exit code 1",
        "<tool_use_error>File has not been read yet",
        "The user doesn't want to proceed",
        "PreToolUse:Bash hook error: no",
    ];
    let mut story = results
        .iter()
        .fold(Story::new("s", &scratch.project), |story, result| {
            story.call_with("Bash", json!({}), result, true)
        })
        .bash("ls");
    story.records.pop();
    story.save(&scratch);
    assert_eq!(
        scratch.run("calls s.jsonl --json").column("status"),
        ["failed", "invalid", "denied", "denied", "pending"]
    );
}

#[test]
fn a_subagent_nested_in_progress_records_is_found_once() {
    let scratch = scratch();
    let mut story = Story::new("s", &scratch.project).prompt("Go.").call(
        "Task",
        json!({ "prompt": "Look.", "subagent_type": "Explore" }),
    );
    let inner = Story::new("sub", &scratch.project)
        .prompt("Look.")
        .bash("ls")
        .text()
        .replace("toolu_0", "toolu_sub");
    let nested = inner.lines().map(|line| {
        let data = json!({ "type": "agent_progress", "agentId": "a1", "message": serde_json::from_str::<Value>(line).unwrap() });
        json!({ "type": "progress", "data": data, "parentToolUseID": "toolu_0", "cwd": scratch.project })
    });
    story.records.splice(2..2, nested);
    story.save(&scratch);
    for _ in 0..2 {
        let rows = scratch.run("payloads s.jsonl").rows();
        let calls = rows
            .iter()
            .filter(|row| row["hook_event_name"] == "PreToolUse");
        assert_eq!(
            json!(
                calls
                    .map(|row| [&row["tool_name"], &row["agent_type"]])
                    .collect::<Vec<_>>()
            ),
            json!([["Agent", null], ["Bash", "Explore"]])
        );
        scratch.write("s/subagents/agent-a1.jsonl", &inner);
    }
}

#[test]
fn a_project_has_its_own_sessions_and_those_of_its_worktrees() {
    let scratch = scratch();
    for (name, cwd) in [
        ("own", ""),
        ("worktree", "/.claude/worktrees/w"),
        ("neighbour", "-api"),
        ("inner", "/api"),
    ] {
        let cwd = format!("{}{cwd}", scratch.project.display());
        let folder = scratch
            .home
            .join(".claude/projects")
            .join(dryhook::transcript::folder_name(&cwd));
        scratch.write(
            folder.join(format!("{name}.jsonl")),
            &Story::new(name, cwd.as_ref()).prompt(name).text(),
        );
    }
    let titles = |args| {
        scratch
            .run(args)
            .column("title")
            .into_iter()
            .collect::<std::collections::BTreeSet<_>>()
    };
    assert_eq!(
        titles("sessions --json"),
        ["inner", "own", "worktree"].map(String::from).into()
    );
    assert_eq!(titles("sessions --all --json").len(), 4);
}

#[test]
fn calls_that_a_provider_numbers_alike_all_count() {
    let scratch = scratch();
    for name in ["a", "b"] {
        let text = Story::new(name, &scratch.project)
            .prompt("Go.")
            .bash("ls")
            .bash("ls")
            .bash("pwd")
            .text();
        let text = (0..3).fold(text, |text, n| {
            text.replace(&format!("toolu_{n}"), "functions.Bash:0")
        });
        scratch.write(format!("t/{name}.jsonl"), &text.repeat(2));
    }
    assert_eq!(scratch.run("calls t --json").column("status"), ["ok"; 6]);
}

#[test]
fn an_input_that_is_nested_too_deeply_costs_only_that_field_its_shape() {
    let scratch = scratch();
    let deep = format!(
        "\"deep\":{}{},\"command\"",
        "[".repeat(200),
        "]".repeat(200)
    );
    scratch.write(
        "s.jsonl",
        &Story::of_commands(&scratch, &["ls", "pwd"])
            .text()
            .replacen("\"command\"", &deep, 1),
    );
    let rows = scratch.run("calls s.jsonl --json").exits(0).rows();
    assert_eq!(
        [&rows[0]["input"]["command"], &rows[1]["input"]["command"]],
        ["ls", "pwd"]
    );
    scratch
        .run("payloads s.jsonl")
        .exits(0)
        .says("\"command\":\"ls\"");
}

#[test]
fn windows_paths_meet_the_same_globs() {
    let scratch = scratch();
    scratch.rule("r", &crate::blocking("when.writes = 'src/*.go'"));
    let story = Story::new("s", r"D:\shop".as_ref())
        .call("Edit", json!({ "file_path": r"D:\shop\src\a.go" }));
    story
        .bash("touch /d/shop/src/b.go")
        .bash("cd D:/shop/src && touch c.go")
        .bash("touch /d/other/src/d.go")
        .save(&scratch);
    assert_eq!(
        scratch.run("replay s.jsonl --json").column("tool_use_id"),
        ["toolu_0", "toolu_1", "toolu_2"]
    );
}

#[test]
fn recorded_text_never_acts_on_the_terminal_and_a_closed_pipe_is_quiet() {
    let scratch = scratch();
    scratch.rule("all", &crate::blocking("").replace("No.", "{command}"));
    Story::of_commands(&scratch, &["echo \x1b]0;title\x07 \u{9b}2J"; 3000]).save(&scratch);
    for args in [
        "calls",
        "calls --json",
        "payloads",
        "replay",
        "replay --json",
        "diff --markdown",
        "groups all",
    ] {
        assert!(
            !scratch
                .run(&format!("{args} s.jsonl"))
                .exits(0)
                .stdout
                .contains(['\x1b', '\x07', '\u{9b}']),
            "{args}"
        );
    }
    let mut command = scratch.command("bash");
    command.args(["-c", "set -o pipefail; dryhook payloads s.jsonl | head -1"]);
    assert_eq!(finish(command, "").exits(0).stderr, "");
}
