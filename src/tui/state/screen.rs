//! How things are shown: the focus, what lies over the panes, and the user's display settings.

use super::picker::Picker;
use super::timeline::Timeline;
use crate::report::Line;
use crate::tui::cursor::ListCursor;
use crate::tui::detail::SidePanel;
use crate::tui::layout::{Areas, Pane};
use crate::tui::overlay::{Menu, Overlay};
use crate::tui::theme::Theme;

/// What the user is typing on the status line.
#[derive(Clone, Copy, PartialEq)]
pub enum Typing {
    /// Words that hide the rows which lack them.
    Filter,
    /// Words that the selection jumps to, with no row hidden.
    Search,
    PickerQuery,
    MenuQuery,
    /// The name that a draft is to get.
    NewName,
}

/// Where the last frame put things. Clicks are looked up in it, and the next frame scrolls on from
/// it. What the frame did not show is `None`, and keeps its place.
#[derive(Default)]
pub struct DrawnLayout {
    pub areas: Areas,
    pub picker: Option<ListCursor>,
    pub timeline_top: Option<usize>,
    pub detail_top: Option<usize>,
    pub overlay_top: Option<usize>,
}

pub struct ScreenState {
    picker: Picker,
    timeline: Timeline,

    focus: Pane,
    /// The pane with the focus fills the screen.
    is_enlarged: bool,
    areas: Areas,
    side_panel: SidePanel,
    /// The first row shown of the detail pane.
    detail_top: usize,
    /// The index of the completion that is picked, while the editor offers any.
    completion: Option<usize>,

    overlay: Option<Overlay>,
    typing: Option<Typing>,
    new_name: String,
    /// What the last action had to say. The next key takes it away.
    notice: Option<Line>,

    theme: Theme,
    /// Secrets and home folders are masked.
    is_private: bool,
    /// The TUI gets the mouse events. Otherwise the terminal keeps them, to select text.
    has_mouse: bool,
}

impl ScreenState {
    pub fn new(theme: Theme) -> Self {
        Self {
            picker: Picker::opened(),
            timeline: Timeline::default(),
            focus: Pane::Timeline,
            is_enlarged: false,
            areas: Areas::default(),
            side_panel: SidePanel::Outcome,
            detail_top: 0,
            completion: None,
            overlay: None,
            typing: None,
            new_name: String::new(),
            notice: None,
            theme,
            is_private: false,
            has_mouse: true,
        }
    }

    pub fn picker(&self) -> &Picker {
        &self.picker
    }

    pub fn picker_mut(&mut self) -> &mut Picker {
        &mut self.picker
    }

    pub fn timeline(&self) -> &Timeline {
        &self.timeline
    }

    pub fn timeline_mut(&mut self) -> &mut Timeline {
        &mut self.timeline
    }

    /// Leaves the picker for the timeline of one session, or of all.
    pub fn open_session(&mut self, session: Option<usize>) {
        self.picker.close();
        self.timeline.open(session);
        self.typing = None;
        self.focus = Pane::Timeline;
    }

    pub fn areas(&self) -> Areas {
        self.areas
    }

    pub fn remember(&mut self, drawn: DrawnLayout) {
        self.areas = drawn.areas;
        if let Some(cursor) = drawn.picker {
            self.picker.set_cursor(cursor);
        }
        if let Some(top) = drawn.timeline_top {
            self.timeline.scroll_to(top);
        }
        if let Some(top) = drawn.detail_top {
            self.detail_top = top;
        }
        if let Some(top) = drawn.overlay_top
            && let Some(overlay) = &mut self.overlay
        {
            overlay.scroll_to(top);
        }
    }
}

/// The panes.
impl ScreenState {
    pub fn focus(&self) -> Pane {
        self.focus
    }

    pub fn set_focus(&mut self, pane: Pane) {
        self.focus = pane;
    }

    /// Whether the editor shows its cursor.
    pub fn is_editing(&self) -> bool {
        self.focus == Pane::Editor && self.overlay.is_none()
    }

    pub fn is_enlarged(&self) -> bool {
        self.is_enlarged
    }

