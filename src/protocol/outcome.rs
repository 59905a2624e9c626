//! What Claude Code does with an answer.

use super::{Answer, Decision, Event, EventKind};

/// Stop blocks in a row that Claude Code honours before it overrides the hook.
pub const STOP_BLOCK_CAP: usize = 8;
/// Longer context is saved to a side file, and the model gets a preview.
const CONTEXT_LIMIT: usize = 10_000;
const PREVIEW_LENGTH: usize = 2_000;

/// The consequences of an answer.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Outcome {
    /// The action goes ahead unasked. After a call it has already run.
    pub proceeds: bool,
    pub asks: bool,
    pub ends_turn: bool,
    /// What the model is told, in Claude Code's framing.
    pub model: Vec<String>,
    pub user: Vec<String>,
    /// All of it in a few plain words.
    pub summary: String,
}

impl Outcome {
    pub fn of(event: &Event, answer: &Answer) -> Self {
        use EventKind::*;
        let kind = event.kind;
        let hook = event
            .call()
            .map_or(kind.to_string(), |call| format!("{kind}:{}", call.tool));
        let (reason, stops) = (&answer.reason, answer.stop.is_some());
        let mut outcome = Self {
            proceeds: true,
            ends_turn: stops,
            user: answer.notices.clone(),
            ..Self::default()
        };
        let mut hold = |model: Option<String>, user: Option<String>, summary| {
            outcome.proceeds = kind.is_after_call();
            outcome.model.extend(model);
            outcome.user.extend(user);
            summary
        };
        let summary = match (kind, answer.decision) {
            (Stop | SubagentStop, _) if stops => "the agent stops",
            (UserPromptSubmit, _) if stops => hold(None, None, "the model is not called"),
            (PreToolUse, Decision::Block) => hold(
                Some(format!("{hook} hook error: {reason}")),
                None,
                "the call is blocked before it runs",
            ),
            (PreToolUse, Decision::Ask) => hold(
                None,
                Some(reason.clone()),
                "the user is asked before the call runs",
            ),
            (PreToolUse, Decision::Defer) => {
                hold(None, None, "the call is put off and the turn ends")
            }
            (PreToolUse | PermissionRequest, Decision::Allow) => {
                "the call goes ahead with no permission prompt"
            }
            (PermissionRequest, Decision::Block) => {
                hold(Some(reason.clone()), None, "permission is refused")
            }
            (PermissionRequest, _) => hold(None, None, "the permission prompt is shown as usual"),
            (PostToolBatch, Decision::Block) => "the calls have run, and the turn ends",
            (PostToolUse | PostToolUseFailure, Decision::Block) => {
                let told = format!("{hook} hook blocking error: {reason}");
                hold(
                    Some(told),
                    None,
                    "the call has already run; the model is confronted",
                )
            }
            (UserPromptSubmit, Decision::Block) => {
                hold(None, Some(reason.clone()), "the prompt is dropped")
            }
            (PreCompact, Decision::Block) => {
                hold(None, Some(reason.clone()), "the compaction is cancelled")
            }
            (Stop | SubagentStop, Decision::Block) => hold(
                Some(format!("Stop hook feedback:\n{reason}")),
                None,
                "the agent may not stop, and keeps working",
            ),
            (Stop | SubagentStop, _) if !answer.context.is_empty() => {
                hold(None, None, "the agent keeps working")
            }
            (Stop | SubagentStop, _) => "the agent stops",
            (PreToolUse, _) if answer.input.is_some() => "the call goes ahead with the new input",
            (PreToolUse, _) => "the call goes ahead",
            (UserPromptSubmit, _) => "the prompt goes to the model",
            _ if kind.is_after_call() => "the call has already run",
            _ => "the session goes on",
        };
        outcome.asks = answer.decision == Decision::Ask;
        outcome.ends_turn |= answer.decision == Decision::Defer
            || (kind, answer.decision) == (PostToolBatch, Decision::Block);
        outcome
            .user
            .extend(answer.stop.clone().filter(|reason| !reason.is_empty()));
        if outcome.ends_turn {
            outcome.model.clear();
        } else if !answer.context.is_empty() && (outcome.proceeds || kind != UserPromptSubmit) {
            let context: Vec<_> = answer.context.iter().map(|text| delivered(text)).collect();
            outcome.model.push(format!(
                "{hook} hook additional context: {}",
                context.join("\n")
            ));
        }
        let then = if stops && kind.has_calls() {
            ", then the turn ends"
        } else {
            ""
        };
        outcome.summary = match &answer.error {
            Some(error) => format!("{error}; {summary}{then}"),
            None => format!("{summary}{then}"),
        };
        outcome
    }
}

fn delivered(context: &str) -> String {
    if context.encode_utf16().count() <= CONTEXT_LIMIT {
        return context.into();
    }
    let preview: String = context.chars().take(PREVIEW_LENGTH).collect();
    format!(
        "<persisted-output> (too large: saved to a file, of which the model sees the start)\n{preview}"
    )
}
