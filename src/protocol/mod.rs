//! Claude Code's side of a hook: the events it sends, the output it accepts, and what it then does.
//!
//! A hook's process leaves a `HookOutput`. Claude Code reads an `Answer` out of that, and what it
//! then does is the `Outcome`. A `Verdict` is the one word for an answer.

mod answer;
mod background;
mod call;
mod context;
mod event;
mod event_table;
mod filter;
mod handler;
mod kind;
mod matcher;
mod outcome;
mod output;
pub mod own_notice;
mod passthrough;
pub mod payload;
pub mod prompt;
mod response;
pub mod tool;
pub mod tool_inputs;
pub mod traits;
mod version;
mod written_input;

pub use answer::{Answer, Decision, Verdict};
pub use background::{Background, BackgroundTask, Cron};
pub use call::{Call, CallStatus, FetchResponse, is_receipt};
pub use context::{Agent, EventContext};
pub use event::{Body, Event};
pub use filter::IfFilter;
pub use handler::Handler;
pub use kind::EventKind;
pub use matcher::Matcher;
pub use outcome::{Outcome, STOP_BLOCK_CAP};
pub use output::HookOutput;
pub use passthrough::Passthrough;
pub use tool::ToolKind;
pub use version::Version;
pub use written_input::{FetchInput, FetchedInput, WrittenInput};
