//! The conditions on values, on named files and on files as they were before a call.

use anyhow::{Result, ensure};

use crate::rig::Rig;
use crate::turn::{bash, edit, read, write};

pub fn value_conditions(rig: &mut Rig) -> Result<()> {
    rig.file(".env", "A=1\n")?;
    let skips_hooks = "when = { runs = 'git commit', env = { HUSKY = '0' } }";
    rig.rule("env", "PreToolUse", "block", skips_hooks)?;
    let lacks_a_type = "when.flag = { -m = '.' }\nunless.flag = { -m = '^fix: ' }";
    rig.rule("flag", "PreToolUse", "remind", lacks_a_type)?;
    let names = "instead = 'leave {match} alone'\nwhen.names = '.env'";
    rig.rule("names", "PreToolUse", "block", names)?;
    let repeats = "when.seen = { failed = true, same_command = true, at_least = 2 }";
    rig.rule("repeat", "PreToolUse", "block", repeats)?;
    rig.export()?;

    rig.work([
        bash("export HUSKY=0; touch skipped; git commit --allow-empty -m 'fix: a'"),
        bash("git commit --allow-empty -m \"$(cat <<'EOF'\nfix: ban HUSKY=0\nEOF\n)\""),
        bash("git commit --allow-empty -am .env"),
        bash("perl -e 'open(F, \".env\"); print <F>'"),
        read(".env"),
        bash("ls nowhere"),
        bash("ls nowhere"),
        bash("ls elsewhere"),
        bash("ls nowhere"),
    ])?;

    rig.lacks_files(&["skipped"])?;
    rig.model_heard(&["env", "flag", "names", "repeat"])?;
    ensure!(rig.model.has_heard("leave .env alone"), "no match was told");
    rig.replay_agrees("env=1 flag=1 names=2 repeat=1")
}

pub fn change_conditions(rig: &mut Rig) -> Result<()> {
    rig.rule("creates", "PreToolUse", "remind", "when.creates = '*.md'")?;
    rig.rule("created", "PostToolUse", "remind", "when.creates = '*.md'")?;
    rig.rule(
        "removes",
        "PreToolUse",
        "remind",
        "when.removed = '^assert'",
    )?;
    rig.rule(
        "removed",
        "PostToolUse",
        "remind",
        "when.removed = '^assert'",
    )?;
    rig.export()?;

    let long = format!("assert c\n{}", "x\n".repeat(6000));
    rig.work([
        write("notes.md", "assert a\nassert b\n"),
        edit("notes.md", "assert a\nassert b", "assert b\nassert a"),
        edit("notes.md", "assert b\n", ""),
        write("notes.md", &long),
        // The old text is too long for the transcript, so the live hook does not go by it either.
        write("notes.md", "short\n"),
        bash("echo more >> notes.md"),
        bash("rm notes.md"),
        bash("echo anew > notes.md"),
    ])?;

    rig.model_heard(&["creates", "created", "removes", "removed"])?;
    rig.replay_agrees("creates=2 created=2 removes=2 removed=2")
}
