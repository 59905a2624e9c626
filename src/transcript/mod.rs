//! Finds recorded sessions, and turns their JSONL into the events that hooks got.
//!
//! `search` finds the files, and `group` sorts them into sessions. `record` knows the JSON of a
//! line, `reader` hands each record to the agent that wrote it, `thread` puts one agent's events
//! in order, and `merge` interleaves the agents. `story` has what is recorded beside the events.

mod background;
mod group;
mod head;
mod home;
mod lines;
mod merge;
mod notices;
mod other_client;
mod pending;
mod reader;
mod record;
mod search;
mod session;
mod side_by_side;
mod skim;
mod story;
mod text;
mod thread;
mod usage;
mod writer;

pub use group::SessionFiles;
pub use head::first_field;
pub use lines::Origin;
pub use notices::{FileNotice, NoticeKind};
pub use reader::read;
pub use search::{Search, folder_name};
pub use session::{Provenance, Session, Skipped, Step};
pub use story::{HookRun, ModelText, ReadingDepth, RunResult, Story};
pub use writer::write;

/// The type of a subagent whose call names none.
const DEFAULT_AGENT_TYPE: &str = "general-purpose";
