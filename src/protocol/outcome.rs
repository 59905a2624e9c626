//! What Claude Code does with an answer.

use super::EventKind::*;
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
        let kind = event.kind;
        let hook = match event.call() {
            Some(call) => format!("{kind}:{}", call.tool),
            None => kind.to_string(),
        };
        let mut outcome = Self {
            proceeds: kind.is_after_call() || !holds_action(kind, answer),
            asks: answer.decision == Decision::Ask,
            ends_turn: ends_turn(kind, answer),
            model: Vec::new(),
            user: answer.notices.clone(),
            summary: summary(kind, answer),
        };

        outcome.deliver_reason(kind, &hook, answer);
        if let Some(reason) = answer.stop.as_ref().filter(|reason| !reason.is_empty()) {
            outcome.user.push(reason.clone());
        }

        // A dropped prompt takes its context with it; a blocked call does not.
        let is_dropped_prompt = kind == UserPromptSubmit && !outcome.proceeds;
        if outcome.ends_turn {
            outcome.model.clear();
        } else if !answer.context.is_empty() && !is_dropped_prompt {
            let context: Vec<_> = answer.context.iter().map(|text| delivered(text)).collect();
            let told = format!("{hook} hook additional context: {}", context.join("\n"));
            outcome.model.push(told);
        }
        outcome
    }

    /// Gives a decision's reason to the model or to the user, whoever gets it on this event.
    fn deliver_reason(&mut self, kind: EventKind, hook: &str, answer: &Answer) {
        let reason = &answer.reason;
        match (kind, answer.decision) {
            (UserPromptSubmit, _) if answer.stop.is_some() => {}
            (PreToolUse, Decision::Ask) | (UserPromptSubmit | PreCompact, Decision::Block) => {
                self.user.push(reason.clone());
            }
            (PreToolUse, Decision::Block) => {
                self.model.push(format!("{hook} hook error: {reason}"));
            }
            (PermissionRequest, Decision::Block) => self.model.push(reason.clone()),
            (PostToolUse | PostToolUseFailure, Decision::Block) => {
                let told = format!("{hook} hook blocking error: {reason}");
                self.model.push(told);
            }
            (Stop | SubagentStop, Decision::Block) => {
                self.model.push(format!("Stop hook feedback:\n{reason}"));
            }
            _ => {}
        }
    }
}

/// Whether the answer keeps the event's action from going ahead unasked.
fn holds_action(kind: EventKind, answer: &Answer) -> bool {
    let blocks = answer.decision == Decision::Block;
    match kind {
        PreToolUse => answer.decision > Decision::Allow,
        // With no answer, the permission prompt is still shown.
        PermissionRequest => answer.decision != Decision::Allow,
        UserPromptSubmit => blocks || answer.stop.is_some(),
        PreCompact => blocks,
        Stop | SubagentStop => answer.stop.is_none() && (blocks || !answer.context.is_empty()),
        _ => false,
    }
}

fn ends_turn(kind: EventKind, answer: &Answer) -> bool {
    answer.stop.is_some()
        || answer.decision == Decision::Defer
        || (kind == PostToolBatch && answer.decision == Decision::Block)
}

fn summary(kind: EventKind, answer: &Answer) -> String {
    let mut summary = what_happens(kind, answer).to_owned();
    if answer.stop.is_some() && kind.has_calls() {
        summary.push_str(", then the turn ends");
    }
    match &answer.error {
        Some(error) => format!("{error}; {summary}"),
        None => summary,
    }
}

fn what_happens(kind: EventKind, answer: &Answer) -> &'static str {
    let stops = answer.stop.is_some();
    match (kind, answer.decision) {
        (PreToolUse, Decision::Block) => "the call is blocked before it runs",
        (PreToolUse, Decision::Ask) => "the user is asked before the call runs",
        (PreToolUse, Decision::Defer) => "the call is put off and the turn ends",
        (PreToolUse | PermissionRequest, Decision::Allow) => {
            "the call goes ahead with no permission prompt"
        }
        (PreToolUse, _) if answer.input.is_some() => "the call goes ahead with the new input",
        (PreToolUse, _) => "the call goes ahead",

        (PermissionRequest, Decision::Block) => "permission is refused",
        (PermissionRequest, _) => "the permission prompt is shown as usual",

        (PostToolBatch, Decision::Block) => "the calls have run, and the turn ends",
        (PostToolUse | PostToolUseFailure, Decision::Block) => {
            "the call has already run; the model is confronted"
        }
        (PostToolUse | PostToolUseFailure | PostToolBatch, _) => "the call has already run",

        (UserPromptSubmit, _) if stops => "the model is not called",
        (UserPromptSubmit, Decision::Block) => "the prompt is dropped",
        (UserPromptSubmit, _) => "the prompt goes to the model",

        (Stop | SubagentStop, _) if stops => "the agent stops",
        (Stop | SubagentStop, Decision::Block) => "the agent may not stop, and keeps working",
        (Stop | SubagentStop, _) if !answer.context.is_empty() => "the agent keeps working",
        (Stop | SubagentStop, _) => "the agent stops",

        (PreCompact, Decision::Block) => "the compaction is cancelled",
        _ => "the session goes on",
    }
}

/// The part of some context that reaches the model. The limit counts as JavaScript does.
fn delivered(context: &str) -> String {
    if context.encode_utf16().count() <= CONTEXT_LIMIT {
        return context.into();
    }
    let preview: String = context.chars().take(PREVIEW_LENGTH).collect();
    format!(
        "<persisted-output> (too large: saved to a file, of which the model sees the start)\n\
         {preview}"
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::protocol::Body;

    #[test]
    fn who_hears_of_a_block_and_what_goes_ahead() {
        let block = Answer {
            decision: Decision::Block,
            reason: "No.".into(),
            ..Answer::default()
        };

        for (kind, proceeds, model_hears, user_hears) in [
            (PreToolUse, false, true, false),
            (PostToolUse, true, true, false),
            (PostToolBatch, true, false, false),
            (UserPromptSubmit, false, false, true),
            (PreCompact, false, false, true),
            (Stop, false, true, false),
        ] {
            let event = Event {
                kind,
                context: Default::default(),
                body: Body::Source("".into()),
            };
            let outcome = Outcome::of(&event, &block);
            assert_eq!(outcome.proceeds, proceeds, "{kind}");
            assert_eq!(!outcome.model.is_empty(), model_hears, "{kind}");
            assert_eq!(!outcome.user.is_empty(), user_hears, "{kind}");
        }
    }

    #[test]
    fn long_context_arrives_as_a_preview() {
        let longest = "x".repeat(CONTEXT_LIMIT);
        assert_eq!(delivered(&longest), longest);
        assert!(delivered(&(longest + "x")).starts_with("<persisted-output>"));
    }
}
