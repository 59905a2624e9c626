//! The JSON Schema for rule files, made from the tables of keys.

use serde::Serialize;
use serde_json::{Value, json};

use super::{CONDITION, Key, RULE, SEEN, Shape, TEST};
use crate::protocol::EventKind;
use crate::rule::node::MAX_COUNT;

/// The schema of one key.
#[derive(Serialize)]
struct SchemaProperty {
    #[serde(flatten)]
    shape: Value,
    description: &'static str,
}

/// A JSON Schema for rule files.
pub fn schema() -> Value {
    let events: Vec<&str> = EventKind::names().collect();
    json!({
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "dryhook rule",
        "$ref": "#/$defs/rule",
        "required": ["on"],
        "$defs": {
            "rule": of_table(&[RULE]),
            "conditions": of_table(&[CONDITION]),
            "seen": of_table(&[CONDITION, SEEN]),
            "test": of_table(&[TEST]),
            "event": { "enum": events },
        },
    })
}

/// The schema of a table that takes these keys and no others.
fn of_table(tables: &[&[Key]]) -> Value {
    let keys = tables.iter().copied().flatten();
    let properties: Value = keys.map(|key| (key.name, of_key(key))).collect();
    json!({ "type": "object", "additionalProperties": false, "properties": properties })
}

fn of_key(key: &Key) -> Value {
    json!(SchemaProperty {
        shape: of_shape(key.shape),
        description: key.about,
    })
}

fn of_shape(shape: Shape) -> Value {
    match shape {
        Shape::Text => json!({ "type": "string" }),
        Shape::Texts
        | Shape::Commands
        | Shape::Globs
        | Shape::Paths
        | Shape::Regexes
        | Shape::Matchers
        | Shape::Modes => one_or_list(json!({ "type": "string" })),
        Shape::Flag => json!({ "type": "boolean" }),
        Shape::Count => json!({ "type": "integer", "minimum": 1, "maximum": MAX_COUNT }),
        Shape::Word(words) => json!({ "enum": words }),
        Shape::Events => one_or_list(reference("event")),
        Shape::Conditions => one_or_list(reference("conditions")),
        Shape::Seen => one_or_list(reference("seen")),
        Shape::Since => {
            let word = json!({ "enum": super::since_words() });
            one_or_list(json!({ "anyOf": [word, reference("conditions")] }))
        }
        Shape::Steps => one_or_list(reference("test")),
        // `replace` also takes a list of tables.
        Shape::Table => json!({ "type": ["object", "array"] }),
    }
}

fn one_or_list(one: Value) -> Value {
    json!({ "anyOf": [one, { "type": "array", "items": one }] })
}

/// Points to one of the schema's `$defs`.
fn reference(name: &str) -> Value {
    json!({ "$ref": format!("#/$defs/{name}") })
}
