//! What a rule asks for that another client cannot do.

use std::sync::Arc;

use super::codex;
use crate::base::alike::{AlikeNotes, NoteGroup};
use crate::protocol::EventKind::{self, *};
use crate::protocol::Matcher;
use crate::protocol::tool::{self, ToolKind};
use crate::rule::{ConditionKey, Effect, Rule, Table};

/// The events that Copilot CLI has been seen to send under Claude Code's names.
const COPILOT_EVENTS: [EventKind; 8] = [
    SessionStart,
    UserPromptSubmit,
    PreToolUse,
    PostToolUse,
    PostToolUseFailure,
    SubagentStop,
    Stop,
    SessionEnd,
];

/// A sentence for each gap under Codex, with the rules that it touches.
pub fn of_codex(rules: &[Arc<Rule>]) -> Vec<String> {
    gather(rules, gaps_in_codex)
}

/// The same for Copilot CLI.
pub fn of_copilot(rules: &[Arc<Rule>]) -> Vec<String> {
    gather(rules, gaps_in_copilot)
}

fn gather(rules: &[Arc<Rule>], gaps_of: fn(&Rule) -> Vec<String>) -> Vec<String> {
    let mut notes = AlikeNotes::default();
    for rule in rules {
        for gap in gaps_of(rule) {
            notes.add(&rule.id, gap);
        }
    }
    notes.groups().iter().map(NoteGroup::line).collect()
}

fn gaps_in_codex(rule: &Rule) -> Vec<String> {
    let mut gaps = Vec::new();
    for kind in &rule.events {
        // The live hook makes a failure of a command's PostToolUse.
        if !codex::EVENTS.contains(kind) && *kind != PostToolUseFailure {
            gaps.push(format!("Codex has no {kind}, so nothing fires on that"));
        }
    }
    if let Some(names) = tools_that_codex_lacks(&rule.tools) {
        gaps.push(format!("Codex has no {names}, so it never fires there"));
        return gaps;
    }
    for seen in &rule.seens {
        if let Some(names) = tools_that_codex_lacks(&seen.tools) {
            gaps.push(format!("Codex has no {names}, so `seen` counts none there"));
        }
    }

    if matches!(rule.effect, Effect::Ask) {
        gaps.push("Codex cannot ask, so it blocks there".into());
    }
    if rewrites_more_than_a_command(rule) {
        gaps.push(
            "Codex takes only a new command. An edit or an MCP call is blocked instead, and the \
             model is told the change; a field that Codex lacks, such as a timeout, is left out"
                .into(),
        );
    }
    if rule.uses(ConditionKey::Has) || rule.uses(ConditionKey::Input) {
        gaps.push("in Codex, `input` and `has` see only the `command` of a shell call".into());
    }
    if needs_failure_of_other_tool(rule) {
        gaps.push("Codex tells only of commands that fail, not of edits or other calls".into());
    }
    gaps
}

/// The names in the matcher, if Codex has none of them.
fn tools_that_codex_lacks(tools: &Matcher) -> Option<String> {
    let Matcher::Names(names) = tools else {
        return None;
    };
    let has_any = names.iter().any(|name| codex_has(name));
    (!has_any && !names.is_empty()).then(|| names.join(" or "))
}

/// Its patches count as writes and edits.
fn codex_has(name: &str) -> bool {
    let kinds = [
        ToolKind::Shell,
        ToolKind::WriteFile,
        ToolKind::EditFile,
        ToolKind::Subagent,
    ];
    name.starts_with(tool::MCP_PREFIX) || kinds.contains(&ToolKind::of(tool::current_name(name)))
}

fn rewrites_more_than_a_command(rule: &Rule) -> bool {
    let mut set = rule.definition["set"].as_object().into_iter().flatten();
    matches!(rule.effect, Effect::Rewrite(_))
        && (!rule.tools.covers(tool::BASH) || set.any(|(field, _)| field != "command"))
}

fn needs_failure_of_other_tool(rule: &Rule) -> bool {
    let mut of_others = rule
        .seens
        .iter()
        .filter(|seen| !seen.tools.covers(tool::BASH));
    of_others.any(|seen| seen.tables().any(Table::wants_failure))
        || (rule.events.contains(&PostToolUseFailure) && !rule.tools.covers(tool::BASH))
}

fn gaps_in_copilot(rule: &Rule) -> Vec<String> {
    let mut gaps = Vec::new();
    for kind in &rule.events {
        if !COPILOT_EVENTS.contains(kind) {
            gaps.push(format!("Copilot CLI is not known to send {kind}"));
        }
    }
    if rule.plain_script().is_some() {
        gaps.push(
            "Copilot CLI starts a script with no conditions itself, so the script gets that \
             client's own payload and must answer in its form. If it exits 1 before a call, the \
             call is denied"
                .into(),
        );
    }
    if matches!(rule.effect, Effect::Rewrite(_)) && !rule.tools.covers(tool::BASH) {
        gaps.push(
            "a patch of Copilot CLI cannot be rewritten, so it is blocked, and the model is told \
             the change"
                .into(),
        );
    }
    gaps
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Expects a part of each gap under Codex.
    #[track_caller]
    fn check(on: &str, action: &str, rest: &str, expected: &[&str]) {
        let draft = format!("on = '{on}'\naction = '{action}'\nmessage = 'No.'\n{rest}");
        let gaps = gaps_in_codex(&Rule::parse("rule", &draft).unwrap());
        assert_eq!(gaps.len(), expected.len(), "{gaps:?}");
        for (gap, part) in gaps.iter().zip(expected) {
            assert!(gap.contains(part), "{gap}");
        }
    }

    #[test]
    fn a_rule_that_codex_can_follow_has_no_gap() {
        let replace = "replace = { field = 'command', pattern = 'a', with = 'b' }";
        check(
            "PreToolUse",
            "rewrite",
            &format!("{replace}\nwhen.runs = 'a'"),
            &[],
        );
        check("PreToolUse", "block", "when.reads = '.env'", &[]);
        check("PreToolUse", "block", "tool = 'mcp__db__drop'", &[]);
        check("PostToolUseFailure", "remind", "when.runs = 'make'", &[]);
    }

    #[test]
    fn each_gap_is_named() {
        check("PreToolUse", "ask", "when.runs = 'a'", &["cannot ask"]);
        check("PreToolUse", "ask", "tool = 'Read'", &["no Read"]);
        check("PostToolBatch", "remind", "", &["no PostToolBatch"]);
        check("PostToolUseFailure", "remind", "tool = 'Edit'", &["fail"]);
        check("Stop", "block", "when.seen.tool = 'Grep'", &["no Grep"]);
        check("PreToolUse", "block", "when.has = 'timeout'", &["`has`"]);

        let timeout = "set.timeout = 5\nwhen.runs = 'a'";
        check("PreToolUse", "rewrite", timeout, &["only a new command"]);
    }
}
