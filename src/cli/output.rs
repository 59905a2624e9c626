//! All that commands print goes through here, so that recorded text never acts on the terminal.

use std::io::{self, BufWriter, ErrorKind, IsTerminal, Stdout, Write};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Result, ensure};
use crossterm::style::{ContentStyle, Stylize};
use serde::Serialize;

use crate::report::{Line, Role, visible};

const BUFFER_BYTES: usize = 1 << 16;

/// Whom a command's results are for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum OutputFormat {
    /// Lines for a person.
    Text,
    /// One JSON object a line, for a program.
    Json,
}

/// Whether the command goes on when nobody reads its output any more.
static OUTLASTS_READER: AtomicBool = AtomicBool::new(false);
/// The error that an `Output` met when it was dropped, and so could not return.
static LATE_ERROR: Mutex<Option<io::Error>> = Mutex::new(None);

/// Has the command run to its end even if its reader leaves, as `head` does. That is for one whose
/// point is a change or an exit code.
pub fn outlast_reader() {
    OUTLASTS_READER.store(true, Ordering::Relaxed);
}

/// Fails unless all that was printed has been written.
pub fn finish() -> io::Result<()> {
    match LATE_ERROR.lock().ok().and_then(|mut error| error.take()) {
        Some(error) => Err(error),
        None => StdoutPipe(io::stdout()).flush(),
    }
}

/// Stdout, which obeys `outlast_reader`.
struct StdoutPipe(Stdout);

impl Write for StdoutPipe {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match self.0.write(bytes) {
            Err(error) if is_ignored(&error) => Ok(bytes.len()),
            written => written,
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        match self.0.flush() {
            Err(error) if is_ignored(&error) => Ok(()),
            flushed => flushed,
        }
    }
}

fn is_ignored(error: &io::Error) -> bool {
    error.kind() == ErrorKind::BrokenPipe && OUTLASTS_READER.load(Ordering::Relaxed)
}

/// Buffered stdout. Dropping it prints what is left, and `finish` tells whether that worked.
pub struct Output {
    stdout: BufWriter<StdoutPipe>,
    has_colour: bool,
}

impl Drop for Output {
    fn drop(&mut self) {
        if let Err(error) = self.flush()
            && let Ok(mut late) = LATE_ERROR.lock()
        {
            late.get_or_insert(error);
        }
    }
}

impl Output {
    pub fn new() -> Self {
        let refuses_colour = std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty());
        Self {
            stdout: BufWriter::with_capacity(BUFFER_BYTES, StdoutPipe(io::stdout())),
            has_colour: io::stdout().is_terminal() && !refuses_colour && obeys_escapes(),
        }
    }

    pub fn line(&mut self, line: &Line) -> io::Result<()> {
        for (role, text) in &line.0 {
            // On Windows, crossterm prints nothing of a styled text where there is no console.
            if self.has_colour {
                write!(self.stdout, "{}", style(*role).apply(visible(text)))?;
            } else {
                write!(self.stdout, "{}", visible(text))?;
            }
        }
        writeln!(self.stdout)
    }

    pub fn lines(&mut self, lines: &[Line]) -> io::Result<()> {
        for line in lines {
            self.line(line)?;
        }
        Ok(())
    }

    pub fn blank_line(&mut self) -> io::Result<()> {
        writeln!(self.stdout)
    }

    /// Prints one row of `--json`.
    pub fn json(&mut self, row: &impl Serialize) -> io::Result<()> {
        self.json_line(&JsonLine::of(row))
    }

    /// Prints a row that was serialized beforehand, as on another thread.
    pub fn json_line(&mut self, line: &JsonLine) -> io::Result<()> {
        writeln!(self.stdout, "{}", line.0)
    }

    pub fn flush(&mut self) -> io::Result<()> {
        self.stdout.flush()
    }

    /// Asks a question on the terminal. Without one, it fails, and names the flag for a yes.
    pub fn confirm(&mut self, question: &str, flag: &str) -> Result<bool> {
        // The user has to see what the question is about.
        self.flush()?;
        ensure!(
            io::stdin().is_terminal(),
            "nothing was changed; without a terminal to ask on, pass {flag}"
        );

        eprint!("{question} [y/N] ");
        let mut answer = String::new();
        io::stdin().read_line(&mut answer)?;
        Ok(matches!(answer.trim().to_lowercase().as_str(), "y" | "yes"))
    }
}

/// Whether the terminal obeys escape sequences. Asking switches them on in a Windows console.
fn obeys_escapes() -> bool {
    #[cfg(windows)]
    return crossterm::ansi_support::supports_ansi();
    #[cfg(not(windows))]
    true
}

/// A value as one line of JSON, with every control character escaped.
pub struct JsonLine(String);

impl JsonLine {
    pub fn of(value: &impl Serialize) -> Self {
        let json = serde_json::to_string(value).unwrap_or_default();
        if !has_high_control(&json) {
            return Self(json);
        }

        let mut escaped = String::with_capacity(json.len());
        for c in json.chars() {
            if c.is_control() {
                escaped.push_str(&format!("\\u{:04x}", c as u32));
            } else {
                escaped.push(c);
            }
        }
        Self(escaped)
    }
}

/// Whether the text has one of U+007F to U+009F. JSON leaves these control characters as they
/// are, and some terminals obey them.
fn has_high_control(text: &str) -> bool {
    // Searching bytes is much faster than decoding. In UTF-8, these are 7F, and C2 80 to C2 9F.
    let bytes = text.as_bytes();
    memchr::memchr2_iter(0x7f, 0xc2, bytes).any(|at| bytes[at] == 0x7f || bytes[at + 1] < 0xa0)
}

/// Prints a message on stderr.
pub fn tell(message: &str) {
    for line in message.lines() {
        // There is nowhere else to say that stderr is closed.
        let _ = writeln!(io::stderr(), "{}", visible(line));
    }
}

/// The look of a role, in the terminal's own palette so that it suits any background.
fn style(role: Role) -> ContentStyle {
    let plain = ContentStyle::new();
    match role {
        Role::Muted | Role::Label | Role::Border | Role::Comment => plain.dim(),
        Role::Strong => plain.bold(),
        Role::Accent | Role::Prompt | Role::Rewrite | Role::Keyword => plain.dark_cyan(),
        Role::Good | Role::Added => plain.dark_green(),
        Role::Bad | Role::Removed | Role::Block => plain.dark_red(),
        Role::Suspect | Role::Wrong | Role::Ask => plain.dark_magenta(),
        Role::Remind | Role::Warn => plain.dark_yellow(),
        Role::Match => plain.underlined(),
        Role::Plain | Role::Selection | Role::Quoted | Role::Constant => plain,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(text: &str, expected: &str) {
        let JsonLine(json) = JsonLine::of(&text);
        assert_eq!(json, expected);
        assert_eq!(serde_json::from_str::<String>(&json).unwrap(), text);
    }

    #[test]
    fn json_has_no_raw_control_character() {
        check("£ é", r#""£ é""#);
        check("\x1b[2J\n", r#""\u001b[2J\n""#);
        check("a\x7f", r#""a\u007f""#);
        check("£\u{9b}2J", r#""£\u009b2J""#);
    }
}
