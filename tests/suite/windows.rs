//! What a checkout on Windows brings with it: CRLF, backslashes and drive letters, and no `sh`.

use std::fs;
use std::path::MAIN_SEPARATOR_STR;

use dryhook::transcript::folder_name;
use serde_json::json;

use crate::scratch::{LOCK, SETTINGS, Scratch};
use crate::story::Story;
use crate::{blocking, files_below, scratch, scratch_with_exported};

const LONG_MESSAGE: &str = "on = 'PreToolUse'\naction = 'block'\nwhy = \"\"\"\nSlow.\nVery.\"\"\"\n\
    message = '''\nNo.\nNever.\n'''\nwhen.runs = 'go build'\n\
    [[test]]\nexpect = 'fire'\ncommand = '''\ncd api\ngo build\n'''\n";

/// Gives every file of the project the line ends that git's `autocrlf` does.
fn check_out_with_crlf(scratch: &Scratch) {
    for file in files_below(&scratch.project) {
        let text = fs::read_to_string(&file).unwrap();
        fs::write(file, text.replace('\n', "\r\n")).unwrap();
    }
}

#[test]
fn a_checkout_with_crlf_is_what_was_exported() {
    let scratch = scratch();
    scratch.rule("go", LONG_MESSAGE);
    scratch.run("export --yes --docs").exits(0);
    check_out_with_crlf(&scratch);

    scratch.run("test").exits(0);
    scratch.run("export --check").exits(0);
    scratch.run("doctor").exits(0);
    scratch.export().says("nothing to change");
    let ran = scratch.bash("PreToolUse", "1", "go build");
    ran.says(r"No.\nNever.");
}

#[test]
fn drafts_with_crlf_are_exported_as_those_without() {
    let [plain, with_crlf] = [scratch(), scratch()];
    plain.rule("go", LONG_MESSAGE);
    with_crlf.rule("go", LONG_MESSAGE);
    check_out_with_crlf(&with_crlf);

    plain.run("export --yes --docs").exits(0);
    with_crlf.run("export --yes --docs").exits(0);
    for file in [LOCK, SETTINGS, "CLAUDE.md"] {
        assert_eq!(with_crlf.read(file), plain.read(file), "{file}");
    }
}

#[test]
fn a_script_is_registered_with_slashes_and_needs_no_mode() {
    let scratch = scratch();
    scratch.write(".claude/dryhook/gate.sh", "exit 0\n");
    scratch.rule("gate", "on = 'Stop'\nscript = 'gate.sh'");
    scratch.export();

    let command = r#""bash \"$CLAUDE_PROJECT_DIR\"/.claude/dryhook/gate.sh""#;
    assert!(scratch.read(SETTINGS).contains(command));
    scratch.run("doctor").exits(0);
}

#[test]
fn the_hook_finds_a_file_and_its_branch_by_the_systems_own_path() {
    let scratch = scratch_with_exported(&blocking(
        "when.writes = 'my src/*.rs'\nwhen.branch = 'main'",
    ));
    let file = scratch
        .project
        .join(["my src", "a.rs"].join(MAIN_SEPARATOR_STR));
    let write = json!({ "tool_name": "Write", "tool_input": { "file_path": file, "content": "" } });

    scratch.write(".git/HEAD", "ref: refs/heads/main\n");
    scratch.hook("PreToolUse", write.clone()).says("deny");
    scratch.write(".git/HEAD", "ref: refs/heads/fix\n");
    scratch.hook("PreToolUse", write).gives_no_reply();
}

#[test]
fn the_sessions_of_a_project_and_its_subfolders_are_found() {
    let scratch = scratch();
    for (name, folder) in [
        ("top", scratch.project.clone()),
        ("inner", scratch.project.join("web")),
        ("other", scratch.root().join("shop-api")),
    ] {
        let kept_in = folder_name(folder.to_str().unwrap());
        let story = Story::new(name, &folder).prompt("Go.").bash("ls");
        let path = format!("../home/.claude/projects/{kept_in}/{name}.jsonl");
        scratch.write(path, &story.text());
    }

    let files = scratch.run("sessions --json").exits(0).column("file");
    assert_eq!(files.len(), 2, "{files:?}");
    for file in files {
        assert!(file.starts_with(scratch.home.to_str().unwrap()), "{file}");
        assert!(!file.ends_with("other.jsonl"), "{file}");
    }
}

#[test]
fn a_deeply_nested_command_does_not_overflow_the_stack() {
    let scratch = scratch_with_exported(&blocking("when.runs = 'go build'"));
    for depth in [20, 60, 90, 5000] {
        let nested = format!("{}ls{}", "echo $(".repeat(depth), ")".repeat(depth));
        let ran = scratch.bash("PreToolUse", "1", &format!("go build\n{nested}"));
        assert_eq!(ran.exits(0).stderr, "", "at depth {depth}");
    }
}

#[test]
#[cfg(windows)]
fn a_command_that_cannot_be_run_never_passes_in_silence() {
    let scratch = crate::scratch_with_session(&["ls"]);
    let test = "test = [{ expect = 'pass', command = 'ls' }]";
    scratch.rule("lint", &blocking(&format!("run = 'true'\n{test}")));

    scratch.export().says("not run").says("WSL 2");
    scratch.run("test lint").exits(2).says("WSL 2");
    let replay = scratch.run("replay s.jsonl --rule lint --no-sandbox");
    replay.exits(2).says("WSL 2");
    let ran = scratch.bash("PreToolUse", "1", "ls");
    ran.says("systemMessage").says("install Git for Windows");

    scratch.rule("plain", &blocking("when.runs = 'ls'"));
    let replay = scratch.run("replay s.jsonl --rules .claude/dryhook");
    replay.exits(0).says("not run: lint").says("1 block");
}
