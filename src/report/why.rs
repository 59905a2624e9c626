//! One step in detail: why a rule did or did not fire, and what would have come of it.

use std::ops::Range;

use serde_json::Value;

use super::{Line, Role, changes, pad, replay};
use crate::base::{files, json, words};
use crate::protocol::ToolKind;
use crate::protocol::{Answer, Body, Call, CallStatus, EventKind, Outcome};
use crate::replay::{Explanation, Recording};
use crate::rule::{Evidence, Truth};
use crate::script::ScriptRun;
use crate::styled;

/// Characters of a subject that are shown before its match, and in all.
const LEAD: usize = 24;
const EXCERPT: usize = 160;
const BRIEF_RESULT: usize = 36;
const MAX_LINES: usize = 400;

/// Each condition with its result, and what it looked at. `text` is the rule's.
pub fn conditions(explanation: &Explanation, text: &str) -> Vec<Line> {
    explanation
        .evidence
        .iter()
        .flat_map(|finding| condition(finding, text))
        .collect()
}

/// A key in the column of the conditions' keys, for a line that stands nowhere in the file.
pub fn label(key: &str) -> String {
    format!("   {key:<8} ")
}

fn condition(finding: &Evidence, text: &str) -> Vec<Line> {
    // The sign says whether the line lets the rule go on towards firing.
    let sign = match (finding.truth, finding.excuses) {
        (Truth::Unknown(_), _) => styled!(Warn => "? "),
        (Truth::Yes, false) | (Truth::No, true) => styled!(Good => "✓ "),
        _ => styled!(Bad => "✗ "),
    };
    if finding.span.is_empty() {
        return vec![
            sign.then(styled!(Strong => label(finding.key.name()), Plain => &finding.subject)),
        ];
    }
    let written = text.get(finding.span.clone()).unwrap_or_default();
    let value = words::brief(written.split_once('=').map_or("", |(_, value)| value), 120);
    let (key, value) = if finding.excuses {
        ("unless", format!("{} {value}", finding.key.name()))
    } else {
        (finding.key.name(), value)
    };
    let line = format!("{:>2} ", files::position(text, finding.span.start).0);
    let head = sign.then(styled!(Muted => line, Strong => format!("{key:<8} "), Quoted => value));
    let evidence = match &finding.matched {
        Some(matched) => excerpt(&finding.subject, matched),
        None if finding.subject.is_empty() => return vec![head],
        None if finding.is_remark() || finding.truth != Truth::No => {
            styled!(Muted => words::brief(&finding.subject, EXCERPT))
        }
        None if finding.excuses => styled!(Muted => words::brief(&finding.subject, EXCERPT)),
        None => styled!(Muted => format!("no match: {}", words::brief(&finding.subject, EXCERPT))),
    };
    let lead = match (finding.excuses, finding.truth) {
        (true, Truth::Yes) => "excused: ",
        (true, Truth::No) => "no excuse: ",
        _ => "",
    };
    vec![
        head,
        styled!(Plain => "  ", Plain => label(""), Muted => lead).then(evidence),
    ]
}

fn excerpt(subject: &str, matched: &Range<usize>) -> Line {
    let line_start = subject[..matched.start].rfind('\n').map_or(0, |at| at + 1);
    let from = line_start.max(subject.floor_char_boundary(matched.start.saturating_sub(LEAD)));
    let end = matched
        .end
        .min(subject.floor_char_boundary(matched.start + EXCERPT));
    let rest = subject[end..].lines().next().unwrap_or_default();
    styled!(
        Muted => if from > 0 { "…" } else { "" },
        Plain => &subject[from..matched.start],
        Match => &subject[matched.start..end],
        Plain => super::cut(rest, 2 * LEAD),
    )
}

fn quoted(role: Role, sign: &str, text: &str, most: usize) -> Vec<Line> {
    let mut lines: Vec<Line> = text
        .lines()
        .take(most)
        .map(|line| styled!(role => sign, role => super::cut(line, 2000)))
        .collect();
    let more = text.lines().count().saturating_sub(most);
    lines.extend(
        (more > 0).then(
            || styled!(role => sign, Muted => format!("… {}", words::count(more, "more line"))),
        ),
    );
    lines
}

