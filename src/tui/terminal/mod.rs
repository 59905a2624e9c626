//! Takes the terminal over, lends it out, and gives it back whatever happens.

mod clipboard;
mod keyboard;
mod platform;

use std::io::{self, BufWriter, IsTerminal, Stdout};
use std::path::{Path, PathBuf};
use std::process::{self, Command};
use std::sync::Arc;
use std::{env, panic};

use anyhow::{Context, Result, ensure};
use crossterm::event::{
    DisableBracketedPaste, DisableMouseCapture, EnableBracketedPaste, EnableMouseCapture,
};
use crossterm::terminal::{self, EnterAlternateScreen, LeaveAlternateScreen};
use crossterm::{cursor, execute};
use ratatui::backend::CrosstermBackend;
use ratatui::{Frame, Terminal};

use super::worker::UiSender;
use keyboard::Keyboard;

/// Large enough for a whole frame to reach the terminal in one write.
const OUTPUT_BUFFER_BYTES: usize = 1 << 16;
const DEFAULT_EDITOR: &str = if cfg!(windows) { "notepad" } else { "vi" };

/// Something that an action needs the terminal itself for. The main loop carries it out.
pub enum TerminalRequest {
    /// Open the file in the user's editor.
    Edit(PathBuf),
    Suspend,
    CaptureMouse,
    ReleaseMouse,
    Copy(String),
}

/// The terminal, for as long as the TUI has it.
pub struct TuiTerminal {
    terminal: Terminal<CrosstermBackend<BufWriter<Stdout>>>,
    keyboard: Arc<Keyboard>,
    has_mouse: bool,
}

impl TuiTerminal {
    /// Takes the terminal over. From here on, its events and signals are sent to `ui`.
    pub fn enter(ui: &UiSender) -> Result<Self> {
        ensure!(
            io::stdout().is_terminal() && io::stdin().is_terminal(),
            "the TUI needs a terminal; `dryhook replay` prints the same verdicts"
        );
        #[cfg(windows)]
        ensure!(
            crossterm::ansi_support::supports_ansi(),
            "the TUI needs a terminal that obeys escape sequences, such as Windows Terminal"
        );
        give_back_on_panic();
        // The theme decides about colour. Crossterm's own answer to NO_COLOR would also wipe bold
        // and reverse.
        crossterm::style::force_color_output(true);
        let keyboard = Arc::<Keyboard>::default();
        platform::heed_signals(ui.clone(), keyboard.clone())?;

        let output = BufWriter::with_capacity(OUTPUT_BUFFER_BYTES, io::stdout());
        let entered = Self {
            terminal: Terminal::new(CrosstermBackend::new(output))?,
            keyboard: keyboard.clone(),
            has_mouse: true,
        };
        entered.take_over()?;
        keyboard.start_reading(ui.clone());
        Ok(entered)
    }

    pub fn draw(&mut self, draw: impl FnOnce(&mut Frame)) -> io::Result<()> {
        self.terminal.draw(draw)?;
        Ok(())
    }

    pub fn carry_out(&mut self, request: TerminalRequest) -> Result<()> {
        match request {
            TerminalRequest::Edit(path) => self.lend(|| run_editor(&path))?,
            TerminalRequest::Suspend => self.lend(platform::suspend)?,
            TerminalRequest::CaptureMouse => {
                self.has_mouse = true;
                execute!(io::stdout(), EnableMouseCapture)?;
            }
            TerminalRequest::ReleaseMouse => {
                self.has_mouse = false;
                execute!(io::stdout(), DisableMouseCapture)?;
            }
            TerminalRequest::Copy(text) => clipboard::copy(&text)?,
        }
        Ok(())
    }

    fn take_over(&self) -> io::Result<()> {
        terminal::enable_raw_mode()?;
        execute!(io::stdout(), EnterAlternateScreen, EnableBracketedPaste)?;
        if self.has_mouse {
            execute!(io::stdout(), EnableMouseCapture)?;
        }
        Ok(())
    }

    /// Lets `borrower` have the terminal in its normal state, and takes it over again afterwards.
    fn lend(&mut self, borrower: impl FnOnce() -> Result<()>) -> Result<()> {
        self.keyboard.pause();
        give_back();
        let result = platform::keeping_modes(borrower);

        self.take_over()?;
        // Resizing has everything drawn anew. Unlike `clear`, it does not ask the terminal where
        // its cursor is.
        self.terminal.resize(self.terminal.size()?.into())?;
        self.keyboard.resume();
        result
    }
}

impl Drop for TuiTerminal {
    fn drop(&mut self) {
        self.keyboard.end();
        give_back();
    }
}

/// Errors are ignored: the terminal may be gone, and then there is nothing to restore.
fn give_back() {
    let _ = execute!(
        io::stdout(),
        DisableMouseCapture,
        DisableBracketedPaste,
        LeaveAlternateScreen,
        cursor::Show
    );
    let _ = terminal::disable_raw_mode();
}

/// A panic on any thread ends the program, with its message on the normal screen.
fn give_back_on_panic() {
    let report = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        give_back();
        report(panic);
        process::exit(2);
    }));
}

fn run_editor(path: &Path) -> Result<()> {
    let editor = ["VISUAL", "EDITOR"]
        .iter()
        .flat_map(env::var)
        .find(|command| !command.trim().is_empty());
    let mut editor = editor.unwrap_or(DEFAULT_EDITOR.into());
    if cfg!(windows) {
        // A backslash in the program's path is no escape.
        editor = editor.replace('\\', "/");
    }
    let words = shlex::split(&editor).unwrap_or_default();
    let (program, args) = words.split_first().context("$EDITOR is not a command")?;

    let status = Command::new(program)
        .args(args)
        .arg(path)
        .status()
        .with_context(|| format!("cannot start {program}"))?;
    ensure!(status.success(), "{program} ended with {status}");
    Ok(())
}
