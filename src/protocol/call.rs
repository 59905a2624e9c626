//! One use of a tool: its input, how it ended, and its result.

use std::sync::Arc;

use serde_json::Value;

use super::{EventContext, EventKind, ToolKind, WrittenInput, response};
use crate::base::{json, path};

/// How the model is told that a call goes on in the background.
const RECEIPT_OPENINGS: [&str; 6] = [
    "Monitor started (task",
    "Workflow launched in background",
    "Command was manually backgrounded",
    "Async agent launched",
    "Command running in background",
    "Command did not complete within",
];
/// Fields of a result that hold none of its words. Transcripts drop a large `originalFile`, so
/// reading it would make replay and the live hook differ.
const WORDLESS_FIELDS: [&str; 4] = ["type", "originalFile", "base64", "data"];

/// How a call ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CallStatus {
    Ok,
    Failed,
    /// A hook, a permission rule or the user refused it.
    Denied,
    /// Claude Code rejected its input before any hook saw it.
    Invalid,
    /// It has no result, or none is known.
    Pending,
}

impl CallStatus {
    pub fn name(self) -> &'static str {
        match self {
            Self::Ok => "ok",
            Self::Failed => "failed",
            Self::Denied => "denied",
            Self::Invalid => "invalid",
            Self::Pending => "pending",
        }
    }
}

/// Gives a call's result as an event of the given kind carries it.
pub type FetchResponse = Box<dyn Fn(&Call, EventKind) -> Value + Send + Sync>;

/// One use of a tool.
pub struct Call {
    /// Its place among the calls of its session, or of its live event.
    pub index: usize,
    pub id: String,
    pub tool: Arc<str>,
    pub raw_input: WrittenInput,
    pub status: CallStatus,
    /// The context in which it started: its own `cd` has not happened yet.
    pub context: Arc<EventContext>,
    /// A result can be large and is rarely needed, so it is not kept in memory.
    pub fetch_response: Option<FetchResponse>,
}

impl Call {
    pub fn tool_kind(&self) -> ToolKind {
        ToolKind::of(&self.tool)
    }

    /// The input as hooks get it, with `file_path` made absolute.
    pub fn input(&self) -> Value {
        let mut input = json::value(&self.raw_input.whole());
        let EventContext { cwd, home, .. } = &*self.context;

        // Resolving would respell a Windows path, which hooks get as it was written.
        if let Some(Value::String(file)) = input.get_mut("file_path")
            && !path::has_drive(file)
            && !path::has_drive(cwd)
        {
            *file = path::resolve(cwd, &path::expand_home(file, home));
        }
        input
    }

    /// The result as an event of this kind carries it.
    pub fn response(&self, kind: EventKind) -> Value {
        let Some(fetch) = &self.fetch_response else {
            return Value::Null;
        };
        match fetch(self, kind) {
            Value::String(text)
                if kind == EventKind::PostToolUse && self.context.agent.is_some() =>
            {
                response::rebuilt(self, text)
            }
            response => response,
        }
    }

    /// The words in that result.
    pub fn response_text(&self, kind: EventKind) -> String {
        let response = self.response(kind);
        let mut texts = Vec::new();
        collect_text(&response, &mut texts);
        texts.join("\n")
    }

    /// Whether the result is only a receipt, as it also is for a command that ran out of time.
    pub fn went_to_background(&self) -> bool {
        match self.response(EventKind::PostToolUse) {
            Value::String(text) => is_receipt(text.as_bytes()),
            response => !response["backgroundTaskId"].is_null() || response["isAsync"] == true,
        }
    }
}

/// Whether a result, as the model sees it, says that the work goes on in the background.
pub fn is_receipt(text: &[u8]) -> bool {
    RECEIPT_OPENINGS
        .iter()
        .any(|opening| text.starts_with(opening.as_bytes()))
}

fn collect_text<'a>(value: &'a Value, texts: &mut Vec<&'a str>) {
    match value {
        Value::String(text) if !text.is_empty() => texts.push(text),
        Value::Array(items) => {
            for item in items {
                collect_text(item, texts);
            }
        }
        Value::Object(fields) => {
            for (key, item) in fields {
                if !WORDLESS_FIELDS.contains(&key.as_str()) {
                    collect_text(item, texts);
                }
            }
        }
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn call(cwd: &str, input: &Value, response: Value) -> Call {
        Call {
            index: 0,
            id: String::new(),
            tool: "".into(),
            raw_input: serde_json::value::to_raw_value(input).unwrap().into(),
            status: CallStatus::Ok,
            context: Arc::new(EventContext {
                cwd: cwd.into(),
                home: "/home/me".into(),
                ..EventContext::default()
            }),
            fetch_response: Some(Box::new(move |_, _| response.clone())),
        }
    }

    #[test]
    fn hooks_get_an_absolute_file_path() {
        for (cwd, written, expected) in [
            ("/shop/src", "../a.rs", "/shop/a.rs"),
            ("/shop", "~/a.rs", "/home/me/a.rs"),
            (r"D:\shop", r"D:\shop\a.rs", r"D:\shop\a.rs"),
        ] {
            let call = call(cwd, &json!({ "file_path": written }), Value::Null);
            assert_eq!(call.input()["file_path"], expected);
        }
    }

    #[test]
    fn the_words_of_a_result_leave_out_its_bulk() {
        for (response, expected) in [
            (json!("plain"), "plain"),
            (json!({ "stdout": "a", "stderr": "", "code": 1 }), "a"),
            (json!([{ "type": "text", "text": "a" }, "b"]), "a\nb"),
            (json!({ "originalFile": "old", "content": "new" }), "new"),
        ] {
            let call = call("/", &Value::Null, response);
            assert_eq!(call.response_text(EventKind::PostToolUse), expected);
        }
    }
}
