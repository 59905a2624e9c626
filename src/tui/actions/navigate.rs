//! Moving about, and changing what is shown.

use std::cmp::Reverse;

use anyhow::{Context, Result, bail, ensure};

use crate::report::{self, pad};
use crate::styled;
use crate::transcript::Search;
use crate::tui::App;
use crate::tui::keys::{BINDINGS, Place};
use crate::tui::layout::Pane;
use crate::tui::overlay::{Item, Menu, Overlay, Typing, choice, fuzzy};
use crate::tui::terminal::Handover;
use crate::tui::theme::{self, Theme};
use crate::tui::view::{Row, ShownRows, has_words};

impl App {
    /// The picker's rows, newest first. `None` is "all sessions".
    pub fn picker_rows(&self) -> Vec<Option<usize>> {
        let session = |index: usize| &self.loaded[index].recording.session;
        let mut listed: Vec<usize> = (0..self.loaded.len())
            .filter(|index| !session(*index).steps.is_empty())
            .collect();
        listed.sort_by_key(|index| Reverse(session(*index).started));
        let texts = listed.iter().map(|index| {
            if self.picker.query.is_empty() {
                String::new()
            } else {
                format!(
                    "{} {}",
                    session(*index).title,
                    crate::base::path::name(&session(*index).root)
                )
            }
        });
        let all = (self.picker.query.is_empty() && !listed.is_empty()).then_some(None);
        all.into_iter()
            .chain(
                fuzzy(&self.picker.query, texts)
                    .into_iter()
                    .map(|at| Some(listed[at])),
            )
            .collect()
    }

    /// Selects the rule's first suspect, or else its first firing.
    pub fn seek_firing(&mut self) {
        let rows = &self.view.rows;
        let best = rows
            .iter()
            .find(|row| row.is_suspect)
            .or(rows.iter().find(|row| row.own.is_some()));
        self.selected = best.map_or(self.selected, Row::at);
    }

    /// Selects the next row that is wanted, going round at the end. False if there is none.
    pub fn seek(&mut self, forward: bool, is_wanted: impl Fn(&Row) -> bool) -> bool {
        let (rows, from) = (&self.view.rows, self.view.position(self.selected));
        let index = |distance: usize| if forward { from + distance } else { from + rows.len() - distance } % rows.len();
        let found = (1..=rows.len())
            .map(|distance| &rows[index(distance)])
            .find(|row| is_wanted(row));
        found.map(|row| self.selected = row.at()).is_some()
    }
}

pub fn step(app: &mut App, by: isize) -> Result<()> {
    let moved =
        |from: usize, count: usize| from.saturating_add_signed(by).min(count.saturating_sub(1));
    if app.picker.is_open {
        app.picker.selected = moved(app.picker.selected, app.picker_rows().len());
    } else if app.focus == Pane::Detail {
        app.scroll.detail = app.scroll.detail.saturating_add_signed(by);
    } else if let Some(row) = app
        .view
        .rows
        .get(moved(app.view.position(app.selected), app.view.rows.len()))
    {
        app.selected = row.at();
    }
    Ok(())
}

pub fn page(app: &mut App, pages: isize) -> Result<()> {
    let area = match app.focus {
        _ if app.picker.is_open => app.areas.list,
        Pane::Detail => app.areas.detail,
        _ => app.areas.timeline,
    };
    step(app, pages * (area.height as isize - 3).max(1))
}

pub fn firing(app: &mut App, forward: bool) -> Result<()> {
    if !app.seek(forward, |row| row.own.is_some()) {
        let subject = app.valid_subject()?;
        let elsewhere = app
            .view
            .request
            .current
            .map_or(0, |current| app.view.firings_everywhere[current]);
        ensure!(
            elsewhere == 0 || app.session.is_none(),
            "{} does not fire in this session, but in others: A shows them all.",
            subject.rule.id
        );
        bail!("{} fires on no row here.", subject.rule.id);
    }
    Ok(())
}

pub fn suspect(app: &mut App, forward: bool) -> Result<()> {
    ensure!(
        app.seek(forward, |row| row.is_suspect),
        "No firing here looks wrong."
    );
    Ok(())
}

pub fn change(app: &mut App, forward: bool) -> Result<()> {
    ensure!(
        app.seek(forward, |row| row.change.is_some()),
        "Nothing here is newly caught or released."
    );
    Ok(())
}

