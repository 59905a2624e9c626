//! Puts one agent's events into the order in which its hooks ran.
//!
//! A transcript has no events, only messages. A call's start is therefore placed when its result
//! comes, and a stop when something follows a message that made no call.

use std::sync::Arc;

use super::Origin;
use super::pending::{PendingBody, PendingCall, PendingStep, Stamp};
use crate::base::hash;
use crate::protocol::{Body, CallStatus, EventContext, EventKind, prompt};

const PLAN_MODE: &str = "plan";
/// PreCompact, SessionStart and PostCompact.
const COMPACTION_EVENTS: usize = 3;

/// The main agent, or one subagent.
#[derive(Default)]
pub struct Thread {
    pub steps: Vec<PendingStep>,
    pub context: Arc<EventContext>,
    pub branch: Option<Arc<str>>,
    /// A subagent's first prompt, which is what links older ones to their call.
    pub task: Option<String>,
    /// The id of the call that started a subagent.
    pub parent_call: Option<String>,
    /// The source of a SessionStart that has to come before the next event.
    pub starts_with: Option<StartSource>,
    /// A slash command that is waiting to see whether the model answers.
    pub slash_command: Option<StampedText>,
    pub stop_hook_active: bool,

    tokens: u32,
    /// The hash of the current message's id.
    message: u64,
    /// The current message's calls, and how many of them have started.
    batch: Vec<usize>,
    started: usize,
    /// The current message's words, while it has no call.
    reply: Option<StampedText>,
    /// Where the turn ends if nothing more is said, although no message says so.
    silent_end: Option<Stamp>,
    /// There has been a Stop since the client last summed up a Stop's hooks.
    has_unsummed_stop: bool,
    /// The mode to which leaving plan mode returns, unless the user picks another.
    mode_before_plan: Option<Arc<str>>,
    /// The latest record that led to an event, with the latest time so far.
    last: Stamp,
    last_prompt_id: Option<Arc<str>>,
}

/// Why a session starts.
#[derive(Clone, Copy, PartialEq)]
pub enum StartSource {
    Startup,
    Resume,
    Fork,
    Clear,
}

impl StartSource {
    fn name(self) -> &'static str {
        match self {
            Self::Startup => "startup",
            Self::Resume => "resume",
            Self::Fork => "fork",
            Self::Clear => "clear",
        }
    }
}

/// How the user let the agent leave plan mode.
#[derive(Clone, Copy)]
pub enum PlanApproval {
    /// The record shows that nothing else was granted.
    Plain,
    /// The terminal offers a choice of modes, and does not record it.
    MayPickMode,
}

pub struct StampedText {
    pub text: String,
    pub stamp: Stamp,
}

impl Thread {
    pub fn new(context: EventContext) -> Self {
        Self {
            starts_with: context.agent.is_none().then_some(StartSource::Startup),
            context: Arc::new(context),
            ..Self::default()
        }
    }

    pub fn is_main(&self) -> bool {
        self.context.agent.is_none()
    }

    /// Empty for the main agent.
    pub fn agent_id(&self) -> &str {
        self.context.agent.as_ref().map_or("", |agent| &agent.id)
    }

    // The setters take an empty value for a field that the record lacks. They copy the context
    // only for a new value, so that neighbouring events share one.

    pub fn set_cwd(&mut self, cwd: &str) {
        if !cwd.is_empty() && *self.context.cwd != *cwd {
            Arc::make_mut(&mut self.context).cwd = cwd.into();
        }
    }

    pub fn set_mode(&mut self, mode: &str) {
        if mode.is_empty() || self.context.mode.as_deref() == Some(mode) {
            return;
        }
        let before = Arc::make_mut(&mut self.context).mode.replace(mode.into());
        if mode == PLAN_MODE {
            self.mode_before_plan = before;
        }
    }

