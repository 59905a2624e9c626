//! The JSON that tells Claude Code an answer.

use serde::Serialize;
use serde_json::Value;

use super::{HookOutput, schema};
use crate::protocol::{Answer, Decision, EventKind};

#[derive(Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
struct CommonFields<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    decision: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    r#continue: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    stop_reason: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    system_message: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    hook_specific_output: Option<SpecificOutput<'a>>,
}

#[derive(PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
struct SpecificOutput<'a> {
    hook_event_name: &'static str,
    #[serde(flatten)]
    fields: SpecificFields<'a>,
}

#[derive(Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
struct SpecificFields<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    permission_decision: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    permission_decision_reason: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    decision: Option<PermissionDecision<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    additional_context: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    updated_input: Option<&'a Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    updated_tool_output: Option<&'a Value>,
}

/// The answer to a PermissionRequest.
#[derive(PartialEq, Serialize)]
struct PermissionDecision<'a> {
    behavior: &'static str,
    message: &'a str,
}

impl Answer {
    /// The output that means this. A plain pass prints nothing.
    pub fn to_output(&self, kind: EventKind) -> HookOutput {
        let json = self.common_fields(kind);
        let stdout = if json == CommonFields::default() {
            String::new()
        } else {
            serde_json::to_string(&json).expect("every key is a string")
        };
        HookOutput {
            exit: Some(0),
            stdout,
            stderr: String::new(),
        }
    }

    fn common_fields(&self, kind: EventKind) -> CommonFields<'_> {
        let mut json = CommonFields::default();
        // These two events take their decision among their own fields.
        let has_permission = matches!(kind, EventKind::PreToolUse | EventKind::PermissionRequest);
        if self.decision == Decision::Block && !has_permission {
            json.decision = Some("block");
            json.reason = Some(&self.reason);
        }
        if let Some(reason) = &self.stop {
            json.r#continue = Some(false);
            json.stop_reason = Some(reason);
        }
        json.system_message = joined(&self.notices);

        let fields = self.specific_fields(kind);
        if fields != SpecificFields::default() {
            json.hook_specific_output = Some(SpecificOutput {
                hook_event_name: kind.name(),
                fields,
            });
        }
        json
    }

    fn specific_fields(&self, kind: EventKind) -> SpecificFields<'_> {
        let mut fields = SpecificFields::default();
        match (kind, schema::word_for(self.decision)) {
            (EventKind::PreToolUse, Some(word)) => {
                fields.permission_decision = Some(word);
                fields.permission_decision_reason = Some(&self.reason);
            }
            (EventKind::PermissionRequest, Some(behavior)) => {
                let message = &self.reason;
                fields.decision = Some(PermissionDecision { behavior, message });
            }
            _ => {}
        }

        fields.additional_context = joined(&self.context);
        if self.decision != Decision::Block {
            fields.updated_input = self.input.as_ref();
        }
        fields.updated_tool_output = self.output.as_ref();
        fields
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
