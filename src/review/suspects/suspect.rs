//! What is said of a firing that looks wrong.

/// A doubt about one firing.
#[derive(Clone, Debug)]
pub struct Suspect {
    pub kind: SuspectKind,
    /// The doubt in words for the user.
    pub reason: String,
}

/// In the order in which they are tried. A firing gets the first that fits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum SuspectKind {
    /// A gate blocks a turn that made no tool call.
    IdleTurn,
    /// A gate blocks a turn that waits, asks a question or changed no file.
    UnfinishedTurn,
    /// The command line has the words, but does not run them.
    Mention,
    /// The name only looks like the one that the rule is after.
    LookAlike,
    /// The call changes files only in a temporary folder.
    Temporary,
    /// The prompt has the words, but only to forbid or quote them.
    Negated,
    /// A gate would block until Claude Code overrides it.
    Loop,
    /// The hook ends in an error, or some of what it says reaches nobody.
    NoEffect,
    /// The same reminder comes many times in one turn.
    Noise,
    /// Another rule wants the opposite for the same call.
    Conflict,
}

impl Suspect {
    pub(in crate::review) fn new(kind: SuspectKind, reason: impl Into<String>) -> Self {
        Self {
            kind,
            reason: reason.into(),
        }
    }
}

impl SuspectKind {
    /// Its name in reports and in JSON.
    pub fn name(self) -> &'static str {
        match self {
            Self::IdleTurn => "idle-turn",
            Self::UnfinishedTurn => "unfinished-turn",
            Self::Mention => "mention",
            Self::LookAlike => "look-alike",
            Self::Temporary => "temporary",
            Self::Negated => "negated",
            Self::Loop => "loop",
            Self::NoEffect => "no-effect",
            Self::Noise => "noise",
            Self::Conflict => "conflict",
        }
    }
}
