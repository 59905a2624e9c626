//! Finds rules that are well formed, but can never do their job, or may surprise their author.
//!
//! `events` holds a rule's effect against what its events allow, and `inputs` a rewrite against
//! the inputs of its tools. `advice` holds the rule against its own `instead`. This file checks
//! the keys and the conditions.

mod advice;
mod events;
mod inputs;

use std::ops::Range;

use super::condition::{Condition, NestedTables, Table};
use super::effect::MATCH_PLACEHOLDER;
use super::keys::ConditionKey;
use super::node::{Node, NodeEntry};
use super::{Effect, Problem, Rule};
use crate::protocol::{EventKind, STOP_BLOCK_CAP};

/// Fails for a rule that can never fire or act. `file` is what it was read from.
pub fn check(rule: &Rule, file: &Node) -> Result<(), Problem> {
    for kind in &rule.events {
        events::check(rule, *kind, file)?;
    }
    check_idle_keys(rule, file)?;
    check_message(rule, file)?;
    check_run(rule, file)?;
    check_fit(rule.when_and_unless(), &rule.events)?;
    check_tools(rule)?;
    inputs::check(&rule.tools, file)?;
    check_exceptions(file)
}

/// What may surprise in a rule that works.
pub fn warnings(rule: &Rule, file: &Node) -> Vec<Problem> {
    let on = span_of(file, "on");
    let mut warnings = Vec::new();

    if rule.events.contains(&EventKind::PostToolUseFailure)
        && !rule.events.contains(&EventKind::PostToolBatch)
        && rule.uses(ConditionKey::Failed)
    {
        let message = "invalid calls, such as an Edit whose text is not found, do not come here";
        warnings.push(Problem::new(&on, message).help("they show only in PostToolBatch"));
    }

    if let Some(kind) = rule.events.iter().find(|kind| !kind.is_replayed()) {
        let message = format!("transcripts do not record {kind}, so replay cannot show it");
        warnings.push(Problem::new(&on, message));
    }

    for kind in &rule.events {
        warnings.extend(events::warnings(rule, *kind, file));
    }

    if rule.max_blocks.is_some_and(|most| most > STOP_BLOCK_CAP) {
        let message =
            format!("Claude Code overrides the hook after {STOP_BLOCK_CAP} blocks in a row");
        warnings.push(Problem::new(&span_of(file, "max_blocks"), message));
    }

    warnings.extend(advice::warning(rule, file));
    warnings.extend(empty_match(rule, file));
    warnings
}

/// The warning for a `{match}` that some firing leaves empty.
fn empty_match(rule: &Rule, file: &Node) -> Option<Problem> {
    let texts = [("message", &rule.message), ("instead", &rule.instead)];
    let (key, _) = texts
        .iter()
        .find(|(_, text)| text.contains(MATCH_PLACEHOLDER))?;
    let mut tables = rule.when.iter();
    let can_match = tables.all(|table| rule.events.iter().any(|kind| table.can_match_text(*kind)));
    if can_match && !rule.when.is_empty() {
        return None;
    }

    let problem = Problem::new(&span_of(file, key), "{match} has no text to stand for");
    Some(
        problem.help("it needs a regex, a glob or `runs` in each [when], outside `seen` and `not`"),
    )
}

/// The line of a top-level key, or the start of the file if it lacks the key.
fn span_of(file: &Node, key: &str) -> Range<usize> {
    file.get(key).map(NodeEntry::span).unwrap_or_default()
}

fn is_on_any(rule: &Rule, is_wanted: fn(EventKind) -> bool) -> bool {
    rule.events.iter().copied().any(is_wanted)
}

/// Refuses a top-level key that has no meaning with the rule's events or its effect.
fn check_idle_keys(rule: &Rule, file: &Node) -> Result<(), Problem> {
    if !is_on_any(rule, EventKind::has_calls) {
        let need = "an event with a call; for earlier calls use `seen = { tool = … }`";
        refuse_key(file, "tool", need)?;
    }
    if !is_on_any(rule, |kind| !kind.has_tool() && !kind.ignores_matcher()) {
        let need = "an event that has a source, such as SessionStart";
        refuse_key(file, "source", need)?;
    }
    if !is_on_any(rule, EventKind::is_stop) {
        let need = "Stop or SubagentStop";
        refuse_key(file, "skip_idle", need)?;
        refuse_key(file, "max_blocks", need)?;
    }

    if !matches!(rule.effect, Effect::Rewrite(_)) {
        let need = "action = \"rewrite\"";
        refuse_key(file, "set", need)?;
        refuse_key(file, "replace", need)?;
    }
    if rule.script().is_none() {
        let need = "a `script` or a `run`; to give a call a timeout use `set`";
        refuse_key(file, "timeout", need)?;
    }
    Ok(())
}

/// Fails if the file has the key, and says what the key would need.
fn refuse_key(file: &Node, key: &str, need: &str) -> Result<(), Problem> {
    let Some(entry) = file.get(key) else {
        return Ok(());
    };
    let message = format!("`{key}` does nothing here");
    Err(Problem::new(&entry.span(), message).help(format!("it needs {need}")))
}

fn check_message(rule: &Rule, file: &Node) -> Result<(), Problem> {
    let can_be_silent = matches!(rule.effect, Effect::Rewrite(_)) || rule.script().is_some();
    if can_be_silent || !rule.message.trim().is_empty() {
        return Ok(());
    }
    let problem = Problem::new(&span_of(file, "action"), "the rule has no `message`");
    Err(problem.help("say what is wrong, and what to do next"))
}

