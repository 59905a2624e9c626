//! A rule's tests: short forms of events, and the events that they stand for.

use std::ops::Range;
use std::sync::Arc;

use serde_json::{Value, json};

use super::node::Node;
use super::{Problem, keys, parse};
use crate::base::path;
use crate::protocol::EventKind::{self, *};
use crate::protocol::tool::current_name;
use crate::protocol::{Agent, Body, Call, CallStatus, Event, EventContext};

/// What a person said of a firing or a pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark {
    Right,
    Wrong,
    Missed,
}

impl Mark {
    pub fn name(self) -> &'static str {
        match self {
            Self::Right => "right",
            Self::Wrong => "wrong",
            Self::Missed => "missed",
        }
    }
}

pub struct Test {
    pub span: Range<usize>,
    pub expects_firing: bool,
    /// The mark that it came from, and the key of the marked event.
    pub mark: Option<(Mark, u64)>,
    name: Option<String>,
    own: Short,
    after: Vec<Short>,
}

/// An event in short form.
#[derive(Clone, Default)]
struct Short {
    event: Option<EventKind>,
    call: Option<(String, Value, CallStatus)>,
    fields: Value,
}

impl Short {
    fn read(node: &Node) -> Result<Self, Problem> {
        for entry in node.entries()? {
            let name = keys::check(entry, &[keys::TEST])?;
            match keys::TEST
                .iter()
                .find(|key| key.name == name)
                .map(|key| key.shape)
            {
                Some(keys::Shape::Text) => drop(entry.node.text()?),
                Some(keys::Shape::Flag) => drop(entry.node.flag()?),
                Some(keys::Shape::Table) => drop(entry.node.entries()?),
                _ => {}
            }
        }
        let fields = node.to_json();
        let mut input = if fields["input"].is_object() {
            fields["input"].clone()
        } else {
            json!({})
        };
        if fields["command"].is_string() {
            input["command"] = fields["command"].clone();
        }
        let tool = fields["tool"]
            .as_str()
            .or(input["command"].is_string().then_some("Bash"));
        if tool.is_none() && fields["input"].is_object() {
            return Err(Problem::new(&node.span, "`input` needs a `tool`"));
        }
        let status = match () {
            _ if fields["invalid"] == true => CallStatus::Invalid,
            _ if fields["failed"] == true => CallStatus::Failed,
            _ => CallStatus::Ok,
        };
        let event = node
            .get("event")
            .map(|entry| parse::event_kind(&entry.node))
            .transpose()?;
        Ok(Self {
            event,
            call: tool.map(|tool| (current_name(tool).into(), input.clone(), status)),
            fields,
        })
    }

    fn text(&self, key: &str) -> Option<&str> {
        self.fields[key].as_str()
    }

    /// The event of the rule's that this short form is about.
    fn kind_among(&self, events: &[EventKind]) -> EventKind {
        let fits = |kind: &&EventKind| match (&self.call, **kind) {
            (Some((.., CallStatus::Invalid)), kind) => kind == PostToolBatch,
            (Some((.., CallStatus::Failed)), kind) => kind.has_calls() && kind != PostToolUse,
            (Some(_), kind) => kind.has_calls() && kind != PostToolUseFailure,
            (None, kind) if self.text("reply").is_some() => kind.is_stop(),
            (None, kind) if self.text("prompt").is_some() => kind == UserPromptSubmit,
            (None, kind) => !kind.has_calls() && kind != UserPromptSubmit,
        };
        self.event
            .unwrap_or(*events.iter().find(fits).unwrap_or(&events[0]))
    }
}

impl Test {
    /// The project root and the home of a test's events.
    pub const ROOT: &str = "/project";
    pub const HOME: &str = "/home/user";

    pub(super) fn read(node: &Node) -> Result<Self, Problem> {
        let own = Short::read(node)?;
        let missing = || {
            Problem::new(&node.span, "the test has no `expect`")
                .help("add expect = \"fire\" or \"pass\"")
        };
        let expects_firing = node
            .get("expect")
            .ok_or_else(missing)?
            .node
            .choice("result", &[("fire", true), ("pass", false)])?;
        let marks = [Mark::Right, Mark::Wrong, Mark::Missed].map(|mark| (mark.name(), mark));
        let mark = node
            .get("mark")
            .map(|entry| entry.node.choice("mark", &marks))
            .transpose()?;
        let mark = mark.zip(
            own.text("id")
                .and_then(|id| u64::from_str_radix(id, 16).ok()),
        );
        let after = node.get("after").map_or(Ok(Vec::new()), |after| {
            after.node.items().iter().map(Short::read).collect()
        })?;
        let name = own.text("name").map(String::from);
        Ok(Self {
            span: node.span.clone(),
            expects_firing,
            mark,
            name,
            own,
            after,
        })
    }

    pub fn from_json(test: &Value) -> Result<Self, Problem> {
        Self::read(&Node::from_json(test))
    }

    /// Its name, or else what it is about.
    pub fn title(&self) -> String {
        let about = |short: &Short| {
            let call = || {
                short
                    .call
                    .as_ref()
                    .map(|(tool, input, _)| format!("{tool} {input}"))
            };
            ["command", "prompt", "reply", "source"]
                .iter()
                .find_map(|key| short.text(key))
                .map(String::from)
                .or_else(call)
        };
        let last = || {
            self.after
                .iter()
                .rev()
                .find_map(about)
                .map(|last| format!("after {last}"))
        };
        self.name
            .clone()
            .or_else(|| about(&self.own))
            .or_else(last)
            .unwrap_or_else(|| "no history".into())
    }

