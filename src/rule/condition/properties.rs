//! What is known of each kind of condition without evaluating it. Every function here has to be
//! told about a new condition, and its comment says how to decide.

#![deny(clippy::wildcard_enum_match_arm)]

use std::sync::Arc;

use super::{Check, Seen, Table};
use crate::base::pairs::LetterPairs;
use crate::facts::CallFacts;
use crate::protocol::{EventKind, Matcher, ToolKind};
use crate::shell::{Access, QuickScan};

/// The tables inside a condition, by what they mean for it.
pub enum NestedTables<'a> {
    None,
    /// The act must meet them.
    Required(&'a [Table]),
    /// The act must not meet them.
    Negated(&'a [Table]),
    /// They are about earlier calls.
    History(&'a [Arc<Seen>]),
}

/// What a condition has to know of a call's start, which the events after the call do not carry.
/// Each includes the ones before it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum StartNeed {
    Nothing,
    /// The folder from which a command line's relative paths are found.
    CommandsFolder,
    /// The folder of any call.
    Folder,
    Branch,
    /// Which of the files that it writes are there.
    Files,
}

/// The events on which a condition has something to look at.
pub struct FittingEvents {
    pub includes: fn(EventKind) -> bool,
    /// The advice for a rule that is on none of them.
    pub help: &'static str,
}

const WITH_A_CALL: FittingEvents = FittingEvents {
    includes: EventKind::has_calls,
    help: "this event has no call; for earlier calls use `seen = { … }`",
};
const WITH_A_FILE: FittingEvents = FittingEvents {
    includes: EventKind::has_calls,
    help: "`same_path` needs an event with a file",
};
const WITH_A_COMMAND: FittingEvents = FittingEvents {
    includes: EventKind::has_calls,
    help: "`same_command` needs an event with a call",
};
const WITH_A_RESULT: FittingEvents = FittingEvents {
    includes: EventKind::is_after_call,
    help: "a result exists only after the call: use PostToolUse, or `seen`",
};
const WITH_A_FAILURE: FittingEvents = FittingEvents {
    includes: can_follow_failure,
    help: "use PostToolUseFailure or PostToolBatch, or `seen`",
};
const WITH_A_SUCCESS: FittingEvents = FittingEvents {
    includes: can_follow_success,
    help: "use PostToolUse, or `seen`",
};
const WITH_A_REPLY: FittingEvents = FittingEvents {
    includes: EventKind::is_stop,
    help: "`reply` needs Stop or SubagentStop",
};
const WITH_A_MODE: FittingEvents = FittingEvents {
    includes: EventKind::has_mode,
    help: "Claude Code does not send the mode with this event; use UserPromptSubmit",
};

fn can_follow_failure(kind: EventKind) -> bool {
    kind == EventKind::PostToolUseFailure || kind == EventKind::PostToolBatch
}

fn can_follow_success(kind: EventKind) -> bool {
    kind == EventKind::PostToolUse || kind == EventKind::PostToolBatch
}

impl Check {
    /// The tables of conditions that it holds. Every walk over a rule's conditions goes by this.
    ///
    /// For a new condition: `None`, unless its value has a `Table` in it.
    pub(in crate::rule) fn nested_tables(&self) -> NestedTables<'_> {
        match self {
            Self::All(tables) => NestedTables::Required(tables),
            Self::Not(tables) => NestedTables::Negated(tables),
            Self::Seen(seens) => NestedTables::History(seens),
            Self::Runs(_)
            | Self::PipedFrom(_)
            | Self::Via(_)
            | Self::Args(_)
            | Self::Text(_)
            | Self::Flag(_)
            | Self::Env(_)
            | Self::Names(_)
            | Self::File(..)
            | Self::Creates(_)
            | Self::Removed(_)
            | Self::Content(_)
            | Self::Command(_)
            | Self::Input(_)
            | Self::Has(_)
            | Self::Tool(_)
            | Self::Failed(_)
            | Self::Output(_)
            | Self::Prompt(_)
            | Self::Reply(_)
            | Self::Cwd(_)
            | Self::Branch(_)
            | Self::Worktree(_)
            | Self::Agent(_)
            | Self::Mode(_) => NestedTables::None,
        }
    }

    /// Whether all the acts of one call give the same result, so that it can be evaluated without
    /// parsing the command line.
    ///
    /// For a new condition: `true` only if its evaluation reads nothing of the act but `act.call`.
    /// `false` is always right, but slower.
    pub(in crate::rule) fn is_same_for_every_act(&self) -> bool {
        match self {
            Self::Command(_)
            | Self::Input(_)
            | Self::Has(_)
            | Self::Tool(_)
            | Self::Output(_)
            | Self::Prompt(_)
            | Self::Reply(_)
            | Self::Agent(_)
            | Self::Mode(_) => true,
            Self::Runs(_)
            | Self::PipedFrom(_)
            | Self::Via(_)
            | Self::Args(_)
            | Self::Text(_)
            | Self::Flag(_)
            | Self::Env(_)
            | Self::Names(_)
            | Self::File(..)
            | Self::Creates(_)
            | Self::Removed(_)
            | Self::Content(_) => false,
            // A line can change its folder and branch, and not every command decides its status.
            Self::Cwd(_) | Self::Branch(_) | Self::Worktree(_) | Self::Failed(_) => false,
            Self::Seen(_) | Self::All(_) | Self::Not(_) => false,
        }
    }

    /// Whether it is clear that no act of the call can meet the condition, without going through
    /// them. For a plain line, that takes no parsing either.
    ///
    /// For a new condition: `false` is always right. A wrong `true` makes the rule miss calls, so
    /// give it only where the scan proves that something needed is absent.
    pub(in crate::rule) fn is_ruled_out_by(&self, scan: &QuickScan, call: &CallFacts) -> bool {
        match self {
            Self::Runs(list) | Self::PipedFrom(list) | Self::Via(list) => {
                let programs = call.programs().unwrap_or(&LetterPairs::ALL);
                let mut list = list.iter();
                !list.any(|runs| {
                    runs.may_be_among(programs)
                        && runs.may_match(scan)
                        && runs.may_match_outline(scan, call)
                })
            }
            Self::File(access, paths) => !paths.may_be_touched(*access, scan, call),
            Self::Creates(paths) => !paths.may_be_touched(Access::Write, scan, call),
            // It looks at the file tools alone.
            Self::Removed(_) => true,
            // A line that only reads adds no content to any file.
            Self::Content(_) => scan.reach() == Access::Read,
            Self::Env(variables) => !variables.iter().all(|wanted| wanted.may_be_set(scan)),
            Self::Names(paths) => !paths.may_be_touched(Access::Read, scan, call),
            Self::Args(_)
            | Self::Text(_)
            | Self::Flag(_)
            | Self::Command(_)
            | Self::Input(_)
            | Self::Has(_)
            | Self::Tool(_)
            | Self::Failed(_)
            | Self::Output(_)
            | Self::Prompt(_)
            | Self::Reply(_)
            | Self::Cwd(_)
            | Self::Branch(_)
            | Self::Worktree(_)
            | Self::Agent(_)
            | Self::Mode(_)
            | Self::Seen(_)
            | Self::All(_)
            | Self::Not(_) => false,
        }
    }

    /// What the live hook has to keep from PreToolUse, to evaluate it after the call.
    ///
    /// For a new condition: `CommandsFolder` if it reads the path of a target, `Folder` if it reads
    /// the act's folder, and `Branch` if it reads the branch.
    pub(super) fn start_need(&self) -> StartNeed {
        match self {
            Self::File(..) | Self::Names(_) => StartNeed::CommandsFolder,
            Self::Cwd(_) | Self::Worktree(_) => StartNeed::Folder,
            Self::Branch(_) => StartNeed::Branch,
            Self::Creates(_) => StartNeed::Files,
            Self::All(tables) | Self::Not(tables) => {
                let needs = tables.iter().map(Table::start_need);
                needs.max().unwrap_or(StartNeed::Nothing)
            }
            // The calls that it counts have needs of their own, which `Rule::start_needs` adds.
            Self::Seen(seens) if seens.iter().any(|seen| seen.same_path) => {
                StartNeed::CommandsFolder
            }
            Self::Seen(_)
            | Self::Runs(_)
            | Self::PipedFrom(_)
            | Self::Via(_)
            | Self::Args(_)
            | Self::Text(_)
            | Self::Flag(_)
            | Self::Env(_)
            | Self::Removed(_)
            | Self::Content(_)
            | Self::Command(_)
            | Self::Input(_)
            | Self::Has(_)
            | Self::Tool(_)
            | Self::Failed(_)
            | Self::Output(_)
            | Self::Prompt(_)
            | Self::Reply(_)
            | Self::Agent(_)
            | Self::Mode(_) => StartNeed::Nothing,
        }
    }

    /// The tools whose calls it can hold for. A rule without `tool` is installed for just these.
    ///
    /// For a new condition: `Matcher::Any` is always right, but starts the hook for every call.
    /// Leave a tool out only if the condition can never hold for it.
    pub(super) fn tools(&self) -> Matcher {
        match self {
            Self::Runs(_)
            | Self::PipedFrom(_)
            | Self::Via(_)
            | Self::Args(_)
            | Self::Text(_)
            | Self::Flag(_)
            | Self::Env(_)
            | Self::Command(_)
            | Self::File(Access::Delete, _) => Matcher::of_tools(ToolKind::has_command),
            Self::Removed(_) => {
                Matcher::of_tools(|kind| matches!(kind, ToolKind::EditFile | ToolKind::WriteFile))
            }
            Self::File(Access::Write, _) | Self::Creates(_) | Self::Content(_) => {
                Matcher::of_tools(|kind| kind.has_command() || kind.writes_file())
            }
            Self::File(Access::Read, _) => {
                Matcher::of_tools(|kind| kind.has_command() || kind.reads_file())
            }
            Self::Names(_) => Matcher::of_tools(|kind| {
                kind.has_command() || kind.reads_file() || kind.writes_file()
            }),
            Self::Tool(matcher) => matcher.clone(),
            Self::All(tables) => tables
                .iter()
                .map(Table::tools)
                .fold(Matcher::Any, Matcher::and),
            Self::Input(_)
            | Self::Has(_)
            | Self::Failed(_)
            | Self::Output(_)
            | Self::Prompt(_)
            | Self::Reply(_)
            | Self::Cwd(_)
            | Self::Branch(_)
            | Self::Worktree(_)
            | Self::Agent(_)
            | Self::Mode(_)
            | Self::Seen(_)
            | Self::Not(_) => Matcher::Any,
        }
    }

    /// The events on which it can hold, or `None` if it can on any. A draft that uses it on none
    /// of them is refused. The tables inside it are checked on their own.
    ///
    /// For a new condition: choose by what its evaluation reads. `None` is for what every event
    /// carries, and for history.
    pub(in crate::rule) fn fitting_events(&self) -> Option<FittingEvents> {
        match self {
            Self::Runs(_)
            | Self::PipedFrom(_)
            | Self::Via(_)
            | Self::Args(_)
            | Self::Text(_)
            | Self::Flag(_)
            | Self::Env(_)
            | Self::Names(_)
            | Self::File(..)
            | Self::Creates(_)
            | Self::Removed(_)
            | Self::Content(_)
            | Self::Command(_)
            | Self::Input(_)
            | Self::Has(_)
            | Self::Tool(_) => Some(WITH_A_CALL),
            Self::Failed(true) => Some(WITH_A_FAILURE),
            Self::Failed(false) => Some(WITH_A_SUCCESS),
            Self::Output(_) => Some(WITH_A_RESULT),
            Self::Reply(_) => Some(WITH_A_REPLY),
            Self::Mode(_) => Some(WITH_A_MODE),
            Self::Seen(seens) if seens.iter().any(|seen| seen.same_path) => Some(WITH_A_FILE),
            Self::Seen(seens) if seens.iter().any(|seen| seen.same_command.is_some()) => {
                Some(WITH_A_COMMAND)
            }
            Self::Prompt(_)
            | Self::Cwd(_)
            | Self::Branch(_)
            | Self::Worktree(_)
            | Self::Agent(_)
            | Self::Seen(_)
            | Self::All(_)
            | Self::Not(_) => None,
        }
    }
}
