//! Keys for a menu or a page.

use anyhow::{Result, bail};
use crossterm::event::KeyEvent;

use crate::tui::state::Typing;
use crate::tui::{App, keys};

const PAGE_ROWS: isize = 10;

pub fn press(app: &mut App, key: KeyEvent) -> Result<()> {
    let screen = app.screen_mut();
    let Some(overlay) = screen.overlay_mut() else {
        return Ok(());
    };
    let name = keys::name(&key);

    // A choice comes first, so that it can take a key such as `q` from the list below.
    if let Some(choice) = overlay
        .choices()
        .iter()
        .find(|choice| choice.key.name() == name)
    {
        let action = choice.action.clone();
        screen.close_overlay();
        return action(app);
    }

    match name.as_str() {
        "j" | "Down" => overlay.step(1),
        "k" | "Up" => overlay.step(-1),
        "PgDn" | "Space" => overlay.step(PAGE_ROWS),
        "PgUp" => overlay.step(-PAGE_ROWS),
        "g" | "Home" => overlay.step(isize::MIN),
        "G" | "End" => overlay.step(isize::MAX),
        "/" if overlay.as_menu().is_some() => screen.start_typing(Typing::MenuQuery),
        "Esc" | "q" | "n" => screen.close_overlay(),
        "Enter" if overlay.choices().is_empty() => screen.close_overlay(),
        _ => bail!("The keys that work here are on the bottom line."),
    }
    Ok(())
}
