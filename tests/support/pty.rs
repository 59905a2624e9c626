//! Drives the real binary in a pseudo-terminal. It waits on the screen, not on the clock.

use std::io::{Read, Write};
use std::sync::{Arc, Condvar, Mutex};
use std::time::{Duration, Instant};

use portable_pty::{Child, CommandBuilder, MasterPty, PtySize};

use super::scratch::Scratch;

const DEADLINE: Duration = Duration::from_secs(30);

pub struct Pty {
    master: Box<dyn MasterPty + Send>,
    pub child: Box<dyn Child + Send + Sync>,
    writer: Box<dyn Write + Send>,
    shared: Arc<(Mutex<Shown>, Condvar)>,
    pub keystrokes: usize,
}

pub struct Shown {
    pub parser: vt100::Parser,
    /// Every byte that the program has written.
    pub bytes: Vec<u8>,
    has_ended: bool,
}

fn size(columns: u16, rows: u16) -> PtySize {
    PtySize {
        rows,
        cols: columns,
        pixel_width: 0,
        pixel_height: 0,
    }
}

impl Pty {
    pub fn start(
        scratch: &Scratch,
        args: &str,
        (columns, rows): (u16, u16),
        env: &[(&str, &str)],
    ) -> Self {
        let pair = portable_pty::native_pty_system()
            .openpty(size(columns, rows))
            .unwrap();
        let mut command = CommandBuilder::new(&scratch.binary);
        command.env_clear();
        scratch
            .env()
            .iter()
            .for_each(|(name, value)| command.env(name, value));
        env.iter()
            .chain(&[("TERM", "xterm-256color")])
            .for_each(|(name, value)| command.env(name, value));
        command.args(shlex::split(args).unwrap());
        command.cwd(&scratch.project);
        let child = pair.slave.spawn_command(command).unwrap();
        let parser = vt100::Parser::new(rows.try_into().unwrap(), columns.try_into().unwrap(), 0);
        let shared = Arc::new((
            Mutex::new(Shown {
                parser,
                bytes: Vec::new(),
                has_ended: false,
            }),
            Condvar::new(),
        ));
        let (mut reader, own) = (pair.master.try_clone_reader().unwrap(), shared.clone());
        std::thread::spawn(move || {
            let mut buffer = vec![0; 1 << 16];
            loop {
                let read = reader.read(&mut buffer).unwrap_or(0);
                let mut shown = own.0.lock().unwrap();
                shown.parser.process(&buffer[..read]);
                shown.bytes.extend(&buffer[..read]);
                shown.has_ended = read == 0;
                own.1.notify_all();
                if read == 0 {
                    return;
                }
            }
        });
        Self {
            writer: pair.master.take_writer().unwrap(),
            master: pair.master,
            child,
            shared,
            keystrokes: 0,
        }
    }

    /// Types characters. `\r` is Enter, and a control character is Ctrl with its letter.
    pub fn press(&mut self, keys: &str) -> &mut Self {
        self.keystrokes += if keys.starts_with('\x1b') {
            1
        } else {
            keys.chars().count()
        };
        self.writer.write_all(keys.as_bytes()).unwrap();
        self
    }

    /// Esc, spelled so that it cannot be taken for Alt with the next key.
    pub fn escape(&mut self) -> &mut Self {
        self.press("\x1b[27u")
    }

    pub fn resize(&mut self, columns: u16, rows: u16) -> &mut Self {
        self.shared
            .0
            .lock()
            .unwrap()
            .parser
            .screen_mut()
            .set_size(rows.try_into().unwrap(), columns.try_into().unwrap());
        self.master.resize(size(columns, rows)).unwrap();
        self
    }

    #[track_caller]
    pub fn wait(&mut self, what: &str, holds: impl Fn(&Shown) -> bool) -> &mut Self {
        let (began, mut shown) = (Instant::now(), self.shared.0.lock().unwrap());
        while !holds(&shown) {
            if shown.has_ended || began.elapsed() > DEADLINE {
                let screen = shown.parser.screen().contents();
                drop(shown);
                panic!("waited in vain for {what}:\n{screen}");
            }
            shown = self
                .shared
                .1
                .wait_timeout(shown, Duration::from_secs(1))
                .unwrap()
                .0;
        }
        drop(shown);
        self
    }

    #[track_caller]
    pub fn sees(&mut self, text: &str) -> &mut Self {
        self.wait(text, |shown| {
            shown.parser.screen().contents().contains(text)
        })
    }

    #[track_caller]
    pub fn loses(&mut self, text: &str) -> &mut Self {
        self.wait(&format!("`{text}` to go"), |shown| {
            !shown.parser.screen().contents().contains(text)
        })
    }

    pub fn look<T>(&self, look: impl FnOnce(&Shown) -> T) -> T {
        look(&self.shared.0.lock().unwrap())
    }

    /// Waits for the end, and requires that the terminal is left as it was found.
    #[track_caller]
    pub fn ends_restored(&mut self) {
        self.wait("the end", |shown| shown.has_ended);
        assert!(self.child.wait().unwrap().success());
        self.look(|shown| {
            let screen = shown.parser.screen();
            assert!(
                !screen.alternate_screen() && !screen.hide_cursor() && !screen.bracketed_paste()
            );
            assert_eq!(screen.mouse_protocol_mode(), vt100::MouseProtocolMode::None);
        });
    }
}

impl Drop for Pty {
    fn drop(&mut self) {
        // It may have ended already.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
