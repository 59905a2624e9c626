//! What a firing says and does.

use serde_json::Value;

use super::Rule;
use super::eval::matched_text;
use super::pattern::Pattern;
use crate::facts::{Act, Facts};
use crate::protocol::{Answer, Decision, Event, Handler, tool_inputs};

/// In a message, these stand for the call's command line and for the act's file.
pub(super) const COMMAND_PLACEHOLDER: &str = "{command}";
pub(super) const PATH_PLACEHOLDER: &str = "{path}";
/// And this for the text that a condition matched.
pub(super) const MATCH_PLACEHOLDER: &str = "{match}";
/// A regex can match a whole file, and Claude Code takes only so much from all rules together.
const MAX_MATCH_BYTES: usize = 500;

/// What a rule does when it fires: its `action`, or its `script`.
pub enum Effect {
    Block,
    /// Leaves the call to the user.
    Ask,
    /// Tells the model.
    Remind,
    /// Tells the user.
    Warn,
    Rewrite(Rewrite),
    Script(Handler),
}

impl Effect {
    /// Adds the answers of several rules up to one. Each rewrite works on the result of the one
    /// before.
    pub fn combine<'a>(
        event: &Event,
        answers: impl IntoIterator<Item = (&'a Rule, Answer)>,
    ) -> Answer {
        let mut combined = Answer::default();
        for (rule, mut answer) in answers {
            if let Some(so_far) = &combined.input
                && let Some(own) = &mut answer.input
            {
                *own = rule.effect.rewrite_again(so_far, own, event);
            }
            combined.merge(answer);
        }
        combined
    }

    /// The answer that has this effect with the text. A rewrite tells it to the model.
    pub(super) fn saying(&self, text: String) -> Answer {
        let mut answer = Answer::default();
        match self {
            Self::Block => {
                answer.decision = Decision::Block;
                answer.reason = text;
            }
            Self::Ask => {
                answer.decision = Decision::Ask;
                answer.reason = text;
            }
            Self::Warn => answer.notices.push(text),
            Self::Rewrite(_) | Self::Script(_) if text.is_empty() => {}
            Self::Remind | Self::Rewrite(_) | Self::Script(_) => answer.context.push(text),
        }
        answer
    }

    /// Repeats on the input `so_far` what made `own` out of the event's input.
    fn rewrite_again(&self, so_far: &Value, own: &Value, event: &Event) -> Value {
        if let Self::Rewrite(rewrite) = self {
            return rewrite.apply(so_far);
        }

        // A script has run already, so its changes can only be told from its result.
        let original = event.call().map(|call| call.input()).unwrap_or_default();
        with_changes(so_far, &original, own)
    }
}

/// `base` with the fields changed, added and removed that are so in `after`, compared to `before`.
fn with_changes(base: &Value, before: &Value, after: &Value) -> Value {
    let mut fields = base.as_object().cloned().unwrap_or_default();
    for (name, value) in after.as_object().into_iter().flatten() {
        if before.get(name) != Some(value) {
            fields.insert(name.clone(), value.clone());
        }
    }
    fields.retain(|name, _| after.get(name).is_some() || before.get(name).is_none());
    fields.into()
}

/// Changes to a call's input.
pub struct Rewrite {
    /// Applied last, so they win over a replacement in the same field.
    pub(super) set: serde_json::Map<String, Value>,
    pub(super) replace: Vec<FieldReplacement>,
}

/// Replaces every match of a pattern in one field of a call's input.
pub(super) struct FieldReplacement {
    pub field: String,
    pub pattern: Pattern,
    /// May name the pattern's groups, as in `$1`.
    pub with: String,
}

impl Rewrite {
    /// The whole input after the changes, since Claude Code does not merge.
    pub fn apply(&self, input: &Value) -> Value {
        let mut fields = input.as_object().cloned().unwrap_or_default();
        for replacement in &self.replace {
            if let Some(Value::String(text)) = fields.get_mut(&replacement.field) {
                replacement.pattern.replace_all(text, &replacement.with);
            }
        }
        fields.extend(self.set.clone());
        fields.into()
    }

    /// Whether it may change this field of the input.
    pub(super) fn changes(&self, field: &str) -> bool {
        self.set.contains_key(field) || self.replace.iter().any(|each| each.field == field)
    }

    /// Why Claude Code would refuse a call of the tool after this rewrite.
    fn refusal(&self, tool: &str) -> Option<String> {
        self.set.iter().find_map(|(field, value)| {
            let wanted = tool_inputs::field_type(tool, field)?;
            let is_refused = !wanted.accepts(value);
            is_refused.then(|| format!("not rewritten, since `{field}` of {tool} must be {wanted}"))
        })
    }
}

impl Rule {
    /// Whether what it says or runs depends on the act's file.
    pub(super) fn mentions_path(&self) -> bool {
        self.message.contains(PATH_PLACEHOLDER)
            || self.instead.contains(PATH_PLACEHOLDER)
            || self.runs_for_each_file()
    }

