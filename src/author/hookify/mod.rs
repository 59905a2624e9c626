//! Converts the rules of the hookify plugin.
//!
//! It converts what their authors meant, which is more than hookify does: a rule on files covers
//! Write too, and a warning reaches the model.

mod file;
mod pattern;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use serde_json::json;

use super::definition::{DraftAction, RuleDefinition};
use crate::base::files;
use crate::protocol::EventKind;
use crate::review::conditions::ConditionSet;
use crate::rule::ConditionKey;
use file::{Fields, HookifyFile, unquoted};

const FILE_TOOLS: &str = "Edit|Write|MultiEdit";
/// The pattern with which a rule on `stop` says "always".
const ANYTHING: &str = ".*";

/// The rule files in a `.claude` folder, each with its name, in the order of the names.
pub fn files_in(folder: &Path) -> Vec<(String, PathBuf)> {
    let named = |path: PathBuf| {
        let file_name = path.file_name()?.to_str()?;
        let name = file_name
            .strip_prefix("hookify.")?
            .strip_suffix(".local.md")?;
        Some((name.to_owned(), path))
    };
    let mut found: Vec<_> = files::entries(folder)
        .into_iter()
        .filter_map(named)
        .collect();
    found.sort();
    found
}

/// The error says why the rule cannot be converted.
pub fn convert(name: &str, text: &str) -> Result<RuleDefinition> {
    let file = HookifyFile::parse(text)?;
    let enabled = file.get("enabled").unwrap_or_default();
    ensure!(!enabled.eq_ignore_ascii_case("false"), "it is switched off");

    let event = file.get("event").unwrap_or("all");
    let conditions = conditions_of(&file, event)?;
    let (on, tools) = moment(event, &conditions)?;
    let action = match file.get("action") {
        Some("block") => DraftAction::Block,
        // At a stop, only a block reaches the model.
        _ if on == EventKind::Stop => DraftAction::Warn,
        _ => DraftAction::Remind,
    };
    let message = match file.message {
        "" => format!("This breaks the rule {name}."),
        message => message.into(),
    };

    let mut definition = RuleDefinition::new(on, action, message);
    if on == EventKind::PreToolUse {
        let matcher = file.get("tool_matcher").filter(|tools| *tools != "*");
        definition.tool = matcher.or(tools).map(String::from);
    }
    // Nothing that the agent does can satisfy a gate without conditions.
    definition.once = (on == EventKind::Stop).then_some("turn");
    add_conditions(&mut definition, &conditions);
    Ok(definition)
}

/// What a condition looks at.
#[derive(Clone, Copy, PartialEq)]
enum Field<'a> {
    Command,
    NewText,
    Prompt,
    Input(&'a str),
}

impl<'a> Field<'a> {
    fn named(name: &'a str) -> Result<Self> {
        Ok(match name {
            "command" => Self::Command,
            "new_text" | "new_string" | "content" => Self::NewText,
            "old_text" => Self::Input("old_string"),
            "user_prompt" | "prompt" => Self::Prompt,
            "transcript" => bail!("it searches the transcript's text; write it anew with `seen`"),
            "reason" => bail!("it reads `reason`, which Claude Code does not send at a stop"),
            _ => Self::Input(name),
        })
    }
}

struct Condition<'a> {
    field: Field<'a>,
    regex: String,
    is_negated: bool,
}

impl<'a> Condition<'a> {
    fn of(fields: &Fields<'a>) -> Result<Self> {
        let field = fields.get("field").context("a condition has no field")?;
        let written = fields
            .get("pattern")
            .context("a condition has no pattern")?;
        let operator = unquoted(fields.get("operator").unwrap_or(&"regex_match"));
        Ok(Self {
            field: Field::named(unquoted(field))?,
            regex: pattern::regex_for(operator, written)?,
            is_negated: operator == "not_contains",
        })
    }

    /// The tables of which one holds if the regex matches.
    fn tables(&self) -> Vec<ConditionSet> {
        let of = |key| ConditionSet::of(key, &self.regex);
        let input = |name: &str| ConditionSet::of(ConditionKey::Input, json!({ name: self.regex }));
        match self.field {
            Field::Command => vec![of(ConditionKey::Command)],
            Field::Prompt => vec![of(ConditionKey::Prompt)],
            Field::Input(name) => vec![input(name)],
            // `content` has only the added lines, and a line that an edit keeps is an excuse too.
            Field::NewText if self.is_negated => {
                vec![of(ConditionKey::Content), input("new_string")]
            }
            Field::NewText => vec![of(ConditionKey::Content)],
        }
    }
}

fn conditions_of<'a>(file: &HookifyFile<'a>, event: &str) -> Result<Vec<Condition<'a>>> {
    if !file.conditions.is_empty() {
        return file.conditions.iter().map(Condition::of).collect();
    }
    let written = file
        .raw("pattern")
        .context("it has no pattern and no conditions")?;
    let field = match event {
        "stop" if unquoted(written) == ANYTHING => return Ok(Vec::new()),
        "stop" => bail!("a stop has no text for its pattern to match"),
        "bash" => Field::Command,
        "prompt" => Field::Prompt,
        "all" => bail!("with `event: all`, its pattern could be about a command or a file"),
        _ => Field::NewText,
    };
    Ok(vec![Condition {
        field,
        regex: pattern::regex_for("regex_match", written)?,
        is_negated: false,
    }])
}

/// The event, and the tools if it has any. For `all`, the fields decide.
fn moment(event: &str, conditions: &[Condition]) -> Result<(EventKind, Option<&'static str>)> {
    let reads = |field| conditions.iter().any(|one| one.field == field);
    let meant = match event {
        "all" if reads(Field::Prompt) => "prompt",
        "all" if reads(Field::Command) => "bash",
        "all" if reads(Field::NewText) => "file",
        _ => event,
    };
    let (on, tools) = match meant {
        "bash" => (EventKind::PreToolUse, Some("Bash")),
        "file" => (EventKind::PreToolUse, Some(FILE_TOOLS)),
        "all" => (EventKind::PreToolUse, None),
        "prompt" => (EventKind::UserPromptSubmit, None),
        "stop" => (EventKind::Stop, None),
        _ => bail!("`{event}` is no event of hookify"),
    };

    let is_there = |condition: &Condition| match condition.field {
        Field::Command => meant == "bash",
        Field::NewText => meant == "file",
        Field::Prompt => meant == "prompt",
        Field::Input("file_path" | "old_string") => meant == "file" || meant == "all",
        Field::Input(_) => on == EventKind::PreToolUse,
    };
    ensure!(
        conditions.iter().all(is_there),
        "it reads a field that its event does not have"
    );
    Ok((on, tools))
}

fn add_conditions(definition: &mut RuleDefinition, conditions: &[Condition]) {
    let mut wanted = Vec::new();
    for condition in conditions {
        if !condition.is_negated {
            wanted.extend(condition.tables());
            continue;
        }
        definition.unless.extend(condition.tables());
        // In hookify, no condition holds on a field that is missing.
        if let Field::Input(name) = condition.field {
            wanted.push(ConditionSet::of(ConditionKey::Has, name));
        }
    }
    definition.when = if wanted.len() > 1 {
        Some(ConditionSet::of(ConditionKey::All, wanted))
    } else {
        wanted.pop()
    };
}
