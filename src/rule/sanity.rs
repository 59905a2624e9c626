//! Finds rules that are well formed, but can never do their job.

use super::node::{Entry, Node};
use super::{Check, Effect, Problem, Rule, Table};
use crate::protocol::EventKind::{self, *};
use crate::protocol::STOP_BLOCK_CAP;
use crate::rule::ConditionKey;

/// Fails for a rule that can never fire or act, and adds warnings for one that may surprise.
pub fn check(rule: &mut Rule, node: &Node) -> Result<(), Problem> {
    let span = |key: &str| node.get(key).map_or(0..0, |entry| entry.span());
    let on_any = |wanted: fn(EventKind) -> bool| rule.events.iter().copied().any(wanted);
    if let Some((message, help)) = rule
        .events
        .iter()
        .find_map(|kind| misplaced_effect(&rule.effect, *kind))
    {
        return Err(Problem::new(&span("action"), message).help(help));
    }
    let is_rewrite = matches!(rule.effect, Effect::Rewrite(_));
    let has_source = |kind: EventKind| !kind.has_tool() && !kind.ignores_matcher();
    for (key, fits, need) in [
        (
            "tool",
            on_any(EventKind::has_calls),
            "an event with a call; for earlier calls use `seen = { tool = … }`",
        ),
        (
            "source",
            on_any(has_source),
            "an event that has a source, such as SessionStart",
        ),
        (
            "skip_idle",
            on_any(EventKind::is_stop),
            "Stop or SubagentStop",
        ),
        (
            "max_blocks",
            on_any(EventKind::is_stop),
            "Stop or SubagentStop",
        ),
        ("set", is_rewrite, "action = \"rewrite\""),
        ("replace", is_rewrite, "action = \"rewrite\""),
        (
            "timeout",
            rule.script().is_some(),
            "a `script`; to give a call a timeout use `set`",
        ),
    ] {
        if !fits && node.get(key).is_some() {
            return Err(
                Problem::new(&span(key), format!("`{key}` does nothing here"))
                    .help(format!("it needs {need}")),
            );
        }
    }
    if rule.message.trim().is_empty() && !is_rewrite && rule.script().is_none() {
        return Err(Problem::new(&span("action"), "the rule has no `message`")
            .help("say what is wrong, and what to do next"));
    }
    for table in rule.when.iter().chain(&rule.unless) {
        check_fit(table, &rule.events)?;
    }
    for table in rule.when.iter().filter(|_| on_any(EventKind::has_calls)) {
        if table.tools().and(rule.tools.clone()).is_empty() {
            let at = table
                .conditions
                .last()
                .map_or(&table.span, |condition| &condition.span);
            let problem = Problem::new(
                at,
                "this can never fire: no tool meets all of these conditions",
            );
            return Err(problem.help("`runs` and its kin need Bash; change or remove `tool`"));
        }
    }
    if let Some(excuse) = blanket_excuse(node) {
        let problem = Problem::new(
            &excuse.span(),
            "this can never fire: whatever meets `when` also meets `unless`",
        );
        return Err(problem.help("make the exception narrower than the rule"));
    }
    let mut warnings = Vec::new();
    if on_any(|kind| kind == PostToolUseFailure)
        && !on_any(|kind| kind == PostToolBatch)
        && rule.uses(ConditionKey::Failed)
    {
        let problem = Problem::new(
            &span("on"),
            "invalid calls, such as an Edit whose text is not found, do not come here",
        );
        warnings.push(problem.help("they show only in PostToolBatch"));
    }
    if let Some(kind) = rule.events.iter().find(|kind| !kind.is_replayed()) {
        warnings.push(Problem::new(
            &span("on"),
            format!("transcripts do not record {kind}, so replay cannot show it"),
        ));
    }
    if rule.max_blocks.is_some_and(|most| most > STOP_BLOCK_CAP) {
        let message =
            format!("Claude Code overrides the hook after {STOP_BLOCK_CAP} blocks in a row");
        warnings.push(Problem::new(&span("max_blocks"), message));
    }
    rule.warnings.extend(warnings);
    Ok(())
}