    /// The message and the next step, filled in for the act.
    pub(super) fn full_message(&self, act: &Act, facts: &Facts) -> String {
        let text = with_next_step(&self.message, &self.instead);
        // Naming the file can mean reading git's list of worktrees, which most messages can spare.
        if !text.contains('{') {
            return text;
        }

        let command = act.call.and_then(|call| call.command.as_deref());
        let project = &facts.session.project;
        let home = &facts.event.context.home;
        let file = act.named.or(act.target);
        let path = file.map(|target| project.name(&target.path, home));
        fill_in(
            &text,
            command.unwrap_or_default(),
            &path.unwrap_or_default(),
            &self.match_for(&text, act, facts),
        )
    }

    /// What `{match}` stands for. The conditions are evaluated again only if the text has it.
    fn match_for(&self, text: &str, act: &Act, facts: &Facts) -> String {
        if !text.contains(MATCH_PLACEHOLDER) {
            return String::new();
        }
        let mut matched = matched_text(&self.when, act, facts).unwrap_or_default();
        if matched.len() > MAX_MATCH_BYTES {
            matched.truncate(matched.floor_char_boundary(MAX_MATCH_BYTES));
            matched.push('…');
        }
        matched
    }

    /// Whether some whole lines of the text are its message, however that was filled in.
    pub fn has_message_in(&self, text: &str) -> bool {
        let message = with_next_step(&self.message, &self.instead);
        let framed = format!("\n{message}\n");
        let pieces = framed.split(COMMAND_PLACEHOLDER);
        let pieces: Vec<&str> = pieces
            .flat_map(|piece| piece.split(PATH_PLACEHOLDER))
            .flat_map(|piece| piece.split(MATCH_PLACEHOLDER))
            .collect();
        // A message of placeholders alone would fit any text.
        if pieces.concat().trim().is_empty() {
            return false;
        }

        let text = format!("\n{text}\n");
        let mut rest = text.as_str();
        for piece in pieces {
            let Some((_, after)) = rest.split_once(piece) else {
                return false;
            };
            rest = after;
        }
        true
    }

    /// The answer of a firing. `None` for a script, and for a rewrite that would change nothing.
    pub(super) fn answer(&self, act: &Act, facts: &Facts) -> Option<Answer> {
        if let Some(harm) = self.harm(facts.event) {
            return Some(Answer {
                error: Some(harm),
                ..Answer::default()
            });
        }

        let mut answer = self.effect.saying(self.full_message(act, facts));
        match &self.effect {
            Effect::Block | Effect::Ask | Effect::Remind | Effect::Warn => {}
            Effect::Rewrite(rewrite) => {
                let before = act.call?.input();
                let after = rewrite.apply(before);
                if after == *before {
                    return None;
                }
                answer.input = Some(after);
            }
            Effect::Script(_) => return None,
        }
        Some(answer)
    }

    /// Why the effect must not be had. A draft that could do this is refused, but an older lock
    /// may still hold such a rule.
    fn harm(&self, event: &Event) -> Option<String> {
        let kind = event.kind;
        if let Some(work) = kind.traits().hands_over {
            return Some(format!(
                "a hook on {kind} has to {work}, so remove this rule"
            ));
        }
        match &self.effect {
            Effect::Rewrite(rewrite) => rewrite.refusal(&event.call()?.tool),
            _ => None,
        }
    }
}

fn with_next_step(message: &str, instead: &str) -> String {
    let message = message.trim();
    if instead.is_empty() {
        message.into()
    } else if message.is_empty() {
        format!("Instead: {}", instead.trim())
    } else {
        format!("{message}\nInstead: {}", instead.trim())
    }
}

/// Goes through the text once, so that a placeholder inside what is filled in stays as it is.
fn fill_in(text: &str, command: &str, path: &str, matched: &str) -> String {
    let values = [
        (COMMAND_PLACEHOLDER, command),
        (PATH_PLACEHOLDER, path),
        (MATCH_PLACEHOLDER, matched),
    ];
    let mut filled = String::new();
    let mut rest = text;
    while let Some(at) = rest.find('{') {
        filled.push_str(&rest[..at]);
        let found = values.iter().find(|(name, _)| rest[at..].starts_with(name));
        let (name, value) = found.unwrap_or(&("{", "{"));
        filled.push_str(value);
        rest = &rest[at + name.len()..];
    }
    filled + rest
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[track_caller]
    fn check(message: &str, instead: &str, expected: &str) {
        let text = with_next_step(message, instead);
        assert_eq!(fill_in(&text, "echo {path}", "{command}.rs", ""), expected);
    }

    #[test]
    fn a_message_gets_its_next_step_and_its_placeholders_once() {
        check(" No.\n", "", "No.");
        check("No.", " ask ", "No.\nInstead: ask");
        check("", "ask", "Instead: ask");
        check("Not {command}", "", "Not echo {path}");
        check("No.", "read {path}", "No.\nInstead: read {command}.rs");
    }

    #[test]
    fn only_the_fields_that_a_script_changed_are_carried_over() {
        let so_far = json!({ "command": "uv run x", "timeout": 1 });
        let before = json!({ "command": "x", "timeout": 1 });
        let after = json!({ "command": "x", "timeout": 2 });
        let expected = json!({ "command": "uv run x", "timeout": 2 });
        assert_eq!(with_changes(&so_far, &before, &after), expected);

        let after = json!({ "command": "x" });
        let expected = json!({ "command": "uv run x" });
        assert_eq!(with_changes(&so_far, &before, &after), expected);
    }
}
