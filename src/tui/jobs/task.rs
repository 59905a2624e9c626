//! Work that the user asks for and waits for, which mostly ends in an overlay.

use std::io;

use anyhow::Result;

use crate::tui::App;
use crate::tui::worker::{UiSender, Worker};

pub struct TaskJob {
    worker: Worker,
    /// What the status line says that the user is waiting for.
    awaited: Option<&'static str>,
}

impl TaskJob {
    pub fn new(ui: &UiSender) -> io::Result<Self> {
        Ok(Self {
            worker: Worker::new(ui)?,
            awaited: None,
        })
    }

    pub fn awaited(&self) -> Option<&'static str> {
        self.awaited
    }

    /// `then` is called also if the user has stopped waiting.
    pub fn start<T: Send + 'static>(
        &mut self,
        label: &'static str,
        work: impl FnOnce() -> Result<T> + Send + 'static,
        then: impl FnOnce(&mut App, Result<T>) + Send + 'static,
    ) {
        self.awaited = Some(label);
        self.worker.run(work, then);
    }

    /// The work itself cannot be interrupted, and runs to its end.
    pub fn stop_waiting(&mut self) {
        self.awaited = None;
    }
}
