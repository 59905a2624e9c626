//! What the timeline is asked to show.

use std::sync::Arc;

use foldhash::HashSet;

use super::session::TimelineSession;
use crate::activity::OwnRules;
use crate::replay::StepRef;
use crate::tui::entry::Subject;

/// All that a view depends on.
#[derive(Clone, Default)]
pub struct ViewRequest {
    pub sessions: Vec<TimelineSession>,
    /// The rules, which are replayed as if they were installed together.
    pub subjects: Vec<Subject>,
    /// The index of the subject in the editor.
    pub current: Option<usize>,
    /// The saved or installed version of the subject in the editor, which it is compared with.
    pub baseline: Option<Subject>,
    /// The index of the one recording in view. Without one, all of them are.
    pub session: Option<usize>,
    pub shown: ShownRows,
    pub hidden: HiddenRows,
    /// Words that a row must have; after `!`, must not.
    pub filter: String,
    /// The user's own wrapper commands, for the shell commands in a rule's tests.
    pub wrappers: Arc<[String]>,
    /// The installed rules, by which their recorded firings are named.
    pub own_rules: Arc<OwnRules>,
}

impl ViewRequest {
    pub fn is_in_view(&self, recording: usize) -> bool {
        self.session.is_none_or(|session| session == recording)
    }

    /// The subject in the editor.
    pub fn subject(&self) -> Option<&Subject> {
        self.subjects.get(self.current?)
    }
}

/// Which of the rows around events the user does not want to see.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct HiddenRows {
    pub model_text: bool,
    pub hook_runs: bool,
}

impl HiddenRows {
    pub const MODEL_TEXT: Self = Self {
        model_text: true,
        hook_runs: false,
    };
}

/// Which rows are listed, by what the rule in the editor does on them.
#[derive(Clone, Default, PartialEq)]
pub enum ShownRows {
    #[default]
    All,
    Firings,
    Suspects,
    Changes,
    NearMisses,
    Marks,
    /// A group of like firings: what they have in common, and their rows.
    Group(String, Arc<HashSet<StepRef>>),
    /// Some recorded runs of hooks, each with its event: a name for them, and their keys.
    HookRuns(String, Arc<HashSet<u64>>),
}

impl ShownRows {
    pub fn name(&self) -> &str {
        match self {
            Self::All => "everything",
            Self::Firings => "firings",
            Self::Suspects => "suspects",
            Self::Changes => "changes",
            Self::NearMisses => "near misses",
            Self::Marks => "marks",
            Self::Group(name, _) | Self::HookRuns(name, _) => name,
        }
    }
}
