//! Keys for the editor's text, and for its list of completions.

use anyhow::{Context, Result};
use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

use crate::tui::App;
use crate::tui::buffer::EditKind;
use crate::tui::state::Direction;

/// Hands the key to the text. Typing a character offers completions.
pub fn press(app: &mut App, key: KeyEvent) -> Result<()> {
    let entry = app.rules_mut().require_current_mut()?;
    let buffer = entry
        .buffer_mut()
        .context("This hook has no script file. Esc, then a adopts it as a draft.")?;

    let is_shortcut = key
        .modifiers
        .intersects(KeyModifiers::CONTROL | KeyModifiers::ALT);
    let typed = if is_shortcut {
        None
    } else {
        key.code.as_char()
    };
    // A space ends a run of typing, so that undo goes back a word at a time.
    let is_within_word =
        typed.is_some_and(|letter| letter != ' ') || key.code == KeyCode::Backspace;
    let kind = if is_within_word {
        EditKind::Typing
    } else {
        EditKind::Other
    };
    buffer.change(kind, |area| {
        area.input(key);
    });

    if typed.is_some() {
        app.screen_mut().pick_completion(0);
    } else {
        app.screen_mut().close_completions();
    }
    Ok(())
}

pub fn insert(app: &mut App, text: &str) {
    if let Some(buffer) = app.rules_mut().current_buffer_mut() {
        buffer.change(EditKind::Other, |area| {
            area.insert_str(text);
        });
    }
}

/// True if the key was for the list of completions. Any other key closes the list.
pub fn press_in_completions(app: &mut App, name: &str) -> bool {
    let offered = app.completions();
    let picked = app.screen().completion();
    app.screen_mut().close_completions();
    let Some(picked) = picked.filter(|picked| *picked < offered.len()) else {
        return false;
    };

    let direction = match name {
        "Down" | "Ctrl-N" => Direction::Forward,
        "Up" | "Ctrl-P" => Direction::Backward,
        "Tab" => {
            insert(app, &offered[picked].rest);
            return true;
        }
        _ => return false,
    };
    app.screen_mut()
        .pick_completion(direction.around(picked, 1, offered.len()));
    true
}
