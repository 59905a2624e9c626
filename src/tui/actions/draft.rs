//! Starting, choosing, saving and leaving drafts.

use std::fs;

use anyhow::{Context, Result, bail, ensure};
use ratatui_textarea::CursorMove;

use crate::author::seed;
use crate::base::files;
use crate::report::{self, Line, pad};
use crate::rule::drafts::{self, Draft};
use crate::rule::templates::{self, Template};
use crate::script::consent;
use crate::styled;
use crate::tui::App;
use crate::tui::buffer::Buffer;
use crate::tui::buffer::EditKind;
use crate::tui::entry::Entry;
use crate::tui::layout::Pane;
use crate::tui::overlay::{Item, Menu, Overlay, Typing, choice};
use crate::tui::terminal::Handover;
use crate::tui::view::{OtherFiring, ShownRows};

impl App {
    pub fn select_entry(&mut self, index: usize) {
        (self.current, self.outdated.view) = (index, true);
        if matches!(self.show, ShownRows::Group(..)) {
            self.show = ShownRows::All;
        }
    }

    /// Shows an entry where it fires: in all sessions, if it does not in this one.
    pub fn visit_entry(&mut self, index: usize) {
        let subject = self.entries[..index]
            .iter()
            .filter(|entry| entry.subject.is_some())
            .count();
        let counts = self
            .view
            .tallies
            .get(subject)
            .zip(self.view.firings_everywhere.get(subject));
        if self.session.is_some()
            && self.entries[index].subject.is_some()
            && counts.is_some_and(|(here, all)| here.totals.firings() == 0 && *all > 0)
        {
            self.session = None;
            self.say(format!(
                "{} fires only in other sessions, so all are shown.",
                self.entries[index].id
            ));
        }
        self.select_entry(index);
        self.seeks_firing = true;
    }

    pub fn draft_folder(&self) -> std::path::PathBuf {
        let named = self
            .options
            .rules
            .iter()
            .find(|path| path.is_dir())
            .and_then(|path| std::path::absolute(path).ok());
        named.unwrap_or_else(|| drafts::project_folder(&self.options.places))
    }

    /// Adds an unsaved draft under a name that is free.
    pub fn add_draft(&mut self, id: &str, text: &str) -> Result<()> {
        let folder = self.draft_folder();
        let names = (1..).map(|n| {
            if n == 1 {
                id.to_owned()
            } else {
                format!("{id}-{n}")
            }
        });
        let mut drafts = names.map(|name| Draft::new(&name, &folder, String::new()));
        let is_taken = |draft: &Draft| {
            draft.path.exists() || self.entries.iter().any(|entry| entry.id == draft.id)
        };
        let draft = drafts
            .find(|draft| !draft.as_ref().is_ok_and(is_taken))
            .context("no name is free")??;
        let mut entry = Entry::of_draft(draft.path, &self.options.places)?;
        entry.buffers().for_each(|buffer| buffer.replace(text));
        self.entries.push(entry);
        self.select_entry(self.entries.len() - 1);
        self.say(format!(
            "{} is a new draft. Verdicts follow your typing; Ctrl-S saves, and Esc leaves the editor.",
            draft.id
        ));
        self.focus = Pane::Editor;
        Ok(())
    }

    /// Saves the entry's files. A script that the user may run stays one: they wrote the change themselves.
    pub fn save_entry(&mut self, index: usize) -> Result<()> {
        let (entry, places) = (&mut self.entries[index], &self.options.places);
        let handler = entry
            .subject
            .as_ref()
            .and_then(|subject| subject.rule.script());
        let agreed = handler
            .filter(|handler| consent::is_given(handler, places))
            .cloned();
        for buffer in entry.buffers().filter(|buffer| buffer.is_unsaved()) {
            ensure!(
                !buffer.has_changed_on_disk()?,
                "{} has changed on disk; Ctrl-S there shows how.",
                files::stem(&buffer.path)
            );
            buffer.save()?;
        }
        agreed
            .iter()
            .try_for_each(|handler| consent::give(handler, places))?;
        (self.outdated.files, self.scripts_are_stopped) = (true, false);
        Ok(())
    }

    fn buffer_mut(&mut self) -> Result<&mut Buffer> {
        self.entry_mut()?
            .buffer_mut()
            .context("This hook has no script file; a adopts it as a draft.")
    }
}

pub fn from_row(app: &mut App) -> Result<()> {
    let row = app.selected_row()?;
    let (id, text) = seed::from_step(app.view.recording(row.at().recording), row.step);
    app.add_draft(&id, &text)
}

pub fn open_firing(app: &mut App) -> Result<()> {
    let Some(OtherFiring { subject, .. }) = app.selected_row()?.other else {
        return super::navigate::focus(app, Pane::Editor);
    };
    let with_subject = app
        .entries
        .iter()
        .enumerate()
        .filter(|(_, entry)| entry.subject.is_some());
    let index = with_subject
        .map(|(index, _)| index)
        .nth(subject.into())
        .context("That rule has gone.")?;
    app.select_entry(index);
    Ok(())
}

