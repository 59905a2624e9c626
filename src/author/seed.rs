//! A first draft of a rule, from one recorded step or from an installed hook.

use anyhow::{Result, bail};
use serde_json::{Value, json};

use super::short_form::short_form;
use crate::base::{glob, words};
use crate::protocol::{Body, EventKind, Handler, Matcher};
use crate::replay::Recording;
use crate::review::groups::{self, key_of};
use crate::rule::{Rule, edit};

/// A name made of the text's first words.
pub fn slug(text: &str) -> String {
    let words = text
        .split(|c: char| !c.is_ascii_alphanumeric())
        .filter(|word| !word.is_empty());
    words.take(5).collect::<Vec<_>>().join("-").to_lowercase()
}

/// The text of a rule that runs the script where the hook runs. Its `if` becomes a condition.
pub fn from_hook(
    kind: EventKind,
    matcher: &Matcher,
    handler: &Handler,
    script: &str,
) -> Result<String> {
    let (mut matcher, mut when) = (
        matcher.text().filter(|_| !kind.ignores_matcher()),
        Value::Null,
    );
    if let Some(filter) = handler
        .filter
        .as_ref()
        .filter(|filter| !filter.0.is_empty())
    {
        let Some((tool, pattern)) = filter.parts() else {
            bail!("The hook's `if` is malformed; D says how.")
        };
        matcher = Some(tool.into());
        when = match (
            tool,
            pattern.filter(|pattern| !matches!(*pattern, "" | "*")),
        ) {
            (_, None) => Value::Null,
            ("Bash", Some(command)) => {
                json!({ "runs": command.trim_end_matches(":*").trim_end_matches(" *") })
            }
            ("Edit" | "MultiEdit" | "NotebookEdit" | "Write", Some(files)) => {
                json!({ "writes": files })
            }
            ("Read", Some(files)) => json!({ "reads": files }),
            _ => bail!("No condition says what the hook's `if` does."),
        };
    }
    let key = if kind.has_tool() { "tool" } else { "source" };
    let timeout = handler
        .timeout
        .map(|timeout| timeout.as_secs().clamp(1, 10_000));
    let rule = json!({ "on": kind.name(), key: matcher, "script": script, "timeout": timeout, "when": when });
    Ok(edit::write(&rule))
}

/// The id and text of a rule that fires on the step, with that as its first test.
pub fn from_step(recording: &Recording, index: u32) -> (String, String) {
    let facts = recording.facts(index);
    let rule = |on: &str, action: &str, message: String, when: Value| json!({ "on": on, "action": action, "message": message, "when": when });
    let (id, definition) = match (
        &facts.event.body,
        facts.calls().next().map(groups::main_act),
    ) {
        (_, Some(act)) => match (
            act.command.filter(|(_, command)| !command.words.is_empty()),
            act.target,
            act.call,
        ) {
            (Some((_, command)), ..) => {
                let name = groups::name(command);
                (
                    format!("no {name}"),
                    rule(
                        "PreToolUse",
                        "block",
                        format!("Do not run `{name}` here."),
                        json!({ "runs": name }),
                    ),
                )
            }
            (_, Some(file), _) => {
                let name = facts
                    .session
                    .project
                    .name(&file.path, &facts.event.context.home);
                let pattern = format!(
                    "{}{}",
                    if name.starts_with('/') { "/" } else { "" },
                    glob::escape(&name)
                );
                let when = json!({ key_of(file.access): pattern });
                (
                    format!("guard {}", crate::base::path::name(&name)),
                    rule("PreToolUse", "block", "Leave {path} alone.".into(), when),
                )
            }
            (.., call) => {
                let tool = call.map_or("", |call| &call.call.tool);
                (
                    format!("no {tool}"),
                    rule(
                        "PreToolUse",
                        "block",
                        format!("Do not use {tool} here."),
                        json!({ "tool": tool }),
                    ),
                )
            }
        },
        (Body::Prompt(text), _) => {
            let opening = words::brief(&crate::base::secrets::mask(text), 24)
                .trim_end_matches('…')
                .to_owned();
            let when = json!({ "prompt": format!("(?i){}", regex::escape(&opening).replace(' ', r"\s+")) });
            (
                "on prompt".into(),
                rule(
                    "UserPromptSubmit",
                    "remind",
                    "Keep the project's rules in mind.".into(),
                    when,
                ),
            )
        }
        (Body::Stop { .. }, _) => {
            let when = json!({ "seen": { "writes": "*", "since": "turn" } });
            (
                "before finishing".into(),
                rule(
                    facts.event.kind.name(),
                    "block",
                    "Check your changes before you finish.".into(),
                    when,
                ),
            )
        }
        _ => (
            "at start".into(),
            rule(
                EventKind::SessionStart.name(),
                "remind",
                "Keep the project's rules in mind.".into(),
                Value::Null,
            ),
        ),
    };
    let text = edit::write(&definition);
    let with_test = Rule::parse(&id, &text)
        .ok()
        .filter(|_| !facts.event.calls().is_empty())
        .and_then(|rule| {
            let mut test = short_form(&rule, recording, index);
            test.as_object_mut()?
                .shift_insert(0, "expect".into(), "fire".into());
            test.as_object_mut()?.shift_remove("invalid");
            edit::add_table(&text, "test", &test).ok()
        });
    (slug(&id), with_test.unwrap_or(text))
}
