//! Where each pane goes: a pure function of the size and the focus.

use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect, Size};

/// Below this, there is only a request for more room.
pub const SMALLEST: Size = Size::new(36, 9);
/// Below this, one pane is shown at a time.
const SEVERAL_PANES: Size = Size::new(60, 16);
/// Below this width, the editor and the detail take turns, and there is no minimap.
pub const WIDE: u16 = 100;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Pane {
    #[default]
    Timeline,
    Editor,
    Detail,
}

/// What the layout depends on, besides the size of the screen.
#[derive(Clone, Copy, Default)]
pub struct Arrangement {
    pub focus: Pane,
    /// The pane with the focus has the whole body to itself.
    pub is_enlarged: bool,
    /// There is a line that says what to try next, as in the demo.
    pub has_tour: bool,
}

/// The regions of the screen. One that is not shown is empty.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Areas {
    pub header: Rect,
    pub tour: Rect,
    /// The room that the three panes share.
    pub body: Rect,
    pub timeline: Rect,
    pub editor: Rect,
    pub detail: Rect,
    /// The rows of the picker or of a menu, once one is drawn.
    pub list: Rect,
    pub status: Rect,
    pub footer: Rect,
}

pub fn areas(screen: Rect, arrangement: Arrangement) -> Areas {
    let is_small = screen.width < SEVERAL_PANES.width || screen.height < SEVERAL_PANES.height;
    let is_wide = screen.width >= WIDE;
    let tour_rows = if !arrangement.has_tour || is_small {
        0
    } else if is_wide {
        1
    } else {
        2
    };

    let rows = [Length(1), Length(tour_rows), Fill(1), Length(1), Length(1)];
    let [header, tour, body, status, footer] = Layout::vertical(rows).areas(screen);
    let mut areas = Areas {
        header,
        tour,
        body,
        status,
        footer,
        ..Areas::default()
    };

    if arrangement.is_enlarged || is_small {
        areas.place_one_pane(arrangement.focus);
    } else if is_wide {
        areas.place_three_panes();
    } else {
        areas.place_two_panes(arrangement.focus);
    }
    areas
}

impl Areas {
    fn place_one_pane(&mut self, focus: Pane) {
        match focus {
            Pane::Timeline => self.timeline = self.body,
            Pane::Editor => self.editor = self.body,
            Pane::Detail => self.detail = self.body,
        }
    }

    /// The timeline always stays, since its verdicts follow what is typed in the editor.
    fn place_two_panes(&mut self, focus: Pane) {
        let [top, bottom] = Layout::vertical([Fill(9), Fill(11)]).areas(self.body);
        self.timeline = top;
        match focus {
            Pane::Editor => self.editor = bottom,
            Pane::Timeline | Pane::Detail => self.detail = bottom,
        }
    }

    fn place_three_panes(&mut self) {
        let [top, bottom] = Layout::vertical([Fill(3), Fill(2)]).areas(self.body);
        let [left, right] = Layout::horizontal([Fill(17), Fill(13)]).areas(top);
        self.timeline = left;
        self.editor = right;
        self.detail = bottom;
    }
}

#[cfg(test)]
mod tests {
    use super::Pane::{Detail, Editor, Timeline};
    use super::*;

    #[track_caller]
    fn check(width: u16, height: u16, focus: Pane, expected: &[Pane]) {
        let arrangement = Arrangement {
            focus,
            ..Arrangement::default()
        };
        let areas = areas(Rect::new(0, 0, width, height), arrangement);
        let panes = [
            (Timeline, areas.timeline),
            (Editor, areas.editor),
            (Detail, areas.detail),
        ];
        let shown: Vec<Pane> = panes
            .into_iter()
            .filter(|(_, area)| !area.is_empty())
            .map(|(pane, _)| pane)
            .collect();
        assert_eq!(shown, expected);
    }

    #[test]
    fn panes_are_shed_in_steps() {
        check(100, 16, Timeline, &[Timeline, Editor, Detail]);
        check(99, 16, Timeline, &[Timeline, Detail]);
        check(60, 16, Editor, &[Timeline, Editor]);
        check(59, 16, Detail, &[Detail]);
        check(120, 15, Editor, &[Editor]);
    }
}
