//! Pages that report on the rules, the sessions or the settings, and change nothing.

use anyhow::{Context, Result, ensure};

use super::rule_study::RuleStudy;
use crate::author::respell;
use crate::base::alike::AlikeNotes;
use crate::report::{self, Line};
use crate::review::drift::Drift;
use crate::review::overlap;
use crate::settings::doctor;
use crate::tui::App;
use crate::tui::overlay::{Choice, Overlay};
use crate::tui::view::View;
use crate::{live, styled};

/// How many of the lines that one file lost for one reason are named.
const SKIPPED_LINES_NAMED: usize = 8;

/// Shows whether the rule also catches other ways to write the selected command.
pub fn spellings(app: &mut App) -> Result<()> {
    let study = RuleStudy::of(app)?;
    let row = app.require_row()?;
    let fired_step = if row.own.is_some() {
        app.asked_step(row)
    } else {
        None
    };
    let step = fired_step.context("Select a command that the rule catches: n finds one.")?;
    let recording = app.view().recording(row.at().recording).clone();

    app.open_overlay_later("Judging other spellings", move || {
        let spellings = respell::of_step(study.rule(), &recording, step, study.policy());
        ensure!(!spellings.is_empty(), "Only a command can be respelled.");
        Ok(Overlay::text(
            "Other spellings",
            report::review::spellings(&spellings),
        ))
    });
    Ok(())
}

/// Shows how the rule's firings vary with the number of tokens in the model's context.
pub fn drift(app: &mut App) -> Result<()> {
    let study = RuleStudy::of(app)?;
    app.open_overlay_later("Counting", move || {
        let replay = study.replay();
        let mut drift = Drift::default();
        for (recording, result) in replay.recordings.iter().zip(&replay.results) {
            drift.add(study.rule(), &result.replay, recording);
        }
        let lines = report::review::drift(study.rule(), &drift);
        Ok(Overlay::text("Drift, over all sessions", lines))
    });
    Ok(())
}

/// Shows where several rules fire at once, and how much text they add to the context.
pub fn overlap(app: &mut App) -> Result<()> {
    let view = app.view().clone();
    app.open_overlay_later("Counting", move || {
        let lines = overlap_lines(&view);
        ensure!(
            !lines.is_empty(),
            "No rule reminds, and no two fire on one event."
        );
        Ok(Overlay::text("Many rules at once, in all sessions", lines))
    });
    Ok(())
}

fn overlap_lines(view: &View) -> Vec<Line> {
    let subjects = view.request.subjects.iter();
    let rules: Vec<_> = subjects.map(|subject| subject.rule.clone()).collect();

    let mut lines = Vec::new();
    for (index, results) in view.results.iter().enumerate() {
        let recording = view.recording(index);
        let overlap = overlap::overlap(&rules, results, recording);
        lines.extend(report::review::overlap(&overlap, recording));
    }
    lines
}

/// Shows what is wrong with the installed hooks.
pub fn doctor(app: &mut App) -> Result<()> {
    let places = app.places().clone();
    app.open_overlay_later("Reading the settings", move || {
        let findings = doctor::examine(None, &places)?;
        Ok(Overlay::text(
            "Doctor",
            report::findings::doctor(&findings, &places),
        ))
    });
    Ok(())
}

/// Shows the log of shadow rules, which are installed to record what they would do and not to act.
pub fn shadow_log(app: &mut App) -> Result<()> {
    let lines = report::findings::shadow(&live::shadow::read(app.places())?);
    let again = Choice::on_key('r', "read it again", shadow_log);
    app.open_overlay(Overlay::page(
        "What shadow rules would have done",
        lines,
        vec![again],
    ));
    Ok(())
}

/// Shows the lines of the transcripts that could not be read.
pub fn skipped_lines(app: &mut App) -> Result<()> {
    let mut notes = AlikeNotes::default();
    for skipped in app.sessions().skipped() {
        let file = skipped.file.display();
        match skipped.line {
            Some(line) => notes.add(format!("line {line}"), format!("{file}: {}", skipped.why)),
            None => notes.add(file.to_string(), &skipped.why),
        }
    }

    let mut lines = Vec::new();
    for group in notes.groups() {
        let places = group.first(SKIPPED_LINES_NAMED);
        lines.push(styled!(Plain => &group.sentence, Muted => format!("  {places}")));
    }
    ensure!(!lines.is_empty(), "Every line could be read.");
    app.open_overlay(Overlay::text("Skipped: each cost only itself", lines));
    Ok(())
}
