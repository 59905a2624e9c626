//! The meaning that Claude Code reads into a hook's exit code, stdout and stderr.

use std::fmt::Display;

use serde_json::{Map, Value};

use super::{HookOutput, schema};
use crate::protocol::{Answer, Decision, EventKind, Handler};

impl Answer {
    /// Reads a hook's output as Claude Code does.
    pub fn read(kind: EventKind, output: &HookOutput, handler: &Handler) -> Self {
        let mut answer = Self::default();
        if let Err(failure) = answer.read_output(kind, output, handler) {
            let blocks = handler.blocks_on_failure && !kind.is_stop();
            if blocks && answer.decision != Decision::Block {
                answer.decision = Decision::Block;
                answer.reason = reason_for_failure(&failure, output, handler);
            }
            answer.error = Some(failure);
        }

        answer.drop_what_is_ignored(kind, handler);
        answer
    }

    /// The error says how the hook failed, which is what `onFailure` reacts to.
    fn read_output(
        &mut self,
        kind: EventKind,
        output: &HookOutput,
        handler: &Handler,
    ) -> Result<(), String> {
        let Some(exit) = output.exit else {
            return Err("it timed out, and what it had printed is dropped".into());
        };
        // Valid JSON is obeyed whatever the exit code is.
        let json_result = json_in(output).map(|json| self.read_json(kind, json));

        if exit == 2 && kind != EventKind::PermissionRequest {
            self.block_with_stderr(output, handler);
            return Ok(());
        }
        if let Some(result) = json_result {
            return result;
        }
        if exit != 0 {
            return Err(format!("exit {exit} blocks nothing"));
        }
        self.read_plain_text(kind, output.stdout.trim());
        Ok(())
    }

    fn block_with_stderr(&mut self, output: &HookOutput, handler: &Handler) {
        // A reason given in JSON takes the place of stderr.
        if self.decision == Decision::Block {
            return;
        }
        let stderr = match output.stderr.as_str() {
            "" => "No stderr output",
            stderr => stderr,
        };
        self.decision = Decision::Block;
        self.reason = format!("[{}]: {stderr}", handler.line());
    }

    fn read_plain_text(&mut self, kind: EventKind, stdout: &str) {
        if kind.takes_plain_text() && !stdout.is_empty() {
            self.context.push(stdout.into());
        } else if stdout.contains("\"decision\"") || stdout.contains("\"hookSpecificOutput\"") {
            self.error = Some("stdout is not just one JSON object, so it is ignored".into());
        }
    }

    fn read_json(&mut self, kind: EventKind, stdout: &str) -> Result<(), String> {
        let json: Map<String, Value> = serde_json::from_str(stdout).map_err(invalid)?;
        schema::validate(&json).map_err(invalid)?;
        let json = Value::Object(json);
        self.read_common_fields(kind, &json);

        let specific = &json["hookSpecificOutput"];
        if !specific.is_null() && specific["hookEventName"] != kind.name() {
            return Err(format!(
                "its `hookEventName` is not {kind}, so `hookSpecificOutput` is ignored"
            ));
        }
        self.read_specific_fields(kind, specific);
        Ok(())
    }

    /// The fields at the top, which every event has.
    fn read_common_fields(&mut self, kind: EventKind, json: &Value) {
        self.notices.extend(text(&json["systemMessage"]));
        if json["continue"] == false {
            self.stop = Some(text(&json["stopReason"]).unwrap_or_default());
        }

        self.reason = text(&json["reason"]).unwrap_or_default();
        self.decision = match (kind, json["decision"].as_str()) {
            (EventKind::PermissionRequest, _) => Decision::None,
            (_, Some("block")) => Decision::Block,
            (EventKind::PreToolUse, Some("approve")) => Decision::Allow,
            _ => Decision::None,
        };

        let mut misplaced = ["permissionDecision", "additionalContext"].into_iter();
        if let Some(key) = misplaced.find(|key| !json[key].is_null()) {
            self.error = Some(format!("`{key}` counts only inside `hookSpecificOutput`"));
        }
    }

    /// The fields inside `hookSpecificOutput`.
    fn read_specific_fields(&mut self, kind: EventKind, specific: &Value) {
        self.context.extend(text(&specific["additionalContext"]));

        let mut word = &Value::Null;
        match kind {
            EventKind::PreToolUse => {
                word = &specific["permissionDecision"];
                self.read_permission(word, &specific["permissionDecisionReason"]);
                self.input = object(&specific["updatedInput"]);
            }
            EventKind::PermissionRequest => {
                let decision = &specific["decision"];
                word = &decision["behavior"];
                self.read_permission(word, &decision["message"]);
                self.stop = (decision["interrupt"] == true).then(String::new);
            }
            EventKind::PostToolUse => self.output = object(&specific["updatedToolOutput"]),
            _ => {}
        }

        if word.is_null() && !specific["permissionDecision"].is_null() {
            self.error = Some(format!("`permissionDecision` does nothing on {kind}"));
        }
    }

