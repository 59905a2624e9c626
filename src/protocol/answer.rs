//! A hook's reply, and the meaning that Claude Code reads into it.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::{EventKind, Handler};

/// What a hook's process gave back.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct HookOutput {
    /// `None` if it was stopped for taking too long.
    pub exit: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

/// A hook's say on whether the action goes ahead. Of several, the greatest wins.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Decision {
    #[default]
    None,
    Allow,
    Ask,
    Defer,
    Block,
}

/// The one word for a firing. Of several, the greatest is shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Verdict {
    Allow,
    Error,
    Warn,
    Remind,
    Rewrite,
    Ask,
    Stop,
    Block,
}

impl Verdict {
    pub fn name(self) -> &'static str {
        match self {
            Self::Allow => "allow",
            Self::Error => "error",
            Self::Warn => "warn",
            Self::Remind => "remind",
            Self::Rewrite => "rewrite",
            Self::Ask => "ask",
            Self::Stop => "stop",
            Self::Block => "block",
        }
    }
}

/// What one or more replies to an event mean.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Answer {
    pub decision: Decision,
    pub reason: String,
    /// Text for the model.
    pub context: Vec<String>,
    /// Text for the user.
    pub notices: Vec<String>,
    /// The call's new input.
    pub input: Option<Value>,
    /// The call's new result.
    pub output: Option<Value>,
    /// `continue: false`, with its reason.
    pub stop: Option<String>,
    /// Why a reply, or a part of it, did nothing.
    pub error: Option<String>,
}

impl Answer {
    /// Reads a reply as Claude Code does.
    pub fn read(kind: EventKind, reply: &HookOutput, handler: &Handler) -> Self {
        let mut answer = Self::default();
        let mut failure = None;
        let stdout = reply.stdout.trim();
        let is_json = looks_like_json(stdout) && reply.exit.is_some();
        if is_json {
            failure = answer.read_json(kind, stdout).err();
        }
        let stderr = if reply.stderr.is_empty() {
            "No stderr output"
        } else {
            &reply.stderr
        };
        match reply.exit {
            None => failure = Some("it timed out, and what it had printed is dropped".into()),
            Some(2) if kind != EventKind::PermissionRequest => {
                if answer.decision != Decision::Block {
                    answer.reason = format!("[{}]: {stderr}", handler.line());
                }
                (answer.decision, failure) = (Decision::Block, None);
            }
            Some(_) if is_json => {}
            Some(0) if kind.takes_plain_text() && !stdout.is_empty() => {
                answer.context.push(stdout.into())
            }
            Some(0)
                if ["\"decision\"", "\"hookSpecificOutput\""]
                    .iter()
                    .any(|key| stdout.contains(key)) =>
            {
                answer.error = Some("stdout is not just one JSON object, so it is ignored".into());
            }
            Some(0) => {}
            Some(code) => failure = Some(format!("exit {code} blocks nothing")),
        }
        if let Some(failure) = failure {
            if handler.blocks_on_failure && !kind.is_stop() && answer.decision != Decision::Block {
                let how = if reply.exit.is_some() {
                    "failed"
                } else {
                    "timed out"
                };
                let parsed = serde_json::from_str::<Value>(stdout)
                    .map(|json| format!("\n{json}"))
                    .unwrap_or_default();
                let detail = if is_json {
                    &format!("{failure}{parsed}")
                } else {
                    &reply.stderr
                };
                let reason = format!(
                    "[{}]: {how}; blocking because onFailure is \"block\"\n{detail}",
                    handler.line()
                );
                (answer.decision, answer.reason) = (Decision::Block, reason.trim_end().into());
            }
            answer.error = Some(failure);
        }
        answer.drop_what_is_ignored(kind, handler);
        answer
    }

