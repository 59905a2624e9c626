//! Makes the events that Claude Code would send for what a test describes.

use std::sync::Arc;

use serde_json::Value;

use super::short_event::{ShortCall, ShortEvent};
use crate::base::path;
use crate::protocol::EventKind::{
    self, PostToolBatch, PostToolUse, PostToolUseFailure, PreToolUse, Stop, SubagentStart,
    SubagentStop, UserPromptSubmit,
};
use crate::protocol::{
    Agent, Background, BackgroundTask, Body, Call, CallStatus, Event, EventContext,
};

/// The type of a subagent where a test names none.
const USUAL_SUBAGENT: &str = "general-purpose";
/// What a test calls the agent that is no subagent.
const MAIN_AGENT: &str = "main";

/// Where the worktree of a test is, from the project root.
const WORKTREE: &str = ".claude/worktrees/test";

/// An event that a test stands for.
pub struct TestEvent {
    pub event: Event,
    /// The git branch that it happens on.
    pub branch: Option<Arc<str>>,
    /// The absolute paths and the texts of the files that are there before its call.
    pub existing: Vec<(String, String)>,
}

/// The events of the steps in `history`, and then `own` as an event of the given kind.
pub fn events(
    own: &ShortEvent,
    kind: EventKind,
    history: &[ShortEvent],
    root: &str,
    home: &str,
) -> Vec<TestEvent> {
    let mut agent = own.agent.as_deref();
    if agent.is_none() && matches!(kind, SubagentStart | SubagentStop) {
        agent = Some(USUAL_SUBAGENT);
    }
    let mut session = TestSession {
        root,
        home,
        agent,
        calls: 0,
        turns: 0,
        events: Vec::new(),
    };

    // A test's own `prompt` is that of its turn. The history is part of that turn, unless it has
    // prompts too.
    let opens_turn = own.prompt.is_some() && kind != UserPromptSubmit;
    let history_has_turns = history.iter().any(|step| step.prompt.is_some());
    if opens_turn && !history_has_turns {
        session.add_event(own, UserPromptSubmit);
    }
    for step in history {
        session.add_step(step);
    }
    if opens_turn && history_has_turns {
        session.add_event(own, UserPromptSubmit);
    }

    session.add_event_under_test(own, kind);
    session.events
}

/// The made-up session of one test, as far as it has got.
struct TestSession<'a> {
    root: &'a str,
    home: &'a str,
    /// The agent of the event under test, which is also that of its history.
    agent: Option<&'a str>,
    calls: usize,
    turns: usize,
    events: Vec<TestEvent>,
}

