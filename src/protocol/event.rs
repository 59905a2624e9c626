//! What a hook is asked about, whether it came from stdin or from a transcript.

use std::sync::Arc;

use serde_json::Value;
use serde_json::value::RawValue;

use super::{EventKind, ToolKind};
use crate::base::{json, path};

/// One occasion on which Claude Code runs hooks.
#[derive(Clone)]
pub struct Event {
    pub kind: EventKind,
    pub context: Arc<EventContext>,
    pub body: Body,
}

/// Where and for whom an event happens. Neighbouring events share one.
#[derive(Clone, Debug, Default)]
pub struct EventContext {
    pub session_id: Arc<str>,
    pub transcript_path: Arc<str>,
    pub home: Arc<str>,
    pub cwd: Arc<str>,
    pub prompt_id: Option<Arc<str>>,
    pub mode: Option<Arc<str>>,
    pub agent: Option<Arc<Agent>>,
}

/// A subagent.
#[derive(Clone, Debug, Default)]
pub struct Agent {
    pub id: String,
    pub kind: String,
    pub transcript_path: String,
}

/// The fields that belong to one kind of event.
#[derive(Clone)]
pub enum Body {
    Call(Arc<Call>),
    Batch(Box<[Arc<Call>]>),
    Prompt(Box<str>),
    Stop {
        /// A Stop hook has already kept this turn going.
        active: bool,
        reply: Box<str>,
        /// Background work is still running.
        waiting: bool,
    },
    /// What the event's matcher is tested on.
    Source(Box<str>),
}

/// How a call ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CallStatus {
    Ok,
    Failed,
    Denied,
    Invalid,
    Pending,
}

impl CallStatus {
    pub fn name(self) -> &'static str {
        match self {
            Self::Ok => "ok",
            Self::Failed => "failed",
            Self::Denied => "denied",
            Self::Invalid => "invalid",
            Self::Pending => "pending",
        }
    }
}

/// One use of a tool.
pub struct Call {
    /// Its place among the calls of its session, or of its live event.
    pub index: usize,
    pub id: String,
    pub tool: String,
    /// The input as the model wrote it.
    pub raw_input: Box<RawValue>,
    pub status: CallStatus,
    /// The context in which it started: its own `cd` has not happened yet.
    pub context: Arc<EventContext>,
    /// Fetches the result, which can be large and is rarely needed, as an event of the given kind carries it.
    pub fetch_response: Option<Box<dyn Fn(EventKind) -> Value + Send + Sync>>,
}

impl Call {
    pub fn tool_kind(&self) -> ToolKind {
        ToolKind::of(&self.tool)
    }

    /// The input as hooks get it, with `file_path` made absolute.
    pub fn input(&self) -> Value {
        let mut input = json::value(&self.raw_input);
        let EventContext { cwd, home, .. } = &*self.context;
        if let Some(Value::String(file)) = input.get_mut("file_path")
            && !path::has_drive(file)
            && !path::has_drive(cwd)
        {
            *file = path::resolve(cwd, &path::expand_home(file, home));
        }
        input
    }

    /// The result as an event of this kind carries it.
    pub fn response(&self, kind: EventKind) -> Value {
        self.fetch_response
            .as_ref()
            .map(|fetch| fetch(kind))
            .unwrap_or_default()
    }

    /// Whether the result is only a receipt, as it also is for a command that ran out of time.
    pub fn went_to_background(&self) -> bool {
        let response = self.response(EventKind::PostToolUse);
        !response["backgroundTaskId"].is_null()
            || response
                .as_str()
                .is_some_and(|text| is_receipt(text.as_bytes()))
    }

    /// The words in that result.
    pub fn response_text(&self, kind: EventKind) -> String {
        let mut texts = Vec::new();
        let response = self.response(kind);
        collect_text(&response, &mut texts);
        texts.join("\n")
    }
}

fn collect_text<'a>(value: &'a Value, texts: &mut Vec<&'a str>) {
    match value {
        Value::String(text) if !text.is_empty() => texts.push(text),
        Value::Array(items) => items.iter().for_each(|item| collect_text(item, texts)),
        // Transcripts drop a large `originalFile`, so reading it would make replay and live differ.
        Value::Object(fields) => fields
            .iter()
            .filter(|(key, _)| !matches!(key.as_str(), "type" | "originalFile" | "base64" | "data"))
            .for_each(|(_, item)| collect_text(item, texts)),
        _ => {}
    }
}

impl Event {
    /// The calls that the event is about.
    pub fn calls(&self) -> &[Arc<Call>] {
        match &self.body {
            Body::Call(call) => std::slice::from_ref(call),
            Body::Batch(calls) => calls,
            _ => &[],
        }
    }

    /// The one call of a tool event.
    pub fn call(&self) -> Option<&Arc<Call>> {
        if let Body::Call(call) = &self.body {
            Some(call)
        } else {
            None
        }
    }

    /// What a person typed, if this is their prompt.
    pub fn person_prompt(&self) -> Option<&str> {
        match &self.body {
            Body::Prompt(text) if !is_notification(text) => Some(text),
            _ => None,
        }
    }

    /// What a matcher is tested on; `None` where Claude Code ignores matchers.
    pub fn subject(&self) -> Option<&str> {
        match &self.body {
            Body::Call(call) => Some(&call.tool),
            Body::Source(source) => Some(source),
            Body::Stop { .. } if self.kind == EventKind::SubagentStop => Some(self.agent_name()),
            _ => None,
        }
    }

    /// The subagent's id; empty for the main agent.
    pub fn agent_id(&self) -> &str {
        self.context.agent.as_ref().map_or("", |agent| &agent.id)
    }

    /// The subagent's type, or `main`.
    pub fn agent_name(&self) -> &str {
        self.context
            .agent
            .as_ref()
            .map_or("main", |agent| &agent.kind)
    }

    /// The same Stop, as it comes again after a block.
    pub fn repeated(&self) -> Self {
        let mut again = self.clone();
        if let Body::Stop { active, .. } = &mut again.body {
            *active = true;
        }
        again
    }
}

/// Whether a result, as the model sees it, says that the work goes on in the background.
pub fn is_receipt(text: &[u8]) -> bool {
    let openings = [
        "Async agent launched",
        "Command running in background",
        "Command did not complete within",
    ];
    openings
        .iter()
        .any(|opening| text.starts_with(opening.as_bytes()))
}

/// Whether a prompt was sent by Claude Code itself.
pub fn is_notification(prompt: &str) -> bool {
    ["<task-notification>", "<ci-monitor-event>"]
        .iter()
        .any(|tag| prompt.trim_start().starts_with(tag))
}
