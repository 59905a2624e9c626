//! A replayed script finds the session's files as they were.

use std::path::Path;

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::scratch;
use crate::scratch::{Ran, Scratch};
use crate::story::{CallResult, Story};

/// Where the sessions were recorded, which is not where they are replayed.
const ROOT: &str = "/home/other/shop";
const SHOW_A: &str = r#"#!/bin/sh
echo "{\"systemMessage\": \"$(echo $(cat a.py 2>/dev/null || echo absent))\"}"
"#;
const LINTER: &str = "on = 'PostToolUse'\naction = 'block'\nmessage = 'Lint.'\n\
    when.writes = '*.py'\nrun = '! grep -Hn TODO {path}'\n";
const FORMATTER: &str = "on = 'PostToolUse'\nwhen.writes = '*.py'\n\
    run = 'tr a-z A-Z < {path} > up && cat up > {path}'\n";

fn begin() -> Story {
    Story::new("s", Path::new(ROOT)).prompt("Go.")
}

fn with_result(mut story: Story, result: Value) -> Story {
    story.records.last_mut().unwrap()["toolUseResult"] = result;
    story
}

fn create(story: Story, name: &str, text: &str) -> Story {
    let input = json!({ "file_path": format!("{ROOT}/{name}"), "content": text });
    let result = json!({ "type": "create", "content": text });
    with_result(story.call("Write", input), result)
}

fn edit_input(old: &str, new: &str) -> Value {
    json!({ "file_path": format!("{ROOT}/a.py"), "old_string": old, "new_string": new })
}

/// Replaces the first line of `a.py`.
fn edit(story: Story, old: &str, new: &str, original: Option<&str>) -> Story {
    let lines = [format!("-{old}"), format!("+{new}")];
    let patch = json!([{ "oldStart": 1, "newStart": 1, "lines": lines }]);
    let result = json!({ "originalFile": original, "structuredPatch": patch });
    with_result(story.call("Edit", edit_input(old, new)), result)
}

fn read(story: Story, text: &str, lines: usize) -> Story {
    let file = json!({ "content": text, "startLine": 1, "totalLines": lines });
    let story = story.call("Read", json!({ "file_path": format!("{ROOT}/a.py") }));
    with_result(story, json!({ "type": "text", "file": file }))
}

fn with_session(story: Story) -> Scratch {
    let scratch = scratch();
    story.say("Done.").save(&scratch);
    scratch
}

fn replay(scratch: &Scratch, options: &str) -> Ran {
    scratch
        .run(&format!("replay s.jsonl --run-scripts {options}"))
        .exits(0)
}

/// What `a.py` is at each event of the kind on which it is known.
#[track_caller]
fn check(story: Story, on: &str, expected: &[&str]) {
    let scratch = with_session(story);
    let tool = if on == "Stop" {
        ""
    } else {
        "tool = 'Edit|Write'"
    };
    scratch.rule("r", &format!("on = '{on}'\n{tool}\nscript = 'show.sh'\n"));
    scratch.write(".claude/dryhook/show.sh", SHOW_A);

    assert_eq!(replay(&scratch, "--json").column("message"), expected);
}

fn two_versions() -> Story {
    edit(create(begin(), "a.py", "first\n"), "first", "second", None)
}

#[test]
fn a_file_is_as_it_was_before_and_after_each_call() {
    check(two_versions(), "PreToolUse", &["absent", "first"]);
    check(two_versions(), "PostToolUse", &["first", "second"]);
    check(two_versions(), "Stop", &["second"]);
}

#[test]
fn an_original_or_a_whole_read_tells_a_file() {
    let original = edit(begin(), "x", "first", Some("x\nrest\n"));
    check(original, "PostToolUse", &["first rest"]);
    let whole = edit(read(begin(), "x\nrest\n", 3), "x", "first", None);
    check(whole, "PostToolUse", &["first rest"]);
    let part = edit(read(begin(), "x\nrest", 9), "x", "first", None);
    check(part, "PostToolUse", &[]);
}

#[test]
fn a_refused_edit_changes_nothing() {
    let refusal = CallResult::Error("The user doesn't want to proceed with this tool use.");
    let story = two_versions().call_with("Edit", edit_input("second", "third"), refusal);
    check(story, "Stop", &["second"]);
}

