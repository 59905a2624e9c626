//! The names of events, and what each one allows.

use std::fmt;

use super::Version;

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

use EventKind::*;

impl EventKind {
    pub fn names() -> impl Iterator<Item = &'static str> {
        Self::ALL.iter().map(|kind| kind.name())
    }

    /// Whether a transcript holds enough to rebuild the event.
    pub fn is_replayed(self) -> bool {
        self <= SessionEnd
    }

    /// Whether the event is about one call, so that its matcher tests the tool's name.
    pub fn has_tool(self) -> bool {
        matches!(
            self,
            PreToolUse
                | PostToolUse
                | PostToolUseFailure
                | PermissionRequest
                | PermissionDenied
                | PreSkillShellCommand
        )
    }

    /// Whether the event is about one or more calls.
    pub fn has_calls(self) -> bool {
        self.has_tool() || self == PostToolBatch
    }

    /// Whether the event's calls are over.
    pub fn is_after_call(self) -> bool {
        matches!(self, PostToolUse | PostToolUseFailure | PostToolBatch)
    }

    pub fn is_stop(self) -> bool {
        matches!(self, Stop | SubagentStop)
    }

    pub fn ignores_matcher(self) -> bool {
        matches!(self, UserPromptSubmit | Stop | PostToolBatch)
    }

    /// The payload field that the matcher of an event without a tool is tested on.
    pub fn source_field(self) -> &'static str {
        match self {
            SessionEnd => "reason",
            PreCompact | PostCompact | Setup => "trigger",
            Notification => "notification_type",
            SubagentStart | SubagentStop => "agent_type",
            _ => "source",
        }
    }

    /// The values of that field, where they are a closed set.
    pub fn sources(self) -> &'static [&'static str] {
        match self {
            SessionStart => &["startup", "resume", "fork", "clear", "compact"],
            SessionEnd => &[
                "other",
                "clear",
                "prompt_input_exit",
                "logout",
                "resume",
                "bypass_permissions_disabled",
            ],
            PreCompact | PostCompact => &["manual", "auto"],
            _ => &[],
        }
    }

    /// Whether exit 2 or `decision: "block"` has any effect.
    pub fn can_block(self) -> bool {
        matches!(self, PreToolUse | UserPromptSubmit | PreCompact)
            || self.is_after_call()
            || self.is_stop()
    }

    /// Whether `additionalContext` reaches the model.
    pub fn takes_context(self) -> bool {
        matches!(
            self,
            PreToolUse | UserPromptSubmit | SessionStart | SubagentStart
        ) || self.is_after_call()
            || self.is_stop()
    }

    /// Whether plain stdout reaches the model.
    pub fn takes_plain_text(self) -> bool {
        matches!(self, UserPromptSubmit | SessionStart)
    }

    /// The oldest client taken to know the name. An older one may drop the whole settings file
    /// over it.
    pub fn needs_client(self) -> Option<Version> {
        match self {
            PreToolUse | PostToolUse | Notification | UserPromptSubmit | SessionStart
            | SessionEnd | Stop | SubagentStop | PreCompact => None,
            PostToolUseFailure | SubagentStart | PermissionRequest => Some(Version([2, 0, 76])),
            _ => Some(Version([2, 1, 300])),
        }
    }
}

impl fmt::Display for EventKind {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(self.name())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_numbers_that_marks_store_stay_as_they_are() {
        assert_eq!(SessionStart as u64, 0);
        assert_eq!(PreToolUse as u64, 2);
        assert_eq!(Stop as u64, 8);
        assert_eq!(SessionEnd as u64, 11);
    }
}
