//! Reads a call's result again from its line, since a session in memory does not hold it.

use std::path::Path;
use std::sync::Arc;

use serde_json::Value;
use serde_json::value::RawValue;

use crate::base::json;
use crate::protocol::{EventKind, FetchResponse};
use crate::transcript::Origin;
use crate::transcript::record::{self, Record, or_empty};

/// The result is empty if the file has gone or changed since.
pub fn from_line(file: Arc<Path>, origin: Origin) -> FetchResponse {
    Box::new(move |call, kind| {
        let line = origin.read(&file).unwrap_or_default();
        let mut response = Value::Null;
        // What is wrong with the line was reported when it was first read.
        let _ = record::each(&json::text(&line), |record| {
            let nested = record.nested();
            if let Some(found) = response_in(nested.as_ref().unwrap_or(record), &call.id, kind) {
                response = found;
            }
        });
        response
    })
}

fn response_in(record: &Record, call_id: &str, kind: EventKind) -> Option<Value> {
    let mut results = record.message.as_ref()?.content.blocks("tool_result");
    let block = results.find(|block| or_empty(&block.tool_use_id) == call_id)?;

    // PostToolUse gets the structured result in place of what the model saw.
    if kind == EventKind::PostToolUse
        && let Some(structured) = record.tool_use_result.and_then(parse)
    {
        return Some(structured);
    }
    Some(block.content.and_then(parse).unwrap_or_default())
}

fn parse(raw: &RawValue) -> Option<Value> {
    serde_json::from_str(raw.get()).ok()
}