    pub fn toggle_enlarged(&mut self) {
        self.is_enlarged = !self.is_enlarged;
    }

    pub fn return_to_timeline(&mut self) {
        self.focus = Pane::Timeline;
        self.is_enlarged = false;
    }

    pub fn side_panel(&self) -> SidePanel {
        self.side_panel
    }

    pub fn toggle_side_panel(&mut self) {
        self.side_panel = match self.side_panel {
            SidePanel::Outcome => SidePanel::Payload,
            SidePanel::Payload => SidePanel::Outcome,
        };
        self.rewind_detail();
    }

    pub fn detail_top(&self) -> usize {
        self.detail_top
    }

    /// Only drawing knows how long the wrapped text is, so the next frame finds its end.
    pub fn scroll_detail(&mut self, by: isize) {
        self.detail_top = self.detail_top.saturating_add_signed(by);
    }

    pub fn rewind_detail(&mut self) {
        self.detail_top = 0;
    }

    pub fn completion(&self) -> Option<usize> {
        self.completion
    }

    pub fn pick_completion(&mut self, index: usize) {
        self.completion = Some(index);
    }

    pub fn close_completions(&mut self) {
        self.completion = None;
    }
}

/// What lies over the panes.
impl ScreenState {
    pub fn overlay(&self) -> Option<&Overlay> {
        self.overlay.as_ref()
    }

    pub fn overlay_mut(&mut self) -> Option<&mut Overlay> {
        self.overlay.as_mut()
    }

    pub fn open_overlay(&mut self, overlay: Overlay) {
        self.overlay = Some(overlay);
    }

    pub fn close_overlay(&mut self) {
        self.overlay = None;
    }

    pub fn notice(&self) -> Option<&Line> {
        self.notice.as_ref()
    }

    pub fn show_notice(&mut self, notice: Line) {
        self.notice = Some(notice);
    }

    pub fn clear_notice(&mut self) {
        self.notice = None;
    }
}

/// The line at the bottom.
impl ScreenState {
    pub fn typing(&self) -> Option<Typing> {
        self.typing
    }

    /// The line begins with what was last typed for the same purpose.
    pub fn start_typing(&mut self, typing: Typing) {
        self.typing = Some(typing);
    }

    pub fn start_typing_with(&mut self, typing: Typing, text: &str) {
        self.start_typing(typing);
        self.edit_typed(typing, |typed| text.clone_into(typed));
    }

    pub fn stop_typing(&mut self) {
        self.typing = None;
    }

    pub fn typed(&self, typing: Typing) -> &str {
        match typing {
            Typing::Filter => self.timeline.filter(),
            Typing::Search => self.timeline.search(),
            Typing::PickerQuery => self.picker.query(),
            Typing::MenuQuery => self
                .overlay()
                .and_then(Overlay::as_menu)
                .map_or("", Menu::query),
            Typing::NewName => &self.new_name,
        }
    }

    pub fn edit_typed(&mut self, typing: Typing, edit: impl FnOnce(&mut String)) {
        match typing {
            Typing::Filter => self.timeline.edit_filter(edit),
            Typing::Search => self.timeline.edit_search(edit),
            Typing::PickerQuery => self.picker.edit_query(edit),
            Typing::MenuQuery => {
                if let Some(Overlay::Menu(menu)) = &mut self.overlay {
                    menu.edit_query(edit);
                }
            }
            Typing::NewName => edit(&mut self.new_name),
        }
    }
}

/// The user's display settings.
impl ScreenState {
    pub fn theme(&self) -> &Theme {
        &self.theme
    }

    pub fn set_theme(&mut self, theme: Theme) {
        self.theme = theme;
    }

    /// Takes the name of a theme that does not load, so that the next theme is the one after it.
    pub fn pass_over_theme(&mut self, name: &str) {
        self.theme.name = name.into();
    }

    pub fn is_private(&self) -> bool {
        self.is_private
    }

    pub fn toggle_privacy(&mut self) {
        self.is_private = !self.is_private;
    }

    pub fn has_mouse(&self) -> bool {
        self.has_mouse
    }

    pub fn toggle_mouse(&mut self) {
        self.has_mouse = !self.has_mouse;
    }
}
