//! Work off the drawing thread.

use std::sync::mpsc::{self, Sender};

use super::App;
use crate::base::parallel;

/// Something for the drawing thread to do.
pub type Message = Box<dyn FnOnce(&mut App) + Send>;

/// The way to the drawing thread.
#[derive(Clone)]
pub struct Post(pub Sender<Message>);

impl Post {
    /// False once the TUI has ended.
    pub fn send(&self, message: impl FnOnce(&mut App) + Send + 'static) -> bool {
        self.0.send(Box::new(message)).is_ok()
    }
}

/// A thread with one waiting slot: a newer job replaces the one that was waiting.
pub struct Worker(Sender<Box<dyn FnOnce() + Send>>);

impl Worker {
    pub fn new() -> std::io::Result<Self> {
        let (jobs, waiting) = mpsc::channel::<Box<dyn FnOnce() + Send>>();
        parallel::thread().spawn(move || {
            while let Ok(job) = waiting.recv() {
                waiting.try_iter().last().unwrap_or(job)();
            }
        })?;
        Ok(Self(jobs))
    }

    /// Runs `work` there, and `then` with its result on the drawing thread.
    pub fn run<T: Send + 'static>(
        &self,
        post: &Post,
        work: impl FnOnce() -> T + Send + 'static,
        then: impl FnOnce(&mut App, T) + Send + 'static,
    ) {
        let post = post.clone();
        // The thread ends only with this sender.
        let _ = self.0.send(Box::new(move || {
            let result = work();
            post.send(|app| then(app, result));
        }));
    }
}
