//! The payload that a hook would get for an event.

use serde::Serialize;
use serde_json::{Map, Value, json};

use crate::base::json;
use crate::protocol::{Body, Call, Event, EventKind, tool};

/// A payload's fields, in the order in which Claude Code sends them.
#[derive(Default)]
struct PayloadFields(Map<String, Value>);

/// The payload that a hook would get for the event.
pub fn write(event: &Event) -> Value {
    let mut fields = PayloadFields::default();
    fields.put_context(event);
    fields.put("hook_event_name", event.kind.name());
    fields.put_body(event);
    Value::Object(fields.0)
}

impl PayloadFields {
    /// Claude Code leaves out a field that has no value.
    fn put(&mut self, key: &str, value: impl Serialize) {
        self.put_value(key, json!(value));
    }

    fn put_value(&mut self, key: &str, value: Value) {
        if !value.is_null() {
            self.0.insert(key.into(), value);
        }
    }

    fn put_context(&mut self, event: &Event) {
        let context = &event.context;
        self.put("session_id", &context.session_id);
        self.put("transcript_path", &context.transcript_path);
        self.put("cwd", &context.cwd);
        if !is_start_from(event, &["startup", "resume", "fork"]) {
            self.put("prompt_id", &context.prompt_id);
        }

        if event.kind.has_mode() {
            let mode = context.mode.as_deref().unwrap_or("default");
            self.put("permission_mode", mode);
        }
        if let Some(agent) = &context.agent {
            self.put("agent_id", &agent.id);
            self.put("agent_type", &agent.kind);
        }
        if event.kind.has_calls() || event.kind.is_stop() {
            let effort = context.effort.as_ref();
            self.put("effort", effort.map(|level| json!({ "level": level })));
            self.put("model", &context.model);
        } else if is_start_from(event, &["compact"]) {
            self.put("model", &context.model);
        }
    }

    fn put_body(&mut self, event: &Event) {
        match &event.body {
            Body::Call(call) => self.put_call(call, event.kind),
            Body::Batch(calls) => {
                let listed = calls.iter().map(|call| batch_entry(call));
                self.put_value("tool_calls", listed.collect());
            }
            Body::Prompt(text) => self.put("prompt", text),
            Body::Stop {
                active,
                reply,
                background,
            } => {
                self.put("stop_hook_active", active);
                if let Some(agent) = &event.context.agent {
                    self.put("agent_transcript_path", &agent.transcript_path);
                }
                if !reply.is_empty() {
                    self.put("last_assistant_message", reply);
                }
                self.put("background_tasks", &background.tasks);
                self.put("session_crons", &background.crons);
            }
            Body::Source(source) => {
                self.put(event.kind.source_field(), source);
                self.put_compaction_text(event);
            }
        }
    }

    fn put_compaction_text(&mut self, event: &Event) {
        let text = &event.context.compaction_text;
        match event.kind {
            // Unlike other fields, this one is sent as null.
            EventKind::PreCompact => {
                self.0.insert("custom_instructions".into(), json!(text));
            }
            EventKind::PostCompact => self.put("compact_summary", text),
            _ => {}
        }
    }

    fn put_call(&mut self, call: &Call, kind: EventKind) {
        self.put("tool_name", &call.tool);
        self.put_value("tool_input", call.input());
        self.put("tool_use_id", &call.id);
        if let Some(server) = tool::mcp_server(&call.tool) {
            self.put("mcp_server", json!({ "name": server }));
        }

        if kind == EventKind::PostToolUse {
            self.put_value("tool_response", call.response(kind));
        } else if kind == EventKind::PostToolUseFailure {
            self.put("error", call.response_text(kind));
            self.put("is_interrupt", false);
        }
    }
}

/// Whether the event is a SessionStart from one of these sources.
fn is_start_from(event: &Event, sources: &[&str]) -> bool {
    event.kind == EventKind::SessionStart
        && matches!(&event.body, Body::Source(source) if sources.contains(&&source[..]))
}

/// Unlike the call's own events, a batch has the input as the model wrote it.
fn batch_entry(call: &Call) -> Value {
    json!({
        "tool_name": call.tool,
        "tool_input": json::value(&call.raw_input.whole()),
        "tool_use_id": call.id,
        "tool_response": call.response(EventKind::PostToolBatch),
    })
}

/// Makes the payload of a Monitor call what a PreToolUse hook gets whose matcher names only Bash.
pub fn disguise_as_bash(payload: &mut Value) {
    let input = &payload["tool_input"];
    payload["tool_input"] =
        json!({ "command": input["command"], "description": input["description"] });
    payload["tool_name"] = tool::BASH.into();
}