/// What was recorded, against what the answer would have made of it.
pub fn outcome(recording: &Recording, index: u32, answer: Option<(&Answer, usize)>) -> Vec<Line> {
    let event = &recording.step(index).event;
    let outcome = answer.map(|(answer, _)| Outcome::of(event, answer));
    let is_undone = outcome.as_ref().is_some_and(|outcome| !outcome.proceeds)
        || answer.is_some_and(|(answer, _)| answer.input.is_some());
    let (role, sign) = if is_undone {
        (Role::Removed, "- ")
    } else {
        (Role::Muted, "  ")
    };
    let call = event.calls().last();
    let (mut lines, recorded) = match (&event.body, call) {
        (_, Some(call)) => {
            let facts = recording.session_facts.call(call);
            let subject = match &facts.command {
                Some(command) => quoted(
                    Role::Strong,
                    "  ",
                    &format!("$ {command}"),
                    if answer.is_some() { 2 } else { 12 },
                ),
                None => vec![
                    styled!(Strong => format!("  {} {}", call.tool, words::brief(&facts.summary(), 200))),
                ],
            };
            (subject, recorded_call(call, answer.is_some()))
        }
        (Body::Prompt(text), _) => (
            quoted(
                Role::Prompt,
                "  ",
                text,
                if answer.is_some() { 2 } else { MAX_LINES },
            ),
            "sent to the model".into(),
        ),
        (Body::Stop { reply, .. }, _) => (
            quoted(
                Role::Plain,
                "  ",
                reply,
                if answer.is_some() { 1 } else { MAX_LINES },
            ),
            "the agent stopped".into(),
        ),
        _ => (
            Vec::new(),
            format!("{} ({})", event.kind, recording.summary(index)),
        ),
    };
    lines.extend(quoted(role, sign, &recorded, MAX_LINES));
    if let Some(((answer, blocks), outcome)) = answer.zip(outcome) {
        lines.push(styled!(Added => "+ ", Added => &outcome.summary));
        if let Some((call, input)) = call.zip(answer.input.as_ref()) {
            lines.extend(changes::diff(
                &(json::pretty(&call.input()) + "\n"),
                &(json::pretty(input) + "\n"),
                3,
            ));
        }
        for (who, texts) in [
            ("Claude is told: ", &outcome.model),
            ("The user sees: ", &outcome.user),
        ] {
            let mut told = quoted(Role::Added, "+   ", &texts.join("\n"), MAX_LINES);
            if let Some(first) = told.first_mut() {
                first.0.splice(
                    ..1,
                    [(Role::Added, "+ ".into()), (Role::Strong, who.into())],
                );
            }
            lines.extend(told);
        }
        lines.extend(
            replay::blocks_in_a_row(blocks).map(|text| styled!(Added => "+ ", Warn => text)),
        );
    }
    if let Some(change) = call
        .map(|call| file_change(&call.input()))
        .filter(|change| !change.is_empty())
    {
        lines.push(
            styled!(Muted => if is_undone { "  This change would not happen:" } else { "  The change to the file:" }),
        );
        lines.extend(
            change
                .into_iter()
                .take(MAX_LINES)
                .map(|line| styled!(Plain => "  ").then(line)),
        );
    }
    lines.extend(
        is_undone.then(|| styled!(Muted => "  Later events are shown as they were recorded.")),
    );
    lines
}

fn recorded_call(call: &Call, is_brief: bool) -> String {
    let ending = match call.status {
        CallStatus::Ok => "ran",
        CallStatus::Failed => "ran and failed",
        CallStatus::Denied => "was denied",
        CallStatus::Invalid => "was rejected as invalid, before any hook",
        CallStatus::Pending => return "has no recorded result".into(),
    };
    let shows_file = call.status == CallStatus::Ok
        && matches!(call.tool_kind(), ToolKind::EditFile | ToolKind::WriteFile);
    let result = if shows_file {
        String::new()
    } else {
        call.response_text(EventKind::PostToolBatch)
    };
    if is_brief {
        return [ending, &words::brief(&result, BRIEF_RESULT)]
            .join(": ")
            .trim_end_matches(": ")
            .into();
    }
    [ending.to_owned()]
        .into_iter()
        .chain(
            result
                .lines()
                .take(MAX_LINES)
                .map(|line| format!("\n  {line}")),
        )
        .collect()
}

/// The diff of an Edit, a MultiEdit or a Write.
fn file_change(input: &Value) -> Vec<Line> {
    let edits = input["edits"]
        .as_array()
        .map_or(std::slice::from_ref(input), Vec::as_slice);
    let text = |value: &Value| {
        value
            .as_str()
            .map(|text| format!("{}\n", text.trim_end_matches('\n')))
    };
    let change = |edit: &Value| {
        Some(changes::diff(
            &text(&edit["old_string"]).unwrap_or_default(),
            &text(&edit["new_string"]).or(text(&edit["content"]))?,
            2,
        ))
    };
    edits.iter().filter_map(change).flatten().collect()
}

/// What a script printed, and how it ended.
pub fn run(run: &ScriptRun) -> Vec<Line> {
    let ending = run
        .output
        .exit
        .map_or("stopped".into(), |code| format!("exit {code}"));
    let mut lines = vec![
        styled!(Strong => pad("script", 12), Plain => ending, Muted => format!(" after {:.1} ms", run.time.as_secs_f64() * 1000.0)),
    ];
    for (name, text) in [
        ("stdout", &run.output.stdout),
        ("stderr", &run.output.stderr),
    ] {
        let label = |row: usize| pad(if row == 0 { name } else { "" }, 12);
        lines.extend(
            text.is_empty()
                .then(|| styled!(Strong => label(0), Muted => "empty")),
        );
        lines.extend(
            text.lines()
                .take(MAX_LINES)
                .enumerate()
                .map(|(row, line)| styled!(Strong => label(row), Plain => super::cut(line, 2000))),
        );
    }
    lines
}
