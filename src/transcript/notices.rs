//! The records which show that something other than a tool call may have changed files. Only
//! scripts need them, so they are looked for on request.

use std::ops::ControlFlow;
use std::sync::LazyLock;

use regex::bytes::Regex;
use serde_json::Value;

use super::{Origin, Session, lines};
use crate::base::json;

/// How the client tells the model that a hook has changed the file of its call.
const HOOK_MODIFIED: &str = "PostToolUse hook modified ";
const USERS_COMMAND: &str = "<bash-input>";

/// Rules out nearly every line without parsing it.
static MAY_BE_NOTICE: LazyLock<Regex> = LazyLock::new(|| {
    let signs = r#""edited_text_file"|"hookEvent"|"hookInfos"|PostToolUse:|<bash-input>"#;
    Regex::new(signs).expect("the pattern is valid")
});

pub struct FileNotice {
    pub origin: Origin,
    pub kind: NoticeKind,
}

#[derive(Debug, PartialEq)]
pub enum NoticeKind {
    /// The client found this file changed since the model last saw it.
    Changed(String),
    /// A hook ran after a call or at a stop. `words` is its command, or the client's remark on it.
    Hook { words: String, call_id: String },
    /// The user ran this with `!`.
    UsersCommand(String),
}

impl NoticeKind {
    /// Whether it is the client's remark that a hook changed the file of its call.
    pub fn is_clients_own(&self) -> bool {
        matches!(self, Self::Hook { words, .. } if words.starts_with(HOOK_MODIFIED))
    }

    fn of(record: &Value) -> Option<Self> {
        let attachment = &record["attachment"];
        if attachment["type"] == "edited_text_file" {
            return Some(Self::Changed(attachment["filename"].as_str()?.into()));
        }
        if let Some(text) = record["message"]["content"].as_str() {
            let (command, _) = text
                .strip_prefix(USERS_COMMAND)?
                .split_once("</bash-input>")?;
            return Some(Self::UsersCommand(command.into()));
        }

        let call_id = attachment["toolUseID"]
            .as_str()
            .or(record["toolUseID"].as_str());
        Some(Self::Hook {
            words: hook_words(record)?,
            call_id: call_id.unwrap_or_default().into(),
        })
    }
}

fn hook_words(record: &Value) -> Option<String> {
    if let Some(hooks) = record["hookInfos"].as_array() {
        let commands = hooks.iter().filter_map(|hook| hook["command"].as_str());
        return Some(commands.collect::<Vec<_>>().join("\n"));
    }
    // Version 1.0 has a sentence, with the command in brackets.
    if let Some(sentence) = record["content"].as_str() {
        let (_, rest) = sentence.split_once("PostToolUse:")?.1.split_once(" [")?;
        return Some(rest.split_once("] ")?.0.into());
    }

    let run = record.get("attachment").or(record.get("data"))?;
    if !matches!(
        run["hookEvent"].as_str()?,
        "PostToolUse" | "Stop" | "SubagentStop"
    ) {
        return None;
    }
    let remark = run["content"][0]
        .as_str()
        .filter(|text| text.starts_with(HOOK_MODIFIED));
    let command = run["command"]
        .as_str()
        .or(run["blockingError"]["command"].as_str());
    Some(remark.or(command)?.into())
}

impl Session {
    /// Reads the session's files again.
    pub fn file_notices(&self) -> Vec<FileNotice> {
        let mut notices = Vec::new();
        for (index, file) in (0..).zip(&self.files) {
            // A file that cannot be read was reported when the session was.
            let _ = lines::each(file, index, |origin, line| {
                if let Some(line) = line
                    && MAY_BE_NOTICE.is_match(line)
                    && let Ok(record) = serde_json::from_str(&json::text(line))
                    && let Some(kind) = NoticeKind::of(&record)
                {
                    notices.push(FileNotice { origin, kind });
                }
                ControlFlow::Continue(())
            });
        }
        notices
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_hook_is_noticed_in_the_form_of_each_version() {
        let run = json!({ "hookEvent": "PostToolUse", "command": "fmt" });
        let sentence = "\u{1b}[1mPostToolUse:Edit\u{1b}[22m [fmt] completed successfully";
        for (record, expected) in [
            (json!({ "attachment": run }), Some("fmt")),
            (json!({ "data": run }), Some("fmt")),
            (json!({ "content": sentence }), Some("fmt")),
            (json!({ "hookInfos": [{ "command": "fmt" }] }), Some("fmt")),
            (
                json!({ "data": { "hookEvent": "PreToolUse", "command": "fmt" } }),
                None,
            ),
            (json!({ "content": "Running PostToolUse:Edit..." }), None),
        ] {
            assert_eq!(hook_words(&record).as_deref(), expected, "{record}");
        }
    }
}
