//! What can be wrong with installed hooks, and how it is told.
//!
//! A check returns a [`Diagnosis`]. Given its file and line, that becomes a [`Finding`].

use std::path::{Path, PathBuf};

use crate::places::Places;
use crate::protocol::EventKind;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    /// A hook or a rule surely does not work as it is written.
    Error,
    /// It may not, or it works with a catch.
    Warning,
}

impl Severity {
    pub fn name(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Warning => "warning",
        }
    }
}

/// Every kind of fault that doctor knows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FindingCode {
    // A settings file as a whole.
    /// dryhook cannot read the file, so nothing in it can be counted on.
    Unreadable,
    /// The file is not JSON, as with a comment or a trailing comma.
    InvalidJson,
    /// The file, or its `hooks`, is no object.
    RootShape,
    /// `hooks`, or an event in it, has the wrong shape but can hold no hook, so it is passed over.
    EmptyShape,
    /// A key beside `hooks` has a value that Claude Code does not take.
    WrongType,
    /// A hook that may guard permissions stands in the wrong place.
    StrayHook,
    /// `disableAllHooks` is on, so no hook runs.
    HooksDisabled,
    /// An event stands at the top of the file, and not inside `hooks`.
    EventOutsideHooks,
    /// A key stands twice in one object, and only the last one counts.
    DuplicateKey,
    /// A key in `hooks` is not the name of an event.
    UnknownEvent,
    /// A file has hooks, but Claude Code never opens it.
    UnreadFile,
    /// dryhook cannot follow the YAML of some front matter.
    UnknownYaml,

    // The entries under an event.
    /// An entry that Claude Code cannot read. What that costs depends on its event.
    Misshapen(EntryDefect, EventKind),
    /// A timeout looks like milliseconds, but is read as seconds.
    TimeoutUnit,
    /// A handler has a field that Claude Code ignores.
    UnknownField,

    // A hook's matcher and its `if`.
    /// The event takes no matcher, so the hook runs every time.
    IgnoredMatcher,
    /// The matcher, or a name in it, can never match.
    DeadMatcher,
    /// The matcher fits no tool that is known here, but a newer client may have one.
    DoubtfulMatcher,
    /// The handler's `if` can never hold, so the hook never runs.
    DeadIf,

    // A hook's command and its scripts.
    /// The hook uses syntax of bash that this machine's `/bin/sh` does not have.
    BashSyntax,
    /// The command or a shell script cannot be parsed. The shell itself has not been asked.
    ShellSyntax,
    /// A script has the markers of a merge conflict.
    MergeConflict,
    /// The hook starts a program that is not on doctor's PATH, which may not be the client's.
    MissingProgram,
    /// With `args`, the command is a whole line and not just a program.
    LineAsProgram,
    /// A script's path has a space, and no quotes.
    UnquotedPath,
    /// The hook seems to read a field that its payload does not have.
    InventedField,
    /// The hook seems to write a reply that Claude Code ignores.
    IgnoredReply,
    /// A script's path starts with a variable that nothing fills in.
    LiteralVariable,
    /// A script's path is relative, so it is not found after a `cd`.
    RelativeScript,
    /// The command names a script that does not exist.
    MissingScript,
    /// A script is started as a program, but is not executable.
    NotExecutable,
    /// A script has Windows line ends, which break its `#!` line or its shell.
    CrlfScript,
    /// The hook reads its input from a variable that Claude Code does not set.
    InventedVariable,
    /// The hook tries to block, but it is async or its event cannot be blocked.
    CannotBlock,
    /// The hook blocks a stop without looking at `stop_hook_active`, so it can do so repeatedly.
    StopLoop,
    /// The hook says that it blocks and then exits 1, but only exit 2 blocks.
    ExitOne,

    // dryhook's own installation.
    /// `dryhook` is not on PATH, so no rule is enforced.
    BinaryMissing,
    /// The live hook stands under an event whose hooks have to do Claude Code's work.
    TakesOver,
    /// dryhook's configuration cannot be read.
    BrokenConfig,
    /// The lock, the file that holds the installed rules, cannot be read.
    BrokenLock,
    /// An installed rule differs from its draft, or has none.
    StaleLock,
    /// dryhook's entries in the settings are not those that the installed rules need.
    StaleSettings,
    /// The local settings lag behind the project's lock, which they relay.
    StaleRelay,
    /// The hook is registered for Codex, where this user has not trusted it.
    UntrustedHook,
}

