//! Replaying scripts, and the walls around them.

use std::net::TcpListener;
use std::os::unix::fs::MetadataExt;
use std::os::unix::net::UnixListener;
use std::process::Stdio;

use serde_json::json;

use crate::scratch;
use crate::scratch::{Ran, Scratch, finish};
use crate::story::Story;

/// Replays the script on each call of `s.jsonl`.
fn replay(scratch: &Scratch, script: &str, more: &str) -> Ran {
    scratch.write("hook.sh", &format!("#!/bin/bash\n{script}\n"));
    scratch
        .run(&format!(
            "replay s.jsonl --json --hook '\"$CLAUDE_PROJECT_DIR\"/hook.sh' --on PreToolUse {more}"
        ))
        .exits(0)
}

/// What the script told the model, call by call.
fn told(ran: &Ran) -> Vec<String> {
    ran.column("message")
        .iter()
        .map(|message| message.split_once("]: ").unwrap().1.into())
        .collect()
}

#[test]
fn nothing_real_is_written_reached_or_inherited() {
    if !crate::scratch::has_walls() {
        return eprintln!("skipped: it needs bubblewrap 0.11");
    }
    let scratch = scratch();
    Story::of_commands(&scratch, &["ls"]).save(&scratch);
    scratch.write("kept", "real");
    scratch.write("../home/.claude/notes", "real");
    scratch.write("../home/.ssh/key", "secret");
    let (listener, socket) = (
        TcpListener::bind("127.0.0.1:0").unwrap(),
        UnixListener::bind(scratch.home.join("socket")).unwrap(),
    );
    let (port, home) = (
        listener.local_addr().unwrap().port(),
        scratch.home.display(),
    );
    let script = format!(
        "#!/bin/bash\n{{ echo x >kept; echo x >~/.claude/notes; echo x >new; echo x >{home}/new; echo x >/dev/tcp/127.0.0.1/{port}\n\
         python3 -c 'import socket; socket.socket(socket.AF_UNIX).connect(\"{home}/socket\")'; }} 2>/dev/null\n\
         echo \"[$TOKEN] [$(cat {home}/.ssh/key 2>/dev/null)] $(touch ~/ok /tmp/ok ~/.claude/log && echo home)\" >&2; exit 2"
    );
    scratch.write("hook.sh", &script);
    let mut command = scratch.command(&scratch.binary);
    command
        .args([
            "replay",
            "s.jsonl",
            "--json",
            "--hook",
            "./hook.sh",
            "--on",
            "PreToolUse",
        ])
        .env("TOKEN", "leak");
    assert_eq!(told(&finish(command, "")), ["[] [] home"]);
    assert_eq!(
        ["kept", "../home/.claude/notes"].map(|file| scratch.read(file)),
        ["real"; 2]
    );
    assert!(
        ["new", "../home/new", "../home/ok", "../home/.claude/log"]
            .iter()
            .all(|path| !scratch.project.join(path).exists())
    );
    listener.set_nonblocking(true).unwrap();
    socket.set_nonblocking(true).unwrap();
    assert!(listener.accept().is_err() && socket.accept().is_err());
}

#[test]
fn a_session_shares_scratch_files_and_its_transcript_ends_at_the_event() {
    let scratch = scratch();
    Story::of_commands(&scratch, &["echo one", "two", "three"]).save(&scratch);
    let script = "path=$(grep -o '\"transcript_path\":\"[^\"]*' | cut -d'\"' -f4); echo >>$TMPDIR/count\n\
        echo $(wc -l <$TMPDIR/count) $(grep -c '\"tool_use\"' $path) $(grep -c tool_result $path) >&2; exit 2";
    assert_eq!(
        told(&replay(&scratch, script, "")),
        ["1 1 0", "2 2 1", "3 3 2"]
    );
}

