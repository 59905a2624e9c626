//! The messages that scenarios put into the model's mouth. Files are named from the project.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::isolation::PROJECT;

/// One assistant message.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Turn {
    /// The content blocks, in the form of the Messages API. The model adds the ids of calls.
    pub blocks: Vec<Value>,
    /// The tokens in the context. Without it, the context grows a little with each message.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub depth: Option<u32>,
    /// How much longer than usual the model takes.
    #[serde(skip_serializing_if = "Duration::is_zero")]
    pub delay: Duration,
}

impl Turn {
    fn of(block: Value) -> Self {
        Self {
            blocks: vec![block],
            ..Self::default()
        }
    }

    /// Both in one message, which makes their calls parallel.
    pub fn and(mut self, other: Self) -> Self {
        self.blocks.extend(other.blocks);
        self
    }

    /// With the context this many tokens deep.
    pub fn at(mut self, depth: u32) -> Self {
        self.depth = Some(depth);
        self
    }

    pub fn after(mut self, delay: Duration) -> Self {
        self.delay = delay;
        self
    }

    pub fn starts_background_work(&self) -> bool {
        let mut blocks = self.blocks.iter();
        blocks
            .any(|block| block["input"]["run_in_background"] == true || block["name"] == "Monitor")
    }
}

/// A message with no block at all.
pub fn silence() -> Turn {
    Turn::default()
}

pub fn say(text: &str) -> Turn {
    Turn::of(json!({ "type": "text", "text": text }))
}

pub fn call(tool: &str, input: Value) -> Turn {
    Turn::of(json!({ "type": "tool_use", "name": tool, "input": input }))
}

pub fn bash(command: &str) -> Turn {
    call("Bash", json!({ "command": command }))
}

pub fn grep(pattern: &str) -> Turn {
    call("Grep", json!({ "pattern": pattern }))
}

pub fn read(file: &str) -> Turn {
    call("Read", json!({ "file_path": absolute(file) }))
}

pub fn write(file: &str, content: &str) -> Turn {
    call(
        "Write",
        json!({ "file_path": absolute(file), "content": content }),
    )
}

pub fn edit(file: &str, old: &str, new: &str) -> Turn {
    let input = json!({ "file_path": absolute(file), "old_string": old, "new_string": new });
    call("Edit", input)
}

/// Whether the main agent waits for a subagent.
#[derive(PartialEq, Eq)]
pub enum Delegation {
    Foreground,
    Background,
}

/// Starts a general-purpose subagent. Its own turns are scripted with `Rig::answer`.
pub fn delegate(description: &str, prompt: &str, delegation: Delegation) -> Turn {
    let input = json!({
        "subagent_type": "general-purpose",
        "description": description,
        "prompt": prompt,
        "run_in_background": delegation == Delegation::Background,
    });
    call("Agent", input)
}

fn absolute(file: &str) -> String {
    format!("{PROJECT}/{file}")
}
