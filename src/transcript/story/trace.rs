//! The records that hooks leave behind.

use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use super::{RunResult, wording};
use crate::base::json;
use crate::protocol::EventKind;
use crate::transcript::record::{Attachment, Content, Record, or_empty};

/// What the client records in place of a command for a function of its own or of the SDK's host.
const CALLBACK: &str = "callback";

/// One thing that a record tells of a hook.
pub struct Trace {
    pub event: String,
    /// The call's id, or one that the client made up for all hooks of the event. It can be empty.
    pub id: String,
    /// The part of the hook's name after the event's, such as `compact`.
    pub source: String,
    pub kind: TraceKind,
}

pub enum TraceKind {
    Started {
        command: String,
    },
    Ended(EndedRun),
    /// A line of the summary of a Stop's hooks.
    Listed {
        command: String,
        ms: Option<u32>,
    },
    /// The reason of a block. It may start with the command in brackets.
    Blocked(String),
    /// An error in the summary, which does not say whose it is.
    ListedError(String),
    /// The `stopReason` of a hook that ended the turn.
    Stopped(String),
    Context(String),
    Notice(String),
}

/// A record of one whole run.
pub struct EndedRun {
    pub command: Option<String>,
    pub ms: Option<u32>,
    pub result: RunResult,
    pub exit: Option<i32>,
    pub timed_out: bool,
    /// Its plain output, its error or its reason.
    pub text: String,
    /// Its stdout, if that is a JSON object.
    pub json: String,
    /// It ran in the background, and this is what the model and the user got of it later.
    pub is_late: bool,
}

impl EndedRun {
    pub fn new(result: RunResult, text: impl Into<String>) -> Self {
        Self {
            command: None,
            ms: None,
            result,
            exit: None,
            timed_out: false,
            text: text.into(),
            json: String::new(),
            is_late: false,
        }
    }
}

impl Trace {
    fn new(event: &str, id: &str, kind: TraceKind) -> Self {
        Self {
            event: event.into(),
            id: id.into(),
            source: String::new(),
            kind,
        }
    }
}

pub fn all_in(record: &Record) -> Vec<Trace> {
    match (or_empty(&record.kind), or_empty(&record.subtype)) {
        ("attachment", _) => record
            .attachment
            .as_deref()
            .map(attached)
            .unwrap_or_default(),
        ("progress", _) => started(record).into_iter().collect(),
        ("user", _) => blocks_told_to_model(record),
        ("system", "stop_hook_summary") => summed_up(record),
        ("system", "informational" | "") => notice(record).into_iter().collect(),
        _ => Vec::new(),
    }
}

/// A field's value, or nothing if it has another shape.
fn field<'a, T: Deserialize<'a>>(raw: Option<&'a RawValue>) -> Option<T> {
    serde_json::from_str(raw?.get()).ok()
}

fn text(raw: Option<&RawValue>) -> String {
    field(raw).unwrap_or_default()
}

fn attached(attachment: &Attachment) -> Vec<Trace> {
    let kinds = match or_empty(&attachment.kind) {
        "hook_additional_context" => {
            let texts = field::<Vec<String>>(attachment.content).unwrap_or_default();
            texts.into_iter().map(TraceKind::Context).collect()
        }
        "hook_system_message" => vec![TraceKind::Notice(text(attachment.content))],
        "hook_stopped_continuation" => vec![TraceKind::Stopped(text(attachment.message))],
        _ => Vec::from_iter(ended(attachment).map(TraceKind::Ended)),
    };

    let event = text(attachment.hook_event);
    let name = text(attachment.hook_name);
    let (_, source) = name.split_once(':').unwrap_or_default();
    let traces = kinds.into_iter().map(|kind| Trace {
        source: source.into(),
        ..Trace::new(&event, or_empty(&attachment.tool_use_id), kind)
    });
    traces.collect()
}

