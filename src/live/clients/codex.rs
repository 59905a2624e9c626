//! Codex edits by patch, leaves a command's exit code out of its payload, and cannot ask.

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use serde_json::{Value, json};

use super::{Response, patch};
use crate::base::files;
use crate::places::Places;
use crate::protocol::{Decision, Event, EventKind};

const NOT_REWRITTEN: &str = "A rule would have changed this call, but it runs as you wrote it.";

pub fn respond(kind: EventKind, mut sent: Value, places: &Places) -> Result<Option<Response>> {
    // The transcript is not in Claude Code's format, so history must not be read from it.
    let transcript = sent["transcript_path"].take();
    if kind == EventKind::PostToolUse && sent["tool_name"] == "Bash" {
        let code = exit_code(&transcript, &sent["tool_use_id"]);
        let output = sent["tool_response"].take();
        super::put_command_result(&mut sent, output.as_str().unwrap_or_default(), code);
    }

    let payloads = match sent["tool_input"]["command"].as_str() {
        Some(text) if sent["tool_name"] == "apply_patch" => patch::payloads(text, &sent),
        _ => vec![sent],
    };
    let mut response = Response::to_all(kind, payloads, note_folder_is_start, places)?;

    // There, a question counts as a failed hook, and the call runs.
    let answer = &mut response.answer;
    if answer.decision == Decision::Ask {
        answer.decision = Decision::Block;
    }
    // A new input works only with an approval, which might spare the call Codex's own question.
    if answer.input.take().is_some() {
        answer.withhold_approval();
        if !answer.context.is_empty() {
            answer.context.push(NOT_REWRITTEN.into());
        }
    }
    Ok(Some(response))
}

/// A `cd` does not outlast its call.
fn note_folder_is_start(event: &mut Event) {
    Arc::make_mut(&mut event.context).cwd_is_start = true;
}

fn exit_code(transcript: &Value, call: &Value) -> Option<i64> {
    let text = files::read(Path::new(transcript.as_str()?)).ok()??;
    let id = json!(call.as_str()?).to_string();
    let lines = text.lines().rev().filter(|line| line.contains(&id));
    let mut records = lines.filter_map(|line| serde_json::from_str::<Value>(line).ok());
    records.find_map(|record| {
        let item = &record["payload"]["item"];
        item["exit_code"].as_i64().filter(|_| item["id"] == *call)
    })
}
