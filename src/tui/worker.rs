//! Work off the drawing thread, and the way back to it.

use std::io;
use std::sync::mpsc::{self, Receiver, Sender};

use super::App;
use crate::base::parallel;

/// Something for the drawing thread to do.
pub type UiMessage = Box<dyn FnOnce(&mut App) + Send>;

/// How other threads reach the drawing thread, which alone may touch the `App`.
#[derive(Clone)]
pub struct UiSender(Sender<UiMessage>);

impl UiSender {
    pub fn channel() -> (Self, Receiver<UiMessage>) {
        let (sender, messages) = mpsc::channel();
        (Self(sender), messages)
    }

    /// False once the TUI has ended.
    pub fn send(&self, message: impl FnOnce(&mut App) + Send + 'static) -> bool {
        self.0.send(Box::new(message)).is_ok()
    }
}

type WorkerJob = Box<dyn FnOnce() + Send>;

/// A thread with one waiting slot: a newer job replaces the one that was waiting.
pub struct Worker {
    jobs: Sender<WorkerJob>,
    ui: UiSender,
}

impl Worker {
    pub fn new(ui: &UiSender) -> io::Result<Self> {
        let (jobs, waiting) = mpsc::channel::<WorkerJob>();
        parallel::thread().spawn(move || {
            while let Ok(first) = waiting.recv() {
                let newest = waiting.try_iter().last().unwrap_or(first);
                newest();
            }
        })?;
        Ok(Self {
            jobs,
            ui: ui.clone(),
        })
    }

    /// Runs `work` on the worker's thread, and `then` with its result on the drawing thread.
    pub fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> T + Send + 'static,
        then: impl FnOnce(&mut App, T) + Send + 'static,
    ) {
        let ui = self.ui.clone();
        // Sending cannot fail, since the thread ends only once `self.jobs` is dropped.
        let _ = self.jobs.send(Box::new(move || {
            let result = work();
            ui.send(|app| then(app, result));
        }));
    }
}
