//! The selected row in words: why, the outcome, and the payload.

use super::view::{Row, StepRef, View};
use crate::base::json;
use crate::protocol::{Answer, EventKind, payload};
use crate::replay::diff::Change;
use crate::replay::{self};
use crate::report::{self, Line, Role, why};
use crate::review::near::NearMissFinder;
use crate::rule::Rule;
use crate::styled;

const MAX_PAYLOAD_LINES: usize = 2000;

#[derive(Default)]
pub struct Detail {
    pub at: Option<StepRef>,
    pub title: String,
    pub why: Vec<Line>,
    pub outcome: Vec<Line>,
    /// The outcome shows something that a rule would change.
    pub is_changed: bool,
    pub payload: Vec<Line>,
}

/// What is shown beside the reason why a row fires or passes.
#[derive(Clone, Copy, PartialEq)]
pub enum SidePanel {
    Outcome,
    /// Written out only when it is shown, since it can be very large.
    Payload,
}

pub fn of(view: &View, row: Row, side: SidePanel) -> Detail {
    let (at, recording) = (row.at(), view.recording(row.at().recording));
    let subjects = &view.request.subjects;
    let fired = |subject: usize| {
        let pass = &view.results[at.recording][subject].replay;
        Some((
            &*subjects[subject].rule,
            &pass.firings[pass.firing_at(view.asked_step(subject, at)?)?],
        ))
    };
    let asked = view
        .request
        .current
        .and_then(|current| view.asked_step(current, at));
    let firings: Vec<_> = (0..subjects.len()).filter_map(fired).collect();
    let own = view.request.current.and_then(fired);
    let step = own
        .or(firings.first().copied())
        .map_or(asked.unwrap_or(row.step), |(_, firing)| firing.step);
    let together: Vec<_> = firings
        .iter()
        .copied()
        .filter(|(_, firing)| firing.step == step)
        .collect();
    let event = &recording.step(step).event;
    let answer: Answer = replay::combined(event, together.iter().copied());
    let blocks = together
        .iter()
        .map(|(_, firing)| firing.blocks_in_a_row)
        .max()
        .unwrap_or(0);
    let name = if let Some(number) = row.number {
        format!("#{number}")
    } else {
        format!("this {}", noun(recording.step(row.step).event.kind))
    };
    let mut detail = Detail {
        at: Some(at),
        title: format!(
            "Why {name} {}",
            if own.is_some() { "fires" } else { "passes" }
        ),
        ..Detail::default()
    };
    detail.is_changed = !together.is_empty();
    detail.outcome = why::outcome(
        recording,
        step,
        detail.is_changed.then_some((&answer, blocks)),
    );
    detail.why = match (view.request.current, asked) {
        (Some(current), Some(asked)) => explanation(view, current, row, asked),
        (Some(current), None) => vec![not_asked(&subjects[current].rule, view, row)],
        (None, _) => {
            vec![
                styled!(Muted => "No rule is being replayed. ", Accent => "c", Muted => " starts one from this row."),
            ]
        }
    };
    for (rule, firing) in firings
        .iter()
        .filter(|(rule, _)| own.is_none_or(|(own, _)| !std::ptr::eq(own, *rule)))
    {
        let lead = styled!(Role::of(firing.verdict) => format!("{} ", report::replay::glyph(firing.verdict)));
        detail.why.push(lead.then(styled!(Strong => &rule.id, Muted => format!(" fires here ({}); ", firing.verdict.name()), Accent => "Enter", Muted => " opens it")));
    }
    if !recording.is_own(row.step) {
        detail.why.push(
            styled!(Muted => "An earlier session has this event too, and it is counted there."),
        );
    }
    if side == SidePanel::Payload {
        let text = json::pretty(&payload::write(
            &recording.step(asked.unwrap_or(step)).event,
        ));
        let line = |line: &str| match line.split_once("\": ") {
            Some((key, value)) => {
                styled!(Keyword => format!("{key}\""), Muted => ": ", Quoted => report::cut(value, 4000))
            }
            None => styled!(Muted => report::cut(line, 4000)),
        };
        detail.payload = text.lines().take(MAX_PAYLOAD_LINES).map(line).collect();
    }
    detail
}

fn noun(kind: EventKind) -> &'static str {
    match kind {
        EventKind::UserPromptSubmit => "prompt",
        EventKind::Stop | EventKind::SubagentStop => "stop",
        _ => "event",
    }
}

