//! The calls that a patch stands for, in the format that begins with `*** Begin Patch`.

use std::path::Path;

use serde_json::{Value, json};

/// The payload once for each change of the patch, or as it is if there is none.
pub fn payloads(patch: &str, sent: &Value) -> Vec<Value> {
    let folder = sent["cwd"].as_str().unwrap_or_default();
    let mut payloads = Vec::new();
    for (number, (tool, input)) in calls(patch, folder).into_iter().enumerate() {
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

/// A tool and its input for each change. Claude Code deletes and moves files in the shell.
fn calls(patch: &str, folder: &str) -> Vec<(&'static str, Value)> {
    let absolute = |path: &str| Path::new(folder).join(path.trim()).display().to_string();
    let mut calls = Vec::new();
    let mut updated = String::new();

    for section in format!("\n{}", patch.trim_start()).split("\n*** ") {
        let (header, body) = section.split_once('\n').unwrap_or((section, ""));
        let Some((verb, path)) = header.split_once(": ") else {
            // `End of File` closes a hunk, and more hunks of the same file may follow it.
            calls.extend(edit(&updated, body));
            continue;
        };
        let path = absolute(path);
        match verb {
            "Add File" => {
                let input = json!({ "file_path": path, "content": side(body, '+') });
                calls.push(("Write", input));
            }
            "Delete File" => calls.extend(command(&["rm", &path])),
            "Update File" => {
                updated = path;
                calls.extend(edit(&updated, body));
            }
            "Move to" => {
                calls.extend(command(&["mv", &updated, &path]));
                updated = path;
                calls.extend(edit(&updated, body));
            }
            _ => {}
        }
    }
    calls
}

fn edit(path: &str, hunks: &str) -> Option<(&'static str, Value)> {
    let input = json!({
        "file_path": path,
        "old_string": side(hunks, '-'),
        "new_string": side(hunks, '+'),
    });
    (!hunks.trim().is_empty()).then_some(("Edit", input))
}

fn command(words: &[&str]) -> Option<(&'static str, Value)> {
    let line = shlex::try_join(words.iter().copied()).ok()?;
    Some(("Bash", json!({ "command": line })))
}

/// The lines that have this sign, with the unchanged ones around them.
fn side(hunks: &str, sign: char) -> String {
    let lines = hunks
        .lines()
        .filter_map(|line| line.strip_prefix([sign, ' ']));
    lines.flat_map(|line| [line, "\n"]).collect()
}
