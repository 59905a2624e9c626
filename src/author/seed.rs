//! A first draft of a rule, from one recorded step or from an installed hook.

use anyhow::{Result, bail};

use super::definition::{DraftAction, NamedDefinition, RuleDefinition};
use super::short_form::{Expectation, short_form};
use crate::base::{glob, path, secrets, words};
use crate::facts::{CallFacts, Facts};
use crate::protocol::{Body, EventKind, Handler, Matcher, ToolKind};
use crate::replay::Recording;
use crate::review::acts;
use crate::review::conditions::{ConditionSet, file_key};
use crate::rule::edit::RuleTable;
use crate::rule::{ConditionKey, Rule, edit};
use crate::shell::{Command, Target};

/// The longest `timeout` that a rule file takes, in seconds.
const MAX_TIMEOUT: u64 = 10_000;
/// How many characters of a prompt's opening a new rule looks for.
const PROMPT_OPENING: usize = 24;
/// Stands in until the user writes what the model is to be reminded of.
const PLACEHOLDER_REMINDER: &str = "Keep the project's rules in mind.";
/// Of the tools that read a file, the one whose `if` becomes `reads`.
const READ_TOOL: &str = "Read";

/// The text of a rule that runs the script where the hook runs. Its `if` becomes a condition.
pub fn from_hook(
    kind: EventKind,
    matcher: &Matcher,
    handler: &Handler,
    script: &str,
) -> Result<String> {
    let seconds = handler.timeout.map(|timeout| timeout.as_secs());
    let mut definition = RuleDefinition {
        on: kind.name(),
        script: Some(script.into()),
        timeout: seconds.map(|seconds| seconds.clamp(1, MAX_TIMEOUT)),
        ..RuleDefinition::default()
    };

    let mut subject = if kind.ignores_matcher() {
        None
    } else {
        matcher.text()
    };
    if let Some(filter) = &handler.filter
        && !filter.0.is_empty()
    {
        let Some((tool, pattern)) = filter.parts() else {
            bail!("The hook's `if` is malformed; D says how.")
        };
        // An `if` holds for one tool only, whatever else the matcher lets in.
        subject = Some(tool.into());
        definition.when = filter_conditions(tool, pattern)?;
    }

    if kind.has_tool() {
        definition.tool = subject;
    } else {
        definition.source = subject;
    }
    Ok(definition.to_toml())
}

/// What an `if` such as `Bash(git push *)` asks beyond its tool; `None` if it asks nothing more.
fn filter_conditions(tool: &str, pattern: Option<&str>) -> Result<Option<ConditionSet>> {
    let pattern = match pattern {
        None | Some("" | "*") => return Ok(None),
        Some(pattern) => pattern,
    };

    let kind = ToolKind::of(tool);
    let conditions = if matches!(kind, ToolKind::Shell | ToolKind::PowerShell) {
        // `runs` takes any further arguments without being told.
        let command = pattern.trim_end_matches(":*").trim_end_matches(" *");
        ConditionSet::of(ConditionKey::Runs, command)
    } else if kind.writes_file() {
        ConditionSet::of(ConditionKey::Writes, pattern)
    } else if tool == READ_TOOL {
        ConditionSet::of(ConditionKey::Reads, pattern)
    } else {
        bail!("No condition says what the hook's `if` does.")
    };
    Ok(Some(conditions))
}

/// The start of a new draft.
pub struct SeededRule {
    pub id: String,
    pub text: String,
}

/// A rule that fires on the step. If that is a call, it is the first test.
pub fn from_step(recording: &Recording, index: u32) -> SeededRule {
    let NamedDefinition { id, definition } = rule_for_event(&recording.facts(index));
    let text = definition.to_toml();
    let tested = with_test(&id, &text, recording, index);
    SeededRule {
        id,
        text: tested.unwrap_or(text),
    }
}

fn with_test(id: &str, text: &str, recording: &Recording, index: u32) -> Option<String> {
    let rule = Rule::parse(id, text).ok()?;
    let mut form = short_form(&rule, recording, index);
    // PreToolUse never sees an invalid call, so the test has it as a valid one.
    form.call_mut()?.invalid = false;
    edit::add_table(text, RuleTable::Test, &form.to_test(Expectation::Fire)).ok()
}

