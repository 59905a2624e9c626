//! Puts the selected row into words for the detail pane.

use std::io;
use std::sync::Arc;

use crate::tui::App;
use crate::tui::detail::{self, Detail, SidePanel};
use crate::tui::view::{Row, RowRef, View};
use crate::tui::worker::{UiSender, Worker};

#[derive(Clone)]
pub struct DetailInputs {
    pub view: Arc<View>,
    pub row: Option<Row>,
    pub side_panel: SidePanel,
    pub is_private: bool,
}

impl DetailInputs {
    pub fn row_id(&self) -> Option<RowRef> {
        self.row.map(|row| row.id())
    }

    fn describe(self) -> Detail {
        let Some(row) = self.row else {
            return Detail::default();
        };
        let mut detail = detail::of(&self.view, row, self.side_panel);
        if self.is_private {
            detail.mask_secrets(&self.view, row);
        }
        detail
    }
}

/// A view never changes once it is made, so its address stands for all of it.
impl PartialEq for DetailInputs {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.view, &other.view)
            && self.row_id() == other.row_id()
            && self.side_panel == other.side_panel
            && self.is_private == other.is_private
    }
}

pub struct DetailJob {
    worker: Worker,
    detail: Detail,
    last_inputs: Option<DetailInputs>,
}

impl DetailJob {
    pub fn new(ui: &UiSender) -> io::Result<Self> {
        Ok(Self {
            worker: Worker::new(ui)?,
            detail: Detail::default(),
            last_inputs: None,
        })
    }

    /// The newest detail there is, which can still be that of the row selected before.
    pub fn detail(&self) -> &Detail {
        &self.detail
    }

    /// The row whose detail was last asked for.
    pub fn row_id(&self) -> Option<RowRef> {
        self.last_inputs.as_ref()?.row_id()
    }

    /// Starts to describe the row, unless the inputs are the same as last time. `then` gets the
    /// result on the drawing thread.
    pub fn start_if_stale(&mut self, inputs: DetailInputs, then: fn(&mut App, Detail)) {
        if self.last_inputs.as_ref() != Some(&inputs) {
            self.last_inputs = Some(inputs.clone());
            self.worker.run(move || inputs.describe(), then);
        }
    }

    pub fn show(&mut self, detail: Detail) {
        self.detail = detail;
    }
}
