//! The meaning that Claude Code reads into a hook's exit code, stdout and stderr.

use std::fmt::Display;

use serde_json::{Map, Value};

use super::{HookOutput, schema};
use crate::protocol::passthrough::UPDATED_INPUT;
use crate::protocol::traits::{BlockEffect, DecisionForm, Halt, PlainText};
use crate::protocol::{Answer, Decision, EventKind, Handler};

/// What Claude Code gives as the reason of an exit 2 that has none.
pub(super) const NO_STDERR: &str = "No stderr output";
/// The same for a block in JSON.
pub(super) const NO_REASON: &str = "Blocked by hook";

/// The keys of a JSON object that have not been read yet.
type UnreadKeys = Map<String, Value>;

impl Answer {
    /// Reads a hook's output as Claude Code does.
    pub fn read(kind: EventKind, output: &HookOutput, handler: &Handler) -> Self {
        if let Some(answer) = Self::read_background(kind, output, handler) {
            return answer;
        }

        let mut answer = Self::default();
        if let Err(failure) = answer.read_output(kind, output, handler) {
            if failure_blocks(kind, handler) && answer.decision != Decision::Block {
                answer.drop_decision();
                answer.decision = Decision::Block;
                answer.reason = reason_for_failure(&failure, output, handler);
            }
            answer.error = Some(failure);
        }

        answer.drop_what_is_ignored(kind);
        answer
    }

    /// The error says how the hook failed, which is what `onFailure` reacts to.
    pub(super) fn read_output(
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

        if exit == 2 && kind.traits().decision_form != DecisionForm::Behavior {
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
            "" => NO_STDERR,
            stderr => stderr,
        };
        self.drop_decision();
        self.decision = Decision::Block;
        self.reason = format!("[{}]: {stderr}", handler.line());
    }

    fn read_plain_text(&mut self, kind: EventKind, stdout: &str) {
        if kind.takes_plain_text() && !stdout.is_empty() {
            self.context.push(stdout.into());
        } else if stdout.contains("\"decision\"") || stdout.contains("\"hookSpecificOutput\"") {
            self.error = Some("stdout is not just one JSON object, so it is ignored".into());
        } else if kind.traits().plain_text == PlainText::Verbatim && !stdout.is_empty() {
            self.passthrough.plain_text.push(stdout.into());
        }
    }

    /// Each step takes out the keys that it knows, and the rest is handed on.
    fn read_json(&mut self, kind: EventKind, stdout: &str) -> Result<(), String> {
        let mut json: UnreadKeys = serde_json::from_str(stdout).map_err(invalid)?;
        schema::validate(&json).map_err(invalid)?;
        let specific = json.shift_remove("hookSpecificOutput");
        self.read_common_keys(kind, &mut json);
        self.passthrough.common = json;

        let Some(Value::Object(mut specific)) = specific else {
            return Ok(());
        };
        if take(&mut specific, "hookEventName") != kind.name() {
            return Err(format!(
                "its `hookEventName` is not {kind}, so `hookSpecificOutput` is ignored"
            ));
        }
        self.read_specific_keys(kind, &mut specific);
        self.passthrough.specific = specific;
        Ok(())
    }

    /// The keys at the top, which every event has.
    fn read_common_keys(&mut self, kind: EventKind, json: &mut UnreadKeys) {
        self.notices.extend(take_text(json, "systemMessage"));
        let stop_reason = take_text(json, "stopReason").unwrap_or_default();
        if take(json, "continue") == false && kind.traits().halt != Halt::Ignored {
            self.stop = Some(stop_reason);
        }

        self.reason = take_text(json, "reason").unwrap_or_default();
        self.decision = match (kind.traits().decision_form, take(json, "decision").as_str()) {
            (DecisionForm::Behavior, _) => Decision::None,
            (_, Some("block")) => Decision::Block,
            (DecisionForm::Permission, Some("approve")) => Decision::Allow,
            _ => Decision::None,
        };

        // Handed on, this key could turn an answer that other rules share into a background one.
        json.shift_remove("async");
        for key in ["additionalContext", "permissionDecision"] {
            if !take(json, key).is_null() {
                self.error = Some(format!("`{key}` counts only inside `hookSpecificOutput`"));
            }
        }
    }

