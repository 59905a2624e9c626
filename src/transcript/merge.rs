//! Interleaves the threads of a session into its steps.

use std::path::Path;
use std::sync::Arc;

use foldhash::HashMap;
use serde_json::Value;

use super::record::{self, or_empty};
use super::thread::{Draft, Entry, Part, Thread};
use super::{Origin, Session, Step};
use crate::base::json;
use crate::protocol::{Agent, Body, Call, CallStatus, Event, EventContext, EventKind};

/// Fills in the session's steps.
pub fn merge(session: &mut Session, threads: Vec<Thread>, drafts: Vec<Draft>) {
    let (mains, agents): (Vec<_>, Vec<_>) = threads.into_iter().partition(Thread::is_main);
    let main = mains
        .into_iter()
        .next()
        .map(|thread| thread.entries)
        .unwrap_or_default();
    let mut nested = place_agents(agents, &main, &drafts).into_iter().peekable();
    session.steps.reserve_exact(main.len() + nested.len());
    let mut calls = Calls {
        made: vec![None; drafts.len()],
        drafts: drafts.into_iter().map(Some).collect(),
    };
    for (index, entry) in main.into_iter().enumerate() {
        while let Some((_, before)) = nested.next_if(|(place, _)| *place <= index) {
            calls.push(session, before);
        }
        calls.push(session, entry);
    }
    nested.for_each(|(_, entry)| calls.push(session, entry));
}

/// Every subagent's entries in order, each with the index of the main entry that it comes before.
fn place_agents(agents: Vec<Thread>, main: &[Entry], drafts: &[Draft]) -> Vec<(usize, Entry)> {
    let is_launch = |call: &usize| !agents.is_empty() && drafts[*call].tool == "Agent";
    let started = main
        .iter()
        .enumerate()
        .filter(|(_, entry)| entry.kind == EventKind::PreToolUse);
    let starts: HashMap<usize, usize> = started
        .filter_map(|(at, entry)| {
            if let Part::Call(call) = entry.part {
                Some((call, at))
            } else {
                None
            }
        })
        .filter(|(call, _)| is_launch(call))
        .collect();
    // A launch by another subagent has no place among the main entries.
    let launches: Vec<(Option<usize>, &Draft, Value)> = (0..drafts.len())
        .filter(is_launch)
        .map(|call| {
            (
                starts.get(&call).copied(),
                &drafts[call],
                json::value(&drafts[call].input),
            )
        })
        .collect();
    let mut placed = Vec::new();
    for thread in agents {
        let began = thread.entries.first().map_or(0, |entry| entry.stamp.time);
        let by_id = launches
            .iter()
            .find(|(_, draft, _)| thread.parent_call.as_ref() == Some(&draft.id));
        let same_task = launches.iter().filter(|(.., input)| {
            input["prompt"].as_str().map(str::trim_start) == thread.task.as_deref()
        });
        let launch =
            by_id.or(same_task.min_by_key(|(_, draft, _)| (draft.stamp.time - began).abs()));
        // Warm-up and compaction helpers have no call of their own, and no call started them.
        if launch.is_none()
            && !thread
                .entries
                .iter()
                .any(|entry| entry.kind == EventKind::PreToolUse)
        {
            continue;
        }
        let mut agent = thread.context.agent.as_deref().cloned().unwrap_or_default();
        if agent.kind.is_empty() {
            let named = launch.and_then(|(.., input)| input["subagent_type"].as_str());
            agent.kind = named.unwrap_or("general-purpose").into();
        }
        let agent: Arc<Agent> = agent.into();
        let earliest = launch.and_then(|(at, ..)| *at).map_or(1, |at| at + 1);
        let mut renamed: Option<(Arc<EventContext>, Arc<EventContext>)> = None;
        for mut entry in thread.entries {
            let by_time = main.partition_point(|other| other.stamp.time < entry.stamp.time);
            let place = by_time.max(earliest).min(main.len().saturating_sub(1));
            if renamed
                .as_ref()
                .is_none_or(|(old, _)| !Arc::ptr_eq(old, &entry.context))
            {
                let mode = main
                    .get(place.saturating_sub(1))
                    .and_then(|entry| entry.context.mode.clone());
                let context = EventContext {
                    agent: Some(agent.clone()),
                    mode,
                    ..EventContext::clone(&entry.context)
                };
                renamed = Some((entry.context.clone(), context.into()));
            }
            entry.context = renamed
                .as_ref()
                .map_or(entry.context, |(_, new)| new.clone());
            if entry.kind == EventKind::SubagentStart {
                entry.part = Part::Ready(Body::Source(agent.kind.as_str().into()));
            }
            placed.push((place, entry));
        }
    }
    placed.sort_by_key(|(place, entry)| (*place, entry.stamp.time));
    placed
}

