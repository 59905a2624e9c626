//! The selection in a list that scrolls.

/// Both numbers count the rows that the list's query leaves.
#[derive(Clone, Copy, Default)]
pub struct ListCursor {
    pub selected: usize,
    /// The first row on screen.
    pub top: usize,
}

impl ListCursor {
    /// Selects the row that was clicked, counted from the top of the screen's list.
    /// True if it was selected already: a second click opens a row.
    pub fn click(&mut self, screen_row: usize) -> bool {
        let clicked = self.top + screen_row;
        let was_selected = self.selected == clicked;
        self.selected = clicked;
        was_selected
    }
}

/// The index `by` rows from `from` in a list of `count` rows, stopping at either end.
pub fn moved(from: usize, by: isize, count: usize) -> usize {
    from.saturating_add_signed(by).min(count.saturating_sub(1))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_move_stops_at_the_ends() {
        for (from, by, count, expected) in [
            (2, 1, 5, 3),
            (2, -1, 5, 1),
            (4, 1, 5, 4),
            (2, isize::MIN, 5, 0),
            (2, isize::MAX, 5, 4),
            (9, 0, 5, 4),
            (0, 1, 0, 0),
        ] {
            assert_eq!(
                moved(from, by, count),
                expected,
                "{from} by {by} of {count}"
            );
        }
    }

    #[test]
    fn the_second_click_on_a_row_opens_it() {
        let mut cursor = ListCursor {
            selected: 0,
            top: 10,
        };
        assert!(!cursor.click(2));
        assert_eq!(cursor.selected, 12);
        assert!(cursor.click(2));
    }
}
