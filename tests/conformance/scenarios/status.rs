//! What `status` makes of sessions in which the hook ran, and of those in which it did not.

use std::fs;

use anyhow::{Result, ensure};

use crate::isolation::{BIN, HOME, PROJECT};
use crate::rig::{Rig, exchange};
use crate::turn::bash;

/// A session counts as heard whether or not a rule fires, and a lost mark raises no alarm.
pub fn healthy(rig: &mut Rig) -> Result<()> {
    rig.rule("block", "PreToolUse", "block", "when.runs = 'touch'")?;
    rig.work([bash("touch before")])?;
    rig.export()?;

    rig.work([bash("touch a")])?;
    expect(rig, "heard firing null")?;
    rig.work([bash("pwd")])?;
    rig.shell(&format!("mv {HOME}/.local/state {HOME}/state"))?;
    let page = rig.dryhook("status")?;
    ensure!(page.contains("no evidence either way in 1"), "{page}");

    rig.shell(&format!("mv {HOME}/state {HOME}/.local/state"))?;
    expect(rig, "heard mark null")
}

pub fn silenced_by_settings(rig: &mut Rig) -> Result<()> {
    rig.rule("block", "PreToolUse", "block", "when.runs = 'touch'")?;
    rig.export()?;

    rig.session(&["--worktree", "w"], [exchange("Go.", [bash("touch a")])])?;
    expect(rig, "never missed-firing worktree")?;

    rig.file("api/main.go", "package main\n")?;
    rig.cwd = format!("{PROJECT}/api").into();
    rig.work([bash("pwd")])?;
    expect(rig, "never settings subfolder")?;

    rig.cwd = PROJECT.into();
    rig.file(
        ".claude/settings.local.json",
        r#"{"disableAllHooks": true}"#,
    )?;
    rig.work([bash("touch b")])?;
    expect(rig, "never missed-firing hooks-disabled")?;

    rig.shell("rm .claude/settings.local.json")?;
    rig.shell(r#"sed -i '1s/{/{"model": null,/' .claude/settings.json"#)?;
    rig.work([bash("touch c")])?;
    expect(rig, "never missed-firing settings-dropped")
}

pub fn silenced_at_launch(rig: &mut Rig) -> Result<()> {
    rig.rule("block", "PreToolUse", "block", "when.runs = 'touch'")?;
    rig.rule("gate", "Stop", "block", "when.seen.runs = 'never'")?;
    rig.export()?;

    let only_user = ["--setting-sources", "user"];
    rig.session(&only_user, [exchange("Go.", [bash("touch a")])])?;
    expect(rig, "never missed-firing unknown")?;

    rig.file(&format!("{BIN}/dryhook"), "#!/bin/sh\nexit 3\n")?;
    rig.work([bash("pwd")])?;
    expect(rig, "never missing-binary missing-binary")?;

    // An exit code of 1 is hidden by the registered command, so the hook says so in its reply.
    let failure = r#"echo '{"systemMessage":"dryhook hook: the lock is damaged"}'; exit 1"#;
    rig.file(
        &format!("{BIN}/dryhook"),
        &format!("#!/bin/sh\n{failure}\n"),
    )?;
    rig.work([bash("pwd")])?;
    expect(rig, "never failure hook-failed")?;

    // The Stop's summary lists the registered command even so.
    fs::remove_file(format!("{BIN}/dryhook"))?;
    rig.work([bash("pwd")])?;
    expect(rig, "never missing-binary missing-binary")
}

/// Checks the one session since the export, as `hook evidence cause`, and deletes all transcripts.
fn expect(rig: &Rig, expected: &str) -> Result<()> {
    let exit = i32::from(expected.starts_with("never"));
    let rows = rig.rows(&format!("status --json && s=0 || s=$?; test $s = {exit}"))?;

    let sessions = rows.iter().filter(|row| row["type"] == "session");
    let found: Vec<String> = sessions
        .map(|row| format!("{} {} {}", row["hook"], row["evidence"], row["cause"]).replace('"', ""))
        .collect();
    ensure!(found == [expected], "expected {expected}, got {found:?}");

    rig.shell(&format!("rm -r {HOME}/.claude/projects"))?;
    Ok(())
}
