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

    /// Each buffer remembers the text that its colours were last asked for.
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

fn colour(rules: &mut RuleList, path: &Path, roles: &[Vec<Role>]) {
    for buffer in rules.buffers_mut() {
        if buffer.path() == path {
            buffer.set_roles(roles.to_vec());
        } else if buffer.roles().is_empty() {
            // This job may have replaced the other buffer's in the waiting slot, so it asks again.
            buffer.highlight_again();
        }
    }
}
