//! Each scenario exports rules, lets the client work, checks what happened, and compares that with replay.

use std::time::Duration;

use anyhow::{Result, ensure};
use serde_json::json;

use crate::Scenario;
use crate::model::{agent, bash, call, edit, read, say, write};
use crate::rig::{BIN, HOME, PROJECT, Rig, spying_on};

pub const ALL: &[Scenario] = &[
    ("actions", actions),
    ("command-conditions", command_conditions),
    ("file-conditions", file_conditions),
    ("result-conditions", result_conditions),
    ("context-conditions", context_conditions),
    ("history", history),
    ("stop-gate", stop_gate),
    ("parallel-calls", parallel_calls),
    ("background-subagent", background_subagent),
    ("resume-and-fork", resume_and_fork),
    ("clear-and-compact", clear_and_compact),
    ("installed-mid-session", installed_mid_session),
    ("two-scopes-rewrite", two_scopes_rewrite),
    ("worktree", worktree),
    ("subdirectory", subdirectory),
    ("missing-binary", missing_binary),
    ("rewrite-still-asks", rewrite_still_asks),
    ("old-client", old_client),
    ("script-rules", script_rules),
    ("shadow", shadow),
];

const SESSION: &str = "00000000-0000-4000-8000-000000000001";

fn actions(rig: &mut Rig) -> Result<()> {
    rig.rule(
        "block",
        "PreToolUse",
        "block",
        "when.runs = 'touch blocked'",
    )?;
    rig.rule("ask", "PreToolUse", "ask", "when.runs = 'touch asked'")?;
    rig.rule(
        "remind",
        "PreToolUse",
        "remind",
        "when.runs = 'touch reminded'",
    )?;
    rig.rule("warn", "PreToolUse", "warn", "when.runs = 'touch warned'")?;
    rig.rule(
        "rewrite",
        "PreToolUse",
        "rewrite",
        "replace = { field = 'command', pattern = 'old', with = 'new' }\nwhen.runs = 'touch old'",
    )?;
    rig.rule(
        "confront",
        "PostToolUse",
        "block",
        "when.runs = ['touch confronted', 'touch blocked']",
    )?;
    rig.rule(
        "drop",
        "UserPromptSubmit",
        "block",
        "when.prompt = 'deploy'",
    )?;
    rig.rule("greet", "SessionStart", "remind", "")?;
    rig.export()?;
    let touches = [
        "blocked",
        "asked",
        "reminded",
        "warned",
        "old",
        "confronted",
    ]
    .map(|name| bash(&format!("touch {name}")));
    rig.session(
        &[],
        vec![
            ("Please deploy.", vec![bash("touch deployed")]),
            ("Go.", touches.into()),
        ],
    )?;
    rig.ran("!blocked !asked reminded warned !old new confronted !deployed")?;
    rig.told("block remind !warn rewrite confront !drop greet")?;
    ensure!(
        rig.asked == [json!({ "command": "touch asked" })] && rig.printed.contains("<warn>"),
        "asked {:?}",
        rig.asked
    );
    rig.agree("block=1 ask=1 remind=1 warn=1 rewrite=1 confront=1 drop=1 greet=1")
}

