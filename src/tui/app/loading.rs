//! Bringing in what is on disk: the sessions, the drafts, the configuration and the installed
//! rules.
//!
//! A `Search` says which sessions are wanted, such as this project's. A *load* is the work of one
//! thread that reads them and keeps them up to date, until the next load takes its place. A *scan*
//! is one round of that thread through the files. Its messages carry a `LoadId`, so that those of
//! an earlier load can be dropped.

use std::path::PathBuf;

use anyhow::Result;

use super::App;
use crate::transcript::Search;
use crate::tui::actions::suggestions;
use crate::tui::buffer::Buffer;
use crate::tui::entry::RuleEntry;
use crate::tui::state::LoadId;
use crate::tui::view::TimelineSession;
use crate::tui::{tour, watch};

impl App {
    /// Has the rules and the sessions read. It goes by message, so the first frame does not wait.
    pub fn start(&self) {
        self.ui.send(|app| {
            app.attempt(Self::reload);
            app.attempt(|app| app.load_sessions(app.sessions.search().clone()));
            if app.has_older_unsaved_edits() {
                app.say(
                    "Your latest unsaved edits are back. \
                     Save or discard them, and the next start brings those of another run.",
                );
            } else if app.rules.entries().iter().any(RuleEntry::is_unsaved) {
                app.say(
                    "Your unsaved edits from last time are back. \
                     Ctrl-S saves them, and u undoes them.",
                );
            }
        });
    }

    /// Whether an open file has a backup that still waits, because several runs left one.
    fn has_older_unsaved_edits(&self) -> bool {
        let waiting = Buffer::left_unsaved(self.places());
        let mut buffers = self.rules.entries().iter().flat_map(RuleEntry::buffers);
        buffers.any(|buffer| waiting.iter().any(|path| path == buffer.path()))
    }

    /// Reads the drafts, the configuration and the installed rules again. An unsaved text stays as
    /// it is.
    pub fn reload(&mut self) -> Result<()> {
        let places = self.workspace.places();
        // One unreadable draft must not hold up the rest, so its error comes last.
        let drafts_outcome = self.rules.reload(places);
        self.folders.watch(&self.rules.folders_to_watch(places));
        self.reload_config()?;
        self.rules.reload_installed(&self.workspace)?;
        drafts_outcome
    }

    /// Sessions and tests are parsed with the wrappers, so with other ones they are read again.
    fn reload_config(&mut self) -> Result<()> {
        let wrappers = self.workspace.wrappers().clone();
        self.workspace.reload_config()?;
        if *self.workspace.wrappers() != wrappers {
            self.cache().keep_only(&[]);
            self.load_sessions(self.sessions.search().clone())?;
            self.say("The wrappers have changed, so the sessions are read again.");
        }
        Ok(())
    }

    /// Starts a new load for the sessions of a search, in place of those that there are.
    pub fn load_sessions(&mut self, search: Search) -> Result<()> {
        self.sessions.restart(search.clone());
        self.timeline_mut().widen_to_all_sessions();
        self.replay.clear_view();

        let load_id = self.sessions.load_id();
        watch::follow_sessions(load_id, search, self.workspace.clone(), self.ui.clone())?;
        Ok(())
    }

    /// Takes a session that has been read, for the first time or again, as one of `total`.
    pub fn add_session(
        &mut self,
        load_id: LoadId,
        index: usize,
        session: TimelineSession,
        total: usize,
    ) {
        if load_id == self.sessions.load_id() {
            self.sessions.put(index, session, total);
        }
    }

    /// Takes note that a scan has ended. Only a load's first scan changes anything: it ends the
    /// wait for sessions, shows its `error`, and may open a session. `roots` are the folders
    /// searched.
    ///
    /// Returns whether the thread should go on scanning, which it should until another load has
    /// taken its place.
    pub fn finish_scan(
        &mut self,
        load_id: LoadId,
        roots: Vec<PathBuf>,
        error: Option<anyhow::Error>,
    ) -> bool {
        if load_id != self.sessions.load_id() {
            return false;
        }
        if self.sessions.is_loading() {
            self.sessions.finish_loading(roots);
            if let Some(error) = error {
                self.complain(&error);
            }
            if let Some(session) = self.session_to_open_unasked() {
                self.open_session(Some(session));
            }
            self.attempt(suggestions::greet);
        }
        true
    }

    /// The session that is opened without the picker: the first of the demo's tour, or the only
    /// one.
    fn session_to_open_unasked(&self) -> Option<usize> {
        if self.is_demo
            && let Some(first_of_tour) = self.sessions.find_titled(tour::FIRST_SESSION)
        {
            return Some(first_of_tour);
        }
        self.sessions.has_only_one().then_some(0)
    }
}
