//! The list of completions, below the editor's cursor.

use ratatui::layout::{Position, Rect};

use crate::styled;
use crate::tui::complete::Completion;
use crate::tui::draw::paint::{Painter, row};
use crate::tui::draw::selection_sign;

const MAX_WIDTH: usize = 64;
/// The sign before a word, the gap after it, and a free cell at the end.
const SPACING: usize = 4;

pub fn draw(completions: &[Completion], picked: usize, cursor: Position, painter: &mut Painter) {
    let widths = completions
        .iter()
        .map(|offer| offer.word.len() + offer.about.len() + SPACING);
    let Some(widest) = widths.max() else {
        return;
    };
    let screen = painter.buffer.area;
    let width = (widest.min(MAX_WIDTH) as u16).min(screen.width);
    let left = cursor.x.min(screen.width - width);
    let list = Rect::new(left, cursor.y + 1, width, completions.len() as u16).intersection(screen);

    painter.clear(list);
    for (index, completion) in completions.iter().enumerate() {
        let line = styled!(
            Accent => selection_sign(index, picked),
            Strong => format!("{}  ", completion.word),
            Muted => completion.about,
        );
        painter.line(row(list, index), &line);
    }
    painter.select(row(list, picked));
}
