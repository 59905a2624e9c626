//! The calls that a patch stands for.

use std::path::Path;

use serde_json::{Value, json};

use crate::shell::patch::{self, PatchChange};

/// The payload once for each change of the patch, or as it is if there is none.
pub fn payloads(patch: &str, sent: &Value) -> Vec<Value> {
    let folder = sent["cwd"].as_str().unwrap_or_default();
    let changes = patch::changes(patch);
    let calls = changes.iter().filter_map(|change| call(change, folder));

    let mut payloads = Vec::new();
    for (number, (tool, input)) in calls.enumerate() {
        let mut payload = sent.clone();
        payload["tool_name"] = json!(tool);
        payload["tool_input"] = input;
        // History counts an id once.
        if let Some(id) = sent["tool_use_id"].as_str() {
            payload["tool_use_id"] = json!(format!("{id}-{number}"));
        }
        payloads.push(payload);
    }
    if payloads.is_empty() {
        payloads.push(sent.clone());
    }
    payloads
}

/// The tool and its input for a change. Claude Code deletes and moves files in the shell.
fn call(change: &PatchChange, folder: &str) -> Option<(&'static str, Value)> {
    let absolute = |path: &str| Path::new(folder).join(path).display().to_string();
    match change {
        PatchChange::Add(path, hunks) => {
            let input = json!({ "file_path": absolute(path), "content": hunks.after() });
            Some(("Write", input))
        }
        PatchChange::Update(path, hunks) => {
            let input = json!({
                "file_path": absolute(path),
                "old_string": hunks.before(),
                "new_string": hunks.after(),
            });
            // A file can be moved and stay as it is.
            (input["old_string"] != "" || input["new_string"] != "").then_some(("Edit", input))
        }
        PatchChange::Delete(path) => command(&["rm", &absolute(path)]),
        PatchChange::Move { from, to } => command(&["mv", &absolute(from), &absolute(to)]),
    }
}

fn command(words: &[&str]) -> Option<(&'static str, Value)> {
    let line = shlex::try_join(words.iter().copied()).ok()?;
    Some(("Bash", json!({ "command": line })))
}
