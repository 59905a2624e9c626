//! Bringing in what is on disk: the sessions, the drafts, the configuration and the locks.

use std::path::PathBuf;

use anyhow::Result;

use super::App;
use crate::transcript::Search;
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
            if app.rules.entries().iter().any(RuleEntry::is_unsaved) {
                app.say(
                    "Your unsaved edits from last time are back. \
                     Ctrl-S saves them, and u undoes them.",
                );
            }
        });
    }

    /// Reads the drafts, the configuration and the locks again. An unsaved text stays as it is.
    pub fn reload(&mut self) -> Result<()> {
        let places = self.workspace.places();
        // One unreadable draft must not hold up the rest, so its error comes last.
        let drafts_outcome = self.rules.reload(places);
        self.folders.watch(&self.rules.folders_to_watch(places));
        self.workspace.reload_config()?;
        self.rules.reload_installed(&self.workspace)?;
        drafts_outcome
    }

    /// Starts to read the sessions of a search, in place of those that there are.
    pub fn load_sessions(&mut self, search: Search) -> Result<()> {
        self.sessions.restart(search.clone());
        self.timeline_mut().widen_to_all_sessions();
        self.replay.clear_view();

        let load = self.sessions.load();
        watch::follow_sessions(load, search, self.workspace.clone(), self.ui.clone())?;
        Ok(())
    }

    /// Takes a session that has been read, for the first time or again, as one of `total`.
    pub fn add_session(
        &mut self,
        load: LoadId,
        index: usize,
        session: TimelineSession,
        total: usize,
    ) {
        if load == self.sessions.load() {
            self.sessions.put(index, session, total);
        }
    }

    /// Hears that a search has been through all of its sessions, as it is again and again.
    /// False if another search has taken its place.
    pub fn finish_scan(
        &mut self,
        load: LoadId,
        roots: Vec<PathBuf>,
        error: Option<anyhow::Error>,
    ) -> bool {
        if load != self.sessions.load() {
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
        }
        true
    }

    fn session_to_open_unasked(&self) -> Option<usize> {
        if self.is_demo
            && let Some(first_of_tour) = self.sessions.find_titled(tour::FIRST_SESSION)
        {
            return Some(first_of_tour);
        }
        self.sessions.has_only_one().then_some(0)
    }
}