pub fn filter(app: &mut App) -> Result<()> {
    app.typing = Some(if app.picker.is_open {
        Typing::Sessions
    } else {
        Typing::Filter
    });
    Ok(())
}

pub fn search(app: &mut App) -> Result<()> {
    (app.typing, app.search) = (Some(Typing::Search), String::new());
    Ok(())
}

pub fn next_match(app: &mut App) -> Result<()> {
    let (view, words) = (app.view.clone(), app.search.clone());
    ensure!(!words.is_empty(), "Ctrl-F starts a search.");
    ensure!(
        app.seek(true, |row| has_words(
            view.recording(row.at().recording),
            row.step,
            &words
        )),
        "No row has `{words}`."
    );
    app.say("; goes to the next match.");
    Ok(())
}

pub fn show_only(app: &mut App, show: ShownRows) -> Result<()> {
    (app.show, app.outdated.view) = (show, true);
    Ok(())
}

pub fn show(app: &mut App) -> Result<()> {
    let item = |(show, about): (ShownRows, &str)| Item {
        label: styled!(Strong => pad(show.name(), 14), Muted => about),
        preview: Vec::new(),
        choices: vec![choice('\n', "show", move |app| {
            show_only(app, show.clone())
        })],
    };
    let kinds = [
        (ShownRows::Firings, "where this rule fires"),
        (ShownRows::Suspects, "firings that look wrong"),
        (
            ShownRows::NearMisses,
            "passes that look like what the rule is after",
        ),
        (ShownRows::Changes, "what the edit newly caught or released"),
        (ShownRows::Marks, "what you have marked"),
        (ShownRows::All, "every prompt, call and stop"),
    ];
    app.overlay = Some(Overlay::Menu(Menu::new("Show", "", kinds.map(item).into())));
    Ok(())
}

pub fn open(app: &mut App) -> Result<()> {
    let session = *app
        .picker_rows()
        .get(app.picker.selected)
        .context("There is no session to open.")?;
    app.open_session(session);
    Ok(())
}

pub fn every_project(app: &mut App) -> Result<()> {
    ensure!(!app.options.is_demo, "The demo has one project.");
    app.load(Search::All)
}

pub fn demo(app: &mut App) -> Result<()> {
    ensure!(!app.options.is_demo, "This is the demo.");
    (app.quits, app.wants_demo) = (true, true);
    Ok(())
}

pub fn all_sessions(app: &mut App) -> Result<()> {
    app.session = if app.session.is_some() {
        None
    } else {
        Some(app.selected_row()?.at().recording)
    };
    app.outdated.view = true;
    Ok(())
}

pub fn picker(app: &mut App) -> Result<()> {
    (app.picker.is_open, app.picker.query) = (true, String::new());
    app.picker.selected = app
        .picker_rows()
        .iter()
        .position(|row| *row == app.session)
        .unwrap_or(0);
    Ok(())
}

pub fn focus(app: &mut App, pane: Pane) -> Result<()> {
    if pane == Pane::Editor {
        app.entry_mut()?;
    }
    app.focus = pane;
    Ok(())
}

pub fn cycle_focus(app: &mut App, by: usize) -> Result<()> {
    const ORDER: [Pane; 3] = [Pane::Timeline, Pane::Editor, Pane::Detail];
    app.focus = ORDER[(app.focus as usize + by) % ORDER.len()];
    if app.focus == Pane::Editor && app.entries.is_empty() {
        cycle_focus(app, by)
    } else {
        Ok(())
    }
}

pub fn enlarge(app: &mut App) -> Result<()> {
    app.is_enlarged ^= true;
    Ok(())
}

pub fn back(app: &mut App) -> Result<()> {
    match () {
        _ if app.picker.is_open && !app.picker.query.is_empty() => app.picker.query.clear(),
        _ if app.picker.is_open => app.say("q quits."),
        _ if app.focus != Pane::Timeline || app.is_enlarged => {
            (app.focus, app.is_enlarged) = (Pane::Timeline, false)
        }
        _ if app.running.is_some() => return super::install::run_script(app),
        _ if !app.filter.is_empty() => (app.filter, app.outdated.view) = (String::new(), true),
        _ if app.show != ShownRows::All => return show_only(app, ShownRows::All),
        _ => return picker(app),
    }
    Ok(())
}

