//! Puts lines on the screen in the theme's colours. All text passes through here.

use std::sync::LazyLock;

use ratatui::buffer::{Buffer, Cell};
use ratatui::layout::{Position, Rect};
use ratatui::style::{Color, Modifier};
use ratatui::widgets::{Block, BorderType, Clear, Widget};
use regex::Regex;
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use crate::base::secrets;
use crate::report::{self, Line, Role};
use crate::styled;
use crate::tui::layout::Pane;
use crate::tui::theme::Theme;

/// Each glyph, and what stands for it on a terminal that has only ASCII.
const ASCII: [(&str, char); 16] = [
    ("─━·", '-'),
    ("│┃", '|'),
    ("╭╮╰╯┏┓┗┛├└", '+'),
    ("✗×", 'x'),
    ("✓", 'v'),
    ("█▉▊▋▌▍▎▏■▁▂▃▄▅▆▇", '#'),
    ("◆•", '*'),
    ("▲", '^'),
    ("∅○", 'o'),
    ("≠", '/'),
    ("≈", '~'),
    ("…⋯", '.'),
    ("›▸→", '>'),
    ("←↵", '<'),
    ("Δ", 'd'),
    ("↕↓", 'v'),
];

pub struct Painter<'a> {
    pub buffer: &'a mut Buffer,
    pub theme: &'a Theme,
    pub is_private: bool,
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

pub fn row(area: Rect, index: usize) -> Rect {
    Rect {
        y: area.y.saturating_add(index as u16),
        height: 1,
        ..area
    }
    .intersection(area)
}

/// Moves the first row shown so that the selected one is in view, with a little room around it.
pub fn keep_in_view(top: &mut usize, selected: usize, count: usize, height: usize) {
    let margin = (height.saturating_sub(1) / 2).min(2);
    let is_far = selected + height < *top || selected > *top + height + height / 2;
    let wanted = if is_far {
        selected.saturating_sub(height / 2)
    } else {
        *top
    };
    *top = wanted
        .min(selected.saturating_sub(margin))
        .max((selected + margin + 1).saturating_sub(height))
        .min(count.saturating_sub(height));
}

impl Painter<'_> {
    fn shown(&self, text: &str) -> String {
        static HOME: LazyLock<Option<Regex>> =
            LazyLock::new(|| Regex::new(r"(?:[A-Z]:)?[/\\](?:Users|home)[/\\][^/\\\s]+").ok());
        match HOME.as_ref().filter(|_| self.is_private) {
            Some(home) => home.replace_all(&secrets::mask(text), "~").into_owned(),
            None => text.into(),
        }
    }

    /// One line, cut with `…` where the area ends.
    pub fn line(&mut self, area: Rect, line: &Line) {
        let mut x = area.x;
        for (role, text) in line.0.iter().filter(|_| !area.is_empty()) {
            let room = usize::from(area.right().saturating_sub(x));
            let text = report::cut(
                &if self.is_private {
                    self.shown(text)
                } else {
                    text.clone()
                },
                room,
            );
            x = self
                .buffer
                .set_stringn(x, area.y, text, room, self.theme.style(*role))
                .0;
        }
    }

    /// One line on the left and one on the right. The left one has the first claim on the room.
    pub fn split(&mut self, area: Rect, left: &Line, right: &Line) {
        self.line(area, left);
        if let Some(x) = usize::from(area.width)
            .checked_sub(right.width())
            .filter(|x| *x > left.width())
        {
            self.line(
                Rect {
                    x: area.x + x as u16,
                    width: right.width() as u16,
                    ..area
                },
                right,
            );
        }
    }

    /// Wrapped lines from `scroll` on, which is kept within them. True if there are more below.
    pub fn paragraph(&mut self, area: Rect, lines: &[Line], scroll: &mut usize) -> bool {
        let (width, height) = (usize::from(area.width), usize::from(area.height));
        let masked = |line: &Line| {
            Line(
                line.0
                    .iter()
                    .map(|(role, text)| {
                        (
                            *role,
                            if self.is_private {
                                self.shown(text)
                            } else {
                                text.clone()
                            },
                        )
                    })
                    .collect(),
            )
        };
        let rows: Vec<Line> = lines
            .iter()
            .flat_map(|line| wrap(&masked(line), width))
            .take(scroll.saturating_add(height + 1))
            .collect();
        *scroll = (*scroll).min(rows.len().saturating_sub(height));
        rows.iter()
            .skip(*scroll)
            .take(height)
            .enumerate()
            .for_each(|(index, line)| self.line(row(area, index), line));
        rows.len() > *scroll + height
    }

    /// A pane's border, heavy if it has the focus. Returns the inside.
    pub fn frame(&mut self, area: Rect, style: FrameStyle, titles: BorderTitles) -> Rect {
        let (kind, role) = if style == FrameStyle::Focused {
            (BorderType::Thick, Role::Accent)
        } else {
            (BorderType::Rounded, Role::Border)
        };
        let block = Block::bordered()
            .border_type(kind)
            .border_style(self.theme.style(role));
        let inside = block.inner(area);
        block.render(area, self.buffer);
        self.titles(area, titles);
        inside
    }

    pub fn titles(&mut self, area: Rect, titles: BorderTitles) {
        let edge = Rect {
            x: area.x + 2,
            width: area.width.saturating_sub(4),
            ..area
        };
        let spaced = |line: Line| {
            if line.width() == 0 {
                line
            } else {
                styled!(Plain => " ").then(line).then(styled!(Plain => " "))
            }
        };
        for (index, left, right) in [
            (0, titles.left, titles.right),
            (
                area.height.saturating_sub(1),
                titles.bottom_left,
                titles.bottom_right,
            ),
        ] {
            let (area, left, right) = (row(edge, index.into()), spaced(left), spaced(right));
            let has_room = left.width() + right.width() < area.width.into();
            self.clear(
                Rect {
                    width: left.width() as u16,
                    ..area
                }
                .intersection(area),
            );
            self.clear(Rect {
                x: area.right().saturating_sub(right.width() as u16),
                width: if has_room { right.width() as u16 } else { 0 },
                ..area
            });
            self.split(area, &left, &right);
        }
    }

    pub fn clear(&mut self, area: Rect) {
        Clear.render(area, self.buffer);
        self.buffer.set_style(
            area,
            self.theme.background.patch(self.theme.style(Role::Plain)),
        );
    }

    pub fn select(&mut self, area: Rect) {
        let mut style = self.theme.style(Role::Selection);
        // Reversed, each colour of the row would become a patch of its own.
        if style.add_modifier.contains(Modifier::REVERSED) {
            style = style
                .fg(self.theme.style(Role::Plain).fg.unwrap_or(Color::Reset))
                .remove_modifier(Modifier::DIM);
        }
        self.buffer.set_style(area, style);
    }

    /// Replaces the glyphs drawn so far with what a terminal that has only ASCII can show.
    pub fn reduce_to_ascii(&mut self) {
        for cell in self.unusual_cells() {
            if let Some((_, plain)) = ASCII
                .iter()
                .find(|(glyphs, _)| glyphs.contains(cell.symbol()))
            {
                cell.set_char(*plain);
            }
        }
    }

    /// The last look at every cell, which also covers what the editor's widget drew.
    pub fn finish(&mut self) {
        for cell in self.unusual_cells() {
            let symbol = report::visible(cell.symbol()).into_owned();
            cell.set_symbol(&symbol);
        }
    }

    /// The cells that hold anything but one printable ASCII character.
    fn unusual_cells(&mut self) -> impl Iterator<Item = &mut Cell> {
        self.buffer
            .content
            .iter_mut()
            .filter(|cell| !matches!(cell.symbol().as_bytes(), [b' '..=b'~']))
    }
}