    /// The keys inside `hookSpecificOutput`.
    fn read_specific_keys(&mut self, kind: EventKind, specific: &mut UnreadKeys) {
        self.context
            .extend(take_text(specific, "additionalContext"));

        let known_keys = kind.traits().output_keys;
        if known_keys.contains(&UPDATED_INPUT) {
            self.input = specific.shift_remove(UPDATED_INPUT);
        }
        // A built-in tool ignores a result that is a bare text, which is therefore only handed on.
        let result = specific.get("updatedToolOutput");
        if known_keys.contains(&"updatedToolOutput")
            && result.is_some_and(|result| result.is_object() || result.is_array())
        {
            self.output = specific.shift_remove("updatedToolOutput");
        }

        match kind.traits().decision_form {
            DecisionForm::Block => {}
            DecisionForm::Permission => self.read_permission(specific),
            DecisionForm::Veto => self.read_veto(specific),
            DecisionForm::Action => self.read_action(specific),
            DecisionForm::Behavior => self.read_behavior(take(specific, "decision")),
        }
        if !take(specific, "permissionDecision").is_null() {
            self.error = Some(format!("`permissionDecision` does nothing on {kind}"));
        }
    }

    fn read_permission(&mut self, specific: &mut UnreadKeys) {
        let word = take(specific, "permissionDecision");
        self.decide(&word, take_text(specific, "permissionDecisionReason"));
    }

    fn read_veto(&mut self, specific: &mut UnreadKeys) {
        self.read_permission(specific);
        if self.input.take().is_some() || self.decision > Decision::Allow {
            self.decision = Decision::Block;
        } else {
            self.drop_decision();
        }
    }

    /// Accepting for the user is an approval, and the `content` is what was accepted.
    fn read_action(&mut self, specific: &mut UnreadKeys) {
        let decision = match specific.get("action").and_then(Value::as_str) {
            Some("accept") => Decision::Allow,
            Some(_) => Decision::Block,
            None => return,
        };
        let keys = ["action", "content"].into_iter();
        let parts = keys
            .filter_map(|key| specific.shift_remove_entry(key))
            .collect();
        if decision >= self.decision {
            self.decision = decision;
            self.passthrough.of_decision = parts;
        }
    }

    fn read_behavior(&mut self, decision: Value) {
        let Value::Object(mut decision) = decision else {
            return;
        };
        let word = take(&mut decision, "behavior");
        self.decide(&word, take_text(&mut decision, "message"));

        let interrupts = take(&mut decision, "interrupt") == true;
        if self.approves() {
            self.input = decision.get(UPDATED_INPUT).cloned();
        } else if interrupts {
            self.stop = Some(String::new());
        }
        self.passthrough.of_decision = decision;
    }

    /// A permission overrides the `decision` at the top, unless that is stricter.
    fn decide(&mut self, word: &Value, reason: Option<String>) {
        if let Some(decision) = word.as_str().and_then(schema::decision_of)
            && decision >= self.decision
        {
            self.decision = decision;
            if let Some(reason) = reason {
                self.reason = reason;
            }
        }
    }

    /// Takes out what this event cannot do.
    fn drop_what_is_ignored(&mut self, kind: EventKind) {
        if self.decision == Decision::Block && self.reason.is_empty() {
            self.reason = NO_REASON.into();
        }
        if self.decision > Decision::Allow && kind.traits().blocking.is_none() {
            self.decision = Decision::None;
            self.error = Some(format!("{kind} cannot block"));
        }

        if !kind.takes_context() && !self.context.is_empty() {
            self.context.clear();
            self.error = Some(format!("{kind} gives the model no context"));
        }
    }
}

fn failure_blocks(kind: EventKind, handler: &Handler) -> bool {
    let effect = kind.traits().blocking.map(|blocking| blocking.effect);
    handler.blocks_on_failure && effect != Some(BlockEffect::KeepsWorking)
}

/// The stdout that Claude Code tries to parse as JSON.
pub(super) fn json_in(output: &HookOutput) -> Option<&str> {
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

/// Takes a key out. A missing one is null.
fn take(json: &mut UnreadKeys, key: &str) -> Value {
    json.shift_remove(key).unwrap_or_default()
}

/// Takes a key out, and gives its value if that is a string that is not empty.
fn take_text(json: &mut UnreadKeys, key: &str) -> Option<String> {
    match take(json, key) {
        Value::String(text) if !text.is_empty() => Some(text),
        _ => None,
    }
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
            (TaskCompleted, Some(2), Some(Verdict::Block)),
            (PreSkillShellCommand, Some(2), Some(Verdict::Block)),
            (CwdChanged, Some(2), Some(Verdict::Error)),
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
