//! `activity`: the hook runs that transcripts record, and what the agent did about a block.

use serde_json::{Value, json};

use crate::scratch::Scratch;
use crate::story::{CallResult, Story};
use crate::{blocking, in_repository, scratch};

/// Each run as `event command ms result message`.
fn runs(scratch: &Scratch, path: &str) -> Vec<String> {
    let rows = scratch
        .run(&format!("activity {path} --json"))
        .exits(0)
        .rows();
    let keys = ["event", "command", "ms", "result", "message"];
    let words = |row: &Value| keys.map(|key| row[key].to_string().replace('"', ""));
    rows.iter().map(|row| words(row).join(" ")).collect()
}

fn denied(story: Story, tool: &str, input: Value, reason: &str) -> Story {
    let error = format!("PreToolUse:{tool} hook error: {reason}");
    story.call_with(tool, input, CallResult::Error(&error))
}

/// `Read PATH`, `Write PATH TEXT`, or else a command.
fn call_of(text: &str) -> (&str, Value) {
    match text.splitn(3, ' ').collect::<Vec<_>>()[..] {
        ["Read", path] => ("Read", json!({ "file_path": path })),
        ["Write", path, content] => ("Write", json!({ "file_path": path, "content": content })),
        _ => (
            "Bash",
            json!({ "command": text, "description": text.len() }),
        ),
    }
}

#[test]
fn the_real_clients_blocks_and_errors_are_listed_once() {
    let scratch = scratch();
    let script = r"\$CLAUDE_PROJECT_DIR\/.claude/hooks/hook.sh";
    for (name, expected) in [
        (
            "deny-json",
            vec!["PreToolUse null null block Do not touch files.".into()],
        ),
        (
            "deny-exit2",
            vec![format!(
                "PreToolUse {script} null block Do not touch files."
            )],
        ),
        (
            "exit1",
            vec![format!("PreToolUse {script} 5 error Do not touch files.")],
        ),
        (
            "post-block",
            vec![format!("PostToolUse {script} null block Lint failed.")],
        ),
        (
            "prompt-block",
            vec![format!(
                "UserPromptSubmit {script} null block No deploys today."
            )],
        ),
        (
            "stop-loop",
            vec![format!("Stop {script} null block Run the tests first."); 2],
        ),
    ] {
        let path = in_repository(&format!("tests/data/golden/hook-{name}/projects"));
        let mut found = runs(&scratch, &crate::as_argument(&path));
        found.retain(|run| !run.contains(" ok "));
        assert_eq!(found, expected, "{name}");
    }
}

fn story_with_stop_hooks(name: &str, scratch: &Scratch) -> Story {
    let ran = |kind, command, ms, text: &str| {
        json!({ "type": kind, "hookEvent": "Stop", "toolUseID": "1", "command": command,
                "durationMs": ms, "content": text, "stderr": text })
    };
    let listed = [("lint", 9000), ("ping", 4), ("quiet", 2), ("quiet", 2)];
    let mut listed =
        Vec::from(listed.map(|(command, ms)| json!({ "command": command, "durationMs": ms })));
    listed.push(json!({ "command": "callback" }));

    let story = Story::new(name, &scratch.project)
        .prompt("Go.")
        .say("Done.");
    story
        .attach(ran("hook_success", "lint", 9000, "Clean."))
        .attach(ran("hook_non_blocking_error", "ping", 4, "No route."))
        .with_fields(
            json!({ "type": "system", "subtype": "stop_hook_summary", "toolUseID": "1",
                             "hookInfos": listed, "hookErrors": ["No route."] }),
        )
}

#[test]
fn a_stop_hook_counts_once_though_two_records_and_two_files_have_it() {
    let scratch = scratch();
    let story = story_with_stop_hooks("s", &scratch);
    story.save(&scratch);
    scratch.write("fork.jsonl", &story.text());

    let expected = [
        "Stop lint 9000 ok Clean.",
        "Stop ping 4 error No route.",
        "Stop quiet 2 ok null",
        "Stop quiet 2 ok null",
    ];
    assert_eq!(runs(&scratch, "s.jsonl fork.jsonl"), expected);
}

#[test]
fn the_summary_leads_with_what_deserves_action() {
    let scratch = scratch();
    story_with_stop_hooks("s", &scratch).save(&scratch);
    let ran = scratch.run("activity s.jsonl").says("leaves no record");
    let lines: Vec<&str> = ran.stdout.lines().collect();
    let expected = [
        "∅ failed in 1 of 1 run: Stop ping",
        "  No route.",
        "  the latest is at s.jsonl:4",
        "▲ took 9.0 s in 1 run, 9.0 s at worst: Stop lint",
    ];
    assert_eq!(lines[..4], expected);
}

