//! The names of events, and the common questions about them. `event_table` has the answers.

use std::fmt;

use super::Version;
use super::traits::{DecisionForm, Matching, PlainText, Topic};
use crate::base::path;

macro_rules! event_kinds {
    ($($name:ident)*) => {
        /// A hook event of Claude Code 2.1.358.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub enum EventKind { $($name),* }

        impl EventKind {
            pub const ALL: &[Self] = &[$(Self::$name),*];

            pub fn name(self) -> &'static str {
                match self { $(Self::$name => stringify!($name)),* }
            }

            pub fn named(name: &str) -> Option<Self> {
                match name { $(stringify!($name) => Some(Self::$name),)* _ => None }
            }
        }
    };
}

// The events that replay can rebuild come first. Their numbers are part of the ids that marks
// store, so a new event goes at the end.
event_kinds! {
    SessionStart UserPromptSubmit PreToolUse PostToolUse PostToolUseFailure PostToolBatch
    SubagentStart SubagentStop Stop PreCompact PostCompact SessionEnd

    PermissionRequest PermissionDenied UserPromptExpansion PreSkillShellCommand StopFailure
    Interrupt CwdChanged InstructionsLoaded ConfigChange Notification MessageDisplay Setup
    PreModelSwitch PostModelSwitch TeammateIdle TaskCreated TaskCompleted Elicitation
    ElicitationResult WorktreeCreate WorktreeRemove FileChanged DirectoryAdded
}

impl EventKind {
    pub fn names() -> impl Iterator<Item = &'static str> {
        Self::ALL.iter().map(|kind| kind.name())
    }

    /// Whether a transcript holds enough to rebuild the event.
    pub fn is_replayed(self) -> bool {
        self <= Self::SessionEnd
    }

    /// Whether the event is about one call, so that its matcher tests the tool's name.
    pub fn has_tool(self) -> bool {
        matches!(self.traits().topic, Topic::Call | Topic::FinishedCall)
    }

    /// Whether the event is about one or more calls.
    pub fn has_calls(self) -> bool {
        self.has_tool() || self.traits().topic == Topic::Batch
    }

    /// Whether the event's calls are over.
    pub fn is_after_call(self) -> bool {
        matches!(self.traits().topic, Topic::FinishedCall | Topic::Batch)
    }

    pub fn is_stop(self) -> bool {
        self.traits().topic == Topic::TurnEnd
    }

    /// Whether the payload has `permission_mode`.
    pub fn has_mode(self) -> bool {
        self.traits().has_mode
    }

    pub fn ignores_matcher(self) -> bool {
        matches!(self.traits().matching, Matching::Ignored)
    }

    /// The payload's field that the matcher is tested on. Where matchers are ignored, it is the
    /// field that says what the event is about.
    pub fn source_field(self) -> &'static str {
        self.traits().field
    }

    /// The part of that field's value that the matcher is tested on.
    pub fn matched_part(self, value: &str) -> &str {
        match self.traits().matching {
            Matching::FileName => path::name(value),
            Matching::Ignored | Matching::AnyName | Matching::OneOf(_) => value,
        }
    }

    /// The values of that field, where they are a closed set.
    pub fn sources(self) -> &'static [&'static str] {
        match self.traits().matching {
            Matching::OneOf(values) => values,
            Matching::Ignored | Matching::AnyName | Matching::FileName => &[],
        }
    }

    /// Whether exit 2 or `decision: "block"` has any effect.
    pub fn can_block(self) -> bool {
        let traits = self.traits();
        traits.blocking.is_some() && traits.decision_form != DecisionForm::Behavior
    }

    /// Whether `additionalContext` reaches the model.
    pub fn takes_context(self) -> bool {
        self.traits().takes_context
    }

    /// Whether plain stdout reaches the model.
    pub fn takes_plain_text(self) -> bool {
        self.traits().plain_text == PlainText::Context
    }

    /// The oldest client taken to know the name. An older one may drop the whole settings file
    /// over it.
    pub fn needs_client(self) -> Option<Version> {
        self.traits().since
    }
}

impl fmt::Display for EventKind {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(self.name())
    }
}

#[cfg(test)]
mod tests {
    use super::EventKind::*;

    #[test]
    fn the_numbers_that_marks_store_stay_as_they_are() {
        assert_eq!(SessionStart as u64, 0);
        assert_eq!(PreToolUse as u64, 2);
        assert_eq!(Stop as u64, 8);
        assert_eq!(SessionEnd as u64, 11);
    }

    #[test]
    fn a_changed_file_is_matched_by_its_name() {
        assert_eq!(FileChanged.matched_part("/shop/.envrc"), ".envrc");
        assert_eq!(UserPromptExpansion.matched_part("web/ship"), "web/ship");
    }
}
