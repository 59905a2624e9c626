//! The terminal UI.
//!
//! ```text
//!  project › session › call 142 of 388
//! ┏━ 1 Timeline ━━━━━━━━━━━━━━━┓╭─ 2 rule.toml ─────╮
//! ┃ rows             │ minimap ┃│ editor     counts │
//! ┗━━━━━━━━━━━━━━━━━━━━━━━━━━━━┛╰───────────────────╯
//! ╭─ 3 Why ───────────╮╭─ Outcome ──────────────────╮
//! ╰───────────────────╯╰────────────────────────────╯
//!  totals
//!  keys
//! ```
//!
//! `input` looks a key up in `keys` and runs one of the `actions`, which changes the `state` that
//! `App` holds. `App::refresh` then starts the `jobs` whose inputs have changed, and `draw` shows
//! what there is. Whatever can take long runs on another thread and comes back as a message, so a
//! frame never waits.

mod actions;
mod app;
mod buffer;
mod cache;
mod complete;
mod cursor;
mod demo;
mod detail;
mod draw;
mod entry;
mod fuzzy;
mod highlight;
mod input;
mod jobs;
pub mod keys;
mod layout;
mod overlay;
mod privacy;
mod results;
mod state;
mod terminal;
pub mod theme;
mod tour;
mod view;
mod watch;
mod worker;

use std::path::PathBuf;
use std::sync::mpsc::Receiver;
use std::time::Duration;

use anyhow::Result;
use ratatui::Frame;

pub use demo::demo;

use crate::places::Places;
use crate::transcript::Search;
use app::{App, TuiExit};
use terminal::TuiTerminal;
use worker::{UiMessage, UiSender};

/// How often progress is redrawn, and how long after the last key unsaved drafts are set aside.
const TICK: Duration = Duration::from_millis(200);

/// The characters that the screen is drawn with.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Charset {
    Unicode,
    Ascii,
}

pub struct TuiOptions {
    pub places: Places,
    pub search: Search,
    /// Rule files and folders in place of the drafts.
    pub rules: Vec<PathBuf>,
    pub theme: Option<String>,
    pub charset: Charset,
    pub no_sandbox: bool,
    pub is_demo: bool,
    /// The project is deleted on quitting.
    pub is_throwaway: bool,
}

/// Runs the TUI until the user quits.
pub fn open(options: TuiOptions) -> Result<()> {
    let theme = options.theme.clone();
    let charset = options.charset;
    match run(options)? {
        TuiExit::Quit => Ok(()),
        TuiExit::OpenDemo => demo(theme.as_deref(), charset, None),
    }
}

/// The main loop. The terminal has been given back when it returns.
fn run(options: TuiOptions) -> Result<TuiExit> {
    let (ui, messages) = UiSender::channel();
    let mut app = App::new(options, ui.clone())?;
    let mut terminal = TuiTerminal::enter(&ui)?;
    app.start();

    loop {
        terminal.draw(|frame| render(&mut app, frame))?;
        handle_messages(&mut app, &messages);
        if let Some(request) = app.take_terminal_request() {
            // Files may have changed while another program had the terminal.
            app.attempt(|app| terminal.carry_out(request).and_then(|()| app.reload()));
        }
        app.refresh();
        if let Some(exit) = app.exit() {
            return Ok(exit);
        }
    }
}

/// Draws a frame, and remembers where it put things.
fn render(app: &mut App, frame: &mut Frame) {
    draw::style_editor(app);
    let drawn = draw::draw(app, frame);
    app.screen_mut().remember(drawn);
}

/// Waits for a message, and handles all that have piled up, so that one frame serves them all.
fn handle_messages(app: &mut App, messages: &Receiver<UiMessage>) {
    let mut next = if app.needs_tick() {
        messages.recv_timeout(TICK).ok()
    } else {
        messages.recv().ok()
    };
    if next.is_none() {
        app.keep_unsaved();
        next = messages.try_recv().ok();
    }

    while let Some(message) = next {
        message(app);
        if app.needs_main_loop() {
            return;
        }
        next = messages.try_recv().ok();
    }
}