/// Refuses a `run` that waits for a file on events that have none.
fn check_run(rule: &Rule, file: &Node) -> Result<(), Problem> {
    if rule.runs_for_each_file() && !is_on_any(rule, EventKind::has_calls) {
        let message = format!(
            "{} has no file for {{path}}, so this never runs",
            rule.events[0]
        );
        let help = "use on = \"PostToolUse\", or run the command on the whole project";
        return Err(Problem::new(&span_of(file, "run"), message).help(help));
    }
    Ok(())
}

/// Refuses a condition, however deep, that has nothing to look at on any of these events.
fn check_fit<'a>(
    tables: impl Iterator<Item = &'a Table>,
    events: &[EventKind],
) -> Result<(), Problem> {
    for condition in tables.flat_map(|table| &table.conditions) {
        check_condition_fit(condition, events)?;
    }
    Ok(())
}

fn check_condition_fit(condition: &Condition, events: &[EventKind]) -> Result<(), Problem> {
    match condition.check.nested_tables() {
        NestedTables::None => {}
        NestedTables::Required(tables) | NestedTables::Negated(tables) => {
            check_fit(tables.iter(), events)?;
        }
        // These tables see calls that are over, failed or not, which is what a batch carries.
        NestedTables::History(seens) => {
            let tables = seens.iter().flat_map(|seen| seen.tables());
            check_fit(tables, &[EventKind::PostToolBatch])?;
        }
    }

    if let Some(fitting) = condition.check.fitting_events()
        && !events.iter().copied().any(fitting.includes)
    {
        let message = format!("`{}` can never hold on {}", condition.key.name(), events[0]);
        return Err(Problem::new(&condition.span, message).help(fitting.help));
    }
    Ok(())
}

/// Refuses a `[when]` that no call of the rule's tools can meet.
fn check_tools(rule: &Rule) -> Result<(), Problem> {
    if !is_on_any(rule, EventKind::has_calls) {
        return Ok(());
    }

    for table in &rule.when {
        if table.tools().and(rule.tools.clone()).is_empty() {
            let last = table.conditions.last();
            let span = last.map_or(&table.span, |condition| &condition.span);
            let message = "this can never fire: no tool meets all of these conditions";
            let help = "`runs` and its kin need Bash; change or remove `tool`";
            return Err(Problem::new(span, message).help(help));
        }
    }
    Ok(())
}

/// Refuses a rule in which every `[when]` has an `[unless]` that only repeats it.
fn check_exceptions(file: &Node) -> Result<(), Problem> {
    let mut last_repeat = None;
    for when in file.items_under("when") {
        last_repeat = repeating_exception(when, file.items_under("unless"));
        if last_repeat.is_none() {
            break;
        }
    }
    let Some(repeat) = last_repeat else {
        return Ok(());
    };

    let message = "this can never fire: whatever meets `when` also meets `unless`";
    Err(Problem::new(&repeat.span(), message).help("make the exception narrower than the rule"))
}

/// The first condition of an `[unless]` whose conditions all stand in this `[when]` too.
fn repeating_exception<'a>(when: &Node, unlesses: &'a [Node]) -> Option<&'a NodeEntry> {
    unlesses
        .iter()
        .filter_map(|unless| unless.entries().ok())
        .find(|entries| entries.iter().all(|entry| has_same_entry(when, entry)))?
        .first()
}

fn has_same_entry(table: &Node, entry: &NodeEntry) -> bool {
    let own = table.get(&entry.key);
    own.is_some_and(|own| own.node.to_json() == entry.node.to_json())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Checks a part of the error that a warning rule gets, or with `None` that it gets none.
    #[track_caller]
    fn check(on: &str, lines: &str, expected: Option<&str>) {
        let text = format!("on = '{on}'\naction = 'warn'\nmessage = 'No.'\n{lines}");
        let problem = Rule::parse("rule", &text).err();
        match (problem, expected) {
            (Some(problem), Some(part)) => assert!(problem.message.contains(part), "{problem:?}"),
            (None, None) => {}
            (problem, _) => panic!("{lines}: {problem:?}"),
        }
    }

    #[test]
    fn a_key_needs_its_event_or_its_effect() {
        let idle = Some("does nothing here");
        check("Stop", "tool = 'Bash'", idle);
        check("PreToolUse", "source = 'x'", idle);
        check("PreToolUse", "skip_idle = true", idle);
        check("PreToolUse", "set = { a = 1 }", idle);
        check("PreToolUse", "timeout = 5", idle);
        check("SessionStart", "source = 'compact'", None);
    }

    #[test]
    fn a_condition_needs_something_to_look_at() {
        let never = Some("can never hold");
        check("Stop", "when.runs = 'x'", never);
        check("Stop", "unless.not.runs = 'x'", never);
        check("Stop", "when.seen.output = 'x'", None);
        check("Stop", "when.seen.reply = 'x'", never);
        check("Stop", "when.seen.same_path = true", never);
        check("Stop", "when.branch = 'x'", None);
        check("PreToolUse", "when.output = 'x'", never);
        check("PostToolUse", "when.failed = true", never);
        check("PostToolUse", "when.failed = false", None);
    }

    #[test]
    fn conditions_must_leave_something_to_fire_on() {
        let never = Some("can never fire");
        check("PreToolUse", "tool = 'Read'\nwhen.runs = 'x'", never);
        check("PreToolUse", "when.runs = 'x'\nunless.runs = 'x'", never);
        let one_is_left = "when = [{ runs = 'y' }, { runs = 'x' }]\nunless.runs = 'x'";
        check("PreToolUse", one_is_left, None);
    }
}
