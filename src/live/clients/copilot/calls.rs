//! Copilot CLI's tool calls under Claude Code's names for their fields.

use serde_json::{Value, json};

use crate::live::clients::{name_real_shell, patch, put_command_result};

/// Copilot CLI's name and Claude Code's, for each field of Read, Write and Edit that differs.
const FILE_FIELDS: [(&str, &str); 4] = [
    ("path", "file_path"),
    ("file_text", "content"),
    ("old_str", "old_string"),
    ("new_str", "new_string"),
];
/// The same for Grep and Glob. There it may also hold a list.
const SEARCH_FIELDS: [(&str, &str); 1] = [("paths", "path")];

/// One payload, or one for each file of a patch or each path of a search.
pub fn as_claude_payloads(sent: &Value) -> Vec<Value> {
    let mut payload = sent.clone();
    translate_result(&mut payload);

    if let Some(text) = sent["tool_input"].as_str() {
        return patch::payloads(text, &payload);
    }
    for (theirs, ours) in differing_fields(sent) {
        rename(&mut payload["tool_input"], theirs, ours);
    }
    name_real_shell(&mut payload);

    let Some(paths) = searched_paths(sent) else {
        return vec![payload];
    };
    let mut payloads = Vec::new();
    for path in paths {
        payload["tool_input"]["path"] = path.clone();
        payloads.push(payload.clone());
    }
    payloads
}

/// Whether the call stands for several, whose new inputs could not be made into one.
pub fn is_taken_apart(sent: &Value) -> bool {
    sent["tool_input"].is_string() || searched_paths(sent).is_some()
}

/// `None` unless the call is a search of a list of paths.
fn searched_paths(sent: &Value) -> Option<&Vec<Value>> {
    let paths = sent["tool_input"]["paths"].as_array()?;
    (differing_fields(sent) == SEARCH_FIELDS && !paths.is_empty()).then_some(paths)
}

/// Makes a rewritten input one that Copilot CLI takes.
pub fn restore_field_names(input: &mut Value, sent: &Value) {
    for (theirs, ours) in differing_fields(sent) {
        rename(input, ours, theirs);
    }
}

fn differing_fields(sent: &Value) -> &'static [(&'static str, &'static str)] {
    match sent["tool_name"].as_str() {
        Some("Read" | "Write" | "Edit") => &FILE_FIELDS,
        Some("Grep" | "Glob") => &SEARCH_FIELDS,
        _ => &[],
    }
}

fn rename(input: &mut Value, from: &str, to: &str) {
    if let Some(fields) = input.as_object_mut()
        && let Some(value) = fields.remove(from)
    {
        fields.insert(to.into(), value);
    }
}

/// A command that fails is a success there, and only the end of its text has the exit code.
fn translate_result(payload: &mut Value) {
    let Some(text) = payload["tool_result"]["text_result_for_llm"].as_str() else {
        return;
    };
    let text = text.to_owned();
    if payload["tool_name"] != "Bash" {
        payload["tool_response"] = json!(text);
        return;
    }

    match output_and_exit_code(&text) {
        Some((output, code)) => put_command_result(payload, output, Some(code)),
        None => put_command_result(payload, &text, None),
    }
}

fn output_and_exit_code(text: &str) -> Option<(&str, i64)> {
    let (output, ending) = text.trim_end().rsplit_once("<shellId: ")?;
    let (_, code) = ending
        .strip_suffix('>')?
        .split_once(" completed with exit code ")?;
    Some((output.trim_end_matches('\n'), code.parse().ok()?))
}
