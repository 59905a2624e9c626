//! Sends each key, paste and click to whatever has the focus.

use anyhow::Result;
use crossterm::event::{
    Event, KeyCode, KeyEvent, KeyEventKind, KeyModifiers, MouseButton, MouseEvent, MouseEventKind,
};
use ratatui::layout::{Position, Rect};

use super::actions::{draft, navigate};
use super::buffer::EditKind;
use super::complete::{Completion, completions};
use super::draw::{EDITOR_GUTTER, minimap_area, rows_area};
use super::keys::{self, Place};
use super::layout::Pane;
use super::overlay::{Overlay, Typing};
use super::{App, entry::Entry};

const WHEEL_ROWS: isize = 3;
const PAGE_ROWS: isize = 10;

impl App {
    pub fn place(&self) -> Place {
        match self.focus {
            _ if self.picker.is_open => Place::Picker,
            Pane::Editor => Place::Editor,
            _ => Place::Session,
        }
    }

    pub fn handle(&mut self, event: Event) {
        // Someone who types ahead means the verdicts that their earlier keys lead to.
        if let Event::Key(key) = &event
            && self.loading.is_none()
        {
            self.check_entries();
            let acts_on_verdicts =
                self.place() == Place::Session && self.typing.is_none() && self.overlay.is_none();
            let must_wait = (acts_on_verdicts && self.is_replaying())
                || self.task.is_some()
                || !self.held.is_empty();
            match keys::name(key).as_str() {
                "Ctrl-C" => self.held.clear(),
                "Esc" if self.task.take().is_some() => return self.held.clear(),
                "j" | "k" | "Up" | "Down"
                    if self.held.is_empty() && !self.seeks_firing && self.task.is_none() => {}
                _ if must_wait => return self.held.push(event),
                _ => {}
            }
        }
        match event {
            Event::Key(key) if key.kind != KeyEventKind::Release => {
                self.notice = None;
                self.attempt(|app| app.key(key));
            }
            Event::Paste(text) => self.paste(&text.replace("\r\n", "\n").replace('\r', "\n")),
            Event::Mouse(mouse) => self.attempt(|app| app.mouse(mouse)),
            _ => {}
        }
    }

    fn key(&mut self, key: KeyEvent) -> Result<()> {
        let name = keys::name(&key);
        if name == "Ctrl-C" {
            (self.typing, self.overlay) = (None, None);
        } else if let Some(typing) = self.typing {
            return self.type_key(typing, key, &name);
        } else if self.overlay.is_some() {
            return self.overlay_key(key, &name);
        } else if self.place() == Place::Editor && self.complete(&name) {
            return Ok(());
        }
        match keys::find(&name, self.place()) {
            Some(binding) => (binding.action)(self),
            None if self.place() == Place::Editor => self.edit(key),
            None if keys::find(&name, Place::Session).is_some() => {
                anyhow::bail!("That key works once a session is open.")
            }
            None => Ok(()),
        }
    }

    /// The text of the line that is being typed.
    pub fn typed(&mut self, typing: Typing) -> &mut String {
        match (typing, &mut self.overlay) {
            (Typing::Menu, Some(Overlay::Menu(menu))) => &mut menu.query,
            (Typing::Filter, _) => &mut self.filter,
            (Typing::Sessions, _) => &mut self.picker.query,
            (Typing::Name, _) => &mut self.name,
            _ => &mut self.search,
        }
    }

    fn type_key(&mut self, typing: Typing, key: KeyEvent, name: &str) -> Result<()> {
        match (name, key.code) {
            ("Enter", _) => {
                self.typing = None;
                return match typing {
                    Typing::Search => navigate::next_match(self),
                    Typing::Sessions => navigate::open(self),
                    Typing::Menu => self.overlay_key(key, name),
                    Typing::Name => draft::finish_rename(self),
                    Typing::Filter => Ok(()),
                };
            }
            ("Up" | "Down", _) if self.overlay.is_some() => return self.overlay_key(key, name),
            ("Up" | "Down", _) => return navigate::step(self, if name == "Up" { -1 } else { 1 }),
            ("Esc", _) => {
                self.typing = None;
                if std::mem::take(self.typed(typing)).is_empty() {
                    self.overlay = None;
                }
            }
            ("Ctrl-U", _) => self.typed(typing).clear(),
            ("Backspace", _) => drop(self.typed(typing).pop()),
            (_, KeyCode::Char(c)) if !key.modifiers.contains(KeyModifiers::CONTROL) => {
                self.typed(typing).push(c)
            }
            _ => {}
        }
        self.after_typing(typing);
        Ok(())
    }

