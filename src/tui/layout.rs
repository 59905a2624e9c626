//! Where each pane goes: a pure function of the size and the focus.

use ratatui::layout::{Constraint, Layout, Rect, Size};

pub const SMALLEST: Size = Size::new(36, 9);
/// Below this, one pane is shown at a time.
const SEVERAL: (u16, u16) = (60, 16);
/// Below this, the editor and the detail take turns, and there is no minimap.
pub const WIDE: u16 = 100;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Pane {
    #[default]
    Timeline,
    Editor,
    Detail,
}

/// A pane that is not shown is empty.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Areas {
    pub header: Rect,
    pub tour: Rect,
    pub body: Rect,
    pub timeline: Rect,
    pub editor: Rect,
    pub detail: Rect,
    /// The rows of the picker or of a menu, once one is drawn.
    pub list: Rect,
    pub status: Rect,
    pub footer: Rect,
}

/// What the layout depends on, besides the size of the screen.
#[derive(Clone, Copy, Default)]
pub struct Arrangement {
    pub focus: Pane,
    /// The pane with the focus has the whole body to itself.
    pub is_enlarged: bool,
    pub has_tour: bool,
}

pub fn areas(screen: Rect, arrangement: Arrangement) -> Areas {
    use Constraint::*;
    let Arrangement {
        focus,
        is_enlarged,
        has_tour,
    } = arrangement;
    let is_small = screen.width < SEVERAL.0 || screen.height < SEVERAL.1;
    let tour_rows = if has_tour && !is_small {
        1 + u16::from(screen.width < WIDE)
    } else {
        0
    };
    let [header, tour, body, status, footer] =
        Layout::vertical([Length(1), Length(tour_rows), Fill(1), Length(1), Length(1)])
            .areas(screen);
    let mut areas = Areas {
        header,
        tour,
        body,
        status,
        footer,
        ..Areas::default()
    };
    let mut place = |pane, area| match pane {
        Pane::Timeline => areas.timeline = area,
        Pane::Editor => areas.editor = area,
        Pane::Detail => areas.detail = area,
    };
    if is_enlarged || is_small {
        place(focus, body);
    } else if screen.width < WIDE {
        let [top, bottom] = Layout::vertical([Fill(9), Fill(11)]).areas(body);
        place(Pane::Timeline, top);
        place(
            if focus == Pane::Editor {
                focus
            } else {
                Pane::Detail
            },
            bottom,
        );
    } else {
        let [top, bottom] = Layout::vertical([Fill(3), Fill(2)]).areas(body);
        let [left, right] = Layout::horizontal([Fill(17), Fill(13)]).areas(top);
        [
            (Pane::Timeline, left),
            (Pane::Editor, right),
            (Pane::Detail, bottom),
        ]
        .into_iter()
        .for_each(|(pane, area)| place(pane, area));
    }
    areas
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn panes_are_shed_in_steps() {
        let shown = |width, height, focus| {
            let areas = areas(
                Rect::new(0, 0, width, height),
                Arrangement {
                    focus,
                    ..Arrangement::default()
                },
            );
            [areas.timeline, areas.editor, areas.detail].map(|area| !area.is_empty())
        };
        assert_eq!(shown(120, 32, Pane::Timeline), [true, true, true]);
        assert_eq!(shown(80, 24, Pane::Timeline), [true, false, true]);
        assert_eq!(shown(80, 24, Pane::Editor), [true, true, false]);
        assert_eq!(shown(50, 14, Pane::Detail), [false, false, true]);
    }
}
