//! Marking what the rule does on a row as right or wrong. A mark is a test in the rule's file.

use anyhow::{Context, Result};

use crate::author::marks;
use crate::author::short_form::Expectation;
use crate::protocol::Verdict;
use crate::rule::Mark;
use crate::tui::App;
use crate::tui::state::Direction;
use crate::tui::view::{Row, ShownRows};

pub fn right(app: &mut App) -> Result<()> {
    set(app, Some(Mark::Right))
}

/// Marks the row as one that the rule gets wrong: "wrong" if it fires there, and "missed" if not.
pub fn wrong_or_missed(app: &mut App) -> Result<()> {
    let mark = if app.selected_row().is_some_and(fires) {
        Mark::Wrong
    } else {
        Mark::Missed
    };
    set(app, Some(mark))
}

pub fn remove(app: &mut App) -> Result<()> {
    set(app, None)
}

/// Whether the rule in the editor fires on the row. An error is no firing.
fn fires(row: Row) -> bool {
    row.own.is_some_and(|verdict| verdict != Verdict::Error)
}

/// Writes the mark for the selected row into the rule's file, or removes it if `mark` is `None`.
fn set(app: &mut App, mark: Option<Mark>) -> Result<()> {
    let rule = app.valid_subject()?.rule;
    let row = app.require_row()?;
    let step = app.asked_step(row).with_context(|| {
        format!(
            "{} is not asked about this row, so there is nothing to mark.",
            rule.id
        )
    })?;
    let recording = app.view().recording(row.at().recording).clone();

    let entry = app.rules_mut().require_current_mut()?;
    let toml = entry
        .toml_mut()
        .context("Marks are kept in a rule file; a adopts this hook as a draft.")?;
    let does_now = if fires(row) {
        Expectation::Fire
    } else {
        Expectation::Pass
    };
    let marked = marks::apply(&toml.text(), &rule, &recording, step, mark, does_now)?;
    toml.replace_and_keep_saved(&marked)?;

    let kept = if toml.is_unsaved() {
        "a test in the unsaved draft"
    } else {
        "saved as a test"
    };
    app.say(confirmation(mark, kept));
    if mark.is_some() {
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