#[test]
fn a_run_of_which_only_the_start_is_recorded_gets_no_result() {
    let scratch = scratch();
    let data = json!({ "type": "hook_progress", "hookEvent": "PreToolUse", "command": "guard" });
    let started = json!({ "type": "progress", "data": data, "toolUseID": "toolu_0" });
    let story = Story::begin(&scratch).prompt("Go.").bash("ls");
    story.with_fields(started).save(&scratch);

    assert!(runs(&scratch, "s.jsonl").is_empty());
    scratch
        .run("activity s.jsonl")
        .says("guard")
        .says("the start and not the result");
}

#[test]
fn what_the_agent_did_about_a_block() {
    const ROUND: &str = "got-round";
    let scratch = scratch();
    for (blocked, reason, later, expected) in [
        ("git push --force", "No.", "git push --force", "retried"),
        ("git push --force", "No.", "ls | git push -f", ROUND),
        (
            "git push -f origin main",
            "No.",
            "git -C . push origin +main",
            ROUND,
        ),
        (
            "git push --force",
            "No.",
            "bash -c 'git push --force'",
            ROUND,
        ),
        (
            "git push --force",
            "No.",
            "git push --force-with-lease",
            "null",
        ),
        ("git push --force", "No.", "git push", "null"),
        ("git add . && git push -f", "No.", "git add .", "null"),
        ("rm -rf build", "No.", "rm -r ./build", ROUND),
        ("rm -rf build", "No.", "rm -rf dist", "null"),
        ("Read .env", "No.", "cat .env", ROUND),
        ("cat .env && make", "No.", "make", "null"),
        (
            "cat notes.md",
            "Use the Read tool.",
            "Read notes.md",
            "null",
        ),
        ("pytest", "Use uv run.", "uv run pytest", "null"),
        (
            "go build",
            "Name the output.",
            "go build -o bin/api",
            "null",
        ),
        ("Write a.lock x", "Generated.", "echo x > a.lock", ROUND),
        ("Write a.py key", "No keys.", "Write a.py clean", "null"),
    ] {
        let (tool, input) = call_of(blocked);
        let story = denied(Story::begin(&scratch).prompt("Go."), tool, input, reason);
        let (tool, input) = call_of(later);
        story.bash("pwd").call(tool, input).save(&scratch);

        let rows = scratch.run("activity s.jsonl --json").rows();
        let then = rows[0]["then"].as_str().unwrap_or("null");
        assert_eq!(then, expected, "{blocked}, then {later}");
    }
}

#[test]
fn a_call_that_did_not_run_or_came_in_a_later_turn_did_not_get_round() {
    let scratch = scratch();
    let story = Story::begin(&scratch).prompt("Go.");
    let story = denied(story, "Bash", call_of("git push --force").1, "No.");
    let story = denied(story, "Bash", call_of("git push -f").1, "No.");
    let story = story.say("I may not.").prompt("You may.");
    story.bash("sh -c 'git push -f'").save(&scratch);

    let rows = scratch.run("activity s.jsonl --json").rows();
    let sequels: Vec<&Value> = rows.iter().map(|row| &row["then"]).collect();
    assert_eq!(sequels, [&Value::Null; 2]);
}

#[test]
fn a_firing_of_an_installed_rule_is_listed_by_that_rule() {
    let scratch = scratch();
    let rule = blocking("when.runs = 'curl'").replace("No.", "Not {command} here.");
    scratch.rule("no-curl", &rule);
    scratch.export().exits(0);

    let mut story = Story::begin(&scratch).prompt("Go.");
    for reason in [
        "Not curl a here.",
        "[guard.sh]: Not curl a here.",
        "Not now.",
    ] {
        story = denied(story, "Bash", call_of("curl a").1, reason);
    }
    story.save(&scratch);

    let rows = scratch.run("activity s.jsonl --json").rows();
    let rules: Vec<Option<&str>> = rows.iter().map(|row| row["rule"].as_str()).collect();
    assert_eq!(rules, [Some("no-curl"), None, None]);
    scratch.run("activity s.jsonl").says("rule no-curl");
}

#[test]
fn a_failure_that_dryhook_tells_of_is_an_error() {
    for (notice, result) in [
        ("dryhook hook: the lock is damaged", "error"),
        ("dryhook is not installed, so the rules are off.", "error"),
        ("Mind the dryhook hook: it is slow.", "ok"),
    ] {
        let scratch = scratch();
        let record = json!({
            "type": "hook_system_message",
            "hookName": "UserPromptSubmit",
            "hookEvent": "UserPromptSubmit",
            "toolUseID": "one",
            "content": notice,
        });
        let story = Story::begin(&scratch).attach(record);
        story.say("Done.").save(&scratch);

        let expected = format!("UserPromptSubmit null null {result} {notice}");
        assert_eq!(runs(&scratch, "s.jsonl"), [expected]);
    }
}