fn not_asked(rule: &Rule, view: &View, row: Row) -> Line {
    let step = view.recording(row.at().recording).step(row.step);
    let events = rule
        .events
        .iter()
        .map(|kind| kind.name())
        .collect::<Vec<_>>()
        .join(", ");
    let (key, text) = match step
        .event
        .call()
        .filter(|_| rule.events.iter().any(|kind| kind.has_calls()))
    {
        _ if !step.reached_hooks => (
            "on",
            "the call was invalid, so only PostToolBatch hears of it".into(),
        ),
        Some(call) if !rule.tools.matches(&call.tool) => (
            "tool",
            format!(
                "the rule is about {}, and this is {}",
                rule.tools.text().unwrap_or_default().replace('|', ", "),
                call.tool
            ),
        ),
        Some(_)
            if rule
                .script()
                .is_some_and(|handler| handler.filter.is_some()) =>
        {
            ("if", "the hook's `if` does not hold".into())
        }
        Some(call) => (
            "on",
            format!(
                "no {events} follows this call ({})",
                if row.other.is_some() {
                    "another rule has it"
                } else {
                    call.status.name()
                }
            ),
        ),
        None if rule.events.contains(&step.event.kind) => {
            ("source", "the rule is about other sources".into())
        }
        None => (
            "on",
            format!("the rule is on {events}, and this is {}", step.event.kind),
        ),
    };
    styled!(Bad => "✗ ", Strong => why::label(key), Plain => text)
}

fn explanation(view: &View, current: usize, row: Row, step: u32) -> Vec<Line> {
    let (subject, recording) = (
        &view.request.subjects[current],
        view.recording(row.at().recording),
    );
    let (rule, result, event) = (
        &subject.rule,
        &view.results[row.at().recording][current],
        &recording.step(step).event,
    );
    let firing = result.replay.firing_at(step);
    let mut lines = Vec::new();
    // What matters most comes first, since the pane is short.
    match (row.should_fire, firing) {
        (Some(false), Some(_)) => {
            lines.push(styled!(Wrong => "≠ You marked this wrong. ", Accent => "F", Muted => " proposes fixes."))
        }
        (Some(true), None) => {
            lines.push(styled!(Wrong => "○ You marked this missed. ", Accent => "F", Muted => " proposes fixes."))
        }
        (Some(_), _) => lines.push(styled!(Good => "✓ This meets your mark.")),
        (None, _) => {}
    }
    if let Some(suspect) = firing.and_then(|at| result.suspects[at].as_ref()) {
        lines.push(styled!(Suspect => format!("? {}: {}", suspect.kind.name(), suspect.reason)));
    }
    if let Some(reason) = firing
        .is_none()
        .then(|| NearMissFinder::of(rule).reason(recording, step))
        .flatten()
    {
        lines.push(styled!(Suspect => format!("≈ near miss: {reason}")));
    }
    let about = event
        .subject()
        .map(|subject| format!(" for {subject}"))
        .unwrap_or_default();
    lines.push(styled!(Good => "✓ ", Strong => why::label("on"), Quoted => format!("{}{about}", event.kind)));
    lines.extend(why::conditions(
        &replay::explain(rule, recording, &result.replay, step),
        &subject.text,
    ));
    if let Some((run, handler)) = result.replay.run_at(step).zip(rule.script()) {
        lines.extend(why::run(run));
        if firing.is_none() {
            let outcome = crate::protocol::Outcome::of(
                event,
                &Answer::read(event.kind, &run.output, handler),
            );
            let unread = if run.output.stdout.trim().is_empty() {
                ""
            } else {
                "; nobody reads this stdout"
            };
            lines.push(
                styled!(Plain => format!("It decides nothing: {}{unread}.", outcome.summary)),
            );
        }
        lines.push(styled!(Muted => "Its stdin is the payload: ", Accent => "v"));
    } else if result.replay.was_not_run(step) {
        lines.push(styled!(Warn => "The script would run here. ", Accent => "!", Muted => " runs it in the sandbox."));
    }
    match row.change {
        Some(Change::Caught) => lines.push(styled!(Added => "+ Newly caught: it passed before.")),
        Some(Change::Released) => lines.push(styled!(Removed => "- Released: it fired before.")),
        Some(Change::Changed) => {
            lines.push(styled!(Warn => "~ Changed: it got another answer before."))
        }
        None => {}
    }
    lines.extend(
        report::replay::caveats(rule).map(|caveat| styled!(Muted => format!("Note: {caveat}."))),
    );
    lines
}
