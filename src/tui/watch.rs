//! Loads sessions behind the screen, and notices when they or the drafts change.

use std::cell::LazyCell;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use notify::{RecommendedWatcher, RecursiveMode, Watcher};

use super::view::TimelineSession;
use super::worker::Post;
use crate::base::parallel;
use crate::places::Places;
use crate::replay::Loader;
use crate::transcript::Search;

/// Changes come in bursts, and are looked at once the burst is over.
const SETTLE: Duration = Duration::from_millis(120);
/// Sessions are also looked at this often, since a folder that is not there yet cannot be watched.
const RESCAN: Duration = Duration::from_secs(5);

fn watcher(on_change: impl Fn() + Send + 'static) -> Option<RecommendedWatcher> {
    let is_change = |event: &notify::Event| !event.kind.is_access();
    notify::recommended_watcher(move |event: notify::Result<_>| {
        event
            .iter()
            .filter(|event| is_change(event))
            .for_each(|_| on_change())
    })
    .ok()
}

/// Reads the sessions, and then each one again as it grows. `load` tells this search's messages from an earlier one's.
pub fn sessions(
    load: u64,
    search: Search,
    places: Places,
    wrappers: Arc<[String]>,
    post: Post,
) -> std::io::Result<()> {
    static SERIAL: AtomicU64 = AtomicU64::new(0);
    let follow = move || {
        let (changed, changes) = mpsc::channel();
        let (mut loader, mut watching) = (Loader::new(&places, &wrappers), None);
        let roots = LazyCell::new(|| search.roots(&places));
        loop {
            let began = Instant::now();
            let sources = search.sources(&places);
            let total = sources.as_ref().map_or(0, Vec::len);
            loader.each(
                sources.as_deref().unwrap_or_default(),
                |_| (),
                |session, ()| {
                    let loaded = TimelineSession::new(
                        session.recording,
                        SERIAL.fetch_add(1, Ordering::Relaxed),
                    );
                    let is_open =
                        post.send(move |app| app.add_session(load, session.number, loaded, total));
                    if is_open {
                        ControlFlow::Continue(())
                    } else {
                        ControlFlow::Break(())
                    }
                },
            );
            let (answer, is_wanted) = mpsc::channel();
            let searched = roots.clone();
            post.send(move |app| {
                _ = answer.send(app.finish_loading(load, searched, sources.err()))
            });
            if is_wanted.recv() != Ok(true) {
                return;
            }
            let took = began.elapsed();
            if watching.is_none() {
                let changed = changed.clone();
                watching = watcher(move || changed.send(()).unwrap_or_default());
                if let Some(watcher) = &mut watching {
                    // What cannot be watched is still found by the rescan.
                    roots.iter().for_each(|root| {
                        watcher
                            .watch(root, RecursiveMode::Recursive)
                            .unwrap_or_default()
                    });
                }
            }
            let _ = changes.recv_timeout(RESCAN.max(20 * took));
            // A huge session is not read again more than half of the time.
            std::thread::sleep(SETTLE.max(took));
            changes.try_iter().for_each(drop);
        }
    };
    parallel::thread().spawn(follow).map(drop)
}

/// Has the drafts read again whenever something changes in their folders.
pub struct Folders {
    watcher: Option<RecommendedWatcher>,
}

impl Folders {
    pub fn new(post: Post) -> Self {
        let (changed, changes) = mpsc::channel();
        std::thread::spawn(move || {
            while changes.recv().is_ok() {
                std::thread::sleep(SETTLE);
                changes.try_iter().for_each(drop);
                post.send(|app| app.attempt(|app| app.reload()));
            }
        });
        Self {
            watcher: watcher(move || changed.send(()).unwrap_or_default()),
        }
    }

    /// Editors save by renaming, which a watch on the file would miss. Of a missing folder, its parent is watched.
    pub fn watch(&mut self, folders: impl IntoIterator<Item = PathBuf>) {
        for folder in folders {
            if let Some((watcher, folder)) = self.watcher.as_mut().zip(
                folder
                    .ancestors()
                    .take(3)
                    .find(|folder: &&Path| folder.is_dir()),
            ) {
                // Without a watch, saving still checks the disk first.
                let _ = watcher.watch(folder, RecursiveMode::NonRecursive);
            }
        }
    }
}