fn command_conditions(rig: &mut Rig) -> Result<()> {
    rig.rule(
        "runs",
        "PreToolUse",
        "block",
        "when.runs = 'mkdir -p'\nunless.args = 'tmp*'",
    )?;
    rig.rule(
        "text",
        "PreToolUse",
        "remind",
        "when = { runs = 'git commit', text = 'WIP' }",
    )?;
    rig.rule(
        "piped",
        "PreToolUse",
        "remind",
        "when = { runs = 'wc', piped_from = 'git log' }",
    )?;
    rig.rule("via", "PreToolUse", "remind", "when.via = 'timeout'")?;
    rig.rule("regex", "PreToolUse", "remind", "when.command = 'secret'")?;
    rig.rule(
        "input",
        "PreToolUse",
        "remind",
        "when.input = { description = 'risky' }\nunless.has = 'timeout'",
    )?;
    rig.rule(
        "nested",
        "PreToolUse",
        "remind",
        "when.all = [{ runs = 'ls' }, { tool = 'Bash' }]\nwhen.not = { args = '-l' }",
    )?;
    rig.export()?;
    let risky = json!({ "command": "true", "description": "risky" });
    let turns = vec![
        bash("bash -c 'mkdir -vp a/b'"),
        bash("mkdir -p tmp/x; echo 'mkdir -p secret'"),
        bash("git commit --allow-empty -m \"$(cat <<'EOF'\nWIP: it's a start\nEOF\n)\""),
        bash("git log | wc -l; timeout 5 ls"),
        bash("ls -l"),
        call("Bash", risky),
        call(
            "Bash",
            json!({ "command": "true", "description": "risky", "timeout": 5000 }),
        ),
    ];
    rig.session(&[], vec![("Go.", turns)])?;
    rig.ran("!a tmp/x")?;
    rig.told("runs text piped via regex input nested")?;
    rig.agree("runs=1 text=1 piped=1 via=1 regex=1 input=1 nested=1")
}

fn file_conditions(rig: &mut Rig) -> Result<()> {
    rig.file("locales/en.json", "{}\n")?;
    rig.rule(
        "writes",
        "PreToolUse",
        "block",
        "when.writes = '.env.production'",
    )?;
    rig.rule("deletes", "PreToolUse", "block", "when.deletes = '*.md'")?;
    rig.rule("reads", "PreToolUse", "remind", "when.reads = 'README.md'")?;
    rig.rule("content", "PreToolUse", "remind", "when.content = 'TODO'")?;
    rig.rule(
        "after-cd",
        "PostToolUse",
        "remind",
        "when.writes = 'locales/en.json'",
    )?;
    rig.rule(
        "cwd",
        "PreToolUse",
        "remind",
        "when = { runs = 'pwd', cwd = 'locales' }",
    )?;
    rig.export()?;
    let turns = vec![
        write(".env.production", "A=1"),
        bash("echo A=1 | tee .env.production"),
        bash("rm README.md"),
        read("README.md"),
        edit("README.md", "# Shop", "# Shop\nTODO"),
        bash("cd locales && echo '{ }' > en.json"),
        bash("pwd"),
        bash("cd .. && echo '{}' > locales/en.json && pwd"),
    ];
    rig.session(&[], vec![("Go.", turns)])?;
    rig.ran("!.env.production README.md")?;
    rig.told("writes deletes reads content after-cd cwd")?;
    rig.agree("writes=2 deletes=1 reads=1 content=1 after-cd=2 cwd=1")
}

fn result_conditions(rig: &mut Rig) -> Result<()> {
    rig.rule(
        "failed",
        "PostToolUseFailure",
        "remind",
        "when = { failed = true, output = 'No such file' }",
    )?;
    rig.rule(
        "passed",
        "PostToolUse",
        "remind",
        "when = { runs = 'true', failed = false }",
    )?;
    rig.rule(
        "output",
        "PostToolUse",
        "remind",
        "when.output = '^warning'",
    )?;
    rig.rule(
        "twice",
        "PostToolBatch",
        "remind",
        "when = { failed = true, seen = { writes = '*', failed = true, at_least = 2, same_path = true } }",
    )?;
    rig.rule(
        "batch",
        "PostToolBatch",
        "remind",
        "tool = 'Bash'\nwhen.failed = true",
    )?;
    rig.export()?;
    let turns = vec![
        bash("ls nowhere"),
        bash("true | cat"),
        bash("true && echo warning"),
        bash("echo '<tool_use_error>only an echo'"),
        read("README.md"),
        edit("README.md", "missing", "a"),
        edit("README.md", "absent", "b"),
    ];
    rig.session(&[], vec![("Go.", turns)])?;
    rig.told("failed passed output twice batch")?;
    rig.agree("failed=1 passed=1 output=1 twice=1 batch=1")
}

