//! The files that a session wrote, as they were at each step. A wrong text is worse than none, so
//! whatever may have changed a file makes it unknown until a call shows it again.
//!
//! | files | own |
//! |---|---|
//! | `log` | which steps bear on which file |
//! | `reach` | which files a command or a hook may have changed |
//! | `testimony`, `replace`, `patch` | what one call's record says about its file |
//! | `archives` | copies in Claude Code's `file-history` and in git |
//! | `rebuild` | a file's text at a step |
//! | `made_up` | the files of a rule's test |
//! | `stage`, `today` | what goes into a script's sandbox before each run |
//! | `findings`, `complaints` | what a run changed, and which lines it spoke of |

mod archives;
mod complaints;
mod findings;
mod log;
mod made_up;
mod markers;
#[cfg(test)]
mod measure;
mod patch;
mod reach;
mod rebuild;
mod replace;
mod stage;
mod stand_ins;
mod testimony;
mod today;

use std::sync::Arc;

pub(super) use findings::FindingsReader;
pub use findings::{Complaint, FileFindings};
pub(super) use log::FileLog;
pub(super) use stage::FileStage;
pub(super) use stand_ins::{UnknownFile, UnknownKind, variations};
pub(super) use today::TodaysFiles;

/// A file at some moment.
#[derive(Clone, Debug, Default, PartialEq, Hash)]
pub enum FileText {
    #[default]
    Unknown,
    Absent,
    Text(Arc<str>),
}

impl FileText {
    fn text(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text),
            Self::Unknown | Self::Absent => None,
        }
    }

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
