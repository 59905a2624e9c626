//! Reads one handler: an element of a group's `hooks` list.

use std::time::Duration;

use serde_json::Value;

use super::expected::{self, Mismatch};
use crate::base::{json, words};
use crate::protocol::{EventKind, Handler, IfFilter};
use crate::settings::finding::{Diagnosis, EntryDefect, FindingCode};
use crate::settings::splice::Member::Key;

/// The fields that a handler of any type may have.
const HANDLER_KEYS: &str = "type command args timeout if onFailure async asyncRewake shell \
    statusMessage once prompt model url headers allowedEnvVars server tool input continueOnBlock \
    description holdsTools rewakeMessage rewakeSummary cloud startsIn";

/// From here on, a timeout was more likely meant as milliseconds than as seconds.
const SUSPECT_TIMEOUT: u64 = 1000;
/// 20 minutes, half an hour and an hour, which people do mean as seconds.
const ROUND_TIMEOUTS: [u64; 3] = [1200, 1800, 3600];

/// A handler's `type`. Only a command can be replayed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HandlerType {
    Command,
    Prompt,
    Agent,
    Http,
    McpTool,
}

impl HandlerType {
    const ALL: [Self; 5] = [
        Self::Command,
        Self::Prompt,
        Self::Agent,
        Self::Http,
        Self::McpTool,
    ];

    /// As it is written in settings.
    pub fn name(self) -> &'static str {
        match self {
            Self::Command => "command",
            Self::Prompt => "prompt",
            Self::Agent => "agent",
            Self::Http => "http",
            Self::McpTool => "mcp_tool",
        }
    }

    fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|known| known.name() == name)
    }
}

/// A handler that Claude Code takes.
pub struct AcceptedHandler<'a> {
    pub handler_type: HandlerType,
    pub handler: Handler,
    /// What is wrong with it all the same.
    pub warnings: Vec<FieldDiagnosis<'a>>,
}

/// What is wrong with one field of a handler. The field may be missing.
pub struct FieldDiagnosis<'a> {
    pub key: &'a str,
    pub diagnosis: Diagnosis,
}

/// The handler, or the first reason for which Claude Code refuses it under this event.
pub fn read(entry: &Value, kind: EventKind) -> Result<AcceptedHandler<'_>, FieldDiagnosis<'_>> {
    let handler_type = read_type(entry, kind)?;
    if let Some(mismatch) = expected::in_handler(entry, handler_type).first() {
        return Err(refusal(mismatch, kind));
    }
    let timeout = entry["timeout"].as_f64().map(duration_of);

    let mut warnings = Vec::new();
    if let Some(warning) = timeout.and_then(check_timeout_unit) {
        warnings.push(warning);
    }
    if let Some(fields) = entry.as_object() {
        warnings.extend(fields.keys().filter_map(|key| check_key(key)));
    }

    let handler = Handler {
        command: entry["command"].as_str().unwrap_or_default().into(),
        args: read_args(entry),
        timeout,
        filter: entry["if"].as_str().map(|filter| IfFilter(filter.into())),
        blocks_on_failure: entry["onFailure"] == "block",
        is_async: entry["async"] == true || entry["asyncRewake"] == true,
        plugin_root: None,
        wakes_model: entry["asyncRewake"] == true,
    };
    Ok(AcceptedHandler {
        handler_type,
        handler,
        warnings,
    })
}

fn read_type(entry: &Value, kind: EventKind) -> Result<HandlerType, FieldDiagnosis<'static>> {
    let handler_type = entry["type"].as_str().and_then(HandlerType::named);
    handler_type.ok_or_else(|| FieldDiagnosis {
        key: "type",
        diagnosis: Diagnosis::refused(
            FindingCode::Misshapen(EntryDefect::HandlerType, kind),
            "the handler has no known `type`",
            r#"write "type": "command""#,
        ),
    })
}

fn refusal<'a>(mismatch: &Mismatch<'a>, kind: EventKind) -> FieldDiagnosis<'a> {
    let key = match mismatch.path[..] {
        [Key(key), ..] => key,
        _ => "type",
    };
    let defect = match key {
        "timeout" => EntryDefect::TimeoutType,
        _ => EntryDefect::HandlerField,
    };
    let code = FindingCode::Misshapen(defect, kind);
    FieldDiagnosis {
        key,
        diagnosis: Diagnosis::refused(code, &mismatch.what(), &mismatch.fix()),
    }
}

