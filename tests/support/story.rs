//! Writes made-up sessions in the transcript format.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::scratch::Scratch;

/// Call N has the id `toolu_N`.
pub struct Story {
    pub records: Vec<Value>,
    name: String,
    cwd: PathBuf,
    calls: usize,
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

    /// One turn that runs the commands.
    pub fn of_commands(scratch: &Scratch, commands: &[&str]) -> Self {
        commands
            .iter()
            .fold(
                Self::new("s", &scratch.project).prompt("Go."),
                |story, command| story.bash(command),
            )
            .say("Done.")
    }

    pub fn record(mut self, role: &str, content: Value) -> Self {
        let uuid = format!("{}-{}", self.name, self.records.len());
        let usage = json!({ "input_tokens": 1000 * self.records.len() });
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

    pub fn prompt(self, text: &str) -> Self {
        self.record("user", text.into())
    }

    pub fn say(self, text: &str) -> Self {
        self.record("assistant", json!([{ "type": "text", "text": text }]))
    }

    pub fn call_with(mut self, tool: &str, input: Value, result: &str, is_error: bool) -> Self {
        let id = format!("toolu_{}", self.calls);
        self.calls += 1;
        self.record("assistant", json!([{ "type": "tool_use", "id": id, "name": tool, "input": input }])).record(
            "user",
            json!([{ "tool_use_id": id, "type": "tool_result", "content": result, "is_error": is_error }]),
        )
    }

    pub fn call(self, tool: &str, input: Value) -> Self {
        self.call_with(tool, input, "ok", false)
    }

    pub fn bash(self, command: &str) -> Self {
        self.call("Bash", json!({ "command": command }))
    }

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
}
