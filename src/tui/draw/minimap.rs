//! The whole timeline in one column: context depth as a bar, and the weightiest verdict of each stretch.

use ratatui::layout::Rect;

use super::paint::{Painter, row};
use crate::report::Role;
use crate::report::replay::glyph;
use crate::styled;
use crate::tui::view::Row;

const BAR_CELLS: usize = 4;
const EIGHTHS: [&str; 8] = ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"];

pub fn draw(rows: &[Row], selected: usize, painter: &mut Painter, area: Rect) {
    let height = usize::from(area.height);
    let (span, deepest) = (
        rows.len().max(height),
        rows.iter().map(|row| row.tokens).max().unwrap_or(0).max(1),
    );
    for index in (0..height).filter(|_| !area.is_empty()) {
        let range = index * span / height..(index + 1) * span / height;
        let stretch = rows.get(range.clone()).unwrap_or_default();
        let depth = stretch.iter().map(|row| row.tokens).max().unwrap_or(0);
        let eighths = (depth as usize * BAR_CELLS * 8).div_ceil(deepest as usize);
        let bar = "█".repeat(eighths / 8) + EIGHTHS[eighths % 8];
        let finding = match stretch.iter().filter_map(|row| row.own).max() {
            _ if stretch.iter().any(|row| {
                row.should_fire
                    .is_some_and(|should| should != row.own.is_some())
            }) =>
            {
                styled!(Wrong => "≠")
            }
            _ if stretch
                .iter()
                .any(|row| row.is_suspect && row.should_fire.is_none()) =>
            {
                styled!(Wrong => "?")
            }
            Some(verdict) => styled!(Role::of(verdict) => glyph(verdict)),
            None if stretch.iter().any(|row| row.change.is_some()) => styled!(Removed => "-"),
            None => {
                styled!(Muted => stretch.iter().filter_map(|row| row.other).max().map_or(' ', |other| glyph(other.verdict)))
            }
        };
        let is_here = range.contains(&selected) && !rows.is_empty();
        let bar = styled!(Border => " │", Accent => if is_here { "▸" } else { " " }, if is_here { Role::Prompt } else { Role::Border } => format!("{bar:<BAR_CELLS$}"));
        painter.line(row(area, index), &bar.then(finding));
    }
}