    pub fn set_model(&mut self, model: &str, effort: Option<&str>) {
        let context = &self.context;
        if !model.is_empty()
            && (context.model.as_deref() != Some(model) || context.effort.as_deref() != effort)
        {
            let context = Arc::make_mut(&mut self.context);
            context.model = Some(model.into());
            context.effort = effort.map(Arc::from);
        }
    }

    pub fn set_prompt_id(&mut self, id: &str) {
        if !id.is_empty() && self.context.prompt_id.as_deref() != Some(id) {
            Arc::make_mut(&mut self.context).prompt_id = Some(id.into());
        }
    }

    /// `HEAD` stands for no branch, and so does an empty name.
    pub fn set_branch(&mut self, name: &str) {
        let branch = Some(name).filter(|name| !matches!(*name, "" | "HEAD"));
        if self.branch.as_deref() != branch {
            self.branch = branch.map(Arc::from);
        }
    }

    pub fn enter_plan_mode(&mut self) {
        self.set_mode(PLAN_MODE);
    }

    pub fn leave_plan_mode(&mut self, approval: PlanApproval) {
        let before = self.mode_before_plan.take();
        Arc::make_mut(&mut self.context).mode = match approval {
            PlanApproval::Plain => before.or(Some("default".into())),
            PlanApproval::MayPickMode => None,
        };
    }

    /// A record of the mode alone. It comes late, so it also tells the mode of the steps before it
    /// that have none.
    pub fn note_mode(&mut self, mode: &str) {
        self.set_mode(mode);
        let latest = self.steps.iter_mut().rev();
        for step in latest.take_while(|step| step.context.mode.is_none()) {
            Arc::make_mut(&mut step.context)
                .mode
                .clone_from(&self.context.mode);
        }
    }

    /// Gives a text to the latest event of a compaction. Its record comes after the compaction's.
    pub fn note_compaction_text(&mut self, kind: EventKind, text: &str) {
        let mut latest = self.steps.iter_mut().rev().take(COMPACTION_EVENTS);
        if let Some(step) = latest.find(|step| step.kind == kind) {
            Arc::make_mut(&mut step.context).compaction_text = Some(text.into());
        }
    }

    /// Any record of the agent. A subagent's first one starts it.
    pub fn note_record(&mut self, stamp: Stamp) {
        if self.steps.is_empty() && !self.is_main() {
            // Its type is filled in once its call is known.
            self.push_source(EventKind::SubagentStart, "", stamp);
        }
    }

    /// A record of the assistant message with this id.
    pub fn note_message(&mut self, id: u64, tokens: u32, calls: &[PendingCall]) {
        if let Some(command) = self.slash_command.take() {
            self.add_prompt(command.text, command.stamp, calls);
        }
        if id != self.message {
            self.close_batch(calls);
            self.message = id;
            self.reply = None;
            self.silent_end = None;
        }
        if tokens != 0 {
            self.tokens = tokens;
        }
    }

    /// Words of the current message.
    pub fn add_words(&mut self, text: String, stamp: Stamp) {
        if !self.batch.is_empty() {
            return;
        }
        let text = match self.reply.take() {
            Some(earlier) => format!("{}\n{text}", earlier.text),
            None => text,
        };
        self.reply = Some(StampedText { text, stamp });
    }

    /// A call of the current message.
    pub fn add_call(&mut self, call: usize) {
        self.reply = None;
        self.batch.push(call);
    }

    /// A result has come, so its call has started, and with it the read-only calls next to it.
    pub fn start_call(&mut self, call: usize, calls: &[PendingCall]) {
        let waiting = &self.batch[self.started..];
        let Some(place) = waiting.iter().position(|other| *other == call) else {
            return;
        };

        // Asking whether a call is concurrent parses its command, so a lone one is not asked.
        let together = match &waiting[place..] {
            [_] => 1,
            rest => {
                let run = rest.iter().take_while(|call| calls[**call].is_concurrent());
                run.count().max(1)
            }
        };
        self.start_up_to(self.started + place + together, calls);
    }