pub fn compare(app: &mut App) -> Result<()> {
    (app.compares_installed, app.outdated.view) = (!app.compares_installed, true);
    app.say(if app.compares_installed {
        "Δ compares with what is installed; = goes back."
    } else {
        "Δ compares with the last save."
    });
    Ok(())
}

pub fn payload(app: &mut App) -> Result<()> {
    (app.shows_payload, app.outdated.detail, app.scroll.detail) = (!app.shows_payload, true, 0);
    Ok(())
}

pub fn skipped(app: &mut App) -> Result<()> {
    let all = app
        .loaded
        .iter()
        .flat_map(|loaded| &loaded.recording.session.skipped);
    let lines: Vec<_> = all
        .map(|skipped| styled!(Plain => skipped.to_string()))
        .collect();
    ensure!(!lines.is_empty(), "Every line could be read.");
    app.overlay = Some(Overlay::page(
        "Skipped: each cost only itself",
        lines,
        Vec::new(),
    ));
    Ok(())
}

fn copy(app: &mut App, what: &str, text: String) -> Result<()> {
    app.say(format!(
        "Copied {what}: {}",
        crate::base::words::brief(&text, 60)
    ));
    app.handover = Some(Handover::Copy(text));
    Ok(())
}

pub fn copy_row(app: &mut App) -> Result<()> {
    let row = app.selected_row()?;
    let recording = app.view.recording(row.at().recording);
    match app.shows_payload {
        true => copy(
            app,
            "the payload",
            crate::protocol::payload::write(&recording.step(row.step).event).to_string(),
        ),
        false => copy(
            app,
            &report::replay::place(recording, row.step),
            recording.summary(row.step),
        ),
    }
}

pub fn copy_rule(app: &mut App) -> Result<()> {
    let text = app
        .entry_mut()?
        .buffer()
        .context("This hook has no file.")?
        .text();
    copy(app, "the rule", text)
}

pub fn theme(app: &mut App) -> Result<()> {
    let names = theme::names(&app.options.places);
    let next = &names[names
        .iter()
        .position(|name| *name == app.theme.name)
        .map_or(0, |at| at + 1)
        % names.len()];
    app.theme.name.clone_from(next);
    app.theme = Theme::load(Some(next), &app.options.places)?;
    app.say(format!(
        "Theme: {next}. To keep it, set DRYHOOK_THEME={next}."
    ));
    Ok(())
}

pub fn privacy(app: &mut App) -> Result<()> {
    app.is_private ^= true;
    app.say(if app.is_private {
        "Secrets and home folders are masked on screen."
    } else {
        "Everything is shown as recorded."
    });
    Ok(())
}

pub fn mouse(app: &mut App) -> Result<()> {
    app.has_mouse ^= true;
    app.handover = Some(Handover::Mouse(app.has_mouse));
    app.say(if app.has_mouse {
        "The mouse works in dryhook again."
    } else {
        "The terminal has the mouse; F2 takes it back."
    });
    Ok(())
}

pub fn suspend(app: &mut App) -> Result<()> {
    app.handover = Some(Handover::Suspend);
    Ok(())
}

pub fn help(app: &mut App) -> Result<()> {
    let here = if app.place() == Place::Editor {
        Place::Session
    } else {
        app.place()
    };
    let item = |binding: &'static crate::tui::keys::Binding| {
        let (works, place) = (
            binding.place.covers(here) || binding.place == app.place(),
            binding.place,
        );
        let note = if place == Place::Session && !works {
            "once a session is open"
        } else {
            place.name()
        };
        let run = move |app: &mut App| {
            if works {
                (binding.action)(app)
            } else {
                bail!("That key works {note}.")
            }
        };
        let role = if works {
            report::Role::Plain
        } else {
            report::Role::Muted
        };
        let label = styled!(Accent => pad(binding.keys, 12), role => binding.about, Muted => format!("  {note}"));
        Item {
            label,
            preview: Vec::new(),
            choices: vec![choice('\n', "do it", run)],
        }
    };
    app.overlay = Some(Overlay::Menu(Menu::new(
        "Keys",
        "No key does that.",
        BINDINGS.iter().map(item).collect(),
    )));
    Ok(())
}
