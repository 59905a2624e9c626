//! The shape that Claude Code demands of a hook's JSON.

use serde_json::{Map, Value};

use crate::protocol::Decision;

/// The decision that a `permissionDecision` or a `behavior` stands for.
pub fn decision_of(word: &str) -> Option<Decision> {
    match word {
        "allow" => Some(Decision::Allow),
        "ask" => Some(Decision::Ask),
        "defer" => Some(Decision::Defer),
        "deny" => Some(Decision::Block),
        _ => None,
    }
}

/// The `permissionDecision` or `behavior` for a decision.
pub fn word_for(decision: Decision) -> Option<&'static str> {
    match decision {
        Decision::None => None,
        Decision::Allow => Some("allow"),
        Decision::Ask => Some("ask"),
        Decision::Defer => Some("defer"),
        Decision::Block => Some("deny"),
    }
}

/// Unknown keys are fine, but a known key of the wrong type spoils the whole output.
pub fn validate(json: &Map<String, Value>) -> Result<(), String> {
    for (key, value) in json {
        let is_valid = match key.as_str() {
            "decision" => matches!(value.as_str(), Some("approve" | "block")),
            "continue" | "suppressOutput" => value.is_boolean(),
            "reason" | "stopReason" | "systemMessage" => value.is_string(),
            "hookSpecificOutput" => value.is_object(),
            _ => true,
        };
        if !is_valid {
            return Err(format!("`{key}` cannot be {value}"));
        }
    }

    match json.get("hookSpecificOutput") {
        Some(Value::Object(specific)) => validate_specific(specific),
        _ => Ok(()),
    }
}

/// The part is checked against the event that it names, not the one that it answers.
fn validate_specific(specific: &Map<String, Value>) -> Result<(), String> {
    let event = specific.get("hookEventName").and_then(Value::as_str);
    let event = event.ok_or("`hookEventName` is missing")?;
    if matches!(event, "PreCompact" | "PostCompact" | "SessionEnd") {
        return Err(format!("{event} has no `hookSpecificOutput`"));
    }

    for (key, value) in specific {
        let is_valid = match (event, key.as_str()) {
            (_, "additionalContext") => value.is_string(),
            ("PreToolUse", "permissionDecision") => value.as_str().and_then(decision_of).is_some(),
            ("PreToolUse", "permissionDecisionReason") => value.is_string(),
            ("PreToolUse", "updatedInput") => value.is_object(),
            _ => true,
        };
        if !is_valid {
            return Err(format!("`{key}` cannot be {value}"));
        }
    }
    Ok(())
}