    fn after_typing(&mut self, typing: Typing) {
        match typing {
            Typing::Filter => self.outdated.view = true,
            Typing::Sessions => self.picker.selected = 0,
            _ => self
                .overlay
                .iter_mut()
                .for_each(|overlay| overlay.step(isize::MIN)),
        }
    }

    fn overlay_key(&mut self, key: KeyEvent, name: &str) -> Result<()> {
        let Some(overlay) = &mut self.overlay else {
            return Ok(());
        };
        let pressed = if key.code == KeyCode::Enter {
            Some('\n')
        } else {
            key.code.as_char().filter(|_| name.len() == 1)
        };
        if let Some(choice) = overlay
            .choices()
            .into_iter()
            .find(|choice| Some(choice.key) == pressed)
        {
            self.overlay = None;
            return (choice.action)(self);
        }
        match name {
            "j" | "Down" => overlay.step(1),
            "k" | "Up" => overlay.step(-1),
            "PgDn" | "Space" => overlay.step(PAGE_ROWS),
            "PgUp" => overlay.step(-PAGE_ROWS),
            "g" | "Home" => overlay.step(isize::MIN),
            "G" | "End" => overlay.step(isize::MAX),
            "/" if matches!(overlay, Overlay::Menu(_)) => self.typing = Some(Typing::Menu),
            "Esc" | "q" | "n" => self.overlay = None,
            "Enter" if overlay.choices().is_empty() => self.overlay = None,
            _ => anyhow::bail!("The keys that work here are on the bottom line."),
        }
        Ok(())
    }

    pub fn completions(&self) -> Vec<Completion> {
        let entry = self
            .entry()
            .filter(|entry| self.completion.is_some() && !entry.shows_script);
        let Some(area) = entry
            .and_then(|entry| entry.toml.as_ref())
            .map(|toml| &toml.area)
        else {
            return Vec::new();
        };
        let (cursor, lines) = (area.cursor(), area.lines());
        let before = lines[..cursor.0].join("\n")
            + "\n"
            + &lines[cursor.0].chars().take(cursor.1).collect::<String>();
        let is_inside_word = lines[cursor.0]
            .chars()
            .nth(cursor.1)
            .is_some_and(char::is_alphanumeric);
        let tools = self
            .loaded
            .iter()
            .flat_map(|loaded| loaded.tools.iter().map(String::as_str));
        if is_inside_word {
            Vec::new()
        } else {
            completions(&before, tools)
        }
    }

    /// True if the key was for the list of completions.
    fn complete(&mut self, name: &str) -> bool {
        let offered = self.completions();
        let Some(picked) = self
            .completion
            .take()
            .filter(|picked| *picked < offered.len())
        else {
            return false;
        };
        match name {
            "Down" | "Ctrl-N" => self.completion = Some((picked + 1) % offered.len()),
            "Up" | "Ctrl-P" => self.completion = Some((picked + offered.len() - 1) % offered.len()),
            "Tab" => self.paste(&offered[picked].rest),
            _ => return false,
        }
        true
    }

    fn edit(&mut self, key: KeyEvent) -> Result<()> {
        let Some(buffer) = self.entry_mut()?.buffer_mut() else {
            anyhow::bail!("This hook has no script file. Esc, then a adopts it as a draft.");
        };
        let typed = key.code.as_char().filter(|_| {
            !key.modifiers
                .intersects(KeyModifiers::CONTROL | KeyModifiers::ALT)
        });
        let kind = if typed.is_some_and(|c| c != ' ') || key.code == KeyCode::Backspace {
            EditKind::Typing
        } else {
            EditKind::Other
        };
        buffer.change(kind, |area| _ = area.input(key));
        self.completion = typed.map(|_| 0);
        Ok(())
    }

