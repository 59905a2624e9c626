//! Events that lie too close for a transcript to tell their order.

use serde_json::{Value, json};

use super::{repository, warn};
use crate::scratch::Scratch;

fn record(scratch: &Scratch, millisecond: u32, kind: &str, content: Value) -> Value {
    json!({
        "type": kind,
        "uuid": format!("record-{millisecond}"),
        "timestamp": format!("2027-01-02T10:00:{:06.3}Z", f64::from(millisecond) / 1000.0),
        "sessionId": "s",
        "cwd": scratch.project,
        "gitBranch": "main",
        "message": { "id": format!("message-{millisecond}"), "content": content },
    })
}

/// The records of a shell call that runs between two times.
fn bash(scratch: &Scratch, command: &str, start: u32, end: u32) -> Vec<Value> {
    let id = format!("toolu_{start}");
    let call =
        json!([{ "type": "tool_use", "id": id, "name": "Bash", "input": { "command": command } }]);
    let result = json!([{ "type": "tool_result", "tool_use_id": id, "content": "" }]);
    vec![
        record(scratch, start, "assistant", call),
        record(scratch, end, "user", result),
    ]
}

fn save(scratch: &Scratch, path: &str, records: &[Value]) {
    let lines: Vec<String> = records.iter().map(|record| format!("{record}\n")).collect();
    scratch.write(path, &lines.concat());
}

/// The main agent pushes at this time, and a subagent runs the command from 2,000 to 3,000 ms.
fn push_beside(scratch: &Scratch, command: &str, millisecond: u32) {
    let mut main = vec![record(scratch, 0, "user", "Go.".into())];
    main.extend(bash(scratch, "git push", millisecond, 9000));
    save(scratch, "s.jsonl", &main);

    save_subagent(scratch, command);
}

/// A subagent starts at 1,000 ms, and runs the command from 2,000 to 3,000 ms.
fn save_subagent(scratch: &Scratch, command: &str) {
    let mut subagent = vec![record(scratch, 1000, "user", "Help.".into())];
    subagent.extend(bash(scratch, command, 2000, 3000));
    for record in &mut subagent {
        record["isSidechain"] = true.into();
        record["agentId"] = "a1".into();
    }
    save(scratch, "s/subagents/agent-a1.jsonl", &subagent);
}

#[track_caller]
fn check(scratch: &Scratch, firings: usize, unknown: &[&str]) {
    let replay = scratch.run("replay s.jsonl --json");
    assert_eq!(replay.stdout.lines().count(), firings);
    let undecided = scratch.run("replay s.jsonl --json --unknown");
    assert_eq!(undecided.column("why"), unknown);
}

#[test]
fn history_from_the_same_moment_gives_no_verdict() {
    let scratch = repository();
    let conditions = "when.runs = 'git push'\nwhen.seen = { runs = 'make' }";
    warn(&scratch, "built", "PreToolUse", conditions);

    push_beside(&scratch, "make", 2500);
    check(&scratch, 0, &[]);
    push_beside(&scratch, "make", 3010);
    check(&scratch, 0, &["order"]);
    push_beside(&scratch, "make", 3500);
    check(&scratch, 1, &[]);
}

#[test]
fn another_agents_switch_matters_only_if_the_two_branches_differ_to_the_rule() {
    for (branch, firings, unknown) in [("main", 0, &["branch"][..]), ("*", 1, &[])] {
        let scratch = repository();
        let conditions = format!("when.runs = 'git push'\nwhen.branch = '{branch}'");
        warn(&scratch, "push", "PreToolUse", &conditions);

        push_beside(&scratch, "git switch fix", 2500);
        check(&scratch, firings, unknown);
    }
}

#[test]
fn an_event_without_a_verdict_is_not_released() {
    let scratch = repository();
    push_beside(&scratch, "git switch fix", 2500);
    warn(&scratch, "push", "PreToolUse", "when.runs = 'git push'");
    scratch.write("before.toml", &scratch.read_rule("push"));

    for (narrowed, changes) in [("branch = 'main'", &[][..]), ("cwd = 'src'", &["released"])] {
        let conditions = format!("when.runs = 'git push'\nwhen.{narrowed}");
        warn(&scratch, "push", "PreToolUse", &conditions);
        let diff = scratch.run("diff s.jsonl --before before.toml --json");
        assert_eq!(diff.column("change"), changes);
    }
}

#[test]
fn a_subagent_starts_while_the_call_that_launched_it_ends() {
    let scratch = repository();
    let conditions = "when.seen = { tool = 'Agent' }";
    warn(&scratch, "second", "SubagentStart", conditions);
    save_subagent(&scratch, "ls");

    for (is_async, unknown) in [(true, &["order"][..]), (false, &[])] {
        let call = json!([{ "type": "tool_use", "id": "toolu_1", "name": "Agent", "input": {} }]);
        let result = json!([{ "type": "tool_result", "tool_use_id": "toolu_1", "content": "" }]);
        let mut result = record(&scratch, 1090, "user", result);
        result["toolUseResult"] = json!({ "isAsync": is_async });
        let main = [
            record(&scratch, 0, "user", "Go.".into()),
            record(&scratch, 980, "assistant", call),
            result,
        ];
        save(&scratch, "s.jsonl", &main);
        check(&scratch, 0, unknown);
    }
}
