//! What Claude Code does with an answer.

use super::traits::{BlockEffect, DecisionForm, Halt, Hearer, Notice};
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
            proceeds: !holds_action(kind, answer),
            asks: answer.decision == Decision::Ask,
            ends_turn: ends_turn(kind, answer),
            model: Vec::new(),
            user: Vec::new(),
            summary: summary(kind, answer),
        };

        if kind.traits().notice != Notice::Nowhere {
            outcome.user.clone_from(&answer.notices);
        }
        outcome.deliver_reason(kind, &hook, answer);
        outcome.deliver_stop_reason(kind, answer);

        // A dropped prompt takes its context with it; a blocked call does not.
        let is_dropped_prompt = kind.traits().halt == Halt::DropsPrompt && !outcome.proceeds;
        if outcome.ends_turn {
            outcome.model.clear();
        } else if !is_dropped_prompt {
            outcome.deliver_context(&hook, &answer.context);
        }

        outcome.deliver_context(&hook, &answer.late_context);
        for text in &answer.wake_ups {
            // Claude Code calls it a Stop hook on every event.
            let told = format!("Stop hook blocking error from command \"{hook}\": {text}");
            outcome.model.push(told);
        }
        outcome
    }

    /// Gives a decision's reason to the model or to the user, whoever gets it on this event.
    fn deliver_reason(&mut self, kind: EventKind, hook: &str, answer: &Answer) {
        let hearer = match (answer.decision, kind.traits().blocking) {
            _ if halt(kind, answer) == Some(Halt::DropsPrompt) => Hearer::Nobody,
            (Decision::Ask, _) => Hearer::User,
            (Decision::Block, Some(blocking)) => blocking.hearer,
            _ => Hearer::Nobody,
        };
        match hearer {
            Hearer::Nobody => {}
            Hearer::User => self.user.push(answer.reason.clone()),
            Hearer::Model(frame) => {
                let frame = frame.replace("{hook}", hook);
                self.model.push(frame.replace("{reason}", &answer.reason));
            }
        }
    }

    fn deliver_stop_reason(&mut self, kind: EventKind, answer: &Answer) {
        let Some(reason) = answer.stop.as_ref().filter(|reason| !reason.is_empty()) else {
            return;
        };
        if kind.traits().halt == Halt::FailsCall {
            self.model
                .push(format!("Operation stopped by hook: {reason}"));
        } else {
            self.user.push(reason.clone());
        }
    }

    fn deliver_context(&mut self, hook: &str, context: &[String]) {
        if !context.is_empty() {
            let context: Vec<_> = context.iter().map(|text| delivered(text)).collect();
            let told = format!("{hook} hook additional context: {}", context.join("\n"));
            self.model.push(told);
        }
    }
}

/// What the answer's stop does, if it has one.
fn halt(kind: EventKind, answer: &Answer) -> Option<Halt> {
    answer.stop.as_ref()?;
    match kind.traits().halt {
        // This event ignores `continue: false`, but its refusal can interrupt the turn.
        _ if kind.traits().decision_form == DecisionForm::Behavior => Some(Halt::EndsTurn),
        Halt::Ignored => None,
        halt => Some(halt),
    }
}

/// What the answer's block does, if it has one.
fn block_effect(kind: EventKind, answer: &Answer) -> Option<BlockEffect> {
    let blocking = kind.traits().blocking?;
    (answer.decision == Decision::Block).then_some(blocking.effect)
}

/// Whether the answer keeps the event's action from going ahead unasked.
fn holds_action(kind: EventKind, answer: &Answer) -> bool {
    if kind.traits().decision_form == DecisionForm::Behavior {
        // With no answer, the permission prompt is still shown.
        return !answer.approves();
    }

    match (halt(kind, answer), block_effect(kind, answer)) {
        (Some(Halt::DropsPrompt | Halt::FailsCall), _) | (_, Some(BlockEffect::Cancels)) => true,
        _ if matches!(answer.decision, Decision::Ask | Decision::Defer) => true,
        (Some(_), _) => false,
        (None, Some(effect)) => effect == BlockEffect::KeepsWorking,
        (None, None) => kind.is_stop() && !answer.context.is_empty(),
    }
}

fn ends_turn(kind: EventKind, answer: &Answer) -> bool {
    matches!(halt(kind, answer), Some(Halt::EndsTurn | Halt::DropsPrompt))
        || answer.decision == Decision::Defer
        || block_effect(kind, answer) == Some(BlockEffect::EndsTurn)
}

fn summary(kind: EventKind, answer: &Answer) -> String {
    let mut summary = what_happens(kind, answer).to_owned();
    if halt(kind, answer) == Some(Halt::EndsTurn) && kind.has_calls() {
        summary.push_str(", then the turn ends");
    }
    if !answer.wake_ups.is_empty() {
        summary.push_str("; the hook wakes the model later");
    } else if !answer.late_context.is_empty() {
        summary.push_str("; the model is told later");
    }
    match &answer.error {
        Some(error) => format!("{error}; {summary}"),
        None => summary,
    }
}

fn what_happens(kind: EventKind, answer: &Answer) -> &'static str {
    let traits = kind.traits();
    match halt(kind, answer) {
        Some(Halt::DropsPrompt) => return "the model is not called",
        Some(Halt::FailsCall) => return "the call fails",
        Some(Halt::EndsTurn) if !kind.has_calls() => return "the agent stops",
        Some(Halt::EndsTurn | Halt::Ignored) | None => {}
    }

    match (answer.decision, traits.blocking) {
        (Decision::Block, Some(blocking)) => blocking.summary,
        (Decision::Defer, _) => "the call is put off and the turn ends",
        (Decision::Ask, _) if kind.has_tool() => "the user is asked before the call runs",
        (Decision::Ask, _) => "the user is asked first",
        (Decision::Allow, _) if kind.has_tool() => "the call goes ahead with no permission prompt",
        (Decision::Allow, _) => "the hook agrees in the user's place",
        _ if answer.input.is_some() => "the call goes ahead with the new input",
        _ if kind.is_stop() && !answer.context.is_empty() => "the agent keeps working",
        _ => traits.passing,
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
    use crate::protocol::EventKind::*;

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
            (UserPromptExpansion, false, false, true),
            (TaskCompleted, false, true, false),
            (ConfigChange, false, false, false),
            (CwdChanged, true, false, false),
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