pub fn preview(text: &str) -> Vec<Line> {
    let before_tests = text.split("\n[[test]]").next().unwrap_or_default();
    before_tests
        .lines()
        .map(|line| {
            if line.starts_with('#') {
                styled!(Comment => line)
            } else {
                styled!(Plain => line)
            }
        })
        .collect()
}

pub fn templates(app: &mut App) -> Result<()> {
    let item = |template: Template| Item {
        label: styled!(Strong => pad(template.name, 27), Muted => template.about()),
        preview: preview(template.text),
        choices: vec![choice('\n', "start from it", move |app| {
            start_from(app, template)
        })],
    };
    app.overlay = Some(Overlay::Menu(Menu::new(
        "Templates",
        "No template has those words.",
        templates::all().into_iter().map(item).collect(),
    )));
    Ok(())
}

fn start_from(app: &mut App, template: Template) -> Result<()> {
    if let Some((path, text)) = template
        .script(&app.draft_folder())
        .filter(|(path, _)| !path.exists())
    {
        files::create(&path, text)?;
    }
    app.add_draft(template.name, template.text)?;
    app.seeks_firing = true;
    if let Some((path, text)) = template
        .agent(&app.options.places.project_claude())
        .filter(|(path, _)| !path.exists())
    {
        let title = format!(
            "The rule hands work to a subagent. Write {}?",
            app.options.places.show(&path)
        );
        let lines = text
            .lines()
            .map(|line| styled!(Added => "+ ", Added => line))
            .collect();
        app.overlay = Some(Overlay::page(
            title,
            lines,
            vec![choice('y', "write it", move |_| files::create(&path, text))],
        ));
    }
    Ok(())
}

pub fn list(app: &mut App) -> Result<()> {
    let (view, mut subject) = (&app.view, 0);
    let item = |(index, entry): (usize, &Entry)| {
        let mut label = styled!(Strong => pad(&entry.id, 30) + " ");
        let results = entry
            .subject
            .as_ref()
            .zip(view.tallies.get(subject))
            .map(|(own, tally)| {
                (
                    own,
                    tally,
                    &view.tests[subject],
                    view.firings_everywhere[subject],
                )
            });
        subject += usize::from(entry.subject.is_some());
        let mut preview = vec![styled!(Muted => app.standing(entry))];
        match (results, &entry.hook) {
            _ if let Some(problem) = &entry.problem => {
                _ = label.add(report::Role::Bad, format!("✗ {}", problem.message))
            }
            (Some((own, tally, tests, everywhere)), _) => {
                label = label.then(tally.line()).then(styled!(Muted => if app.session.is_some() { format!("  ({everywhere} in all sessions)") } else { String::new() }));
                preview.push(report::replay::tests(&own.rule, tests));
                preview.extend(
                    tally
                        .remark(&own.rule)
                        .into_iter()
                        .chain(tally.caveats(&own.rule))
                        .map(|note| styled!(Warn => note)),
                );
            }
            (None, hook) => {
                _ = label.add(
                    report::Role::Warn,
                    format!(
                        "not replayed: {}",
                        hook.as_ref()
                            .and_then(|hook| hook.obstacle())
                            .unwrap_or_default()
                    ),
                )
            }
        }
        preview.push(Line::default());
        preview.extend(
            entry
                .buffer()
                .map(|buffer| self::preview(&buffer.text()))
                .unwrap_or_default(),
        );
        let open = move |app: &mut App| {
            app.visit_entry(index.min(app.entries.len() - 1));
            super::install::offer_to_run(app)
        };
        Item {
            label,
            preview,
            choices: vec![choice('\n', "open", open)],
        }
    };
    let items = app.entries.iter().enumerate().map(item).collect();
    let menu = Menu::new(
        "Rules",
        "There is no rule yet: c starts one from a row, t from a template, and H lists your installed hooks.",
        items,
    );
    app.overlay = Some(Overlay::Menu(Menu {
        selected: app.current,
        ..menu
    }));
    Ok(())
}

pub fn cycle(app: &mut App, by: isize) -> Result<()> {
    app.entry_mut()?;
    app.visit_entry((app.current as isize + by).rem_euclid(app.entries.len() as isize) as usize);
    Ok(())
}

pub fn save(app: &mut App) -> Result<()> {
    let buffer = app.buffer_mut()?;
    if buffer.has_changed_on_disk()? {
        let theirs = files::plain(&files::read_existing(&buffer.path)?);
        let mut lines = vec![
            styled!(Muted => "- is on disk, + is your text"),
            Line::default(),
        ];
        lines.extend(report::changes::diff(&theirs, &buffer.text(), 2));
        let choices = vec![
            choice('o', "overwrite it with mine", |app| {
                app.buffer_mut()?.save()
            }),
            choice('r', "reload it (u brings mine back)", |app| {
                app.buffer_mut()?.revert()
            }),
        ];
        app.overlay = Some(Overlay::page(
            "The file has changed on disk",
            lines,
            choices,
        ));
        return Ok(());
    }
    let path = buffer.path.clone();
    app.save_entry(app.current)?;
    let is_script = app
        .entry()
        .and_then(|entry| entry.script.as_ref())
        .is_some_and(|script| script.path == path);
    let effect = if is_script {
        "Wherever this script is installed, it runs as saved."
    } else {
        "Nothing is installed until you export."
    };
    app.say(format!(
        "Saved {}. {effect}",
        app.options.places.show(&path)
    ));
    Ok(())
}

