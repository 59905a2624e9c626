//! What a firing does: each action, a script, and a rule that only logs.

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use crate::rig::{Rig, exchange, tag};
use crate::spy;
use crate::turn::bash;

/// Each action, with the files, the model and the user as its witnesses.
pub fn actions(rig: &mut Rig) -> Result<()> {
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
        "replace = { field = 'command', pattern = 'old', with = 'new' }\n\
         when.runs = 'touch old'",
    )?;
    // A blocked call has no PostToolUse, so this fires for only one of its two commands.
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
        bash("touch blocked"),
        bash("touch asked"),
        bash("touch reminded"),
        bash("touch warned"),
        bash("touch old"),
        bash("touch confronted"),
    ];
    rig.session(
        &[],
        [
            exchange("Please deploy.", [bash("touch deployed")]),
            exchange("Go.", touches),
        ],
    )?;

    rig.has_files(&["reminded", "warned", "new", "confronted"])?;
    rig.lacks_files(&["blocked", "asked", "old", "deployed"])?;
    rig.model_heard(&["block", "remind", "rewrite", "confront", "greet"])?;
    rig.model_never_heard(&["warn", "drop"])?;
    rig.user_was_asked_about(json!({ "command": "touch asked" }))?;
    rig.user_saw(&tag("warn"))?;
    rig.replay_agrees("block=1 ask=1 remind=1 warn=1 rewrite=1 confront=1 drop=1 greet=1")
}

/// A rewrite grants no permission, and the question shows the new input.
pub fn rewrite_still_asks(rig: &mut Rig) -> Result<()> {
    rig.rule(
        "timeout",
        "PreToolUse",
        "rewrite",
        "set = { timeout = 9000 }\nwhen.runs = 'touch'",
    )?;
    rig.export()?;

    rig.allowed_tools = "Read";
    rig.work([bash("touch a")])?;

    rig.lacks_files(&["a"])?;
    rig.user_was_asked_about(json!({ "command": "touch a", "timeout": 9000 }))?;
    rig.replay_agrees("timeout=1")
}

/// A script runs by itself when its rule has no conditions, and behind them when it has.
pub fn script_rules(rig: &mut Rig) -> Result<()> {
    // The client starts this script without dryhook, so it needs a spy of its own.
    let plain = spy::around(&block_on("touch plain", "plain"));
    rig.script_rule("plain", &plain, "tool = 'Bash'")?;
    let gated = format!("#!/bin/sh\n{}\n", block_on("gated", "gated"));
    rig.script_rule("gated", &gated, "when.runs = 'mkdir'")?;
    rig.export()?;

    rig.work([
        bash("touch plain"),
        bash("touch gated-file"),
        bash("mkdir gated"),
        bash("mkdir free"),
    ])?;

    rig.has_files(&["gated-file", "free"])?;
    rig.lacks_files(&["plain", "gated"])?;
    rig.model_heard(&["plain", "gated"])?;
    rig.replay_agrees("plain=1 gated=1")
}

/// A line of shell that blocks, in the name of the rule, a call whose payload has the text.
fn block_on(text: &str, id: &str) -> String {
    let reply = json!({ "decision": "block", "reason": tag(id) });
    format!("if grep -q '{text}'; then echo '{reply}'; fi")
}

/// A shadow rule hinders nothing, and logs the call on which replay fires.
pub fn shadow(rig: &mut Rig) -> Result<()> {
    rig.rule("quiet", "PreToolUse", "block", "when.runs = 'touch'")?;
    rig.dryhook("export --yes --shadow")?;

    rig.work([bash("touch a"), bash("ls")])?;

    rig.has_files(&["a"])?;
    rig.model_never_heard(&["quiet"])?;

    let logged = call_ids(&rig.rows("shadow --json")?);
    let replayed = call_ids(&rig.rows("replay --json")?);
    ensure!(
        logged.len() == 1 && logged == replayed,
        "logged {logged:?}, replayed {replayed:?}"
    );
    Ok(())
}

fn call_ids(rows: &[Value]) -> Vec<Value> {
    rows.iter().map(|row| row["tool_use_id"].clone()).collect()
}
