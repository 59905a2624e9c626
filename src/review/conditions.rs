//! Conditions that dryhook puts together itself, to be written into a rule file.

use serde::Serialize;
use serde_json::{Map, Value, json};

use crate::rule::ConditionKey;
use crate::shell::Access;

/// One table of conditions, such as an `[unless]`, in the order in which they are to be written.
#[derive(Clone, Debug, Serialize)]
#[serde(transparent)]
pub struct ConditionSet(Map<String, Value>);

impl ConditionSet {
    pub fn of(key: ConditionKey, value: impl Serialize) -> Self {
        Self(Map::new()).and(key, value)
    }

    /// Adds a condition. One whose value is `None` does not appear in the rule file.
    pub fn and(mut self, key: ConditionKey, value: impl Serialize) -> Self {
        self.0.insert(key.name().into(), json!(value));
        self
    }

    /// Holds for an act that changes any file of the project.
    pub fn any_write() -> Self {
        Self::of(ConditionKey::Writes, "*")
    }

    /// The `seen` condition that asks for an earlier call that met these conditions.
    pub fn seen_since(mut self, since: impl Serialize) -> Self {
        self.0.insert("since".into(), json!(since));
        Self::of(ConditionKey::Seen, self)
    }

    pub fn to_json(&self) -> Value {
        Value::Object(self.0.clone())
    }
}

/// The condition that names a file which is accessed in this way.
pub fn file_key(access: Access) -> ConditionKey {
    match access {
        Access::Read => ConditionKey::Reads,
        // `writes` holds for a deletion too.
        Access::Write | Access::Delete => ConditionKey::Writes,
    }
}
