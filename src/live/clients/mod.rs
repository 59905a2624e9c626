//! What differs by client. Rules are judged on Claude Code's payloads, so another client's event is
//! turned into those, and the answer back into what that client understands.

mod codex;
mod copilot;
mod patch;

use anyhow::{Error, Result};
use serde_json::{Map, Value, json};

use super::hook::Enforcer;
use crate::base::path;
use crate::places::Places;
use crate::protocol::payload::{Client, Payload};
use crate::protocol::{Answer, Decision, Event, EventKind, tool};

const NOT_REWRITTEN: &str = "A rule would have changed this call, but it runs as you wrote it.";
const REWRITE_IT_YOURSELF: &str = "A rule changes this call, which cannot be done for you here. \
    Make it again with these changes:";

/// What the rules say to one event of the client.
pub struct Response {
    pub kind: EventKind,
    pub answer: Answer,
}

/// `None` if the event is no business of rules.
pub fn response_to(
    client: Client,
    payload: Payload,
    text: &str,
    enforcer: &mut Enforcer,
) -> Result<Option<Response>> {
    let respond_as = match client {
        Client::Codex => codex::respond,
        Client::Copilot => copilot::respond,
        Client::ClaudeCode => {
            let event = event_of(payload, enforcer.places)?;
            return Ok(event.map(|event| Response {
                kind: event.kind,
                answer: enforcer.answer(event, text),
            }));
        }
    };

    let sent: Value = serde_json::from_str(text)?;
    // Copilot CLI's SubagentStart has no name of the event.
    let Some(kind) = sent["hook_event_name"].as_str().and_then(EventKind::named) else {
        return Ok(None);
    };
    let answer = respond_as(kind, sent, enforcer)?;
    Ok(answer.map(|answer| Response { kind, answer }))
}

/// What the hook prints for an answer.
pub fn stdout_for(client: Client, mut answer: Answer, kind: EventKind) -> String {
    let mut stdout = String::new();
    if client == Client::Copilot {
        let notices = std::mem::take(&mut answer.notices);
        stdout.extend(notices.iter().map(|text| copilot::notice_line(text)));
    }
    stdout + &answer.to_output(kind).stdout
}

fn event_of(payload: Payload, places: &Places) -> Result<Option<Event>> {
    let home = places.home.to_string_lossy();
    payload.into_event(&home).map_err(Error::msg)
}

/// On Windows, both clients run their commands in PowerShell, and still call the tool Bash.
fn name_real_shell(payload: &mut Value) {
    let is_on_windows = payload["cwd"].as_str().is_some_and(path::has_drive);
    if is_on_windows && payload["tool_name"] == tool::BASH {
        payload["tool_name"] = json!(tool::POWERSHELL);
    }
}

/// Puts a command's end into a PostToolUse as Claude Code would tell it.
fn put_command_result(payload: &mut Value, output: &str, exit_code: Option<i64>) {
    match exit_code {
        Some(0) => payload["tool_response"] = json!({ "stdout": output, "stderr": "" }),
        Some(code) => {
            payload["hook_event_name"] = json!("PostToolUseFailure");
            payload["error"] = json!(format!("Exit code {code}\n{output}"));
            if let Some(fields) = payload.as_object_mut() {
                fields.remove("tool_response");
            }
        }
        // Like a command in the background, it has neither passed nor failed.
        None => {
            payload["tool_response"] =
                json!({ "stdout": output, "stderr": "", "backgroundTaskId": "unfinished" });
        }
    }
}

/// Whether the client can be given a new input for a call.
#[derive(Clone, Copy, PartialEq)]
enum NewInput {
    Taken,
    Refused,
}

/// One answer to all the payloads that an event stands for. `amend` sees each one's event.
fn answer_all(
    payloads: &[Value],
    new_input: NewInput,
    amend: fn(&mut Event),
    enforcer: &mut Enforcer,
) -> Result<Answer> {
    let mut all = Answer::default();
    for payload in payloads {
        let text = payload.to_string();
        let Some(mut event) = event_of(Payload::parse(&text)?, enforcer.places)? else {
            continue;
        };
        amend(&mut event);

        let mut answer = enforcer.answer(event, &text);
        if new_input == NewInput::Refused {
            leave_rewrite_to_model(&mut answer, payload);
        }
        all.merge(answer);
    }
    Ok(all)
}

/// Neither client can end the turn before a call, takes context on a stop, or takes a new result.
fn block_in_place_of_lacking_replies(answer: &mut Answer, kind: EventKind) {
    if matches!(kind, EventKind::PreToolUse | EventKind::PermissionRequest)
        && let Some(reason) = answer.stop.take()
    {
        block(answer, &reason);
    }
    if kind.is_stop() && !answer.context.is_empty() {
        let context = std::mem::take(&mut answer.context);
        block(answer, &context.join("\n"));
    }
    // In both, the reason of a block takes the place of the call's result.
    if let Some(output) = answer.output.take() {
        block(answer, &format!("A rule changed the result to: {output}"));
    }
}

fn block(answer: &mut Answer, reason: &str) {
    answer.withhold_approval();
    answer.decision = Decision::Block;
    answer.reason = format!("{}\n{reason}", answer.reason).trim().into();
}

/// Turns a rewrite into a block that names the change, so that the original does not just run.
fn leave_rewrite_to_model(answer: &mut Answer, payload: &Value) {
    let Some(input) = answer.input.take() else {
        return;
    };
    answer.withhold_approval();
    let changes = possible_changes(&input, payload);
    if answer.decision == Decision::Block {
        return;
    }
    if changes.is_empty() {
        // The rule's own message would have the model believe in the change.
        if !answer.context.is_empty() {
            answer.context.push(NOT_REWRITTEN.into());
        }
        return;
    }

    let mut lines = std::mem::take(&mut answer.context);
    let file = payload["tool_input"]["file_path"].as_str();
    let place = file.map(|file| format!(" in {file}")).unwrap_or_default();
    lines.push(format!("{REWRITE_IT_YOURSELF} {}{place}", json!(changes)));
    block(answer, &lines.join("\n"));
}

/// The fields of the new input that the model could change itself. It cannot add one of Claude
/// Code's, such as a timeout, to a tool of another client, so a block would never end.
fn possible_changes(input: &Value, payload: &Value) -> Map<String, Value> {
    let name = payload["tool_name"].as_str().unwrap_or_default();
    let mut changes = input.as_object().cloned().unwrap_or_default();
    changes.retain(|field, value| match payload["tool_input"].get(field) {
        Some(sent) => sent != value,
        None => name.starts_with(tool::MCP_PREFIX),
    });
    changes
}