#[test]
fn a_script_in_the_home_runs_with_its_own_files() {
    let scratch = scratch();
    Story::of_commands(&scratch, &["ls"]).save(&scratch);
    scratch.write(
        "../home/.local/bin/own-shell",
        "#!/bin/sh\nexec /bin/sh \"$@\"\n",
    );
    scratch.write(
        "../home/tools/guard.sh",
        "#!/bin/sh\n. ~/.claude/hooks/lib.sh\n",
    );
    scratch.write("../home/.claude/hooks/lib.sh", "echo found >&2; exit 2\n");
    scratch.write(
        "../home/.envs/x/bin/run",
        "#!/bin/sh\n. \"${0%/*}/../lib\"\n",
    );
    scratch.write("../home/.envs/x/lib", "cat ~/.claude/words >&2; exit 2\n");
    scratch.write("../home/.claude/words", "found");
    scratch.write(
        "../home/tools/calls.sh",
        "#!/bin/sh\nexec \"$HOME\"/.envs/x/bin/run\n",
    );
    for hook in [
        "~/tools/guard.sh",
        "$HOME/.local/bin/own-shell ~/.claude/hooks/lib.sh",
        "~/tools/calls.sh",
    ] {
        assert_eq!(
            told(&scratch.run(&format!(
                "replay s.jsonl --json --hook '{hook}' --on PreToolUse"
            ))),
            ["found"]
        );
    }
}

#[test]
fn an_interrupted_replay_leaves_no_copy_of_a_transcript() {
    let scratch = scratch();
    Story::of_commands(&scratch, &["ls"]).save(&scratch);
    let temporary = scratch.write("tmp/kept", "").with_file_name("");
    let mut command = scratch.command(&scratch.binary);
    command
        .args([
            "replay",
            "s.jsonl",
            "--hook",
            "sleep 60",
            "--on",
            "PreToolUse",
        ])
        .env("TMPDIR", &temporary);
    let mut child = command.stdout(Stdio::null()).spawn().unwrap();
    let copy = || {
        walkdir::WalkDir::new(&temporary)
            .into_iter()
            .flatten()
            .find(|entry| entry.file_name() == "s.jsonl")
    };
    let copy = std::iter::repeat_with(copy)
        .take_while(|_| child.try_wait().unwrap().is_none())
        .flatten()
        .next()
        .unwrap();
    assert_eq!(
        copy.path()
            .ancestors()
            .nth(2)
            .unwrap()
            .metadata()
            .unwrap()
            .mode()
            & 0o777,
        0o700
    );
    rustix::process::kill_process(
        rustix::process::Pid::from_child(&child),
        rustix::process::Signal::TERM,
    )
    .unwrap();
    child.wait().unwrap();
    assert_eq!(
        dryhook::base::files::entries(&temporary),
        [temporary.join("kept")]
    );
}

#[test]
fn a_script_that_hangs_or_floods_is_stopped_with_its_children() {
    let scratch = scratch();
    Story::of_commands(&scratch, &["ls", "pwd"]).save(&scratch);
    let script = "[ -e $TMPDIR/pid ] && { grep -qs 'State:.S' /proc/$(cat $TMPDIR/pid)/status && exit 2; yes; }\nsleep 600 & echo $! >$TMPDIR/pid; wait";
    let ran = replay(&scratch, script, "--timeout 2");
    assert_eq!(
        ran.column("message"),
        [
            "the script was stopped: it took longer than 2s",
            "the script was stopped: it printed more than 4 MiB"
        ]
    );
    assert_eq!(ran.column("proceeds"), ["true", "true"]);
}

#[test]
fn without_a_sandbox_it_refuses_unless_told() {
    let scratch = scratch();
    Story::of_commands(&scratch, &["ls"]).save(&scratch);
    let run = |more: &[&str]| {
        let mut command = scratch.command(&scratch.binary);
        command
            .env("PATH", "/nowhere")
            .args([
                "replay",
                "s.jsonl",
                "--hook",
                "exit 2",
                "--on",
                "PreToolUse",
            ])
            .args(more);
        finish(command, "")
    };
    run(&[]).exits(2).says("bubblewrap").says("--no-sandbox");
    run(&["--no-sandbox"]).exits(0).says("1 block");
}

