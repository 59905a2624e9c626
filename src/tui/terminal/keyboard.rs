//! The thread that reads the terminal's events, and keeping it away while others need the keys.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;
use std::{io, thread};

use crossterm::event::{self, Event, KeyCode, KeyModifiers};

use crate::tui::App;
use crate::tui::worker::UiSender;

/// The longest that the reader takes to notice that it is paused or ended.
const POLL: Duration = Duration::from_millis(50);

/// The switches that the reading thread shares with those who pause or end it.
#[derive(Default)]
pub struct Keyboard {
    is_paused: AtomicBool,
    has_ended: AtomicBool,
    /// Held by the reader while it waits for an event.
    reading: Mutex<()>,
}

impl Keyboard {
    pub fn start_reading(self: Arc<Self>, ui: UiSender) {
        thread::spawn(move || {
            // A terminal that cannot be read has gone, and with it the user.
            if self.read_events(&ui).is_err() {
                ui.send(App::quit);
            }
        });
    }

    pub fn is_paused(&self) -> bool {
        self.is_paused.load(Ordering::SeqCst)
    }

    pub fn has_ended(&self) -> bool {
        self.has_ended.load(Ordering::SeqCst)
    }

    /// Once this returns, no key is taken that is meant for another program.
    pub fn pause(&self) {
        self.is_paused.store(true, Ordering::SeqCst);
        self.wait_for_reader();
    }

    pub fn resume(&self) {
        self.is_paused.store(false, Ordering::SeqCst);
    }

    /// Like `pause`, but for good.
    pub fn end(&self) {
        self.has_ended.store(true, Ordering::SeqCst);
        self.wait_for_reader();
    }

    fn wait_for_reader(&self) {
        let _idle = self.reading.lock();
    }

    fn read_events(&self, ui: &UiSender) -> io::Result<()> {
        while !self.has_ended() {
            if self.is_paused() {
                thread::sleep(POLL);
                continue;
            }
            let _reading = self.reading.lock();
            // A pause can have begun since the look above, and found the lock free.
            if !self.is_paused()
                && event::poll(POLL)?
                && let Some(event) = as_on_unix(event::read()?)
            {
                ui.send(move |app| app.handle(event));
            }
        }
        Ok(())
    }
}

/// A Windows console also reports the release of a key, and AltGr as Ctrl with Alt. Many keyboards
/// need AltGr for `\`, `{` and `|`.
fn as_on_unix(event: Event) -> Option<Event> {
    const ALT_GR: KeyModifiers = KeyModifiers::CONTROL.union(KeyModifiers::ALT);

    let Event::Key(mut key) = event else {
        return Some(event);
    };
    if key.is_release() {
        return None;
    }
    if cfg!(windows)
        && key.modifiers.contains(ALT_GR)
        && matches!(key.code, KeyCode::Char(typed) if !typed.is_ascii_alphanumeric())
    {
        key.modifiers.remove(ALT_GR);
    }
    Some(Event::Key(key))
}

#[cfg(test)]
mod tests {
    use crossterm::event::{KeyEvent, KeyEventKind};

    use super::*;

    fn key(typed: char, modifiers: KeyModifiers, kind: KeyEventKind) -> Event {
        Event::Key(KeyEvent::new_with_kind(
            KeyCode::Char(typed),
            modifiers,
            kind,
        ))
    }

    #[test]
    fn a_key_counts_once() {
        let press = key('j', KeyModifiers::NONE, KeyEventKind::Press);
        let release = key('j', KeyModifiers::NONE, KeyEventKind::Release);
        assert_eq!(as_on_unix(press.clone()), Some(press));
        assert_eq!(as_on_unix(release), None);
    }

    #[test]
    #[cfg(windows)]
    fn alt_gr_only_types() {
        let alt_gr = KeyModifiers::CONTROL | KeyModifiers::ALT;
        let typed = as_on_unix(key('{', alt_gr, KeyEventKind::Press));
        assert_eq!(
            typed,
            Some(key('{', KeyModifiers::NONE, KeyEventKind::Press))
        );
    }
}