    fn read_json(&mut self, kind: EventKind, stdout: &str) -> Result<(), String> {
        let invalid = |why: &dyn std::fmt::Display| {
            format!("its JSON is invalid ({why}), so all of it is ignored")
        };
        let reply: Map<String, Value> =
            serde_json::from_str(stdout).map_err(|error| invalid(&error))?;
        validate(&reply).map_err(|why| invalid(&why))?;
        let reply = Value::Object(reply);
        let text = |value: &Value| {
            value
                .as_str()
                .filter(|text| !text.is_empty())
                .map(String::from)
        };
        let specific = &reply["hookSpecificOutput"];
        self.notices.extend(text(&reply["systemMessage"]));
        self.stop =
            (reply["continue"] == false).then(|| text(&reply["stopReason"]).unwrap_or_default());
        self.reason = text(&reply["reason"]).unwrap_or_default();
        self.decision = match reply["decision"].as_str() {
            _ if kind == EventKind::PermissionRequest => Decision::None,
            Some("block") => Decision::Block,
            Some("approve") if kind == EventKind::PreToolUse => Decision::Allow,
            _ => Decision::None,
        };
        let misplaced = ["permissionDecision", "additionalContext"]
            .into_iter()
            .find(|key| !reply[key].is_null());
        self.error =
            misplaced.map(|key| format!("`{key}` counts only inside `hookSpecificOutput`"));
        if !specific.is_null() && specific["hookEventName"] != kind.name() {
            return Err(format!(
                "its `hookEventName` is not {kind}, so `hookSpecificOutput` is ignored"
            ));
        }
        self.context.extend(text(&specific["additionalContext"]));
        let (said, reason) = match kind {
            EventKind::PreToolUse => (
                &specific["permissionDecision"],
                &specific["permissionDecisionReason"],
            ),
            EventKind::PermissionRequest => (
                &specific["decision"]["behavior"],
                &specific["decision"]["message"],
            ),
            _ => (&Value::Null, &Value::Null),
        };
        if let Some(decision) = said
            .as_str()
            .and_then(permission)
            .filter(|decision| *decision >= self.decision)
        {
            self.decision = decision;
            self.reason = text(reason).unwrap_or(std::mem::take(&mut self.reason));
        }
        let object = |key: &str| Some(specific[key].clone()).filter(Value::is_object);
        match kind {
            EventKind::PreToolUse => self.input = object("updatedInput"),
            EventKind::PostToolUse => self.output = object("updatedToolOutput"),
            EventKind::PermissionRequest => {
                self.stop = (specific["decision"]["interrupt"] == true).then(String::new)
            }
            _ => {}
        }
        if said.is_null() && !specific["permissionDecision"].is_null() {
            self.error = Some(format!("`permissionDecision` does nothing on {kind}"));
        }
        Ok(())
    }

    fn drop_what_is_ignored(&mut self, kind: EventKind, handler: &Handler) {
        use EventKind::*;
        if self.decision == Decision::Block && self.reason.is_empty() {
            self.reason = "Blocked by hook".into();
        }
        if self.decision > Decision::Allow
            && (handler.is_async || !(kind.can_block() || kind == PermissionRequest))
        {
            let who = if handler.is_async {
                "an async hook"
            } else {
                kind.name()
            };
            (self.decision, self.error) = (Decision::None, Some(format!("{who} cannot block")));
        }
        if !kind.takes_context() && !std::mem::take(&mut self.context).is_empty() {
            self.error = Some(format!("{kind} gives the model no context"));
        }
        if matches!(
            kind,
            PostToolUseFailure | PreCompact | SessionStart | SessionEnd
        ) || handler.is_async
        {
            self.stop = None;
        }
    }

    /// Adds a later answer to the same event. Unlike separate hooks, no reason is lost.
    pub fn merge(&mut self, later: Self) {
        if later.decision > self.decision {
            (self.decision, self.reason) = (later.decision, later.reason);
        } else if later.decision == self.decision && !self.reason.contains(&later.reason) {
            self.reason = format!("{}\n{}", self.reason, later.reason)
                .trim_start()
                .into();
        }
        self.context.extend(later.context);
        self.notices.extend(later.notices);
        self.input = later.input.or(self.input.take());
        self.output = later.output.or(self.output.take());
        self.stop = later.stop.or(self.stop.take());
        self.error = later.error.or(self.error.take());
    }