#[test]
fn suspects_are_found_by_asking_the_script_again() {
    let scratch = scratch();
    Story::of_commands(&scratch, &["go build", "git commit -m 'no go build'"])
        .prompt("Do not deploy.")
        .say("No.")
        .save(&scratch);
    assert_eq!(
        replay(&scratch, "! grep -q 'go build' || exit 2", "").column("suspect"),
        ["null", "mention"]
    );
    assert_eq!(
        replay(&scratch, "echo BLOCKED; exit 1", "").column("suspect"),
        ["no-effect"; 2]
    );
    let on = |event: &str, hook: &str| {
        scratch.run(&format!(
            "replay s.jsonl --json --on {event} --hook '{hook}'"
        ))
    };
    assert_eq!(
        on("Stop", "exit 2").column("suspect"),
        ["loop", "idle-turn"]
    );
    assert_eq!(
        on("Stop", "grep -q active.:true || exit 2").column("blocks"),
        ["1", "1"]
    );
    assert_eq!(
        on("UserPromptSubmit", "! grep -q deploy || exit 2").column("suspect"),
        ["negated"]
    );
}

#[test]
fn a_cloned_script_rule_runs_only_once_it_is_named() {
    let scratch = scratch();
    Story::of_commands(&scratch, &["ls", "rm x"]).save(&scratch);
    scratch.write(".claude/dryhook/no.sh", "#!/bin/sh\necho No. >&2; exit 2\n");
    scratch.rule(
        "gated",
        "on = 'PreToolUse'\nscript = 'no.sh'\nwhen.runs = 'rm'",
    );
    scratch
        .run("replay s.jsonl")
        .exits(0)
        .says("1 would run")
        .says("was not run");
    scratch
        .run("replay s.jsonl --fail-on any")
        .exits(2)
        .says("without its script");
    let tested = scratch.read(".claude/dryhook/gated.toml")
        + "\n[[test]]\nexpect = 'pass'\ncommand = 'rm x'";
    scratch.rule("tested", &tested);
    scratch.run("test").exits(2).says("need its script");
    std::fs::remove_file(scratch.project.join(".claude/dryhook/tested.toml")).unwrap();
    assert_eq!(
        scratch
            .run("replay s.jsonl --rule gated --json")
            .column("tool_use_id"),
        ["toolu_1"]
    );
    scratch.rule("plain", "on = 'Stop'\nscript = 'no.sh'");
    scratch.run("export --yes").exits(0);
    scratch
        .bash("PreToolUse", "1", "rm x")
        .exits(0)
        .says("deny")
        .says("No.");
    assert_eq!(scratch.bash("PreToolUse", "2", "ls").stdout, "");
    assert!(
        !scratch
            .exported("Stop")
            .get_args()
            .any(|arg| arg.to_string_lossy().contains("dryhook hook"))
    );
    scratch.hook("Stop", json!({})).exits(2);
}

#[test]
fn settings_and_plugins_are_replayed_with_their_matchers_and_the_rest_is_listed() {
    let scratch = scratch();
    Story::of_commands(&scratch, &["git push", "ls"])
        .call("Read", json!({ "file_path": "a" }))
        .save(&scratch);
    let exec = json!({ "type": "command", "command": "sh", "args": ["-c", "test -d \"$0\" && exit 2", "${CLAUDE_PROJECT_DIR}"], "if": "Bash(git *)" });
    let groups = json!([{ "matcher": "^(?!Read)", "hooks": [exec, { "type": "http", "url": "http://localhost/x" }] }]);
    scratch.write(
        ".claude/settings.json",
        &json!({ "hooks": { "PreToolUse": groups }, "enabledPlugins": { "p@m": true } })
            .to_string(),
    );
    let ran = scratch
        .run("replay s.jsonl --json --settings .claude/settings.json")
        .exits(0)
        .says("not replayed")
        .says("http");
    assert_eq!(ran.column("tool_use_id"), ["toolu_0"]);
    let plugin = json!({ "hooks": { "PreToolUse": [{ "matcher": "Read", "hooks": [{ "type": "command", "command": "${CLAUDE_PLUGIN_ROOT}/no.sh" }] }] } });
    scratch.write("../home/p/hooks/hooks.json", &plugin.to_string());
    scratch.write("../home/p/no.sh", "#!/bin/sh\nexit 2\n");
    scratch.write(
        "../home/.claude/plugins/installed_plugins.json",
        &json!({ "plugins": { "p@m": [{ "installPath": scratch.home.join("p") }] } }).to_string(),
    );
    let ran = scratch.run("replay s.jsonl --json --installed");
    assert_eq!(
        (ran.column("tool_use_id"), ran.column("verdict")),
        (
            vec!["toolu_0".into(), "toolu_2".into()],
            vec!["block".into(); 2]
        )
    );
}
