//! A session that has been read.

use std::fmt;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use foldhash::HashMap;
use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::{Origin, ReadingDepth, Story};
use crate::base::path::PathCase;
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
    /// The project that `root` is a subfolder of, if that can be told on this machine.
    pub enclosing_project: Option<String>,
    pub provenance: Provenance,
    pub files: Vec<Arc<Path>>,
    pub steps: Vec<Step>,
    /// How many calls it has, which is one more than the highest `Call::index`.
    pub calls: usize,
    /// By a subagent's id, that of the call which started it.
    pub parent_calls: HashMap<String, String>,
    /// In a test, by the index of a call, the paths and texts of the files there before it.
    pub stated_files: HashMap<usize, HashMap<String, String>>,
    /// In a test, whether paths ignore case. In a recording, `root` tells that.
    pub stated_case: Option<PathCase>,
    pub skipped: Vec<Skipped>,
    pub depth: ReadingDepth,
    /// Empty unless the session was read to that depth.
    pub story: Story,
    /// Set once an input that was left on disk is not found there.
    pub lost_input: Arc<AtomicBool>,
}

/// Where a session's steps come from, which decides what their silence means.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Provenance {
    /// Its records name the branch, if there is one.
    Recorded,
    #[default]
    RecordedWithoutBranch,
    /// It is a rule's test. What that does not mention is not there.
    MadeUp,
}

/// An event, with what the transcript knows around it.
#[derive(Clone)]
pub struct Step {
    pub event: Event,
    /// False for a call that was rejected as invalid: it is listed, but no hook saw it.
    pub reached_hooks: bool,
    /// Names the event. It is the same in every file that repeats it, and marks store it.
    pub key: u64,
    /// The step that stands for this one in a list: for an after-event, the start of its call.
    pub anchor: u32,
    /// The agent's context depth.
    pub tokens: u32,
    /// Milliseconds since 1970; 0 if the record does not say.
    pub time: i64,
    /// The branch as recorded. It lags, and is that of the session's own checkout, wherever the
    /// event takes place.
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

impl Session {
    /// A session that was closed before its first prompt has no step, but its hooks may have run.
    pub fn is_empty(&self) -> bool {
        self.steps.is_empty() && self.story.hook_runs.is_empty()
    }

    pub fn has_lost_input(&self) -> bool {
        self.lost_input.load(Ordering::Relaxed)
    }

    /// The file that records the step. The made-up session of a rule's test has none.
    pub fn file_of(&self, step: &Step) -> &Path {
        self.file_at(step.origin)
    }

    pub fn file_at(&self, origin: Origin) -> &Path {
        let file = self.files.get(origin.file as usize);
        file.map_or(Path::new(""), |file| file)
    }

    /// Where a line is, in a few characters: `session.jsonl:142`.
    pub fn place(&self, origin: Origin) -> String {
        let name = self.file_at(origin).file_name().unwrap_or_default();
        format!("{}:{}", name.display(), origin.line)
    }

    /// The day and time it began, in the local time zone; empty if it does not say.
    pub fn date(&self) -> String {
        match Timestamp::from_millisecond(self.started) {
            Ok(time) if self.started != 0 => {
                let local = time.to_zoned_datetime(TimeZone::system());
                local.strftime("%F %R").to_string()
            }
            _ => String::new(),
        }
    }
}

impl Step {
    /// The call, if this is the step that starts one.
    pub fn started_call(&self) -> Option<&Arc<Call>> {
        match self.event.kind {
            EventKind::PreToolUse => self.event.call(),
            _ => None,
        }
    }
}

impl fmt::Display for Skipped {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}", self.file.display())?;
        if let Some(line) = self.line {
            write!(f, ":{line}")?;
        }
        write!(f, ": {}", self.why)
    }
}