    /// The events, each with its branch, for a rule on the given ones. The last is the one under test.
    pub fn events(
        &self,
        rule_events: &[EventKind],
        root: &str,
        home: &str,
    ) -> Vec<(Event, Option<Arc<str>>)> {
        let kind = self.own.kind_among(rule_events);
        let agent = self
            .own
            .text("agent")
            .or(matches!(kind, SubagentStart | SubagentStop).then_some("general-purpose"));
        let mut story = Story {
            events: Vec::new(),
            calls: 0,
            turns: 0,
            root,
            home,
            agent,
        };
        // A test's own `prompt` is that of its turn: the one that `after` is in, unless that has prompts too.
        let opens_turn = kind != UserPromptSubmit && self.own.text("prompt").is_some();
        let opens_late = self
            .after
            .iter()
            .any(|short| short.text("prompt").is_some());
        if opens_turn && !opens_late {
            story.add(&self.own, UserPromptSubmit, None);
        }
        for short in &self.after {
            if short.text("prompt").is_some() {
                story.add(short, UserPromptSubmit, None);
            }
            story.call(short, PostToolBatch);
            if let Some(kind) = short
                .event
                .or(short.text("reply").map(|_| Stop))
                .filter(|kind| !kind.has_calls() && *kind != UserPromptSubmit)
            {
                story.add(short, kind, None);
            }
        }
        if opens_turn && opens_late {
            story.add(&self.own, UserPromptSubmit, None);
        }
        story.call(
            &self.own,
            if kind.has_calls() {
                kind
            } else {
                PostToolBatch
            },
        );
        if !kind.has_calls() || self.own.call.is_none() {
            story.add(&self.own, kind, None);
        }
        story.events
    }
}

struct Story<'a> {
    events: Vec<(Event, Option<Arc<str>>)>,
    calls: usize,
    turns: usize,
    root: &'a str,
    home: &'a str,
    /// The agent of the event under test, which is also that of its history.
    agent: Option<&'a str>,
}

impl Story<'_> {
    fn context(&self, short: &Short, kind: EventKind) -> Arc<EventContext> {
        let agent = short.text("agent").or(self.agent);
        let agent = agent.filter(|agent| *agent != "main" && kind != UserPromptSubmit);
        Arc::new(EventContext {
            session_id: "test".into(),
            home: self.home.into(),
            cwd: path::resolve(
                self.root,
                &path::expand_home(short.text("cwd").unwrap_or("."), self.home),
            )
            .into(),
            prompt_id: Some(format!("turn-{}", self.turns).into()),
            mode: short.text("mode").map(Arc::from),
            agent: agent.map(|kind| {
                Arc::new(Agent {
                    id: kind.into(),
                    kind: kind.into(),
                    ..Agent::default()
                })
            }),
            ..EventContext::default()
        })
    }

    fn add(&mut self, short: &Short, kind: EventKind, body: Option<Body>) {
        self.turns += usize::from(kind == UserPromptSubmit);
        let context = self.context(short, kind);
        let text = |key| short.text(key).unwrap_or_default().into();
        let body = body.unwrap_or_else(|| match kind {
            UserPromptSubmit => Body::Prompt(text("prompt")),
            Stop | SubagentStop => Body::Stop {
                active: short.fields["stop_hook_active"] == true,
                reply: text("reply"),
                waiting: false,
            },
            _ => {
                let usual = kind
                    .sources()
                    .first()
                    .copied()
                    .or(context.agent.as_ref().map(|agent| agent.kind.as_str()));
                Body::Source(short.text("source").or(usual).unwrap_or_default().into())
            }
        });
        self.events.push((
            Event {
                kind,
                context,
                body,
            },
            short.text("branch").map(Arc::from),
        ));
    }

    /// Adds the events of a call, up to the given one.
    fn call(&mut self, short: &Short, last: EventKind) {
        let Some((tool, input, status)) = &short.call else {
            return;
        };
        let status = if last == PostToolUseFailure {
            CallStatus::Failed
        } else {
            *status
        };
        let output = Value::from(short.text("output").unwrap_or_default());
        let call = Arc::new(Call {
            index: self.calls,
            id: format!("toolu_test_{}", self.calls),
            tool: tool.clone(),
            raw_input: serde_json::value::to_raw_value(input).unwrap_or_default(),
            status,
            context: self.context(short, last),
            fetch_response: Some(Box::new(move |_| output.clone())),
        });
        self.calls += 1;
        if !last.is_after_call() {
            return self.add(short, last, Some(Body::Call(call)));
        }
        if status != CallStatus::Invalid {
            self.add(short, PreToolUse, Some(Body::Call(call.clone())));
            self.add(
                short,
                if status == CallStatus::Ok {
                    PostToolUse
                } else {
                    PostToolUseFailure
                },
                Some(Body::Call(call.clone())),
            );
        }
        if last == PostToolBatch || status == CallStatus::Invalid {
            self.add(short, PostToolBatch, Some(Body::Batch([call].into())));
        }
    }
}
