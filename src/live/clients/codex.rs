//! Codex edits by patch, leaves a command's exit code out of its payload, and cannot ask.

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use serde_json::{Value, json};

use super::{
    NewInput, answer_all, block, block_in_place_of_lacking_replies, leave_rewrite_to_model, patch,
};
use crate::base::files;
use crate::live::hook::Enforcer;
use crate::protocol::{Answer, Decision, Event, EventKind, Passthrough, tool};
use crate::rule::Rule;

const CANNOT_ASK: &str = "A rule leaves this call to the user, who cannot be asked here.";
const NO_REASON: &str = "A rule forbids this.";

pub fn respond(
    kind: EventKind,
    mut sent: Value,
    enforcer: &mut Enforcer,
) -> Result<Option<Answer>> {
    // The transcript is not in Claude Code's format, so history must not be read from it.
    let transcript = sent["transcript_path"].take();
    let is_command = sent["tool_name"] == tool::BASH;
    if kind == EventKind::PostToolUse && is_command && enforcer.has_rule(reads_results) {
        let code = exit_code(&transcript, &sent["tool_use_id"]);
        let output = sent["tool_response"].take();
        super::put_command_result(&mut sent, output.as_str().unwrap_or_default(), code);
    }

    let new_input = if kind == EventKind::PreToolUse && is_command {
        NewInput::Taken
    } else {
        NewInput::Refused
    };
    let payloads = as_claude_payloads(&sent);
    let mut answer = answer_all(&payloads, new_input, note_folder_is_start, enforcer)?;

    keep_to_known_replies(&mut answer, kind);
    if kind == EventKind::PreToolUse {
        put_new_command(&mut answer, &sent);
    }
    Ok(Some(answer))
}

fn reads_results(rule: &Rule) -> bool {
    rule.needs().iter().any(|(kind, _)| kind.is_after_call())
}

/// One payload, or one for each file of a patch.
fn as_claude_payloads(sent: &Value) -> Vec<Value> {
    let name = sent["tool_name"].as_str().unwrap_or_default();
    if name == "apply_patch"
        && let Some(text) = sent["tool_input"]["command"].as_str()
    {
        return patch::payloads(text, sent);
    }

    let mut payload = sent.clone();
    // The tool's namespace, if it has one, stands before its name.
    if name.ends_with("spawn_agent") && !name.starts_with(tool::MCP_PREFIX) {
        let input = &sent["tool_input"];
        payload["tool_name"] = json!(tool::AGENT);
        payload["tool_input"] = json!({
            "description": input["task_name"].as_str().unwrap_or_default(),
            "prompt": input["message"].as_str().unwrap_or_default(),
            "subagent_type": input["agent_type"].as_str().unwrap_or("default"),
        });
    }
    super::name_real_shell(&mut payload);
    vec![payload]
}

/// A `cd` does not outlast its call.
fn note_folder_is_start(event: &mut Event) {
    Arc::make_mut(&mut event.context).cwd_is_start = true;
}

/// Over any part of a reply that it does not support, Codex drops all of it, and the call runs.
/// So each such part becomes a block, or is left out.
fn keep_to_known_replies(answer: &mut Answer, kind: EventKind) {
    answer.passthrough = Passthrough::default();
    if matches!(answer.decision, Decision::Ask | Decision::Defer) {
        block(answer, CANNOT_ASK);
    }
    block_in_place_of_lacking_replies(answer, kind);

    if answer.decision == Decision::Block && answer.reason.trim().is_empty() {
        answer.reason = NO_REASON.into();
    }
}

/// Codex takes a new command only with `allow`, and `allow` only with a new command. The word
/// approves nothing there: the sandbox holds, and the user is still asked.
fn put_new_command(answer: &mut Answer, sent: &Value) {
    answer.withhold_approval();
    let Some(command) = answer.input.as_ref().map(|input| &input["command"]) else {
        return;
    };
    let is_new = command.is_string() && *command != sent["tool_input"]["command"];
    if is_new && answer.decision == Decision::None {
        answer.input = Some(json!({ "command": command }));
        answer.decision = Decision::Allow;
    } else {
        leave_rewrite_to_model(answer, sent);
    }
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