/// Turns each draft into a call when its first step comes up.
struct Calls {
    drafts: Vec<Option<Draft>>,
    /// The call, and the index of the step that started it.
    made: Vec<Option<(Arc<Call>, u32)>>,
}

impl Calls {
    fn push(&mut self, session: &mut Session, entry: Entry) {
        let own = session.steps.len() as u32;
        let (body, anchor) = match entry.part {
            Part::Ready(body) => (body, own),
            Part::Call(index) => {
                if let Some(draft) = self.drafts[index].take() {
                    self.made[index] = Some((Arc::new(call(session, draft, &entry.context)), own));
                }
                let Some((call, anchor)) = self.made[index].clone() else {
                    return;
                };
                (Body::Call(call), anchor)
            }
            Part::Batch(indexes) => {
                let made = || {
                    indexes
                        .iter()
                        .filter_map(|index| self.made[*index].as_ref())
                };
                (
                    Body::Batch(made().map(|(call, _)| call.clone()).collect()),
                    made().next_back().map_or(own, |last| last.1),
                )
            }
        };
        let fired = !matches!(&body, Body::Call(call) if call.status == CallStatus::Invalid);
        let event = Event {
            kind: entry.kind,
            context: entry.context,
            body,
        };
        let (key, origin) = (entry.stamp.key, entry.stamp.origin);
        session.steps.push(Step {
            event,
            reached_hooks: fired,
            key,
            anchor,
            tokens: entry.tokens,
            branch: entry.branch,
            origin,
        });
    }
}

fn call(session: &mut Session, draft: Draft, context: &Arc<EventContext>) -> Call {
    let output = draft.result.map(|(_, stamp)| {
        let (file, id) = (
            session.files[stamp.origin.file as usize].clone(),
            draft.id.clone(),
        );
        Box::new(move |kind| load_output(&file, stamp.origin, &id, kind)) as _
    });
    session.calls += 1;
    let status = draft
        .result
        .map_or(CallStatus::Pending, |(status, _)| status);
    let Draft {
        id, tool, input, ..
    } = draft;
    Call {
        index: session.calls - 1,
        id,
        tool,
        raw_input: input,
        status,
        context: context.clone(),
        fetch_response: output,
    }
}

/// A result, read again from its line. It is empty if the file has gone since.
fn load_output(file: &Path, origin: Origin, id: &str, kind: EventKind) -> Value {
    let line = origin.read(file).unwrap_or_default();
    let mut output = Value::Null;
    let _ = record::each(&json::text(&line), |record| {
        let nested = record
            .data
            .as_ref()
            .and_then(|data| serde_json::from_str(data.message?.get()).ok());
        let record: &record::Record = nested.as_ref().unwrap_or(record);
        let mut results = record
            .message
            .iter()
            .flat_map(|message| message.content.blocks("tool_result"));
        if let Some(block) = results.find(|block| or_empty(&block.tool_use_id) == id) {
            // PostToolUse gets the structured result in place of what the model saw.
            let forms = [
                record
                    .tool_use_result
                    .filter(|_| kind == EventKind::PostToolUse),
                block.content,
            ];
            output = forms
                .into_iter()
                .flatten()
                .find_map(|raw| serde_json::from_str(raw.get()).ok())
                .unwrap_or_default();
        }
    });
    output
}
