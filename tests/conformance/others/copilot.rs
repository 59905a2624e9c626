//! Copilot CLI, which runs the project's `.claude/settings.json` by itself.

use std::path::Path;
use std::process::Stdio;

use anyhow::{Result, ensure};
use serde_json::json;

use super::model::{Move, ResponsesModel};
use super::{add_rules, break_lock, entry_starting, require_files, require_heard};
use crate::isolation::{OTHER_CLIENTS, PROJECT};
use crate::rig::{Rig, tag};

/// It gets tools to view, create and edit a file.
const FILE_MODEL: &str = "claude-sonnet-4.5";
/// It edits by patch.
const PATCH_MODEL: &str = "gpt-5.5";

pub fn rules(rig: &mut Rig) -> Result<()> {
    add_rules(rig)?;
    rig.rule("reply", "Stop", "block", "when.reply = 'should work'")?;
    rig.rule("start", "SessionStart", "remind", "")?;
    rig.rule("prompt", "UserPromptSubmit", "remind", "")?;
    rig.export()?;

    let notes = absolute("src/notes");
    let moves = vec![
        create("generated/new", "a"),
        create("marked", "FIXME"),
        Move::call(
            "edit",
            json!({ "path": notes, "old_str": "one", "new_str": "FIXME" }),
        ),
        Move::call("view", json!({ "path": absolute(".env") })),
        Move::call(
            "grep",
            json!({ "pattern": "KEY", "paths": ["src", ".env"], "output_mode": "content" }),
        ),
        shell("cd generated && touch by-folder"),
        shell("touch asked"),
        shell("touch original"),
        create("src/new", "a"),
        Move::say("It should work."),
        shell("./check.sh"),
    ];
    let (_, model) = work(rig, FILE_MODEL, moves)?;

    require_files(&["rewritten", "src/new"], &["original", "asked", "marked"])?;
    require_files(&[], &["generated/new", "generated/by-folder"])?;
    ensure!(model.times_heard("secret-value") == 0, ".env was read");
    require_heard(&model, &[("generated", 2), ("content", 2), ("reads", 2)])?;
    require_heard(&model, &[("start", 1), ("prompt", 1), ("rewrite", 1)])?;
    require_heard(&model, &[("failure", 1), ("reply", 1), ("gate", 2)])
}

/// Also, a rule on failures is reached with no other rule that needs the results of calls.
pub fn patch(rig: &mut Rig) -> Result<()> {
    rig.rule(
        "generated",
        "PreToolUse",
        "block",
        "when.writes = 'generated/'",
    )?;
    rig.rule("failure", "PostToolUseFailure", "remind", "")?;
    rig.rule("warning", "PreToolUse", "warn", "when.writes = 'first'")?;
    rig.export()?;

    let moves = vec![
        Move::add_files(&[("first", "a"), ("generated/second", "b")]),
        Move::add_files(&[("third", "a"), ("fourth", "b")]),
        shell("true"),
        shell("false"),
    ];
    let (printed, model) = work(rig, PATCH_MODEL, moves)?;

    ensure!(printed.contains(&tag("warning")), "{printed}");
    require_files(&["third", "fourth"], &["first", "generated/second"])?;
    require_heard(&model, &[("generated", 1), ("failure", 1)])
}

/// A hook that fails would deny the call. Neither a broken lock nor a missing dryhook may, and
/// the user is told of each.
pub fn troubles(rig: &mut Rig) -> Result<()> {
    add_rules(rig)?;
    rig.export()?;

    break_lock(rig)?;
    let (printed, _) = work(rig, FILE_MODEL, vec![shell("touch broken")])?;
    ensure!(printed.contains("is damaged"), "{printed}");

    super::uninstall_dryhook()?;
    let (printed, _) = work(rig, FILE_MODEL, vec![shell("touch missing")])?;
    ensure!(printed.contains("dryhook is missing"), "{printed}");
    require_files(&["broken", "missing"], &[])
}

fn absolute(file: &str) -> String {
    format!("{PROJECT}/{file}")
}

fn shell(line: &str) -> Move {
    Move::call("bash", json!({ "command": line, "description": "Work" }))
}

fn create(file: &str, text: &str) -> Move {
    Move::call(
        "create",
        json!({ "path": absolute(file), "file_text": text }),
    )
}

/// Runs a session of one prompt. Returns what the user saw, and the model.
fn work(rig: &Rig, name: &str, moves: Vec<Move>) -> Result<(String, ResponsesModel)> {
    let model = ResponsesModel::start(moves)?;
    let package = entry_starting(&Path::new(OTHER_CLIENTS).join("@github"), "copilot-linux")?;
    let output = rig
        .command(package.join("copilot"))
        .env("COPILOT_OFFLINE", "true")
        .env("COPILOT_AUTO_UPDATE", "false")
        .env("COPILOT_MODEL", name)
        .env("COPILOT_PROVIDER_BASE_URL", &model.url)
        .env("COPILOT_PROVIDER_WIRE_API", "responses")
        .env("COPILOT_PROVIDER_API_KEY", "dummy")
        .args(["--trust-folder", "--allow-all-tools"])
        .args(["--disable-builtin-mcps", "--disable-client-telemetry"])
        .args(["-p", "Go."])
        .stdin(Stdio::null())
        .output()?;

    let stderr = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "Copilot CLI failed: {stderr}");
    Ok((String::from_utf8_lossy(&output.stdout).into(), model))
}