#[test]
fn a_result_without_structure_is_followed_by_its_input() {
    let story = two_versions().call("Edit", edit_input("second", "third"));
    check(story, "Stop", &["third"]);
}

#[test]
fn whatever_else_may_have_changed_a_file_makes_it_unknown() {
    let hook = json!({
        "type": "hook_success", "hookEvent": "PostToolUse", "toolUseID": "toolu_1",
        "command": "ruff format",
    });
    let notice = json!({ "type": "edited_text_file", "filename": format!("{ROOT}/a.py") });
    for story in [
        two_versions().bash("echo x >> a.py"),
        two_versions().bash("git stash"),
        two_versions().attach(hook),
        two_versions().attach(notice),
        two_versions().prompt("<bash-input>make fmt</bash-input>"),
        read(two_versions(), "second", 7),
    ] {
        let story = edit(story, "second", "third", None);
        check(story, "PostToolUse", &["first", "second"]);
    }
}

#[test]
fn a_deleted_file_is_absent_and_is_not_linted() {
    check(two_versions().bash("rm a.py"), "Stop", &["absent"]);
    let scratch = with_session(create(begin(), "a.py", "TODO\n").bash("rm a.py"));
    scratch.rule("r", LINTER);
    assert_eq!(
        replay(&scratch, "--json").column("tool_use_id"),
        ["toolu_0"]
    );
    assert!(replay(&scratch, "--unknown --json").rows().is_empty());
}

#[test]
fn a_worktree_has_its_own_version() {
    let story = create(begin(), "a.py", "main\n");
    let story = create(story, ".claude/worktrees/w/a.py", "branch\n");
    check(story, "Stop", &["main"]);
}

#[test]
fn a_linter_has_no_verdict_on_a_file_that_is_not_rebuilt() {
    let scratch = with_session(edit(begin(), "x", "TODO", None));
    scratch.write("a.py", "TODO\n");
    scratch.rule("r", LINTER);

    assert_eq!(
        replay(&scratch, "--unknown --json").column("why"),
        ["not-rebuilt"]
    );
    replay(&scratch, "").says("1 event unknown: the file cannot be rebuilt as it was");
}

#[test]
fn a_guard_on_paths_keeps_its_verdict_without_the_file() {
    let scratch = with_session(edit(begin(), "x", "y", None));
    let guard = replay(
        &scratch,
        "--json --on PreToolUse --hook '! grep -q a.py || exit 2'",
    );
    assert_eq!(guard.column("verdict"), ["block"]);
}

#[test]
fn a_stop_says_which_files_it_lacked_and_gets_todays() {
    let scratch = with_session(two_versions().bash("sed -i s/a/b/ a.py"));
    scratch.write("a.py", "today\n");
    let hook = "--on Stop --hook 'cat a.py >&2; exit 2'";

    let rows = replay(&scratch, &format!("--json {hook}")).rows();
    assert_eq!(rows[0]["message"], "[cat a.py >&2; exit 2]: today");
    assert_eq!(rows[0]["not_rebuilt"], json!(["a.py"]));
    replay(&scratch, hook).says("1 stop ran without some files");
}

#[test]
fn a_session_that_wrote_the_hook_does_not_replace_it() {
    let scratch = with_session(create(begin(), "hook.sh", "exit 0\n"));
    scratch.write("hook.sh", "exit 2\n");
    let ran = replay(&scratch, "--json --on PostToolUse --hook 'sh ./hook.sh'");
    assert_eq!(ran.column("verdict"), ["block"]);
}

#[test]
fn a_formatters_change_is_a_diff_and_does_not_use_up_once() {
    let story = create(create(two_versions(), "b.py", "FINE\n"), "c.txt", "x\n");
    let scratch = with_session(story);
    scratch.rule("r", &format!("once = 'session'\n{FORMATTER}"));

    let ran = replay(&scratch, "--json");
    assert_eq!(ran.column("verdict"), ["change", "change"]);
    let diff = "--- a/a.py\n+++ b/a.py\n@@ -1 +1 @@\n-second\n+SECOND\n";
    assert_eq!(ran.rows()[1]["diff"], diff);
    replay(&scratch, "").says("± 2 change").says("+ FIRST");
}

