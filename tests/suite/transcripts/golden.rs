//! Transcripts of the real client, beside the payloads that its hooks got.

use dryhook::base::files;
use dryhook::protocol::EventKind;
use serde_json::Value;

use crate::{data_rows, in_repository, scratch};

/// Compared on every event. An event about a tool has its `cwd` compared too.
const FIELDS: [&str; 9] = [
    "tool_name",
    "tool_use_id",
    "agent_type",
    "source",
    "trigger",
    "prompt",
    "stop_hook_active",
    "error",
    "last_assistant_message",
];

/// The events that every client fires.
const OLD_EVENTS: [&str; 4] = ["PreToolUse", "PostToolUse", "UserPromptSubmit", "Stop"];

#[derive(Clone, Copy)]
enum ClientAge {
    Current,
    /// It fires fewer events, with fewer fields, so only the kinds of events are compared.
    Old,
}

impl ClientAge {
    /// The folder of an old client's recording starts with its version.
    fn of(folder: &str) -> Self {
        if folder.starts_with(['1', '2']) {
            Self::Old
        } else {
            Self::Current
        }
    }
}

/// What must be the same in a fired and a rebuilt payload. `None` for one that is not compared.
fn identity(payload: &Value, age: ClientAge) -> Option<String> {
    let kind = EventKind::named(payload["hook_event_name"].as_str()?)?;
    // The helper that compacts a session is an agent without a type, and leaves no transcript.
    if !kind.is_replayed() || payload["agent_type"] == "" {
        return None;
    }

    let mut identity = kind.name().to_owned();
    if let ClientAge::Old = age {
        return OLD_EVENTS.contains(&kind.name()).then_some(identity);
    }
    for field in FIELDS {
        identity += &format!(" {field}={}", payload[field]);
    }
    if kind.has_tool() {
        identity += &format!(" cwd={}", payload["cwd"]);
    }
    Some(identity)
}

/// Sorted, because the hooks of parallel calls and agents run in any order.
fn identities(payloads: &[Value], age: ClientAge) -> Vec<String> {
    let mut all: Vec<_> = payloads
        .iter()
        .filter_map(|payload| identity(payload, age))
        .collect();
    all.sort();
    all
}

#[test]
fn the_rebuilt_events_are_those_that_the_client_fired() {
    let scratch = scratch();
    for folder in files::entries(&in_repository("tests/data/golden")) {
        let name = folder.file_name().unwrap().to_string_lossy();
        let age = ClientAge::of(&name);

        let fired = data_rows(&format!("golden/{name}/payloads.jsonl"));
        let args = format!("payloads {}/projects", crate::as_argument(&folder));
        let rebuilt = scratch.run(&args).exits(0).rows();
        assert_eq!(identities(&rebuilt, age), identities(&fired, age), "{name}");
    }
}