    fn paste(&mut self, text: &str) {
        if let Some(typing) = self.typing {
            self.typed(typing)
                .push_str(text.lines().next().unwrap_or_default());
            self.after_typing(typing);
        } else if self.place() == Place::Editor && self.overlay.is_none() {
            let buffer = self
                .entries
                .get_mut(self.current)
                .and_then(Entry::buffer_mut);
            buffer.into_iter().for_each(|buffer| {
                buffer.change(EditKind::Other, |area| _ = area.insert_str(text))
            });
        }
    }

    fn mouse(&mut self, mouse: MouseEvent) -> Result<()> {
        let at = Position::new(mouse.column, mouse.row);
        let wheel = match mouse.kind {
            MouseEventKind::ScrollDown => WHEEL_ROWS,
            MouseEventKind::ScrollUp => -WHEEL_ROWS,
            MouseEventKind::Down(MouseButton::Left) | MouseEventKind::Drag(MouseButton::Left) => 0,
            _ => return Ok(()),
        };
        let is_click = matches!(mouse.kind, MouseEventKind::Down(_));
        let row_in = |area: Rect| area.contains(at).then(|| usize::from(at.y - area.y));
        let areas = self.areas;
        if let Some(overlay) = &mut self.overlay {
            match (row_in(self.areas.list).filter(|_| is_click), &mut *overlay) {
                (Some(row), Overlay::Menu(menu)) if menu.selected == menu.top + row => {
                    return self.key(KeyCode::Enter.into());
                }
                (Some(row), Overlay::Menu(menu)) => menu.selected = menu.top + row,
                _ => {}
            }
            overlay.step(wheel);
        } else if self.picker.is_open {
            match row_in(areas.list).filter(|_| is_click) {
                Some(row) if self.picker.selected == self.picker.top + row => {
                    return navigate::open(self);
                }
                Some(row) => self.picker.selected = self.picker.top + row,
                None => {}
            }
            navigate::step(self, wheel)?;
        } else if areas.timeline.contains(at) {
            let (map, rows) = (
                minimap_area(areas.timeline, areas.body),
                self.view.rows.len(),
            );
            let index = match (row_in(map), row_in(rows_area(areas.timeline))) {
                _ if wheel != 0 => self
                    .view
                    .position(self.selected)
                    .saturating_add_signed(wheel),
                (Some(row), _) => row * rows.max(map.height.into()) / usize::from(map.height),
                (_, Some(row)) => self.scroll.timeline + row,
                _ => self.view.position(self.selected),
            };
            self.selected = self
                .view
                .rows
                .get(index.min(rows.saturating_sub(1)))
                .map_or(self.selected, |row| row.at());
            self.focus = if wheel == 0 {
                Pane::Timeline
            } else {
                self.focus
            };
        } else if areas.detail.contains(at) {
            self.scroll.detail = self.scroll.detail.saturating_add_signed(wheel);
            self.focus = if wheel == 0 { Pane::Detail } else { self.focus };
        } else if areas.editor.contains(at) {
            let Some(buffer) = self.entry_mut()?.buffer_mut() else {
                return Ok(());
            };
            if wheel != 0 {
                buffer.area.scroll((wheel as i16, 0));
                return Ok(());
            }
            let row = buffer.area.scroll_offset().0 + at.y.saturating_sub(areas.editor.y + 1);
            let target = buffer.area.screen_to_data(
                row.into(),
                at.x.saturating_sub(areas.editor.x + 1 + EDITOR_GUTTER)
                    .into(),
            );
            match (is_click, buffer.area.is_selecting()) {
                (true, _) => buffer.area.cancel_selection(),
                (false, false) => buffer.area.start_selection(),
                (false, true) => {}
            }
            buffer.jump(target.0, target.1);
            self.focus = Pane::Editor;
        }
        Ok(())
    }
}
