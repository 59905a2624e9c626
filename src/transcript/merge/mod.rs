//! Interleaves the threads of a session into its steps.

mod input;
mod response;
mod subagents;

use std::sync::Arc;

use foldhash::HashSet;
use serde_json::value::RawValue;

use super::pending::{CallResult, PendingBody, PendingCall, PendingStep};
use super::thread::Thread;
use super::{Origin, Session, Step};
use crate::protocol::{
    Body, Call, CallStatus, Event, EventContext, EventKind, FetchedInput, WrittenInput,
};

/// Fills in the session's steps.
pub fn merge(session: &mut Session, threads: Vec<Thread>, calls: Vec<PendingCall>) {
    let (mains, agents): (Vec<_>, Vec<_>) = threads.into_iter().partition(Thread::is_main);
    let main = mains.into_iter().next().unwrap_or_default().steps;
    let placed = subagents::place(agents, &main, &calls, session);

    session.steps.reserve_exact(main.len() + placed.len());
    let mut builder = StepBuilder {
        session,
        started: vec![None; calls.len()],
        tools: HashSet::default(),
        pending: calls.into_iter().map(Some).collect(),
    };

    let mut placed = placed.into_iter().peekable();
    for (index, step) in main.into_iter().enumerate() {
        while let Some(earlier) = placed.next_if(|placed| placed.before <= index) {
            builder.push(earlier.step);
        }
        builder.push(step);
    }
    for later in placed {
        builder.push(later.step);
    }
}

/// Appends steps to a session, and finishes each pending call when its first step comes up.
struct StepBuilder<'a> {
    session: &'a mut Session,
    /// These two share their indexes. A call moves from the first to the second.
    pending: Vec<Option<PendingCall>>,
    started: Vec<Option<StartedCall>>,
    /// The names of the tools so far, which their calls share.
    tools: HashSet<Arc<str>>,
}

#[derive(Clone)]
struct StartedCall {
    call: Arc<Call>,
    /// The same, unless a hook rewrote its input.
    as_run: Arc<Call>,
    /// The index of the step that started it.
    step: u32,
}

impl StepBuilder<'_> {
    fn push(&mut self, step: PendingStep) {
        let own_index = self.session.steps.len() as u32;
        let (body, anchor) = match step.body {
            PendingBody::Ready(body) => (body, own_index),
            PendingBody::Call(index) => {
                self.start(index, own_index, &step.context);
                let Some(started) = self.started[index].clone() else {
                    return;
                };
                match step.kind {
                    EventKind::PreToolUse => (Body::Call(started.call), started.step),
                    _ => (Body::Call(started.as_run), started.step),
                }
            }
            PendingBody::Batch(indexes) => {
                let started = indexes.iter().flat_map(|index| &self.started[*index]);
                let last = started.clone().next_back();
                let calls = started.map(|started| started.call.clone()).collect();
                (Body::Batch(calls), last.map_or(own_index, |last| last.step))
            }
        };

        let is_invalid = matches!(&body, Body::Call(call) if call.status == CallStatus::Invalid);
        self.session.steps.push(Step {
            event: Event {
                kind: step.kind,
                context: step.context,
                body,
            },
            reached_hooks: !is_invalid,
            key: step.stamp.key,
            anchor,
            tokens: step.tokens,
            time: step.stamp.time,
            branch: step.branch,
            origin: step.stamp.origin,
        });
    }

    /// Does nothing for a call that has started before.
    fn start(&mut self, index: usize, step: u32, context: &Arc<EventContext>) {
        let Some(pending) = self.pending[index].take() else {
            return;
        };
        let tool = self.shared_tool(&pending.tool);
        let rewritten = pending.rewritten_input.map(|input| {
            let id = pending.id.clone();
            self.new_call(id, tool.clone(), input.into(), pending.result, context)
        });

        let input = match pending.input_hash {
            Some(hash) => self.fetched_input(pending.input, pending.stamp.origin, hash),
            None => pending.input.into(),
        };
        let call = self.new_call(pending.id, tool, input, pending.result, context);
        let as_run = rewritten.unwrap_or_else(|| call.clone());
        self.session.calls += 1;
        self.started[index] = Some(StartedCall { call, as_run, step });
    }

    fn shared_tool(&mut self, name: &str) -> Arc<str> {
        if let Some(known) = self.tools.get(name) {
            return known.clone();
        }
        let tool = Arc::<str>::from(name);
        self.tools.insert(tool.clone());
        tool
    }

    fn fetched_input(&self, paths: Box<RawValue>, origin: Origin, hash: u64) -> WrittenInput {
        let file = self.session.files[origin.file as usize].clone();
        let fetch = input::from_line(file, origin, hash, self.session.lost_input.clone());
        WrittenInput::Fetched(Box::new(FetchedInput { paths, fetch }))
    }

    fn new_call(
        &self,
        id: String,
        tool: Arc<str>,
        raw_input: WrittenInput,
        result: Option<CallResult>,
        context: &Arc<EventContext>,
    ) -> Arc<Call> {
        let fetch_response = result.map(|result| {
            let origin = result.stamp.origin;
            response::from_line(self.session.files[origin.file as usize].clone(), origin)
        });

        Arc::new(Call {
            index: self.session.calls,
            id,
            tool,
            raw_input,
            status: result.map_or(CallStatus::Pending, |end| end.status),
            context: context.clone(),
            fetch_response,
        })
    }
}
