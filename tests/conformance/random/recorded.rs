//! What the client itself recorded of the hooks' answers. This reads transcripts in its own plain
//! way, so that a fault in dryhook's reader cannot hide on both sides of a comparison.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::Result;
use dryhook::base::files;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use walkdir::WalkDir;

use crate::isolation::HOME;
use crate::rig::tag;
use crate::spy;

/// A transcript has no place for what a hook says on these, so there the spy is asked. On
/// SessionStart, it leaves out words that a resumed or forked history already has.
const UNRECORDED_EVENTS: [&str; 4] = ["SessionStart", "PreCompact", "PostCompact", "SessionEnd"];
const EVENTS_OF_A_CALL: [&str; 3] = ["PreToolUse", "PostToolUse", "PostToolUseFailure"];

/// One rule on one event.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Occasion {
    pub rule: String,
    pub event: String,
    /// The id of the call, or else of the model's latest message before the event.
    pub place: String,
}

pub struct Transcripts(BTreeMap<PathBuf, Vec<Value>>);

impl Transcripts {
    pub fn read() -> Result<Self> {
        let mut transcripts = BTreeMap::new();
        for entry in WalkDir::new(format!("{HOME}/.claude/projects")) {
            let path = entry?.into_path();
            if path.extension().is_some_and(|end| end == "jsonl") {
                let text = std::fs::read_to_string(&path)?;
                let records = text.lines().map(serde_json::from_str);
                transcripts.insert(path, records.collect::<Result<_, _>>()?);
            }
        }
        Ok(Self(transcripts))
    }

    /// The occasion of a row that replay printed.
    pub fn occasion_of(&self, row: &Value) -> Occasion {
        let event = text(&row["event"]);
        let file = Path::new(text(&row["file"]));
        let line = row["line"].as_u64().unwrap_or(0) as usize;
        Occasion {
            rule: text(&row["rule"]).into(),
            event: event.into(),
            place: match event {
                "SessionStart" => start_of(&row["session"], &row["about"]),
                _ => self.place(event, &row["tool_use_id"], file, line),
            },
        }
    }

    /// Every occasion on which one of the rules fired live.
    pub fn firings(&self, rules: &[&str]) -> Result<BTreeSet<Occasion>> {
        let mut firings = BTreeSet::new();
        // A fork repeats its parent's records.
        let mut seen = BTreeSet::new();
        for (file, records) in self.oldest_first() {
            for (line, record) in (1..).zip(records) {
                if let Some((event, call, said)) = hook_words(record)
                    && !UNRECORDED_EVENTS.contains(&event)
                    && seen.insert(text(&record["uuid"]))
                {
                    let place = self.place(event, call, file, line);
                    firings.extend(occasions(rules, &said.to_string(), event, &place));
                }
            }
        }

        for run in spy::runs()? {
            let event = text(&run.payload["hook_event_name"]);
            if UNRECORDED_EVENTS.contains(&event) {
                let place = match event {
                    "SessionStart" => start_of(&run.payload["session_id"], &run.payload["source"]),
                    _ => String::new(),
                };
                firings.extend(occasions(rules, &run.stdout, event, &place));
            }
        }
        Ok(firings)
    }

    pub fn message_of_call(&self, call: &str) -> Option<&str> {
        let mut messages = self.0.values().flatten().map(|record| &record["message"]);
        let holding = messages.find(|message| message["content"][0]["id"] == call)?;
        holding["id"].as_str()
    }

    fn oldest_first(&self) -> Vec<(&PathBuf, &Vec<Value>)> {
        let mut all: Vec<_> = self.0.iter().collect();
        all.sort_by_key(|(_, records)| records.iter().find_map(|one| one["timestamp"].as_str()));
        all
    }

    fn place(&self, event: &str, call: &Value, file: &Path, line: usize) -> String {
        if UNRECORDED_EVENTS.contains(&event) {
            return String::new();
        }
        if EVENTS_OF_A_CALL.contains(&event) {
            return text(call).into();
        }

        let so_far = self.0.get(file).map_or(&[][..], |all| &all[..line]);
        match so_far.iter().rfind(|record| record["type"] == "assistant") {
            Some(latest) => text(&latest["message"]["id"]).into(),
            None => format!("the start of {}", files::stem(file)),
        }
    }
}

fn start_of(session: &Value, source: &Value) -> String {
    format!("the {} of {}", text(source), text(session))
}

/// The event, the call and the words, if the record holds what a hook said.
fn hook_words(record: &Value) -> Option<(&str, &Value, &Value)> {
    let attachment = &record["attachment"];
    if let Some(event) = attachment["hookEvent"].as_str() {
        return Some((event, &attachment["toolUseID"], attachment));
    }

    // The reason for a refusal is only in the call's result, or in the notice about the prompt.
    let result = &record["message"]["content"][0];
    if text(&result["content"]).starts_with("PreToolUse:") {
        Some(("PreToolUse", &result["tool_use_id"], &result["content"]))
    } else if text(&record["content"]).starts_with("UserPromptSubmit operation blocked") {
        Some(("UserPromptSubmit", &Value::Null, &record["content"]))
    } else {
        None
    }
}

fn occasions(rules: &[&str], said: &str, event: &str, place: &str) -> Vec<Occasion> {
    let fired = rules.iter().filter(|rule| said.contains(&tag(rule)));
    fired
        .map(|rule| Occasion {
            rule: (*rule).into(),
            event: event.into(),
            place: place.into(),
        })
        .collect()
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
