//! The installed hook, and what it does under faults.

use std::fs;
use std::time::{Duration, SystemTime};

use dryhook::base::files;
use serde_json::json;

use crate::scratch::{Scratch, finish};
use crate::story::Story;
use crate::{blocking, scratch};

/// Blocks `git commit` until there have been this many `make` calls.
fn gated(at_least: usize) -> Scratch {
    let scratch = scratch();
    scratch.rule(
        "gate",
        &blocking(&format!(
            "when.runs = 'git commit'\nunless.seen = {{ runs = 'make', at_least = {at_least} }}"
        )),
    );
    scratch.run("export --yes").exits(0);
    scratch
}

fn blocks_commit(scratch: &Scratch) -> bool {
    scratch
        .bash("PreToolUse", "c", "git commit")
        .exits(0)
        .stdout
        .contains("deny")
}

/// A limit of no bytes fails each write, as a full disk does.
fn on_a_full_disk(scratch: &Scratch) -> std::process::Command {
    let mut hook = scratch.command("sh");
    hook.args(["-c", "trap '' XFSZ; ulimit -f 0; exec dryhook hook"]);
    hook
}

fn memory(scratch: &Scratch) -> std::path::PathBuf {
    files::entries(&scratch.places().state.join("memory")).remove(0)
}

#[test]
fn fifty_hooks_at_once_lose_nothing_and_a_call_counts_once() {
    let scratch = &gated(51);
    std::thread::scope(|scope| {
        for n in 0..60 {
            scope.spawn(move || {
                scratch
                    .bash("PostToolUse", &(n % 50).to_string(), "make SECRET_WORD")
                    .exits(0)
            });
        }
    });
    assert!(blocks_commit(scratch));
    scratch.bash("PostToolUseFailure", "last", "make").exits(0);
    assert!(!blocks_commit(scratch));
    assert!(!String::from_utf8_lossy(&fs::read(memory(scratch)).unwrap()).contains("SECRET_WORD"));
}

#[test]
fn a_torn_or_corrupt_memory_is_reported_and_rebuilt_from_the_transcript() {
    let scratch = gated(2);
    scratch.bash("PostToolUse", "toolu_0", "make").exits(0);
    scratch.write(
        "live.jsonl",
        &Story::of_commands(&scratch, &["make"]).text(),
    );
    let whole = fs::read(memory(&scratch)).unwrap();
    for damaged in [
        &whole[..3],
        &whole[..whole.len() - 24],
        &whole[..whole.len() - 5],
        b"not a memory at all",
    ] {
        fs::write(memory(&scratch), damaged).unwrap();
        let ran = scratch
            .bash("PreToolUse", "c", "git commit")
            .exits(1)
            .says("damaged");
        assert_eq!((ran.stdout.as_str(), ran.stderr.lines().count()), ("", 1));
        assert!(blocks_commit(&scratch));
    }
    scratch.bash("PostToolUse", "toolu_1", "make").exits(0);
    assert!(!blocks_commit(&scratch));
}

#[test]
fn an_event_that_was_missed_is_made_up_from_the_transcript() {
    let make = json!({ "tool_name": "Bash", "tool_use_id": "toolu_0", "tool_input": { "command": "make" } });
    for fault in ["switched off", "full disk", "damage"] {
        let scratch = gated(1);
        scratch.write("live.jsonl", &Story::of_commands(&scratch, &[]).text());
        assert!(blocks_commit(&scratch));
        match fault {
            "switched off" => ["off gate", "on gate"]
                .iter()
                .for_each(|args| drop(scratch.run(args).exits(0))),
            "full disk" => drop(
                finish(
                    on_a_full_disk(&scratch),
                    &scratch.payload("PostToolUse", make.clone()),
                )
                .exits(1),
            ),
            _ => fs::write(memory(&scratch), "torn").unwrap(),
        }
        if fault != "switched off" {
            scratch
                .bash("PreToolUse", "c", "git commit")
                .exits(1)
                .says("damaged");
            scratch.bash("PreToolUse", "l", "ls").exits(0);
        }
        scratch.write(
            "live.jsonl",
            &Story::of_commands(&scratch, &["make"]).text(),
        );
        assert!(!blocks_commit(&scratch), "{fault}");
    }
}

