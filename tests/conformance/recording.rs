//! Stores a session that the client wrote as a bundled recording, without the records and fields
//! that hold the client's own prompts and tools.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use dryhook::base::{files, words};
use serde_json::Value;
use walkdir::WalkDir;

use crate::isolation::{self, HOME};

const KEPT_FIELDS: &str = "type subtype uuid parentUuid isSidechain agentId promptId message \
    toolUseResult toolDenialKind isCompactSummary compactMetadata permissionMode timestamp cwd \
    sessionId version gitBranch attachment toolUseID hookInfos hookErrors permissionDecision";

/// Copies the one session of a scratch folder to `NAME.jsonl`, and its subagents to `NAME/`.
pub fn keep(name: &str, scratch: &Path, folder: &Path) -> Result<()> {
    // Subagents get new ids in each run, so their old files would pile up.
    if folder.join(name).exists() {
        fs::remove_dir_all(folder.join(name))?;
    }

    let home = isolation::seen_from_outside(scratch, HOME)?;
    let recorded = home.join(".claude/projects/-tmp-demo-shop");
    for entry in WalkDir::new(&recorded).into_iter().flatten() {
        let path = entry.path();
        let is_about_subagent = path.to_string_lossy().ends_with(".meta.json");
        if !is_transcript(path) && !is_about_subagent {
            continue;
        }

        let mut text = files::read_existing(path)?;
        if is_transcript(path) {
            text = trimmed_transcript(&text);
        }
        let target = folder.join(renamed(path.strip_prefix(&recorded)?, name));
        files::write(&target, &text)?;
    }
    Ok(())
}

fn is_transcript(path: &Path) -> bool {
    path.extension().is_some_and(|end| end == "jsonl")
}

/// The path with the name in place of the session's id, which is its first part.
fn renamed(path: &Path, name: &str) -> PathBuf {
    let mut parts = path.iter();
    let first = parts.next().unwrap_or_default();
    if is_transcript(first.as_ref()) {
        format!("{name}.jsonl").into()
    } else {
        Path::new(name).join(parts.as_path())
    }
}

fn trimmed_transcript(text: &str) -> String {
    text.lines()
        .flat_map(serde_json::from_str::<Value>)
        .filter_map(trimmed_record)
        .map(|record| format!("{record}\n"))
        .collect()
}

fn trimmed_record(mut record: Value) -> Option<Value> {
    let is_message = matches!(record["type"].as_str()?, "user" | "assistant" | "system");
    let attached = record["attachment"]["type"].as_str().unwrap_or_default();
    if !(is_message || attached.starts_with("hook_")) || record["isMeta"] == true {
        return None;
    }

    // A summary is wrapped in the client's own instructions.
    if record["isCompactSummary"] == true {
        record["message"]["content"] = "[trimmed]".into();
    }
    let fields = record.as_object_mut()?;
    fields.retain(|key, _| words::listed(KEPT_FIELDS, key));
    if let Some(Value::Object(usage)) = record.pointer_mut("/message/usage") {
        usage.retain(|key, _| key.ends_with("_tokens"));
    }
    Some(record)
}