    /// The reply that means this.
    pub fn to_output(&self, kind: EventKind) -> HookOutput {
        let (mut reply, mut specific) = (Map::new(), Map::new());
        let put = |map: &mut Map<String, Value>, key: &str, value: Value| {
            drop(map.insert(key.into(), value))
        };
        let word = ["allow", "ask", "defer", "deny"]
            .into_iter()
            .find(|word| permission(word) == Some(self.decision));
        match (kind, word) {
            (EventKind::PreToolUse, Some(word)) => {
                put(&mut specific, "permissionDecision", json!(word));
                put(
                    &mut specific,
                    "permissionDecisionReason",
                    json!(self.reason),
                );
            }
            (EventKind::PermissionRequest, Some(word)) => {
                put(
                    &mut specific,
                    "decision",
                    json!({ "behavior": word, "message": self.reason }),
                );
            }
            (_, Some("deny")) => {
                put(&mut reply, "decision", json!("block"));
                put(&mut reply, "reason", json!(self.reason));
            }
            _ => {}
        }
        if !self.context.is_empty() {
            put(
                &mut specific,
                "additionalContext",
                json!(self.context.join("\n")),
            );
        }
        if let Some(input) = self
            .input
            .as_ref()
            .filter(|_| self.decision != Decision::Block)
        {
            put(&mut specific, "updatedInput", input.clone());
        }
        if let Some(output) = &self.output {
            put(&mut specific, "updatedToolOutput", output.clone());
        }
        if let Some(reason) = &self.stop {
            put(&mut reply, "continue", json!(false));
            put(&mut reply, "stopReason", json!(reason));
        }
        if !self.notices.is_empty() {
            put(&mut reply, "systemMessage", json!(self.notices.join("\n")));
        }
        if !specific.is_empty() {
            specific.shift_insert(0, "hookEventName".into(), json!(kind.name()));
            put(&mut reply, "hookSpecificOutput", Value::Object(specific));
        }
        let stdout = if reply.is_empty() {
            String::new()
        } else {
            Value::Object(reply).to_string()
        };
        HookOutput {
            exit: Some(0),
            stdout,
            stderr: String::new(),
        }
    }

    /// The verdict and its message; `None` for a plain pass.
    pub fn verdict(&self, kind: EventKind) -> Option<(Verdict, String)> {
        let stop_wins = kind.is_stop() || self.decision != Decision::Block;
        Some(match (self.decision, &self.stop) {
            (_, Some(reason)) if stop_wins => (Verdict::Stop, reason.clone()),
            (Decision::Block, _) => (Verdict::Block, self.reason.trim_end().into()),
            (Decision::Defer, _) => (Verdict::Stop, self.reason.clone()),
            (Decision::Ask, _) => (Verdict::Ask, self.reason.clone()),
            _ if self.input.is_some() || self.output.is_some() => {
                (Verdict::Rewrite, self.context.join("\n"))
            }
            _ if !self.context.is_empty() => (
                if kind.is_stop() {
                    Verdict::Block
                } else {
                    Verdict::Remind
                },
                self.context.join("\n"),
            ),
            _ if !self.notices.is_empty() => (Verdict::Warn, self.notices.join("\n")),
            (Decision::Allow, _) => (Verdict::Allow, self.reason.clone()),
            _ => (Verdict::Error, self.error.clone()?),
        })
    }
}

fn looks_like_json(stdout: &str) -> bool {
    stdout.starts_with('{') && stdout.ends_with('}')
}

fn permission(word: &str) -> Option<Decision> {
    match word {
        "allow" => Some(Decision::Allow),
        "ask" => Some(Decision::Ask),
        "defer" => Some(Decision::Defer),
        "deny" => Some(Decision::Block),
        _ => None,
    }
}

/// Claude Code's schema: unknown keys are fine, but a known key of the wrong type spoils the whole reply.
fn validate(reply: &Map<String, Value>) -> Result<(), String> {
    let wrong = reply.iter().find(|(key, value)| match key.as_str() {
        "decision" => !matches!(value.as_str(), Some("approve" | "block")),
        "continue" | "suppressOutput" => !value.is_boolean(),
        "reason" | "stopReason" | "systemMessage" => !value.is_string(),
        "hookSpecificOutput" => !value.is_object(),
        _ => false,
    });
    let Some(Value::Object(specific)) = reply.get("hookSpecificOutput").filter(|_| wrong.is_none())
    else {
        return wrong.map_or(Ok(()), |(key, value)| {
            Err(format!("`{key}` cannot be {value}"))
        });
    };
    let event = specific
        .get("hookEventName")
        .and_then(Value::as_str)
        .ok_or("`hookEventName` is missing")?;
    if matches!(event, "PreCompact" | "PostCompact" | "SessionEnd") {
        return Err(format!("{event} has no `hookSpecificOutput`"));
    }
    let wrong = specific.iter().find(|(key, value)| match key.as_str() {
        "additionalContext" => !value.is_string(),
        _ if event != "PreToolUse" => false,
        "permissionDecision" => value.as_str().and_then(permission).is_none(),
        "permissionDecisionReason" => !value.is_string(),
        "updatedInput" => !value.is_object(),
        _ => false,
    });
    wrong.map_or(Ok(()), |(key, value)| {
        Err(format!("`{key}` cannot be {value}"))
    })
}