fn ended(attachment: &Attachment) -> Option<EndedRun> {
    let stdout = or_empty(&attachment.stdout);
    let exit = field(attachment.exit_code);
    let mut run = match or_empty(&attachment.kind) {
        "hook_success" => EndedRun::new(RunResult::Ok, text(attachment.content)),
        "hook_cancelled" => EndedRun::new(RunResult::Cancelled, ""),
        "hook_non_blocking_error" => EndedRun::new(RunResult::Error, text(attachment.stderr)),
        "hook_error_during_execution" => EndedRun::new(RunResult::Error, text(attachment.content)),
        "hook_blocking_error" => blocking_error(&attachment.blocking_error.map(json::value)?),
        "async_hook_response" if exit.is_some_and(|exit| exit != 0) => {
            EndedRun::new(RunResult::Error, text(attachment.stderr))
        }
        "async_hook_response" => EndedRun {
            is_late: true,
            ..EndedRun::new(RunResult::Ok, "")
        },
        _ => return None,
    };

    run.command = run.command.or(field(attachment.command));
    run.ms = field::<f64>(attachment.duration_ms).map(|ms| ms as u32);
    run.exit = exit;
    run.timed_out = field(attachment.timed_out) == Some(true);
    if run.result == RunResult::Ok && run.text.is_empty() {
        run.json = stdout.into();
    }
    Some(run)
}

fn blocking_error(error: &Value) -> EndedRun {
    let reason = error["blockingError"].as_str().or(error.as_str());
    EndedRun {
        command: error["command"].as_str().map(String::from),
        ..EndedRun::new(RunResult::Block, reason.unwrap_or_default())
    }
}

fn started(record: &Record) -> Option<Trace> {
    let data = record.data.as_ref()?;
    let command: String = field(data.command)?;
    if !record.is_start_of_hook() || command == CALLBACK {
        return None;
    }
    let id = or_empty(&record.tool_use_id);
    let kind = TraceKind::Started { command };
    Some(Trace::new(&text(data.hook_event), id, kind))
}

fn summed_up(record: &Record) -> Vec<Trace> {
    let mut kinds = Vec::new();
    for line in field::<Vec<Value>>(record.hook_infos).unwrap_or_default() {
        let command = line["command"].as_str().unwrap_or_default().to_owned();
        let ms = line["durationMs"].as_f64().map(|ms| ms as u32);
        if command != CALLBACK || ms.is_some() {
            kinds.push(TraceKind::Listed { command, ms });
        }
    }
    let errors = field::<Vec<String>>(record.hook_errors).unwrap_or_default();
    kinds.extend(errors.into_iter().map(TraceKind::ListedError));

    // With a label, it sums up the hooks of another event.
    let label: Option<String> = field(record.hook_label);
    let event = label.as_deref().unwrap_or(EventKind::Stop.name());
    let id = or_empty(&record.tool_use_id);
    let traces = kinds.into_iter().map(|kind| Trace::new(event, id, kind));
    traces.collect()
}

fn notice(record: &Record) -> Option<Trace> {
    let content = record.plain_content();
    if let Some(reason) = wording::prompt_block(&content) {
        let kind = TraceKind::Blocked(reason.into());
        return Some(Trace::new(EventKind::UserPromptSubmit.name(), "", kind));
    }
    let (event, run) = wording::run_of_version_1(&content)?;
    let id = or_empty(&record.tool_use_id);
    Some(Trace::new(event, id, TraceKind::Ended(run)))
}

/// A denied call's result, or what a Stop hook sent back.
fn blocks_told_to_model(record: &Record) -> Vec<Trace> {
    let Some(message) = &record.message else {
        return Vec::new();
    };
    let mut traces = Vec::new();
    for result in message.content.blocks("tool_result") {
        if result.is_error == Some(true) {
            let error = field::<Content>(result.content).unwrap_or_default().text();
            traces.extend(denial(record, or_empty(&result.tool_use_id), &error));
        }
    }

    if let Some((event, reasons)) = wording::feedback(&message.content.text()) {
        for reason in reasons {
            let kind = TraceKind::Blocked(reason.into());
            traces.push(Trace::new(event.name(), "", kind));
        }
    }
    traces
}

fn denial(record: &Record, call_id: &str, error: &str) -> Option<Trace> {
    let decision = record.permission_decision.map(json::value);
    let decision = decision.unwrap_or_default();
    let is_by_hook = decision["decision"] == "reject" && decision["source"] == "hook";
    let reason = wording::denial(error).or(is_by_hook.then_some(error))?;

    let code = decision["reasonCode"].as_str().unwrap_or_default();
    let event = code.strip_prefix("hook:").and_then(EventKind::named);
    let event = event.unwrap_or(EventKind::PreToolUse);
    let kind = TraceKind::Blocked(reason.into());
    Some(Trace::new(event.name(), call_id, kind))
}
