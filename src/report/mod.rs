//! Results in words, as lines of text whose pieces have a meaning but no colour. The CLI and the TUI both show these.

pub mod changes;
pub mod findings;
pub mod replay;
pub mod review;
mod text;
pub mod why;

pub use text::{Line, Role, cut, pad, visible};

/// Builds a `Line` from pairs of a role and a text.
#[macro_export]
macro_rules! styled {
    ($($role:expr => $text:expr),* $(,)?) => {{
        #[allow(unused_imports)]
        use $crate::report::Role::*;
        $crate::report::Line(vec![$(($role, String::from($text))),*])
    }};
}