/// Breaks at spaces where it can. Later rows are indented like the first, and keep a diff's sign.
fn wrap(line: &Line, width: usize) -> Vec<Line> {
    let cells: Vec<(Role, char)> = line
        .0
        .iter()
        .flat_map(|(role, text)| {
            report::visible(text)
                .chars()
                .map(|c| (*role, c))
                .collect::<Vec<_>>()
        })
        .collect();
    let is_lead =
        |(at, (_, c)): &(usize, &(Role, char))| *c == ' ' || (*at == 0 && "+-✓✗?≈≠○".contains(*c));
    let lead = cells
        .iter()
        .enumerate()
        .take_while(is_lead)
        .count()
        .min(width / 3);
    let indent: Vec<(Role, char)> = cells[..lead]
        .iter()
        .map(|(role, c)| (*role, if "+-".contains(*c) { *c } else { ' ' }))
        .collect();
    let (mut rows, mut rest) = (Vec::new(), &cells[..]);
    loop {
        let lead = if rows.is_empty() { &[] } else { &indent[..] };
        let mut used = lead.len();
        let overflows = |(_, c): &(Role, char)| {
            used += c.width().unwrap_or(0);
            used > width
        };
        let end = match rest.iter().position(overflows) {
            Some(full) => rest[..=full]
                .iter()
                .rposition(|(_, c)| *c == ' ')
                .filter(|space| *space > full / 2)
                .unwrap_or(full.max(1)),
            None => rest.len(),
        };
        let pieces = [lead, &rest[..end]].concat();
        rows.push(Line(
            pieces
                .chunk_by(|a, b| a.0 == b.0)
                .map(|run| (run[0].0, run.iter().map(|(_, c)| c).collect()))
                .collect(),
        ));
        rest = &rest[end..];
        rest = &rest[rest.iter().take_while(|(_, c)| *c == ' ').count()..];
        if rest.is_empty() || width == 0 {
            return rows;
        }
    }
}

/// `key label  key label`, with as many pairs as fit.
pub fn hints<'a>(pairs: impl IntoIterator<Item = (&'a str, &'a str)>, width: usize) -> Line {
    let mut line = Line::default();
    for (key, label) in pairs {
        if line.width() + key.width() + label.width() + 2 <= width {
            line.add(Role::Accent, format!(" {key}"))
                .add(Role::Muted, format!(" {label} "));
        }
    }
    line
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wrapped_rows_keep_their_sign_and_fit() {
        let rows = wrap(&styled!(Added => "+ one two three 日本語日本語"), 10);
        assert_eq!(
            rows.iter().map(Line::plain).collect::<Vec<_>>(),
            ["+ one two", "+ three", "+ 日本語日", "+ 本語"]
        );
    }
}
