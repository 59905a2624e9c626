//! Writes made-up events as a transcript, for a script under test that reads one.

use serde_json::json;

use super::{Origin, Step};
use crate::protocol::{Body, CallStatus, EventKind};

/// The transcript's text. Each step's origin is set to its line.
pub fn write(steps: &mut [Step]) -> String {
    let mut text = String::new();
    for (index, step) in (1..).zip(steps) {
        let event = &step.event;
        let (role, content) = match (&event.body, event.kind) {
            (Body::Prompt(prompt), _) => ("user", json!(prompt)),
            (Body::Stop { reply, .. }, _) => {
                ("assistant", json!([{ "type": "text", "text": reply }]))
            }
            (Body::Call(call), EventKind::PreToolUse) => (
                "assistant",
                json!([{ "type": "tool_use", "id": call.id, "name": call.tool, "input": call.raw_input }]),
            ),
            (Body::Call(call), kind) => {
                let (content, failed) = (call.response(kind), call.status != CallStatus::Ok);
                (
                    "user",
                    json!([{ "tool_use_id": call.id, "type": "tool_result", "content": content, "is_error": failed }]),
                )
            }
            _ => continue,
        };
        let record = json!({
            "type": role,
            "message": { "role": role, "content": content },
            "uuid": index.to_string(),
            "cwd": event.context.cwd,
            "sessionId": event.context.session_id,
        });
        let line = record.to_string();
        step.origin = Origin {
            file: 0,
            line: index,
            start: text.len() as u64,
            len: line.len() as u32,
        };
        text += &(line + "\n");
    }
    text
}
