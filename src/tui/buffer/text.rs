//! The text in the editor. The widget wraps all of its lines anew at each key, so it gets only the
//! start of a long text, until the cursor comes near the end of that.

use ratatui::style::Style;
use ratatui_textarea::{CursorMove, DataCursor, TextArea, WrapMode};

const FIRST_LINES: usize = 500;
/// The widget has at least this many lines below the cursor, which is more than a screen shows.
const LINES_AHEAD: usize = 250;

pub struct EditedText {
    area: TextArea<'static>,
    /// What follows the widget's last line, from the line break on.
    rest: String,
}

impl EditedText {
    pub fn new(text: &str) -> Self {
        let end = match text.match_indices('\n').nth(FIRST_LINES - 1) {
            // The widget would drop a carriage return from lines that it is given later.
            Some((end, _)) if !text.contains('\r') => end,
            _ => text.len(),
        };
        let (start, rest) = text.split_at(end);
        Self {
            area: text_area(start),
            rest: rest.into(),
        }
    }

    /// It has every line that can be on screen, and all lines above those.
    pub fn area(&self) -> &TextArea<'static> {
        &self.area
    }

    /// The end of the text that the widget does not have.
    pub fn rest(&self) -> &str {
        &self.rest
    }

    pub fn whole(&self) -> String {
        self.area.lines().join("\n") + &self.rest
    }

    pub fn is(&self, text: &str) -> bool {
        let start = text.strip_suffix(&self.rest);
        start.is_some_and(|start| start.split('\n').eq(self.area.lines()))
    }

    pub fn set_styles(&mut self, cursor: Style, selection: Style) {
        self.area.set_cursor_style(cursor);
        self.area.set_selection_style(selection);
    }

    /// Lets `action` work as if the widget had the whole text.
    pub fn apply(&mut self, action: impl Fn(&mut TextArea<'static>)) {
        if self.rest.is_empty() {
            return action(&mut self.area);
        }

        let mut tried = self.area.clone();
        action(&mut tried);
        if tried.cursor().0 + LINES_AHEAD < tried.lines().len() {
            self.area = tried;
        } else {
            self.hand_over_rest();
            action(&mut self.area);
        }
    }

    fn hand_over_rest(&mut self) {
        let area = &mut self.area;
        let DataCursor(row, column) = area.cursor();
        let cursor = (row, column);
        let selection = area.selection_range();

        area.cancel_selection();
        area.move_cursor(jump_to((usize::MAX, usize::MAX)));
        area.insert_str(std::mem::take(&mut self.rest));

        if let Some((first, last)) = selection {
            area.move_cursor(jump_to(if first == cursor { last } else { first }));
            area.start_selection();
        }
        area.move_cursor(jump_to(cursor));
    }
}

/// The move to a line and column, or to the nearest place that there is.
pub fn jump_to((row, column): (usize, usize)) -> CursorMove {
    let row = row.try_into().unwrap_or(u16::MAX);
    let column = column.try_into().unwrap_or(u16::MAX);
    CursorMove::Jump(row, column)
}

fn text_area(text: &str) -> TextArea<'static> {
    // Unlike `lines`, `split` keeps a final newline, as an empty last line.
    let mut area = TextArea::from(text.split('\n'));
    area.set_wrap_mode(WrapMode::WordOrGlyph);
    area.set_cursor_line_style(Style::new());
    // The widget's own history would be lost whenever the whole text is replaced.
    area.set_max_histories(0);
    area
}

#[cfg(test)]
mod tests {
    use ratatui::buffer::Buffer;
    use ratatui::layout::Rect;
    use ratatui::widgets::Widget;
    use ratatui_textarea::{Input, Key};

    use super::*;

    const KEYS: [Key; 12] = [
        Key::Char('x'),
        Key::Char('>'),
        Key::Char('}'),
        Key::Char('k'),
        Key::Char('y'),
        Key::Enter,
        Key::Backspace,
        Key::Delete,
        Key::Down,
        Key::End,
        Key::PageDown,
        Key::PageUp,
    ];

    fn screen(area: &TextArea) -> Buffer {
        let mut screen = Buffer::empty(Rect::new(0, 0, 12, 90));
        area.render(screen.area, &mut screen);
        screen
    }

    #[test]
    fn keys_work_as_on_the_whole_text() {
        let text = "a line that wraps\n".repeat(FIRST_LINES + 50);
        let mut rng = fastrand::Rng::with_seed(1);
        let mut handed_over = 0;
        for _ in 0..20 {
            let mut edited = EditedText::new(&text);
            let mut whole = text_area(&text);
            for _ in 0..30 {
                assert_eq!(screen(edited.area()), screen(&whole));
                let input = Input {
                    key: KEYS[rng.usize(..KEYS.len())],
                    ctrl: rng.u8(..6) == 0,
                    alt: rng.u8(..3) == 0,
                    shift: rng.bool(),
                };
                whole.input(input.clone());
                edited.apply(|area| {
                    area.input(input.clone());
                });
                assert!(edited.is(&whole.lines().join("\n")), "{input:?}");
                assert_eq!(edited.area().selection_range(), whole.selection_range());
            }
            handed_over += usize::from(edited.rest().is_empty());
        }
        assert!((1..20).contains(&handed_over));
    }
}
