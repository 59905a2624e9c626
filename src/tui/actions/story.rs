//! Reading a session: a row in full, the rows around events, and the calls behind a verdict.

use anyhow::{Result, ensure};

use crate::tui::App;
use crate::tui::detail;
use crate::tui::overlay::Overlay;
use crate::tui::view::{HiddenRows, RowPart, RowRef};

/// Opens all that is recorded of the selected row as a page.
pub fn read_in_full(app: &mut App) -> Result<()> {
    let row = app.require_any_row()?;
    let view = app.view().clone();
    let is_private = app.screen().is_private();
    app.open_overlay_later("Reading", move || {
        let mut page = detail::in_full(&view, row);
        if is_private {
            page.mask_secrets(&view, row);
        }
        Ok(Overlay::text(page.title, page.outcome))
    });
    Ok(())
}

pub fn toggle_model_text(app: &mut App) -> Result<()> {
    let hidden = app.timeline().hidden();
    app.timeline_mut().hide(HiddenRows {
        model_text: !hidden.model_text,
        ..hidden
    });
    app.say(toggled("The model's text is", hidden.model_text));
    Ok(())
}

pub fn toggle_hook_runs(app: &mut App) -> Result<()> {
    let hidden = app.timeline().hidden();
    app.timeline_mut().hide(HiddenRows {
        hook_runs: !hidden.hook_runs,
        ..hidden
    });
    app.say(toggled("The runs of hooks are", hidden.hook_runs));
    Ok(())
}

fn toggled(subject: &str, was_hidden: bool) -> String {
    format!("{subject} {}.", if was_hidden { "shown" } else { "hidden" })
}

/// Goes to the latest call that the selected row's `seen` counted, or after a block to what the
/// agent did about it. Pressed again, it goes back.
pub fn jump(app: &mut App) -> Result<()> {
    let row = app.require_any_row()?;
    if app.timeline().has_jumped_to(row.id()) {
        app.timeline_mut().jump_back();
        return Ok(());
    }

    let view = app.view().clone();
    let find = move || Ok(detail::related_step(&view, row));
    app.run_task("Looking", find, move |app, step| {
        let Some(step) = step else {
            let went_back = app.timeline_mut().jump_back();
            ensure!(
                went_back,
                "J works where a rule has counted earlier calls, and on a recorded block."
            );
            return Ok(());
        };
        let target = RowRef::new(row.at().recording, step, RowPart::Event);
        app.timeline_mut().jump(row.id(), target);
        app.say("J goes back.");
        Ok(())
    });
    Ok(())
}
