//! Puts lines on the screen in the theme's colours. All text passes through here.
//!
//! A `Line` is pieces of text, each with a `Role`, such as warning or border, that the theme gives
//! a style.

mod ascii;
mod wrap;

use std::borrow::Cow;

use ratatui::buffer::{Buffer, Cell};
use ratatui::layout::{Position, Rect};
use ratatui::style::{Color, Modifier};
use ratatui::widgets::{Block, BorderType, Clear, Widget};
use unicode_width::UnicodeWidthStr;

use crate::report::{self, Line, Role};
use crate::styled;
use crate::tui::layout::Pane;
use crate::tui::privacy::Privacy;
use crate::tui::theme::Theme;

/// How many rows stay in view above and below the selected one, where there is room.
const SCROLL_MARGIN: usize = 2;
/// The corner and one cell of the border, which a title leaves free at each end.
const TITLE_INSET: u16 = 2;

/// Draws one frame.
pub struct Painter<'a> {
    pub buffer: &'a mut Buffer,
    pub theme: &'a Theme,
    /// Set while secrets and home folders are masked.
    pub privacy: Option<&'a Privacy>,
    /// Where the terminal's cursor goes; without a place, it is hidden.
    pub cursor: Option<Position>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum FrameStyle {
    Focused,
    Unfocused,
}

impl FrameStyle {
    /// The frame of `pane` while `focus` is the pane that has the focus.
    pub fn of(pane: Pane, focus: Pane) -> Self {
        if pane == focus {
            Self::Focused
        } else {
            Self::Unfocused
        }
    }
}

/// The texts on a pane's border.
#[derive(Default)]
pub struct BorderTitles {
    pub left: Line,
    pub right: Line,
    pub bottom_left: Line,
    pub bottom_right: Line,
}

impl Painter<'_> {
    /// One line, cut with `…` where the area ends.
    pub fn line(&mut self, area: Rect, line: &Line) {
        if area.is_empty() {
            return;
        }

        let mut x = area.x;
        for (role, text) in &self.masked(line).0 {
            let room = usize::from(area.right().saturating_sub(x));
            let text = report::cut(text, room);
            let style = self.theme.style(*role);
            (x, _) = self.buffer.set_stringn(x, area.y, text, room, style);
        }
    }

    /// One line on the left and one on the right. The right one is left out unless both fit.
    pub fn split(&mut self, area: Rect, left: &Line, right: &Line) {
        self.line(area, left);
        if let Some(right_area) = room_on_the_right(area, left, right) {
            self.line(right_area, right);
        }
    }

    /// Wrapped lines from `scroll` on, which is kept within them. True if there are more below.
    pub fn paragraph(&mut self, area: Rect, lines: &[Line], scroll: &mut usize) -> bool {
        let height = usize::from(area.height);
        // Masking comes before wrapping, since half of a secret would not be recognised. Wrapping
        // stops one row below the area, which is enough to tell that there is more.
        let rows: Vec<Line> = lines
            .iter()
            .flat_map(|line| wrap::wrap(&self.masked(line), area.width.into()))
            .take(scroll.saturating_add(height + 1))
            .collect();

        *scroll = (*scroll).min(rows.len().saturating_sub(height));
        for (index, line) in rows.iter().skip(*scroll).take(height).enumerate() {
            self.line(row(area, index), line);
        }
        rows.len() > *scroll + height
    }

    /// Whether `paragraph` could show all of the lines at once.
    pub fn has_room(&self, area: Rect, lines: &[Line]) -> bool {
        let mut rows = lines
            .iter()
            .flat_map(|line| wrap::wrap(line, area.width.into()));
        rows.nth(area.height.into()).is_none()
    }

    /// Draws a pane's border, and returns the inside.
    pub fn frame(&mut self, area: Rect, style: FrameStyle, titles: BorderTitles) -> Rect {
        // The weight of the line shows the focus also where there is no colour.
        let (border_type, role) = match style {
            FrameStyle::Focused => (BorderType::Thick, Role::Accent),
            FrameStyle::Unfocused => (BorderType::Rounded, Role::Border),
        };
        let block = Block::bordered()
            .border_type(border_type)
            .border_style(self.theme.style(role));
        let inside = block.inner(area);

        block.render(area, self.buffer);
        self.titles(area, titles);
        inside
    }

    /// Writes titles over the border of `area`. Where a title is empty, the border stays as it is.
    pub fn titles(&mut self, area: Rect, titles: BorderTitles) {
        let between_corners = Rect {
            x: area.x + TITLE_INSET,
            width: area.width.saturating_sub(2 * TITLE_INSET),
            ..area
        };
        let top = row(between_corners, 0);
        let bottom = row(between_corners, area.height.saturating_sub(1).into());

        self.title_row(top, titles.left, titles.right);
        self.title_row(bottom, titles.bottom_left, titles.bottom_right);
    }

    fn title_row(&mut self, area: Rect, left: Line, right: Line) {
        let left = spaced(left);
        let right = spaced(right);

        // Text keeps the style of the cells that it lands on, which here is the border's.
        let left_area = Rect {
            width: left.width() as u16,
            ..area
        };
        self.clear(left_area.intersection(area));
        if let Some(right_area) = room_on_the_right(area, &left, &right) {
            self.clear(right_area);
        }
        self.split(area, &left, &right);
    }

    /// Blanks the area, in the theme's background.
    pub fn clear(&mut self, area: Rect) {
        Clear.render(area, self.buffer);
        let style = self.theme.background.patch(self.theme.style(Role::Plain));
        self.buffer.set_style(area, style);
    }

    /// Shows what has been drawn in the area as selected.
    pub fn select(&mut self, area: Rect) {
        let mut style = self.theme.style(Role::Selection);
        // Reversed, each colour of the row would become a patch of its own.
        if style.add_modifier.contains(Modifier::REVERSED) {
            let plain = self.theme.style(Role::Plain).fg.unwrap_or(Color::Reset);
            style = style.fg(plain).remove_modifier(Modifier::DIM);
        }
        self.buffer.set_style(area, style);
    }

    /// Replaces the glyphs drawn so far with what a terminal that has only ASCII can show.
    pub fn reduce_to_ascii(&mut self) {
        for cell in self.unusual_cells() {
            if let Some(stand_in) = ascii::stand_in(cell.symbol()) {
                cell.set_char(stand_in);
            }
        }
    }

    /// Disarms control characters in every cell, which also covers what the editor's widget drew.
    pub fn finish(&mut self) {
        for cell in self.unusual_cells() {
            let symbol = report::visible(cell.symbol()).into_owned();
            cell.set_symbol(&symbol);
        }
    }

    /// The cells that hold anything but one printable ASCII character.
    fn unusual_cells(&mut self) -> impl Iterator<Item = &mut Cell> {
        let cells = self.buffer.content.iter_mut();
        cells.filter(|cell| !matches!(cell.symbol().as_bytes(), [b' '..=b'~']))
    }

    /// The line as it may be shown.
    fn masked<'l>(&self, line: &'l Line) -> Cow<'l, Line> {
        match self.privacy {
            Some(privacy) => Cow::Owned(privacy.line(line)),
            None => Cow::Borrowed(line),
        }
    }
}

