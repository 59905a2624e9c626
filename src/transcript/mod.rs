//! Finds recorded sessions, and turns their JSONL into the events that hooks got.
//!
//! `record` knows the JSON, `reader` sorts records into threads, `thread` orders one agent's events,
//! and `merge` interleaves the threads.

mod discover;
mod home;
mod lines;
mod merge;
mod reader;
mod record;
mod skim;
mod text;
mod thread;
mod writer;

use std::path::Path;
use std::sync::Arc;

pub use discover::{Search, SessionFiles, folder_name};
pub use lines::Origin;
pub use reader::read;
pub use writer::write;

use crate::protocol::{Call, Event, EventKind};

/// One session, with its subagents.
#[derive(Default)]
pub struct Session {
    pub id: Arc<str>,
    pub title: String,
    /// When it began, in milliseconds since 1970; 0 if it does not say.
    pub started: i64,
    /// The folder that Claude Code was started in.
    pub root: String,
    pub files: Vec<Arc<Path>>,
    pub steps: Vec<Step>,
    /// How many calls it has, which is one more than the highest `Call::index`.
    pub calls: usize,
    pub skipped: Vec<Skipped>,
}

/// An event, with what the transcript knows around it.
#[derive(Clone)]
pub struct Step {
    pub event: Event,
    /// False for a call that was rejected as invalid: it is listed, but no hook saw it.
    pub reached_hooks: bool,
    /// The same in every file that repeats the event.
    pub key: u64,
    /// The step that stands for this one in a list: for an after-event, its call.
    pub anchor: u32,
    /// The agent's context depth.
    pub tokens: u32,
    pub branch: Option<Arc<str>>,
    pub origin: Origin,
}

/// A line, or a whole file, that could not be read.
#[derive(Clone, Debug)]
pub struct Skipped {
    pub file: Arc<Path>,
    /// `None` for the whole file.
    pub line: Option<u32>,
    pub why: String,
}

impl std::fmt::Display for Skipped {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let line = self.line.map(|line| format!(":{line}")).unwrap_or_default();
        write!(f, "{}{line}: {}", self.file.display(), self.why)
    }
}

impl Session {
    pub fn file_of(&self, step: &Step) -> &Path {
        self.files
            .get(step.origin.file as usize)
            .map_or(Path::new(""), |file| file)
    }

    /// The day and time it began, in the local time zone.
    pub fn date(&self) -> String {
        match jiff::Timestamp::from_millisecond(self.started) {
            Ok(time) if self.started != 0 => time
                .to_zoned_datetime(jiff::tz::TimeZone::system())
                .strftime("%F %R")
                .to_string(),
            _ => String::new(),
        }
    }
}

impl Step {
    /// The call, if this is the step that starts one.
    pub fn started_call(&self) -> Option<&Arc<Call>> {
        self.event
            .call()
            .filter(|_| self.event.kind == EventKind::PreToolUse)
    }
}
