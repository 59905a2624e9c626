//! The JSON that tells Claude Code an answer.

use serde_json::{Map, Value};

use super::{HookOutput, schema};
use crate::protocol::passthrough::UPDATED_INPUT;
use crate::protocol::traits::DecisionForm;
use crate::protocol::{Answer, Decision, EventKind};

/// A JSON object in the making. Its keys are open, since a script's own are among them.
#[derive(Default)]
struct OutputKeys(Map<String, Value>);

impl OutputKeys {
    /// A key without a value is left out.
    fn put(&mut self, key: &str, value: impl Into<Value>) {
        let value = value.into();
        if !value.is_null() {
            self.0.insert(key.into(), value);
        }
    }

    /// Adds a script's own keys, which never displace what dryhook has to say.
    fn hand_on(&mut self, keys: &Map<String, Value>) {
        for (key, value) in keys {
            self.0.entry(key).or_insert_with(|| value.clone());
        }
    }
}

impl Answer {
    /// The output that means this. A plain pass prints nothing.
    pub fn to_output(&self, kind: EventKind) -> HookOutput {
        let json = self.common_keys(kind).0;
        let stdout = if json.is_empty() {
            self.passthrough.plain_text.join("\n")
        } else {
            Value::Object(json).to_string()
        };
        HookOutput {
            exit: Some(0),
            stdout,
            stderr: String::new(),
        }
    }

    /// Makes the context a key at the top of the output, where Copilot CLI looks for it.
    pub fn lift_context(&mut self, kind: EventKind) {
        if let Some(text) = self.context_for(kind) {
            let common = &mut self.passthrough.common;
            common.insert("additionalContext".into(), text.into());
            self.context.clear();
            self.late_context.clear();
        }
    }

    fn common_keys(&self, kind: EventKind) -> OutputKeys {
        let form = kind.traits().decision_form;
        let mut json = OutputKeys::default();
        let blocks_at_top = match form {
            DecisionForm::Block => true,
            // A block at the top would turn a script's `cancel` into `decline`.
            DecisionForm::Action => self.passthrough.of_decision.is_empty(),
            DecisionForm::Permission | DecisionForm::Veto | DecisionForm::Behavior => false,
        };
        if self.decision == Decision::Block && blocks_at_top {
            json.put("decision", "block");
            json.put("reason", self.reason.as_str());
        }
        if self.stop.is_some() && form != DecisionForm::Behavior {
            json.put("continue", false);
            json.put("stopReason", self.stop.as_deref());
        }
        json.put("systemMessage", joined(&self.notices));
        json.hand_on(&self.passthrough.common);

        let own_keys = self.specific_keys(kind).0;
        if !own_keys.is_empty() {
            let mut specific = OutputKeys::default();
            specific.put("hookEventName", kind.name());
            specific.0.extend(own_keys);
            json.put("hookSpecificOutput", specific.0);
        }
        json
    }

    fn specific_keys(&self, kind: EventKind) -> OutputKeys {
        let form = kind.traits().decision_form;
        let mut json = OutputKeys::default();
        match (form, schema::word_for(self.decision)) {
            // Without a decision, this event's part would be invalid.
            (DecisionForm::Behavior, None) => return json,
            (DecisionForm::Block, _) | (_, None) => {}
            (DecisionForm::Permission | DecisionForm::Veto, Some(word)) => {
                json.put("permissionDecision", word);
                json.put("permissionDecisionReason", self.reason.as_str());
            }
            (DecisionForm::Action, Some(_)) => json.hand_on(&self.passthrough.of_decision),
            (DecisionForm::Behavior, Some(word)) => json.put("decision", self.behavior(word).0),
        }

        json.put("additionalContext", self.context_for(kind));
        if self.decision != Decision::Block && form != DecisionForm::Behavior {
            json.put(UPDATED_INPUT, self.input.clone());
        }
        json.put("updatedToolOutput", self.output.clone());
        json.hand_on(&self.passthrough.specific);
        json
    }

    /// The answer to a PermissionRequest.
    fn behavior(&self, word: &str) -> OutputKeys {
        let mut json = OutputKeys::default();
        json.put("behavior", word);
        if self.approves() {
            json.put(UPDATED_INPUT, self.input.clone());
        } else {
            json.put("message", self.reason.as_str());
            if self.stop.is_some() {
                json.put("interrupt", true);
            }
        }
        json.hand_on(&self.passthrough.of_decision);
        json
    }

    /// dryhook has waited for a script that sent itself to the background, so what that had to
    /// say comes at once. Not on Stop, though, where it would act as a block.
    fn context_for(&self, kind: EventKind) -> Option<String> {
        if kind.takes_context() && !kind.is_stop() {
            joined(&[self.context.as_slice(), &self.late_context].concat())
        } else {
            joined(&self.context)
        }
    }
}

fn joined(texts: &[String]) -> Option<String> {
    (!texts.is_empty()).then(|| texts.join("\n"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::protocol::Handler;

    #[test]
    fn an_answer_survives_being_written_and_read() {
        let block = Answer {
            decision: Decision::Block,
            reason: "No.".into(),
            ..Answer::default()
        };
        let rewrite = Answer {
            input: Some(serde_json::json!({ "command": "ls" })),
            context: vec!["Changed.".into()],
            notices: vec!["Look.".into()],
            ..Answer::default()
        };

        for (answer, kind) in [
            (&Answer::default(), EventKind::Stop),
            (&block, EventKind::PreToolUse),
            (&block, EventKind::PermissionRequest),
            (&block, EventKind::Stop),
            (&rewrite, EventKind::PreToolUse),
        ] {
            let output = answer.to_output(kind);
            assert_eq!(&Answer::read(kind, &output, &Handler::default()), answer);
        }
    }

    #[test]
    fn a_pass_prints_nothing() {
        assert_eq!(Answer::default().to_output(EventKind::Stop).stdout, "");
    }
}
