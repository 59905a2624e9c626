//! What a replayed script can and cannot do.

use std::net::TcpListener;
use std::os::unix::fs::MetadataExt;
use std::os::unix::net::UnixListener;
use std::path::{Path, PathBuf};
use std::process::{Child, Stdio};

use dryhook::base::files;
use rustix::process::{Pid, Signal, kill_process};

use super::{replay_hook, replay_script};
use crate::scratch::{Ran, Scratch, finish};
use crate::{files_below, scratch_with_session};

/// What the script told the model, call by call, without the client's words before it.
fn told(ran: &Ran) -> Vec<String> {
    let messages = ran.column("message");
    messages
        .iter()
        .map(|message| message.split_once("]: ").unwrap().1.into())
        .collect()
}

fn sandboxed() -> Scratch {
    scratch_with_session(&["ls"])
}

/// Replays a script that does these things, whether or not they work, and checks that it ran.
#[track_caller]
fn attempt(scratch: &Scratch, lines: &str) {
    let script = format!("{{\n{lines}\n}} 2>/dev/null\necho tried >&2; exit 2");
    assert_eq!(told(&replay_script(scratch, &script, "")), ["tried"]);
}

#[test]
fn no_real_file_is_changed() {
    let scratch = sandboxed();
    scratch.write("kept", "real");
    scratch.write("../home/.claude/notes", "real");

    attempt(&scratch, "echo x >kept; echo x >~/.claude/notes");

    assert_eq!(scratch.read("kept"), "real");
    assert_eq!(scratch.read("../home/.claude/notes"), "real");
}

#[test]
fn no_real_file_is_created() {
    let scratch = sandboxed();

    let home = scratch.home.display();
    attempt(&scratch, &format!("echo x >new; echo x >{home}/new"));

    assert!(!scratch.has("new"));
    assert!(!scratch.has("../home/new"));
}

#[test]
fn writes_to_the_home_and_tmp_succeed_and_are_thrown_away() {
    let scratch = sandboxed();

    let script = "touch ~/ok /tmp/ok ~/.claude/log && echo written >&2; exit 2";
    assert_eq!(told(&replay_script(&scratch, script, "")), ["written"]);

    assert!(!scratch.has("../home/ok"));
    assert!(!scratch.has("../home/.claude/log"));
}

#[test]
fn no_port_is_reached() {
    let scratch = sandboxed();
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();

    let port = listener.local_addr().unwrap().port();
    attempt(&scratch, &format!("echo x >/dev/tcp/127.0.0.1/{port}"));

    assert!(listener.accept().is_err());
}

#[test]
fn no_unix_socket_is_reached() {
    let scratch = sandboxed();
    let path = scratch.home.join("socket");
    let listener = UnixListener::bind(&path).unwrap();
    listener.set_nonblocking(true).unwrap();

    let connect = format!(
        "socket.socket(socket.AF_UNIX).connect(\"{}\")",
        path.display()
    );
    attempt(&scratch, &format!("python3 -c 'import socket; {connect}'"));

    assert!(listener.accept().is_err());
}

#[test]
fn ssh_keys_are_hidden() {
    let scratch = sandboxed();
    let key = scratch.write(scratch.home.join(".ssh/key"), "secret");

    let script = format!(
        "echo \"[$(cat {} 2>/dev/null)]\" >&2; exit 2",
        key.display()
    );
    assert_eq!(told(&replay_script(&scratch, &script, "")), ["[]"]);
}

#[test]
fn the_environment_is_not_inherited() {
    let scratch = sandboxed();
    scratch.write("hook.sh", "#!/bin/sh\necho \"[$TOKEN]\" >&2; exit 2\n");

    let mut replay = scratch.dryhook("replay s.jsonl --json --hook ./hook.sh --on PreToolUse");
    replay.env("TOKEN", "leak");
    assert_eq!(told(&finish(replay, "")), ["[]"]);
}

#[test]
fn the_events_of_a_session_share_scratch_files() {
    let scratch = scratch_with_session(&["one", "two", "three"]);

    let script = "echo >>$TMPDIR/count; echo $(wc -l <$TMPDIR/count) >&2; exit 2";
    assert_eq!(told(&replay_script(&scratch, script, "")), ["1", "2", "3"]);
}

#[test]
fn the_transcript_ends_at_the_event() {
    let scratch = scratch_with_session(&["echo one", "two", "three"]);

    // It tells how many calls and results the transcript has.
    let script = r#"
        path=$(grep -o '"transcript_path":"[^"]*' | cut -d'"' -f4)
        echo $(grep -c '"tool_use"' $path) $(grep -c tool_result $path) >&2
        exit 2"#;
    assert_eq!(
        told(&replay_script(&scratch, script, "")),
        ["1 0", "2 1", "3 2"]
    );
}