#[test]
fn a_test_has_the_files_that_it_lists_or_writes() {
    let scratch = scratch();
    let tests = "
        [[test]]
        expect = 'change'
        tool = 'Write'
        input = { file_path = 'src/a.py', content = 'x' }
        [[test]]
        expect = 'fire'
        tool = 'Edit'
        input = { file_path = 'a.py', old_string = 'X', new_string = 'Y' }
        files = { 'a.py' = 'X z' }
        [[test]]
        expect = 'pass'
        tool = 'Edit'
        input = { file_path = 'a.py', old_string = 'x', new_string = 'Y' }
        files = { 'a.py' = 'x Z' }
    ";
    scratch.rule("r", &format!("{FORMATTER}{tests}"));
    scratch
        .run("test --run-scripts")
        .exits(0)
        .says("tests 3/3 pass");

    let missing = FORMATTER.replace("tr a-z", "no-such-formatter a-z");
    scratch.rule("r", &format!("{missing}{tests}"));
    let ran = scratch.run("test --run-scripts").exits(0);
    ran.says("tests 3/3 skipped: the program is missing");
}

#[test]
fn a_mark_copies_only_the_line_in_question() {
    let scratch = with_session(create(begin(), "a.py", "private\nTODO 7\n"));
    scratch.rule("r", LINTER);
    scratch
        .run("mark r --at toolu_0 --as right s.jsonl --run-scripts")
        .exits(0);

    let rule = scratch.read_rule("r");
    assert!(
        rule.contains("TODO 7") && !rule.contains("private"),
        "{rule}"
    );
    scratch
        .run("test --run-scripts")
        .exits(0)
        .says("marks 1/1 met");
}

#[test]
fn a_mark_that_would_need_the_whole_file_is_refused() {
    let scratch = with_session(create(begin(), "a.py", "one\ntwo\nthree\n"));
    scratch.rule(
        "r",
        &LINTER.replace("! grep -Hn TODO {path}", "! grep -c . {path} | grep 3"),
    );
    let ran = scratch.run("mark r --at toolu_0 --as wrong s.jsonl --run-scripts");
    ran.says("write a [[test]] with `files`");
    assert!(!scratch.read_rule("r").contains("[[test]]"));
}

/// A session in the scratch project that reads a part of `a.py`, and edits it without a record
/// of its text. The result is what a script then finds.
fn after_partial_read(scratch: &Scratch, lines: usize) -> Vec<String> {
    let path = scratch.project.join("a.py");
    let story = Story::begin(scratch)
        .prompt("Go.")
        .call("Read", json!({ "file_path": path }));
    let file = json!({ "content": "x", "startLine": 1, "totalLines": lines });
    let story = with_result(story, json!({ "type": "text", "file": file }));
    let input = json!({ "file_path": path, "old_string": "x", "new_string": "y" });
    let patch = json!([{ "oldStart": 1, "newStart": 1, "lines": ["-x", "+y"] }]);
    let story = with_result(
        story.call("Edit", input),
        json!({ "structuredPatch": patch }),
    );
    let transcript = scratch.write("client/projects/shop/s.jsonl", &story.text());

    scratch.write("a.py", "today\n");
    scratch.rule(
        "r",
        "on = 'PostToolUse'\naction = 'remind'\nwhen.writes = '*.py'\nrun = 'cat {path}'",
    );
    let replay = format!("replay {} --run-scripts --json", transcript.display());
    scratch.run(&replay).exits(0).column("message")
}

#[test]
fn the_clients_backup_tells_a_file_if_the_patch_confirms_it() {
    let scratch = scratch();
    let hash = Sha256::digest(scratch.project.join("a.py").to_str().unwrap());
    let backup = format!("client/file-history/s/{}@v1", &format!("{hash:x}")[..16]);

    scratch.write(&backup, "x\nrest\n");
    assert_eq!(after_partial_read(&scratch, 3), ["y\nrest"]);
    scratch.write(&backup, "rest\nx\n");
    assert!(after_partial_read(&scratch, 3).is_empty());
}

#[test]
fn a_commit_tells_a_file_if_the_patch_and_the_length_confirm_it() {
    let scratch = scratch();
    scratch.write("a.py", "x\nrest\n");
    let commit = "git init -q && git add a.py && git -c user.name=a -c user.email=a@b commit -qm a";
    let mut shell = scratch.command("sh");
    shell
        .args(["-c", commit])
        .env("GIT_COMMITTER_DATE", "2026-01-01T00:00:00Z");
    assert!(shell.status().unwrap().success());

    assert_eq!(after_partial_read(&scratch, 3), ["y\nrest"]);
    assert!(after_partial_read(&scratch, 4).is_empty());
}

