//! All that commands print goes through here, so that recorded text never acts on the terminal.

use std::io::{self, BufWriter, IsTerminal, Stdout, Write};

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

/// Buffered stdout. Dropping it prints what is left.
pub struct Output {
    stdout: BufWriter<Stdout>,
    has_colour: bool,
}

impl Output {
    pub fn new() -> Self {
        let refuses_colour = std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty());
        Self {
            stdout: BufWriter::with_capacity(BUFFER_BYTES, io::stdout()),
            has_colour: io::stdout().is_terminal() && !refuses_colour,
        }
    }

    pub fn line(&mut self, line: &Line) -> io::Result<()> {
        for (role, text) in &line.0 {
            let style = if self.has_colour {
                style(*role)
            } else {
                ContentStyle::new()
            };
            write!(self.stdout, "{}", style.apply(visible(text)))?;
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
        Role::Muted | Role::Border | Role::Comment => plain.dim(),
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
