//! Yes, no, or cannot be told.

use crate::facts::Untold;
use crate::protocol::WrittenInput;

/// Why it cannot be told whether a condition holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Unknown {
    /// Only running the command would tell the value of a flag or a variable.
    Value,
    /// A command cannot be parsed, but names what the rule is about.
    Unparsed,
    /// The condition is about earlier events, and there is no memory of them.
    History,
    /// Only running the command would tell its checkout or its branch.
    CommandsBranch,
    /// The transcript does not tell the checkout or its branch.
    Branch,
    /// The transcript does not tell whether a file was there, or what it said.
    File,
    /// Nor is that kept for the live hook.
    UnkeptFile,
    /// The transcript does not tell the permission mode.
    Mode,
    /// The verdict depends on an earlier event that is unknown.
    EarlierEvent,
    /// The verdict depends on a fork's history, which is not yet on disk as the fork starts.
    Fork,
    /// The call leaves the worktree that the session began in, and other hooks take over.
    LeftWorktree,
    /// Another agent's event or a task's end came at once, and the verdict depends on which was first.
    Order,
    /// The script needs a file whose text at that moment the transcript does not tell.
    NotRebuilt,
    /// A call's input was left on disk, and is no longer there.
    LostInput,
}

impl Unknown {
    /// The word for it in JSON.
    pub fn name(self) -> &'static str {
        match self {
            Self::Value => "value",
            Self::Unparsed => "unparsed",
            Self::History => "history",
            Self::CommandsBranch | Self::Branch => "branch",
            Self::File | Self::UnkeptFile => "file",
            Self::Mode => "mode",
            Self::EarlierEvent => "earlier-event",
            Self::Fork => "fork",
            Self::LeftWorktree => "left-worktree",
            Self::Order => "order",
            Self::NotRebuilt => "not-rebuilt",
            Self::LostInput => "lost-input",
        }
    }

    pub fn reason(self) -> &'static str {
        match self {
            Self::Value => "only running the command would tell the value",
            Self::Unparsed => "the command cannot be parsed",
            Self::History => "history cannot be read",
            Self::CommandsBranch => "only running the command would tell its checkout or branch",
            Self::Branch => "the transcript does not tell the checkout or its branch",
            Self::File => "the transcript does not tell how the file was before",
            Self::UnkeptFile => "Claude Code does not keep how the file was before",
            Self::Mode => "the transcript does not tell the permission mode",
            Self::EarlierEvent => "it depends on an earlier event that is unknown",
            Self::Fork => "a fork's history may not be on disk before its first answer",
            Self::LeftWorktree => "the hooks that take over do not know where this call began",
            Self::Order => "other work ended or ran its hooks at the same moment",
            Self::NotRebuilt => "the file cannot be rebuilt as it was",
            Self::LostInput => WrittenInput::LOST,
        }
    }

    /// Whether the live hook knew, and so may have fired. Otherwise it let the event pass.
    pub fn is_known_live(self) -> bool {
        match self {
            Self::Value
            | Self::UnkeptFile
            | Self::Unparsed
            | Self::History
            | Self::CommandsBranch => false,
            Self::Branch
            | Self::File
            | Self::Mode
            | Self::EarlierEvent
            | Self::Fork
            | Self::LeftWorktree
            | Self::Order
            | Self::NotRebuilt
            | Self::LostInput => true,
        }
    }
}

impl From<Untold> for Unknown {
    fn from(untold: Untold) -> Self {
        match untold {
            Untold::ByCommand => Self::CommandsBranch,
            Untold::ByTranscript => Self::Branch,
        }
    }
}

/// Whether a condition holds. Ordered so that "all" is the minimum and "any" the maximum.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Truth {
    No,
    Unknown(Unknown),
    Yes,
}

impl From<bool> for Truth {
    fn from(holds: bool) -> Self {
        if holds { Self::Yes } else { Self::No }
    }
}

impl std::ops::Not for Truth {
    type Output = Self;

    fn not(self) -> Self {
        match self {
            Self::No => Self::Yes,
            Self::Unknown(_) => self,
            Self::Yes => Self::No,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_unknown_decides_only_where_nothing_else_does() {
        let unknown = Truth::Unknown(Unknown::History);
        assert_eq!(unknown.min(Truth::No), Truth::No);
        assert_eq!(unknown.min(Truth::Yes), unknown);
        assert_eq!(unknown.max(Truth::No), unknown);
        assert_eq!(unknown.max(Truth::Yes), Truth::Yes);
        assert_eq!(!unknown, unknown);
    }
}