/// A condition of an `[unless]` that only repeats its `[when]`, if every `[when]` has such an exception.
fn blanket_excuse(node: &Node) -> Option<&Entry> {
    let (whens, unlesses) = (
        node.get("when")?.node.items(),
        node.get("unless")?.node.items(),
    );
    let excuse = |when: &Node| {
        let is_repeat = |entry: &Entry| {
            when.get(&entry.key)
                .is_some_and(|own| own.node.to_json() == entry.node.to_json())
        };
        unlesses
            .iter()
            .filter_map(|table| table.entries().ok())
            .find(|entries| entries.iter().all(is_repeat))?
            .first()
    };
    whens.iter().map(excuse).collect::<Option<Vec<_>>>()?.pop()
}

fn misplaced_effect(effect: &Effect, kind: EventKind) -> Option<(String, &'static str)> {
    Some(match (effect, kind) {
        (Effect::Block, SessionEnd) => (
            "SessionEnd cannot block".into(),
            "use on = \"Stop\", which keeps the agent working",
        ),
        (Effect::Block, PostToolBatch) => (
            "a block on PostToolBatch ends the turn without telling the model".into(),
            "use on = \"PreToolUse\" to refuse a call, on = \"PostToolUse\" to confront the model, or action = \"remind\"",
        ),
        (Effect::Block, _) if !kind.can_block() && kind != PermissionRequest => (
            format!("{kind} cannot block"),
            "use PreToolUse, UserPromptSubmit or Stop",
        ),
        (Effect::Ask | Effect::Rewrite(_), _) if kind != PreToolUse => (
            format!("this action does not work on {kind}"),
            "use on = \"PreToolUse\"",
        ),
        (Effect::Remind, _) if kind.is_stop() => (
            format!("on {kind} a reminder acts as a block"),
            "use action = \"block\", or action = \"warn\" to tell only the user",
        ),
        (Effect::Remind, _) if !kind.takes_context() => (
            format!("{kind} gives the model no context"),
            "after a compaction, use on = \"SessionStart\" with source = \"compact\"",
        ),
        (Effect::Warn, SessionEnd) => ("SessionEnd shows no message".into(), "use on = \"Stop\""),
        _ => return None,
    })
}

/// Whether each condition has anything to look at on these events.
fn check_fit(table: &Table, events: &[EventKind]) -> Result<(), Problem> {
    for condition in &table.conditions {
        let (fits, help): (fn(EventKind) -> bool, _) = match &condition.check {
            Check::All(tables) | Check::Not(tables) => {
                tables
                    .iter()
                    .try_for_each(|table| check_fit(table, events))?;
                continue;
            }
            Check::Seen(seens) => {
                seens
                    .iter()
                    .flat_map(|seen| seen.tables())
                    .try_for_each(|table| check_fit(table, &[PostToolBatch]))?;
                if seens.iter().all(|seen| !seen.same_path) {
                    continue;
                }
                (
                    EventKind::has_calls,
                    "`same_path` needs an event with a file",
                )
            }
            Check::Prompt(_)
            | Check::Cwd(_)
            | Check::Branch(_)
            | Check::Agent(_)
            | Check::Mode(_) => continue,
            Check::Reply(_) => (EventKind::is_stop, "`reply` needs Stop or SubagentStop"),
            Check::Failed(true) => (
                |kind| matches!(kind, PostToolUseFailure | PostToolBatch),
                "use PostToolUseFailure or PostToolBatch, or `seen`",
            ),
            Check::Failed(false) => (
                |kind| matches!(kind, PostToolUse | PostToolBatch),
                "use PostToolUse, or `seen`",
            ),
            Check::Output(_) => (
                EventKind::is_after_call,
                "a result exists only after the call: use PostToolUse, or `seen`",
            ),
            _ => (
                EventKind::has_calls,
                "this event has no call; for earlier calls use `seen = { … }`",
            ),
        };
        if !events.iter().copied().any(fits) {
            let message = format!("`{}` can never hold on {}", condition.key.name(), events[0]);
            return Err(Problem::new(&condition.span, message).help(help));
        }
    }
    Ok(())
}
