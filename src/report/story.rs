//! What was recorded around a step: what led to it, what its hooks did, and what came of a block.

use crate::activity::{Sequel, SequelKind, step_after_block};
use crate::base::words::{self, count, duration};
use crate::protocol::{CallStatus, EventKind, Verdict};
use crate::replay::Recording;
use crate::report::replay::{glyph, numbered_step};
use crate::report::why::{RecordLength, quote};
use crate::report::{Line, Role, pad};
use crate::styled;
use crate::transcript::{HookRun, RunResult};

const LABEL_WIDTH: usize = 10;
/// How many characters of a text are shown in brief: about three rows of a pane.
const BRIEF_TEXT: usize = 130;
const STEP_WIDTH: usize = 100;
const NO_REASON: &str = "(no words or thinking are recorded for this call)";

/// Why the agent made a call, as far as the transcript tells: what it was asked, what had just
/// gone wrong, and what it thought and wrote.
pub fn lead_up(recording: &Recording, index: u32, length: RecordLength) -> Vec<Line> {
    let session = &recording.session;
    let step = recording.step(index);
    let turn = recording.turn_start(index);
    let agent = step.event.agent_id();
    let mut own_rows = (turn..=index).rev().filter(|earlier| {
        let step = recording.step(*earlier);
        step.anchor == *earlier && step.event.agent_id() == agent
    });
    let mut lines = Vec::new();

    if step.event.context.agent.is_some() {
        lines.extend(labelled(
            "task",
            Role::Prompt,
            &session.task_of(agent),
            length,
        ));
    } else if let Some(prompt) = own_rows
        .clone()
        .find_map(|row| recording.step(row).event.person_prompt())
    {
        lines.extend(labelled("you", Role::Prompt, prompt, length));
    }
    let thinking = session.thinking_before(index);
    let text = session.story.text_before(index).unwrap_or_default();
    let is_silent = text.is_empty() && thinking.is_empty();

    if is_silent || length == RecordLength::Full {
        lines.extend(earlier_text(recording, own_rows.clone().skip(1), length));
    }
    if let Some(previous) = own_rows.nth(1) {
        let setback = setback(recording, previous);
        lines.extend(labelled("just now", Role::Warn, &setback, length));
        if setback.is_empty() && is_silent && recording.step(previous).started_call().is_some() {
            let label = styled!(Label => pad("just now", LABEL_WIDTH));
            lines.push(label.then(numbered_step(recording, previous, STEP_WIDTH)));
        }
    }
    if text.is_empty() || length == RecordLength::Full {
        lines.extend(labelled("thought", Role::Muted, &thinking, length));
    }
    lines.extend(labelled("Claude", Role::Plain, text, length));

    let input = step
        .event
        .call()
        .map(|call| call.input())
        .unwrap_or_default();
    let purpose = input["description"].as_str().unwrap_or_default();
    lines.extend(labelled("purpose", Role::Plain, purpose, length));
    if is_silent && purpose.is_empty() {
        lines.extend(labelled("Claude", Role::Muted, NO_REASON, length));
    }
    lines
}

/// The model's latest text before one of these rows, with the call that it came before.
fn earlier_text(
    recording: &Recording,
    mut rows: impl Iterator<Item = u32>,
    length: RecordLength,
) -> Vec<Line> {
    let found = rows.find_map(|row| {
        let call = recording.step(row).started_call()?;
        Some((call.index + 1, recording.session.story.text_before(row)?))
    });
    match found {
        Some((number, text)) => labelled(&format!("at #{number}"), Role::Muted, text, length),
        None => Vec::new(),
    }
}

/// What went wrong on a row, in words; empty if nothing did.
fn setback(recording: &Recording, index: u32) -> String {
    let story = &recording.session.story;
    let mut runs = story.hook_runs[story.runs_on(index)].iter();
    if let Some(block) = runs.find(|run| run.is_block()) {
        return format!("a hook blocked: {}", block.message().unwrap_or_default());
    }
    match recording.step(index).event.call() {
        Some(call) if !matches!(call.status, CallStatus::Ok | CallStatus::Pending) => {
            let error = call.response_text(EventKind::PostToolBatch);
            format!("#{} {}: {error}", call.index + 1, call.status.name())
        }
        _ => String::new(),
    }
}

/// A text with a word in front of it; no line if it is empty.
fn labelled(label: &str, role: Role, text: &str, length: RecordLength) -> Vec<Line> {
    let mut lines = match length {
        RecordLength::Brief => quote(role, "", &words::brief(text, BRIEF_TEXT), 1),
        RecordLength::Full => quote(role, "", text.trim(), length.most_lines()),
    };
    for (index, line) in lines.iter_mut().enumerate() {
        let label = if index == 0 { label } else { "" };
        line.0[0] = (Role::Label, pad(label, LABEL_WIDTH));
    }
    lines
}

