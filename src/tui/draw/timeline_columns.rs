//! Which columns the timeline has. Each gives way to the text when it has nothing to say.

use ratatui::layout::{Margin, Rect};

use super::below;
use crate::report::Line;
use crate::styled;
use crate::tui::layout::WIDE;
use crate::tui::view::{Row, View};

const MIN_NUMBER_WIDTH: usize = 3;
/// A lower pane does without the columns' headings.
const MIN_HEIGHT_FOR_HEADINGS: u16 = 14;
/// The minimap's line, its pointer and its sign, and a space before them.
const MINIMAP_FRAME: u16 = 4;

#[derive(Clone, Copy)]
pub struct TimelineColumns {
    pub has_verdicts: bool,
    pub number_width: usize,
    /// The number of tokens in the model's context.
    pub has_depth: bool,
}

impl TimelineColumns {
    pub fn of(view: &View, visible: &[Row], pane: Rect) -> Self {
        let highest = visible.iter().filter_map(|row| row.number).max();
        let digits = highest.map_or(0, |number| number.to_string().len());
        Self {
            has_verdicts: !view.request.subjects.is_empty(),
            number_width: digits.max(MIN_NUMBER_WIDTH),
            has_depth: pane.width >= WIDE,
        }
    }

    pub fn headings(self) -> Line {
        let verdict = if self.has_verdicts {
            "Δ verdict    "
        } else {
            ""
        };
        let width = self.number_width;
        styled!(Muted => format!(" {verdict}{:>width$} tool  input", "#"))
    }
}

/// The rows below the column headings, the minimap's share included.
pub fn rows_area(pane: Rect) -> Rect {
    let heading_rows = u16::from(pane.height >= MIN_HEIGHT_FOR_HEADINGS);
    below(pane.inner(Margin::new(1, 1)), heading_rows)
}

/// Empty on a narrow screen.
pub fn minimap_area(pane: Rect, body: Rect) -> Rect {
    let rows = rows_area(pane);
    let width = if pane.width >= WIDE {
        MINIMAP_FRAME + 4
    } else if body.width >= WIDE {
        MINIMAP_FRAME + 2
    } else {
        0
    };
    Rect {
        x: rows.right().saturating_sub(width),
        width,
        ..rows
    }
}

/// How many cells of a minimap are for its bars.
pub fn bar_cells(minimap: Rect) -> usize {
    minimap.width.saturating_sub(MINIMAP_FRAME).into()
}
