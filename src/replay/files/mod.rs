//! The files that a session wrote, as they were at each step. A wrong text is worse than none, so
//! whatever may have changed a file makes it unknown until a call shows it again.
//!
//! | files | own |
//! |---|---|
//! | `log` | which steps bear on which file |
//! | `reach` | which files a command or a hook may have changed |
//! | `testimony`, `replace`, `patch` | what one call's record says about its file |
//! | `rebuild` | a file's text at a step |

mod log;
#[cfg(test)]
mod measure;
mod patch;
mod reach;
mod rebuild;
mod replace;
mod testimony;

use std::sync::Arc;

pub(super) use log::FileLog;

/// A file at some moment.
#[derive(Clone, Debug, Default, PartialEq, Hash)]
pub enum FileText {
    #[default]
    Unknown,
    Absent,
    Text(Arc<str>),
}

impl FileText {
    /// What an edit starts from, which can make a file.
    fn text_or_empty(&self) -> Option<&str> {
        match self {
            Self::Unknown => None,
            Self::Absent => Some(""),
            Self::Text(text) => Some(text),
        }
    }

    fn bytes(&self) -> usize {
        self.text_or_empty().map_or(0, str::len)
    }
}
