//! The installed hook: one event on stdin, one answer on stdout.
//!
//! `stdio` talks to Claude Code, `installed` loads the rules, and `hook` judges the event. A rule
//! that needs history gets it from the session's `state`, which `store` keeps on disk and `refill`
//! completes from the transcript. `heard` leaves a mark for `status`. `clients` translates for
//! Codex and Copilot CLI.

mod calls;
mod clients;
mod disk;
pub mod heard;
mod hook;
mod installed;
mod refill;
pub mod shadow;
mod starts;
mod state;
mod stdio;
mod store;
mod troubles;

pub use hook::respond;
pub use stdio::main;
