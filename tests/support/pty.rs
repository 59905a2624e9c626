//! Drives the real binary in a pseudo-terminal. It waits on the screen, not on the clock.

use std::io::{Read, Write};
use std::sync::{Arc, Condvar, Mutex, MutexGuard};
use std::thread;
use std::time::Duration;

use portable_pty::{Child, CommandBuilder, MasterPty, PtySize};

use super::scratch::Scratch;

/// How long a wait may take before the test fails. It is generous, for the sake of busy machines.
const DEADLINE: Duration = Duration::from_secs(30);

/// The running program. It is killed when this is dropped.
pub struct Pty {
    pub child: Box<dyn Child + Send + Sync>,
    /// How many keys have been pressed.
    pub keystrokes: usize,
    master: Box<dyn MasterPty + Send>,
    keyboard: Box<dyn Write + Send>,
    monitor: Arc<Monitor>,
}

/// What the program has shown so far.
pub struct Shown {
    pub parser: vt100::Parser,
    /// Every byte that the program has written.
    pub bytes: Vec<u8>,
    has_ended: bool,
}

impl Shown {
    fn text(&self) -> String {
        self.parser.screen().contents()
    }
}

/// The screen, shared between the test and the thread that reads the program's output.
struct Monitor {
    shown: Mutex<Shown>,
    changed: Condvar,
}

impl Monitor {
    fn new(columns: u16, rows: u16) -> Self {
        let parser = vt100::Parser::new(rows.try_into().unwrap(), columns.try_into().unwrap(), 0);
        let shown = Shown {
            parser,
            bytes: Vec::new(),
            has_ended: false,
        };
        Self {
            shown: Mutex::new(shown),
            changed: Condvar::new(),
        }
    }

    fn shown(&self) -> MutexGuard<'_, Shown> {
        self.shown.lock().unwrap()
    }

    /// Shows the output until the program ends.
    fn follow(&self, mut output: impl Read) {
        let mut buffer = vec![0; 1 << 16];
        // Linux reports the end of a pseudo-terminal as an error.
        while let Ok(length @ 1..) = output.read(&mut buffer) {
            let mut shown = self.shown();
            shown.parser.process(&buffer[..length]);
            shown.bytes.extend(&buffer[..length]);
            self.changed.notify_all();
        }

        self.shown().has_ended = true;
        self.changed.notify_all();
    }

    /// Waits until the condition holds. If it never does, the error is the screen's last text.
    fn wait_until(&self, holds: impl Fn(&Shown) -> bool) -> Result<(), String> {
        let (shown, _) = self
            .changed
            .wait_timeout_while(self.shown(), DEADLINE, |shown| {
                !holds(shown) && !shown.has_ended
            })
            .unwrap();
        if holds(&shown) {
            Ok(())
        } else {
            Err(shown.text())
        }
    }
}

impl Pty {
    /// Starts dryhook in the scratch project. `args` are split as a shell would, and `env` is added
    /// to the scratch environment.
    pub fn start(
        scratch: &Scratch,
        args: &str,
        (columns, rows): (u16, u16),
        env: &[(&str, &str)],
    ) -> Self {
        let system = portable_pty::native_pty_system();
        let pair = system.openpty(pty_size(columns, rows)).unwrap();
        let child = pair
            .slave
            .spawn_command(command(scratch, args, env))
            .unwrap();

        let monitor = Arc::new(Monitor::new(columns, rows));
        let output = pair.master.try_clone_reader().unwrap();
        let follower = monitor.clone();
        thread::spawn(move || follower.follow(output));

        Self {
            child,
            keystrokes: 0,
            keyboard: pair.master.take_writer().unwrap(),
            master: pair.master,
            monitor,
        }
    }

    /// Types characters. `\r` is Enter, and a control character is Ctrl with its letter.
    pub fn press(&mut self, keys: &str) -> &mut Self {
        let is_escape_sequence = keys.starts_with('\x1b');
        self.keystrokes += if is_escape_sequence {
            1
        } else {
            keys.chars().count()
        };
        self.keyboard.write_all(keys.as_bytes()).unwrap();
        self
    }

    /// Esc, spelled so that it cannot be taken for Alt with the next key.
    pub fn escape(&mut self) -> &mut Self {
        self.press("\x1b[27u")
    }

    pub fn resize(&mut self, columns: u16, rows: u16) -> &mut Self {
        // The screen is resized first, so that it is ready for the program's redrawing.
        self.monitor
            .shown()
            .parser
            .screen_mut()
            .set_size(rows.try_into().unwrap(), columns.try_into().unwrap());
        self.master.resize(pty_size(columns, rows)).unwrap();
        self
    }

    /// Waits until the condition holds. `what` names it in the message of a failure.
    #[track_caller]
    pub fn wait(&mut self, what: &str, holds: impl Fn(&Shown) -> bool) -> &mut Self {
        if let Err(screen) = self.monitor.wait_until(holds) {
            panic!("waited in vain for {what}:\n{screen}");
        }
        self
    }

    /// Waits until the text is on the screen.
    #[track_caller]
    pub fn sees(&mut self, text: &str) -> &mut Self {
        self.wait(text, |shown| shown.text().contains(text))
    }

    /// Waits until the text is not on the screen.
    #[track_caller]
    pub fn loses(&mut self, text: &str) -> &mut Self {
        self.wait(&format!("`{text}` to go"), |shown| {
            !shown.text().contains(text)
        })
    }

    /// Looks at the screen as it is now, without waiting.
    pub fn look<T>(&self, look: impl FnOnce(&Shown) -> T) -> T {
        look(&self.monitor.shown())
    }

    /// Waits for the end, and requires that the terminal is left as it was found.
    #[track_caller]
    pub fn ends_restored(&mut self) {
        self.wait("the end", |shown| shown.has_ended);
        assert!(self.child.wait().unwrap().success());

        let shown = self.monitor.shown();
        let screen = shown.parser.screen();
        assert!(!screen.alternate_screen());
        assert!(!screen.hide_cursor());
        assert!(!screen.bracketed_paste());
        assert_eq!(screen.mouse_protocol_mode(), vt100::MouseProtocolMode::None);
    }
}

impl Drop for Pty {
    fn drop(&mut self) {
        // The program may have ended already.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

fn command(scratch: &Scratch, args: &str, env: &[(&str, &str)]) -> CommandBuilder {
    let mut command = CommandBuilder::new(&scratch.binary);
    command.args(shlex::split(args).unwrap());
    command.cwd(&scratch.project);

    command.env_clear();
    for (name, value) in scratch.env() {
        command.env(name, value);
    }
    for (name, value) in env {
        command.env(name, value);
    }
    command.env("TERM", "xterm-256color");
    command
}

fn pty_size(columns: u16, rows: u16) -> PtySize {
    PtySize {
        rows,
        cols: columns,
        pixel_width: 0,
        pixel_height: 0,
    }
}