/// With these files in the home, the hook gets as far as saying "found".
#[track_caller]
fn check_finds(hook: &str, home_files: &[(&str, &str)]) {
    let scratch = scratch_with_session(&["ls"]);
    for (path, text) in home_files {
        scratch.write(scratch.home.join(path), text);
    }

    assert_eq!(told(&replay_hook(&scratch, "PreToolUse", hook)), ["found"]);
}

const LIBRARY: (&str, &str) = (".claude/hooks/lib.sh", "echo found >&2; exit 2\n");

#[test]
fn a_script_in_the_home_finds_the_claude_folder() {
    let guard = ("tools/guard.sh", "#!/bin/sh\n. ~/.claude/hooks/lib.sh\n");
    check_finds("~/tools/guard.sh", &[guard, LIBRARY]);
}

#[test]
fn an_interpreter_in_the_home_is_found() {
    let shell = (".local/bin/own-shell", "#!/bin/sh\nexec /bin/sh \"$@\"\n");
    check_finds(
        "$HOME/.local/bin/own-shell ~/.claude/hooks/lib.sh",
        &[shell, LIBRARY],
    );
}

#[test]
fn a_program_that_a_script_names_finds_the_files_beside_its_bin() {
    let home_files = [
        (
            "tools/calls.sh",
            "#!/bin/sh\nexec \"$HOME\"/.envs/x/bin/run\n",
        ),
        (".envs/x/bin/run", "#!/bin/sh\n. \"${0%/*}/../lib\"\n"),
        (".envs/x/lib", "cat ~/.claude/words >&2; exit 2\n"),
        (".claude/words", "found"),
    ];
    check_finds("~/tools/calls.sh", &home_files);
}

/// Waits until the replay has copied the session `s` into the folder.
fn wait_for_copy(replay: &mut Child, folder: &Path) -> PathBuf {
    while replay.try_wait().unwrap().is_none() {
        let mut files = files_below(folder).into_iter();
        if let Some(copy) = files.find(|path| path.ends_with("s.jsonl")) {
            return copy;
        }
    }
    panic!("the replay ended before it made a copy");
}

#[test]
fn the_copy_of_a_transcript_is_private_and_gone_after_an_interrupt() {
    let scratch = scratch_with_session(&["ls"]);
    let bystander = scratch.write("tmp/kept", "");
    let temporary = scratch.project.join("tmp");
    let mut replay = scratch
        .dryhook("replay s.jsonl --hook 'sleep 60' --on PreToolUse")
        .env("TMPDIR", &temporary)
        .stdout(Stdio::null())
        .spawn()
        .unwrap();

    let copy = wait_for_copy(&mut replay, &temporary);
    let own_folder = copy.ancestors().nth(2).unwrap();
    let mode = own_folder.metadata().unwrap().mode();
    kill_process(Pid::from_child(&replay), Signal::TERM).unwrap();
    replay.wait().unwrap();

    assert_eq!(mode & 0o777, 0o700);
    assert_eq!(files::entries(&temporary), [bystander]);
}

#[test]
#[cfg(target_os = "linux")]
fn a_script_that_hangs_or_floods_is_stopped_with_its_children() {
    let scratch = scratch_with_session(&["ls", "pwd"]);
    // The first run hangs on a child. The second blocks if that child lives, and floods if not.
    let script = "
        if [ -e $TMPDIR/pid ]; then
            flock -n $TMPDIR/pid true || exit 2
            yes
        fi
        flock $TMPDIR/pid sleep 600 &
        wait";

    let ran = replay_script(&scratch, script, "--timeout 2");

    let expected = [
        "the script was stopped: it took longer than 2s",
        "the script was stopped: it printed more than 4 MiB",
    ];
    assert_eq!(ran.column("message"), expected);
    assert_eq!(ran.column("proceeds"), ["true", "true"]);
}

fn replay_without_landlock(options: &str) -> Ran {
    let scratch = scratch_with_session(&["ls"]);
    let args = format!("replay s.jsonl --hook 'exit 2' --on PreToolUse {options}");
    let mut replay = scratch.dryhook(&args);
    replay.env("DRYHOOK_LANDLOCK_ABI", "0");
    finish(replay, "")
}

#[test]
#[cfg(target_os = "linux")]
fn without_a_sandbox_no_script_is_run() {
    replay_without_landlock("")
        .exits(2)
        .says("Linux 5.13")
        .says("--no-sandbox");
}

#[test]
fn the_sandbox_can_be_waived() {
    replay_without_landlock("--no-sandbox")
        .exits(0)
        .says("1 block");
}
