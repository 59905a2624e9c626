//! Why the rule in the editor fires or passes on a row.

use crate::protocol::{Answer, Call, Event, Outcome};
use crate::replay::Explanation;
use crate::replay::NoVerdict;
use crate::replay::diff::Change;
use crate::replay::{self, Recording, Replay};
use crate::report::{self, Line, why};
use crate::review::Reviewed;
use crate::review::near::NearMissFinder;
use crate::rule::{Effect, Rule};
use crate::styled;
use crate::tui::view::{Row, View};

/// The reasons of a subject that was asked about the row, at `step`.
pub fn asked(
    view: &View,
    subject: usize,
    row: Row,
    step: u32,
    length: why::RecordLength,
) -> Vec<Line> {
    let recording = view.recording(row.at().recording);
    let result = &view.results[row.at().recording][subject];
    let explanation = explain(view, subject, row, step);
    let subject = &view.request.subjects[subject];
    let rule = &*subject.rule;
    let event = &recording.step(step).event;

    // What matters most comes first, since the pane is short.
    let mut lines = Vec::new();
    lines.extend(mark_line(row));
    lines.extend(doubt_line(rule, result, recording, step));

    lines.push(event_line(event));
    lines.extend(why::conditions(
        &explanation,
        &subject.text,
        recording,
        length,
    ));
    lines.extend(script_lines(rule, &result.replay, recording, step));

    lines.extend(row.change.map(change_line));
    for caveat in report::replay::caveats(rule) {
        lines.push(styled!(Muted => format!("Note: {caveat}.")));
    }
    lines
}

pub fn explain(view: &View, subject: usize, row: Row, step: u32) -> Explanation {
    let recording = row.at().recording;
    let rule = &view.request.subjects[subject].rule;
    let replay = &view.results[recording][subject].replay;
    replay::explain(rule, view.recording(recording), replay, step)
}

/// Whether the rule does what the row's mark says, if there is one.
fn mark_line(row: Row) -> Option<Line> {
    let should_fire = row.should_fire?;
    let fires = row.conduct.acts();
    if fires == should_fire {
        return Some(styled!(Good => "✓ This meets your mark."));
    }

    let complaint = if fires {
        "≠ You marked this wrong. "
    } else {
        "○ You marked this missed. "
    };
    Some(styled!(Wrong => complaint, Accent => "F", Muted => " proposes fixes."))
}

/// What makes a firing look wrong, or a pass look like a miss.
fn doubt_line(rule: &Rule, result: &Reviewed, recording: &Recording, step: u32) -> Option<Line> {
    let text = match result.replay.firing_at(step) {
        Some(firing) => {
            let suspect = result.suspects[firing].as_ref()?;
            format!("? {}: {}", suspect.kind.name(), suspect.reason)
        }
        None => {
            let reason = NearMissFinder::of(rule).reason(recording, step)?;
            format!("≈ near miss: {reason}")
        }
    };
    Some(styled!(Suspect => text))
}

fn event_line(event: &Event) -> Line {
    let text = match event.subject() {
        Some(subject) => format!("{} for {subject}", event.kind),
        None => event.kind.to_string(),
    };
    styled!(Good => "✓ ", Strong => why::label("on"), Quoted => text)
}

/// What the rule's script did at the step, or that it is still to be run.
fn script_lines(rule: &Rule, replay: &Replay, recording: &Recording, step: u32) -> Vec<Line> {
    let event = &recording.step(step).event;
    let mut lines = Vec::new();
    if let Some(ran) = replay.run_at(step) {
        // Of a firing, the outcome says so.
        if let (Some(findings), None) = (&ran.findings, replay.firing_at(step)) {
            lines.extend(why::not_rebuilt(findings));
        }
        lines.extend(why::runs(rule, recording, ran));
        if let (Effect::Script(handler), [run]) = (&rule.effect, &ran.runs[..]) {
            if replay.firing_at(step).is_none() {
                let answer = Answer::read(event.kind, &run.output, handler);
                lines.push(no_decision_line(event, &answer, &run.output.stdout));
            }
            lines.push(styled!(Muted => "Its stdin is the payload: ", Accent => "v"));
        }
    } else if replay.was_not_run(step) {
        let what = if rule.run.is_some() {
            "command"
        } else {
            "script"
        };
        lines.push(styled!(
            Warn => format!("The {what} would run here. "),
            Accent => "!",
            Muted => " runs it in the sandbox.",
        ));
    } else if let Some(why) = replay.undecided_at(step) {
        let lead = match why {
            NoVerdict::NotEnforced => "It would fire, but is not enforced",
            NoVerdict::Unknown(_) | NoVerdict::NotRun => "Unknown",
        };
        lines.push(styled!(Warn => format!("{lead}: {}.", why.reason())));
    }
    lines
}

fn no_decision_line(event: &Event, answer: &Answer, stdout: &str) -> Line {
    let summary = Outcome::of(event, answer).summary;
    let unread = if stdout.trim().is_empty() {
        ""
    } else {
        "; nobody reads this stdout"
    };
    styled!(Plain => format!("It decides nothing: {summary}{unread}."))
}

fn change_line(change: Change) -> Line {
    match change {
        Change::Caught => styled!(Added => "+ Newly caught: it passed before."),
        Change::Released => styled!(Removed => "- Released: it fired before."),
        Change::Changed => styled!(Warn => "~ Changed: it got another answer before."),
    }
}

/// Why the subject's rule is not asked about the row.
pub fn not_asked(view: &View, subject: usize, row: Row) -> Line {
    let rule = &view.request.subjects[subject].rule;
    let step = view.recording(row.at().recording).step(row.step);
    if !step.reached_hooks {
        return unmet("the call was invalid, so only PostToolBatch hears of it");
    }

    let is_about_calls = rule.events.iter().any(|kind| kind.has_calls());
    if is_about_calls && let Some(call) = step.event.call() {
        return call_not_asked(rule, call, row);
    }

    let kind = step.event.kind;
    if rule.events.contains(&kind) {
        return unmet("the rule is about other sources");
    }
    let events = event_names(rule);
    unmet(&format!("the rule is on {events}"))
}

fn call_not_asked(rule: &Rule, call: &Call, row: Row) -> Line {
    if !rule.tools.matches(&call.tool) {
        let tools = rule.tools.text().unwrap_or_default().replace('|', ", ");
        let reason = format!("the rule is about {tools}");
        return unmet(&reason);
    }
    if rule
        .script()
        .is_some_and(|handler| handler.filter.is_some())
    {
        return unmet("the hook's `if` does not hold");
    }

    // The call fits the rule, so what is missing is the event after it that the rule is on.
    let cause = if row.other.is_some() {
        "another rule has it"
    } else {
        call.status.name()
    };
    let events = event_names(rule);
    unmet(&format!("no {events} follows this call ({cause})"))
}

fn unmet(reason: &str) -> Line {
    styled!(Muted => reason)
}

fn event_names(rule: &Rule) -> String {
    let names: Vec<&str> = rule.events.iter().map(|kind| kind.name()).collect();
    names.join(", ")
}
