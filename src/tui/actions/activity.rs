//! What the installed hooks really did: the summary, and the ways from it to their runs.

use std::sync::Arc;

use anyhow::{Context, Result};
use foldhash::HashSet;

use super::hooks;
use crate::activity::{Activity, HookActivity, HookKey, RunRef};
use crate::base::words::{count, duration};
use crate::report::activity as words;
use crate::report::{Line, Role};
use crate::styled;
use crate::transcript::{HookRun, RunResult};
use crate::tui::App;
use crate::tui::draw::menu_label_width;
use crate::tui::overlay::{Choice, MenuItem, Overlay};
use crate::tui::view::{RowPart, RowRef, ShownRows};

/// How the title of the summary starts.
pub const TITLE: &str = "What your hooks did";

pub fn open(app: &mut App) -> Result<()> {
    let recordings = app.sessions().recordings();
    let own = app.rules().own().clone();
    let width = menu_label_width(app.screen().areas().body);

    app.open_overlay_later("Adding up", move || {
        let activity = Activity::of(&recordings, &own);
        let hooks = activity.hooks().into_iter();
        let items = hooks.map(|hook| item(hook, width)).collect();
        let title = format!("{TITLE}: {}", words::totals(&activity).plain());
        let when_empty = if activity.is_empty() {
            format!("No hook run is recorded. {}", words::SILENT_RUNS)
        } else {
            "No hook has such a name.".into()
        };
        Ok(Overlay::menu(title, &when_empty, items).with_columns(words::columns(width)))
    });
    Ok(())
}

fn item(hook: &HookActivity, width: usize) -> MenuItem {
    MenuItem {
        label: words::row(hook, width),
        preview: preview(hook),
        choices: choices(hook),
    }
}

fn preview(hook: &HookActivity) -> Vec<Line> {
    let mut heading = styled!(Strong => words::name(&hook.key, 300));
    heading.add(
        Role::Muted,
        format!("  in {}", count(hook.sessions, "session")),
    );
    if hook.timed > 1 {
        let mean = duration(hook.total_ms / hook.timed as u64);
        heading.add(Role::Muted, format!(", {mean} on average"));
    }

    let mut lines = vec![heading];
    for concern in hook.concerns() {
        lines.push(words::concern(concern, hook));
        lines.extend(words::concern_message(concern, hook));
    }
    lines.extend(words::blocks(hook));
    if hook.starts > 0 {
        lines.push(words::starts_only(hook.starts));
    }
    lines.push(styled!(Muted => words::SILENT_RUNS));
    lines
}

fn choices(hook: &HookActivity) -> Vec<Choice> {
    let key = hook.key.clone();
    let mut choices = vec![Choice::on_enter("its runs", move |app| {
        list_runs(app, &key, "runs", |_| true)
    })];

    if let Some(slowest) = &hook.slowest {
        let at = slowest.at;
        choices.push(Choice::on_key('s', "slowest", move |app| visit(app, at)));
    }
    if hook.errors + hook.cancelled > 0 {
        let key = hook.key.clone();
        choices.push(Choice::on_key('e', "errors", move |app| {
            list_runs(app, &key, "errors", has_failed)
        }));
    }
    if hook.blocks > 0 {
        let key = hook.key.clone();
        choices.push(Choice::on_key('b', "blocks", move |app| {
            list_runs(app, &key, "blocks", HookRun::is_block)
        }));
    }
    if hook.key.command.is_some() || hook.key.rule.is_some() {
        let key = hook.key.clone();
        choices.push(Choice::on_key('r', "replay it", move |app| {
            hooks::replay_recorded(app, &key)
        }));
    }
    choices
}

fn has_failed(run: &HookRun) -> bool {
    matches!(run.result, Some(RunResult::Error | RunResult::Cancelled))
}

/// Shows a run in its session, among all other rows.
fn visit(app: &mut App, at: RunRef) -> Result<()> {
    let row = row_of(app, at).context("That run belongs to no prompt, call or stop.")?;
    app.show_row(Some(at.recording), ShownRows::All, row);
    Ok(())
}

/// Narrows the timeline of all sessions to some of a hook's runs, and selects the latest
/// of the most noteworthy.
fn list_runs(
    app: &mut App,
    key: &HookKey,
    noun: &str,
    is_wanted: fn(&HookRun) -> bool,
) -> Result<()> {
    let mut keys = HashSet::default();
    let mut best = None;
    for (recording, loaded) in app.sessions().loaded().iter().enumerate() {
        let runs = loaded.recording.session.story.hook_runs.iter().enumerate();
        for (index, run) in runs.filter(|(_, run)| !run.is_repeat && is_wanted(run)) {
            if HookKey::all_of(run, app.rules().own()).contains(key) {
                keys.insert(run.key);
                let at = RunRef {
                    recording,
                    run: index,
                };
                best = best.max(row_of(app, at).map(|row| (run.result, row)));
            }
        }
    }

    let (_, row) = best.context("Those runs belong to no prompt, call or stop.")?;
    let shown = ShownRows::HookRuns(format!("{} hook {noun}", key.event), Arc::new(keys));
    app.show_row(None, shown, row);
    app.say("A shows a run in its session, and Esc shows every row again.");
    Ok(())
}

fn row_of(app: &App, at: RunRef) -> Option<RowRef> {
    let loaded = app.sessions().loaded().get(at.recording)?;
    let run = loaded.recording.session.story.hook_runs.get(at.run)?;
    Some(RowRef::new(
        at.recording,
        run.step?,
        RowPart::HookRun(at.run as u32),
    ))
}