fn context_conditions(rig: &mut Rig) -> Result<()> {
    rig.rule(
        "branch",
        "PreToolUse",
        "block",
        "when = { runs = 'git commit', branch = 'main' }",
    )?;
    rig.rule(
        "prompt",
        "PreToolUse",
        "remind",
        "when = { runs = 'ls', prompt = 'carefully' }",
    )?;
    rig.rule(
        "agent",
        "PreToolUse",
        "remind",
        "when = { runs = 'pwd', agent = 'general-purpose' }",
    )?;
    rig.rule(
        "mode",
        "PreToolUse",
        "remind",
        "when = { runs = 'pwd', mode = 'acceptEdits' }",
    )?;
    rig.rule("reply", "Stop", "warn", "when.reply = 'should work'")?;
    rig.rule(
        "start",
        "SubagentStart",
        "remind",
        "source = 'general-purpose'",
    )?;
    rig.export()?;
    rig.answer("Look around.", vec![bash("pwd")]);
    let commit = || bash("git commit -q --allow-empty -m x");
    let first = vec![
        commit(),
        bash("git switch -qc topic").and(commit()),
        commit(),
        bash("ls"),
        say("It should work."),
    ];
    let second = vec![
        bash("ls"),
        bash("pwd"),
        agent("general-purpose", "Look", "Look around.", false),
        commit(),
    ];
    rig.session(
        &["--permission-mode", "acceptEdits"],
        vec![("Do it carefully.", first), ("Again.", second)],
    )?;
    rig.told("branch prompt agent mode start")?;
    rig.agree("branch=1 prompt=1 agent=1 mode=2 reply=1 start=1")
}

fn history(rig: &mut Rig) -> Result<()> {
    rig.rule(
        "checked",
        "PreToolUse",
        "block",
        "when.runs = 'mkdir'\nunless.seen = { runs = 'stat', failed = false, since = { writes = '*.rs' } }",
    )?;
    rig.rule(
        "third",
        "PostToolUse",
        "remind",
        "when.seen = { runs = 'pwd', at_least = 3, since = ['turn', 'fired'] }",
    )?;
    rig.rule(
        "once",
        "PreToolUse",
        "remind",
        "once = 'turn'\nwhen.runs = 'pwd'",
    )?;
    rig.export()?;
    let first = vec![
        bash("mkdir untested"),
        bash("stat nowhere"),
        bash("mkdir failed"),
        bash("stat README.md"),
        bash("mkdir tested"),
        write("a.rs", "x"),
        bash("mkdir stale"),
        bash("stat a.rs && mkdir inline"),
        bash("pwd"),
        bash("pwd"),
    ];
    rig.session(&[], vec![("Go.", first), ("More.", vec![bash("pwd"); 4])])?;
    rig.ran("!untested !failed tested !stale inline")?;
    rig.agree("checked=3 third=1 once=2")
}

fn stop_gate(rig: &mut Rig) -> Result<()> {
    rig.rule(
        "gate",
        "Stop",
        "block",
        "max_blocks = 2\nunless.seen = { runs = 'test', since = 'turn' }",
    )?;
    rig.export()?;
    let obeys = vec![bash("ls"), say("Done."), bash("test 1"), say("Tested.")];
    rig.session(
        &[],
        vec![
            ("hello", vec![say("Hello!")]),
            ("Obey.", obeys),
            ("Ignore it.", vec![bash("ls")]),
        ],
    )?;
    ensure!(
        rig.printed.contains("gave up after 2 blocks"),
        "the user was not told that the gate gave up"
    );
    rig.told("gate")?;
    rig.agree("gate=4")
}

