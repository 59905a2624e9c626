//! The installed hook, and what it does under faults.

use std::fs::{self, File};
use std::path::PathBuf;
use std::thread;
use std::time::{Duration, SystemTime};

use dryhook::base::files;
use serde_json::{Value, json};

use crate::scratch::{LOCK, Ran, SETTINGS, Scratch, bash_fields, finish};
use crate::story::Story;
use crate::{blocking, scratch};

/// Installs the rule `gate`, which blocks `git commit` until there have been this many `make`s.
fn gated(at_least: usize) -> Scratch {
    let scratch = scratch();
    let seen = format!("unless.seen = {{ runs = 'make', at_least = {at_least} }}");
    scratch.rule(
        "gate",
        &blocking(&format!("when.runs = 'git commit'\n{seen}")),
    );
    scratch.export();
    scratch
}

fn try_commit(scratch: &Scratch) -> Ran {
    scratch.bash("PreToolUse", "c", "git commit")
}

#[track_caller]
fn blocks_commit(scratch: &Scratch) -> bool {
    try_commit(scratch).exits(0).stdout.contains("deny")
}

/// Exit 1 lets the call go on, and the user is shown the one line.
#[track_caller]
fn fails_with_one_line(ran: Ran) -> Ran {
    assert_eq!(ran.stderr.lines().count(), 1, "{}", ran.stderr);
    ran.only_tells_of_failure("")
}

/// Gives the live session a transcript, in which the commands have run.
fn write_transcript(scratch: &Scratch, commands: &[&str]) {
    scratch.write("live.jsonl", &Story::of_commands(scratch, commands).text());
}

fn hook_on_a_full_disk(scratch: &Scratch, event: &str, fields: Value) -> Ran {
    // A limit of no bytes fails each write, as a full disk does.
    let mut hook = scratch.command("sh");
    hook.args(["-c", "trap '' XFSZ; ulimit -f 0; dryhook hook; exit 0"]);
    finish(hook, &scratch.payload(event, fields))
}

/// The file in which the hook keeps the history of the live session.
fn memory_file(scratch: &Scratch) -> PathBuf {
    files::entries(&scratch.places().state.join("memory")).remove(0)
}

#[test]
fn many_hooks_at_once_lose_nothing_and_a_call_counts_once() {
    let scratch = &gated(51);
    thread::scope(|scope| {
        for hook in 0..60 {
            // Ten of the fifty calls are reported twice.
            let id = (hook % 50).to_string();
            scope.spawn(move || scratch.bash("PostToolUse", &id, "make").exits(0));
        }
    });
    assert!(blocks_commit(scratch));

    scratch.bash("PostToolUseFailure", "last", "make").exits(0);
    assert!(!blocks_commit(scratch));
}

#[test]
fn the_memory_holds_no_word_of_a_command() {
    let scratch = gated(1);
    scratch
        .bash("PostToolUse", "1", "make SECRET_WORD")
        .exits(0);

    let memory = fs::read(memory_file(&scratch)).unwrap();
    assert!(!String::from_utf8_lossy(&memory).contains("SECRET_WORD"));
}

#[test]
fn a_torn_or_corrupt_memory_is_reported_and_rebuilt_from_the_transcript() {
    let scratch = gated(2);
    scratch.bash("PostToolUse", "toolu_0", "make").exits(0);
    write_transcript(&scratch, &["make"]);
    let whole = fs::read(memory_file(&scratch)).unwrap();

    for damaged in [
        &whole[..3],
        &whole[..whole.len() - 24],
        &whole[..whole.len() - 5],
        b"not a memory at all",
    ] {
        fs::write(memory_file(&scratch), damaged).unwrap();
        fails_with_one_line(try_commit(&scratch)).says("damaged");
        assert!(blocks_commit(&scratch));
    }

    // One more call is enough only if the first was rebuilt.
    scratch.bash("PostToolUse", "toolu_1", "make").exits(0);
    assert!(!blocks_commit(&scratch));
}

/// The fault keeps a `make` from the hook, and the gate must learn of it from the transcript.
#[track_caller]
fn check_catches_up(fault: fn(&Scratch)) {
    let scratch = gated(1);
    write_transcript(&scratch, &[]);
    assert!(blocks_commit(&scratch));

    fault(&scratch);
    write_transcript(&scratch, &["make"]);
    assert!(!blocks_commit(&scratch));
}

/// Has the hook report the damage, and then work on while the transcript still lags.
#[track_caller]
fn notice_damage(scratch: &Scratch) {
    try_commit(scratch).only_tells_of_failure("damaged");
    scratch.bash("PreToolUse", "l", "ls").exits(0);
}

#[test]
fn an_event_missed_while_the_rule_was_off_is_made_up_from_the_transcript() {
    check_catches_up(|scratch| {
        scratch.run("off gate").exits(0);
        scratch.run("on gate").exits(0);
    });
}

#[test]
#[cfg(unix)]
fn an_event_lost_to_a_full_disk_is_made_up_from_the_transcript() {
    check_catches_up(|scratch| {
        hook_on_a_full_disk(scratch, "PostToolUse", bash_fields("toolu_0", "make"))
            .only_tells_of_failure("cannot write");
        notice_damage(scratch);
    });
}

#[test]
fn an_event_lost_to_damage_is_made_up_from_the_transcript() {
    check_catches_up(|scratch| {
        fs::write(memory_file(scratch), "torn").unwrap();
        notice_damage(scratch);
    });
}

