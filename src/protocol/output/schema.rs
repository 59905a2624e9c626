//! The shape that Claude Code demands of a hook's JSON.

use serde_json::{Map, Value};

use crate::protocol::{Decision, EventKind};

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
            "reason" | "stopReason" | "systemMessage" | "terminalSequence" => value.is_string(),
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
    let Some(kind) = EventKind::named(event) else {
        // It is then refused for naming another event.
        return Ok(());
    };
    let known_keys = kind.traits().output_keys;
    if known_keys.is_empty() {
        return Err(format!("{event} has no `hookSpecificOutput`"));
    }

    for (key, value) in specific {
        if known_keys.contains(&key.as_str()) && !fits(key, value) {
            return Err(format!("`{key}` cannot be {value}"));
        }
    }
    Ok(())
}

/// Whether a key of `hookSpecificOutput` can have the value.
fn fits(key: &str, value: &Value) -> bool {
    match key {
        "additionalContext" | "permissionDecisionReason" | "classifierContext" => value.is_string(),
        "initialUserMessage" | "sessionTitle" | "displayContent" => value.is_string(),
        "worktreePath" | "message" => value.is_string(),
        "reloadSkills" | "suppressOriginalPrompt" | "retry" | "interrupt" => value.is_boolean(),
        "updatedInput" | "content" => value.is_object(),
        "watchPaths" => is_list_of(value, Value::is_string),
        "updatedPermissions" => is_list_of(value, Value::is_object),
        "permissionDecision" => value.as_str().and_then(decision_of).is_some(),
        "action" => matches!(value.as_str(), Some("accept" | "decline" | "cancel")),
        "decision" => is_permission_answer(value),
        _ => true,
    }
}

fn is_list_of(value: &Value, is_item: fn(&Value) -> bool) -> bool {
    value
        .as_array()
        .is_some_and(|items| items.iter().all(is_item))
}

/// Whether the value is a `decision` that answers a PermissionRequest.
fn is_permission_answer(decision: &Value) -> bool {
    let known_keys = match decision["behavior"].as_str() {
        Some("allow") => ["updatedInput", "updatedPermissions"],
        Some("deny") => ["message", "interrupt"],
        _ => return false,
    };
    known_keys
        .into_iter()
        .all(|key| decision.get(key).is_none_or(|value| fits(key, value)))
}