/// Claude Code takes any number above 0, also one that no clock could add.
fn duration_of(seconds: f64) -> Duration {
    Duration::from_secs_f64(seconds.min(u32::MAX.into()))
}

fn read_args(entry: &Value) -> Option<Vec<String>> {
    let args = entry["args"].as_array()?;
    Some(args.iter().map(|arg| json::plain(arg).into()).collect())
}

fn check_timeout_unit(timeout: Duration) -> Option<FieldDiagnosis<'static>> {
    let seconds = timeout.as_secs();
    if seconds < SUSPECT_TIMEOUT || ROUND_TIMEOUTS.contains(&seconds) {
        return None;
    }

    let minutes = seconds / 60;
    let diagnosis = Diagnosis {
        code: FindingCode::TimeoutUnit,
        what: format!("a timeout of {seconds} looks like milliseconds"),
        consequence: format!(
            "timeouts are in seconds, so a stuck hook holds the session for {minutes} minutes"
        ),
        fix: format!("write {}", seconds / 1000),
    };
    Some(FieldDiagnosis {
        key: "timeout",
        diagnosis,
    })
}

fn check_key(key: &str) -> Option<FieldDiagnosis<'_>> {
    if words::listed(HANDLER_KEYS, key) {
        return None;
    }

    // People borrow `run_in_background` from the shell tool's input.
    let fix = if key.contains("background") {
        r#"use "async": true"#
    } else {
        "remove it, or correct its name"
    };
    let diagnosis = Diagnosis {
        code: FindingCode::UnknownField,
        what: format!("a handler has no field `{key}`"),
        consequence: "it is ignored".into(),
        fix: fix.into(),
    };
    Some(FieldDiagnosis { key, diagnosis })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    /// Expects the handler's type or `refused`, and then each faulty key with its code.
    #[track_caller]
    fn check(entry: Value, expected: &str) {
        let (outcome, faults) = match read(&entry, EventKind::Stop) {
            Ok(accepted) => (accepted.handler_type.name(), accepted.warnings),
            Err(refusal) => ("refused", vec![refusal]),
        };

        let mut found = outcome.to_owned();
        for fault in faults {
            found += &format!(" {}:{}", fault.key, fault.diagnosis.code.name());
        }
        assert_eq!(found, expected);
    }

    fn command_with(key: &str, value: impl Into<Value>) -> Value {
        json!({ "type": "command", "command": "true", key: value.into() })
    }

    #[test]
    fn each_type_needs_its_field() {
        check(json!({ "type": "command", "command": "true" }), "command");
        check(json!({ "type": "agent", "prompt": "Done?" }), "agent");
        check(json!({ "type": "http" }), "refused url:handler-field");
        check(command_with("command", 1), "refused command:handler-field");
        check(command_with("type", "shell"), "refused type:handler-type");
        check(json!("true"), "refused type:handler-type");
    }

    #[test]
    fn a_timeout_is_in_seconds() {
        for (timeout, expected) in [
            (json!(0.5), "command"),
            (json!(1800), "command"),
            (json!(5000), "command timeout:timeout-unit"),
            (json!(0), "refused timeout:timeout-type"),
            (json!(-1), "refused timeout:timeout-type"),
            (json!("5"), "refused timeout:timeout-type"),
        ] {
            check(command_with("timeout", timeout), expected);
        }
    }

    #[test]
    fn a_field_counts_only_for_the_types_that_have_it() {
        check(command_with("shell", "zsh"), "refused shell:handler-field");
        check(command_with("async", "true"), "refused async:handler-field");
        check(command_with("url", 1), "command");
    }

    #[test]
    fn a_handler_that_wakes_the_model_later_is_async() {
        let entry = command_with("asyncRewake", true);
        assert!(read(&entry, EventKind::Stop).is_ok_and(|accepted| accepted.handler.is_async));
    }

    #[test]
    fn an_unknown_field_does_not_stop_the_hook() {
        check(command_with("async", true), "command");
        check(command_with("asnyc", true), "command asnyc:unknown-field");
    }
}
