//! Writes made-up events as a transcript, for a script under test that reads one.

use serde_json::{Value, json};

use super::{Origin, Step};
use crate::protocol::{Body, CallStatus, Event, EventKind};

/// The transcript's text. Each step's origin is set to its line.
pub fn write(steps: &mut [Step]) -> String {
    let mut text = String::new();
    for (number, step) in (1..).zip(steps) {
        let Some(message) = message_of(&step.event) else {
            continue;
        };
        let context = &step.event.context;
        let record = json!({
            "type": message["role"],
            "message": message,
            "uuid": number.to_string(),
            "cwd": context.cwd,
            "sessionId": context.session_id,
        });

        let line = record.to_string();
        step.origin = Origin {
            file: 0,
            line: number,
            start: text.len() as u64,
            len: line.len() as u32,
        };
        text.push_str(&line);
        text.push('\n');
    }
    text
}

/// `None` for an event that leaves no message.
fn message_of(event: &Event) -> Option<Value> {
    let (role, content) = match &event.body {
        Body::Prompt(prompt) => ("user", json!(prompt)),
        Body::Stop { reply, .. } => ("assistant", json!([{ "type": "text", "text": reply }])),
        Body::Call(call) if event.kind == EventKind::PreToolUse => {
            let block = json!({
                "type": "tool_use",
                "id": call.id,
                "name": call.tool,
                "input": call.raw_input.whole(),
            });
            ("assistant", json!([block]))
        }
        Body::Call(call) => {
            let block = json!({
                "tool_use_id": call.id,
                "type": "tool_result",
                "content": call.response(event.kind),
                "is_error": call.status != CallStatus::Ok,
            });
            ("user", json!([block]))
        }
        Body::Batch(_) | Body::Source(_) => return None,
    };
    Some(json!({ "role": role, "content": content }))
}
