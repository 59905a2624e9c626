//! The event that a payload on stdin stands for.

use std::sync::Arc;

use serde::Deserialize;
use serde_json::value::RawValue;

use crate::protocol::tool::current_name;
use crate::protocol::{
    Agent, Body, Call, CallStatus, Event, EventContext, EventKind, FetchResponse,
};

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
    /// Each call gets the event's context, and a call of a batch is `Pending` unless its result
    /// looks invalid: the payload does not say more.
    pub fn into_event(self, home: &str) -> Result<Option<Event>, String> {
        if self.hook_event_name.is_empty() {
            return Err("the payload has no `hook_event_name`".into());
        }
        let Some(kind) = EventKind::named(&self.hook_event_name) else {
            return Ok(None);
        };

        let context = Arc::new(self.context(home));
        let body = self.into_body(kind, &context);
        Ok(Some(Event {
            kind,
            context,
            body,
        }))
    }

    fn context(&self, home: &str) -> EventContext {
        let agent = self.agent_id.clone().map(|id| Agent {
            id,
            kind: self.agent_type.clone().unwrap_or_default(),
            ..Agent::default()
        });
        EventContext {
            session_id: self.session_id.as_deref().unwrap_or_default().into(),
            transcript_path: self.transcript_path.as_deref().unwrap_or_default().into(),
            home: home.into(),
            cwd: self.cwd.as_deref().unwrap_or_default().into(),
            prompt_id: self.prompt_id.as_deref().map(Arc::from),
            mode: self.permission_mode.as_deref().map(Arc::from),
            agent: agent.map(Arc::new),
        }
    }

    fn into_body(self, kind: EventKind, context: &Arc<EventContext>) -> Body {
        match kind {
            EventKind::PostToolBatch => {
                let listed = self.tool_calls.into_iter().flatten().enumerate();
                let calls = listed.map(|(index, call)| call.into_call(index, kind, context));
                Body::Batch(calls.collect())
            }
            EventKind::UserPromptSubmit => Body::Prompt(self.prompt.unwrap_or_default().into()),
            EventKind::Stop | EventKind::SubagentStop => Body::Stop {
                active: self.stop_hook_active.unwrap_or(false),
                reply: self.last_assistant_message.unwrap_or_default().into(),
                waiting: self.background_tasks.is_some_and(|tasks| !tasks.is_empty()),
            },
            EventKind::SubagentStart => Body::Source(self.agent_type.unwrap_or_default().into()),
            _ if kind.has_tool() => Body::Call(self.into_call(0, kind, context)),
            _ => {
                let source = self.source.or(self.reason).or(self.trigger);
                let source = source.or(self.notification_type);
                Body::Source(source.unwrap_or_default().into())
            }
        }
    }

    fn into_call(self, index: usize, kind: EventKind, context: &Arc<EventContext>) -> Arc<Call> {
        let response = self.tool_response.or(self.error);
        let looks_invalid = response.is_some_and(|raw| raw.get().starts_with("\"<tool_use_error>"));
        let status = match kind {
            EventKind::PostToolUse => CallStatus::Ok,
            EventKind::PostToolUseFailure => CallStatus::Failed,
            _ if looks_invalid => CallStatus::Invalid,
            _ => CallStatus::Pending,
        };

        Arc::new(Call {
            index,
            id: self.tool_use_id.unwrap_or_default(),
            tool: current_name(&self.tool_name.unwrap_or_default()).into(),
            raw_input: self.tool_input.unwrap_or(RawValue::NULL).to_owned(),
            status,
            context: context.clone(),
            fetch_response: response.map(parse_on_demand),
        })
    }
}

fn parse_on_demand(response: &RawValue) -> FetchResponse {
    let response = response.to_owned();
    Box::new(move |_| serde_json::from_str(response.get()).unwrap_or_default())
}
