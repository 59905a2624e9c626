//! What is known of the inputs of Claude Code's built-in tools.
//!
//! The fields follow the type declarations of 2.1.358. Claude Code refuses a call whose rewritten
//! input has a value of the wrong type, and ignores a field that the tool lacks.

use std::fmt;

use serde_json::Value;

use super::tool::{BASH, current_name};
use FieldType::*;

/// The values that a field of a tool's input takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FieldType {
    Text,
    /// One of a few texts.
    Word(&'static [&'static str]),
    /// A number, which may be in quotes.
    Number,
    /// A whole number from this one on, which may be in quotes.
    WholeFrom(u8),
    Flag,
    /// A flag that may be in quotes.
    LenientFlag,
    Texts,
    Table,
}

impl FieldType {
    pub fn accepts(self, value: &Value) -> bool {
        match self {
            Text => value.is_string(),
            Word(words) => value.as_str().is_some_and(|word| words.contains(&word)),
            Number => number_in(value).is_some(),
            WholeFrom(least) => number_in(value)
                .is_some_and(|number| number.fract() == 0.0 && number >= f64::from(least)),
            Flag => value.is_boolean(),
            LenientFlag => value.is_boolean() || value == "true" || value == "false",
            Texts => value
                .as_array()
                .is_some_and(|items| items.iter().all(Value::is_string)),
            Table => value.is_object(),
        }
    }

    pub fn is_text(self) -> bool {
        matches!(self, Text | Word(_))
    }
}

impl fmt::Display for FieldType {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Text => f.write_str("a text"),
            Word(words) => write!(f, "one of {}", words.join(", ")),
            Number => f.write_str("a number"),
            WholeFrom(least) => write!(f, "a whole number from {least} on"),
            Flag | LenientFlag => f.write_str("true or false"),
            Texts => f.write_str("a list of texts"),
            Table => f.write_str("a table"),
        }
    }
}

fn number_in(value: &Value) -> Option<f64> {
    let Some(text) = value.as_str() else {
        return value.as_f64();
    };
    // Rust would also read `inf` and `1e3`.
    let is_decimal = text
        .chars()
        .all(|c| c.is_ascii_digit() || c == '.' || c == '-');
    if is_decimal { text.parse().ok() } else { None }
}

/// The fields of one tool's input, each with its name.
pub type InputFields = &'static [(&'static str, FieldType)];

const SHELL_FIELDS: InputFields = &[
    ("command", Text),
    ("timeout", Number),
    ("description", Text),
    ("run_in_background", LenientFlag),
    ("dangerouslyDisableSandbox", LenientFlag),
    ("allowed_domains", Texts),
];

const INPUTS: &[(&str, InputFields)] = &[
    (
        "Agent",
        &[
            ("description", Text),
            ("prompt", Text),
            ("subagent_type", Text),
            ("model", Word(&["sonnet", "opus", "haiku", "fable"])),
            ("effort", Word(&["low", "medium", "high", "xhigh", "max"])),
            ("run_in_background", Flag),
            ("name", Text),
            ("team_name", Text),
            ("mode", Text),
            ("isolation", Word(&["worktree", "remote"])),
        ],
    ),
    (BASH, SHELL_FIELDS),
    (
        "Edit",
        &[
            ("file_path", Text),
            ("old_string", Text),
            ("new_string", Text),
            ("replace_all", LenientFlag),
        ],
    ),
    ("EnterWorktree", &[("name", Text), ("path", Text)]),
    (
        "ExitWorktree",
        &[
            ("action", Word(&["keep", "remove"])),
            ("discard_changes", LenientFlag),
        ],
    ),
    ("Glob", &[("pattern", Text), ("path", Text)]),
    (
        "Grep",
        &[
            ("pattern", Text),
            ("path", Text),
            ("glob", Text),
            (
                "output_mode",
                Word(&["content", "files_with_matches", "count"]),
            ),
            ("-B", Number),
            ("-A", Number),
            ("-C", Number),
            ("context", Number),
            ("-n", LenientFlag),
            ("-i", LenientFlag),
            ("-o", LenientFlag),
            ("type", Text),
            ("head_limit", Number),
            ("offset", Number),
            ("multiline", LenientFlag),
        ],
    ),
    (
        "Monitor",
        &[
            ("command", Text),
            ("description", Text),
            ("timeout_ms", Number),
            ("persistent", LenientFlag),
            ("allowed_domains", Texts),
            ("ws", Table),
        ],
    ),
    (
        "NotebookEdit",
        &[
            ("notebook_path", Text),
            ("cell_id", Text),
            ("new_source", Text),
            ("cell_type", Word(&["code", "markdown"])),
            ("edit_mode", Word(&["replace", "insert", "delete"])),
        ],
    ),
    ("PowerShell", SHELL_FIELDS),
    (
        "Read",
        &[
            ("file_path", Text),
            ("offset", WholeFrom(0)),
            ("limit", WholeFrom(1)),
            ("pages", Text),
            ("allow_large", LenientFlag),
        ],
    ),
    ("Skill", &[("skill", Text), ("args", Text)]),
    (
        "TaskCreate",
        &[
            ("subject", Text),
            ("description", Text),
            ("activeForm", Text),
            ("metadata", Table),
        ],
    ),
    (
        "TaskUpdate",
        &[
            ("taskId", Text),
            ("subject", Text),
            ("description", Text),
            ("activeForm", Text),
            (
                "status",
                Word(&["pending", "in_progress", "completed", "deleted"]),
            ),
            ("addBlocks", Texts),
            ("addBlockedBy", Texts),
            ("owner", Text),
            ("metadata", Table),
        ],
    ),
    (
        "WebFetch",
        &[("url", Text), ("prompt", Text), ("offset", Number)],
    ),
    (
        "WebSearch",
        &[
            ("query", Text),
            ("allowed_domains", Texts),
            ("blocked_domains", Texts),
        ],
    ),
    ("Write", &[("file_path", Text), ("content", Text)]),
];

/// The tools whose fields are known, with those fields.
pub fn known() -> impl Iterator<Item = (&'static str, InputFields)> {
    INPUTS.iter().copied()
}

pub fn is_known(tool: &str) -> bool {
    known().any(|(name, _)| name == current_name(tool))
}

/// `None` if the tool lacks the field, or if its fields are not known.
pub fn field_type(tool: &str, field: &str) -> Option<FieldType> {
    let (_, fields) = known().find(|(name, _)| *name == tool)?;
    let (_, field_type) = fields.iter().find(|(name, _)| *name == field)?;
    Some(*field_type)
}

/// What the pattern of a handler's `if` is tested on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum IfSubject {
    ShellCommand,
    PowerShellCommand,
    File,
    Notebook,
    /// What is searched for, and not where.
    SearchPattern,
}

impl IfSubject {
    pub fn field(self) -> &'static str {
        match self {
            Self::ShellCommand | Self::PowerShellCommand => "command",
            Self::File => "file_path",
            Self::Notebook => "notebook_path",
            Self::SearchPattern => "pattern",
        }
    }
}

/// `None` for a tool on which an `if` with a pattern never holds.
pub(super) fn if_subject(tool: &str) -> Option<IfSubject> {
    match tool {
        BASH | "Monitor" => Some(IfSubject::ShellCommand),
        "PowerShell" => Some(IfSubject::PowerShellCommand),
        "Read" | "Write" | "Edit" | "MultiEdit" => Some(IfSubject::File),
        "NotebookEdit" | "NotebookRead" => Some(IfSubject::Notebook),
        "Grep" | "Glob" => Some(IfSubject::SearchPattern),
        _ => None,
    }
}