/// The ways in which an entry under an event can have the wrong shape.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EntryDefect {
    /// A command stands where the event's list belongs.
    StringShorthand,
    /// Something else stands there.
    NotAList,
    /// A group has no `hooks` list.
    NoHandlerList,
    MatcherShape,
    HandlerType,
    /// A field of a handler is missing, or has a value that Claude Code does not take.
    HandlerField,
    TimeoutType,
}

impl FindingCode {
    /// The code that is printed. Users' scripts rely on it, and related faults share one.
    pub fn name(self) -> &'static str {
        match self {
            Self::Unreadable => "unreadable",
            Self::InvalidJson => "invalid-json",
            Self::RootShape | Self::EmptyShape | Self::Misshapen(EntryDefect::NotAList, _) => {
                "wrong-shape"
            }
            Self::WrongType => "wrong-type",
            Self::HooksDisabled => "hooks-disabled",
            Self::EventOutsideHooks
            | Self::StrayHook
            | Self::Misshapen(EntryDefect::NoHandlerList, _) => "missing-wrapper",
            Self::DuplicateKey => "duplicate-key",
            Self::UnknownEvent => "unknown-event",
            Self::Misshapen(EntryDefect::StringShorthand, _) => "string-shorthand",
            Self::Misshapen(EntryDefect::MatcherShape, _) => "matcher-shape",
            Self::Misshapen(EntryDefect::HandlerType, _) => "handler-type",
            Self::Misshapen(EntryDefect::HandlerField, _) => "handler-field",
            Self::Misshapen(EntryDefect::TimeoutType, _) => "timeout-type",
            Self::TimeoutUnit => "timeout-unit",
            Self::UnknownField => "unknown-field",
            Self::IgnoredMatcher => "ignored-matcher",
            Self::DeadMatcher | Self::DoubtfulMatcher => "dead-matcher",
            Self::DeadIf => "dead-if",
            Self::BashSyntax => "bash-syntax",
            Self::UnreadFile => "unread-file",
            Self::UnknownYaml => "unknown-yaml",
            Self::ShellSyntax | Self::MergeConflict => "syntax-error",
            Self::MissingProgram | Self::LineAsProgram => "missing-program",
            Self::UnquotedPath => "unquoted-path",
            Self::InventedField => "invented-field",
            Self::IgnoredReply => "ignored-reply",
            Self::LiteralVariable => "literal-variable",
            Self::RelativeScript => "relative-script",
            Self::MissingScript => "missing-script",
            Self::NotExecutable => "not-executable",
            Self::CrlfScript => "crlf-script",
            Self::InventedVariable => "invented-variable",
            Self::CannotBlock => "cannot-block",
            Self::StopLoop => "stop-loop",
            Self::ExitOne => "exit-1",
            Self::BinaryMissing => "binary-missing",
            Self::TakesOver => "takes-over",
            Self::BrokenConfig => "broken-config",
            Self::BrokenLock => "broken-lock",
            Self::StaleLock => "stale-lock",
            Self::StaleSettings | Self::StaleRelay => "stale-settings",
            Self::UntrustedHook => "untrusted-hook",
        }
    }

    pub fn severity(self) -> Severity {
        match self {
            Self::Unreadable
            | Self::InvalidJson
            | Self::RootShape
            | Self::EmptyShape
            | Self::WrongType
            | Self::StrayHook
            | Self::HooksDisabled
            | Self::EventOutsideHooks
            | Self::UnknownEvent
            | Self::Misshapen(..)
            | Self::DeadMatcher
            | Self::DeadIf
            | Self::BashSyntax
            | Self::UnreadFile
            | Self::MergeConflict
            | Self::UnquotedPath
            | Self::LineAsProgram
            | Self::LiteralVariable
            | Self::MissingScript
            | Self::NotExecutable
            | Self::CrlfScript
            | Self::InventedVariable
            | Self::BinaryMissing
            | Self::TakesOver
            | Self::BrokenConfig
            | Self::BrokenLock
            | Self::StaleSettings => Severity::Error,

            Self::DuplicateKey
            | Self::TimeoutUnit
            | Self::UnknownField
            | Self::IgnoredMatcher
            | Self::DoubtfulMatcher
            | Self::UnknownYaml
            | Self::ShellSyntax
            | Self::MissingProgram
            | Self::InventedField
            | Self::IgnoredReply
            | Self::RelativeScript
            | Self::CannotBlock
            | Self::StopLoop
            | Self::ExitOne
            | Self::StaleRelay
            | Self::UntrustedHook
            | Self::StaleLock => Severity::Warning,
        }
    }

    /// Whether Claude Code ignores the whole settings file over this fault.
    pub fn drops_file(self) -> bool {
        match self {
            Self::Unreadable
            | Self::InvalidJson
            | Self::RootShape
            | Self::WrongType
            | Self::StrayHook => true,
            Self::Misshapen(_, kind) => guards_permissions(kind),
            _ => false,
        }
    }
}