    /// A result names a new folder, though its call has no `cd`. So a later call of the batch that
    /// has one ran beside it, and started in the old folder.
    pub fn start_call_that_moved(&mut self, finished: usize, cwd: &str, calls: &[PendingCall]) {
        if cwd.is_empty() || *self.context.cwd == *cwd || calls[finished].may_change_folder() {
            return;
        }
        let mut waiting = self.batch[self.started..].iter();
        if let Some(place) = waiting.position(|call| calls[*call].may_change_folder()) {
            self.start_up_to(self.started + place + 1, calls);
        }
    }

    /// Adds the event that a call's result causes. A denied or invalid call causes none.
    pub fn finish_call(&mut self, call: usize, calls: &[PendingCall]) {
        let Some(result) = calls[call].result else {
            return;
        };
        let stamp = Stamp {
            key: calls[call].stamp.key,
            ..result.stamp
        };
        let body = PendingBody::Call(call);
        match result.status {
            CallStatus::Ok => self.push(EventKind::PostToolUse, body, stamp),
            CallStatus::Failed => self.push(EventKind::PostToolUseFailure, body, stamp),
            CallStatus::Denied | CallStatus::Invalid | CallStatus::Pending => self.advance(stamp),
        }
    }

    /// The turn ends here unless the model says more.
    pub fn may_end_silently(&mut self, stamp: Stamp) {
        self.silent_end = Some(stamp);
    }

    /// The agent has nothing more to say for now. If its last message had no call, that is a stop.
    pub fn settle(&mut self, calls: &[PendingCall]) {
        self.close_batch(calls);
        match (self.reply.take(), self.silent_end.take()) {
            (Some(reply), _) => self.push_stop(&reply.text, reply.stamp),
            (None, Some(stamp)) => self.push_stop("", stamp),
            (None, None) => {}
        }
    }

    /// A record that a Stop's hooks left. For a silent end, only that tells the time.
    pub fn settle_stop(&mut self, stamp: Stamp, calls: &[PendingCall]) {
        if let Some(end) = &mut self.silent_end {
            end.time = stamp.time;
        }
        self.settle(calls);
    }

    /// The client's summary of a Stop's hooks. It proves a Stop that left no other trace.
    pub fn note_stop_summary(&mut self, stamp: Stamp, calls: &[PendingCall]) {
        self.settle_stop(stamp, calls);
        if !self.has_unsummed_stop {
            self.push_stop("", stamp);
        }
        self.has_unsummed_stop = false;
    }

    fn push_stop(&mut self, reply: &str, stamp: Stamp) {
        let kind = if self.is_main() {
            EventKind::Stop
        } else {
            EventKind::SubagentStop
        };
        let body = Body::Stop {
            active: self.stop_hook_active,
            reply: reply.trim().into(),
            // It is filled in once every agent's records have been read.
            background: Box::default(),
        };
        self.push(kind, PendingBody::Ready(body), stamp);
        self.has_unsummed_stop = true;
    }

    /// Esc ends the turn with neither PostToolBatch nor Stop.
    pub fn interrupt(&mut self, calls: &[PendingCall]) {
        self.reply = None;
        self.silent_end = None;
        self.take_batch(calls);
    }

    /// An API error ends the turn without Stop, but the calls before it were complete.
    pub fn fail(&mut self, calls: &[PendingCall]) {
        self.reply = None;
        self.silent_end = None;
        self.close_batch(calls);
    }

    /// A prompt that opens a turn, or a notification that continues one.
    pub fn add_prompt(&mut self, text: String, stamp: Stamp, calls: &[PendingCall]) {
        self.settle(calls);
        self.stop_hook_active = false;

        if prompt::typed_part(&text).is_some() {
            // Older clients record no id, and a fork gives all prompts that it copies the same one.
            if self.context.prompt_id.is_none() || self.context.prompt_id == self.last_prompt_id {
                self.set_prompt_id(&format!("{:016x}", stamp.key));
            }
            self.last_prompt_id.clone_from(&self.context.prompt_id);
        }
        self.add_queued_prompt(text, stamp);
    }

