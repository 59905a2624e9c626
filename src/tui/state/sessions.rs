//! The sessions that have been read, and how far the reading has got.
//!
//! A `Search` says which sessions are wanted. A *load* reads them on another thread and keeps them
//! up to date, until the next load takes its place.

use std::path::PathBuf;
use std::sync::Arc;

use crate::replay::Recording;
use crate::transcript::{Search, Skipped};
use crate::tui::view::TimelineSession;

/// Tells one load from the next, so that an earlier one's results can be dropped.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct LoadId(u64);

pub struct SessionList {
    search: Search,
    load_id: LoadId,
    loaded: Vec<TimelineSession>,
    /// How many sessions there are, for as long as they are being read for the first time.
    expected: Option<usize>,
    /// Where the sessions were looked for.
    roots: Vec<PathBuf>,
    /// Counts the changes to `loaded`, which can be too long to compare at every keystroke.
    revision: u64,
}

impl SessionList {
    pub fn new(search: Search) -> Self {
        Self {
            search,
            load_id: LoadId::default(),
            loaded: Vec::new(),
            expected: Some(0),
            roots: Vec::new(),
            revision: 0,
        }
    }

    pub fn search(&self) -> &Search {
        &self.search
    }

    /// The load whose sessions these are.
    pub fn load_id(&self) -> LoadId {
        self.load_id
    }

    pub fn loaded(&self) -> &[TimelineSession] {
        &self.loaded
    }

    pub fn recordings(&self) -> Vec<Arc<Recording>> {
        let loaded = self.loaded.iter();
        loaded.map(|loaded| loaded.recording.clone()).collect()
    }

    /// The lines and files that could not be read.
    pub fn skipped(&self) -> impl Iterator<Item = &Skipped> {
        let loaded = self.loaded.iter();
        loaded.flat_map(|loaded| &loaded.recording.session.skipped)
    }

    pub fn expected(&self) -> Option<usize> {
        self.expected
    }

    pub fn is_loading(&self) -> bool {
        self.expected.is_some()
    }

    pub fn roots(&self) -> &[PathBuf] {
        &self.roots
    }

    /// Differs whenever the loaded sessions do.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// Forgets the sessions, to make room for those of another search.
    pub fn restart(&mut self, search: Search) {
        self.search = search;
        self.load_id.0 += 1;
        self.loaded = Vec::new();
        self.expected = Some(0);
        self.revision += 1;
    }

    /// Adds a session, or replaces the one at `index` if it has been read again.
    pub fn put(&mut self, index: usize, session: TimelineSession, total: usize) {
        match self.loaded.get_mut(index) {
            Some(known) => *known = session,
            None => self.loaded.push(session),
        }
        if self.is_loading() {
            self.expected = Some(total);
        }
        self.revision += 1;
    }

    /// Notes that every session has been read once. `roots` are the folders searched.
    pub fn finish_loading(&mut self, roots: Vec<PathBuf>) {
        self.expected = None;
        self.roots = roots;
    }

    /// Whether there is exactly one session, and it has something to show.
    pub fn has_only_one(&self) -> bool {
        matches!(&self.loaded[..], [only] if !only.recording.session.steps.is_empty())
    }

    pub fn find_titled(&self, title: &str) -> Option<usize> {
        self.loaded
            .iter()
            .position(|loaded| loaded.recording.session.title == title)
    }
}
