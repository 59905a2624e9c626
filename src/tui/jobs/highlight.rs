//! Colours the syntax of the file in the editor.

use std::io;
use std::path::Path;

use crate::report::Role;
use crate::tui::buffer::Buffer;
use crate::tui::highlight;
use crate::tui::state::RuleList;
use crate::tui::worker::{UiSender, Worker};

pub struct HighlightJob {
    worker: Worker,
}

impl HighlightJob {
    pub fn new(ui: &UiSender) -> io::Result<Self> {
        Ok(Self {
            worker: Worker::new(ui)?,
        })
    }

    /// Starts to colour the buffer's text, unless that has been asked for already.
    pub fn start_if_stale(&self, buffer: &mut Buffer) {
        let Some(text) = buffer.take_text_to_highlight() else {
            return;
        };

        let path = buffer.path().to_owned();
        self.worker.run(
            move || (highlight::roles(&path, &text), path),
            |app, (roles, path)| colour(app.rules_mut(), &path, &roles),
        );
    }
}

/// Gives the buffer at `path` its colours: for each line, the role of each character.
fn colour(rules: &mut RuleList, path: &Path, roles: &[Vec<Role>]) {
    for buffer in rules.buffers_mut() {
        if buffer.path() == path {
            buffer.set_roles(roles.to_vec());
        } else if buffer.roles().is_empty() {
            // A worker keeps only its newest waiting job, so the one for this buffer may have been
            // dropped.
            buffer.highlight_again();
        }
    }
}
