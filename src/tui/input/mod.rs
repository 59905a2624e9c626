//! Sends each key, paste and click to whatever has the focus.

mod editor;
mod mouse;
mod overlay;
mod typing;

use anyhow::{Result, bail};
use crossterm::event::{Event, KeyCode, KeyEvent, KeyEventKind};

use super::App;
use super::keys::{self, KeyPlace};
use mouse::MouseOutcome;

/// The key that works whatever else is going on.
const INTERRUPT: &str = "Ctrl-C";

impl App {
    pub fn handle(&mut self, event: Event) {
        let is_click = event
            .as_mouse_event()
            .is_some_and(|mouse| mouse.kind.is_down());
        if event.is_key_press() || is_click {
            self.note_input();
        }
        match event {
            Event::Key(key) => receive_key(self, key),
            Event::Paste(text) => paste(self, &text.replace("\r\n", "\n").replace('\r', "\n")),
            Event::Mouse(event) => self.attempt(|app| match mouse::handle(app, event)? {
                MouseOutcome::Done => Ok(()),
                MouseOutcome::PressEnter => press(app, KeyCode::Enter.into()),
            }),
            // After a resize it is enough that the next frame is drawn.
            Event::Resize(..) | Event::FocusGained | Event::FocusLost => {}
        }
    }
}

/// Acts on a key now, or holds it back until the work that earlier keys started is done.
fn receive_key(app: &mut App, key: KeyEvent) {
    // While sessions are being read the verdicts are never current, so no key waits for them.
    if !app.sessions().is_loading() {
        app.notice_edits();
        let name = keys::name(&key);
        if name == INTERRUPT {
            app.drop_held_keys();
        } else if name == "Esc" && app.awaited_task().is_some() {
            app.abandon_task();
            return;
        } else if must_wait(app, &name) {
            app.hold_key(key);
            return;
        }
    }

    if key.kind != KeyEventKind::Release {
        app.screen_mut().clear_notice();
        app.attempt(|app| press(app, key));
    }
}

/// Whether the key has to be held back. Someone who types ahead means the verdicts, or the overlay,
/// that their earlier keys lead to.
fn must_wait(app: &App, name: &str) -> bool {
    if app.awaited_task().is_some() || app.has_held_keys() {
        return true;
    }
    // Stepping needs no verdicts, and must stay quick during a long replay.
    let is_same_list = app.view().request.session == app.timeline().session()
        && app.view().request.shown == *app.timeline().shown();
    if matches!(name, "j" | "k" | "Up" | "Down") && is_same_list && !app.is_about_to_seek_firing() {
        return false;
    }
    let screen = app.screen();
    let acts_on_verdicts = KeyPlace::of(screen) == KeyPlace::Session
        && screen.typing().is_none()
        && screen.overlay().is_none();
    acts_on_verdicts && app.is_replaying()
}

/// Offers the key to the line being typed, an overlay, the completions, the table of keys and the
/// editor, in that order.
fn press(app: &mut App, key: KeyEvent) -> Result<()> {
    let name = keys::name(&key);
    let place = KeyPlace::of(app.screen());
    if name == INTERRUPT {
        app.screen_mut().stop_typing();
        app.screen_mut().close_overlay();
    } else if let Some(purpose) = app.screen().typing() {
        return typing::press(app, purpose, key);
    } else if app.screen().overlay().is_some() {
        return overlay::press(app, key);
    } else if place == KeyPlace::Editor && editor::press_in_completions(app, &name) {
        return Ok(());
    }

    if let Some(binding) = keys::find(&name, place) {
        return (binding.action)(app);
    }
    if place == KeyPlace::Editor {
        return editor::press(app, key);
    }
    if keys::find(&name, KeyPlace::Session).is_some() {
        bail!("That key works once a session is open.");
    }
    Ok(())
}

fn paste(app: &mut App, text: &str) {
    let screen = app.screen();
    if let Some(purpose) = screen.typing() {
        typing::paste(app, purpose, text);
    } else if KeyPlace::of(screen) == KeyPlace::Editor && screen.overlay().is_none() {
        editor::insert(app, text);
    }
}
