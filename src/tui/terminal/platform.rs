//! Signals, suspending and terminal modes, which only Unix has.

#[cfg(not(unix))]
pub use elsewhere::{heed_signals, keeping_modes, suspend};
#[cfg(unix)]
pub use unix::{heed_signals, keeping_modes, suspend};

#[cfg(unix)]
mod unix {
    use std::ffi::c_int;
    use std::sync::Arc;
    use std::{io, thread};

    use anyhow::Result;
    use rustix::termios::{OptionalActions, tcgetattr, tcsetattr};
    use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP};
    use signal_hook::iterator::Signals;
    use signal_hook::low_level::emulate_default_handler;

    use crate::tui::App;
    use crate::tui::terminal::TerminalRequest;
    use crate::tui::terminal::keyboard::Keyboard;
    use crate::tui::worker::UiSender;

    /// Turns signals into messages, so that the terminal is restored and unsaved edits are kept.
    pub fn heed_signals(ui: UiSender, keyboard: Arc<Keyboard>) -> io::Result<()> {
        let mut signals = Signals::new([SIGTERM, SIGHUP, SIGINT, SIGQUIT, SIGTSTP])?;
        thread::spawn(move || {
            for signal in signals.forever() {
                if keyboard.has_ended() {
                    break;
                }
                heed(signal, &ui, &keyboard);
            }
        });
        Ok(())
    }

    fn heed(signal: c_int, ui: &UiSender, keyboard: &Keyboard) {
        // While an editor has the terminal, Ctrl-C is meant for it, and Ctrl-Z for both.
        let is_lent = keyboard.is_paused();
        match signal {
            SIGINT if is_lent => {}
            SIGTSTP if is_lent => {
                let _ = suspend();
            }
            SIGTSTP => {
                ui.send(|app| app.ask_terminal(TerminalRequest::Suspend));
            }
            _ => {
                ui.send(App::quit);
            }
        }
    }

    /// Stops the process as Ctrl-Z would, and returns once it is continued.
    pub fn suspend() -> Result<()> {
        Ok(emulate_default_handler(SIGTSTP)?)
    }

    /// Restores the terminal's modes after `borrower`. An editor that dies can leave the terminal
    /// raw, which would then be taken for its normal state.
    pub fn keeping_modes(borrower: impl FnOnce() -> Result<()>) -> Result<()> {
        let modes = tcgetattr(io::stdin())?;
        let result = borrower();
        tcsetattr(io::stdin(), OptionalActions::Now, &modes)?;
        result
    }
}

#[cfg(not(unix))]
mod elsewhere {
    use std::io;
    use std::sync::Arc;

    use anyhow::{Result, bail};

    use crate::tui::terminal::keyboard::Keyboard;
    use crate::tui::worker::UiSender;

    pub fn heed_signals(_: UiSender, _: Arc<Keyboard>) -> io::Result<()> {
        Ok(())
    }

    pub fn suspend() -> Result<()> {
        bail!("this system cannot suspend a program")
    }

    pub fn keeping_modes(borrower: impl FnOnce() -> Result<()>) -> Result<()> {
        borrower()
    }
}
