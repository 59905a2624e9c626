//! Takes the terminal over, lends it out, and gives it back whatever happens.

use std::io::{self, BufWriter, IsTerminal, Stdout, Write};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;
use std::{env, thread};

use anyhow::{Context, Result, ensure};
use crossterm::event::{
    self, DisableBracketedPaste, DisableMouseCapture, EnableBracketedPaste, EnableMouseCapture,
};
use crossterm::terminal::{self, EnterAlternateScreen, LeaveAlternateScreen};
use crossterm::{clipboard, cursor, execute};
use ratatui::backend::CrosstermBackend;
use ratatui::{Frame, Terminal};

use super::worker::Post;
use crate::base::files;

const POLL: Duration = Duration::from_millis(50);
/// Programs that take text for the clipboard, and the variable that shows that they would work.
const CLIPBOARDS: [(&str, &[&str], &str); 3] = [
    ("pbcopy", &[], "HOME"),
    ("wl-copy", &[], "WAYLAND_DISPLAY"),
    ("xclip", &["-selection", "clipboard"], "DISPLAY"),
];

/// Something that needs the terminal itself.
pub enum Handover {
    Edit(PathBuf),
    Suspend,
    Mouse(bool),
    Copy(String),
}

pub struct Screen {
    terminal: Terminal<CrosstermBackend<BufWriter<Stdout>>>,
    input: Arc<Input>,
    has_mouse: bool,
}

#[derive(Default)]
struct Input {
    is_paused: AtomicBool,
    has_ended: AtomicBool,
    /// Held while keys are being waited for.
    reading: Mutex<()>,
}

fn take_over(has_mouse: bool) -> io::Result<()> {
    terminal::enable_raw_mode()?;
    execute!(io::stdout(), EnterAlternateScreen, EnableBracketedPaste)?;
    if has_mouse {
        execute!(io::stdout(), EnableMouseCapture)
    } else {
        Ok(())
    }
}

/// The terminal may be gone, and then there is nothing to restore.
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

impl Screen {
    pub fn enter(post: &Post) -> Result<Self> {
        ensure!(
            io::stdout().is_terminal() && io::stdin().is_terminal(),
            "the TUI needs a terminal; `dryhook replay` prints the same verdicts"
        );
        let report = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            give_back();
            report(panic);
            std::process::exit(2);
        }));
        // The theme decides about colour. Crossterm's own answer to NO_COLOR would also wipe bold and reverse.
        crossterm::style::force_color_output(true);
        let input = Arc::<Input>::default();
        heed_signals(post.clone(), input.clone())?;
        let terminal = Terminal::new(CrosstermBackend::new(BufWriter::with_capacity(
            1 << 16,
            io::stdout(),
        )))?;
        let screen = Self {
            terminal,
            input: input.clone(),
            has_mouse: true,
        };
        take_over(true)?;
        let post = post.clone();
        thread::spawn(move || {
            if read_keys(&input, &post).is_err() {
                post.send(|app| app.quits = true);
            }
        });
        Ok(screen)
    }

    pub fn draw(&mut self, draw: impl FnOnce(&mut Frame)) -> io::Result<()> {
        self.terminal.draw(draw).map(drop)
    }

    pub fn hand_over(&mut self, handover: Handover) -> Result<()> {
        match handover {
            Handover::Mouse(on) => {
                self.has_mouse = on;
                Ok(if on {
                    execute!(io::stdout(), EnableMouseCapture)
                } else {
                    execute!(io::stdout(), DisableMouseCapture)
                }?)
            }
            Handover::Copy(text) => copy(&text),
            Handover::Edit(path) => self.lend(|| {
                let editor = ["VISUAL", "EDITOR"]
                    .iter()
                    .flat_map(env::var)
                    .find(|name| !name.trim().is_empty());
                let words = shlex::split(editor.as_deref().unwrap_or("vi")).unwrap_or_default();
                let (program, args) = words.split_first().context("$EDITOR is not a command")?;
                let status = Command::new(program)
                    .args(args)
                    .arg(path)
                    .status()
                    .with_context(|| format!("cannot start {program}"))?;
                ensure!(status.success(), "{program} ended with {status}");
                Ok(())
            }),
            Handover::Suspend => self.lend(suspend),
        }
    }

    fn lend(&mut self, borrower: impl FnOnce() -> Result<()>) -> Result<()> {
        self.input.is_paused.store(true, Ordering::SeqCst);
        let reading = self.input.reading.lock();
        give_back();
        let result = keeping_modes(borrower);
        take_over(self.has_mouse)?;
        // Unlike `clear`, this does not ask the terminal where its cursor is.
        self.terminal.resize(self.terminal.size()?.into())?;
        drop(reading);
        self.input.is_paused.store(false, Ordering::SeqCst);
        result
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        self.input.has_ended.store(true, Ordering::SeqCst);
        // The reader must not take a key that is meant for whatever comes next.
        drop(self.input.reading.lock());
        give_back();
    }
}

