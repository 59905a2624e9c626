//! Reads a session's files line by line.
//!
//! `agents` decides whose a record is, `conversation` tells that agent's thread what the record
//! means, and `calls` pairs calls with their results.

mod agents;
mod calls;
mod conversation;

use std::ops::ControlFlow;
use std::path::Path;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::background::BackgroundLog;
use super::group::{self, SessionFiles};
use super::lines::{self, MAX_LINE_BYTES, Origin};
use super::merge::merge;
use super::pending::{CallResult, PendingBody, PendingCall};
use super::record::{self, Record, or_empty};
use super::skim::{FileOwner, Skimmed, skim};
use super::story::{ReadingDepth, StoryReader};
use super::thread::Thread;
use super::{Session, Skipped, other_client};
use crate::base::{json, words};
use crate::places::Places;
use crate::protocol::Body;

/// A file that has this many bad lines before any record is no transcript.
const MAX_BAD_LINES: usize = 100;
const MAX_TITLE_LENGTH: usize = 100;

/// Reads a session. What cannot be read is listed in `Session::skipped`.
pub fn read(source: &SessionFiles, places: &Places, depth: ReadingDepth) -> Session {
    let files: Vec<Arc<Path>> = source.files.iter().map(|file| Arc::from(&**file)).collect();
    let mut reader = SessionReader::new(files.clone(), places, depth);
    for (index, file) in (0..).zip(&files) {
        reader.read_file(index, file);
    }
    reader.read_deferred_progress();
    reader.finish()
}

struct SessionReader<'a> {
    places: &'a Places,
    session: Session,
    titles: SessionTitles,

    threads: Vec<Thread>,
    /// By agent id. The subagents of version 1.0 have none, and are listed by each record's id.
    thread_of: HashMap<String, usize>,
    /// The subagent whose own file is being read.
    file_agent: Option<String>,
    /// Progress records of agents that have a file of their own, which is the better source.
    deferred: Vec<Origin>,

    calls: Vec<PendingCall>,
    /// The latest call with each id, by the id's hash.
    call_of: HashMap<u64, usize>,
    /// Results that came before their call.
    early_results: HashMap<u64, CallResult>,

    background: BackgroundLog,
    story: StoryReader,

    /// The records so far. A resume can write its history a second time.
    seen: HashSet<u64>,
    /// Claude Code has exited, so a later prompt belongs to a resume.
    process_ended: bool,
    /// The latest prompt was one that a fork copied.
    in_copied_history: bool,
    /// The `promptId` of a compaction's summary that no prompt came before.
    opening_summary_id: Option<String>,
}

/// What a session can be called, best first.
#[derive(Default)]
struct SessionTitles {
    by_user: Option<String>,
    by_model: Option<String>,
    first_prompt: Option<String>,
}

/// What the lines of one file have shown so far.
#[derive(Default)]
struct FileHealth {
    has_records: bool,
    is_transcript: bool,
    bad_lines: Vec<Skipped>,
    /// Why the file is not read, if it is another client's.
    refusal: Option<String>,
}

impl<'a> SessionReader<'a> {
    fn new(files: Vec<Arc<Path>>, places: &'a Places, depth: ReadingDepth) -> Self {
        Self {
            places,
            session: Session {
                files,
                depth,
                ..Session::default()
            },
            titles: SessionTitles::default(),
            threads: Vec::new(),
            thread_of: HashMap::default(),
            file_agent: None,
            deferred: Vec::new(),
            calls: Vec::new(),
            call_of: HashMap::default(),
            early_results: HashMap::default(),
            background: BackgroundLog::default(),
            story: StoryReader::new(depth),
            seen: HashSet::default(),
            process_ended: false,
            in_copied_history: false,
            opening_summary_id: None,
        }
    }

