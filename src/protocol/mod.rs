//! Claude Code's side of a hook: the events it sends, the replies it accepts, and what it then does.

mod answer;
mod event;
mod filter;
mod handler;
mod kind;
mod matcher;
mod outcome;
pub mod payload;
pub mod tool;

pub use answer::{Answer, Decision, HookOutput, Verdict};
pub use event::{Agent, Body, Call, CallStatus, Event, EventContext, is_notification, is_receipt};
pub use filter::IfFilter;
pub use handler::Handler;
pub use kind::{EventKind, Version};
pub use matcher::Matcher;
pub use outcome::{Outcome, STOP_BLOCK_CAP};
pub use tool::ToolKind;
