//! The whole timeline in one column. Each of its rows stands for a stretch of the timeline's rows.
//! It shows their *depth*, the tokens in the model's context, as a bar, and a sign for the most
//! important thing that happens in them.

use std::ops::Range;

use ratatui::layout::Rect;

use super::paint::{Painter, row};
use super::timeline_columns::bar_cells;
use crate::report::replay::glyph;
use crate::report::{Line, Role};
use crate::styled;
use crate::tui::view::Row;

const EIGHTHS: [&str; 8] = ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"];

pub fn draw(rows: &[Row], selected: usize, painter: &mut Painter, area: Rect) {
    if area.is_empty() {
        return;
    }
    let height = usize::from(area.height);
    // A short timeline is not stretched: it keeps one row to a row.
    let span = rows.len().max(height);
    let stretches: Vec<_> = (0..height)
        .map(|index| RowStretch::of(rows, index * span / height..(index + 1) * span / height))
        .collect();
    let deepest = stretches
        .iter()
        .map(|stretch| stretch.depth)
        .fold(1, u32::max);
    let cells = bar_cells(area);

    for (index, stretch) in stretches.iter().enumerate() {
        let bar = format!("{:<cells$}", bar(stretch.depth, deepest, cells));
        let line = if stretch.range.contains(&selected) && !rows.is_empty() {
            styled!(Border => " │", Accent => "▸", Prompt => bar)
        } else {
            styled!(Border => " │", Accent => " ", Border => bar)
        };
        painter.line(
            row(area, index),
            &line.then(weightiest_sign(&stretch.notable)),
        );
    }
}

/// What one row of the minimap stands for.
struct RowStretch {
    range: Range<usize>,
    depth: u32,
    /// Those of its rows that could give it a sign, which are few.
    notable: Vec<Row>,
}

impl RowStretch {
    /// It looks at each row only once, since every frame comes here with all of them.
    fn of(rows: &[Row], range: Range<usize>) -> Self {
        let mut depth = 0;
        let mut notable = Vec::new();
        for row in rows.get(range.clone()).unwrap_or_default() {
            depth = depth.max(row.tokens);
            let has_firing = row.own.is_some() || row.other.is_some();
            if has_firing || row.change.is_some() || row.should_fire.is_some() {
                notable.push(*row);
            }
        }
        Self {
            range,
            depth,
            notable,
        }
    }
}

fn bar(depth: u32, deepest: u32, cells: usize) -> String {
    let eighths = (depth as usize * cells * 8).div_ceil(deepest as usize);
    "█".repeat(eighths / 8) + EIGHTHS[eighths % 8]
}

/// What needs the user's attention outweighs the rule's verdicts, and those outweigh other rules'.
fn weightiest_sign(stretch: &[Row]) -> Line {
    if stretch.iter().any(contradicts_its_mark) {
        return styled!(Wrong => "≠");
    }
    if stretch
        .iter()
        .any(|row| row.is_suspect && row.should_fire.is_none())
    {
        return styled!(Wrong => "?");
    }
    if let Some(verdict) = stretch.iter().filter_map(|row| row.own).max() {
        return styled!(Role::of(verdict) => glyph(verdict));
    }
    // A row that has changed and does not fire was released.
    if stretch.iter().any(|row| row.change.is_some()) {
        return styled!(Removed => "-");
    }
    let other = stretch.iter().filter_map(|row| row.other).max();
    styled!(Muted => other.map_or(' ', |other| glyph(other.verdict)))
}

/// Whether the rule does the opposite of what the user has marked as right for the row.
fn contradicts_its_mark(row: &Row) -> bool {
    row.should_fire
        .is_some_and(|should_fire| should_fire != row.conduct.acts())
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_bar_is_rounded_up_to_eighths_of_a_cell() {
        for (depth, expected) in [(0, ""), (1, "▏"), (1200, "█▌"), (3200, "████")] {
            assert_eq!(super::bar(depth, 3200, 4), expected);
        }
    }
}
