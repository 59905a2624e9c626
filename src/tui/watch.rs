//! Reads sessions behind the screen, and notices when they or the drafts change.
//!
//! A `Search` says which sessions are wanted, such as this project's. A *load* is the work of one
//! thread that reads them and keeps them up to date, until the next load takes its place. A *scan*
//! is one round of that thread through the files.

use std::cell::LazyCell;
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};
use std::{io, thread};

use notify::{RecommendedWatcher, RecursiveMode, Watcher};

use super::App;
use super::state::LoadId;
use super::view::TimelineSession;
use super::worker::UiSender;
use crate::base::parallel;
use crate::replay::Loader;
use crate::transcript::ReadingDepth;
use crate::transcript::Search;
use crate::workspace::Workspace;

/// Changes come in bursts, and are looked at once the burst is over.
const SETTLE: Duration = Duration::from_millis(120);
/// Sessions are also looked at this often, since a folder that is not there yet cannot be watched.
const RESCAN: Duration = Duration::from_secs(5);
/// With no sign of a change, the pause is at least this many times as long as the last scan.
const IDLE_FACTOR: u32 = 20;
/// How many folders above a missing one are tried in its place.
const MAX_MISSING_LEVELS: usize = 2;

/// Gives each reading of a session a number of its own.
static NEXT_SERIAL: AtomicU64 = AtomicU64::new(0);

/// Starts a load: reads the sessions, and then each one again as it grows.
pub fn follow_sessions(
    load_id: LoadId,
    search: Search,
    workspace: Workspace,
    ui: UiSender,
) -> io::Result<()> {
    let follower = SessionFollower {
        load_id,
        search,
        workspace,
        ui,
    };
    parallel::thread().spawn(move || follower.run())?;
    Ok(())
}

struct SessionFollower {
    load_id: LoadId,
    search: Search,
    workspace: Workspace,
    ui: UiSender,
}

impl SessionFollower {
    fn run(&self) {
        let (changed, changes) = mpsc::channel();
        let mut loader = self.workspace.loader().to_depth(ReadingDepth::Story);
        // The roots and their watcher take time, which the first sessions should not wait for.
        let roots = LazyCell::new(|| self.search.roots(self.workspace.places()));
        let mut watcher = None;
        loop {
            let began = Instant::now();
            let error = self.scan(&mut loader).err();
            if !self.is_still_wanted(roots.clone(), error) {
                return;
            }
            let took = began.elapsed();

            if watcher.is_none() {
                watcher = watch_trees(&roots, changed.clone());
            }
            // A change and the timeout call for the same: another scan.
            let _ = changes.recv_timeout(RESCAN.max(IDLE_FACTOR * took));
            // A huge session is not read again more than half of the time.
            wait_out_burst(&changes, SETTLE.max(took));
        }
    }

    /// Sends each session that is new or has changed.
    fn scan(&self, loader: &mut Loader) -> anyhow::Result<()> {
        let sources = self.search.sources(self.workspace.places())?;
        let total = sources.len();
        let load_id = self.load_id;
        loader.each(
            &sources,
            |_| (),
            |read, ()| {
                let serial = NEXT_SERIAL.fetch_add(1, Ordering::Relaxed);
                let session = TimelineSession::new(read.recording, serial);
                if self
                    .ui
                    .send(move |app| app.add_session(load_id, read.number, session, total))
                {
                    ControlFlow::Continue(())
                } else {
                    ControlFlow::Break(())
                }
            },
        );
        Ok(())
    }

    /// Reports the end of a scan, and waits to hear whether this is still the current load.
    fn is_still_wanted(&self, roots: Vec<PathBuf>, error: Option<anyhow::Error>) -> bool {
        let (reply, answer) = mpsc::channel();
        let load_id = self.load_id;
        self.ui.send(move |app| {
            let _ = reply.send(app.finish_scan(load_id, roots, error));
        });
        answer.recv() == Ok(true)
    }
}

fn watch_trees(roots: &[PathBuf], changed: Sender<()>) -> Option<RecommendedWatcher> {
    let mut watcher = new_watcher(changed)?;
    for root in roots {
        // What cannot be watched is still found by the rescan.
        let _ = watcher.watch(root, RecursiveMode::Recursive);
    }
    Some(watcher)
}

/// Has the drafts read again whenever something changes in their folders.
pub struct FolderWatcher {
    /// `None` if the system has no watch to give.
    watcher: Option<RecommendedWatcher>,
}

impl FolderWatcher {
    pub fn new(ui: UiSender) -> Self {
        let (changed, changes) = mpsc::channel();
        thread::spawn(move || {
            while changes.recv().is_ok() {
                wait_out_burst(&changes, SETTLE);
                ui.send(|app| app.attempt(App::reload));
            }
        });
        Self {
            watcher: new_watcher(changed),
        }
    }

    /// Folders and not files, because editors save by renaming, which a file's watch would miss.
    pub fn watch(&mut self, folders: &[PathBuf]) {
        let Some(watcher) = &mut self.watcher else {
            return;
        };
        for folder in folders {
            // A folder that is missing shows up as a change in the one above it.
            let mut candidates = folder.ancestors().take(1 + MAX_MISSING_LEVELS);
            if let Some(existing) = candidates.find(|candidate| candidate.is_dir()) {
                // Without a watch, saving still checks the disk first.
                let _ = watcher.watch(existing, RecursiveMode::NonRecursive);
            }
        }
    }
}

/// A watcher that signals every change. Reading a file does not count, or each scan would cause the
/// next.
fn new_watcher(changed: Sender<()>) -> Option<RecommendedWatcher> {
    notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
        if event.is_ok_and(|event| !event.kind.is_access()) {
            let _ = changed.send(());
        }
    })
    .ok()
}

/// Sleeps, and forgets the changes signalled meanwhile: one look at the disk covers them all.
fn wait_out_burst(changes: &Receiver<()>, pause: Duration) {
    thread::sleep(pause);
    while changes.try_recv().is_ok() {}
}