/// Where `right` goes, if it fits beside `left` with a cell between them.
fn room_on_the_right(area: Rect, left: &Line, right: &Line) -> Option<Rect> {
    let width = right.width();
    if left.width() + width >= area.width.into() {
        return None;
    }
    let width = width as u16;
    Some(Rect {
        x: area.right() - width,
        width,
        ..area
    })
}

/// A title with a space on each side, unless it is empty.
fn spaced(title: Line) -> Line {
    if title.width() == 0 {
        return title;
    }
    styled!(Plain => " ")
        .then(title)
        .then(styled!(Plain => " "))
}

/// One row of the area; empty if the area has no such row.
pub fn row(area: Rect, index: usize) -> Rect {
    let y = area.y.saturating_add(index as u16);
    Rect {
        y,
        height: 1,
        ..area
    }
    .intersection(area)
}

/// Moves `top`, the first row shown of a list of `count`, so that the selected row is in view.
pub fn keep_in_view(top: &mut usize, selected: usize, count: usize, height: usize) {
    // After a long jump, the rows on both sides are of interest.
    let is_far = selected + height < *top || selected > *top + height + height / 2;
    if is_far {
        *top = selected.saturating_sub(height / 2);
    }

    let margin = (height.saturating_sub(1) / 2).min(SCROLL_MARGIN);
    let with_margin_above = selected.saturating_sub(margin);
    let with_margin_below = (selected + margin + 1).saturating_sub(height);
    let last_page = count.saturating_sub(height);
    *top = (*top)
        .min(with_margin_above)
        .max(with_margin_below)
        .min(last_page);
}

/// `key label  key label`, with as many pairs as fit.
pub fn hints<'a>(pairs: impl IntoIterator<Item = (&'a str, &'a str)>, width: usize) -> Line {
    let mut line = Line::default();
    for (key, label) in pairs {
        // The spaces before the key and the label must fit; the one after them need not.
        if line.width() + key.width() + label.width() + 2 <= width {
            line.add(Role::Accent, format!(" {key}"));
            line.add(Role::Muted, format!(" {label} "));
        }
    }
    line
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Checks the first row shown of a list of 100, in an area of 10.
    #[track_caller]
    fn check(mut top: usize, selected: usize, expected: usize) {
        keep_in_view(&mut top, selected, 100, 10);
        assert_eq!(top, expected);
    }

    #[test]
    fn a_list_scrolls_only_to_keep_a_margin() {
        check(20, 25, 20);
        check(20, 28, 21);
        check(20, 21, 19);
    }

    #[test]
    fn a_long_jump_centres_the_selection_within_the_list() {
        check(20, 60, 55);
        check(20, 99, 90);
        check(20, 0, 0);
    }

    #[test]
    fn a_hint_that_does_not_fit_gives_way_to_a_shorter_one() {
        let pairs = [("j", "step"), ("p", "sessions"), ("q", "quit")];
        assert_eq!(hints(pairs, 16).plain(), " j step  q quit ");
    }
}
