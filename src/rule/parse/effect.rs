//! Reads what a firing does: `action` with `set` and `replace`, and `script` or `run` with
//! `timeout`.

use std::time::Duration;

use super::conditions::ConditionReader;
use crate::protocol::Handler;
use crate::rule::effect::{Effect, FieldReplacement, Rewrite};
use crate::rule::node::{Node, NodeEntry};
use crate::rule::pattern::{Anchors, Pattern};
use crate::rule::problem::Problem;
use crate::rule::run::{RunCommand, bind};

#[derive(Clone, Copy)]
enum ActionWord {
    Block,
    Ask,
    Remind,
    Rewrite,
    Warn,
}

const ACTION_WORDS: [(&str, ActionWord); 5] = [
    ("block", ActionWord::Block),
    ("ask", ActionWord::Ask),
    ("remind", ActionWord::Remind),
    ("rewrite", ActionWord::Rewrite),
    ("warn", ActionWord::Warn),
];

const REPLACE_KEYS: [&str; 3] = ["field", "pattern", "with"];

/// The effect of the rule in the file. That it has none is reported at `on`.
pub fn read(file: &Node, on: &NodeEntry, reader: &ConditionReader) -> Result<Effect, Problem> {
    match (file.get("action"), file.get("script")) {
        (Some(action), None) => read_action(file, action, reader),
        (None, Some(script)) => read_handler(file, script.node.text()?).map(Effect::Script),
        (Some(_), Some(script)) => {
            let message = "a rule has an `action` or a `script`, not both";
            Err(Problem::new(&script.span(), message))
        }
        (None, None) if file.get("run").is_some() => Ok(Effect::Warn),
        (None, None) => Err(Problem::new(&on.span(), "the rule has no `action`")
            .help("add one, such as action = \"block\"")),
    }
}

fn read_handler(file: &Node, command: &str) -> Result<Handler, Problem> {
    let seconds = file.optional("timeout", Node::count)?;
    let mut handler = Handler::shell(command);
    handler.timeout = seconds.map(|seconds| Duration::from_secs(seconds as u64));
    Ok(handler)
}

/// The rule's `run`, if it has one.
pub fn read_run(file: &Node, effect: &Effect) -> Result<Option<RunCommand>, Problem> {
    let Some(run) = file.get("run") else {
        return Ok(None);
    };
    let span = &run.span();
    let command = run.node.text()?;
    match effect {
        Effect::Script(_) => {
            return Err(Problem::new(
                span,
                "a rule has a `run` or a `script`, not both",
            ));
        }
        Effect::Rewrite(_) => {
            let problem = Problem::new(span, "a rewrite cannot depend on a `run`");
            return Err(problem.help("use a `script` that prints `updatedInput`"));
        }
        _ if command.trim().is_empty() => return Err(Problem::new(span, "`run` has no command")),
        Effect::Block | Effect::Ask | Effect::Remind | Effect::Warn => {}
    }

    let bound = bind(command).map_err(|place| {
        let message = format!("a placeholder cannot be kept as data {place}");
        Problem::new(span, message).help("pass it as an argument of its own")
    })?;
    Ok(Some(RunCommand {
        written: read_handler(file, command)?,
        bound: read_handler(file, &bound)?,
        stands_alone: file.get("action").is_none(),
    }))
}

fn read_action(
    file: &Node,
    action: &NodeEntry,
    reader: &ConditionReader,
) -> Result<Effect, Problem> {
    Ok(match action.node.choice("action", &ACTION_WORDS)? {
        ActionWord::Block => Effect::Block,
        ActionWord::Ask => Effect::Ask,
        ActionWord::Remind => Effect::Remind,
        ActionWord::Rewrite => Effect::Rewrite(read_rewrite(file, action, reader)?),
        ActionWord::Warn => Effect::Warn,
    })
}

fn read_rewrite(
    file: &Node,
    action: &NodeEntry,
    reader: &ConditionReader,
) -> Result<Rewrite, Problem> {
    let set = file.optional("set", Node::to_json_fields)?;
    let set = set.unwrap_or_default();
    let mut replace = Vec::new();
    for table in file.items_under("replace") {
        replace.extend(read_replacements(table, reader)?);
    }

    if set.is_empty() && replace.is_empty() {
        return Err(Problem::new(&action.span(), "this rewrite changes nothing")
            .help("add `set = { timeout = 600000 }` or `replace = { field, pattern, with }`"));
    }
    Ok(Rewrite { set, replace })
}

/// Reads one table of `replace`, which gives a replacement for each of its patterns.
fn read_replacements(
    table: &Node,
    reader: &ConditionReader,
) -> Result<Vec<FieldReplacement>, Problem> {
    for entry in table.entries()? {
        let key = entry.key.as_str();
        if !REPLACE_KEYS.contains(&key) {
            return Err(Problem::unknown(&entry.key_span, "key", key, REPLACE_KEYS));
        }
    }

    let field = required(table, "field")?.text()?;
    let patterns = reader.patterns(required(table, "pattern")?, Anchors::Text)?;
    let with_node = required(table, "with")?;
    let with = with_node.text()?;
    // Finding a pattern's groups compiles it, which a lock puts off until the pattern is needed.
    if reader.is_draft() {
        check_groups(&patterns, with_node)?;
    }

    let replacements = patterns.into_iter().map(|pattern| FieldReplacement {
        field: field.into(),
        pattern,
        with: with.into(),
    });
    Ok(replacements.collect())
}

fn required<'a>(table: &'a Node, key: &str) -> Result<&'a Node, Problem> {
    let Some(entry) = table.get(key) else {
        let message = format!("`replace` needs `{key}`");
        return Err(Problem::new(&table.span, message));
    };
    Ok(&entry.node)
}

/// Refuses a `with` that names a group which one of the patterns lacks.
fn check_groups(patterns: &[Pattern], with: &Node) -> Result<(), Problem> {
    for pattern in patterns {
        if let Some(name) = pattern.missing_group(with.text()?) {
            let message = format!("the pattern has no group `{name}`");
            let help = "write `$$` for a dollar sign, and `${1}` for a group that letters follow";
            return Err(Problem::new(&with.span, message).help(help));
        }
    }
    Ok(())
}