/// Under these events Claude Code does not just skip an entry that it cannot read, since the
/// permissions in the same file may count on it.
pub fn guards_permissions(kind: EventKind) -> bool {
    matches!(
        kind,
        EventKind::PreToolUse | EventKind::PermissionRequest | EventKind::PreSkillShellCommand
    )
}

/// A fault in words, without its place.
#[derive(Debug)]
pub struct Diagnosis {
    pub code: FindingCode,
    pub what: String,
    pub consequence: String,
    pub fix: String,
}

impl Diagnosis {
    /// A fault for which Claude Code refuses an entry or the whole file. The code tells which.
    pub fn refused(code: FindingCode, what: &str, fix: &str) -> Self {
        let consequence = if code.drops_file() {
            "Claude Code drops this whole file, your deny rules included"
        } else {
            "Claude Code skips this entry"
        };
        Self {
            code,
            what: what.into(),
            consequence: consequence.into(),
            fix: fix.into(),
        }
    }

    /// The fault at its place.
    pub fn at(self, file: &Path, line: usize) -> Finding {
        Finding {
            code: self.code,
            severity: self.code.severity(),
            file: file.into(),
            line: line.max(1),
            other_lines: Vec::new(),
            what: self.what,
            consequence: self.consequence,
            fix: self.fix,
        }
    }
}

/// One fault in one place, ready to be shown.
#[derive(Clone, Debug, PartialEq)]
pub struct Finding {
    pub code: FindingCode,
    pub severity: Severity,
    pub file: PathBuf,
    /// From 1. A fault of the whole file is on the first line.
    pub line: usize,
    /// The later lines of the file that have the same fault.
    pub other_lines: Vec<usize>,
    /// What is wrong.
    pub what: String,
    /// What happens because of it.
    pub consequence: String,
    /// What the user should do.
    pub fix: String,
}

impl Finding {
    /// All of it as one line of text.
    pub fn message(&self) -> String {
        let what = format!("{}{}", self.what, self.elsewhere());
        format!("{what}: {}. Fix: {}", self.consequence, self.fix)
    }

    /// Its other lines as a remark in brackets, or nothing if it has none.
    pub fn elsewhere(&self) -> String {
        let lines: Vec<String> = self.other_lines.iter().map(usize::to_string).collect();
        match lines.as_slice() {
            [] => String::new(),
            [line] => format!(" (likewise on line {line})"),
            _ => format!(" (likewise on lines {})", lines.join(", ")),
        }
    }

    /// The same, after its file and line.
    pub fn located(&self, places: &Places) -> String {
        let file = places.show(&self.file);
        format!("{file}:{}: {}", self.line, self.message())
    }
}