fn read_keys(input: &Input, post: &Post) -> io::Result<()> {
    while !input.has_ended.load(Ordering::SeqCst) {
        if input.is_paused.load(Ordering::SeqCst) {
            thread::sleep(POLL);
            continue;
        }
        let _reading = input.reading.lock();
        if event::poll(POLL)? {
            let event = event::read()?;
            post.send(move |app| app.handle(event));
        }
    }
    Ok(())
}

/// Through the system's own tool, or else through the terminal.
fn copy(text: &str) -> Result<()> {
    let usable = CLIPBOARDS.iter().find(|(program, _, variable)| {
        env::var_os(variable).is_some() && files::on_path(program).is_some()
    });
    let Some((program, args, _)) = usable else {
        return Ok(execute!(
            io::stdout(),
            clipboard::CopyToClipboard::to_clipboard_from(text)
        )?);
    };
    let mut child = Command::new(program)
        .args(*args)
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()?;
    child
        .stdin
        .take()
        .context("no pipe")?
        .write_all(text.as_bytes())?;
    ensure!(child.wait()?.success(), "{program} could not copy");
    Ok(())
}

#[cfg(unix)]
fn heed_signals(post: Post, input: Arc<Input>) -> io::Result<()> {
    use signal_hook::consts::*;
    let mut signals =
        signal_hook::iterator::Signals::new([SIGTERM, SIGHUP, SIGINT, SIGQUIT, SIGTSTP])?;
    thread::spawn(move || {
        for signal in signals
            .forever()
            .take_while(|_| !input.has_ended.load(Ordering::SeqCst))
        {
            // While an editor has the terminal, Ctrl-C is meant for it, and Ctrl-Z for both.
            match (signal, input.is_paused.load(Ordering::SeqCst)) {
                (SIGINT, true) => {}
                (SIGTSTP, true) => drop(suspend()),
                (SIGTSTP, false) => drop(post.send(|app| app.handover = Some(Handover::Suspend))),
                _ => drop(post.send(|app| app.quits = true)),
            }
        }
    });
    Ok(())
}

#[cfg(unix)]
fn suspend() -> Result<()> {
    Ok(signal_hook::low_level::emulate_default_handler(
        signal_hook::consts::SIGTSTP,
    )?)
}

/// An editor that dies can leave the terminal raw, which would then be taken for its normal state.
#[cfg(unix)]
fn keeping_modes(borrower: impl FnOnce() -> Result<()>) -> Result<()> {
    use rustix::termios::{OptionalActions, tcgetattr, tcsetattr};
    let modes = tcgetattr(io::stdin())?;
    let result = borrower();
    tcsetattr(io::stdin(), OptionalActions::Now, &modes)?;
    result
}

#[cfg(not(unix))]
fn keeping_modes(borrower: impl FnOnce() -> Result<()>) -> Result<()> {
    borrower()
}

#[cfg(not(unix))]
fn heed_signals(_: Post, _: Arc<Input>) -> io::Result<()> {
    Ok(())
}

#[cfg(not(unix))]
fn suspend() -> Result<()> {
    anyhow::bail!("this system cannot suspend a program")
}
