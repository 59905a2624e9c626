//! An event as a test writes it: only what matters, such as `command = "git push"`.

use serde_json::{Map, Value};

use crate::base::path::PathCase;
use crate::protocol::{CallStatus, EventKind, tool};
use crate::rule::keys;
use crate::rule::node::{Node, NodeEntry};
use crate::rule::problem::Problem;

/// A test's own event, or a step of its `after`. `keys::TEST` describes the fields.
#[derive(Default, PartialEq)]
pub struct ShortEvent {
    pub event: Option<EventKind>,
    pub call: Option<ShortCall>,
    /// The `command` as it was written, which is also in the call's input.
    command: Option<String>,
    pub output: Option<String>,
    /// Paths and texts.
    pub existing: Vec<(String, String)>,
    pub prompt: Option<String>,
    pub reply: Option<String>,
    pub source: Option<String>,
    pub stop_hook_active: bool,
    pub waiting: bool,
    pub worktree: bool,
    pub cwd: Option<String>,
    pub branch: Option<String>,
    pub agent: Option<String>,
    pub mode: Option<String>,
}

/// The call of a short event.
#[derive(PartialEq)]
pub struct ShortCall {
    pub tool: String,
    pub input: Value,
    pub status: CallStatus,
}

/// The keys that make up a call, as they were written.
#[derive(Default)]
struct WrittenCall {
    tool: Option<String>,
    input: Option<Map<String, Value>>,
    failed: bool,
    invalid: bool,
}

impl ShortEvent {
    pub fn read(node: &Node) -> Result<Self, Problem> {
        let mut short = Self::default();
        let mut call = WrittenCall::default();
        for entry in node.entries()? {
            short.read_entry(entry, &mut call)?;
        }

        short.call = call.into_call(short.command.as_deref(), node)?;
        short.event = node.optional("event", Node::event_kind)?;
        Ok(short)
    }

    fn read_entry(&mut self, entry: &NodeEntry, call: &mut WrittenCall) -> Result<(), Problem> {
        let value = &entry.node;
        match entry.key.as_str() {
            "tool" => call.tool = Some(value.owned_text()?),
            "input" => call.input = Some(value.to_json_fields()?),
            "failed" => call.failed = value.flag()?,
            "invalid" => call.invalid = value.flag()?,
            "command" => self.command = Some(value.owned_text()?),
            "output" => self.output = Some(value.owned_text()?),
            "existing" => {
                for file in value.entries()? {
                    self.existing
                        .push((file.key.clone(), file.node.owned_text()?));
                }
            }
            "prompt" => self.prompt = Some(value.owned_text()?),
            "reply" => self.reply = Some(value.owned_text()?),
            "source" => self.source = Some(value.owned_text()?),
            "stop_hook_active" => self.stop_hook_active = value.flag()?,
            "waiting" => self.waiting = value.flag()?,
            "worktree" => self.worktree = value.flag()?,
            "cwd" => self.cwd = Some(value.owned_text()?),
            "branch" => self.branch = Some(value.owned_text()?),
            "agent" => self.agent = Some(value.owned_text()?),
            "mode" => self.mode = Some(value.owned_text()?),
            // `read` takes this one last.
            "event" => {}
            // These describe the test and not its event, so `Test` reads them.
            "expect" | "mark" | "after" | "files" | "ignore_case" => {}
            "name" | "id" => {
                value.text()?;
            }
            _ => return Err(keys::unknown(entry, &[keys::TEST])),
        }
        Ok(())
    }

    /// What its folder or its file tells of the system.
    pub fn told_case(&self) -> PathCase {
        let file = self
            .call
            .as_ref()
            .and_then(|call| call.input["file_path"].as_str());
        let paths = [self.cwd.as_deref(), file].into_iter().flatten();
        let mut told = paths.map(PathCase::told_by);
        told.find(|case| *case == PathCase::Ignored)
            .unwrap_or_default()
    }

    /// What it is about, in a few words.
    pub fn summary(&self) -> Option<String> {
        let texts = [&self.command, &self.prompt, &self.reply, &self.source];
        if let Some(text) = texts.into_iter().flatten().next() {
            return Some(text.clone());
        }
        let call = self.call.as_ref()?;
        Some(format!("{} {}", call.tool, call.input))
    }

    /// The event that it names, or else the first of a rule's events that it can be.
    pub fn kind_among(&self, rule_events: &[EventKind]) -> EventKind {
        if let Some(kind) = self.event {
            return kind;
        }
        let fitting = rule_events.iter().find(|kind| self.can_be(**kind));
        *fitting.unwrap_or(&rule_events[0])
    }

    fn can_be(&self, kind: EventKind) -> bool {
        if let Some(call) = &self.call {
            return call.has_event(kind);
        }
        if self.reply.is_some() {
            kind.is_stop()
        } else if self.prompt.is_some() {
            kind == EventKind::UserPromptSubmit
        } else {
            !kind.has_calls() && kind != EventKind::UserPromptSubmit
        }
    }
}

impl ShortCall {
    /// Whether a call that ends as this one does comes with an event of this kind.
    fn has_event(&self, kind: EventKind) -> bool {
        match self.status {
            CallStatus::Invalid => kind == EventKind::PostToolBatch,
            CallStatus::Failed => kind.has_calls() && kind != EventKind::PostToolUse,
            _ => kind.has_calls() && kind != EventKind::PostToolUseFailure,
        }
    }
}

impl WrittenCall {
    /// The call that these keys and a `command` describe, if any. `table` is where they stand.
    fn into_call(self, command: Option<&str>, table: &Node) -> Result<Option<ShortCall>, Problem> {
        let status = self.status();
        let has_input = self.input.is_some();
        let mut input = self.input.unwrap_or_default();
        if let Some(command) = command {
            input.insert("command".into(), command.into());
        }

        let has_command = input.get("command").is_some_and(Value::is_string);
        let tool = match &self.tool {
            Some(name) => tool::current_name(name),
            None if has_command => tool::BASH,
            None if has_input => return Err(Problem::new(&table.span, "`input` needs a `tool`")),
            None => return Ok(None),
        };
        Ok(Some(ShortCall {
            tool: tool.into(),
            input: input.into(),
            status,
        }))
    }

    fn status(&self) -> CallStatus {
        if self.invalid {
            CallStatus::Invalid
        } else if self.failed {
            CallStatus::Failed
        } else {
            CallStatus::Ok
        }
    }
}
