//! The parts of a script's reply that dryhook hands on to Claude Code without acting on them.

use serde_json::{Map, Value};

/// The key of a PermissionRequest's approval, and of PreToolUse, that has the call's new input.
pub(super) const UPDATED_INPUT: &str = "updatedInput";

/// Keys such as `suppressOutput` and `sessionTitle`, and those that a newer client adds.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Passthrough {
    /// Keys at the top of the JSON.
    pub(super) common: Map<String, Value>,
    /// Keys of `hookSpecificOutput`.
    pub(super) specific: Map<String, Value>,
    /// Keys that belong to the decision, and go when it goes, such as `updatedPermissions`.
    pub(super) of_decision: Map<String, Value>,
    /// Stdout that is not JSON, on an event that uses it as it is.
    pub(super) plain_text: Vec<String>,
}

impl Passthrough {
    pub(super) fn merge(&mut self, later: Self) {
        merge_keys(&mut self.common, later.common);
        merge_keys(&mut self.specific, later.specific);
        merge_keys(&mut self.of_decision, later.of_decision);
        self.plain_text.extend(later.plain_text);
    }

    /// Whether the call's new input came as a part of the decision.
    pub(super) fn ties_input_to_decision(&self) -> bool {
        self.of_decision.contains_key(UPDATED_INPUT)
    }

    pub(super) fn replaces_mcp_result(&self) -> bool {
        self.specific.contains_key("updatedMCPToolOutput")
    }
}

/// The later value wins, except in the lists to which each hook adds its own entries.
fn merge_keys(keys: &mut Map<String, Value>, later: Map<String, Value>) {
    for (key, value) in later {
        let adds_up = matches!(key.as_str(), "updatedPermissions" | "watchPaths");
        match (keys.get_mut(&key), value) {
            (Some(Value::Array(items)), Value::Array(more)) if adds_up => items.extend(more),
            (_, value) => {
                keys.insert(key, value);
            }
        }
    }
}
