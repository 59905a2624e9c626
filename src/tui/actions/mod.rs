//! What keys do, one file for each topic.
//!
//! An action is a function of the `App`. One that cannot be done now fails with the reason, which
//! the status line shows. The private modules are shared by several topics.

pub mod activity;
pub mod copy;
pub mod display;
pub mod drafts;
pub mod edit;
pub mod export;
pub mod fixes;
pub mod hooks;
pub mod marks;
pub mod navigate;
pub mod quit;
pub mod reports;
pub mod rules;
pub mod scripts;
pub mod sessions;
pub mod status;
pub mod story;
pub mod suggestions;

mod preview;
mod rule_study;
