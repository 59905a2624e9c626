//! What was recorded at a step, against what a rule's answer would have made of it, as a diff.
//!
//! ```text
//!   $ git push --force
//! - ran: Everything up-to-date
//! + (what happens in its place)
//! + Claude is told: A force push can erase a teammate's work.
//! ```

use std::sync::Arc;

use serde_json::Value;

use super::files;
use super::quote::{MAX_LINES, RecordLength, left_out, quote};
use crate::base::{json, words};
use crate::protocol::{Answer, Body, Call, CallStatus, EventKind, Outcome, ToolKind, Verdict};
use crate::replay::Recording;
use crate::replay::files::FileFindings;
use crate::report::{Line, Role, changes, replay, story};
use crate::styled;

/// The characters of a call's result that are shown beside an answer.
const BRIEF_RESULT: usize = 36;
/// The fields of an input that `file_diff` shows.
const DIFF_FIELDS: [&str; 4] = ["old_string", "new_string", "content", "edits"];

/// How an outcome is written out.
#[derive(Clone, Copy)]
pub struct OutcomeLook {
    pub length: RecordLength,
    /// Gives the lines of a shell command their roles.
    pub highlight: fn(&str) -> Vec<Line>,
}

/// What the rules that fire on a step answer together.
#[derive(Clone, Copy)]
pub struct StepAnswer<'a> {
    pub answer: &'a Answer,
    /// How many stops they would block in a row.
    pub blocks_in_a_row: usize,
    /// Those of each script among them.
    pub findings: &'a [&'a FileFindings],
}

/// The step as it was recorded. With an answer, the lines also say what would have happened
/// instead.
pub fn outcome(
    recording: &Recording,
    index: u32,
    answer: Option<StepAnswer>,
    look: OutcomeLook,
) -> Vec<Line> {
    let event = &recording.step(index).event;
    let call = event.calls().last();
    let effect = answer.map(
        |StepAnswer {
             answer,
             blocks_in_a_row,
             ..
         }| AnswerEffect {
            answer,
            outcome: Outcome::of(event, answer),
            blocks_in_a_row,
        },
    );
    let is_undone = effect.as_ref().is_some_and(AnswerEffect::undoes_record);
    let length = look.length;

    let mut lines = match call {
        Some(call) => call_subject(recording, call, look),
        None => spoken_subject(&event.body, length),
    };
    let mut ending = match call {
        Some(call) => call_ending(call, length),
        None => other_ending(recording, index),
    };
    // A long result would push the hooks out of sight, so they come right after the first line.
    let end_of_first = ending.find('\n').unwrap_or(ending.len());
    let effects = story::recorded_effects(recording, recording.step(index).anchor);
    let effects: String = effects.iter().map(|effect| format!("\n{effect}")).collect();
    ending.insert_str(end_of_first, &effects);
    if is_undone {
        lines.extend(quote(Role::Removed, "- ", &ending, MAX_LINES));
    } else {
        lines.extend(quote(Role::Muted, "  ", &ending, MAX_LINES));
    }

    if let Some(effect) = &effect {
        // A script that only changes files has nothing to say beside its diff.
        if *effect.answer != Answer::default() {
            lines.extend(effect.lines(call));
        }
    }
    for findings in answer.iter().flat_map(|answer| answer.findings) {
        lines.extend(files::findings(findings));
    }
    if let Some(call) = call {
        let heading = if is_undone {
            "  This change would not happen:"
        } else {
            "  The change to the file:"
        };
        lines.extend(file_change_under(heading, call));
    }

    // Replay cannot know what the model would have done next.
    if is_undone {
        lines.push(styled!(Muted => "  Later events are shown as they were recorded."));
    }
    lines
}

/// A rule's answer to the event, and what Claude Code would do on it.
struct AnswerEffect<'a> {
    answer: &'a Answer,
    outcome: Outcome,
    blocks_in_a_row: usize,
}

