//! The event that a payload on stdin stands for.

use std::sync::Arc;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;
use serde_json::value::RawValue;

use crate::protocol::tool::current_name;
use crate::protocol::{
    Agent, Background, Body, Call, CallStatus, Event, EventContext, EventKind, FetchResponse,
};

/// The program that sent a payload.
#[derive(Clone, Copy, PartialEq)]
pub enum Client {
    ClaudeCode,
    Codex,
    Copilot,
}

/// A payload as it arrives.
pub struct Payload<'a> {
    fields: Fields<'a>,
    /// What a matcher tests has another name on nearly every event, so it is looked up in here.
    text: &'a str,
}

/// The fields whose names are fixed. A batch lists its calls in the same shape.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Fields<'a> {
    hook_event_name: String,
    session_id: Option<String>,
    transcript_path: Option<String>,
    cwd: Option<String>,
    timestamp: Option<IgnoredAny>,
    turn_id: Option<IgnoredAny>,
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
    tool_calls: Option<Vec<Fields<'a>>>,

    prompt: Option<String>,
    stop_hook_active: Option<bool>,
    last_assistant_message: Option<String>,
    #[serde(borrow)]
    background_tasks: Option<Vec<&'a RawValue>>,
}

impl<'a> Payload<'a> {
    pub fn parse(text: &'a str) -> serde_json::Result<Self> {
        let fields = serde_json::from_str(text)?;
        Ok(Self { fields, text })
    }

    pub fn cwd(&self) -> Option<&str> {
        self.fields.cwd.as_deref()
    }

    pub fn session_id(&self) -> &str {
        self.fields.session_id.as_deref().unwrap_or_default()
    }

    /// Each client names its transcript in its own way. Where there is none, Copilot CLI is known by
    /// its time stamp, and Codex by its id of the turn.
    pub fn client(&self) -> Client {
        let fields = &self.fields;
        let path = fields.transcript_path.as_deref();
        let name = path.and_then(|path| path.rsplit(['/', '\\']).next());
        match name {
            None | Some("events.jsonl") if fields.timestamp.is_some() => Client::Copilot,
            None if fields.turn_id.is_some() => Client::Codex,
            Some(name) if name.starts_with("rollout-") => Client::Codex,
            _ => Client::ClaudeCode,
        }
    }

    /// The event, unless it is of a kind that a newer client added, or no business of rules.
    ///
    /// Each call gets the event's context, and a call of a batch is `Pending` unless its result
    /// looks invalid: the payload does not say more.
    pub fn into_event(self, home: &str) -> Result<Option<Event>, String> {
        let Self { fields, text } = self;
        if fields.hook_event_name.is_empty() {
            return Err("the payload has no `hook_event_name`".into());
        }
        let Some(kind) = EventKind::named(&fields.hook_event_name) else {
            return Ok(None);
        };

        // The helper that writes a compaction's summary stops like a subagent with no type. To
        // keep it working would spoil the summary, and no transcript records it.
        if kind == EventKind::SubagentStop && fields.agent_type.as_deref() == Some("") {
            return Ok(None);
        }

        let context = Arc::new(fields.context(home));
        let body = fields.into_body(kind, &context, text);
        Ok(Some(Event {
            kind,
            context,
            body,
        }))
    }
}

impl Fields<'_> {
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
            ..EventContext::default()
        }
    }

    fn into_body(self, kind: EventKind, context: &Arc<EventContext>, text: &str) -> Body {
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
                background: Box::new(background(self.background_tasks.unwrap_or_default())),
            },
            _ if kind.has_tool() => Body::Call(self.into_call(0, kind, context)),
            _ => {
                let fields: Value = serde_json::from_str(text).unwrap_or_default();
                let source = fields[kind.source_field()].as_str().unwrap_or_default();
                Body::Source(kind.matched_part(source).into())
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
            raw_input: self.tool_input.unwrap_or(RawValue::NULL).to_owned().into(),
            status,
            context: context.clone(),
            fetch_response: response.map(parse_on_demand),
        })
    }
}

fn parse_on_demand(response: &RawValue) -> FetchResponse {
    let response = response.to_owned();
    Box::new(move |_, _| serde_json::from_str(response.get()).unwrap_or_default())
}

/// Rules read few of a task's fields, and a task of an odd shape must not cost the event.
fn background(tasks: Vec<&RawValue>) -> Background {
    let tasks = tasks
        .into_iter()
        .map(|task| serde_json::from_str(task.get()));
    Background {
        tasks: tasks.map(Result::unwrap_or_default).collect(),
        ..Background::default()
    }
}