    fn read_file(&mut self, index: u32, path: &Arc<Path>) {
        self.file_agent = group::agent_of(path);
        let mut health = FileHealth::default();
        let read = lines::each(path, index, |origin, line| {
            if origin.line == 1 {
                health.refusal = line.and_then(other_client::refusal);
                if health.refusal.is_some() {
                    return ControlFlow::Break(());
                }
            }
            if let Err(why) = self.read_line(line, origin, &mut health) {
                health.bad_lines.push(Skipped {
                    file: path.clone(),
                    line: Some(origin.line),
                    why,
                });
            }
            if health.is_transcript || health.bad_lines.len() < MAX_BAD_LINES {
                ControlFlow::Continue(())
            } else {
                ControlFlow::Break(())
            }
        });

        let is_empty = !health.has_records && health.bad_lines.is_empty();
        let why = match (read, health.refusal) {
            (Err(error), _) => error.to_string(),
            (_, Some(refusal)) => refusal,
            _ if !health.is_transcript && !is_empty => "not a Claude Code transcript".into(),
            _ => {
                self.session.skipped.extend(health.bad_lines);
                return;
            }
        };
        self.session.skipped.push(Skipped {
            file: path.clone(),
            line: None,
            why,
        });
    }

    fn read_line(
        &mut self,
        line: Option<&[u8]>,
        origin: Origin,
        health: &mut FileHealth,
    ) -> Result<(), String> {
        let Some(line) = line else {
            let limit = MAX_LINE_BYTES >> 20;
            return Err(format!("longer than the limit of {limit} MiB"));
        };
        let owner = match self.file_agent {
            Some(_) => FileOwner::Subagent,
            None => FileOwner::MainAgent,
        };

        // A thread's first record sets it up, which takes fields that skimming leaves out.
        if self.has_thread_of_file()
            && let Some(skimmed) = skim(line, owner, self.story.depth)
        {
            if let Skimmed::Record(record) = skimmed {
                self.read_record(&record, origin);
            }
            return Ok(());
        }

        record::each(&json::text(line), |record| {
            health.has_records = true;
            health.is_transcript |= record.proves_transcript();
            self.read_record(record, origin);
        })
    }

    fn read_record(&mut self, record: &Record, origin: Origin) {
        match or_empty(&record.kind) {
            "custom-title" => self.titles.by_user = Some(or_empty(&record.custom_title).into()),
            "ai-title" => self.titles.by_model = Some(or_empty(&record.ai_title).into()),
            // It is written when the process exits.
            "cost-state" => self.process_ended = true,
            "permission-mode" => {
                if let Some(main) = self.threads.iter_mut().find(|thread| thread.is_main()) {
                    main.note_mode(or_empty(&record.permission_mode));
                }
            }
            "queue-operation" if or_empty(&record.operation) == "enqueue" => {
                if let Some(time) = record.time() {
                    self.background.note_queued(&record.plain_content(), time);
                }
            }
            "progress" if record.is_start_of_hook() && self.story.depth > ReadingDepth::Events => {
                let agent = self.file_agent.as_deref();
                let agent = agent.unwrap_or(or_empty(&record.agent_id));
                self.story.read(agent, record, self.stamp(record, origin));
            }
            "progress" => self.read_progress(record, origin),
            "user" | "assistant" | "system" | "attachment" => {
                let thread = self.thread_of_record(record, origin);
                self.read_conversation(thread, record, record, origin);
            }
            _ => {}
        }
    }

    fn list_background_work(&mut self) {
        self.background.settle();
        for step in self.threads.iter_mut().flat_map(|thread| &mut thread.steps) {
            if let PendingBody::Ready(Body::Stop { background, .. }) = &mut step.body {
                **background = self.background.at(step.stamp);
            }
        }
    }

    fn finish(mut self) -> Session {
        for thread in &mut self.threads {
            thread.close(&self.calls);
        }
        if !self.background.is_empty() {
            self.list_background_work();
        }

        let titles = self.titles;
        let title = titles.by_user.or(titles.by_model).or(titles.first_prompt);
        let title = title.as_deref().unwrap_or(&self.session.id);
        self.session.title = words::brief(title, MAX_TITLE_LENGTH);

        // In a long session, these would add much to the peak of memory.
        drop((self.seen, self.call_of));
        merge(&mut self.session, self.threads, self.calls);
        self.session.story = self.story.finish(&self.session);
        self.session
    }
}
