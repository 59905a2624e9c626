//! Choosing the rule in the editor.
//!
//! An *entry* is an item of the list of rules. Its *subject* is the rule that is replayed for it,
//! which an entry that was never valid lacks. So the two are numbered differently.

use anyhow::{Context, Result};

use super::{preview, scripts, story};
use crate::report::{self, Line, Role, pad};
use crate::rule::Rule;
use crate::styled;
use crate::tui::App;
use crate::tui::entry::RuleEntry;
use crate::tui::overlay::{Choice, MenuItem, Overlay};
use crate::tui::results::RuleResults;
use crate::tui::state::Direction;

pub fn cycle(app: &mut App, direction: Direction) -> Result<()> {
    let rules = app.rules();
    rules.require_current()?;
    app.visit_entry(direction.around(rules.current_index(), 1, rules.entries().len()));
    Ok(())
}

/// Opens the other rule that fires on the selected row, or else the row itself.
pub fn open_firing(app: &mut App) -> Result<()> {
    let Some(other) = app.require_any_row()?.other else {
        return story::read_in_full(app);
    };
    let index = app
        .rules()
        .entry_index(other.subject.into())
        .context("That rule has gone.")?;
    app.select_entry(index);
    Ok(())
}

pub fn list(app: &mut App) -> Result<()> {
    let entries = app.rules().entries().iter().enumerate();
    let items = entries
        .map(|(index, entry)| list_item(app, index, entry))
        .collect();
    let when_empty = "There is no rule yet: c starts one from a row, t from a template, \
                      and H lists your installed hooks.";

    let mut menu = Overlay::menu("Rules", when_empty, items);
    menu.step(app.rules().current_index().cast_signed());
    app.open_overlay(menu);
    Ok(())
}

fn list_item(app: &App, index: usize, entry: &RuleEntry) -> MenuItem {
    let subject_index = app.rules().subject_index(index);
    let results = subject_index.and_then(|subject| RuleResults::of(app.view(), subject));
    let mut label = styled!(Strong => pad(entry.id(), 30) + " ");
    let mut preview = vec![styled!(Muted => app.installation_status(entry))];

    if let Some(problem) = entry.problem() {
        label.add(Role::Bad, format!("✗ {}", problem.message));
    } else if let Some((subject, results)) = entry.subject().zip(results) {
        label = label.then(report::replay::tally_line(results.tally));
        if app.timeline().session().is_some() {
            let everywhere = results.firings_everywhere;
            label.add(Role::Muted, format!("  ({everywhere} in all sessions)"));
        }
        preview.extend(tests_and_notes(&subject.rule, &results));
    } else {
        let obstacle = entry.obstacle().unwrap_or_default();
        label.add(Role::Warn, format!("not replayed: {obstacle}"));
    }

    preview.push(Line::default());
    if let Some(buffer) = entry.buffer() {
        preview.extend(preview::rule(&buffer.text()));
    }
    let choices = vec![Choice::on_enter("open", move |app| open_listed(app, index))];
    MenuItem {
        label,
        preview,
        choices,
    }
}

fn tests_and_notes(rule: &Rule, results: &RuleResults) -> Vec<Line> {
    let mut lines = vec![report::replay::tests(rule, results.tests)];
    if let Some(remark) = results.remark() {
        lines.push(remark);
    }
    for caveat in report::replay::tally_caveats(results.tally, rule) {
        lines.push(caveat.line());
    }
    lines
}

fn open_listed(app: &mut App, index: usize) -> Result<()> {
    // A draft's file can have been deleted while the menu was open.
    let last = app.rules().entries().len().saturating_sub(1);
    app.visit_entry(index.min(last));
    scripts::offer_to_run(app)
}