fn rule_for_event(facts: &Facts) -> NamedDefinition {
    if let Some(call) = facts.calls().next() {
        return rule_for_call(call, facts);
    }
    match &facts.event.body {
        Body::Prompt(prompt) => remind_on_prompt(prompt),
        Body::Stop { .. } => gate_changes(facts.event.kind),
        Body::Call(_) | Body::Batch(_) | Body::Source(_) => remind_at_start(),
    }
}

fn rule_for_call(call: &CallFacts, facts: &Facts) -> NamedDefinition {
    let act = acts::main_act(call);
    if let Some((_, command)) = act.command
        && !command.words.is_empty()
    {
        return block_command(command);
    }
    match act.target {
        Some(file) => guard_file(file, facts),
        None => block_tool(&call.call.tool),
    }
}

fn block_command(command: &Command) -> NamedDefinition {
    let name = acts::command_name(command);
    let conditions = ConditionSet::of(ConditionKey::Runs, &name);
    RuleDefinition::blocking(conditions, format!("Do not run `{name}` here."))
        .named(&format!("no {name}"))
}

fn guard_file(file: &Target, facts: &Facts) -> NamedDefinition {
    let home = &facts.event.context.home;
    let name = facts.session.project.name(&file.path, home);
    let mut glob = glob::escape(&name);
    // In a rule, one slash starts at the project root, and two at the system's.
    if name.starts_with('/') {
        glob.insert(0, '/');
    }

    let conditions = ConditionSet::of(file_key(file.access), glob);
    RuleDefinition::blocking(conditions, "Leave {path} alone.")
        .named(&format!("guard {}", path::name(&name)))
}

fn block_tool(tool: &str) -> NamedDefinition {
    let conditions = ConditionSet::of(ConditionKey::Tool, tool);
    RuleDefinition::blocking(conditions, format!("Do not use {tool} here."))
        .named(&format!("no {tool}"))
}

fn remind_on_prompt(prompt: &str) -> NamedDefinition {
    let conditions = ConditionSet::of(ConditionKey::Prompt, opening_regex(prompt));
    let on = EventKind::UserPromptSubmit;
    RuleDefinition::new(on, DraftAction::Remind, PLACEHOLDER_REMINDER)
        .when(conditions)
        .named("on prompt")
}

/// A regex for the prompt's first words, whatever their case and spacing.
fn opening_regex(prompt: &str) -> String {
    let opening = words::brief(&secrets::mask(prompt), PROMPT_OPENING);
    let literal = regex::escape(opening.trim_end_matches('…'));
    format!("(?i){}", literal.replace(' ', r"\s+"))
}

fn gate_changes(on: EventKind) -> NamedDefinition {
    let message = "Check your changes before you finish.";
    RuleDefinition::new(on, DraftAction::Block, message)
        .when(ConditionSet::any_write().seen_since("turn"))
        .named("before finishing")
}

fn remind_at_start() -> NamedDefinition {
    let on = EventKind::SessionStart;
    RuleDefinition::new(on, DraftAction::Remind, PLACEHOLDER_REMINDER).named("at start")
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn check(tool: &str, pattern: &str, expected: Option<Value>) {
        let conditions = filter_conditions(tool, Some(pattern)).ok();
        assert_eq!(conditions.map(|found| json!(found)), expected, "{tool}");
    }

    #[test]
    fn an_if_becomes_a_condition() {
        check("Bash", "git push *", Some(json!({ "runs": "git push" })));
        check("Bash", "npm test:*", Some(json!({ "runs": "npm test" })));
        check("Edit", "*.ts", Some(json!({ "writes": "*.ts" })));
        check("Read", ".env", Some(json!({ "reads": ".env" })));
        check("WebFetch", "*", Some(Value::Null));
        check("WebFetch", "domain:example.com", None);
    }

    #[test]
    fn a_prompt_is_known_by_its_opening() {
        assert_eq!(opening_regex("Ship\nv1.2"), r"(?i)Ship\s+v1\.2");
        assert_eq!(opening_regex(&"a".repeat(40)).len(), "(?i)".len() + 23);
    }
}
