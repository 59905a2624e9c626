//! Small tools that every other module may use. None of them knows about hooks or Claude Code.
//!
//! `files` and `git` ask the disk, and `parallel` starts threads. The rest work on text alone.

pub mod alike;
pub mod files;
pub mod git;
pub mod glob;
pub mod hash;
pub mod json;
pub mod negation;
pub mod pairs;
pub mod parallel;
pub mod path;
pub mod question;
pub mod scrub;
pub mod secrets;
pub mod words;
pub mod write_turn;
