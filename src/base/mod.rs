//! Small tools that every other module may use. None of them knows about hooks.

pub mod files;
pub mod git;
pub mod glob;
pub mod hash;
pub mod json;
pub mod negation;
pub mod parallel;
pub mod path;
pub mod secrets;
pub mod words;
