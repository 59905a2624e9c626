//! Gives a test the least of a file on which a script may do what it did: one line.

use super::ShortForm;
use super::form::TestCall;
use crate::base::secrets::MaskStyle;
use crate::replay::Recording;
use crate::replay::files::FileFindings;

/// How many lines are tried, each of which takes a run of the script.
const MAX_LINES: usize = 6;

/// The form with the event's file: empty, and then with each line that the run may have been about.
pub fn with_one_line(
    form: &ShortForm,
    recording: &Recording,
    index: u32,
    findings: Option<&FileFindings>,
) -> Vec<ShortForm> {
    let calls = recording.facts(index).calls();
    let Some(call) = calls
        .filter(|call| call.call.tool_kind().writes_file())
        .last()
    else {
        return Vec::new();
    };
    let project = &recording.session_facts.project;
    let Some(name) = call
        .file
        .as_ref()
        .and_then(|file| project.inside(&file.path))
    else {
        return Vec::new();
    };

    let added = call.whole().added_lines().unwrap_or_default();
    let mut lines = findings.map(lines_in_question).unwrap_or_default();
    lines.extend(added.lines().filter(|line| !line.trim().is_empty()));
    lines.dedup();
    lines.truncate(MAX_LINES);

    let scrubber = super::scrubber(recording, index, &[], MaskStyle::Blank);
    let mut texts = vec![String::new()];
    texts.extend(lines.iter().map(|line| format!("{}\n", line.trim_start())));
    let forms = texts.into_iter().map(|mut text| {
        scrubber.scrub_text(&mut text);
        let mut form = form.clone();
        if let Some(call) = form.call_mut() {
            keep_only(&text, call);
        }
        form.files.insert(name.into(), text);
        form
    });
    forms.collect()
}

/// The input and the result of a call can each hold the whole of a short file.
fn keep_only(text: &str, call: &mut TestCall) {
    call.output = None;
    for (name, value) in call.input.iter_mut().flatten() {
        if name == "content" || name == "new_string" {
            *value = text.into();
        }
    }
}

fn lines_in_question(findings: &FileFindings) -> Vec<&str> {
    let mut lines = Vec::new();
    for complaint in &findings.complaints {
        let own = complaint
            .source
            .iter()
            .find(|(number, _)| *number == complaint.line);
        lines.extend(own.map(|(_, text)| text.as_str()));
    }
    let changed = findings
        .diff
        .lines()
        .filter(|line| !line.starts_with("--- "));
    lines.extend(changed.filter_map(|line| line.strip_prefix('-')));
    lines
}
