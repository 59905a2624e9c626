//! One step of a recording, as lists show it.

use crate::base::words;
use crate::protocol::EventKind;
use crate::replay::Recording;
use crate::report::{Line, cut, pad};
use crate::review::{acts, phrases};
use crate::rule::Rule;
use crate::styled;

const ACTOR_WIDTH: usize = 9;
/// A match that starts no later than this in its line is shown with all before it.
const MAX_LEAD: usize = 10;
/// One that starts no later than this in its command is shown with that command.
const MAX_DEPTH_IN_COMMAND: usize = 30;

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
    step_from(recording, step, 0, width)
}

/// The same, with a command line shown from the part that the rule is about.
pub fn matched_step(rule: &Rule, recording: &Recording, step: u32, width: usize) -> Line {
    step_from(recording, step, matched_start(rule, recording, step), width)
}

fn step_from(recording: &Recording, step: u32, start: usize, width: usize) -> Line {
    let actor = pad(actor(recording, step), ACTOR_WIDTH);
    let summary = recording.summary(step);
    let start = if summary.chars().nth(width).is_none() {
        0
    } else {
        start
    };
    let lead = if start > 0 { "… " } else { "" };
    let width = width - lead.chars().count();
    let text = words::brief(summary.get(start..).unwrap_or(&summary), width);
    // `brief` counts characters, and a wide one takes two cells.
    styled!(Strong => actor + " ", Muted => lead, Plain => cut(&text, width))
}

/// The step inside a sentence: `#12 Bash go build ./...`.
pub fn numbered_step(recording: &Recording, step: u32, width: usize) -> Line {
    let call = recording.step(step).event.call();
    let number = call.map(|call| format!("#{} ", call.index + 1));
    styled!(
        Muted => number.unwrap_or_default(),
        Strong => format!("{} ", actor(recording, step)),
        Plain => words::brief(&recording.summary(step), width),
    )
}

/// From where a list shows a command line on which the rule fires: the start of the command that
/// matched, or the matching word if that comes late in its command. 0 for any other step.
pub fn matched_start(rule: &Rule, recording: &Recording, step: u32) -> usize {
    let act = acts::act(rule, &recording.facts(step));
    let Some(line) = act.call.and_then(|call| call.command.as_deref()) else {
        return 0;
    };
    let command_start = act.command.map_or(0, |(_, command)| command.span.start);

    let patterns = phrases::command_patterns(rule);
    let found = patterns.iter().find_map(|pattern| pattern.find(line));
    let start = match found {
        Some(found) if found.start > command_start + MAX_DEPTH_IN_COMMAND => {
            let before = line[..found.start].trim_end_matches(|c: char| !c.is_whitespace());
            before
                .len()
                .max(line.floor_char_boundary(found.start - MAX_LEAD))
        }
        _ => command_start,
    };
    if start > MAX_LEAD && line.is_char_boundary(start) {
        start
    } else {
        0
    }
}

/// Where the step is recorded: `session.jsonl:142`.
pub fn place(recording: &Recording, index: u32) -> String {
    recording.session.place(recording.step(index).origin)
}
