//! Interleaves the threads of a session into its steps.

mod response;
mod subagents;

use std::sync::Arc;

use serde_json::value::RawValue;

use super::pending::{PendingBody, PendingCall, PendingStep};
use super::thread::Thread;
use super::{Session, Step};
use crate::protocol::{Body, Call, CallStatus, Event, EventContext, EventKind};

/// Fills in the session's steps.
pub fn merge(session: &mut Session, threads: Vec<Thread>, calls: Vec<PendingCall>) {
    let (mains, agents): (Vec<_>, Vec<_>) = threads.into_iter().partition(Thread::is_main);
    let main = mains.into_iter().next().unwrap_or_default().steps;
    let placed = subagents::place(agents, &main, &calls, session);

    session.steps.reserve_exact(main.len() + placed.len());
    let mut builder = StepBuilder {
        session,
        started: vec![None; calls.len()],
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
        let Some(mut pending) = self.pending[index].take() else {
            return;
        };
        let input = std::mem::take(&mut pending.input);
        let call = self.new_call(&pending, input, context);
        let as_run = match pending.rewritten_input.take() {
            Some(input) => self.new_call(&pending, input, context),
            None => call.clone(),
        };
        self.session.calls += 1;
        self.started[index] = Some(StartedCall { call, as_run, step });
    }

    fn new_call(
        &self,
        pending: &PendingCall,
        input: Box<RawValue>,
        context: &Arc<EventContext>,
    ) -> Arc<Call> {
        let fetch_response = pending.result.map(|result| {
            let origin = result.stamp.origin;
            let file = self.session.files[origin.file as usize].clone();
            response::from_line(file, origin, pending.id.clone())
        });

        Arc::new(Call {
            index: self.session.calls,
            id: pending.id.clone(),
            tool: pending.tool.clone(),
            raw_input: input,
            status: pending.result.map_or(CallStatus::Pending, |end| end.status),
            context: context.clone(),
            fetch_response,
        })
    }
}
