//! Adds up the recorded runs of hooks, for the headline on the status line.

use std::io;
use std::sync::Arc;

use crate::activity::{Activity, OwnRules};
use crate::report::{self, Line};
use crate::tui::App;
use crate::tui::state::SessionList;
use crate::tui::worker::{UiSender, Worker};

pub struct ActivityJob {
    worker: Worker,
    headline: Line,
    /// The revision of the sessions that it was last started with.
    last_revision: Option<u64>,
}

impl ActivityJob {
    pub fn new(ui: &UiSender) -> io::Result<Self> {
        Ok(Self {
            worker: Worker::new(ui)?,
            headline: Line::default(),
            last_revision: None,
        })
    }

    /// Empty if no run is recorded.
    pub fn headline(&self) -> &Line {
        &self.headline
    }

    pub fn start_if_stale(
        &mut self,
        sessions: &SessionList,
        own: &Arc<OwnRules>,
        then: fn(&mut App, Line),
    ) {
        if self.last_revision.replace(sessions.revision()) == Some(sessions.revision()) {
            return;
        }
        let recordings = sessions.recordings();
        let own = own.clone();
        let work = move || report::activity::headline(&Activity::of(&recordings, &own));
        self.worker.run(work, then);
    }

    pub fn show(&mut self, headline: Line) {
        self.headline = headline;
    }
}
