//! Results in words, as lines of text whose pieces have a meaning but no colour.
//!
//! The CLI and the TUI both show these lines, so they say the same thing in the same words. Each
//! front end gives a [`Role`] its own look, and passes the text through [`visible`].

pub mod activity;
pub mod changes;
pub mod findings;
mod job;
pub mod replay;
pub mod review;
pub mod status;
pub mod story;
mod text;
pub mod why;

pub use job::UserJob;
pub use text::{Line, Role, cut, pad, visible};

/// Builds a [`Line`] from pairs of a role and a text: `styled!(Good => "Saved ", Plain => file)`.
///
/// A role is the bare name of a [`Role`], or any expression that gives one.
#[macro_export]
macro_rules! styled {
    ($($role:expr => $text:expr),* $(,)?) => {{
        #[allow(unused_imports)]
        use $crate::report::Role::*;
        $crate::report::Line(vec![$(($role, String::from($text))),*])
    }};
}
