//! Clicks, drags and the wheel. They are looked up in the layout of the last frame.

use anyhow::Result;
use crossterm::event::{MouseButton, MouseEvent, MouseEventKind};
use ratatui::layout::{Position, Rect};

use crate::tui::App;
use crate::tui::actions::sessions;
use crate::tui::buffer::Buffer;
use crate::tui::draw::{EDITOR_GUTTER, minimap_area, rows_area};
use crate::tui::layout::Pane;
use crate::tui::overlay::Overlay;

const WHEEL_ROWS: isize = 3;

pub enum MouseOutcome {
    Done,
    /// The selected item of a menu was clicked, which does what Enter would.
    PressEnter,
}

#[derive(Clone, Copy, PartialEq)]
enum Gesture {
    Click,
    Drag,
    /// By this many rows, downwards.
    Wheel(isize),
}

#[derive(Clone, Copy)]
struct Pointer {
    gesture: Gesture,
    at: Position,
}

impl Pointer {
    /// `None` for what the TUI has no use for, such as other buttons.
    fn of(event: MouseEvent) -> Option<Self> {
        let gesture = match event.kind {
            MouseEventKind::Down(MouseButton::Left) => Gesture::Click,
            MouseEventKind::Drag(MouseButton::Left) => Gesture::Drag,
            MouseEventKind::ScrollDown => Gesture::Wheel(WHEEL_ROWS),
            MouseEventKind::ScrollUp => Gesture::Wheel(-WHEEL_ROWS),
            _ => return None,
        };
        Some(Self {
            gesture,
            at: Position::new(event.column, event.row),
        })
    }

    fn row_in(self, area: Rect) -> Option<usize> {
        area.contains(self.at)
            .then(|| usize::from(self.at.y - area.y))
    }

    fn clicked_row_in(self, area: Rect) -> Option<usize> {
        match self.gesture {
            Gesture::Click => self.row_in(area),
            Gesture::Drag | Gesture::Wheel(_) => None,
        }
    }

    fn rows_scrolled(self) -> isize {
        match self.gesture {
            Gesture::Wheel(rows) => rows,
            Gesture::Click | Gesture::Drag => 0,
        }
    }
}

pub fn handle(app: &mut App, event: MouseEvent) -> Result<MouseOutcome> {
    let Some(pointer) = Pointer::of(event) else {
        return Ok(MouseOutcome::Done);
    };
    let areas = app.screen().areas();
    if let Some(overlay) = app.screen_mut().overlay_mut() {
        return Ok(on_overlay(overlay, pointer, areas.list));
    }

    if app.picker().is_open() {
        on_picker(app, pointer, areas.list)?;
    } else if areas.timeline.contains(pointer.at) {
        on_timeline(app, pointer);
    } else if areas.detail.contains(pointer.at) {
        on_detail(app, pointer);
    } else if areas.editor.contains(pointer.at) {
        on_editor(app, pointer, areas.editor)?;
    }
    Ok(MouseOutcome::Done)
}

fn on_overlay(overlay: &mut Overlay, pointer: Pointer, list: Rect) -> MouseOutcome {
    if let Overlay::Menu(menu) = overlay
        && let Some(row) = pointer.clicked_row_in(list)
        && menu.click(row)
    {
        return MouseOutcome::PressEnter;
    }
    // A step of no rows brings a click below the last item back into the list.
    overlay.step(pointer.rows_scrolled());
    MouseOutcome::Done
}

fn on_picker(app: &mut App, pointer: Pointer, list: Rect) -> Result<()> {
    if let Some(row) = pointer.clicked_row_in(list)
        && app.screen_mut().picker_mut().click(row)
    {
        return sessions::open_picked(app);
    }
    app.step_picker(pointer.rows_scrolled());
    Ok(())
}

fn on_timeline(app: &mut App, pointer: Pointer) {
    if let Gesture::Wheel(rows) = pointer.gesture {
        app.step_timeline(rows);
        return;
    }

    let areas = app.screen().areas();
    let minimap = minimap_area(areas.timeline, areas.body);
    let index = if let Some(row) = pointer.row_in(minimap) {
        // The minimap squeezes all rows into its height, but never stretches them.
        let height = usize::from(minimap.height);
        row * app.view().rows.len().max(height) / height
    } else if let Some(row) = pointer.row_in(rows_area(areas.timeline)) {
        app.timeline().top() + row
    } else {
        app.timeline().position(app.view())
    };
    app.select_row(index);
    app.screen_mut().set_focus(Pane::Timeline);
}

fn on_detail(app: &mut App, pointer: Pointer) {
    match pointer.gesture {
        Gesture::Wheel(rows) => app.screen_mut().scroll_detail(rows),
        Gesture::Click | Gesture::Drag => app.screen_mut().set_focus(Pane::Detail),
    }
}

fn on_editor(app: &mut App, pointer: Pointer, pane: Rect) -> Result<()> {
    let Some(buffer) = app.rules_mut().require_current_mut()?.buffer_mut() else {
        return Ok(());
    };
    match pointer.gesture {
        Gesture::Wheel(rows) => {
            buffer.scroll(rows as i16);
            return Ok(());
        }
        Gesture::Click => buffer.cancel_selection(),
        Gesture::Drag => buffer.keep_selecting(),
    }
    move_cursor_to(buffer, pointer.at, pane);
    app.screen_mut().set_focus(Pane::Editor);
    Ok(())
}

fn move_cursor_to(buffer: &mut Buffer, at: Position, pane: Rect) {
    const BORDER: u16 = 1;
    let row = buffer.area().scroll_offset().0 + at.y.saturating_sub(pane.y + BORDER);
    let column = at.x.saturating_sub(pane.x + BORDER + EDITOR_GUTTER);
    let target = buffer.area().screen_to_data(row.into(), column.into());
    buffer.jump(target.0, target.1);
}