    /// A permission overrides the `decision` at the top, unless that is stricter.
    fn read_permission(&mut self, word: &Value, reason: &Value) {
        if let Some(decision) = word.as_str().and_then(schema::decision_of)
            && decision >= self.decision
        {
            self.decision = decision;
            if let Some(reason) = text(reason) {
                self.reason = reason;
            }
        }
    }

    /// Takes out what this event, or an async hook, cannot do.
    fn drop_what_is_ignored(&mut self, kind: EventKind, handler: &Handler) {
        use EventKind::*;
        if self.decision == Decision::Block && self.reason.is_empty() {
            self.reason = "Blocked by hook".into();
        }

        let can_block = kind.can_block() || kind == PermissionRequest;
        if self.decision > Decision::Allow && handler.is_async {
            self.decision = Decision::None;
            self.error = Some("an async hook cannot block".into());
        } else if self.decision > Decision::Allow && !can_block {
            self.decision = Decision::None;
            self.error = Some(format!("{kind} cannot block"));
        }

        if !kind.takes_context() && !self.context.is_empty() {
            self.context.clear();
            self.error = Some(format!("{kind} gives the model no context"));
        }

        let ignores_stop = matches!(
            kind,
            PostToolUseFailure | PreCompact | SessionStart | SessionEnd
        );
        if ignores_stop || handler.is_async {
            self.stop = None;
        }
    }
}

/// The stdout that Claude Code tries to parse as JSON.
fn json_in(output: &HookOutput) -> Option<&str> {
    let stdout = output.stdout.trim();
    let is_json = output.exit.is_some() && stdout.starts_with('{') && stdout.ends_with('}');
    is_json.then_some(stdout)
}

/// What the model is told when `onFailure` turns a failure into a block.
fn reason_for_failure(failure: &str, output: &HookOutput, handler: &Handler) -> String {
    let how = match output.exit {
        Some(_) => "failed",
        None => "timed out",
    };
    let detail = match json_in(output).map(serde_json::from_str::<Value>) {
        Some(Ok(json)) => format!("{failure}\n{json}"),
        Some(Err(_)) => failure.to_owned(),
        None => output.stderr.clone(),
    };

    let command = handler.line();
    let reason = format!("[{command}]: {how}; blocking because onFailure is \"block\"\n{detail}");
    reason.trim_end().into()
}

fn invalid(why: impl Display) -> String {
    format!("its JSON is invalid ({why}), so all of it is ignored")
}

/// A string that is not empty.
fn text(value: &Value) -> Option<String> {
    let text = value.as_str()?;
    (!text.is_empty()).then(|| text.into())
}

fn object(value: &Value) -> Option<Value> {
    value.is_object().then(|| value.clone())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::protocol::EventKind::*;
    use crate::protocol::Verdict;

    fn verdict(kind: EventKind, exit: Option<i32>, stdout: &str) -> Option<Verdict> {
        let output = HookOutput {
            exit,
            stdout: stdout.into(),
            stderr: "no".into(),
        };
        let answer = Answer::read(kind, &output, &Handler::shell("x.sh"));
        answer.verdict(kind).map(|(verdict, _)| verdict)
    }

    #[test]
    fn exit_codes() {
        for (kind, exit, expected) in [
            (PreToolUse, Some(0), None),
            (PreToolUse, Some(1), Some(Verdict::Error)),
            (PreToolUse, Some(2), Some(Verdict::Block)),
            (PreToolUse, None, Some(Verdict::Error)),
            (SessionStart, Some(2), Some(Verdict::Error)),
            (PermissionRequest, Some(2), Some(Verdict::Error)),
        ] {
            assert_eq!(verdict(kind, exit, ""), expected, "{exit:?} on {kind}");
        }
    }

    #[test]
    fn stdout() {
        for (kind, stdout, expected) in [
            (PreToolUse, "hello", None),
            (UserPromptSubmit, "hello", Some(Verdict::Remind)),
            (Stop, r#"{"decision":"block"}"#, Some(Verdict::Block)),
            (Stop, r#"hi {"decision":"block"}"#, Some(Verdict::Error)),
            (Stop, r#"{"decision":"deny"}"#, Some(Verdict::Error)),
            (Stop, r#"{"continue":false}"#, Some(Verdict::Stop)),
            (SessionStart, r#"{"continue":false}"#, None),
            (
                PreToolUse,
                r#"{"decision":"approve"}"#,
                Some(Verdict::Allow),
            ),
            (PreToolUse, r#"{"systemMessage":"x"}"#, Some(Verdict::Warn)),
        ] {
            assert_eq!(verdict(kind, Some(0), stdout), expected, "{stdout}");
        }
    }
}
