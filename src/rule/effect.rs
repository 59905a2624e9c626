//! What a firing says and does.

use serde_json::Value;

use super::{Pattern, Rule};
use crate::facts::{Act, Facts};
use crate::protocol::{Answer, Decision, Event, Handler};

pub enum Effect {
    Block,
    Ask,
    Remind,
    Warn,
    Rewrite(Rewrite),
    Script(Handler),
}

impl Effect {
    /// Adds the answers of several rules up to one. Each rewrite works on the result of the one before.
    pub fn combine<'a>(
        event: &Event,
        answers: impl IntoIterator<Item = (&'a Rule, Answer)>,
    ) -> Answer {
        let mut all = Answer::default();
        for (rule, mut answer) in answers {
            if let (Some(so_far), Some(own)) = (&all.input, &mut answer.input) {
                *own = match &rule.effect {
                    Self::Rewrite(rewrite) => rewrite.apply(so_far),
                    _ => with_changes(
                        so_far,
                        &event.call().map(|call| call.input()).unwrap_or_default(),
                        own,
                    ),
                };
            }
            all.merge(answer);
        }
        all
    }
}

/// `base` with the fields that differ between `before` and `after`.
fn with_changes(base: &Value, before: &Value, after: &Value) -> Value {
    let changed = after
        .as_object()
        .into_iter()
        .flatten()
        .filter(|(key, value)| before.get(key) != Some(value));
    let mut fields = base.as_object().cloned().unwrap_or_default();
    fields.extend(changed.map(|(key, value)| (key.clone(), value.clone())));
    fields.into()
}

/// Changes to a call's input.
#[derive(Default)]
pub struct Rewrite {
    pub set: Vec<(String, Value)>,
    /// The field, what to look for, and what to put in its place.
    pub replace: Vec<(String, Pattern, String)>,
}

impl Rewrite {
    /// The whole input after the changes, since Claude Code does not merge.
    pub fn apply(&self, input: &Value) -> Value {
        let mut fields = input.as_object().cloned().unwrap_or_default();
        for (field, pattern, with) in &self.replace {
            if let Some(Value::String(text)) = fields.get_mut(field)
                && pattern.find(text).is_some()
                && let Ok(regex) = pattern.regex()
            {
                *text = regex.replace_all(text, with).into_owned();
            }
        }
        fields.extend(self.set.iter().cloned());
        fields.into()
    }
}

impl Rule {
    /// The message and the next step, filled in for the act.
    pub(super) fn words(&self, act: &Act, facts: &Facts) -> String {
        let text = match self.instead.as_str() {
            "" => self.message.trim().to_owned(),
            instead => format!("{}\nInstead: {}", self.message.trim(), instead.trim())
                .trim_start()
                .into(),
        };
        if !text.contains('{') {
            return text;
        }
        let command = act
            .call
            .and_then(|call| call.command.as_deref())
            .unwrap_or_default();
        let path = act.target.map(|target| {
            facts
                .session
                .project
                .name(&target.path, &facts.event.context.home)
        });
        // Piece by piece, so that braces inside the command stay as they are.
        let pieces: Vec<_> = text
            .split("{command}")
            .map(|piece| piece.replace("{path}", path.as_deref().unwrap_or("")))
            .collect();
        pieces.join(command)
    }

    /// The answer of a firing. `None` for a script, and for a rewrite that would change nothing.
    pub(super) fn answer(&self, act: &Act, facts: &Facts) -> Option<Answer> {
        let (words, none) = (self.words(act, facts), Answer::default());
        Some(match &self.effect {
            Effect::Block => Answer {
                decision: Decision::Block,
                reason: words,
                ..none
            },
            Effect::Ask => Answer {
                decision: Decision::Ask,
                reason: words,
                ..none
            },
            Effect::Remind => Answer {
                context: vec![words],
                ..none
            },
            Effect::Warn => Answer {
                notices: vec![words],
                ..none
            },
            Effect::Rewrite(rewrite) => {
                let before = act.call?.input();
                let input = Some(rewrite.apply(before)).filter(|after| after != before)?;
                Answer {
                    input: Some(input),
                    context: Vec::from_iter((!words.is_empty()).then_some(words)),
                    ..none
                }
            }
            Effect::Script(_) => return None,
        })
    }
}
