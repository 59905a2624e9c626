//! Choosing which sessions are shown.

use anyhow::{Context, Result, ensure};

use crate::transcript::Search;
use crate::tui::App;

pub fn pick(app: &mut App) -> Result<()> {
    app.open_picker();
    Ok(())
}

pub fn open_picked(app: &mut App) -> Result<()> {
    let row = app.picker().selected_row(app.sessions().loaded());
    let row = row.context("There is no session to open.")?;
    app.open_session(row.session());
    Ok(())
}

/// Switches between all sessions and the one that the selected row is in.
pub fn toggle_all(app: &mut App) -> Result<()> {
    if app.timeline().session().is_some() {
        app.timeline_mut().widen_to_all_sessions();
    } else {
        let session = app.require_any_row()?.at().recording;
        app.timeline_mut().narrow_to(session);
    }
    Ok(())
}

pub fn of_every_project(app: &mut App) -> Result<()> {
    ensure!(!app.is_demo(), "The demo has one project.");
    app.load_sessions(Search::All)
}

pub fn open_demo(app: &mut App) -> Result<()> {
    ensure!(!app.is_demo(), "This is the demo.");
    app.quit_for_demo();
    Ok(())
}
