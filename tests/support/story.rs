//! Writes made-up sessions in the transcript format.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::scratch::Scratch;

/// A session that is told one record after the other. Its calls have the ids `toolu_0`,
/// `toolu_1` and so on.
pub struct Story {
    pub records: Vec<Value>,
    name: String,
    cwd: PathBuf,
    calls: usize,
}

/// What the model is told about its call.
#[derive(Clone, Copy)]
pub enum CallResult<'a> {
    Ok(&'a str),
    /// The wording tells whether the call failed, was invalid, or was denied.
    Error(&'a str),
}

impl Story {
    pub fn new(name: &str, cwd: &Path) -> Self {
        Self {
            records: Vec::new(),
            name: name.into(),
            cwd: cwd.into(),
            calls: 0,
        }
    }

    /// The session `s` of the scratch project, with no record yet.
    pub fn begin(scratch: &Scratch) -> Self {
        Self::new("s", &scratch.project)
    }

    /// The session `s`, with one turn that runs the commands.
    pub fn of_commands(scratch: &Scratch, commands: &[&str]) -> Self {
        let mut story = Self::begin(scratch).prompt("Go.");
        for command in commands {
            story = story.bash(command);
        }
        story.say("Done.")
    }

    pub fn prompt(self, text: &str) -> Self {
        self.record("user", text.into())
    }

    pub fn say(self, text: &str) -> Self {
        self.record("assistant", json!([{ "type": "text", "text": text }]))
    }

    pub fn bash(self, command: &str) -> Self {
        self.call("Bash", json!({ "command": command }))
    }

    /// A call that succeeds.
    pub fn call(self, tool: &str, input: Value) -> Self {
        self.call_with(tool, input, CallResult::Ok("ok"))
    }

    /// Adds two records: the call, and its result.
    pub fn call_with(mut self, tool: &str, input: Value, result: CallResult) -> Self {
        let id = format!("toolu_{}", self.calls);
        self.calls += 1;

        let (CallResult::Ok(text) | CallResult::Error(text)) = result;
        let call = json!([{ "type": "tool_use", "id": id, "name": tool, "input": input }]);
        let answer = json!([{
            "tool_use_id": id,
            "type": "tool_result",
            "content": text,
            "is_error": matches!(result, CallResult::Error(_)),
        }]);
        self.record("assistant", call).record("user", answer)
    }

    /// Adds what a hook left, such as `{"type": "hook_success", …}`.
    pub fn attach(self, attachment: Value) -> Self {
        self.with_fields(json!({ "type": "attachment", "attachment": attachment }))
    }

    /// Adds a record that is no message.
    pub fn with_fields(mut self, mut record: Value) -> Self {
        record["uuid"] = format!("{}-{}", self.name, self.records.len()).into();
        record["timestamp"] = "2027-01-02T10:00:00.000Z".into();
        self.records.push(record);
        self
    }

    /// The transcript.
    pub fn text(&self) -> String {
        self.records
            .iter()
            .map(|record| format!("{record}\n"))
            .collect()
    }

    /// Saves it in the project, as `NAME.jsonl`.
    pub fn save(&self, scratch: &Scratch) -> PathBuf {
        scratch.write(format!("{}.jsonl", self.name), &self.text())
    }

    fn record(mut self, role: &str, content: Value) -> Self {
        let uuid = format!("{}-{}", self.name, self.records.len());
        let usage = json!({ "input_tokens": 1000 * self.records.len() });
        // The fields stand in the client's order, so that the reader can skim the line.
        self.records.push(json!({
            "parentUuid": null,
            "type": role,
            "message": { "id": uuid, "role": role, "content": content, "usage": usage },
            "uuid": uuid,
            "timestamp": "2027-01-02T10:00:00.000Z",
            "cwd": self.cwd,
            "sessionId": self.name,
            "gitBranch": "main",
        }));
        self
    }
}
