//! How many of a folder's recorded edits are rebuilt, and how often a rebuilt text is wrong:
//!
//! ```sh
//! TRANSCRIPTS=~/.claude/projects cargo test --lib files::measure -- --ignored --nocapture
//! ```

use std::ops::ControlFlow;

use super::FileText;
use super::log::IncidentKind;
use super::rebuild::FileRebuilder;
use super::testimony::as_shown;
use crate::places::Places;
use crate::protocol::EventKind;
use crate::replay::{Enforcement, Loader, Recording};
use crate::transcript::Search;

#[derive(Debug, Default)]
struct RebuildScore {
    edits: usize,
    rebuilt_before: usize,
    rebuilt_after: usize,
    /// Whole texts that a call recorded, for which the earlier calls alone give a text too.
    held_out: usize,
    wrong: usize,
}

impl RebuildScore {
    fn add(&mut self, recording: &Recording) {
        let mut rebuilder = FileRebuilder::new(recording);
        let log = rebuilder.log;
        for (index, step) in recording.own_steps() {
            let mut calls = recording.facts(index).calls();
            if step.event.kind == EventKind::PostToolUse
                && let Some(facts) = calls.find(|facts| facts.call.tool_kind().writes_file())
                && let Some(file) = facts
                    .file
                    .as_ref()
                    .and_then(|file| log.index_of(&file.path))
            {
                let before = rebuilder.text_at(file, step.anchor);
                let after = rebuilder.text_at(file, index);
                self.edits += 1;
                self.rebuilt_before += usize::from(before != FileText::Unknown);
                self.rebuilt_after += usize::from(after != FileText::Unknown);
            }
        }

        for (file, logged) in log.files.iter().enumerate() {
            for (count, incident) in logged.incidents.iter().enumerate() {
                if let IncidentKind::Call(start) = incident.kind
                    && recording.is_own(start)
                    && let FileText::Text(truth) = rebuilder.testimony(start).found
                    && let FileText::Text(text) = rebuilder.text_after(file, count)
                {
                    self.held_out += 1;
                    if as_shown(&text) != as_shown(&truth) {
                        self.wrong += 1;
                        let place = recording.session.place(recording.step(start).origin);
                        println!("{place}: {}", logged.path);
                    }
                }
            }
        }
    }
}

#[test]
#[ignore = "it needs a folder of transcripts"]
fn rebuilt_texts_agree_with_later_records() {
    let folder = std::env::var_os("TRANSCRIPTS").expect("TRANSCRIPTS names a folder");
    let scratch = tempfile::tempdir().unwrap();
    let places = Places::scratch(scratch.path(), "shop");
    let sessions = Search::Paths(vec![folder.into()]).sources(&places).unwrap();

    let mut score = RebuildScore::default();
    let mut loader = Loader::new(&places, &[].into(), Box::new(|_| Enforcement::All));
    loader.each(
        &sessions,
        |_| (),
        |loaded, ()| {
            score.add(&loaded.recording);
            ControlFlow::Continue(())
        },
    );
    println!("{score:?}");
    assert!(score.wrong * 20 <= score.held_out);
}
