//! Reads a call's input again from its line, where a session in memory holds only its file's name.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::value::RawValue;

use crate::base::{hash, json};
use crate::protocol::FetchInput;
use crate::transcript::Origin;
use crate::transcript::record;

/// `wanted` is the input's hash. `is_lost` is set if the line no longer has it.
pub fn from_line(
    file: Arc<Path>,
    origin: Origin,
    wanted: u64,
    is_lost: Arc<AtomicBool>,
) -> FetchInput {
    Box::new(move || {
        let input = find(&origin.read(&file).unwrap_or_default(), wanted);
        if input.is_none() {
            is_lost.store(true, Ordering::Relaxed);
        }
        input
    })
}

fn find(line: &[u8], wanted: u64) -> Option<Box<RawValue>> {
    let mut found = None;
    // What is wrong with the line was reported when it was first read.
    let _ = record::each(&json::text(line), |record| {
        let nested = record.nested();
        let Some(message) = &nested.as_ref().unwrap_or(record).message else {
            return;
        };
        let blocks = message.content.blocks("tool_use");
        let mut inputs = blocks.filter_map(|block| block.input);
        if let Some(input) = inputs.find(|input| hash::of(&[input.get()]) == wanted) {
            found = Some(input.to_owned());
        }
    });
    found
}
