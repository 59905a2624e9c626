//! One step of a recording, as lists show it.

use crate::base::words;
use crate::protocol::EventKind;
use crate::replay::Recording;
use crate::report::{Line, cut, pad};
use crate::styled;

const ACTOR_WIDTH: usize = 9;

/// The name of the step's tool, or else one word for who speaks or what happens.
pub fn actor(recording: &Recording, step: u32) -> &str {
    let event = &recording.step(step).event;
    if let Some(call) = event.call() {
        // Of `mcp__server__tool`, a narrow column would show only the prefix.
        return call.tool.rsplit("__").next().unwrap_or_default();
    }

    match event.kind {
        EventKind::UserPromptSubmit if event.person_prompt().is_some() => "you",
        EventKind::UserPromptSubmit => "notice",
        EventKind::Stop | EventKind::SubagentStop => "stop",
        EventKind::SessionStart | EventKind::SubagentStart => "start",
        EventKind::SessionEnd => "end",
        EventKind::PostToolBatch => "batch",
        // Of the events that a transcript records, only those of a compaction are left.
        _ => "compact",
    }
}

/// The actor, and up to `width` cells of the step's summary: `Bash      go build ./...`.
pub fn step(recording: &Recording, step: u32, width: usize) -> Line {
    let actor = pad(actor(recording, step), ACTOR_WIDTH);
    let summary = words::brief(&recording.summary(step), width);
    // `brief` counts characters, and a wide one takes two cells.
    styled!(Strong => actor + " ", Plain => cut(&summary, width))
}

/// Where the step is recorded: `session.jsonl:142`.
pub fn place(recording: &Recording, index: u32) -> String {
    recording.session.place(recording.step(index).origin)
}
