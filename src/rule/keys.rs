//! Every key of a rule file. Error messages, completion and the JSON Schema all come from these tables.

use serde_json::{Value, json};

use super::Problem;
use super::node::Entry;
use crate::protocol::EventKind;

/// What a key takes.
#[derive(Clone, Copy)]
pub enum Shape {
    Text,
    /// One string or a list.
    Texts,
    Flag,
    Count,
    Word(&'static [&'static str]),
    Events,
    /// One table of conditions or a list.
    Conditions,
    Seen,
    Since,
    Steps,
    Table,
}

pub struct Key {
    pub name: &'static str,
    pub shape: Shape,
    pub about: &'static str,
}

const fn key(name: &'static str, shape: Shape, about: &'static str) -> Key {
    Key { name, shape, about }
}

use Shape::*;

pub const RULE: &[Key] = &[
    key("on", Events, "The Claude Code event, or a list"),
    key(
        "tool",
        Texts,
        "The tools, in matcher syntax; by default those that the conditions can apply to",
    ),
    key("source", Texts, "The matcher of an event that has no tool"),
    key(
        "action",
        Word(&["block", "ask", "remind", "rewrite", "warn"]),
        "What a firing does",
    ),
    key(
        "message",
        Text,
        "What is said; may use {command} and {path}",
    ),
    key("instead", Text, "The next step, given with the message"),
    key("set", Table, "For rewrite: fields of the input to set"),
    key("replace", Table, "For rewrite: { field, pattern, with }"),
    key(
        "script",
        Text,
        "A hook script in place of an action, relative to this file",
    ),
    key("timeout", Count, "Seconds that the script may take"),
    key(
        "once",
        Word(&["turn", "compaction", "session"]),
        "Fire at most once in this stretch, for each agent",
    ),
    key(
        "skip_idle",
        Flag,
        "On Stop: skip a turn that made no tool call",
    ),
    key(
        "max_blocks",
        Count,
        "On Stop: give up after this many blocks in a turn",
    ),
    key("why", Text, "A paragraph for CLAUDE.md"),
    key(
        "skill",
        Text,
        "The skill whose SKILL.md gets a one-line reminder",
    ),
    key(
        "follow_up",
        Conditions,
        "What the agent should do after a firing, for drift",
    ),
    key("when", Conditions, "Fire when an act meets these"),
    key("unless", Conditions, "But not if that same act meets these"),
    key("test", Steps, "Events that must fire or pass"),
];

pub const CONDITION: &[Key] = &[
    key(
        "runs",
        Texts,
        "The command: program, leading operands, flags",
    ),
    key("args", Texts, "A glob on any argument"),
    key("text", Texts, "A regex on the arguments and heredoc"),
    key("piped_from", Texts, "The command before it in a pipe"),
    key("via", Texts, "Its wrapper"),
    key("writes", Texts, "A glob on the file written or deleted"),
    key("deletes", Texts, "A glob on the file deleted"),
    key("reads", Texts, "A glob on the file read"),
    key("content", Texts, "A regex on the lines being added"),
    key("command", Texts, "A regex on the raw command line"),
    key("input", Table, "Regexes on fields of the tool input"),
    key("has", Texts, "A field of the tool input is there"),
    key("tool", Texts, "The tool's name, in matcher syntax"),
    key("failed", Flag, "The call failed or was invalid"),
    key("output", Texts, "A regex on the call's result"),
    key("prompt", Texts, "A regex on the turn's prompt"),
    key("reply", Texts, "A regex on the model's last message"),
    key("cwd", Texts, "A glob on the folder where the act runs"),
    key("branch", Texts, "A glob on the git branch"),
    key("agent", Texts, "The subagent's type, or main"),
    key("mode", Texts, "The permission mode"),
    key("seen", Seen, "Earlier calls that meet conditions"),
    key("all", Conditions, "Every one of these tables holds"),
    key("not", Conditions, "None of these tables holds"),
];