impl AnswerEffect<'_> {
    /// Whether what was recorded would not have happened: it is held up, or gets another input.
    fn undoes_record(&self) -> bool {
        !self.outcome.proceeds || self.answer.input.is_some()
    }

    /// The added side of the diff. `call` is the one that the answer is about, if any.
    fn lines(&self, call: Option<&Arc<Call>>) -> Vec<Line> {
        let mut lines = vec![styled!(Added => "+ ", Added => &self.outcome.summary)];

        if let Some(call) = call
            && let Some(new_input) = &self.answer.input
        {
            let before = json::pretty(&call.input()) + "\n";
            let after = json::pretty(new_input) + "\n";
            lines.extend(changes::diff(&before, &after, 3));
        }

        lines.extend(messages("Claude is told: ", &self.outcome.model));
        lines.extend(messages("The user sees: ", &self.outcome.user));
        if let Some(sequel) = replay::blocks_in_a_row(self.blocks_in_a_row) {
            lines.push(styled!(Added => "+ ", Warn => sequel));
        }
        lines
    }
}

/// The texts as added lines, after the words that say who gets them.
fn messages(recipient: &str, texts: &[String]) -> Vec<Line> {
    let mut lines = quote(Role::Added, "+   ", &texts.join("\n"), MAX_LINES);
    if let Some(first) = lines.first_mut() {
        // The first line has the recipient in place of the indented sign.
        let lead = styled!(Added => "+ ", Strong => recipient);
        first.0.splice(..1, lead.0);
    }
    lines
}

/// The call's command, or else its tool and what it is about.
fn call_subject(recording: &Recording, call: &Arc<Call>, look: OutcomeLook) -> Vec<Line> {
    let facts = recording.session_facts.call(call);
    let Some(command) = &facts.command else {
        let summary = words::brief(&facts.summary(), 200);
        let mut lines = vec![styled!(Strong => format!("  {} {summary}", call.tool))];
        if look.length == RecordLength::Full {
            lines.extend(other_fields(&call.input(), &summary));
        }
        return lines;
    };

    let most = look.length.most_lines();
    let shown: Vec<&str> = command.lines().take(most).collect();
    let mut lines = Vec::new();
    for line in (look.highlight)(&shown.join("\n")) {
        let lead = if lines.is_empty() { "  $ " } else { "    " };
        lines.push(styled!(Label => lead).then(line));
    }
    lines.extend(left_out(
        Role::Plain,
        "  ",
        command.lines().count() - shown.len(),
    ));
    lines
}

/// The fields of an input that neither its summary nor its diff shows.
fn other_fields(input: &Value, summary: &str) -> Vec<Line> {
    let is_diffed = !file_diff(input).is_empty();
    let mut lines = Vec::new();
    for (name, value) in input.as_object().into_iter().flatten() {
        let text = match value {
            Value::Array(_) | Value::Object(_) => json::pretty(value),
            _ => json::plain(value).into(),
        };
        let is_shown = name == "file_path"
            || text == summary
            || (is_diffed && DIFF_FIELDS.contains(&name.as_str()));
        if !is_shown && *value != false {
            lines.extend(quote(
                Role::Plain,
                "    ",
                &format!("{name}: {text}"),
                MAX_LINES,
            ));
        }
    }
    lines
}

/// The prompt, or the reply with which the agent stopped. Other events have no such text.
fn spoken_subject(body: &Body, length: RecordLength) -> Vec<Line> {
    let (role, text, brief_lines) = match body {
        Body::Prompt(prompt) => (Role::Prompt, prompt, 2),
        Body::Stop { reply, .. } => (Role::Plain, reply, 1),
        Body::Call(_) | Body::Batch(_) | Body::Source(_) => return Vec::new(),
    };
    let most = match length {
        RecordLength::Brief => brief_lines,
        RecordLength::Full => MAX_LINES,
    };
    quote(role, "  ", text, most)
}

/// How the call ended, followed by its result.
fn call_ending(call: &Call, length: RecordLength) -> String {
    let ending = match call.status {
        CallStatus::Ok => "ran",
        CallStatus::Failed => "ran and failed",
        CallStatus::Denied => "was denied",
        CallStatus::Invalid => "was rejected as invalid, before any hook",
        CallStatus::Pending => return "has no recorded result".into(),
    };

    // The diff of the file says more than the result of an edit that worked.
    let changes_file = matches!(call.tool_kind(), ToolKind::EditFile | ToolKind::WriteFile);
    if changes_file && call.status == CallStatus::Ok {
        return ending.into();
    }

    // A batch carries each result as the model saw it.
    let result = call.response_text(EventKind::PostToolBatch);
    with_result(ending, &result, length)
}

