//! What a transcript holds beside its events: the runs of hooks, and the model's text.
//!
//! No rule asks about these, so they are read only on request. `trace` knows the records that a
//! hook leaves, `place` finds the step that each belongs to, and `runs` makes one run of the
//! several traces that it can leave.

mod hook_run;
mod place;
mod runs;
mod trace;
mod wording;

use std::path::Path;

use foldhash::HashSet;
use serde_json::Value;

pub use hook_run::{HookRun, RunResult};

use self::place::StepFinder;
use self::trace::Trace;
use super::pending::Stamp;
use super::record::{self, Record, or_empty};
use super::{Origin, Session};
use crate::base::json;
use crate::protocol::Body;

/// How much of a session is read. Each depth takes in those before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd)]
pub enum ReadingDepth {
    #[default]
    Events,
    HookRuns,
    /// The model's text too. Such a session stays in memory for long, so the texts that its calls
    /// write to files are left on disk, and of its command lines only outlines are kept.
    Story,
}

/// Each list is in the order of its `step`, which is the first step of a row.
#[derive(Default)]
pub struct Story {
    pub hook_runs: Vec<HookRun>,
    pub texts: Vec<ModelText>,
    thoughts: Vec<Thought>,
}

/// What the model wrote before a step. The reply that ends a turn is part of its Stop instead.
pub struct ModelText {
    pub step: u32,
    pub text: Box<str>,
}

/// Where the model's thinking before a step is recorded. It is long, and seldom looked at.
struct Thought {
    step: u32,
    origin: Origin,
}

impl Story {
    /// The indexes of the runs on the row that starts at this step.
    pub fn runs_on(&self, step: u32) -> std::ops::Range<usize> {
        let runs = &self.hook_runs;
        let start = runs.partition_point(|run| run.step < Some(step));
        start..runs.partition_point(|run| run.step <= Some(step))
    }

    pub fn text_before(&self, step: u32) -> Option<&str> {
        let found = self.texts.binary_search_by_key(&step, |text| text.step);
        Some(&self.texts[found.ok()?].text)
    }
}

impl Session {
    /// What the model thought before the step, read from the file. Newer clients record none.
    pub fn thinking_before(&self, step: u32) -> String {
        let thoughts = &self.story.thoughts;
        let first = thoughts.partition_point(|thought| thought.step < step);
        let mut texts = Vec::new();
        for thought in thoughts[first..].iter().take_while(|one| one.step == step) {
            let file = &self.files[thought.origin.file as usize];
            texts.extend(thinking_in(file, thought.origin));
        }
        texts.join("\n").trim().into()
    }

    /// The prompt that a subagent was started with, read from the file.
    pub fn task_of(&self, agent: &str) -> String {
        let mut steps = self.steps.iter();
        let Some(first) = steps.find(|step| step.event.agent_id() == agent) else {
            return String::new();
        };
        let line = first.origin.read(self.file_of(first)).unwrap_or_default();
        let mut task = String::new();
        // What is wrong with the line was reported when it was first read.
        let _ = record::each(&json::text(&line), |record| {
            let nested = record.nested();
            let record = nested.as_ref().unwrap_or(record);
            if let ("user", Some(message)) = (or_empty(&record.kind), &record.message) {
                task = message.content.text();
            }
        });
        task
    }
}

fn thinking_in(file: &Path, origin: Origin) -> Vec<String> {
    let line = origin.read(file).unwrap_or_default();
    let record: Value = serde_json::from_str(&json::text(&line)).unwrap_or_default();
    let blocks = record["message"]["content"]
        .as_array()
        .into_iter()
        .flatten();
    let texts = blocks.filter_map(|block| block["thinking"].as_str());
    texts.map(String::from).collect()
}

/// Something that was found in a record, before it is known which step it belongs to.
struct Noted<T> {
    /// The id of the agent whose record it is; empty for the main one.
    agent: String,
    stamp: Stamp,
    found: T,
}

/// Collects a story while its session is being read.
#[derive(Default)]
pub(super) struct StoryReader {
    pub depth: ReadingDepth,
    /// The records so far. A resume can write its history a second time.
    seen: HashSet<u64>,
    traces: Vec<Noted<Trace>>,
    texts: Vec<Noted<String>>,
    thoughts: Vec<Noted<()>>,
}

impl StoryReader {
    pub fn new(depth: ReadingDepth) -> Self {
        Self {
            depth,
            ..Self::default()
        }
    }

    pub fn read(&mut self, agent: &str, record: &Record, stamp: Stamp) {
        if or_empty(&record.kind) == "assistant" {
            if self.depth == ReadingDepth::Story && self.seen.insert(stamp.key) {
                self.read_assistant(agent, record, stamp);
            }
            return;
        }

        let traces = trace::all_in(record);
        if !traces.is_empty() && self.seen.insert(stamp.key) {
            for (number, found) in (0..).zip(traces) {
                // One record can tell of several runs, and each needs a key of its own.
                let key = stamp.key.wrapping_add(number);
                self.traces.push(Noted {
                    agent: agent.into(),
                    stamp: Stamp { key, ..stamp },
                    found,
                });
            }
        }
    }

    fn read_assistant(&mut self, agent: &str, record: &Record, stamp: Stamp) {
        let Some(message) = &record.message else {
            return;
        };
        if message.content.has("thinking") {
            self.thoughts.push(Noted {
                agent: agent.into(),
                stamp,
                found: (),
            });
        }
        let text = message.content.text();
        if !text.trim().is_empty() && or_empty(&message.model) != record::SYNTHETIC_MODEL {
            self.texts.push(Noted {
                agent: agent.into(),
                stamp,
                found: text.trim().into(),
            });
        }
    }

    pub fn finish(self, session: &Session) -> Story {
        if self.traces.is_empty() && self.texts.is_empty() && self.thoughts.is_empty() {
            return Story::default();
        }
        let mut finder = StepFinder::new(session);

        let mut thoughts = Vec::new();
        for noted in &self.thoughts {
            if let Some(step) = finder.step_after(noted) {
                let origin = noted.stamp.origin;
                thoughts.push(Thought { step, origin });
            }
        }
        thoughts.sort_by_key(|thought| thought.step);

        let texts = placed_texts(self.texts, session, &finder);
        let placed = self.traces.into_iter();
        let placed = placed.map(|noted| (finder.step_of_trace(&noted), noted));
        Story {
            hook_runs: runs::from_traces(placed.collect()),
            texts,
            thoughts,
        }
    }
}

/// One text for each step that has any before it.
fn placed_texts(
    noted: Vec<Noted<String>>,
    session: &Session,
    finder: &StepFinder,
) -> Vec<ModelText> {
    let mut placed = Vec::new();
    for text in noted {
        let Some(step) = finder.step_after(&text) else {
            continue;
        };
        match &session.steps[step as usize].event.body {
            Body::Stop { reply, .. } if reply.contains(&text.found) => {}
            _ => placed.push((step, text.found)),
        }
    }
    placed.sort_by_key(|(step, _)| *step);

    let mut texts = Vec::new();
    for together in placed.chunk_by(|one, next| one.0 == next.0) {
        let parts: Vec<&str> = together.iter().map(|(_, text)| text.as_str()).collect();
        texts.push(ModelText {
            step: together[0].0,
            text: parts.join("\n").into(),
        });
    }
    texts
}
