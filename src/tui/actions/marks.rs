//! Marking what the rule does on a row as right or wrong. A mark is a test in the rule's file.

use std::slice;

use anyhow::{Context, Result, ensure};

use crate::author::marks::{MarkEdit, MarkableEvent};
use crate::rule::Mark;
use crate::tui::App;
use crate::tui::buffer::Buffer;
use crate::tui::state::Direction;
use crate::tui::view::ShownRows;

pub fn right(app: &mut App) -> Result<()> {
    set(app, |_| Some(Mark::Right))
}

/// Marks the row as one that the rule gets wrong: "wrong" if it fires there, and "missed" if not.
pub fn wrong_or_missed(app: &mut App) -> Result<()> {
    set(app, |event| Some(event.objection()))
}

pub fn remove(app: &mut App) -> Result<()> {
    set(app, |_| None)
}

/// Writes the chosen mark for the selected row into the rule's file, or with `None` removes it.
fn set(app: &mut App, choose: fn(&MarkableEvent) -> Option<Mark>) -> Result<()> {
    let subject = app.valid_subject()?;
    let row = app.require_row()?;
    let view = app.view().clone();
    let asked = view.request.current.zip(app.asked_step(row));
    let (current, step) = asked.with_context(|| {
        format!(
            "{} is not asked about this row, so there is nothing to mark.",
            subject.rule.id
        )
    })?;
    let policy = app.script_policy(slice::from_ref(&subject))?;
    let path = rule_file(app)?.path().to_owned();
    let has_script = subject.rule.script().is_some();

    let work = move || {
        let event = MarkableEvent {
            rule: &subject.rule,
            recording: view.recording(row.at().recording),
            replay: &view.results[row.at().recording][current].replay,
            step,
            policy: &policy,
        };
        event.edit(choose(&event))
    };
    if !has_script {
        return save(app, &work()?);
    }

    app.run_task(
        "Running the script on the mark's test",
        work,
        move |app, edit| {
            // Keys wait for the task, but the mouse does not.
            ensure!(
                rule_file(app)?.path() == path,
                "Another rule is open now, so nothing was marked."
            );
            save(app, &edit)
        },
    );
    Ok(())
}

fn rule_file(app: &mut App) -> Result<&mut Buffer> {
    let entry = app.rules_mut().require_current_mut()?;
    entry
        .toml_mut()
        .context("Marks are kept in a rule file; a adopts this hook as a draft.")
}

fn save(app: &mut App, edit: &MarkEdit) -> Result<()> {
    let toml = rule_file(app)?;
    toml.edit_and_keep_saved(|text| edit.apply(text))?;

    let kept = if toml.is_unsaved() {
        "a test in the unsaved draft"
    } else {
        "saved as a test"
    };
    app.say(confirmation(edit.mark, kept));
    if edit.mark.is_some() {
        select_next_unmarked(app);
    }
    Ok(())
}

fn confirmation(mark: Option<Mark>, kept: &str) -> String {
    match mark {
        None => "The mark is gone.".into(),
        Some(Mark::Right) => format!("Marked right, and {kept}. u undoes it."),
        Some(mark) => {
            format!(
                "Marked {}, and {kept}. F proposes fixes, and u undoes it.",
                mark.name()
            )
        }
    }
}

fn select_next_unmarked(app: &mut App) {
    // In a narrowed list, such as the near misses, rows without a firing are there to be judged
    // too.
    let includes_rows_without_firing = *app.timeline().shown() != ShownRows::All;
    app.seek(Direction::Forward, |row| {
        row.should_fire.is_none() && (row.own.is_some() || includes_rows_without_firing)
    });
}
