//! Where rules are installed, where the client is started, and what the machine lacks.

use std::fs;

use anyhow::{Result, ensure};

use crate::isolation::{BIN, HOME, PROJECT};
use crate::rig::{Rig, exchange};
use crate::turn::bash;

/// Rewrites from two scopes both take effect, because one process answers for both.
pub fn two_scopes_rewrite(rig: &mut Rig) -> Result<()> {
    rig.user_rule(
        "user",
        "PreToolUse",
        "rewrite",
        &replace_in_touch("one", "1"),
    )?;
    rig.rule(
        "project",
        "PreToolUse",
        "rewrite",
        &replace_in_touch("two", "2"),
    )?;
    rig.dryhook("export --yes --scope user")?;
    rig.export()?;

    rig.work([bash("touch one-two")])?;

    rig.has_files(&["1-2"])?;
    rig.replay_agrees("user=1 project=1")
}

fn replace_in_touch(pattern: &str, with: &str) -> String {
    format!(
        "replace = {{ field = 'command', pattern = '{pattern}', with = '{with}' }}\n\
         when.runs = 'touch'"
    )
}

/// In a worktree, both committed and local rules apply, with the worktree as their root.
pub fn worktree(rig: &mut Rig) -> Result<()> {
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
        [exchange(
            "Go.",
            [
                bash("touch shared.txt"),
                bash("touch local.txt"),
                bash("touch other.txt"),
            ],
        )],
    )?;

    rig.has_files(&[".claude/worktrees/w/other.txt"])?;
    rig.lacks_files(&[
        ".claude/worktrees/w/shared.txt",
        ".claude/worktrees/w/local.txt",
    ])?;
    rig.replay_agrees("shared=1 local=1")
}

/// A client that starts in a subdirectory has only the local ones of the project's settings.
/// Their rules' globs still start at the project's root.
pub fn subdirectory(rig: &mut Rig) -> Result<()> {
    rig.file("api/main.go", "package main\n")?;
    rig.rule("local", "PreToolUse", "block", "when.writes = '/top.txt'")?;
    rig.dryhook("export --yes --scope local")?;

    rig.cwd = format!("{PROJECT}/api").into();
    rig.work([
        bash("touch top.txt"),
        bash("mkdir deep && touch deep/top.txt"),
        bash("touch ../top.txt"),
    ])?;

    rig.has_files(&["api/top.txt", "api/deep/top.txt"])?;
    rig.lacks_files(&["top.txt"])?;
    rig.replay_agrees("local=1")
}

/// Without dryhook, calls go through, and the user is told once and sees no error.
pub fn missing_binary(rig: &mut Rig) -> Result<()> {
    rig.rule("block", "PreToolUse", "block", "when.runs = 'touch'")?;
    rig.export()?;

    fs::remove_file(format!("{BIN}/dryhook"))?;
    rig.work([bash("touch a"), bash("touch b")])?;

    rig.has_files(&["a", "b"])?;

    let transcript = rig.shell(&format!("cat {HOME}/.claude/projects/*/*.jsonl"))?;
    let notices = transcript
        .lines()
        .filter(|line| line.contains("hook_system_message") && line.contains("not enforced"))
        .count();
    ensure!(notices == 1, "the user was told {notices} times");
    ensure!(
        !transcript.contains("hook_non_blocking_error"),
        "the user saw an error"
    );
    Ok(())
}

/// An export never makes an old client drop the settings, and with them the user's deny rules.
pub fn old_client(rig: &mut Rig) -> Result<()> {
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

    rig.work_with_old_client([bash("mkdir denied"), bash("touch a"), bash("pwd")])?;

    rig.has_files(&["a"])?;
    rig.lacks_files(&["denied"])?;
    rig.replay_agrees("knows=1 batch=0")
}
