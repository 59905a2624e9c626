//! What the wording of a record means, where no field says it.

use super::record::{Content, Record, or_empty};
use crate::protocol::{CallStatus, is_receipt, prompt};

const STOP_FEEDBACK: &[&str] = &[
    "Stop hook feedback:",
    "SubagentStop hook feedback:",
    "[structured-output-enforce]",
];
const COMPACTION_SUMMARY: &str = "This session is being continued from a previous conversation";
const SUMMARY_ENDINGS: [&str; 2] = [
    "If you need specific details from before compaction",
    "Continue the conversation from where it left off",
];
/// How the results start whose record has more to say than that the call succeeded.
const TELLING_RESULTS: [&str; 2] = ["User has approved", "Scheduled "];
/// What the client says to a model whose message was empty.
const NUDGE: &str = "[Your previous response had no visible output";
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
    /// The text that UserPromptSubmit carried.
    Prompt(String),
    /// A slash command that is a prompt only if the model answers it: built-in ones run locally.
    SlashCommand(String),
    /// Output of a local command, or a `!` line.
    Local,
    Interrupt,
    StopFeedback,
    /// The model said nothing, and is asked once more. If it stays silent, the turn ends.
    Nudge,
    CompactionSummary(String),
    Other,
}

impl UserText {
    pub fn of(record: &Record, content: &Content) -> Self {
        let whole = content.text();
        let text = prompt::without_context(&whole);
        let is_meta = record.is_meta == Some(true);

        if starts_with_any(text, STOP_FEEDBACK) {
            Self::StopFeedback
        } else if prompt::typed_part(text).is_none() {
            Self::Prompt(whole)
        } else if record.is_compact_summary == Some(true) || text.starts_with(COMPACTION_SUMMARY) {
            Self::CompactionSummary(summary_in(text).into())
        } else if is_meta && or_empty(&record.prompt_source) == "system" {
            // Another agent's message, or a scheduled prompt.
            Self::Prompt(prompt::sent_block(text).unwrap_or(text).into())
        } else if is_meta && text.starts_with(NUDGE) {
            Self::Nudge
        } else if is_meta {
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
            Self::Prompt(whole)
        }
    }
}

fn starts_with_any(text: &str, openings: &[&str]) -> bool {
    openings.iter().any(|opening| text.starts_with(opening))
}

/// A slash command as it was typed, from the tags in which it is stored.
fn slash_command(text: &str) -> String {
    let name = prompt::tag_value(text, "command-name").unwrap_or_default();
    let args = prompt::tag_value(text, "command-args").unwrap_or_default();
    let typed = format!("/{} {args}", name.trim_start_matches('/'));
    typed.trim_end().to_owned()
}

/// What the model wrote, without the sentences that the client stores around it.
fn summary_in(stored: &str) -> &str {
    let (_, rest) = stored.split_once("\n\n").unwrap_or_default();
    let rest = prompt::without_context(rest);
    let end = SUMMARY_ENDINGS
        .iter()
        .filter_map(|words| rest.rfind(words))
        .min();
    rest[..end.unwrap_or(rest.len())].trim()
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
    is_receipt(opening(content))
}

/// Whether the fields around a successful result, which is given as JSON, are needed too.
pub fn needs_whole_record(content: &[u8]) -> bool {
    let text = opening(content);
    let mut telling = TELLING_RESULTS.iter();
    is_receipt(text) || telling.any(|words| text.starts_with(words.as_bytes()))
}

/// The JSON from the result's first letter on. A result is a string, or a list of blocks.
fn opening(content: &[u8]) -> &[u8] {
    let first_block = content.strip_prefix(b"[{\"type\":\"text\",\"text\":");
    let quoted = first_block.unwrap_or(content);
    quoted.strip_prefix(b"\"").unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_a_user_record_is() {
        let skill = "<command-message>x</command-message><command-name>/ship</command-name>\
                     <command-args>now</command-args>";
        let summary = format!(
            "{COMPACTION_SUMMARY}.\n\nWe fixed it.\n\n{}.",
            SUMMARY_ENDINGS[0]
        );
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
            (&summary, UserText::CompactionSummary("We fixed it.".into())),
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