impl TestSession<'_> {
    /// Adds a step of the history. One step can have a prompt, a call and a closing event.
    fn add_step(&mut self, step: &ShortEvent) {
        if step.prompt.is_some() {
            self.add_event(step, UserPromptSubmit);
        }
        if let Some(call) = &step.call {
            self.add_call(step, call, PostToolBatch);
        }

        let closing = match step.event {
            Some(kind) => kind,
            None if step.reply.is_some() => Stop,
            None => return,
        };
        // The events of a prompt and of a call have been added above.
        if !closing.has_calls() && closing != UserPromptSubmit {
            self.add_event(step, closing);
        }
    }

    fn add_event_under_test(&mut self, own: &ShortEvent, kind: EventKind) {
        match &own.call {
            Some(call) if kind.has_calls() => self.add_call(own, call, kind),
            // On an event without a call, such as Stop, the test's call is the last thing before.
            Some(call) => {
                self.add_call(own, call, PostToolBatch);
                self.add_event(own, kind);
            }
            None => self.add_event(own, kind),
        }
    }

    /// Adds an event that carries no call.
    fn add_event(&mut self, short: &ShortEvent, kind: EventKind) {
        if kind == UserPromptSubmit {
            self.turns += 1;
        }

        let body = match kind {
            UserPromptSubmit => Body::Prompt(short.prompt.as_deref().unwrap_or_default().into()),
            Stop | SubagentStop => Body::Stop {
                active: short.stop_hook_active,
                reply: short.reply.as_deref().unwrap_or_default().into(),
                background: Box::new(self.background(short)),
            },
            _ => {
                // The source of an event about a subagent is the subagent's type.
                let usual = kind.sources().first().copied();
                let source = short.source.as_deref().or(usual);
                let source = source.or(self.subagent(short, kind));
                Body::Source(source.unwrap_or_default().into())
            }
        };
        self.push(short, kind, body);
    }

    fn background(&self, short: &ShortEvent) -> Background {
        let mut background = Background::default();
        if short.waiting {
            background.tasks.push(Arc::new(BackgroundTask {
                id: format!("task-{}", self.turns),
                kind: "subagent".into(),
                status: BackgroundTask::RUNNING.into(),
                ..BackgroundTask::default()
            }));
        }
        background
    }

    /// Adds the events of a call, up to and with the `last` one.
    fn add_call(&mut self, short: &ShortEvent, call: &ShortCall, last: EventKind) {
        let call = self.next_call(short, call, last);
        if !last.is_after_call() {
            self.push(short, last, Body::Call(call));
            return;
        }

        // An invalid call never runs, so only its batch tells of it.
        let is_invalid = call.status == CallStatus::Invalid;
        if !is_invalid {
            let result = match call.status {
                CallStatus::Ok => PostToolUse,
                _ => PostToolUseFailure,
            };
            self.push(short, PreToolUse, Body::Call(call.clone()));
            self.push(short, result, Body::Call(call.clone()));
        }
        if is_invalid || last == PostToolBatch {
            self.push(short, PostToolBatch, Body::Batch([call].into()));
        }
    }

    fn next_call(&mut self, short: &ShortEvent, call: &ShortCall, last: EventKind) -> Arc<Call> {
        let index = self.calls;
        self.calls += 1;

        // A test on PostToolUseFailure need not say that its call failed.
        let status = match last {
            PostToolUseFailure => CallStatus::Failed,
            _ => call.status,
        };
        let output = Value::from(short.output.as_deref().unwrap_or_default());
        Arc::new(Call {
            index,
            id: format!("toolu_test_{index}"),
            tool: call.tool.as_str().into(),
            raw_input: serde_json::value::to_raw_value(&call.input)
                .unwrap_or_default()
                .into(),
            status,
            context: self.context(short, last),
            fetch_response: Some(Box::new(move |_, _| output.clone())),
        })
    }

    fn push(&mut self, short: &ShortEvent, kind: EventKind, body: Body) {
        let event = Event {
            kind,
            context: self.context(short, kind),
            body,
        };
        let branch = short.branch.as_deref().map(Arc::from);
        let checkout = path::resolve(self.root, if short.worktree { WORKTREE } else { "." });
        let mut existing = short.existing.clone();
        for (file, _) in &mut existing {
            *file = path::resolve(&checkout, &path::expand_home(file, self.home));
        }
        self.events.push(TestEvent {
            event,
            branch,
            existing,
        });
    }

    fn context(&self, short: &ShortEvent, kind: EventKind) -> Arc<EventContext> {
        let cwd = path::expand_home(short.cwd.as_deref().unwrap_or("."), self.home);
        let checkout = path::resolve(self.root, if short.worktree { WORKTREE } else { "." });
        // A test has one subagent of each type, so the type serves as its id.
        let agent = self.subagent(short, kind).map(|agent_type| Agent {
            id: agent_type.into(),
            kind: agent_type.into(),
            ..Agent::default()
        });
        Arc::new(EventContext {
            session_id: "test".into(),
            home: self.home.into(),
            cwd: path::resolve(&checkout, &cwd).into(),
            prompt_id: Some(format!("turn-{}", self.turns).into()),
            mode: Some(short.mode.as_deref().unwrap_or("default").into()),
            agent: agent.map(Arc::new),
            ..EventContext::default()
        })
    }

    /// The type of the subagent that an event belongs to; `None` for the main agent.
    fn subagent<'s>(&'s self, short: &'s ShortEvent, kind: EventKind) -> Option<&'s str> {
        // A person's prompt always goes to the main agent.
        if kind == UserPromptSubmit {
            return None;
        }
        let agent = short.agent.as_deref().or(self.agent);
        agent.filter(|agent| *agent != MAIN_AGENT)
    }
}