    /// A prompt that arrives in the middle of a turn.
    pub fn add_queued_prompt(&mut self, text: String, stamp: Stamp) {
        let body = PendingBody::Ready(Body::Prompt(text.into()));
        self.push(EventKind::UserPromptSubmit, body, stamp);
    }

    pub fn compact(
        &mut self,
        trigger: &str,
        tokens_after: u32,
        stamp: Stamp,
        calls: &[PendingCall],
    ) {
        self.settle(calls);
        if self.is_main() {
            self.push_source(EventKind::PreCompact, trigger, stamp);
            self.tokens = tokens_after;
            self.push_source(EventKind::SessionStart, "compact", stamp);
            self.push_source(EventKind::PostCompact, trigger, stamp);
        }
    }

    /// The end of the recording.
    pub fn close(&mut self, calls: &[PendingCall]) {
        self.settle(calls);
        if self.is_main() && !self.steps.is_empty() {
            self.starts_with = None;
            self.push_session_end();
        }
    }

    /// Starts the calls before the given place in the message.
    fn start_up_to(&mut self, end: usize, calls: &[PendingCall]) {
        while self.started < end {
            let call = self.batch[self.started];
            self.started += 1;
            let stamp = calls[call].stamp;
            self.push(EventKind::PreToolUse, PendingBody::Call(call), stamp);
        }
    }

    fn take_batch(&mut self, calls: &[PendingCall]) -> Vec<usize> {
        self.start_up_to(self.batch.len(), calls);
        self.started = 0;
        std::mem::take(&mut self.batch)
    }

    pub fn close_finished_batch(&mut self, calls: &[PendingCall]) {
        if self.batch.iter().all(|call| calls[*call].result.is_some()) {
            self.close_batch(calls);
        }
    }

    fn close_batch(&mut self, calls: &[PendingCall]) {
        let batch = self.take_batch(calls);
        if !batch.is_empty() && batch.iter().all(|call| calls[*call].result.is_some()) {
            let stamp = Stamp {
                key: calls[batch[0]].stamp.key,
                ..self.last
            };
            self.push(EventKind::PostToolBatch, PendingBody::Batch(batch), stamp);
        }
    }

    /// Records are not always written in the order of their times, but steps must be.
    fn advance(&mut self, stamp: Stamp) {
        self.last = Stamp {
            time: stamp.time.max(self.last.time),
            ..stamp
        };
    }

    fn push(&mut self, kind: EventKind, body: PendingBody, stamp: Stamp) {
        if let Some(source) = self.starts_with.take() {
            self.push_session_start(source, stamp);
        }

        self.advance(stamp);
        self.steps.push(PendingStep {
            kind,
            body,
            // One record can cause events of several kinds.
            stamp: Stamp {
                key: hash::mix(stamp.key, kind as u64),
                ..self.last
            },
            context: self.context.clone(),
            branch: self.branch.clone(),
            tokens: self.tokens,
        });
    }

    fn push_source(&mut self, kind: EventKind, source: &str, stamp: Stamp) {
        self.push(kind, PendingBody::Ready(Body::Source(source.into())), stamp);
    }

    /// A start has no record of its own. It is placed just before the first one after it.
    fn push_session_start(&mut self, source: StartSource, next: Stamp) {
        if source == StartSource::Resume {
            self.push_session_end();
        }
        let stamp = Stamp {
            key: !next.key,
            time: next.time,
            origin: Origin {
                start: next.origin.start.saturating_sub(1),
                len: 0,
                ..next.origin
            },
        };
        self.push_source(EventKind::SessionStart, source.name(), stamp);
    }

    fn push_session_end(&mut self) {
        self.push_source(EventKind::SessionEnd, "other", self.last);
    }
}
