//! Asking for the user's consent to run a script, and stopping scripts.

use anyhow::{Context, Result, ensure};

use crate::protocol::Handler;
use crate::report::Line;
use crate::script::{ScriptIsolation, consent};
use crate::styled;
use crate::tui::App;
use crate::tui::entry::{RuleEntry, Subject};
use crate::tui::overlay::{Choice, Overlay};

/// Asks about the open rule's script, unless it has been agreed to.
pub fn offer_to_run(app: &mut App) -> Result<()> {
    let subject = app.rules().current().and_then(RuleEntry::subject);
    if subject.is_some_and(Subject::needs_consent) {
        run_or_stop(app)?;
    }
    Ok(())
}

/// Stops the scripts if any are running. Otherwise lets them run, and first asks for consent if the
/// open rule's script lacks it.
pub fn run_or_stop(app: &mut App) -> Result<()> {
    if app.scripts().is_running() {
        stop(app);
        return Ok(());
    }

    let subject = app.valid_subject()?;
    let handler = subject.rule.script().context("This rule has no script.")?;
    app.scripts_mut().resume();
    if !subject.may_run {
        let title = format!("Run {} on the recorded events?", subject.rule.id);
        let lines = describe_run(app, handler);
        let agree = agree_choice(app, handler.clone());
        app.open_overlay(Overlay::page(title, lines, vec![agree]));
    }
    Ok(())
}

pub fn stop(app: &mut App) {
    app.scripts_mut().stop();
    app.say("Stopped. ! runs the rest.");
}

/// What the user agrees to: how the script is confined, its command line, and its text.
fn describe_run(app: &App, handler: &Handler) -> Vec<Line> {
    let confinement = match app.scripts().isolation() {
        ScriptIsolation::Sandboxed => styled!(
            Plain => "It runs in a sandbox, once for every event: \
                      no network, nothing real written, a scratch home."
        ),
        ScriptIsolation::Unconfined => {
            styled!(Bad => "You passed --no-sandbox: it runs for real, once for every event.")
        }
    };
    let mut lines = vec![
        confinement,
        styled!(Muted => "It reads the project, with the session's files as they were."),
        styled!(Muted => "If the script changes, you are asked again."),
        Line::default(),
        styled!(Strong => format!("$ {}", handler.line())),
        Line::default(),
    ];

    // What runs is the file on disk, and not the editor's unsaved text.
    let script = app.rules().current().and_then(RuleEntry::script);
    if let Some(text) = script.and_then(|script| script.saved()) {
        lines.extend(text.lines().map(|line| styled!(Plain => line)));
    }
    lines
}

/// The key that gives consent. It refuses if the script has changed since the page was opened.
fn agree_choice(app: &App, handler: Handler) -> Choice {
    let shown_digest = consent::digest(&handler, app.places());
    Choice::on_key('y', "run it", move |app| {
        let is_unchanged = consent::digest(&handler, app.places()) == shown_digest;
        ensure!(is_unchanged, "The script has changed meanwhile.");
        app.seek_firing_after_scripts();
        app.consent_to_script(&handler)
    })
}
