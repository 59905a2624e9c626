//! Every condition that looks at one event. Each rule is named after what it tries.

use anyhow::Result;
use serde_json::json;

use crate::rig::{Rig, exchange};
use crate::turn::{Delegation, bash, call, delegate, edit, read, say, write};

pub fn command_conditions(rig: &mut Rig) -> Result<()> {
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
    let turns = [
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
    rig.work(turns)?;

    rig.has_files(&["tmp/x"])?;
    rig.lacks_files(&["a"])?;
    rig.model_heard(&["runs", "text", "piped", "via", "regex", "input", "nested"])?;
    rig.replay_agrees("runs=1 text=1 piped=1 via=1 regex=1 input=1 nested=1")
}

pub fn file_conditions(rig: &mut Rig) -> Result<()> {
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

    let turns = [
        write(".env.production", "A=1"),
        bash("echo A=1 | tee .env.production"),
        bash("rm README.md"),
        read("README.md"),
        edit("README.md", "# Shop", "# Shop\nTODO"),
        // The client keeps the folder from one call to the next.
        bash("cd locales && echo '{ }' > en.json"),
        bash("pwd"),
        bash("cd .. && echo '{}' > locales/en.json && pwd"),
    ];
    rig.work(turns)?;

    rig.has_files(&["README.md"])?;
    rig.lacks_files(&[".env.production"])?;
    rig.model_heard(&["writes", "deletes", "reads", "content", "after-cd", "cwd"])?;
    rig.replay_agrees("writes=2 deletes=1 reads=1 content=1 after-cd=2 cwd=1")
}

pub fn result_conditions(rig: &mut Rig) -> Result<()> {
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
        "when.failed = true\n\
         when.seen = { writes = '*', failed = true, at_least = 2, same_path = true }",
    )?;
    rig.rule(
        "batch",
        "PostToolBatch",
        "remind",
        "tool = 'Bash'\nwhen.failed = true",
    )?;
    rig.export()?;

    let turns = [
        bash("ls nowhere"),
        // Only `cat` decides the status here, so `true` is not known to have passed.
        bash("true | cat"),
        bash("true && echo warning"),
        bash("echo '<tool_use_error>only an echo'"),
        read("README.md"),
        // The client rejects both edits as invalid, which hooks see in PostToolBatch alone.
        edit("README.md", "missing", "a"),
        edit("README.md", "absent", "b"),
    ];
    rig.work(turns)?;

    rig.model_heard(&["failed", "passed", "output", "twice", "batch"])?;
    rig.replay_agrees("failed=1 passed=1 output=1 twice=1 batch=1")
}

pub fn context_conditions(rig: &mut Rig) -> Result<()> {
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

    rig.answer("Look around.", [bash("pwd")]);
    let commit = bash("git commit -q --allow-empty -m x");
    let first = [
        commit.clone(),
        // The commit already runs on the new branch, though both calls are in one message.
        bash("git switch -qc topic").and(commit.clone()),
        commit.clone(),
        bash("ls"),
        say("It should work."),
    ];
    let second = [
        bash("ls"),
        bash("pwd"),
        delegate("Look", "Look around.", Delegation::Foreground),
        commit,
    ];
    rig.session(
        &["--permission-mode", "acceptEdits"],
        [
            exchange("Do it carefully.", first),
            exchange("Again.", second),
        ],
    )?;

    rig.model_heard(&["branch", "prompt", "agent", "mode", "start"])?;
    rig.replay_agrees("branch=1 prompt=1 agent=1 mode=2 reply=1 start=1")
}
