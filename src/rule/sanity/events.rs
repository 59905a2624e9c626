//! Whether a rule's effect works on its event.

use std::ops::Range;

use super::span_of;
use crate::protocol::EventKind;
use crate::protocol::traits::{Basis, BlockEffect, DecisionForm, Hearer, Matching, Notice};
use crate::rule::node::Node;
use crate::rule::{Effect, Problem, Rule};

/// Refuses a rule that would do harm on this event, or whose effect Claude Code ignores there or
/// takes for another.
pub fn check(rule: &Rule, kind: EventKind, file: &Node) -> Result<(), Problem> {
    // Wherever a condition does not hold, nobody would do the work.
    if let Some(work) = kind.traits().hands_over
        && rule.plain_script().is_none()
    {
        let message = format!("any hook on {kind} takes over from Claude Code, and has to {work}");
        let help = "only a `script` without conditions can do that; \
            to guard worktrees, use on = \"PreToolUse\" with their tools";
        return Err(Problem::new(&span_of(file, "on"), message).help(help));
    }

    if rule.skip_waiting && !rule.events.contains(&EventKind::Stop) {
        let message = format!("`skip_waiting` does nothing on {kind}");
        let help = "remove it, or use on = \"Stop\"";
        return Err(Problem::new(&span_of(file, "skip_waiting"), message).help(help));
    }

    let span = &span_of(file, "action");
    let problem = match rule.effect {
        Effect::Block => block_problem(kind, span),
        Effect::Ask if kind.traits().decision_form == DecisionForm::Permission => None,
        Effect::Rewrite(_) if kind == EventKind::PreToolUse => None,
        Effect::Ask | Effect::Rewrite(_) => Some(question_or_rewrite_problem(kind, span)),
        Effect::Remind => reminder_problem(kind, span),
        // A `run` without an action is there for what the command does.
        Effect::Warn if file.get("action").is_none() => None,
        Effect::Warn => notice_problem(kind, span),
        Effect::Script(_) => None,
    };
    problem.map_or(Ok(()), Err)
}

fn block_problem(kind: EventKind, span: &Range<usize>) -> Option<Problem> {
    let Some(blocking) = kind.traits().blocking else {
        let help = match kind {
            EventKind::SessionEnd => "use on = \"Stop\", which keeps the agent working",
            _ => "use PreToolUse, UserPromptSubmit or Stop",
        };
        return Some(Problem::new(span, format!("{kind} cannot block")).help(help));
    };
    if blocking.effect != BlockEffect::EndsTurn {
        return None;
    }

    let message = format!("a block on {kind} ends the turn without telling the model");
    let help = "use on = \"PreToolUse\" to refuse a call, \
        on = \"PostToolUse\" to confront the model, or action = \"remind\"";
    Some(Problem::new(span, message).help(help))
}

fn question_or_rewrite_problem(kind: EventKind, span: &Range<usize>) -> Problem {
    if kind.traits().decision_form == DecisionForm::Veto {
        return Problem::new(span, format!("on {kind} this action acts as a block"))
            .help("use action = \"block\"");
    }
    Problem::new(span, format!("this action does not work on {kind}"))
        .help("use on = \"PreToolUse\"")
}

fn reminder_problem(kind: EventKind, span: &Range<usize>) -> Option<Problem> {
    if kind.is_stop() {
        let problem = Problem::new(span, format!("on {kind} a reminder acts as a block"));
        let help = "use action = \"block\", or action = \"warn\" to tell only the user";
        return Some(problem.help(help));
    }
    if kind.takes_context() {
        return None;
    }

    let help = match kind {
        EventKind::PreCompact | EventKind::PostCompact => {
            "after a compaction, use on = \"SessionStart\" with source = \"compact\""
        }
        _ => "use SessionStart, UserPromptSubmit, PreToolUse or PostToolUse",
    };
    Some(Problem::new(span, format!("{kind} gives the model no context")).help(help))
}

fn notice_problem(kind: EventKind, span: &Range<usize>) -> Option<Problem> {
    if kind.traits().notice != Notice::Nowhere {
        return None;
    }
    let help = match kind {
        EventKind::SessionEnd => "use on = \"Stop\"",
        _ if kind.has_tool() => "use on = \"PreToolUse\"",
        _ => "use a `script` that tells you in a way of its own",
    };
    Some(Problem::new(span, format!("{kind} shows no message")).help(help))
}

