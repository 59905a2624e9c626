//! Events as the JSON on a hook's stdin, in both directions.

mod read;
mod write;

pub use read::Payload;
pub use write::{disguise_as_bash, write};

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn read_and_write(payload: &Value) -> Option<Value> {
        let text = payload.to_string();
        let payload = Payload::parse(&text).unwrap();
        Some(write(&payload.into_event("/home/me").unwrap()?))
    }

    #[test]
    fn a_payload_keeps_its_fields_on_the_way_through_an_event() {
        let call = json!({ "tool_name": "Read", "tool_input": {}, "tool_use_id": "1" });
        for (event, fields) in [
            ("PreToolUse", call),
            ("PostToolUse", json!({ "tool_response": { "a": 1 } })),
            ("PostToolUseFailure", json!({ "error": "Exit code 1" })),
            ("UserPromptSubmit", json!({ "prompt": "hello" })),
            ("Stop", json!({ "last_assistant_message": "Done." })),
            (
                "SubagentStop",
                json!({ "agent_id": "a", "agent_type": "b" }),
            ),
            ("SessionEnd", json!({ "reason": "clear" })),
            ("PreCompact", json!({ "trigger": "auto" })),
        ] {
            let mut payload = fields;
            payload["hook_event_name"] = event.into();
            let written = read_and_write(&payload).unwrap();
            for (key, value) in payload.as_object().unwrap() {
                assert_eq!(&written[key], value, "{key} of {event}");
            }
        }
    }

    #[test]
    fn an_event_of_a_newer_client_is_no_error() {
        let payload = json!({ "hook_event_name": "SomethingNew" });
        assert_eq!(read_and_write(&payload), None);
    }
}
