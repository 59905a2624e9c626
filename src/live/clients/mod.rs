//! What differs by client. Rules are judged on Claude Code's payloads, so another client's event is
//! turned into those, and the answer back into what that client understands.

mod codex;
mod copilot;
mod patch;

use anyhow::{Error, Result};
use serde_json::{Value, json};

use super::respond;
use crate::places::Places;
use crate::protocol::payload::{Client, Payload};
use crate::protocol::{Answer, Event, EventKind};

/// What the rules say to one event of the client.
pub struct Response {
    pub kind: EventKind,
    pub answer: Answer,
    pub troubles: Vec<String>,
}

/// `None` if the event is no business of rules.
pub fn response_to(payload: Payload, text: &str, places: &Places) -> Result<Option<Response>> {
    let respond_as = match payload.client() {
        Client::Codex => codex::respond,
        Client::Copilot => copilot::respond,
        Client::ClaudeCode => {
            let event = event_of(payload, places)?;
            return Ok(event.map(|event| {
                let mut response = Response::empty(event.kind);
                response.add(event, text, places);
                response
            }));
        }
    };

    let sent: Value = serde_json::from_str(text)?;
    // Copilot CLI's SubagentStart has no name of the event.
    match sent["hook_event_name"].as_str().and_then(EventKind::named) {
        Some(kind) => respond_as(kind, sent, places),
        None => Ok(None),
    }
}

fn event_of(payload: Payload, places: &Places) -> Result<Option<Event>> {
    let home = places.home.to_string_lossy();
    payload.into_event(&home).map_err(Error::msg)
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

impl Response {
    fn empty(kind: EventKind) -> Self {
        Self {
            kind,
            answer: Answer::default(),
            troubles: Vec::new(),
        }
    }

    /// One response to all the payloads that an event stands for. `amend` sees each one's event.
    fn to_all(
        kind: EventKind,
        payloads: Vec<Value>,
        amend: fn(&mut Event),
        places: &Places,
    ) -> Result<Self> {
        let mut response = Self::empty(kind);
        for payload in payloads {
            let text = payload.to_string();
            if let Some(mut event) = event_of(Payload::parse(&text)?, places)? {
                amend(&mut event);
                response.add(event, &text, places);
            }
        }
        response.troubles.dedup();
        Ok(response)
    }

    fn add(&mut self, event: Event, text: &str, places: &Places) {
        let (answer, troubles) = respond(event, text, places);
        self.answer.merge(answer);
        self.troubles.extend(troubles);
    }
}
