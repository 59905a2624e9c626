//! Which rows the timeline lists, and which of them is selected.

use crate::tui::cursor::moved;
use crate::tui::view::{HiddenRows, Row, RowPart, RowRef, ShownRows, View};

#[derive(Clone, Copy)]
pub enum Direction {
    Forward,
    Backward,
}

impl Direction {
    /// The index `distance` places from `from` in a ring of `count` places.
    /// The distance is at most `count`, which is not 0.
    pub fn around(self, from: usize, distance: usize, count: usize) -> usize {
        match self {
            Self::Forward => (from + distance) % count,
            Self::Backward => (from + count - distance) % count,
        }
    }
}

/// What the rule in the editor is compared with, for the timeline's column of changes (Δ).
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Comparison {
    #[default]
    LastSave,
    Installed,
}

#[derive(Default)]
pub struct Timeline {
    /// The one session that is listed; `None` lists all.
    session: Option<usize>,
    /// Not an index, so that it survives a change of the rows.
    selected: RowRef,
    /// The first row on screen.
    top: usize,
    shown: ShownRows,
    hidden: HiddenRows,
    /// Words that hide the rows which lack them.
    filter: String,
    /// Words that the selection jumps to.
    search: String,
    comparison: Comparison,
    jump: Option<Jump>,
}

/// A move to a related row, with all that it takes to go back.
struct Jump {
    from: RowRef,
    to: RowRef,
    shown: ShownRows,
    filter: String,
}

impl Timeline {
    pub fn session(&self) -> Option<usize> {
        self.session
    }

    pub fn top(&self) -> usize {
        self.top
    }

    pub fn shown(&self) -> &ShownRows {
        &self.shown
    }

    pub fn hidden(&self) -> HiddenRows {
        self.hidden
    }

    pub fn hide(&mut self, hidden: HiddenRows) {
        self.hidden = hidden;
    }

    pub fn filter(&self) -> &str {
        &self.filter
    }

    pub fn search(&self) -> &str {
        &self.search
    }

    /// The words that the rows are to point out.
    pub fn sought_words(&self) -> &str {
        if self.filter.is_empty() {
            &self.search
        } else {
            &self.filter
        }
    }

    pub fn comparison(&self) -> Comparison {
        self.comparison
    }

    /// The index of the selected row among the view's.
    pub fn position(&self, view: &View) -> usize {
        view.position(self.selected)
    }

    pub fn selected_row(&self, view: &View) -> Option<Row> {
        view.rows.get(self.position(view)).copied()
    }

    /// Lists one session or all, from the start.
    pub fn open(&mut self, session: Option<usize>) {
        self.session = session;
        self.selected = RowRef::new(session.unwrap_or(0), 0, RowPart::Heading);
        self.jump = None;
        self.leave_hook_runs();
    }

    /// Selects a row, and lists it whatever was hidden before.
    pub fn show_row(&mut self, shown: ShownRows, row: RowRef) {
        self.shown = shown;
        self.filter.clear();
        self.hidden.hook_runs &= row.part == RowPart::Event;
        self.selected = row;
    }

    pub fn jump(&mut self, from: RowRef, to: RowRef) {
        self.jump = Some(Jump {
            from,
            to,
            shown: self.shown.clone(),
            filter: self.filter.clone(),
        });
        self.show_row(ShownRows::All, to);
    }

    pub fn has_jumped_to(&self, row: RowRef) -> bool {
        self.jump.as_ref().is_some_and(|jump| jump.to == row)
    }

    /// False if there is no jump to take back.
    pub fn jump_back(&mut self) -> bool {
        let Some(jump) = self.jump.take() else {
            return false;
        };
        self.show_row(jump.shown, jump.from);
        self.filter = jump.filter;
        true
    }

    /// A list of a hook's runs is over all sessions. In one, a run is shown among its neighbours.
    fn leave_hook_runs(&mut self) {
        if matches!(self.shown, ShownRows::HookRuns(..)) {
            self.shown = ShownRows::All;
        }
    }

