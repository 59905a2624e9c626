//! Everything that commands print goes through here, so that recorded text never acts on the terminal.

use std::io::{self, BufWriter, IsTerminal, Stdout, Write};

use anyhow::{Result, ensure};
use crossterm::style::{ContentStyle, Stylize};
use serde_json::Value;

use crate::report::{Line, Role, visible};

pub struct Output {
    out: BufWriter<Stdout>,
    has_colour: bool,
}

impl Output {
    pub fn new() -> Self {
        let has_colour = io::stdout().is_terminal()
            && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
        Self {
            out: BufWriter::with_capacity(1 << 16, io::stdout()),
            has_colour,
        }
    }

    pub fn line(&mut self, line: &Line) -> io::Result<()> {
        for (role, text) in &line.0 {
            let style = if self.has_colour {
                style(*role)
            } else {
                ContentStyle::new()
            };
            write!(self.out, "{}", style.apply(visible(text)))?;
        }
        writeln!(self.out)
    }

    pub fn lines(&mut self, lines: &[Line]) -> io::Result<()> {
        lines.iter().try_for_each(|line| self.line(line))
    }

    pub fn json(&mut self, value: &Value) -> io::Result<()> {
        self.text(&json_line(value))
    }

    /// A line that is known to be safe.
    pub fn text(&mut self, line: &str) -> io::Result<()> {
        writeln!(self.out, "{line}")
    }

    pub fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }

    /// Asks a question on the terminal. Without one, it says which flag stands for a yes.
    pub fn confirm(&mut self, question: &str, flag: &str) -> Result<bool> {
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

/// JSON may leave the second range of control characters as they are, and some terminals obey them.
pub fn json_line(value: &Value) -> String {
    let text = serde_json::to_string(value).unwrap_or_default();
    let is_control = |at: usize| text.as_bytes()[at] == 0x7f || text.as_bytes()[at + 1] < 0xa0;
    if !memchr::memchr2_iter(0x7f, 0xc2, text.as_bytes()).any(is_control) {
        return text;
    }
    text.chars()
        .map(|c| {
            if c.is_control() {
                format!("\\u{:04x}", c as u32)
            } else {
                c.into()
            }
        })
        .collect()
}

/// Prints a message on stderr.
pub fn tell(message: &str) {
    for line in message.lines() {
        // There is nowhere else to say that stderr is closed.
        let _ = writeln!(io::stderr(), "{}", visible(line));
    }
}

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
