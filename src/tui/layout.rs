//! Where each pane goes: a pure function of the size, the focus and how much the panes hold.
//!
//! Nothing here depends on the selected row, so the panes hold still while the user steps.

use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect, Size};

/// Below this, there is only a request for more room.
pub const SMALLEST: Size = Size::new(36, 9);
/// Below this, one pane is shown at a time.
const SEVERAL_PANES: Size = Size::new(60, 16);
/// Below this width, the editor and the detail take turns, and there is no minimap.
pub const WIDE: u16 = 100;
/// The border and the headings of the timeline.
const AROUND_TIMELINE: u16 = 3;
const MIN_TIMELINE_HEIGHT: u16 = 7;
const MIN_DETAIL_HEIGHT: u16 = 8;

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
    /// How many rows the timeline has when nothing narrows them.
    pub timeline_rows: usize,
    /// What the editor would need for its whole file; `None` if there is no rule.
    pub editor: Option<Size>,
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
        areas.place_three_panes(arrangement);
    } else {
        areas.place_two_panes(arrangement);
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
    fn place_two_panes(&mut self, arrangement: Arrangement) {
        let is_timeline_first = arrangement.focus == Pane::Timeline;
        let [top, bottom] = self.split_rows(timeline_height(arrangement), is_timeline_first);
        self.timeline = top;
        match arrangement.focus {
            Pane::Editor => self.editor = bottom,
            Pane::Timeline | Pane::Detail => self.detail = bottom,
        }
    }

    fn place_three_panes(&mut self, arrangement: Arrangement) {
        let editor = arrangement.editor.unwrap_or_default();
        let is_editing = arrangement.focus == Pane::Editor;
        // The text changes with each key, and the pane that holds it must not.
        let editor = if is_editing { Size::MAX } else { editor };
        let wanted = timeline_height(arrangement).max(editor.height);
        let [top, bottom] = self.split_rows(wanted, arrangement.focus != Pane::Detail);

        let percent = if is_editing { 48 } else { 38 };
        let editor_width = editor
            .width
            .min((u32::from(top.width) * percent / 100) as u16);
        let [left, right] = Layout::horizontal([Fill(1), Length(editor_width)]).areas(top);
        self.timeline = left;
        self.editor = right;
        self.detail = bottom;
    }

    /// The part with the focus gets about two thirds, but the upper one no more than it wants.
    fn split_rows(&self, wanted: u16, has_top_focus: bool) -> [Rect; 2] {
        let height = self.body.height;
        let most = if has_top_focus {
            height - (height * 3 / 8).max(MIN_DETAIL_HEIGHT).min(height / 2)
        } else {
            (height / 3).max(MIN_TIMELINE_HEIGHT).min(height / 2)
        };
        let top = wanted.max(MIN_TIMELINE_HEIGHT).min(most);
        Layout::vertical([Length(top), Fill(1)]).areas(self.body)
    }
}

fn timeline_height(arrangement: Arrangement) -> u16 {
    let rows = u16::try_from(arrangement.timeline_rows).unwrap_or(u16::MAX);
    rows.saturating_add(AROUND_TIMELINE)
}

#[cfg(test)]
mod tests {
    use super::Pane::{Detail, Editor, Timeline};
    use super::*;

    #[track_caller]
    fn check(width: u16, height: u16, focus: Pane, expected: &[Pane]) {
        let arrangement = Arrangement {
            focus,
            editor: Some(Size::new(40, 20)),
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

    /// The width and the height of the timeline, with this many rows and a rule of this width.
    fn timeline(screen: [u16; 2], focus: Pane, rows: usize, rule: Option<u16>) -> [u16; 2] {
        let arrangement = Arrangement {
            focus,
            timeline_rows: rows,
            editor: rule.map(|width| Size::new(width, 10)),
            ..Arrangement::default()
        };
        let pane = areas(Rect::new(0, 0, screen[0], screen[1]), arrangement).timeline;
        [pane.width, pane.height]
    }

    #[test]
    fn room_goes_to_the_content_and_to_the_focus() {
        assert_eq!(timeline([120, 32], Timeline, 500, None), [120, 19]);
        assert_eq!(timeline([120, 32], Timeline, 500, Some(30)), [90, 19]);
        assert_eq!(timeline([120, 32], Timeline, 500, Some(200)), [75, 19]);
        assert_eq!(timeline([120, 32], Editor, 2, Some(30)), [63, 19]);
        assert_eq!(timeline([120, 32], Detail, 500, None), [120, 9]);
        assert_eq!(timeline([120, 32], Timeline, 6, None), [120, 9]);
        assert_eq!(timeline([80, 24], Timeline, 500, Some(30)), [80, 13]);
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