fn with_result(ending: &str, result: &str, length: RecordLength) -> String {
    match length {
        RecordLength::Brief => {
            let text = format!("{ending}: {}", words::brief(result, BRIEF_RESULT));
            text.trim_end_matches(": ").into()
        }
        RecordLength::Full => {
            let mut text = ending.to_owned();
            for line in result.lines() {
                text.push_str("\n  ");
                text.push_str(line);
            }
            text
        }
    }
}

/// What came of an event that has no call.
fn other_ending(recording: &Recording, index: u32) -> String {
    let event = &recording.step(index).event;
    let story = &recording.session.story;
    let mut runs = story.hook_runs[story.runs_on(index)].iter();
    let was_blocked = runs.any(|run| run.verdict() == Some(Verdict::Block));
    match event.body {
        Body::Prompt(_) if was_blocked => "not sent to the model".into(),
        Body::Stop { .. } if was_blocked => "the agent had to keep working".into(),
        Body::Prompt(_) => "sent to the model".into(),
        Body::Stop { .. } => "the agent stopped".into(),
        Body::Call(_) | Body::Batch(_) | Body::Source(_) => {
            format!("{} ({})", event.kind, recording.summary(index))
        }
    }
}

/// The heading and the call's change to a file, or nothing if it makes none.
fn file_change_under(heading: &str, call: &Call) -> Vec<Line> {
    let diff = file_diff(&call.input());
    if diff.is_empty() {
        return Vec::new();
    }

    let mut lines = vec![styled!(Muted => heading)];
    let more = diff.len().saturating_sub(MAX_LINES);
    for line in diff.into_iter().take(MAX_LINES) {
        lines.push(styled!(Plain => "  ").then(line));
    }
    lines.extend(left_out(Role::Plain, "  ", more));
    lines
}

/// The diff that a tool's input describes: a list of edits, one edit, or a file's new content.
fn file_diff(input: &Value) -> Vec<Line> {
    match input["edits"].as_array() {
        Some(edits) => edits.iter().flat_map(edit_diff).collect(),
        None => edit_diff(input),
    }
}

fn edit_diff(edit: &Value) -> Vec<Line> {
    let new_text = whole_lines(&edit["new_string"]).or_else(|| whole_lines(&edit["content"]));
    let Some(after) = new_text else {
        return Vec::new();
    };
    let before = whole_lines(&edit["old_string"]).unwrap_or_default();
    changes::diff(&before, &after, 2)
}

/// A string with exactly one final newline, so that its last line compares like any other.
fn whole_lines(value: &Value) -> Option<String> {
    let text = value.as_str()?;
    Some(format!("{}\n", text.trim_end_matches('\n')))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[track_caller]
    fn check(input: Value, expected: &[&str]) {
        let lines = file_diff(&input);
        assert_eq!(lines.iter().map(Line::plain).collect::<Vec<_>>(), expected);
    }

    #[test]
    fn each_form_of_edit_becomes_a_diff() {
        let edit = json!({ "old_string": "a", "new_string": "a\nb" });
        check(json!({ "command": "ls" }), &[]);
        check(json!({ "content": "a\n\n" }), &["+ a"]);
        check(
            json!({ "edits": [edit, edit] }),
            &["  a", "+ b", "  a", "+ b"],
        );
        check(edit, &["  a", "+ b"]);
    }

    #[test]
    fn a_result_follows_the_ending() {
        for (result, length, expected) in [
            ("", RecordLength::Brief, "ran"),
            ("", RecordLength::Full, "ran"),
            ("a\nb", RecordLength::Brief, "ran: a b"),
            ("a\nb", RecordLength::Full, "ran\n  a\n  b"),
        ] {
            assert_eq!(with_result("ran", result, length), expected);
        }
    }
}
