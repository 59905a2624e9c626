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

/// Declares `ConditionKey` and the `CONDITION` table from one list, so that neither can lack a key.
macro_rules! condition_keys {
    ($($variant:ident $name:literal $shape:ident $about:literal)*) => {
        /// The key of a condition. Match on it without a wildcard arm: the compiler then shows
        /// every place that a new key touches.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum ConditionKey { $($variant),* }

        impl ConditionKey {
            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name),* }
            }

            pub fn named(name: &str) -> Option<Self> {
                match name { $($name => Some(Self::$variant),)* _ => None }
            }
        }

        pub const CONDITION: &[Key] = &[$(key($name, $shape, $about)),*];
    };
}

condition_keys! {
    Runs      "runs"       Texts      "The command: program, leading operands, flags"
    Args      "args"       Texts      "A glob on any argument"
    Text      "text"       Texts      "A regex on the arguments and heredoc"
    PipedFrom "piped_from" Texts      "The command before it in a pipe"
    Via       "via"        Texts      "Its wrapper"
    Writes    "writes"     Texts      "A glob on the file written or deleted"
    Deletes   "deletes"    Texts      "A glob on the file deleted"
    Reads     "reads"      Texts      "A glob on the file read"
    Content   "content"    Texts      "A regex on the lines being added"
    Command   "command"    Texts      "A regex on the raw command line"
    Input     "input"      Table      "Regexes on fields of the tool input"
    Has       "has"        Texts      "A field of the tool input is there"
    Tool      "tool"       Texts      "The tool's name, in matcher syntax"
    Failed    "failed"     Flag       "The call failed or was invalid"
    Output    "output"     Texts      "A regex on the call's result"
    Prompt    "prompt"     Texts      "A regex on the turn's prompt"
    Reply     "reply"      Texts      "A regex on the model's last message"
    Cwd       "cwd"        Texts      "A glob on the folder where the act runs"
    Branch    "branch"     Texts      "A glob on the git branch"
    Agent     "agent"      Texts      "The subagent's type, or main"
    Mode      "mode"       Texts      "The permission mode"
    Seen      "seen"       Seen       "Earlier calls that meet conditions"
    All       "all"        Conditions "Every one of these tables holds"
    Not       "not"        Conditions "None of these tables holds"
}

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
    names()
        .find(|name| *name == entry.key)
        .ok_or_else(|| unknown(entry, tables))
}

/// The problem with an entry whose key none of the tables has.
pub(super) fn unknown(entry: &Entry, tables: &[&'static [Key]]) -> Problem {
    let names = || tables.iter().copied().flatten().map(|key| key.name);
    let problem = Problem::unknown(&entry.key_span, "key", &entry.key, names());
    let is_in = |table: &[Key]| table.iter().any(|key| key.name == entry.key);
    match () {
        _ if is_in(RULE) => {
            problem.help("it belongs at the top of the file, above the first [table]")
        }
        _ if is_in(CONDITION) => problem.help("it is a condition: put it under [when] or [unless]"),
        _ if is_in(SEEN) => problem.help("it belongs inside `seen = { … }`"),
        _ => problem,
    }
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
