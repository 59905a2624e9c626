//! Copilot CLI names fields differently, has no reply on Stop, and sends a block back as a prompt.

mod calls;
mod reply;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::{Value, json};

use super::{NewInput, answer_all, block_in_place_of_lacking_replies};
use crate::base::hash;
use crate::live::hook::Enforcer;
use crate::live::store;
use crate::places::Places;
use crate::protocol::{Answer, Decision, EventKind};
use crate::rule::{ConditionKey, Rule};

pub fn respond(
    kind: EventKind,
    mut sent: Value,
    enforcer: &mut Enforcer,
) -> Result<Option<Answer>> {
    let places = enforcer.places;
    if is_not_of_the_turn(kind, &sent, places) {
        return Ok(None);
    }
    complete(kind, &mut sent, enforcer);

    let new_input = if calls::is_taken_apart(&sent) {
        NewInput::Refused
    } else {
        NewInput::Taken
    };
    let payloads = calls::as_claude_payloads(&sent);
    let mut answer = answer_all(&payloads, new_input, |_| {}, enforcer)?;

    if let Some(input) = &mut answer.input {
        calls::restore_field_names(input, &sent);
    }
    block_in_place_of_lacking_replies(&mut answer, kind);
    answer.lift_context(kind);
    if kind == EventKind::Stop && answer.decision == Decision::Block {
        // A block that comes back unknown would start a new turn, and the gate would never give up.
        remember_block(&answer.reason, &sent, places)?;
    }
    Ok(Some(answer))
}

/// Copilot CLI does not show `systemMessage`, but such a line ahead of the reply.
pub fn notice_line(text: &str) -> String {
    format!("{}\n", json!({ "type": "progress", "message": text }))
}

/// A subagent has prompts and stops of its own, and a Stop's block comes back as a prompt.
fn is_not_of_the_turn(kind: EventKind, sent: &Value, places: &Places) -> bool {
    let is_subagent = sent["agent_id"].is_string();
    match kind {
        EventKind::Stop => is_subagent,
        EventKind::UserPromptSubmit => is_subagent || is_own_block(sent, places),
        _ => false,
    }
}

fn remember_block(reason: &str, sent: &Value, places: &Places) -> Result<()> {
    fs::create_dir_all(blocks_folder(places))?;
    Ok(fs::write(block_file(sent, places), reason.trim())?)
}

/// Other hooks may have blocked the same Stop, so the prompt can hold more than the reason.
fn is_own_block(sent: &Value, places: &Places) -> bool {
    let file = block_file(sent, places);
    let Ok(reason) = fs::read_to_string(&file) else {
        return false;
    };
    // If it stays, it only hides a prompt that repeats the reason.
    let _ = fs::remove_file(file);
    sent["prompt"]
        .as_str()
        .is_some_and(|prompt| prompt.contains(&reason))
}

fn block_file(sent: &Value, places: &Places) -> PathBuf {
    let session = sent["session_id"].as_str().unwrap_or_default();
    blocks_folder(places).join(format!("{:016x}", hash::of(&[session])))
}

fn blocks_folder(places: &Places) -> PathBuf {
    places.state.join("copilot")
}

/// Adds what Claude Code would have sent, and takes away the transcript, which is not in its format.
fn complete(kind: EventKind, sent: &mut Value, enforcer: &Enforcer) {
    let transcript = sent["transcript_path"].take();
    // The reply has to be waited for.
    if kind == EventKind::Stop
        && enforcer.has_rule(may_read_reply)
        && let Some(reply) = transcript
            .as_str()
            .and_then(|path| reply::last(Path::new(path), &sent["timestamp"]))
    {
        sent["last_assistant_message"] = json!(reply);
    }
    if kind == EventKind::SessionStart {
        store::delete_old_in(&blocks_folder(enforcer.places));
        if sent["source"] == "new" {
            sent["source"] = json!("startup");
        }
    }
}

/// A program that a rule starts gets the whole payload.
fn may_read_reply(rule: &Rule) -> bool {
    let starts_program = rule.script().is_some() || rule.run.is_some();
    rule.events.contains(&EventKind::Stop) && (starts_program || rule.uses(ConditionKey::Reply))
}
