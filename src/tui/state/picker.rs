//! The session picker: whether it is open, its query, and its selection.

use std::cmp::Reverse;
use std::ops::Range;

use crate::base::path;
use crate::transcript::Session;
use crate::tui::cursor::{ListCursor, moved};
use crate::tui::fuzzy;
use crate::tui::view::TimelineSession;

#[derive(Clone, Copy, PartialEq)]
pub enum PickerRow {
    AllSessions,
    /// An index into the loaded sessions.
    Session(usize),
}

impl PickerRow {
    /// The one session that the row stands for, unless it stands for all.
    pub fn session(self) -> Option<usize> {
        match self {
            Self::AllSessions => None,
            Self::Session(index) => Some(index),
        }
    }

    /// The indexes of the sessions that the row stands for, out of `count` that are loaded.
    pub fn sessions(self, count: usize) -> Range<usize> {
        match self {
            Self::AllSessions => 0..count,
            Self::Session(index) => index..index + 1,
        }
    }
}

pub struct Picker {
    is_open: bool,
    query: String,
    cursor: ListCursor,
}

impl Picker {
    /// The TUI starts in the picker.
    pub fn opened() -> Self {
        Self {
            is_open: true,
            query: String::new(),
            cursor: ListCursor::default(),
        }
    }

    pub fn is_open(&self) -> bool {
        self.is_open
    }

    pub fn query(&self) -> &str {
        &self.query
    }

    pub fn cursor(&self) -> ListCursor {
        self.cursor
    }

    /// The sessions that have any step: the newest first, or the best match of the query first.
    pub fn rows(&self, loaded: &[TimelineSession]) -> Vec<PickerRow> {
        let mut listed: Vec<(usize, &Session)> = loaded
            .iter()
            .map(|loaded| &loaded.recording.session)
            .enumerate()
            .filter(|(_, session)| !session.steps.is_empty())
            .collect();
        listed.sort_by_key(|(_, session)| Reverse(session.started));

        let mut rows = Vec::new();
        if self.query.is_empty() && !listed.is_empty() {
            rows.push(PickerRow::AllSessions);
        }
        let matches = fuzzy::matches(&self.query, &listed, |(_, session)| {
            format!("{} {}", session.title, path::name(&session.root))
        });
        rows.extend(
            matches
                .into_iter()
                .map(|(index, _)| PickerRow::Session(*index)),
        );
        rows
    }

    pub fn selected_row(&self, loaded: &[TimelineSession]) -> Option<PickerRow> {
        self.rows(loaded).get(self.cursor.selected).copied()
    }

    /// Opens the picker without a query, on the row of what the timeline shows.
    pub fn open_on(&mut self, session: Option<usize>, loaded: &[TimelineSession]) {
        self.is_open = true;
        self.query.clear();
        let rows = self.rows(loaded);
        self.cursor.selected = rows
            .iter()
            .position(|row| row.session() == session)
            .unwrap_or(0);
    }

    pub fn close(&mut self) {
        self.is_open = false;
    }

    pub fn step(&mut self, by: isize, loaded: &[TimelineSession]) {
        self.cursor.selected = moved(self.cursor.selected, by, self.rows(loaded).len());
    }

    /// Selects the session on this row of the screen. True if it was selected already, and so is to
    /// be opened.
    pub fn click(&mut self, screen_row: usize) -> bool {
        self.cursor.click(screen_row)
    }

    pub fn clear_query(&mut self) {
        self.query.clear();
    }

    /// Changes the query, and selects its best match.
    pub(super) fn edit_query(&mut self, edit: impl FnOnce(&mut String)) {
        edit(&mut self.query);
        self.cursor.selected = 0;
    }

    pub(super) fn set_cursor(&mut self, cursor: ListCursor) {
        self.cursor = cursor;
    }
}
