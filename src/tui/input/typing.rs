//! Keys for the status line, while a filter, a search or a name is typed there.

use anyhow::Result;
use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

use super::overlay;
use crate::tui::actions::{drafts, navigate, sessions};
use crate::tui::state::Typing;
use crate::tui::{App, keys};

pub fn press(app: &mut App, typing: Typing, key: KeyEvent) -> Result<()> {
    match key.code {
        KeyCode::Enter => accept(app, typing, key),
        KeyCode::Up | KeyCode::Down if app.screen().overlay().is_some() => overlay::press(app, key),
        KeyCode::Up => navigate::step(app, -1),
        KeyCode::Down => navigate::step(app, 1),
        KeyCode::Esc => {
            cancel(app, typing);
            Ok(())
        }
        _ => {
            app.screen_mut().edit_typed(typing, |text| edit(text, key));
            Ok(())
        }
    }
}

/// The line has room for one line of what is pasted.
pub fn paste(app: &mut App, typing: Typing, pasted: &str) {
    let first_line = pasted.lines().next().unwrap_or_default();
    app.screen_mut()
        .edit_typed(typing, |text| text.push_str(first_line));
}

fn accept(app: &mut App, typing: Typing, enter: KeyEvent) -> Result<()> {
    app.screen_mut().stop_typing();
    match typing {
        // The filter has been in force since its first letter.
        Typing::Filter => Ok(()),
        Typing::Search => navigate::next_match(app),
        Typing::PickerQuery => sessions::open_picked(app),
        Typing::MenuQuery => overlay::press(app, enter),
        Typing::NewName => drafts::finish_rename(app),
    }
}

/// Takes the text away. If there is none, Esc was meant for the menu.
fn cancel(app: &mut App, typing: Typing) {
    let screen = app.screen_mut();
    screen.stop_typing();
    if screen.typed(typing).is_empty() {
        screen.close_overlay();
    }
    screen.edit_typed(typing, String::clear);
}

fn edit(text: &mut String, key: KeyEvent) {
    match key.code {
        KeyCode::Backspace => {
            text.pop();
        }
        KeyCode::Char(letter) if !key.modifiers.contains(KeyModifiers::CONTROL) => {
            text.push(letter)
        }
        KeyCode::Char(_) if keys::name(&key) == "Ctrl-U" => text.clear(),
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(code: KeyCode, modifiers: KeyModifiers, expected: &str) {
        let mut text = String::from("gü");
        edit(&mut text, KeyEvent::new(code, modifiers));
        assert_eq!(text, expected, "{code} with {modifiers}");
    }

    #[test]
    fn a_line_is_edited_at_its_end() {
        check(KeyCode::Char('X'), KeyModifiers::SHIFT, "güX");
        check(KeyCode::Backspace, KeyModifiers::NONE, "g");
        check(KeyCode::Char('u'), KeyModifiers::CONTROL, "");
        check(KeyCode::Char('s'), KeyModifiers::CONTROL, "gü");
        check(KeyCode::F(1), KeyModifiers::NONE, "gü");
    }
}
