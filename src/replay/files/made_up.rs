//! The files of a rule's test: those that it lists, and those that its calls write.

use std::collections::BTreeMap;
use std::fs;

use serde_json::Value;

use super::FileText;
use super::log::{FileLog, IncidentKind, Moment};
use super::patch::RecordedPatch;
use super::replace::{TextReplacement, replaced};
use crate::base::path;
use crate::protocol::EventKind;
use crate::replay::Recording;

struct TestFiles {
    texts: BTreeMap<String, String>,
    /// Each text that a file has had, in order.
    versions: Vec<(String, Moment, String)>,
}

impl FileLog {
    /// `listed` has texts by their path from the project root.
    pub fn of_test(recording: &Recording, listed: &[(String, String)]) -> Self {
        let mut files = TestFiles {
            texts: BTreeMap::new(),
            versions: Vec::new(),
        };
        for (name, text) in listed {
            let file = path::resolve(&recording.session.root, name);
            files.set(&file, Moment::at(0), text.clone());
        }
        for (index, step) in recording.steps() {
            let call = step
                .event
                .call()
                .filter(|call| call.tool_kind().writes_file());
            let facts = call.map(|call| recording.session_facts.call(call));
            if let Some(facts) = facts
                && let Some(file) = &facts.file
            {
                files.follow(
                    &file.path,
                    facts.input(),
                    step.event.kind,
                    Moment::at(index),
                );
            }
        }

        let paths = files.texts.into_keys().map(|path| (path, None));
        let mut log = Self::with_paths(paths.collect());
        for (path, moment, text) in files.versions {
            log.add(
                &path,
                moment,
                IncidentKind::Becomes(FileText::Text(text.into())),
            );
        }
        log.with_agenda()
    }
}

impl TestFiles {
    fn set(&mut self, file: &str, moment: Moment, text: String) {
        self.texts.insert(file.into(), text.clone());
        self.versions.push((file.into(), moment, text));
    }

    fn follow(&mut self, file: &str, input: &Value, kind: EventKind, moment: Moment) {
        let replacements = TextReplacement::all_in(input).unwrap_or_default();
        let text = match (kind, self.texts.get(file)) {
            (EventKind::PreToolUse, None) => before_edit(file, &replacements),
            (EventKind::PostToolUse, known) => after_call(file, known, input, &replacements),
            _ => None,
        };
        if let Some(text) = text {
            self.set(file, moment, text);
        }
    }
}

/// A test happens in today's project. An edit of a file that is not there finds just its old text.
fn before_edit(file: &str, replacements: &[TextReplacement]) -> Option<String> {
    let old: Vec<&str> = replacements.iter().map(|one| &*one.old_string).collect();
    let is_edit = old.first().is_some_and(|first| !first.is_empty());
    (is_edit && fs::metadata(file).is_err()).then(|| old.join("\n"))
}

/// `None` leaves the file as it is.
fn after_call(
    file: &str,
    known: Option<&String>,
    input: &Value,
    replacements: &[TextReplacement],
) -> Option<String> {
    if let Some(content) = input["content"].as_str() {
        return Some(content.into());
    }
    let Some(text) = known else {
        let new = input["new_string"].as_str();
        let is_there = fs::metadata(file).is_ok();
        return new.or((!is_there).then_some("")).map(String::from);
    };

    // A test may list the file as the edit leaves it.
    let is_done = replacements
        .iter()
        .all(|one| one.new_string.contains(&one.old_string) && text.contains(&one.new_string));
    if is_done {
        return None;
    }
    replaced(text, replacements, &RecordedPatch::default())
}
