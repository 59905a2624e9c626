//! Copilot CLI names fields differently, has no reply on Stop, and sends a block back as a prompt.

mod calls;
mod reply;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::{Value, json};

use super::Response;
use crate::base::hash;
use crate::live::store;
use crate::places::Places;
use crate::protocol::{Decision, EventKind};

pub fn respond(kind: EventKind, mut sent: Value, places: &Places) -> Result<Option<Response>> {
    if is_not_of_the_turn(kind, &sent, places) {
        return Ok(None);
    }
    complete(kind, &mut sent, places);
    let mut response = Response::to_all(kind, calls::as_claude_payloads(&sent), |_| {}, places)?;

    let answer = &mut response.answer;
    answer.input = (answer.input.take()).and_then(|input| calls::as_copilot_input(input, &sent));
    if kind == EventKind::Stop && answer.decision == Decision::Block {
        // A block that comes back unknown would start a new turn, and the gate would never give up.
        remember_block(&answer.reason, &sent, places)?;
    }
    Ok(Some(response))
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
fn complete(kind: EventKind, sent: &mut Value, places: &Places) {
    let transcript = sent["transcript_path"].take();
    if kind == EventKind::Stop
        && let Some(reply) = transcript
            .as_str()
            .and_then(|path| reply::last(Path::new(path), &sent["timestamp"]))
    {
        sent["last_assistant_message"] = json!(reply);
    }
    if kind == EventKind::SessionStart {
        store::delete_old_in(&blocks_folder(places));
        if sent["source"] == "new" {
            sent["source"] = json!("startup");
        }
    }
}