pub fn undo(app: &mut App) -> Result<()> {
    ensure!(app.buffer_mut()?.undo()?, "There is nothing to undo.");
    Ok(())
}

pub fn redo(app: &mut App) -> Result<()> {
    ensure!(app.buffer_mut()?.redo()?, "There is nothing to redo.");
    Ok(())
}

pub fn delete_line(app: &mut App) -> Result<()> {
    app.buffer_mut()?.change(EditKind::Other, |area| {
        area.move_cursor(CursorMove::Jump(
            area.cursor().0.try_into().unwrap_or(u16::MAX),
            0,
        ));
        area.delete_str(area.lines()[area.cursor().0].chars().count() + 1);
    });
    Ok(())
}

pub fn other_file(app: &mut App) -> Result<()> {
    let entry = app.entry_mut()?;
    ensure!(
        entry.toml.is_some() && entry.script.is_some(),
        "Only a script rule has two files."
    );
    entry.shows_script ^= true;
    Ok(())
}

pub fn external(app: &mut App) -> Result<()> {
    let path = app.buffer_mut()?.path.clone();
    app.save_entry(app.current)?;
    app.handover = Some(Handover::Edit(path));
    Ok(())
}

pub fn rename(app: &mut App) -> Result<()> {
    app.name = app
        .entry_mut()?
        .draft()
        .context("Only a draft can be renamed.")?
        .id;
    let is_installed = app
        .installed
        .iter()
        .any(|(_, locked)| locked.id == app.name);
    ensure!(
        !is_installed,
        "{} is installed under this name. Remove it first, with X.",
        app.name
    );
    app.typing = Some(Typing::Name);
    Ok(())
}

pub fn finish_rename(app: &mut App) -> Result<()> {
    let old = app
        .entry_mut()?
        .draft()
        .context("Only a draft can be renamed.")?;
    let new = Draft::new(
        &app.name,
        old.path.parent().unwrap_or(&old.path),
        String::new(),
    )?;
    if new.path.exists() || app.entries.iter().any(|entry| entry.id == new.id) {
        bail!("There is a rule called {} already.", new.id);
    }
    let (places, entry) = (app.options.places.clone(), app.entry_mut()?);
    entry
        .toml
        .as_mut()
        .context("Only a draft can be renamed.")?
        .rename(new.path, &places)?;
    entry.id = new.id;
    app.outdated.files = true;
    Ok(())
}

pub fn delete(app: &mut App) -> Result<()> {
    let draft = app
        .entry_mut()?
        .draft()
        .context("Only a draft can be deleted.")?;
    let title = format!(
        "Delete {}? What is installed stays.",
        app.options.places.show(&draft.path)
    );
    let lines = draft
        .text
        .lines()
        .map(|line| styled!(Removed => "- ", Removed => line))
        .collect();
    let delete = move |app: &mut App| {
        if draft.path.exists() {
            fs::remove_file(&draft.path)?;
        }
        app.entries
            .extract_if(.., |entry| {
                entry
                    .toml
                    .as_ref()
                    .is_some_and(|toml| toml.path == draft.path)
            })
            .try_for_each(|mut entry| entry.buffers().try_for_each(Buffer::discard))?;
        app.select_entry(0);
        let is_installed = app
            .installed
            .iter()
            .any(|(_, locked)| locked.id == draft.id);
        app.say(format!(
            "Deleted {}.{}",
            draft.id,
            if is_installed {
                " It is still installed: X removes it."
            } else {
                ""
            }
        ));
        Ok(())
    };
    app.overlay = Some(Overlay::page(
        title,
        lines,
        vec![choice('y', "delete it", delete)],
    ));
    Ok(())
}

pub fn quit(app: &mut App) -> Result<()> {
    let unsaved: Vec<Line> = app
        .entries
        .iter()
        .filter(|entry| entry.is_unsaved())
        .map(|entry| styled!(Strong => &entry.id))
        .collect();
    app.quits = unsaved.is_empty() || app.options.is_throwaway;
    let leave = |app: &mut App| {
        app.quits = true;
        Ok(())
    };
    let choices = vec![
        choice('s', "save and quit", move |app| {
            (0..app.entries.len())
                .try_for_each(|index| app.save_entry(index))
                .and_then(|()| leave(app))
        }),
        choice('q', "quit, and keep them for next time", leave),
        choice('d', "discard and quit", move |app| {
            app.entries
                .iter_mut()
                .flat_map(Entry::buffers)
                .try_for_each(Buffer::discard)?;
            leave(app)
        }),
    ];
    app.overlay = Some(Overlay::page("These have unsaved edits", unsaved, choices));
    Ok(())
}