fn parallel_calls(rig: &mut Rig) -> Result<()> {
    rig.rule(
        "before",
        "PreToolUse",
        "remind",
        "tool = 'Read'\nunless.seen = { runs = 'touch' }",
    )?;
    rig.rule(
        "counted",
        "PostToolBatch",
        "remind",
        "when.seen = { tool = 'Read', at_least = 4 }",
    )?;
    rig.rule(
        "in-turn",
        "PreToolUse",
        "block",
        "when = { runs = 'mkdir', seen = { runs = 'touch' } }",
    )?;
    rig.export()?;
    ["a", "b", "c", "d"]
        .iter()
        .try_for_each(|name| rig.file(name, name))?;
    let turns = vec![
        read("a").and(read("b")).and(read("c")),
        bash("mkdir first")
            .and(bash("touch x"))
            .and(bash("mkdir second"))
            .and(read("d")),
    ];
    rig.session(&[], vec![("Go.", turns)])?;
    rig.ran("first !second")?;
    rig.agree("before=3 counted=1 in-turn=1")
}

fn background_subagent(rig: &mut Rig) -> Result<()> {
    rig.rule(
        "each-agent",
        "PreToolUse",
        "remind",
        "once = 'turn'\nwhen.runs = 'ls'",
    )?;
    rig.rule(
        "its-edit",
        "Stop",
        "warn",
        "when.seen = { writes = '*.rs', since = 'turn' }",
    )?;
    rig.rule("sub-gate", "SubagentStop", "block", "max_blocks = 1")?;
    rig.rule("prompt", "UserPromptSubmit", "remind", "when.prompt = '.'")?;
    rig.export()?;
    rig.answer(
        "Inspect.",
        vec![
            bash("ls").after(Duration::from_secs(2)),
            bash("ls"),
            write("a.rs", "x"),
        ],
    );
    rig.linger = Duration::from_secs(7);
    rig.session(
        &[],
        vec![(
            "Go.",
            vec![
                bash("ls"),
                agent("general-purpose", "Inspect", "Inspect.", true),
                say("Started."),
            ],
        )],
    )?;
    rig.ran("a.rs")?;
    rig.told("sub-gate")?;
    rig.agree("each-agent=2 its-edit=1 sub-gate=2 prompt=1")
}

fn resume_and_fork(rig: &mut Rig) -> Result<()> {
    rig.rule(
        "knows",
        "PreToolUse",
        "remind",
        "when = { runs = 'pwd', seen = { runs = 'touch' } }",
    )?;
    rig.rule(
        "once",
        "PreToolUse",
        "remind",
        "once = 'session'\nwhen.runs = 'pwd'",
    )?;
    rig.rule("start", "SessionStart", "remind", "source = 'resume|fork'")?;
    rig.export()?;
    rig.session(
        &["--session-id", SESSION],
        vec![("First.", vec![bash("pwd"), bash("touch a")])],
    )?;
    rig.session(&["--resume", SESSION], vec![("Second.", vec![bash("pwd")])])?;
    rig.session(
        &["--resume", SESSION, "--fork-session"],
        vec![("Third.", vec![bash("pwd")])],
    )?;
    rig.agree("knows=2 once=1 start=2")
}

fn clear_and_compact(rig: &mut Rig) -> Result<()> {
    rig.rule(
        "restate",
        "SessionStart",
        "remind",
        "source = 'clear|compact'",
    )?;
    rig.rule(
        "once",
        "PreToolUse",
        "remind",
        "once = 'compaction'\nwhen.runs = 'pwd'",
    )?;
    rig.rule(
        "session",
        "PreToolUse",
        "remind",
        "when = { runs = 'pwd', seen = { runs = 'touch' } }",
    )?;
    rig.rule(
        "recent",
        "PreToolUse",
        "remind",
        "when = { runs = 'pwd', seen = { runs = 'touch', since = 'compaction' } }",
    )?;
    rig.rule("manual", "PreCompact", "warn", "source = 'manual'")?;
    rig.export()?;
    let first = ("First.", vec![bash("touch a"), bash("pwd"), bash("pwd")]);
    rig.session(
        &[],
        vec![
            first,
            ("/compact", vec![]),
            ("Second.", vec![bash("pwd")]),
            ("/clear", vec![]),
            ("Third.", vec![bash("pwd")]),
        ],
    )?;
    rig.told("restate")?;
    rig.agree("restate=2 once=3 session=3 recent=2 manual=1")
}

