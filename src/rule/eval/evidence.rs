//! What an evaluation found, for explaining a verdict.

use std::ops::Range;

use super::truth::Truth;
use crate::rule::keys::ConditionKey;

/// The key of the rule file that a piece of evidence is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EvidenceKey {
    Condition(ConditionKey),
    Once,
    SkipIdle,
    SkipWaiting,
    MaxBlocks,
}

impl EvidenceKey {
    pub fn name(self) -> &'static str {
        match self {
            Self::Condition(key) => key.name(),
            Self::Once => "once",
            Self::SkipIdle => "skip_idle",
            Self::SkipWaiting => "skip_waiting",
            Self::MaxBlocks => "max_blocks",
        }
    }
}

/// One condition's result.
#[derive(Clone, Debug)]
pub struct Evidence {
    pub key: EvidenceKey,
    /// Where the condition stands in the rule file.
    pub span: Range<usize>,
    pub truth: Truth,
    /// It stands under `[unless]`, so holding means that the act is excused.
    pub excuses: bool,
    /// What the condition looked at.
    pub subject: String,
    /// The part of the subject that matched.
    pub matched: Option<Range<usize>>,
    /// For a `seen`, the hashes of the ids of the earlier calls that it counted.
    pub counted: Vec<u64>,
}

impl Evidence {
    /// Whether the subject says in words what was found, rather than quoting what was searched.
    pub fn is_remark(&self) -> bool {
        match self.key {
            EvidenceKey::Condition(key) => leaves_remark(key),
            EvidenceKey::Once
            | EvidenceKey::SkipIdle
            | EvidenceKey::SkipWaiting
            | EvidenceKey::MaxBlocks => false,
        }
    }
}

/// For a new condition: `true` if its subject is worth showing as it is when nothing matched, such
/// as "the call has not run". `false` if it is a piece of the event that was searched.
fn leaves_remark(key: ConditionKey) -> bool {
    use ConditionKey::*;
    match key {
        Seen | Failed | Prompt | Branch | Worktree | Env | Names | Creates => true,
        Runs | Args | Text | FlagValue | Removed | PipedFrom | Via | Writes | Deletes | Reads
        | Content | Command | Input | Has | Tool | Output | Reply | Cwd | Agent | Mode | All
        | Not => false,
    }
}