#[test]
fn without_a_usable_state_folder_history_rules_pass_and_the_others_still_block() {
    let scratch = gated(1);
    scratch.rule("plain", &blocking("when.runs = 'rm'"));
    scratch.run("export --yes").exits(0);
    let full = on_a_full_disk(&scratch);
    let commit = json!({ "tool_name": "Bash", "tool_use_id": "c", "tool_input": { "command": "git commit" } });
    assert_eq!(
        finish(full, &scratch.payload("PreToolUse", commit))
            .exits(1)
            .says("cannot write")
            .stdout,
        ""
    );
    fs::remove_dir_all(scratch.home.join(".local")).unwrap();
    scratch.write(
        scratch.home.join(".local"),
        "a file where the folder should be",
    );
    assert_eq!(
        scratch
            .bash("PreToolUse", "c", "git commit")
            .exits(1)
            .says("cannot keep history")
            .stdout,
        ""
    );
    scratch
        .bash("PreToolUse", "d", "rm x")
        .exits(0)
        .says("deny")
        .says("systemMessage");
}

#[test]
fn history_that_cannot_be_read_lets_the_call_through() {
    let scratch = gated(1);
    fs::create_dir(scratch.project.join("live.jsonl")).unwrap();
    assert_eq!(
        scratch
            .bash("PreToolUse", "c", "git commit")
            .exits(1)
            .says("history cannot be read")
            .stdout,
        ""
    );
    fs::remove_dir(scratch.project.join("live.jsonl")).unwrap();
    assert!(blocks_commit(&scratch));
}

#[test]
fn its_own_failures_exit_1_with_one_line() {
    let scratch = gated(1);
    let lock = scratch.read(".claude/dryhook.lock");
    let newer = lock.replace("\"version\": 1", "\"version\": 2");
    for (text, cause) in [
        ("<<<<<<< HEAD", "damaged"),
        (&newer, "newer dryhook"),
        ("{\"version\": 9}", "newer dryhook"),
        (&lock.replace("\"runs\"", "\"walks\""), "unknown key"),
    ] {
        scratch.write(".claude/dryhook.lock", text);
        assert_eq!(
            scratch
                .bash("PreToolUse", "c", "git commit")
                .exits(1)
                .says(cause)
                .stderr
                .lines()
                .count(),
            1
        );
    }
    fs::remove_file(scratch.project.join(".claude/dryhook.lock")).unwrap();
    scratch
        .bash("PreToolUse", "c", "git commit")
        .exits(1)
        .says("missing");
    for stdin in ["", "garbage", "[]", "{}"] {
        assert_eq!(
            finish(scratch.exported("PreToolUse"), stdin)
                .exits(1)
                .stderr
                .lines()
                .count(),
            1
        );
    }
    scratch.run("hook --what").exits(1);
    scratch.run("remove --yes").exits(0);
    assert!(!scratch.read(".claude/settings.json").contains("dryhook"));
}

#[test]
fn a_new_export_keeps_what_is_known_and_fills_in_what_is_new() {
    let scratch = gated(1);
    scratch
        .bash("PostToolUse", "not-on-disk-yet", "make")
        .exits(0);
    scratch.write(
        "live.jsonl",
        &Story::of_commands(&scratch, &["npm ci"]).text(),
    );
    scratch.rule(
        "new",
        &blocking("when = { runs = 'ls', seen = { runs = 'npm ci' } }"),
    );
    scratch.run("export --yes").exits(0);
    assert!(!blocks_commit(&scratch));
    scratch.bash("PreToolUse", "l", "ls").says("deny");
}

#[test]
fn old_memories_are_cleaned_up() {
    let scratch = gated(1);
    let old = scratch.write(scratch.places().state.join("memory/old"), "");
    fs::File::open(&old)
        .unwrap()
        .set_modified(SystemTime::now() - Duration::from_secs(40 * 24 * 3600))
        .unwrap();
    scratch
        .hook("SessionStart", json!({ "source": "startup" }))
        .exits(0);
    assert!(!old.exists() && memory(&scratch).exists());
}

#[test]
fn the_branch_and_a_linked_worktree_are_read_from_git_files() {
    let scratch = scratch();
    scratch.write(".git/HEAD", "ref: refs/heads/main\n");
    scratch.write(".git/worktrees/w/HEAD", "ref: refs/heads/topic\n");
    let link = scratch.write(
        "../w/.git",
        &format!("gitdir: {}/.git/worktrees/w\n", scratch.project.display()),
    );
    scratch.write(".git/worktrees/w/gitdir", &format!("{}\n", link.display()));
    scratch.rule(
        "r",
        &blocking("[[when]]\nruns = 'git commit'\nbranch = 'main'\n[[when]]\nwrites = '/go.sum'"),
    );
    scratch.run("export --yes").exits(0);
    for (command, blocks) in [
        ("git commit", true),
        ("git -C ../w commit", false),
        ("git switch -c x && git commit", false),
        ("touch ../w/go.sum", true),
    ] {
        assert_eq!(
            scratch
                .bash("PreToolUse", "1", command)
                .stdout
                .contains("deny"),
            blocks,
            "{command}"
        );
    }
}
