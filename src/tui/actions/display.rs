//! Switches for how things are shown.

use anyhow::Result;

use crate::tui::App;
use crate::tui::state::Comparison;
use crate::tui::terminal::TerminalRequest;
use crate::tui::theme::{self, Theme};

pub fn enlarge(app: &mut App) -> Result<()> {
    app.screen_mut().toggle_enlarged();
    Ok(())
}

/// Switches the detail pane between the outcome and the JSON that a hook gets.
pub fn payload(app: &mut App) -> Result<()> {
    app.screen_mut().toggle_side_panel();
    Ok(())
}

/// Switches what the column of changes (Δ) compares the rule with.
pub fn comparison(app: &mut App) -> Result<()> {
    match app.timeline().comparison() {
        Comparison::LastSave => {
            app.timeline_mut().compare_with(Comparison::Installed);
            app.say("Δ compares with what is installed; = goes back.");
        }
        Comparison::Installed => {
            app.timeline_mut().compare_with(Comparison::LastSave);
            app.say("Δ compares with the last save.");
        }
    }
    Ok(())
}

pub fn next_theme(app: &mut App) -> Result<()> {
    let names = theme::names(app.places());
    let current = names
        .iter()
        .position(|name| *name == app.screen().theme().name);
    let next = &names[current.map_or(0, |index| (index + 1) % names.len())];

    let theme = Theme::load(Some(next), app.places())
        .inspect_err(|_| app.screen_mut().pass_over_theme(next))?;
    app.screen_mut().set_theme(theme);
    app.say(format!(
        "Theme: {next}. To keep it, set DRYHOOK_THEME={next}."
    ));
    Ok(())
}

pub fn privacy(app: &mut App) -> Result<()> {
    app.screen_mut().toggle_privacy();
    if app.screen().is_private() {
        app.say("Secrets and home folders are masked on screen.");
    } else {
        app.say("Everything is shown as recorded.");
    }
    Ok(())
}

pub fn mouse(app: &mut App) -> Result<()> {
    app.screen_mut().toggle_mouse();
    if app.screen().has_mouse() {
        app.ask_terminal(TerminalRequest::CaptureMouse);
        app.say("The mouse works in dryhook again.");
    } else {
        app.ask_terminal(TerminalRequest::ReleaseMouse);
        app.say("The terminal has the mouse; F2 takes it back.");
    }
    Ok(())
}
