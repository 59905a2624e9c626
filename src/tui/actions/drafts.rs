//! Starting, renaming and deleting drafts.
//!
//! A *draft* is a rule file. Nothing in it takes effect until it is exported.

use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::preview;
use crate::author::seed;
use crate::base::files;
use crate::report::pad;
use crate::rule::Rule;
use crate::rule::drafts::Draft;
use crate::rule::templates::{self, Template, TemplateFile};
use crate::styled;
use crate::tui::App;
use crate::tui::overlay::{Choice, MenuItem, Overlay};
use crate::tui::state::Typing;

/// Starts a draft that fires on the selected row.
pub fn from_row(app: &mut App) -> Result<()> {
    let row = app.require_row()?;
    let seeded = seed::from_step(app.view().recording(row.at().recording), row.step);
    start_draft(app, &seeded.id, &seeded.text)
}

/// Opens a new draft with the cursor at the end of its first condition, since the conditions are
/// what there is to adjust.
fn start_draft(app: &mut App, id: &str, text: &str) -> Result<()> {
    app.add_draft(id, text)?;
    if let Some(row) = first_condition_row(id, text)
        && let Some(buffer) = app.rules_mut().current_buffer_mut()
    {
        buffer.jump(row, usize::MAX);
    }
    Ok(())
}

/// Counted from 0.
fn first_condition_row(id: &str, text: &str) -> Option<usize> {
    let rule = Rule::parse(id, text).ok()?;
    let table = rule.when.first().or(rule.unless.first())?;
    let start = table.conditions.first()?.span.start;
    Some(files::position(text, start).line - 1)
}

pub fn from_template(app: &mut App) -> Result<()> {
    let project = &app.places().project;
    let all = templates::all().into_iter();
    let items = all
        .map(|template| template_item(template, project))
        .collect();
    app.open_overlay(Overlay::menu(
        "Templates",
        "No template has those words.",
        items,
    ));
    Ok(())
}

fn template_item(template: Template, project: &Path) -> MenuItem {
    MenuItem {
        label: styled!(Strong => pad(template.name, 27), Muted => template.about()),
        preview: preview::rule(&template.text_for(project)),
        choices: vec![Choice::on_enter("start from it", move |app| {
            start_from(app, template)
        })],
    }
}

pub(super) fn start_from(app: &mut App, template: Template) -> Result<()> {
    let folder = app.rules().draft_folder(app.places());
    if let Some(TemplateFile { path, text }) = template.script(&folder)
        && !path.exists()
    {
        files::create(&path, text)?;
    }
    start_draft(
        app,
        template.name,
        &template.text_for(&app.places().project),
    )?;
    app.seek_firing_after_replay();

    // An agent's file is no draft, since Claude Code itself reads it, so the user is asked first.
    if let Some(TemplateFile { path, text }) = template.agent(&app.places().project_claude())
        && !path.exists()
    {
        let shown_path = app.places().show(&path);
        let title = format!("The rule hands work to a subagent. Write {shown_path}?");
        let write = Choice::on_key('y', "write it", move |_| files::create(&path, text));
        app.open_overlay(Overlay::page(title, preview::added(text), vec![write]));
    }
    Ok(())
}

/// Asks for the new name, which `finish_rename` then takes.
pub fn rename(app: &mut App) -> Result<()> {
    let id = draft_to_rename(app)?.id;
    ensure!(
        !app.rules().is_installed(&id),
        "{id} is installed under this name. Remove it first, with X."
    );
    app.screen_mut().start_typing_with(Typing::NewName, &id);
    Ok(())
}

pub fn finish_rename(app: &mut App) -> Result<()> {
    let old = draft_to_rename(app)?;
    let folder = old.path.parent().unwrap_or(&old.path);
    let renamed = Draft::new(app.screen().typed(Typing::NewName), folder, String::new())?;
    ensure!(
        !app.rules().is_taken(&renamed),
        "There is a rule called {} already.",
        renamed.id
    );
    app.rename_current(renamed)
}

fn draft_to_rename(app: &App) -> Result<Draft> {
    app.rules()
        .require_current()?
        .draft()
        .context("Only a draft can be renamed.")
}

pub fn delete(app: &mut App) -> Result<()> {
    let entry = app.rules().require_current()?;
    let draft = entry.draft().context("Only a draft can be deleted.")?;

    let title = format!(
        "Delete {}? What is installed stays.",
        app.places().show(&draft.path)
    );
    let lines = preview::removed(&draft.text);
    let confirm = Choice::on_key('y', "delete it", move |app| finish_delete(app, &draft));
    app.open_overlay(Overlay::page(title, lines, vec![confirm]));
    Ok(())
}

fn finish_delete(app: &mut App, draft: &Draft) -> Result<()> {
    app.rules_mut().delete_draft(&draft.path)?;
    app.select_entry(0);

    let id = &draft.id;
    if app.rules().is_installed(id) {
        app.say(format!(
            "Deleted {id}. It is still installed: X removes it."
        ));
    } else {
        app.say(format!("Deleted {id}."));
    }
    Ok(())
}
