//! What the wording of a record means, where no field says it.

use super::record::{Content, Record};
use crate::protocol::{CallStatus, is_notification, is_receipt};

/// The context that editors and the client put in front of what was typed.
const INJECTED_TAGS: [&str; 3] = ["system-reminder", "ide_opened_file", "ide_selection"];
const STOP_FEEDBACK: &[&str] = &["Stop hook feedback:", "SubagentStop hook feedback:"];
const COMPACTION_SUMMARY: &str = "This session is being continued from a previous conversation";
const INTERRUPTED: &str = "[Request interrupted by user";
const LOCAL: &[&str] = &[
    "<local-command-",
    "<bash-input>",
    "<bash-stdout>",
    "<bash-stderr>",
];

/// How the result of an invalid call starts. All but the first are from before version 2.
const INVALID: &[&str] = &[
    "<tool_use_error>",
    "InputValidationError",
    "File has not been read yet",
    "File has been modified since read",
    "String to replace not found",
    "No changes to make: old_string",
];
/// How the result of a refused call starts.
const DENIED: &[&str] = &[
    "The user doesn't want to",
    "User chose to stay in plan mode",
    INTERRUPTED,
    "Claude requested permissions to",
    "Permission to use ",
    "Permission for this ",
    "This command requires approval",
    "This Bash command contains multiple operations",
    "PreToolUse:",
    "Hook PreToolUse:",
];

/// What the text of a `user` record is.
#[derive(Debug, PartialEq)]
pub enum UserText {
    Prompt(String),
    /// A slash command that is a prompt only if the model answers it: built-in ones run locally.
    SlashCommand(String),
    /// Output of a local command, or a `!` line.
    Local,
    Interrupt,
    StopFeedback,
    Other,
}

impl UserText {
    pub fn of(record: &Record, content: &Content) -> Self {
        let whole = content.text();
        let text = without_injected(&whole);
        let is_from_client = record.is_meta == Some(true)
            || record.is_compact_summary == Some(true)
            || text.starts_with(COMPACTION_SUMMARY);

        if starts_with_any(text, STOP_FEEDBACK) {
            Self::StopFeedback
        } else if is_notification(text) {
            Self::Prompt(text.into())
        } else if is_from_client {
            Self::Other
        } else if text.starts_with(INTERRUPTED) {
            Self::Interrupt
        } else if starts_with_any(text, LOCAL) {
            Self::Local
        } else if text.starts_with("<command-message>") {
            // Only a user's own commands and skills are stored with the message first.
            Self::Prompt(slash_command(text))
        } else if text.starts_with("<command-name>") {
            Self::SlashCommand(slash_command(text))
        } else {
            Self::Prompt(text.into())
        }
    }
}

fn starts_with_any(text: &str, openings: &[&str]) -> bool {
    openings.iter().any(|opening| text.starts_with(opening))
}

/// A slash command as it was typed, from the tags in which it is stored.
fn slash_command(text: &str) -> String {
    let name = between(text, "command-name").trim_start_matches('/');
    let args = between(text, "command-args");
    format!("/{name} {args}").trim_end().to_owned()
}

fn between<'a>(text: &'a str, tag: &str) -> &'a str {
    text.split_once(&format!("<{tag}>"))
        .and_then(|(_, rest)| rest.split_once(&format!("</{tag}>")))
        .map_or("", |(inside, _)| inside.trim())
}

/// The text after the context that editors and the client put in front of it.
pub fn without_injected(text: &str) -> &str {
    let mut text = text.trim_start();
    while let Some(rest) = INJECTED_TAGS.iter().find_map(|tag| after_block(text, tag)) {
        text = rest.trim_start();
    }
    text
}

/// What follows the block with this tag, if the text starts with one.
fn after_block<'a>(text: &'a str, tag: &str) -> Option<&'a str> {
    let inside = text.strip_prefix('<')?.strip_prefix(tag)?;
    let (_, rest) = inside.split_once(&format!("</{tag}>"))?;
    Some(rest)
}

/// A blocked prompt is stored only inside the notice about it.
pub fn blocked_prompt(notice: &str) -> Option<&str> {
    let rest = notice.strip_prefix("UserPromptSubmit operation blocked by hook")?;
    let (_, prompt) = rest.split_once("\n\nOriginal prompt: ")?;
    Some(prompt)
}

/// How a call ended whose result is this error. Before `toolDenialKind`, only the wording tells a
/// refusal from a failure.
pub fn error_status(text: &str, record: &Record) -> CallStatus {
    // What follows an exit code is the command's own output, which can say anything.
    let first_line = match text.lines().next() {
        Some(line) if !line.starts_with("Exit code") => line,
        _ => "",
    };

    if starts_with_any(text, INVALID) || first_line.contains("matches of the string to replace") {
        CallStatus::Invalid
    } else if record.tool_denial_kind.is_some()
        || starts_with_any(text, DENIED)
        || first_line.contains("operation blocked by hook")
        || first_line.contains("was blocked. For security")
    {
        CallStatus::Denied
    } else {
        CallStatus::Failed
    }
}

/// Whether a result, as JSON, is the receipt for work that goes on in the background.
pub fn starts_background_work(content: &[u8]) -> bool {
    // The result is a string, or a list of blocks.
    let first_block = content.strip_prefix(b"[{\"type\":\"text\",\"text\":");
    let quoted = first_block.unwrap_or(content);
    quoted.strip_prefix(b"\"").is_some_and(is_receipt)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_a_user_record_is() {
        let skill = "<command-message>x</command-message><command-name>/ship</command-name>\
                     <command-args>now</command-args>";
        for (text, expected) in [
            ("hello", UserText::Prompt("hello".into())),
            (skill, UserText::Prompt("/ship now".into())),
            (
                "<command-name>/usage</command-name>",
                UserText::SlashCommand("/usage".into()),
            ),
            ("<bash-input>ls</bash-input>", UserText::Local),
            ("[Request interrupted by user]", UserText::Interrupt),
            ("Stop hook feedback:\nNo.", UserText::StopFeedback),
            (COMPACTION_SUMMARY, UserText::Other),
        ] {
            let json = serde_json::to_string(text).unwrap();
            let content = serde_json::from_str(&json).unwrap();
            assert_eq!(UserText::of(&Record::default(), &content), expected);
        }
    }

    #[test]
    fn what_an_error_means() {
        for (text, expected) in [
            ("<tool_use_error>No such tool", CallStatus::Invalid),
            (
                "Found 2 matches of the string to replace",
                CallStatus::Invalid,
            ),
            ("PreToolUse:Bash hook error: No.", CallStatus::Denied),
            ("Bash operation blocked by hook:", CallStatus::Denied),
            ("Exit code 1 operation blocked by hook", CallStatus::Failed),
            ("File does not exist.", CallStatus::Failed),
        ] {
            assert_eq!(error_status(text, &Record::default()), expected, "{text}");
        }
    }
}
