//! Moving among rows and panes, and narrowing the rows.

use std::num::NonZeroU32;

use anyhow::{Context, Result, bail, ensure};

use super::scripts;
use crate::report::pad;
use crate::styled;
use crate::tui::App;
use crate::tui::layout::Pane;
use crate::tui::overlay::{Choice, MenuItem, Overlay};
use crate::tui::results::RuleResults;
use crate::tui::state::{Direction, Typing};
use crate::tui::view::{ShownRows, next_with_words};

/// The rows of a pane that are not its content: two borders and the heading.
const PANE_CHROME_ROWS: isize = 3;
const TAB_ORDER: [Pane; 3] = [Pane::Timeline, Pane::Editor, Pane::Detail];

/// Moves in whatever list has the focus. `isize::MIN` and `isize::MAX` go to its ends.
pub fn step(app: &mut App, by: isize) -> Result<()> {
    if app.picker().is_open() {
        app.step_picker(by);
    } else if app.screen().focus() == Pane::Detail {
        app.screen_mut().scroll_detail(by);
    } else {
        app.step_timeline(by);
    }
    Ok(())
}

pub fn page(app: &mut App, pages: isize) -> Result<()> {
    let areas = app.screen().areas();
    let area = if app.picker().is_open() {
        areas.list
    } else if app.screen().focus() == Pane::Detail {
        areas.detail
    } else {
        areas.timeline
    };
    let page_rows = (area.height as isize - PANE_CHROME_ROWS).max(1);
    step(app, pages * page_rows)
}

/// Selects the next row on which the rule in the editor fires.
pub fn firing(app: &mut App, direction: Direction) -> Result<()> {
    if app.seek(direction, |row| row.own.is_some()) {
        return Ok(());
    }

    let id = &app.valid_subject()?.rule.id;
    let fires_anywhere =
        RuleResults::of_current(app.view()).is_some_and(|results| results.firings_everywhere > 0);
    if fires_anywhere && app.timeline().session().is_some() {
        bail!("{id} does not fire in this session, but in others: A shows them all.");
    }
    bail!("{id} fires on no row here.")
}

/// Selects the next firing that looks wrong.
pub fn suspect(app: &mut App, direction: Direction) -> Result<()> {
    let found = app.seek(direction, |row| row.is_suspect);
    ensure!(found, "No firing here looks wrong.");
    Ok(())
}

/// Selects the next row whose verdict the edit has changed.
pub fn change(app: &mut App, direction: Direction) -> Result<()> {
    let found = app.seek(direction, |row| row.change.is_some());
    ensure!(found, "Nothing here is newly caught or released.");
    Ok(())
}

/// Starts the typing of words that hide other rows.
pub fn filter(app: &mut App) -> Result<()> {
    let typing = if app.picker().is_open() {
        Typing::PickerQuery
    } else {
        Typing::Filter
    };
    app.screen_mut().start_typing(typing);
    Ok(())
}

/// Starts the typing of words that the selection jumps to.
pub fn search(app: &mut App) -> Result<()> {
    app.screen_mut().start_typing_with(Typing::Search, "");
    Ok(())
}

/// Starts the typing of a call's number.
pub fn search_for_call(app: &mut App) -> Result<()> {
    app.screen_mut().start_typing_with(Typing::Search, "#");
    Ok(())
}

fn go_to_call(app: &mut App, number: NonZeroU32) -> Result<()> {
    let session = app.require_any_row()?.recording;
    let found = app.seek(Direction::Forward, |row| {
        row.recording == session && row.number == Some(number)
    });
    ensure!(found, "This session lists no call {number}.");
    Ok(())
}

pub fn next_match(app: &mut App) -> Result<()> {
    let words = app.timeline().search().to_owned();
    ensure!(!words.is_empty(), "Ctrl-F starts a search.");

    if let Some(number) = words
        .strip_prefix('#')
        .and_then(|number| number.parse().ok())
    {
        return go_to_call(app, number);
    }

    let view = app.view().clone();
    let from = app.timeline().position(&view);
    let search = move || {
        let mut found = next_with_words(&view, from, &format!("\"{words}\""));
        // One word alone was just sought as a phrase.
        if words.contains(|c: char| c.is_whitespace() || c == '"') {
            found = found.or_else(|| next_with_words(&view, from, &words));
        }
        found.with_context(|| format!("No row has `{words}`."))
    };
    app.run_task("Searching", search, |app, row| {
        app.select_row(app.view().position(row.id()));
        app.say("; goes to the next match.");
        Ok(())
    });
    Ok(())
}

pub fn choose_shown_rows(app: &mut App) -> Result<()> {
    let items = vec![
        shown_rows_item(ShownRows::Firings, "where this rule fires"),
        shown_rows_item(ShownRows::Suspects, "firings that look wrong"),
        shown_rows_item(
            ShownRows::NearMisses,
            "passes that look like what the rule is after",
        ),
        shown_rows_item(ShownRows::Changes, "what the edit newly caught or released"),
        shown_rows_item(ShownRows::Marks, "what you have marked"),
        shown_rows_item(ShownRows::All, "every prompt, call and stop"),
    ];
    app.open_overlay(Overlay::menu("Show", "", items));
    Ok(())
}

fn shown_rows_item(shown: ShownRows, about: &str) -> MenuItem {
    MenuItem {
        label: styled!(Strong => pad(shown.name(), 14), Muted => about),
        preview: Vec::new(),
        choices: vec![Choice::on_enter("show", move |app| {
            app.timeline_mut().show_only(shown.clone());
            Ok(())
        })],
    }
}

pub fn focus(app: &mut App, pane: Pane) -> Result<()> {
    if pane == Pane::Editor {
        app.rules().require_current()?;
    }
    app.screen_mut().set_focus(pane);
    Ok(())
}

pub fn cycle_focus(app: &mut App, direction: Direction) -> Result<()> {
    let mut pane = neighbour(app.screen().focus(), direction);
    if pane == Pane::Editor && app.rules().entries().is_empty() {
        pane = neighbour(pane, direction);
    }
    app.screen_mut().set_focus(pane);
    Ok(())
}

fn neighbour(pane: Pane, direction: Direction) -> Pane {
    let position = TAB_ORDER
        .iter()
        .position(|other| *other == pane)
        .unwrap_or(0);
    TAB_ORDER[direction.around(position, 1, TAB_ORDER.len())]
}

/// Undoes one thing that narrows the screen, the innermost first, and at last opens the picker.
pub fn back(app: &mut App) -> Result<()> {
    if app.picker().is_open() {
        back_in_picker(app);
    } else if app.screen().focus() != Pane::Timeline || app.screen().is_enlarged() {
        app.screen_mut().return_to_timeline();
    } else if app.scripts().is_running() {
        scripts::stop(app);
    } else if !app.timeline().sought_words().is_empty() {
        app.timeline_mut().clear_filter();
    } else if *app.timeline().shown() != ShownRows::All {
        app.timeline_mut().show_only(ShownRows::All);
    } else {
        app.open_picker();
    }
    Ok(())
}

fn back_in_picker(app: &mut App) {
    if app.picker().query().is_empty() {
        app.say("q quits.");
    } else {
        app.screen_mut().picker_mut().clear_query();
    }
}