#[test]
#[cfg(unix)]
fn on_a_full_disk_a_history_rule_passes() {
    hook_on_a_full_disk(&gated(1), "PreToolUse", bash_fields("c", "git commit"))
        .only_tells_of_failure("cannot write");
}

/// The gate, a rule against `rm` that needs no history, and no place to keep any.
fn without_a_state_folder() -> Scratch {
    let scratch = gated(1);
    scratch.rule("plain", &blocking("when.runs = 'rm'"));
    scratch.export();

    let state = scratch.places().state;
    if state.exists() {
        fs::remove_dir_all(&state).unwrap();
    }
    scratch.write(state, "a file where the folder should be");
    scratch
}

#[test]
fn without_a_state_folder_a_history_rule_passes() {
    try_commit(&without_a_state_folder()).only_tells_of_failure("cannot keep history");
}

#[test]
fn without_a_state_folder_other_rules_still_block_and_the_user_is_told() {
    let ran = without_a_state_folder().bash("PreToolUse", "d", "rm x");
    ran.exits(0).says("deny").says("systemMessage");
}

#[test]
fn history_lets_the_call_through_for_as_long_as_it_cannot_be_read() {
    let scratch = gated(1);
    let transcript = scratch.project.join("live.jsonl");

    fs::create_dir(&transcript).unwrap();
    try_commit(&scratch).only_tells_of_failure("history cannot be read");

    fs::remove_dir(&transcript).unwrap();
    assert!(blocks_commit(&scratch));
}

#[test]
fn an_unusable_lock_fails_with_one_line_that_gives_the_cause() {
    let scratch = gated(1);
    let lock = scratch.read(LOCK);
    for (text, cause) in [
        ("<<<<<<< HEAD", "damaged"),
        (
            &lock.replace("\"version\": 1", "\"version\": 2"),
            "newer dryhook",
        ),
        ("{\"version\": 9}", "newer dryhook"),
        (&lock.replace("\"runs\"", "\"walks\""), "unknown key"),
    ] {
        scratch.write(LOCK, text);
        fails_with_one_line(try_commit(&scratch)).says(cause);
    }
}

fn without_its_lock() -> Scratch {
    let scratch = gated(1);
    fs::remove_file(scratch.project.join(LOCK)).unwrap();
    scratch
}

#[test]
fn a_missing_lock_is_reported() {
    try_commit(&without_its_lock()).only_tells_of_failure("missing");
}

#[test]
fn the_hook_can_be_removed_without_its_lock() {
    let scratch = without_its_lock();

    scratch.run("remove --yes").exits(0);
    assert!(!scratch.read(SETTINGS).contains("dryhook"));
}

#[test]
fn input_that_is_no_payload_fails_with_one_line() {
    let scratch = gated(1);
    for stdin in ["", "garbage", "[]", "{}"] {
        fails_with_one_line(finish(scratch.exported("PreToolUse"), stdin));
    }
}

/// A usage error exits 2 in other commands, but from a hook that would block the call.
#[test]
fn an_unknown_option_exits_1() {
    gated(1).run("hook --what").exits(1);
}

#[test]
fn a_new_export_keeps_what_is_known_and_fills_in_what_is_new() {
    // Only the memory knows of `make`, and only the transcript of `npm ci`.
    let scratch = gated(1);
    scratch
        .bash("PostToolUse", "not-on-disk-yet", "make")
        .exits(0);
    write_transcript(&scratch, &["npm ci"]);

    scratch.rule(
        "new",
        &blocking("when = { runs = 'ls', seen = { runs = 'npm ci' } }"),
    );
    scratch.export();

    assert!(!blocks_commit(&scratch));
    scratch.bash("PreToolUse", "l", "ls").says("deny");
}

#[test]
fn the_start_of_a_session_cleans_up_old_memories() {
    let scratch = gated(1);
    let old = scratch.write(scratch.places().state.join("memory/old"), "");
    let forty_days_ago = SystemTime::now() - Duration::from_hours(40 * 24);
    File::open(&old)
        .unwrap()
        .set_modified(forty_days_ago)
        .unwrap();

    scratch
        .hook("SessionStart", json!({ "source": "startup" }))
        .exits(0);

    assert!(!old.exists());
    assert!(memory_file(&scratch).exists());
}

/// Installs a rule in a project on `main`, whose linked worktree `../w` is on `topic`.
fn in_git_with_a_worktree(conditions: &str) -> Scratch {
    let scratch = scratch();
    let project = scratch.project.display();
    scratch.write(".git/HEAD", "ref: refs/heads/main\n");
    scratch.write(".git/worktrees/w/HEAD", "ref: refs/heads/topic\n");
    let link = scratch.write(
        "../w/.git",
        &format!("gitdir: {project}/.git/worktrees/w\n"),
    );
    scratch.write(".git/worktrees/w/gitdir", &format!("{}\n", link.display()));

    scratch.rule("r", &blocking(conditions));
    scratch.export();
    scratch
}

#[test]
fn the_branch_is_read_from_the_git_files_of_the_folder_where_the_command_runs() {
    let scratch = in_git_with_a_worktree("when = { runs = 'git commit', branch = 'main' }");

    assert!(blocks_commit(&scratch));
    for elsewhere in ["git -C ../w commit", "git switch -c x && git commit"] {
        scratch.bash("PreToolUse", "1", elsewhere).gives_no_reply();
    }
}

#[test]
fn a_linked_worktree_is_a_project_root() {
    let scratch = in_git_with_a_worktree("when.writes = '/go.sum'");

    scratch
        .bash("PreToolUse", "1", "touch ../w/go.sum")
        .says("deny");
}