fn installed_mid_session(rig: &mut Rig) -> Result<()> {
    rig.file(".claude/settings.json", "{}\n")?;
    rig.rule(
        "knows",
        "PreToolUse",
        "block",
        "when = { runs = 'mkdir', seen = { runs = 'touch' } }",
    )?;
    let install = bash("/tmp/rig/dryhook export --yes && sleep 3");
    rig.session(
        &[],
        vec![(
            "Go.",
            vec![
                bash("mkdir before"),
                bash("touch a"),
                install,
                bash("mkdir after"),
            ],
        )],
    )?;
    rig.ran("before !after")?;
    rig.agree("knows=1")
}

fn two_scopes_rewrite(rig: &mut Rig) -> Result<()> {
    let swap = |from: &str, to: &str| {
        format!(
            "replace = {{ field = 'command', pattern = '{from}', with = '{to}' }}\nwhen.runs = 'touch'"
        )
    };
    rig.rule_in(
        &format!("{HOME}/.claude"),
        "user",
        "PreToolUse",
        "rewrite",
        &swap("one", "1"),
    )?;
    rig.rule("project", "PreToolUse", "rewrite", &swap("two", "2"))?;
    rig.dryhook("export --yes --scope user")?;
    rig.export()?;
    rig.session(&[], vec![("Go.", vec![bash("touch one-two")])])?;
    rig.ran("1-2")?;
    rig.agree("user=1 project=1")
}

fn worktree(rig: &mut Rig) -> Result<()> {
    rig.rule(
        "shared",
        "PreToolUse",
        "block",
        "when.writes = '/shared.txt'",
    )?;
    rig.export()?;
    rig.shell("git add -A && git commit -qm Rules")?;
    rig.rule("local", "PreToolUse", "block", "when.writes = '/local.txt'")?;
    rig.dryhook("export local --yes --scope local")?;
    rig.session(
        &["--worktree", "w"],
        vec![(
            "Go.",
            vec![
                bash("touch shared.txt"),
                bash("touch local.txt"),
                bash("touch other.txt"),
            ],
        )],
    )?;
    rig.ran("!.claude/worktrees/w/shared.txt !.claude/worktrees/w/local.txt .claude/worktrees/w/other.txt")?;
    rig.agree("shared=1 local=1")
}

/// There the root is the subdirectory, and of the project's settings only the local ones apply.
fn subdirectory(rig: &mut Rig) -> Result<()> {
    rig.file("api/main.go", "package main\n")?;
    rig.rule("local", "PreToolUse", "block", "when.writes = '/top.txt'")?;
    rig.dryhook("export --yes --scope local")?;
    rig.cwd = format!("{PROJECT}/api").into();
    rig.session(
        &[],
        vec![(
            "Go.",
            vec![
                bash("touch top.txt"),
                bash("mkdir deep && touch deep/top.txt"),
            ],
        )],
    )?;
    rig.ran("!api/top.txt api/deep/top.txt")?;
    rig.agree("local=1")
}

fn missing_binary(rig: &mut Rig) -> Result<()> {
    rig.rule("block", "PreToolUse", "block", "when.runs = 'touch'")?;
    rig.export()?;
    std::fs::remove_file(format!("{BIN}/dryhook"))?;
    rig.session(&[], vec![("Go.", vec![bash("touch a"), bash("touch b")])])?;
    rig.ran("a b")?;
    let transcript = rig.shell(&format!("cat {HOME}/.claude/projects/*/*.jsonl"))?;
    let notices = transcript
        .lines()
        .filter(|line| line.contains("hook_system_message") && line.contains("not enforced"))
        .count();
    ensure!(
        notices == 1 && !transcript.contains("hook_non_blocking_error"),
        "the user was told {notices} times, or saw an error"
    );
    Ok(())
}