/// What may surprise in a rule that works on this event.
pub fn warnings(rule: &Rule, kind: EventKind, file: &Node) -> Vec<Problem> {
    let on = span_of(file, "on");
    let mut warnings = Vec::new();

    if kind.traits().basis == Basis::Declared {
        let message = format!("{kind} is known only from Claude Code's type declarations");
        warnings.push(Problem::new(&on, message));
    }
    if kind.traits().matching == Matching::FileName && file.get("source").is_none() {
        let message = format!("{kind} comes only for the files that some hook names");
        warnings.push(Problem::new(&on, message).help("name them, as in source = \".envrc\""));
    }
    if let Some(limit) = message_limit(&rule.effect, kind)
        && file.get("action").is_some()
    {
        let message = format!("on {kind} the message {limit}");
        warnings.push(Problem::new(&span_of(file, "action"), message));
    }
    warnings
}

/// How the message falls short of reaching whom the effect is meant for.
fn message_limit(effect: &Effect, kind: EventKind) -> Option<&'static str> {
    let traits = kind.traits();
    match effect {
        Effect::Block if traits.blocking?.hearer == Hearer::Nobody => Some("reaches nobody"),
        Effect::Warn => match traits.notice {
            Notice::InTerminal => Some("shows only in the terminal, and only briefly"),
            Notice::InSubagent => Some("shows only in the subagent's own transcript"),
            Notice::InCommandOutput => Some("shows only in the output of /compact"),
            Notice::Unknown => Some("has not been seen to show"),
            Notice::Everywhere | Notice::Nowhere => None,
        },
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Checks a part of the error that a draft gets, or with `None` that it gets none.
    #[track_caller]
    fn check(on: &str, effect: &str, expected: Option<&str>) {
        let text = format!("on = '{on}'\nmessage = 'No.'\n{effect}");
        match (Rule::parse("rule", &text).err(), expected) {
            (Some(problem), Some(part)) => assert!(problem.message.contains(part), "{problem:?}"),
            (None, None) => {}
            (problem, _) => panic!("{text}: {problem:?}"),
        }
    }

    #[test]
    fn an_action_is_accepted_where_it_works() {
        for on in [
            "UserPromptExpansion",
            "PreSkillShellCommand",
            "TaskCompleted",
            "ConfigChange",
        ] {
            check(on, "action = 'block'", None);
        }
        check("UserPromptExpansion", "action = 'remind'", None);
        check("PostModelSwitch", "action = 'remind'", None);
        check("PreModelSwitch", "action = 'ask'", None);
        check("CwdChanged", "action = 'warn'", None);
    }

    #[test]
    fn an_action_is_refused_where_it_does_nothing_or_something_else() {
        for on in [
            "InstructionsLoaded",
            "StopFailure",
            "MessageDisplay",
            "PermissionRequest",
        ] {
            check(on, "action = 'warn'", Some("shows no message"));
        }
        check("CwdChanged", "action = 'block'", Some("cannot block"));
        check("Setup", "action = 'remind'", Some("no context"));
        check(
            "PreSkillShellCommand",
            "action = 'ask'",
            Some("acts as a block"),
        );
        check(
            "TaskCreated",
            "action = 'block'\nsource = 'x'",
            Some("does nothing"),
        );
    }

    #[test]
    fn skip_waiting_needs_stop() {
        let effect = "action = 'block'\nskip_waiting = true";
        check("Stop", effect, None);
        check("SubagentStop", effect, Some("`skip_waiting` does nothing"));
        check("PreToolUse", effect, Some("`skip_waiting` does nothing"));

        let both = format!("on = ['SubagentStop', 'Stop']\nmessage = 'No.'\n{effect}");
        assert!(Rule::parse("rule", &both).is_ok());
    }

    #[test]
    fn only_a_plain_script_may_take_over_work_from_claude_code() {
        let harm = Some("takes over");
        check("WorktreeCreate", "action = 'warn'", harm);
        check(
            "WorktreeCreate",
            "script = 'x.sh'\nwhen.branch = 'main'",
            harm,
        );
        check("WorktreeRemove", "script = 'x.sh'\nonce = 'session'", harm);
        check("WorktreeCreate", "script = 'x.sh'", None);
    }
}