/// The verdict of a gate at the end of each turn, which has one command.
fn gate_verdicts(gate: &str, commands: &[&str], todays_file: Option<&str>) -> Vec<String> {
    let mut story = Story::new("s", Path::new(ROOT));
    for command in commands {
        story = story.prompt("Go.").bash(command).say("Done.");
    }
    let scratch = scratch();
    story.save(&scratch);
    scratch.write("gate.sh", &format!("#!/bin/sh\n{gate} || exit 2\n"));
    if let Some(name) = todays_file {
        scratch.write(name, "ok");
    }

    // A turn has four records.
    let mut verdicts = vec![String::from("pass"); commands.len()];
    for (option, key) in [("", "verdict"), ("--unknown", "why")] {
        let ran = replay(
            &scratch,
            &format!("--json --on Stop --hook ./gate.sh {option}"),
        );
        for row in ran.rows() {
            let turn = row["line"].as_u64().unwrap() as usize / 4 - 1;
            verdicts[turn] = row[key].as_str().unwrap().into();
        }
    }
    verdicts
}

#[test]
fn a_marker_that_commands_make_is_as_they_left_it_or_unknown() {
    for (marker, todays_file) in [
        (".tested", None),
        (".tested", Some(".tested")),
        ("/tmp/shop-tested", None),
    ] {
        let sure = format!("make && touch {marker}");
        let removal = format!("rm {marker}");
        let unsure = format!("make && touch {marker}; ls");
        let commands = ["ls", &sure, "ls", &removal, &unsure];

        let verdicts = gate_verdicts(&format!("[ -f {marker} ]"), &commands, todays_file);
        let expected = ["not-rebuilt", "pass", "pass", "block", "not-rebuilt"];
        assert_eq!(verdicts, expected, "{marker}");
    }
}

#[test]
fn a_gate_that_reads_what_a_command_wrote_has_no_verdict() {
    let gate = "grep -q ok result.txt";
    let verdicts = gate_verdicts(gate, &["make > result.txt"], Some("result.txt"));
    assert_eq!(verdicts, ["not-rebuilt"]);

    let verdicts = gate_verdicts(gate, &["make > other.txt"], Some("result.txt"));
    assert_eq!(verdicts, ["pass"]);
}

#[test]
fn a_gate_that_asks_for_a_markers_size_or_age_has_no_verdict() {
    for gate in ["[ -s .tested ]", "[ .tested -nt gate.sh ]"] {
        let verdicts = gate_verdicts(gate, &["touch .tested"], None);
        assert_eq!(verdicts, ["not-rebuilt"], "{gate}");
    }
}

#[test]
fn each_marker_is_in_doubt_by_itself() {
    let gate = "[ ! -f .dirty ] || [ -f .tested ]";
    let verdicts = gate_verdicts(gate, &["touch .dirty", "touch .tested"], None);
    assert_eq!(verdicts, ["not-rebuilt", "pass"]);
}

#[test]
fn a_marker_is_known_by_a_plain_word_or_around_the_sessions_id() {
    for (in_gate, marker) in [
        ("done", "done"),
        ("/tmp/ok-$CLAUDE_CODE_SESSION_ID", "/tmp/ok-s"),
    ] {
        let touch = format!("touch {marker}");
        let verdicts = gate_verdicts(&format!("[ -f {in_gate} ]"), &["ls", &touch], None);
        assert_eq!(verdicts, ["not-rebuilt", "pass"], "{marker}");
    }
}

#[test]
fn a_command_that_leaves_no_marker_in_the_checkout_opens_no_gate() {
    for (command, expected) in [
        ("touch -c .tested", "not-rebuilt"),
        ("touch .claude/worktrees/w/.tested", "block"),
    ] {
        let verdicts = gate_verdicts("[ -f .tested ]", &[command], None);
        assert_eq!(verdicts, [expected], "{command}");
    }
}

#[test]
fn a_folder_is_no_marker() {
    let verdicts = gate_verdicts("[ -d ./src ]", &["touch src"], Some("src/a.py"));
    assert_eq!(verdicts, ["pass"]);
}
