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
//! A key runs an action from `keys`, which changes `App`; `draw` shows it. Whatever can take long (`watch`, `view`,
//! `detail`, `highlight`) runs on another thread and comes back as a message, so a frame never waits.

mod actions;
mod app;
mod buffer;
mod cache;
mod complete;
mod demo;
mod detail;
mod draw;
mod entry;
mod highlight;
mod input;
pub mod keys;
mod layout;
mod overlay;
mod terminal;
pub mod theme;
mod view;
mod watch;
mod worker;

use std::path::PathBuf;
use std::sync::mpsc;
use std::time::Duration;

use anyhow::Result;

pub use demo::demo;

use crate::places::Places;
use crate::transcript::Search;
use app::App;

/// How often progress is redrawn, and how long after the last key unsaved drafts are set aside.
const TICK: Duration = Duration::from_millis(200);

pub struct TuiOptions {
    pub places: Places,
    pub search: Search,
    /// Rule files and folders in place of the drafts.
    pub rules: Vec<PathBuf>,
    pub theme: Option<String>,
    pub ascii: bool,
    pub no_sandbox: bool,
    pub is_demo: bool,
    /// The project is deleted on quitting.
    pub is_throwaway: bool,
}

/// Runs the TUI until the user quits.
pub fn open(options: TuiOptions) -> Result<()> {
    let (post, messages) = mpsc::channel();
    let mut app = App::new(options, worker::Post(post))?;
    let mut screen = terminal::Screen::enter(&app.post)?;
    app.start();
    while !app.quits {
        screen.draw(|frame| draw::draw(&mut app, frame))?;
        let first = if app.is_busy() {
            messages.recv_timeout(TICK).ok()
        } else {
            messages.recv().ok()
        };
        if first.is_none() {
            app.keep_unsaved();
        }
        for message in first.into_iter().chain(messages.try_iter()) {
            message(&mut app);
            if app.quits || app.handover.is_some() {
                break;
            }
        }
        if let Some(handover) = app.handover.take() {
            let done = screen.hand_over(handover);
            app.attempt(|app| done.and_then(|()| app.reload()));
        }
        app.refresh();
    }
    let wants_demo = app
        .wants_demo
        .then(|| (app.options.theme.clone(), app.options.ascii));
    drop((screen, app));
    wants_demo.map_or(Ok(()), |(theme, ascii)| demo(theme.as_deref(), ascii, None))
}