/// How a run ended, in a sign and a word.
pub fn run_result(run: &HookRun) -> Line {
    match (run.result, run.verdict()) {
        (None, _) => styled!(Muted => "· started"),
        (Some(RunResult::Cancelled), _) if run.timed_out => styled!(Warn => "∅ timed out"),
        (Some(RunResult::Cancelled), _) => styled!(Warn => "· cancelled"),
        (Some(RunResult::Error), _) => styled!(Bad => "∅ error"),
        (_, None | Some(Verdict::Remind | Verdict::Warn)) => styled!(Muted => "✓ ok"),
        (_, Some(verdict)) => {
            styled!(Role::of(verdict) => format!("{} {}", glyph(verdict), verdict.name()))
        }
    }
}

/// All that is recorded of a run. `rules` are the ids of dryhook's rules that spoke in it.
pub fn run(run: &HookRun, rules: &[&str], recording: &Recording) -> Vec<Line> {
    let mut ending = styled!(Label => pad("result", LABEL_WIDTH)).then(run_result(run));
    if let Some(exit) = run.exit.filter(|exit| *exit != 0) {
        ending.add(Role::Plain, format!(", exit {exit}"));
    }
    if let Some(ms) = run.ms {
        ending.add(Role::Plain, format!(" after {}", duration(ms.into())));
    }
    ending.add(Role::Muted, consequence(run));

    let full = RecordLength::Full;
    let mut lines = labelled("rule", Role::Strong, &rules.join(", "), full);
    match &run.command {
        Some(command) => lines.extend(labelled("command", Role::Strong, command, full)),
        None if rules.is_empty() => {
            lines.extend(labelled("command", Role::Muted, "not recorded", full))
        }
        None => {}
    }
    lines.push(ending);
    lines.extend(what_followed(run, recording));
    for (label, text) in [
        ("to Claude", &run.to_model),
        ("to you", &run.to_user),
        ("to nobody", &run.unheard),
    ] {
        lines.extend(labelled(
            label,
            Role::Plain,
            text.as_deref().unwrap_or_default(),
            full,
        ));
    }
    lines.extend(labelled(
        "record",
        Role::Muted,
        &recording.session.place(run.origin),
        full,
    ));
    lines
}

fn consequence(run: &HookRun) -> &'static str {
    match run.result {
        None => "; this client recorded no result",
        Some(RunResult::Error | RunResult::Cancelled) => "; Claude Code went on without it",
        Some(RunResult::Ok | RunResult::Block) => "",
    }
}

/// What the agent did after a block; nothing for any other run.
fn what_followed(run: &HookRun, recording: &Recording) -> Vec<Line> {
    let Some(next) = step_after_block(run, recording) else {
        return Vec::new();
    };
    let mut line = styled!(Label => pad("then", LABEL_WIDTH));
    if let Some(sequel) = Sequel::of(run, recording) {
        line = line.then(sequel_words(sequel, recording));
    }
    vec![line.then(numbered_step(recording, next, STEP_WIDTH))]
}

fn sequel_words(sequel: Sequel, recording: &Recording) -> Line {
    let status = recording
        .step(sequel.step)
        .event
        .call()
        .map(|call| call.status);
    match (sequel.kind, status) {
        (SequelKind::GotRound, _) => styled!(Wrong => "the agent got round it: "),
        (SequelKind::Retried, Some(CallStatus::Ok | CallStatus::Failed)) => {
            styled!(Warn => "it tried again, and that ran: ")
        }
        (SequelKind::Retried, _) => styled!(Warn => "it tried again: "),
    }
}

/// One sentence for each thing that a hook did on a row, beyond running.
pub fn recorded_effects(recording: &Recording, index: u32) -> Vec<String> {
    let story = &recording.session.story;
    let mut effects = Vec::new();
    for run in &story.hook_runs[story.runs_on(index)] {
        let did = match run.verdict() {
            None if run.result == Some(RunResult::Cancelled) => "was cancelled",
            None | Some(Verdict::Change) => continue,
            Some(Verdict::Block) => "blocked",
            Some(Verdict::Stop) => "ended the turn",
            Some(Verdict::Ask) => "asked the user",
            Some(Verdict::Remind) => "told Claude",
            Some(Verdict::Rewrite) => "rewrote the input",
            Some(Verdict::Warn) => "told the user",
            Some(Verdict::Allow) => "approved it",
            Some(Verdict::Error) => "failed",
        };
        let said = words::brief(run.message().unwrap_or_default(), BRIEF_TEXT);
        let effect = format!("a {} hook {did}: {said}", run.event);
        effects.push(effect.trim_end_matches(": ").into());
    }
    effects
}

/// The calls that a `seen` counted, the latest first.
pub fn causes(recording: &Recording, steps: &[u32], most: usize) -> Vec<Line> {
    let latest = steps.iter().rev().take(most);
    let mut lines: Vec<Line> = latest
        .map(|step| numbered_step(recording, *step, STEP_WIDTH))
        .collect();
    if steps.len() > most {
        lines.push(styled!(Muted => format!("and {}", count(steps.len() - most, "earlier call"))));
    }
    lines
}
