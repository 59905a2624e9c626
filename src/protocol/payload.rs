//! Events as the JSON on a hook's stdin, in both directions.

use std::sync::Arc;

use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Map, Value, json};

use super::{Agent, Body, Call, CallStatus, Event, EventContext, EventKind};
use crate::base::json;

/// The payload that a hook would get for the event.
pub fn write(event: &Event) -> Value {
    let (context, kind) = (&event.context, event.kind);
    let mut payload = Map::new();
    let mut put = |key: &str, value: Value| {
        drop((!value.is_null()).then(|| payload.insert(key.into(), value)))
    };
    put("session_id", json!(context.session_id));
    put("transcript_path", json!(context.transcript_path));
    put("cwd", json!(context.cwd));
    put("prompt_id", json!(context.prompt_id));
    if !matches!(event.body, Body::Source(_)) {
        put(
            "permission_mode",
            json!(context.mode.as_deref().unwrap_or("default")),
        );
    }
    if let Some(agent) = &context.agent {
        put("agent_id", json!(agent.id));
        put("agent_type", json!(agent.kind));
    }
    put("hook_event_name", json!(kind.name()));
    match &event.body {
        Body::Call(call) => {
            put("tool_name", json!(call.tool));
            put("tool_input", call.input());
            put("tool_use_id", json!(call.id));
            if kind == EventKind::PostToolUse {
                put("tool_response", call.response(kind));
            } else if kind == EventKind::PostToolUseFailure {
                put("error", json!(call.response_text(kind)));
                put("is_interrupt", json!(false));
            }
        }
        Body::Batch(calls) => {
            let listed = calls.iter().map(|call| {
                json!({
                    "tool_name": call.tool,
                    "tool_input": json::value(&call.raw_input),
                    "tool_use_id": call.id,
                    "tool_response": call.response(kind),
                })
            });
            put("tool_calls", listed.collect());
        }
        Body::Prompt(text) => put("prompt", json!(text)),
        Body::Stop {
            active,
            reply,
            waiting,
        } => {
            put("stop_hook_active", json!(active));
            put(
                "agent_transcript_path",
                json!(context.agent.as_ref().map(|agent| &agent.transcript_path)),
            );
            put("last_assistant_message", json!(reply));
            put(
                "background_tasks",
                if *waiting {
                    json!([{ "status": "running" }])
                } else {
                    json!([])
                },
            );
            put("session_crons", json!([]));
        }
        Body::Source(source) => put(kind.source_field(), json!(source)),
    }
    Value::Object(payload)
}

/// A payload as it arrives. A batch lists its calls in the same shape.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Payload<'a> {
    hook_event_name: String,
    pub session_id: Option<String>,
    transcript_path: Option<String>,
    pub cwd: Option<String>,
    prompt_id: Option<String>,
    permission_mode: Option<String>,
    agent_id: Option<String>,
    agent_type: Option<String>,
    tool_name: Option<String>,
    #[serde(borrow)]
    tool_input: Option<&'a RawValue>,
    tool_use_id: Option<String>,
    #[serde(borrow)]
    tool_response: Option<&'a RawValue>,
    #[serde(borrow)]
    error: Option<&'a RawValue>,
    #[serde(borrow)]
    tool_calls: Option<Vec<Payload<'a>>>,
    prompt: Option<String>,
    stop_hook_active: Option<bool>,
    last_assistant_message: Option<String>,
    #[serde(borrow)]
    background_tasks: Option<Vec<&'a RawValue>>,
    source: Option<String>,
    reason: Option<String>,
    trigger: Option<String>,
    notification_type: Option<String>,
}

impl Payload<'_> {
    /// The event, unless it is of a kind that a newer client added.
    ///
    /// Each call gets the event's context, and a call of a batch is `Pending` unless its result looks invalid:
    /// the payload does not say more.
    pub fn into_event(mut self, home: &str) -> Result<Option<Event>, String> {
        if self.hook_event_name.is_empty() {
            return Err("the payload has no `hook_event_name`".into());
        }
        let Some(kind) = EventKind::named(&self.hook_event_name) else {
            return Ok(None);
        };
        let agent_type = self.agent_type.take().unwrap_or_default();
        let context = Arc::new(EventContext {
            session_id: self.session_id.take().unwrap_or_default().into(),
            transcript_path: self.transcript_path.take().unwrap_or_default().into(),
            home: home.into(),
            cwd: self.cwd.take().unwrap_or_default().into(),
            prompt_id: self.prompt_id.take().map(Arc::from),
            mode: self.permission_mode.take().map(Arc::from),
            agent: self.agent_id.take().map(|id| {
                Arc::new(Agent {
                    id,
                    kind: agent_type.clone(),
                    ..Agent::default()
                })
            }),
        });
        let body = match kind {
            EventKind::PostToolBatch => {
                let calls = self.tool_calls.into_iter().flatten().enumerate();
                Body::Batch(
                    calls
                        .map(|(index, call)| call.into_call(index, kind, &context))
                        .collect(),
                )
            }
            _ if kind.has_tool() => Body::Call(self.into_call(0, kind, &context)),
            EventKind::UserPromptSubmit => Body::Prompt(self.prompt.unwrap_or_default().into()),
            _ if kind.is_stop() => Body::Stop {
                active: self.stop_hook_active.unwrap_or(false),
                reply: self.last_assistant_message.unwrap_or_default().into(),
                waiting: self.background_tasks.is_some_and(|tasks| !tasks.is_empty()),
            },
            EventKind::SubagentStart => Body::Source(agent_type.into()),
            _ => {
                let source = self
                    .source
                    .or(self.reason)
                    .or(self.trigger)
                    .or(self.notification_type);
                Body::Source(source.unwrap_or_default().into())
            }
        };
        Ok(Some(Event {
            kind,
            context,
            body,
        }))
    }

    fn into_call(self, index: usize, kind: EventKind, context: &Arc<EventContext>) -> Arc<Call> {
        let response = self.tool_response.or(self.error).map(RawValue::to_owned);
        let status = match kind {
            EventKind::PostToolUse => CallStatus::Ok,
            EventKind::PostToolUseFailure => CallStatus::Failed,
            _ if response
                .as_ref()
                .is_some_and(|raw| raw.get().starts_with("\"<tool_use_error>")) =>
            {
                CallStatus::Invalid
            }
            _ => CallStatus::Pending,
        };
        Arc::new(Call {
            index,
            id: self.tool_use_id.unwrap_or_default(),
            tool: super::tool::current_name(&self.tool_name.unwrap_or_default()).into(),
            raw_input: self.tool_input.unwrap_or(RawValue::NULL).to_owned(),
            status,
            context: context.clone(),
            fetch_response: response.map(|raw| {
                Box::new(move |_| serde_json::from_str(raw.get()).unwrap_or_default()) as _
            }),
        })
    }
}
