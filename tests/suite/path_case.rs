//! Paths ignore case where the system of the session does, on whichever machine it is judged.

use std::path::Path;

use serde_json::{Value, json};

use crate::scratch::{Scratch, finish};
use crate::story::Story;
use crate::{blocking, scratch};

const WINDOWS: &str = r"C:\Users\ann\Shop";
const MACOS: &str = "/Users/ann/Shop";
const LINUX: &str = "/home/ann/Shop";

fn file(tool: &'static str, path: &str) -> (&'static str, Value) {
    (tool, json!({ "file_path": path }))
}

fn line(tool: &'static str, command: &str) -> (&'static str, Value) {
    (tool, json!({ "command": command }))
}

/// A project with the rule `r`, and with `s.jsonl`, a session in `root` that makes the calls.
fn with_session(conditions: &str, root: &str, calls: &[(&str, Value)]) -> Scratch {
    let scratch = scratch();
    scratch.rule("r", &blocking(conditions));
    let mut story = Story::new("s", Path::new(root)).prompt("Go.");
    for (tool, input) in calls {
        story = story.call(tool, input.clone());
    }
    scratch.write("s.jsonl", &story.text());
    scratch
}

fn firings(conditions: &str, root: &str, calls: &[(&str, Value)]) -> usize {
    let scratch = with_session(conditions, root, calls);
    scratch.run("replay s.jsonl --json").exits(0).rows().len()
}

#[test]
fn a_glob_ignores_case_on_windows_and_macos() {
    for (conditions, call) in [
        (
            "when.writes = 'Package-Lock.json'",
            file("Write", "package-lock.json"),
        ),
        (
            "when.writes = 'src/**/*.[a-z]s'",
            line("Bash", "touch SRC/a.TS"),
        ),
        ("when.reads = '.env'", line("Bash", "cat .ENV")),
        (
            "when.reads = '~/.ssh/'",
            line("Bash", "cat ../../ANN/.SSH/id"),
        ),
        ("when.deletes = 'Src/a.rs'", line("PowerShell", "rm -r sRC")),
        ("when.names = 'ärger.md'", line("Bash", "open Ärger.md")),
        ("when.cwd = 'web/'", line("Bash", "cd WEB && ls")),
        ("when.writes = '/a'", file("Write", "../sHOP/a")),
        ("when.reads = '.env'", line("Bash", "cat .ENV 'open")),
    ] {
        let calls = [call];
        for (root, expected) in [(WINDOWS, 1), (MACOS, 1), (LINUX, 0)] {
            assert_eq!(
                firings(conditions, root, &calls),
                expected,
                "{conditions} in {root}"
            );
        }
    }
}

#[test]
fn so_does_an_excuse_and_the_history_of_a_file() {
    let calls = [file("Read", "readme.md"), file("Edit", "README.md")];
    for conditions in [
        "when.writes = '*'\nunless.writes = 'readme.*'",
        "when.writes = ['*', '!readme.*']",
        "when.writes = '*'\nunless.seen = { tool = 'Read', same_path = true }",
    ] {
        assert_eq!(firings(conditions, MACOS, &calls), 0, "{conditions}");
        assert_eq!(firings(conditions, LINUX, &calls), 1, "{conditions}");
    }
}

#[test]
fn a_file_is_new_after_it_was_deleted_in_another_case() {
    let calls = [line("Bash", "rm A.md"), line("Bash", "touch a.md")];
    assert_eq!(firings("when.creates = '*.md'", MACOS, &calls), 1);
    assert_eq!(firings("when.creates = '*.md'", LINUX, &calls), 0);
}

#[test]
fn a_mark_keeps_the_tool_and_the_case() {
    let command = r"Get-Date; Set-Location c:\users\ANN\shop; 'a; b' > SRC\a.rs";
    let scratch = with_session(
        "when.writes = 'src/'",
        WINDOWS,
        &[line("PowerShell", command)],
    );
    scratch
        .run("mark r s.jsonl --at toolu_0 --as right")
        .exits(0);

    let marked = scratch.read_rule("r");
    assert!(marked.contains("tool = \"PowerShell\""), "{marked}");
    assert!(marked.contains("ignore_case = true"), "{marked}");
    assert!(
        !marked.contains("Get-Date") && !marked.contains("ANN"),
        "{marked}"
    );
    scratch.run("test").exits(0);
}

#[test]
fn a_test_states_the_case_or_has_a_path_that_tells_it() {
    let scratch = scratch();
    let rule = r"when.reads = '//**/.env'
        test = [
            { expect = 'pass', command = 'cat .ENV' },
            { expect = 'fire', command = 'cat .ENV', ignore_case = true },
            { expect = 'fire', command = 'cat .ENV', cwd = '/Users/ann' },
            { expect = 'pass', command = 'cat .ENV', cwd = '/Users/ann', ignore_case = false },
            { expect = 'fire', tool = 'Read', input = { file_path = 'C:\a\.Env' } },
        ]";
    scratch.rule("r", &blocking(rule));
    scratch.run("test").exits(0);
}

#[cfg(unix)]
#[test]
fn the_live_hook_goes_by_the_same_folder() {
    let scratch = scratch();
    scratch.rule("r", &blocking("when.reads = '.env'"));
    scratch.run("export --scope user --yes").exits(0);

    for (root, is_blocked) in [(MACOS, true), (LINUX, false)] {
        let (tool, input) = file("Read", &format!("{root}/.ENV"));
        let fields = json!({ "cwd": root, "tool_name": tool, "tool_input": input });
        let mut hook = scratch.dryhook("hook");
        hook.env("CLAUDE_PROJECT_DIR", root);
        let ran = finish(hook, &scratch.payload("PreToolUse", fields));
        assert_eq!(
            ran.stdout.contains("deny"),
            is_blocked,
            "{root}: {}",
            ran.stdout
        );
    }
}