    pub fn narrow_to(&mut self, session: usize) {
        self.session = Some(session);
        self.leave_hook_runs();
    }

    pub fn widen_to_all_sessions(&mut self) {
        self.session = None;
    }

    pub fn show_only(&mut self, shown: ShownRows) {
        self.shown = shown;
    }

    /// A group is made of one rule's firings, and means nothing for another rule.
    pub fn leave_group(&mut self) {
        if matches!(self.shown, ShownRows::Group(..)) {
            self.shown = ShownRows::All;
        }
    }

    pub fn clear_filter(&mut self) {
        self.filter.clear();
        self.search.clear();
    }

    pub fn compare_with(&mut self, comparison: Comparison) {
        self.comparison = comparison;
    }

    /// Selects the row at an index, or the last one if there are fewer.
    pub fn select_index(&mut self, index: usize, view: &View) {
        if let Some(row) = view.rows.get(index).or(view.rows.last()) {
            self.selected = row.id();
        }
    }

    pub fn step(&mut self, by: isize, view: &View) {
        let mut index = moved(self.position(view), by, view.rows.len());
        // A selected heading would stand for the row below it, and so could not be passed upwards.
        if by < 0
            && view
                .rows
                .get(index)
                .is_some_and(|row| row.part == RowPart::Heading)
        {
            index = index.saturating_sub(1);
        }
        self.select_index(index, view);
    }

    /// Selects the next row that is wanted, going round at the end. False if there is none.
    pub fn seek(
        &mut self,
        direction: Direction,
        view: &View,
        is_wanted: impl Fn(&Row) -> bool,
    ) -> bool {
        let from = self.position(view);
        let count = view.rows.len();
        for distance in 1..=count {
            let row = &view.rows[direction.around(from, distance, count)];
            if is_wanted(row) {
                self.selected = row.id();
                return true;
            }
        }
        false
    }

    /// Selects the rule's first suspect, or else its first firing.
    pub fn select_first_firing(&mut self, view: &View) {
        let suspect = view.rows.iter().find(|row| row.is_suspect);
        if let Some(row) = suspect.or_else(|| view.rows.iter().find(|row| row.own.is_some())) {
            self.selected = row.id();
        }
    }

    /// Keeps the same event selected when `new` takes the place of `old`.
    pub fn keep_selection(&mut self, old: &View, new: &View) {
        if let Some(row) = new.same_row(old, self.selected) {
            self.selected = row;
        }
    }

    /// Like `keep_selection`, but a selection on the last row follows a session that grows.
    pub fn keep_selection_or_follow(&mut self, old: &View, new: &View) {
        let was_at_end = old
            .rows
            .last()
            .is_some_and(|last| last.id() == self.selected);
        if was_at_end
            && count_steps(new) > count_steps(old)
            && let Some(last) = new.rows.last()
        {
            self.selected = last.id();
        } else {
            self.keep_selection(old, new);
        }
    }

    pub(super) fn edit_filter(&mut self, edit: impl FnOnce(&mut String)) {
        edit(&mut self.filter);
    }

    pub(super) fn edit_search(&mut self, edit: impl FnOnce(&mut String)) {
        edit(&mut self.search);
    }

    pub(super) fn scroll_to(&mut self, top: usize) {
        self.top = top;
    }
}

fn count_steps(view: &View) -> usize {
    let sessions = view.request.sessions.iter();
    sessions
        .map(|loaded| loaded.recording.session.steps.len())
        .sum()
}

#[cfg(test)]
mod tests {
    use super::Direction::{Backward, Forward};

    #[test]
    fn a_ring_goes_round_at_both_ends() {
        for (direction, from, distance, expected) in [
            (Forward, 0, 1, 1),
            (Forward, 2, 1, 0),
            (Forward, 1, 3, 1),
            (Backward, 1, 1, 0),
            (Backward, 0, 1, 2),
            (Backward, 1, 3, 1),
        ] {
            assert_eq!(direction.around(from, distance, 3), expected);
        }
    }
}
