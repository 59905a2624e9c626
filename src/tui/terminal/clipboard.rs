//! Puts text on the clipboard: through the system's own tool, or else through the terminal.

use std::env;
use std::io::{self, Write};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use crossterm::clipboard::CopyToClipboard;
use crossterm::execute;

use crate::base::files;

/// A program that takes text for the clipboard on its stdin.
struct ClipboardTool {
    program: &'static str,
    args: &'static [&'static str],
    /// The environment variable without which it has no clipboard to write to.
    needs: &'static str,
}

const TOOLS: [ClipboardTool; 3] = [
    ClipboardTool {
        program: "pbcopy",
        args: &[],
        needs: "HOME",
    },
    ClipboardTool {
        program: "wl-copy",
        args: &[],
        needs: "WAYLAND_DISPLAY",
    },
    ClipboardTool {
        program: "xclip",
        args: &["-selection", "clipboard"],
        needs: "DISPLAY",
    },
];

pub fn copy(text: &str) -> Result<()> {
    match TOOLS.iter().find(|tool| tool.is_usable()) {
        Some(tool) => tool.copy(text),
        None => Ok(execute!(
            io::stdout(),
            CopyToClipboard::to_clipboard_from(text)
        )?),
    }
}

impl ClipboardTool {
    fn is_usable(&self) -> bool {
        env::var_os(self.needs).is_some() && files::on_path(self.program).is_some()
    }

    fn copy(&self, text: &str) -> Result<()> {
        let mut child = Command::new(self.program)
            .args(self.args)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()?;
        // The pipe is closed at the end of this statement, which tells the tool that this is all.
        child
            .stdin
            .take()
            .context("no pipe")?
            .write_all(text.as_bytes())?;
        ensure!(child.wait()?.success(), "{} could not copy", self.program);
        Ok(())
    }
}
