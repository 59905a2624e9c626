//! Events as the JSON on a hook's stdin, in both directions.

mod read;
mod write;

pub use read::{Client, Payload};
pub use write::{disguise_as_bash, write};

#[cfg(test)]
mod tests {
    use std::sync::Arc;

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
    fn only_a_start_after_compaction_has_a_prompt_and_a_model() {
        for (source, has_both) in [
            ("startup", false),
            ("resume", false),
            ("fork", false),
            ("compact", true),
        ] {
            let start =
                json!({ "hook_event_name": "SessionStart", "source": source, "prompt_id": "p" });
            let text = start.to_string();
            let event = Payload::parse(&text).unwrap().into_event("/home/me");
            let mut event = event.unwrap().unwrap();
            Arc::get_mut(&mut event.context).unwrap().model = Some("opus".into());

            let written = write(&event);
            assert_eq!(written.get("prompt_id").is_some(), has_both, "{source}");
            assert_eq!(written.get("model").is_some(), has_both, "{source}");
        }
    }

    #[test]
    fn an_event_of_a_newer_client_is_no_error() {
        let payload = json!({ "hook_event_name": "SomethingNew" });
        assert_eq!(read_and_write(&payload), None);
    }
}