pub const SEEN: &[Key] = &[
    key("at_least", Count, "How many calls it takes"),
    key("same_path", Flag, "Only calls on this act's file"),
    key(
        "since",
        Since,
        "session, turn, compaction, fired, a table of conditions, or a list",
    ),
];

pub const TEST: &[Key] = &[
    key("expect", Word(&["fire", "pass"]), "What the rule must do"),
    key("name", Text, "What the test shows"),
    key(
        "mark",
        Word(&["right", "wrong", "missed"]),
        "The mark that the test came from",
    ),
    key("id", Text, "The marked event"),
    key("after", Steps, "The calls and prompts before it"),
    key("event", Events, "The event; by default the rule's own"),
    key("command", Text, "A Bash call"),
    key("tool", Text, "Another tool's call"),
    key("input", Table, "That call's input"),
    key("prompt", Text, "A person's prompt"),
    key("cwd", Text, "The folder, from the project root"),
    key("branch", Text, "The git branch"),
    key("failed", Flag, "The call failed"),
    key("invalid", Flag, "The call was rejected as invalid"),
    key("output", Text, "The call's result"),
    key("reply", Text, "The model's last message"),
    key("agent", Text, "The subagent's type"),
    key("mode", Text, "The permission mode"),
    key("source", Text, "The source of an event that has no tool"),
    key("stop_hook_active", Flag, "A Stop hook has already blocked"),
];

/// The entry's key, if one of the tables has it.
pub(super) fn check(entry: &Entry, tables: &[&'static [Key]]) -> Result<&'static str, Problem> {
    let names = || tables.iter().copied().flatten().map(|key| key.name);
    names().find(|name| *name == entry.key).ok_or_else(|| {
        let problem = Problem::unknown(&entry.key_span, "key", &entry.key, names());
        let is_in = |table: &[Key]| table.iter().any(|key| key.name == entry.key);
        match () {
            _ if is_in(RULE) => {
                problem.help("it belongs at the top of the file, above the first [table]")
            }
            _ if is_in(CONDITION) => {
                problem.help("it is a condition: put it under [when] or [unless]")
            }
            _ if is_in(SEEN) => problem.help("it belongs inside `seen = { … }`"),
            _ => problem,
        }
    })
}

/// A JSON Schema for rule files.
pub fn schema() -> Value {
    let one_or_more = |one: Value| json!({ "anyOf": [one, { "type": "array", "items": one }] });
    let link = |name: &str| json!({ "$ref": format!("#/$defs/{name}") });
    let table = |tables: &[&[Key]]| {
        let property = |key: &Key| {
            let mut schema = match key.shape {
                Text => json!({ "type": "string" }),
                Texts => one_or_more(json!({ "type": "string" })),
                Flag => json!({ "type": "boolean" }),
                Count => json!({ "type": "integer", "minimum": 1, "maximum": 10_000 }),
                Word(words) => json!({ "enum": words }),
                Events => one_or_more(link("event")),
                Conditions => one_or_more(link("conditions")),
                Seen => one_or_more(link("seen")),
                Since => one_or_more(
                    json!({ "anyOf": [{ "enum": ["session", "turn", "compaction", "fired"] }, link("conditions")] }),
                ),
                Steps => one_or_more(link("test")),
                Table => json!({ "type": ["object", "array"] }),
            };
            schema["description"] = key.about.into();
            (key.name, schema)
        };
        let properties: Value = tables.iter().copied().flatten().map(property).collect();
        json!({ "type": "object", "additionalProperties": false, "properties": properties })
    };
    json!({
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "dryhook rule",
        "$ref": "#/$defs/rule",
        "required": ["on"],
        "$defs": {
            "rule": table(&[RULE]),
            "conditions": table(&[CONDITION]),
            "seen": table(&[CONDITION, SEEN]),
            "test": table(&[TEST]),
            "event": { "enum": EventKind::names().collect::<Vec<_>>() },
        },
    })
}
