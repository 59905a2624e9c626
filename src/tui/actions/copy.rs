//! Copying to the clipboard.

use anyhow::{Context, Result};

use crate::base::words;
use crate::report;
use crate::tui::App;
use crate::tui::detail::{self, SidePanel};
use crate::tui::terminal::TerminalRequest;

/// The row's command, file or text, or its payload while that is on screen.
pub fn row(app: &mut App) -> Result<()> {
    let row = app.require_any_row()?;
    let recording = app.view().recording(row.at().recording).clone();
    match app.screen().side_panel() {
        SidePanel::Payload => {
            let text = detail::payload_of(app.view(), row).to_string();
            copy(app, "the payload", text);
        }
        SidePanel::Outcome => {
            let place = report::replay::place(&recording, row.step);
            copy(app, &place, row.text(&recording));
        }
    }
    Ok(())
}

pub fn rule(app: &mut App) -> Result<()> {
    let entry = app.rules().require_current()?;
    let text = entry.buffer().context("This hook has no file.")?.text();
    copy(app, "the rule", text);
    Ok(())
}

fn copy(app: &mut App, what: &str, text: String) {
    app.say(format!("Copied {what}: {}", words::brief(&text, 60)));
    app.ask_terminal(TerminalRequest::Copy(text));
}
