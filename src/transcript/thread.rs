//! Puts one agent's events into the order in which its hooks ran.

use std::sync::Arc;

use serde::Deserialize;
use serde_json::value::RawValue;

use super::Origin;
use crate::base::hash;
use crate::base::words::listed;
use crate::protocol::{Body, CallStatus, EventContext, EventKind, is_notification};
use crate::shell;

/// Tools that Claude Code starts side by side.
const CONCURRENT: &str = "Read Grep Glob LS WebFetch WebSearch ToolSearch Agent NotebookRead LSP";

/// A record's identity and place.
#[derive(Clone, Copy, Default)]
pub struct Stamp {
    pub key: u64,
    pub time: i64,
    pub origin: Origin,
}

/// A call while its session is being read.
pub struct Draft {
    pub id: String,
    pub tool: String,
    pub input: Box<RawValue>,
    /// Its message, where that is needed to tell calls with one id apart.
    pub message: Option<u64>,
    pub stamp: Stamp,
    pub thread: usize,
    pub result: Option<(CallStatus, Stamp)>,
}

impl Draft {
    fn is_concurrent(&self) -> bool {
        #[derive(Deserialize)]
        struct Bash {
            command: String,
        }
        listed(CONCURRENT, &self.tool)
            || (self.tool == "Bash"
                && serde_json::from_str::<Bash>(self.input.get())
                    .is_ok_and(|bash| shell::is_read_only(&bash.command)))
    }
}

/// An event's body, with calls still as indexes into the drafts.
pub enum Part {
    Call(usize),
    Batch(Vec<usize>),
    Ready(Body),
}

pub struct Entry {
    pub kind: EventKind,
    pub part: Part,
    pub stamp: Stamp,
    pub context: Arc<EventContext>,
    pub branch: Option<Arc<str>>,
    pub tokens: u32,
}

/// The main agent, or one subagent.
#[derive(Default)]
pub struct Thread {
    pub entries: Vec<Entry>,
    pub context: Arc<EventContext>,
    pub branch: Option<Arc<str>>,
    /// A subagent's first prompt, which is what links older ones to their call.
    pub task: Option<String>,
    pub parent_call: Option<String>,
    /// The source of the SessionStart that the next event has to be preceded by.
    pub starts_with: Option<&'static str>,
    /// A slash command that is waiting to see whether the model answers.
    pub command: Option<(String, Stamp)>,
    /// Calls that left work running in the background.
    pub background: Vec<String>,
    pub stop_hook_active: bool,
    tokens: u32,
    message: u64,
    /// The current message's calls, and how many of them have started.
    batch: Vec<usize>,
    started: usize,
    /// The current message's words, while it has no call.
    reply: Option<(String, Stamp)>,
    last: Stamp,
    last_prompt_id: Option<Arc<str>>,
}

impl Thread {
    pub fn new(context: EventContext) -> Self {
        Self {
            starts_with: context.agent.is_none().then_some("startup"),
            context: Arc::new(context),
            ..Self::default()
        }
    }

    pub fn is_main(&self) -> bool {
        self.context.agent.is_none()
    }

    /// Changes a field of the context, copying it only if the value is new.
    pub fn set(
        &mut self,
        value: &str,
        get: fn(&EventContext) -> Option<&str>,
        put: fn(&mut EventContext, Arc<str>),
    ) {
        if !value.is_empty() && get(&self.context) != Some(value) {
            put(Arc::make_mut(&mut self.context), value.into());
        }
    }

    fn push(&mut self, kind: EventKind, part: Part, stamp: Stamp) {
        if let Some(source) = self.starts_with.take() {
            if source == "resume" {
                self.end();
            }
            let before = Origin {
                len: 0,
                start: stamp.origin.start.saturating_sub(1),
                ..stamp.origin
            };
            self.source(
                EventKind::SessionStart,
                source,
                Stamp {
                    key: !stamp.key,
                    origin: before,
                    ..stamp
                },
            );
        }
        self.last = Stamp {
            time: stamp.time.max(self.last.time),
            ..stamp
        };
        let stamp = Stamp {
            key: hash::mix(stamp.key, kind as u64),
            ..self.last
        };
        let (context, branch) = (self.context.clone(), self.branch.clone());
        self.entries.push(Entry {
            kind,
            part,
            stamp,
            context,
            branch,
            tokens: self.tokens,
        });
    }

    fn source(&mut self, kind: EventKind, source: &str, stamp: Stamp) {
        self.push(kind, Part::Ready(Body::Source(source.into())), stamp);
    }

    fn end(&mut self) {
        self.source(EventKind::SessionEnd, "other", self.last);
    }

    /// The first record of a subagent.
    pub fn begin_agent(&mut self, stamp: Stamp) {
        if self.entries.is_empty() && !self.is_main() {
            self.source(EventKind::SubagentStart, "", stamp);
        }
    }

    /// A record of the assistant message with this id.
    pub fn message(&mut self, id: u64, tokens: u32, drafts: &[Draft]) {
        if let Some((command, stamp)) = self.command.take() {
            self.prompt(command, stamp, drafts);
        }
        if id != self.message {
            self.close_batch(drafts);
            (self.message, self.reply) = (id, None);
        }
        self.tokens = if tokens == 0 { self.tokens } else { tokens };
    }

