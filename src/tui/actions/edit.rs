//! Changing and saving the file in the editor.

use anyhow::{Context, Result, ensure};
use ratatui_textarea::CursorMove;

use crate::base::files;
use crate::report::{self, Line};
use crate::styled;
use crate::tui::App;
use crate::tui::buffer::{Buffer, EditKind};
use crate::tui::overlay::{Choice, Overlay};
use crate::tui::terminal::TerminalRequest;

const DIFF_CONTEXT_LINES: usize = 2;

/// The file that the editor shows.
fn shown_buffer(app: &mut App) -> Result<&mut Buffer> {
    let entry = app.rules_mut().require_current_mut()?;
    entry
        .buffer_mut()
        .context("This hook has no script file; a adopts it as a draft.")
}

pub fn undo(app: &mut App) -> Result<()> {
    ensure!(shown_buffer(app)?.undo()?, "There is nothing to undo.");
    Ok(())
}

pub fn redo(app: &mut App) -> Result<()> {
    ensure!(shown_buffer(app)?.redo()?, "There is nothing to redo.");
    Ok(())
}

pub fn delete_line(app: &mut App) -> Result<()> {
    shown_buffer(app)?.change(EditKind::Other, |area| {
        let row = area.cursor().0.try_into().unwrap_or(u16::MAX);
        area.move_cursor(CursorMove::Jump(row, 0));
        let length_with_newline = area.lines()[area.cursor().0].chars().count() + 1;
        area.delete_str(length_with_newline);
    });
    Ok(())
}

/// Switches the editor between the rule file and its script.
pub fn other_file(app: &mut App) -> Result<()> {
    app.rules_mut().require_current_mut()?.show_other_file()
}

/// The other editor reads the file from disk, so it is saved first.
pub fn in_external_editor(app: &mut App) -> Result<()> {
    let path = shown_buffer(app)?.path().to_owned();
    app.save_current()?;
    app.ask_terminal(TerminalRequest::Edit(path));
    Ok(())
}

pub fn save(app: &mut App) -> Result<()> {
    let buffer = shown_buffer(app)?;
    if buffer.has_changed_on_disk()? {
        let conflict = conflict_page(buffer)?;
        app.open_overlay(conflict);
        return Ok(());
    }

    let path = buffer.path().to_owned();
    app.save_current()?;
    let effect = if app.rules().require_current()?.shows_toml() {
        "Nothing is installed until you export."
    } else {
        "Wherever this script is installed, it runs as saved."
    };
    app.say(format!("Saved {}. {effect}", app.places().show(&path)));
    Ok(())
}

/// Shows how the text on disk differs, and lets the user say which one stays.
fn conflict_page(buffer: &Buffer) -> Result<Overlay> {
    let on_disk = files::plain(&files::read_existing(buffer.path())?);
    let mut lines = vec![
        styled!(Muted => "- is on disk, + is your text"),
        Line::default(),
    ];
    lines.extend(report::changes::diff(
        &on_disk,
        &buffer.text(),
        DIFF_CONTEXT_LINES,
    ));

    let choices = vec![
        Choice::on_key('o', "overwrite it with mine", |app| {
            shown_buffer(app)?.save()
        }),
        Choice::on_key('r', "reload it (u brings mine back)", |app| {
            shown_buffer(app)?.revert()
        }),
    ];
    Ok(Overlay::page(
        "The file has changed on disk",
        lines,
        choices,
    ))
}