fn rewrite_still_asks(rig: &mut Rig) -> Result<()> {
    rig.rule(
        "timeout",
        "PreToolUse",
        "rewrite",
        "set = { timeout = 9000 }\nwhen.runs = 'touch'",
    )?;
    rig.export()?;
    rig.allowed = "Read";
    rig.session(&[], vec![("Go.", vec![bash("touch a")])])?;
    rig.ran("!a")?;
    ensure!(
        rig.asked == [json!({ "command": "touch a", "timeout": 9000 })],
        "asked {:?}",
        rig.asked
    );
    rig.agree("timeout=1")
}

fn old_client(rig: &mut Rig) -> Result<()> {
    rig.file(
        ".claude/settings.json",
        r#"{ "permissions": { "deny": ["Bash(mkdir:*)"] } }"#,
    )?;
    rig.rule(
        "knows",
        "PreToolUse",
        "remind",
        "when = { runs = 'pwd', seen = { runs = 'touch' } }",
    )?;
    rig.dryhook("export --yes")?;
    rig.rule("batch", "PostToolBatch", "remind", "when.runs = 'never'")?;
    ensure!(
        rig.dryhook("export --yes").is_err(),
        "an event that this client lacks was exported"
    );
    rig.old_session(vec![(
        "Go.",
        vec![bash("mkdir denied"), bash("touch a"), bash("pwd")],
    )])?;
    rig.ran("!denied a")?;
    rig.agree("knows=1 batch=0")
}

fn script_rules(rig: &mut Rig) -> Result<()> {
    let deny = |id: &str| format!(r#"echo '{{"decision":"block","reason":"<{id}>"}}'"#);
    rig.file(
        ".claude/dryhook/plain.sh",
        &spying_on(&format!(
            "if grep -q 'touch plain'; then {}; fi",
            deny("plain")
        )),
    )?;
    rig.file(
        ".claude/dryhook/gated.sh",
        &format!("#!/bin/sh\nif grep -q gated; then {}; fi\n", deny("gated")),
    )?;
    rig.rule("plain", "PreToolUse", "plain.sh", "tool = 'Bash'")?;
    rig.rule("gated", "PreToolUse", "gated.sh", "when.runs = 'mkdir'")?;
    rig.export()?;
    rig.session(
        &[],
        vec![(
            "Go.",
            vec![
                bash("touch plain"),
                bash("touch gated-file"),
                bash("mkdir gated"),
                bash("mkdir free"),
            ],
        )],
    )?;
    rig.ran("!plain gated-file !gated free")?;
    rig.told("plain gated")?;
    rig.agree("plain=1 gated=1")
}

fn shadow(rig: &mut Rig) -> Result<()> {
    rig.rule("quiet", "PreToolUse", "block", "when.runs = 'touch'")?;
    rig.dryhook("export --yes --shadow")?;
    rig.session(&[], vec![("Go.", vec![bash("touch a"), bash("ls")])])?;
    rig.ran("a")?;
    rig.told("!quiet")?;
    let calls = |rows: String| {
        rows.lines()
            .flat_map(serde_json::from_str::<serde_json::Value>)
            .map(|row| row["tool_use_id"].clone())
            .collect::<Vec<_>>()
    };
    let (logged, replayed) = (
        calls(rig.dryhook("shadow --json")?),
        calls(rig.dryhook("replay --json")?),
    );
    ensure!(
        logged.len() == 1 && logged == replayed,
        "logged {logged:?}, replayed {replayed:?}"
    );
    Ok(())
}