    pub fn say(&mut self, text: String, stamp: Stamp) {
        if self.batch.is_empty() {
            let said = self
                .reply
                .take()
                .map(|(earlier, _)| format!("{earlier}\n{text}"));
            self.reply = Some((said.unwrap_or(text), stamp));
        }
    }

    pub fn call(&mut self, call: usize) {
        self.reply = None;
        self.batch.push(call);
    }

    /// Starts the calls up to the given place in the message.
    fn start(&mut self, up_to: usize, drafts: &[Draft]) {
        while self.started < up_to {
            let call = self.batch[self.started];
            self.started += 1;
            self.push(EventKind::PreToolUse, Part::Call(call), drafts[call].stamp);
        }
    }

    /// A result has come, so its call has started, and with it the read-only calls next to it.
    pub fn start_for(&mut self, call: usize, drafts: &[Draft]) {
        if let Some(at) = self.batch[self.started..]
            .iter()
            .position(|other| *other == call)
            .map(|at| at + self.started)
        {
            let is_last = at + 1 == self.batch.len();
            let together = self.batch[at..]
                .iter()
                .take_while(|other| !is_last && drafts[**other].is_concurrent())
                .count();
            self.start(at + together.max(1), drafts);
        }
    }

    pub fn finish(&mut self, call: usize, drafts: &[Draft]) {
        let Some((status, stamp)) = drafts[call].result else {
            return;
        };
        let stamp = Stamp {
            key: drafts[call].stamp.key,
            ..stamp
        };
        match status {
            CallStatus::Ok => self.push(EventKind::PostToolUse, Part::Call(call), stamp),
            CallStatus::Failed => self.push(EventKind::PostToolUseFailure, Part::Call(call), stamp),
            _ => {
                self.last = Stamp {
                    time: stamp.time.max(self.last.time),
                    ..stamp
                }
            }
        }
    }

    fn take_batch(&mut self, drafts: &[Draft]) -> Vec<usize> {
        self.start(self.batch.len(), drafts);
        self.started = 0;
        std::mem::take(&mut self.batch)
    }

    fn close_batch(&mut self, drafts: &[Draft]) {
        let batch = self.take_batch(drafts);
        if !batch.is_empty() && batch.iter().all(|call| drafts[*call].result.is_some()) {
            let stamp = Stamp {
                key: drafts[batch[0]].stamp.key,
                ..self.last
            };
            self.push(EventKind::PostToolBatch, Part::Batch(batch), stamp);
        }
    }

    /// The agent has nothing more to say for now. If its last message had no call, that is a stop.
    pub fn settle(&mut self, drafts: &[Draft]) {
        self.close_batch(drafts);
        if let Some((reply, stamp)) = self.reply.take() {
            let kind = if self.is_main() {
                EventKind::Stop
            } else {
                EventKind::SubagentStop
            };
            let waiting = !self.background.is_empty();
            self.push(
                kind,
                Part::Ready(Body::Stop {
                    active: self.stop_hook_active,
                    reply: reply.into(),
                    waiting,
                }),
                stamp,
            );
        }
    }

    /// Esc or an API error ends the turn without Stop.
    pub fn interrupt(&mut self, drafts: &[Draft], batch_ended: bool) {
        self.reply = None;
        if batch_ended {
            self.close_batch(drafts)
        } else {
            drop(self.take_batch(drafts))
        }
    }

    /// A prompt that opens a turn, or a notification that continues one.
    pub fn prompt(&mut self, text: String, stamp: Stamp, drafts: &[Draft]) {
        self.settle(drafts);
        self.stop_hook_active = false;
        if !is_notification(&text) {
            self.background.clear();
            // Older clients record no id, and a fork gives all the prompts that it copies the same one.
            if self.context.prompt_id.is_none() || self.context.prompt_id == self.last_prompt_id {
                Arc::make_mut(&mut self.context).prompt_id =
                    Some(format!("{:016x}", stamp.key).into());
            }
            self.last_prompt_id.clone_from(&self.context.prompt_id);
        }
        self.queued_prompt(text, stamp);
    }

    /// A prompt that arrives in the middle of a turn.
    pub fn queued_prompt(&mut self, text: String, stamp: Stamp) {
        self.background.retain(|call| !text.contains(call));
        self.push(
            EventKind::UserPromptSubmit,
            Part::Ready(Body::Prompt(text.into())),
            stamp,
        );
    }

    pub fn compact(&mut self, trigger: &str, tokens_after: u32, stamp: Stamp, drafts: &[Draft]) {
        self.settle(drafts);
        if self.is_main() {
            self.source(EventKind::PreCompact, trigger, stamp);
            self.tokens = tokens_after;
            self.source(EventKind::SessionStart, "compact", stamp);
            self.source(EventKind::PostCompact, trigger, stamp);
        }
    }

    /// The end of the recording.
    pub fn close(&mut self, drafts: &[Draft]) {
        self.settle(drafts);
        if self.is_main() && !self.entries.is_empty() {
            self.starts_with = None;
            self.end();
        }
    }
}
