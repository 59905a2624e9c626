//! Leaving the TUI, for good or for a while.

use anyhow::Result;

use crate::report::Line;
use crate::styled;
use crate::tui::App;
use crate::tui::buffer::Buffer;
use crate::tui::overlay::{Choice, Overlay};
use crate::tui::terminal::TerminalRequest;

pub fn suspend(app: &mut App) -> Result<()> {
    app.ask_terminal(TerminalRequest::Suspend);
    Ok(())
}

/// Quits, after asking what is to become of any unsaved edits.
pub fn quit(app: &mut App) -> Result<()> {
    let entries = app.rules().entries().iter();
    let unsaved: Vec<Line> = entries
        .filter(|entry| entry.is_unsaved())
        .map(|entry| styled!(Strong => entry.id()))
        .collect();
    if unsaved.is_empty() || app.is_throwaway() {
        app.quit();
        return Ok(());
    }

    let choices = vec![
        Choice::on_key('s', "save and quit", save_and_quit),
        Choice::on_key('q', "quit, and keep them for next time", keep_and_quit),
        Choice::on_key('d', "discard and quit", discard_and_quit),
    ];
    app.open_overlay(Overlay::page("These have unsaved edits", unsaved, choices));
    Ok(())
}

fn save_and_quit(app: &mut App) -> Result<()> {
    for index in 0..app.rules().entries().len() {
        app.save_entry(index)?;
    }
    app.quit();
    Ok(())
}

/// The TUI stays open if an edit cannot be set aside, as on a full disk.
fn keep_and_quit(app: &mut App) -> Result<()> {
    app.rules_mut()
        .buffers_mut()
        .try_for_each(Buffer::ensure_kept)?;
    app.quit();
    Ok(())
}

fn discard_and_quit(app: &mut App) -> Result<()> {
    app.rules_mut()
        .buffers_mut()
        .try_for_each(Buffer::discard)?;
    app.quit();
    Ok(())
}
