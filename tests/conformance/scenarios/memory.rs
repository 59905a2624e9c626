//! What rules remember of a session, however its calls are ordered and wherever it began.

use std::time::Duration;

use anyhow::Result;

use crate::isolation::DRYHOOK;
use crate::rig::{Rig, exchange};
use crate::turn::{Delegation, bash, delegate, read, say, write};

const SESSION: &str = "00000000-0000-4000-8000-000000000001";

/// `seen` with each of its keys, and `once`. Here `stat` stands for a test run.
pub fn history(rig: &mut Rig) -> Result<()> {
    rig.rule(
        "checked",
        "PreToolUse",
        "block",
        "when.runs = 'mkdir'\n\
         unless.seen = { runs = 'stat', failed = false, since = { writes = '*.rs' } }",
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

    let first = [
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
    let second = [bash("pwd"), bash("pwd"), bash("pwd"), bash("pwd")];
    rig.session(&[], [exchange("Go.", first), exchange("More.", second)])?;

    rig.has_files(&["tested", "inline"])?;
    rig.lacks_files(&["untested", "failed", "stale"])?;
    rig.replay_agrees("checked=3 third=1 once=2")
}

/// A gate skips an idle turn, lets go once it is obeyed, and gives up when it is not.
pub fn stop_gate(rig: &mut Rig) -> Result<()> {
    rig.rule(
        "gate",
        "Stop",
        "block",
        "max_blocks = 2\nunless.seen = { runs = 'test', since = 'turn' }",
    )?;
    rig.export()?;

    let obeys = [bash("ls"), say("Done."), bash("test 1"), say("Tested.")];
    rig.session(
        &[],
        [
            exchange("hello", [say("Hello!")]),
            exchange("Obey.", obeys),
            exchange("Ignore it.", [bash("ls")]),
        ],
    )?;

    rig.user_saw("gave up after 2 blocks")?;
    rig.model_heard(&["gate"])?;
    // One block is obeyed and two are ignored. Giving up is the fourth firing.
    rig.replay_agrees("gate=4")
}

/// The calls of one message count in the order in which the client runs them.
pub fn parallel_calls(rig: &mut Rig) -> Result<()> {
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

    for name in ["a", "b", "c", "d"] {
        rig.file(name, name)?;
    }
    let turns = [
        read("a").and(read("b")).and(read("c")),
        bash("mkdir first")
            .and(bash("touch x"))
            .and(bash("mkdir second"))
            .and(read("d")),
    ];
    rig.work(turns)?;

    rig.has_files(&["first"])?;
    rig.lacks_files(&["second"])?;
    rig.replay_agrees("before=3 counted=1 in-turn=1")
}

/// A subagent works on after the turn that started it, and its notification is no prompt.
pub fn background_subagent(rig: &mut Rig) -> Result<()> {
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

    // The delay lets the main agent stop first.
    rig.answer(
        "Inspect.",
        [
            bash("ls").after(Duration::from_secs(2)),
            bash("ls"),
            write("a.rs", "x"),
        ],
    );
    rig.linger = Duration::from_secs(7);
    rig.work([
        bash("ls"),
        delegate("Inspect", "Inspect.", Delegation::Background),
        say("Started."),
    ])?;

    rig.has_files(&["a.rs"])?;
    rig.model_heard(&["sub-gate"])?;
    rig.replay_agrees("each-agent=2 its-edit=1 sub-gate=2 prompt=1")
}

/// A resumed session keeps its history, and a fork inherits it.
pub fn resume_and_fork(rig: &mut Rig) -> Result<()> {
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
        [exchange("First.", [bash("pwd"), bash("touch a")])],
    )?;
    rig.session(&["--resume", SESSION], [exchange("Second.", [bash("pwd")])])?;
    rig.session(
        &["--resume", SESSION, "--fork-session"],
        [exchange("Third.", [bash("pwd")])],
    )?;

    rig.replay_agrees("knows=2 once=1 start=2")
}

/// `/compact` ends a stretch of the history, and `/clear` all of it.
pub fn clear_and_compact(rig: &mut Rig) -> Result<()> {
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

    let first = exchange("First.", [bash("touch a"), bash("pwd"), bash("pwd")]);
    rig.session(
        &[],
        [
            first,
            exchange("/compact", []),
            exchange("Second.", [bash("pwd")]),
            exchange("/clear", []),
            exchange("Third.", [bash("pwd")]),
        ],
    )?;

    rig.model_heard(&["restate"])?;
    rig.replay_agrees("restate=2 once=3 session=3 recent=2 manual=1")
}

/// A rule that is exported during a session knows the calls that came before it.
pub fn installed_mid_session(rig: &mut Rig) -> Result<()> {
    rig.file(".claude/settings.json", "{}\n")?;
    rig.rule(
        "knows",
        "PreToolUse",
        "block",
        "when = { runs = 'mkdir', seen = { runs = 'touch' } }",
    )?;

    // The client needs a moment to notice that its settings have changed.
    let install = bash(&format!("{DRYHOOK} export --yes && sleep 3"));
    rig.work([
        bash("mkdir before"),
        bash("touch a"),
        install,
        bash("mkdir after"),
    ])?;

    rig.has_files(&["before"])?;
    rig.lacks_files(&["after"])?;
    rig.replay_agrees("knows=1")
}
