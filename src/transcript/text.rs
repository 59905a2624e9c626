//! What the wording of a record means, where no field says it.

use crate::protocol::{CallStatus, is_notification, is_receipt};

/// What the text of a `user` record is.
#[derive(Debug, PartialEq)]
pub enum Input {
    Prompt(String),
    /// A slash command that is a prompt only if the model answers it: built-in ones run locally.
    Command(String),
    /// Output of a local command, or a `!` line.
    Local,
    Interrupt,
    StopFeedback,
    Other,
}

pub fn input(text: &str, is_meta: bool) -> Input {
    let text = without_injected(text);
    let starts = |openings: &[&str]| openings.iter().any(|opening| text.starts_with(opening));
    let command = || {
        let (name, args) = (between(text, "command-name"), between(text, "command-args"));
        format!("/{} {args}", name.trim_start_matches('/'))
            .trim_end()
            .to_owned()
    };
    if starts(&["Stop hook feedback:", "SubagentStop hook feedback:"]) {
        Input::StopFeedback
    } else if is_notification(text) {
        Input::Prompt(text.into())
    } else if is_meta || starts(&["This session is being continued from a previous conversation"]) {
        Input::Other
    } else if starts(&["[Request interrupted by user"]) {
        Input::Interrupt
    } else if starts(&[
        "<local-command-",
        "<bash-input>",
        "<bash-stdout>",
        "<bash-stderr>",
    ]) {
        Input::Local
    } else if starts(&["<command-message>"]) {
        Input::Prompt(command())
    } else if starts(&["<command-name>"]) {
        Input::Command(command())
    } else {
        Input::Prompt(text.into())
    }
}

/// The text after the context that editors and the client put in front of it.
pub fn without_injected(mut text: &str) -> &str {
    let after = |text: &str, tag: &str| {
        let closing = text
            .strip_prefix('<')?
            .starts_with(tag)
            .then(|| format!("</{tag}>"))?;
        text.find(&closing).map(|at| at + closing.len())
    };
    let tags = ["system-reminder", "ide_opened_file", "ide_selection"];
    while let Some(end) = tags.iter().find_map(|tag| after(text.trim_start(), tag)) {
        text = &text.trim_start()[end..];
    }
    text.trim_start()
}

fn between<'a>(text: &'a str, tag: &str) -> &'a str {
    let inside = text
        .split_once(&format!("<{tag}>"))
        .and_then(|(_, rest)| rest.split_once(&format!("</{tag}>")));
    inside.map_or("", |(inside, _)| inside.trim())
}

/// A blocked prompt is stored only inside the notice about it.
pub fn blocked_prompt(notice: &str) -> Option<&str> {
    let rest = notice.strip_prefix("UserPromptSubmit operation blocked by hook")?;
    rest.split_once("\n\nOriginal prompt: ")
        .map(|(_, prompt)| prompt)
}

/// How a call with an error result ended. Before `toolDenialKind`, only the wording tells a refusal from a failure.
pub fn error_status(text: &str, has_denial_kind: bool) -> CallStatus {
    const INVALID: &[&str] = &[
        "<tool_use_error>",
        "InputValidationError",
        "File has not been read yet",
        "File has been modified since read",
        "String to replace not found",
        "No changes to make: old_string",
    ];
    const DENIED: &[&str] = &[
        "The user doesn't want to",
        "User chose to stay in plan mode",
        "[Request interrupted by user",
        "Claude requested permissions to",
        "Permission to use ",
        "Permission for this ",
        "This command requires approval",
        "This Bash command contains multiple operations",
        "PreToolUse:",
        "Hook PreToolUse:",
    ];
    let first_line = text.lines().next().unwrap_or_default();
    let says = |phrase: &str| !text.starts_with("Exit code") && first_line.contains(phrase);
    if INVALID.iter().any(|opening| text.starts_with(opening))
        || says("matches of the string to replace")
    {
        CallStatus::Invalid
    } else if has_denial_kind
        || DENIED.iter().any(|opening| text.starts_with(opening))
        || ["operation blocked by hook", "was blocked. For security"]
            .into_iter()
            .any(says)
    {
        CallStatus::Denied
    } else {
        CallStatus::Failed
    }
}

/// Whether a result, as JSON, is the receipt for work that goes on in the background.
pub fn starts_background_work(content: &[u8]) -> bool {
    let text = content
        .strip_prefix(b"[{\"type\":\"text\",\"text\":")
        .unwrap_or(content);
    text.strip_prefix(b"\"").is_some_and(is_receipt)
}
