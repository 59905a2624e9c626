//! What a hook is asked about, whether it came from stdin or from a transcript.

use std::sync::Arc;

use super::{Background, Call, EventContext, EventKind, prompt};

/// One occasion on which Claude Code runs hooks.
#[derive(Clone)]
pub struct Event {
    pub kind: EventKind,
    pub context: Arc<EventContext>,
    pub body: Body,
}

/// The fields that belong to one kind of event.
#[derive(Clone)]
pub enum Body {
    Call(Arc<Call>),
    /// The calls of one message, once all have ended.
    Batch(Box<[Arc<Call>]>),
    /// The whole text that hooks get, with whatever an editor has added.
    Prompt(Box<str>),
    Stop {
        /// A Stop hook has already kept this turn going.
        active: bool,
        /// The model's last message.
        reply: Box<str>,
        background: Box<Background>,
    },
    /// What the event's matcher is tested on.
    Source(Box<str>),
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
        match &self.body {
            Body::Call(call) => Some(call),
            _ => None,
        }
    }

    /// What a person typed, if this is their prompt.
    pub fn person_prompt(&self) -> Option<&str> {
        match &self.body {
            Body::Prompt(text) => prompt::typed_part(text),
            _ => None,
        }
    }

    /// What a matcher is tested on; `None` where Claude Code ignores matchers.
    pub fn subject(&self) -> Option<&str> {
        match &self.body {
            Body::Call(call) => Some(&call.tool),
            Body::Source(source) if !self.kind.ignores_matcher() => Some(source),
            Body::Stop { .. } if self.kind == EventKind::SubagentStop => Some(self.agent_name()),
            _ => None,
        }
    }

    /// How the session starts, if this is a SessionStart.
    pub fn start_source(&self) -> Option<&str> {
        match self.kind {
            EventKind::SessionStart => self.subject(),
            _ => None,
        }
    }

    /// The subagent's id; empty for the main agent.
    pub fn agent_id(&self) -> &str {
        self.context.agent.as_ref().map_or("", |agent| &agent.id)
    }

    /// The subagent's type, or `main`.
    pub fn agent_name(&self) -> &str {
        let agent = self.context.agent.as_ref();
        agent.map_or("main", |agent| &agent.kind)
    }

    /// The ids of the background tasks that the main agent may wait for at its Stop. A SubagentStop
    /// lists the whole session's too, but a subagent does not wait for any.
    pub fn awaited_tasks(&self) -> impl Iterator<Item = &str> {
        let tasks = match &self.body {
            Body::Stop { background, .. } if self.kind == EventKind::Stop => &background.tasks[..],
            _ => &[],
        };
        let awaited = tasks.iter().filter(|task| task.is_awaited());
        awaited.map(|task| task.id.as_str())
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
