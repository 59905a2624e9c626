//! Edits that dryhook proposes: fixes for the rule, and exemptions for a group of its firings.

use std::sync::Arc;

use anyhow::{Context, Result};

use super::rule_study::RuleStudy;
use crate::author::fixes::{Fix, FixFinder};
use crate::replay::check::TestResult;
use crate::replay::{Recording, StepRef};
use crate::report::{self, Role};
use crate::review::groups::{self, Group};
use crate::styled;
use crate::tui::App;
use crate::tui::overlay::{Choice, MenuItem, Overlay};
use crate::tui::view::ShownRows;

const GROUP_EXAMPLES: usize = 30;

/// Opens a menu of edits that would make the rule agree with its marks, or drop doubtful firings.
pub fn propose(app: &mut App) -> Result<()> {
    let study = RuleStudy::of(app)?;
    let tests = app.cache().tests(study.subject()).unwrap_or_default();
    let when_empty = if tests.contains(&TestResult::Failed) {
        "No edit that dryhook knows meets the failing marks and keeps the others. \
         Edit the rule by hand, or take a mark away with M."
    } else {
        "No edit is proposed. Mark a wrong firing with w, and ask again."
    };

    app.open_overlay_later("Replaying each fix on all sessions", move || {
        let items = study.with_fix_finder(|finder| {
            finder
                .fixes()
                .into_iter()
                .map(|fix| fix_item(fix, finder))
                .collect()
        })?;
        let title = format!("Fixes for {}, replayed on all sessions", study.rule().id);
        Ok(Overlay::menu(title, when_empty, items))
    });
    Ok(())
}

fn fix_item(fix: Fix, finder: &FixFinder) -> MenuItem {
    let old_text = finder.draft.text.clone();
    MenuItem {
        label: report::review::fix(&fix),
        preview: report::review::fix_detail(&fix, finder.rule, &old_text, finder.recordings),
        choices: vec![Choice::on_enter("apply", move |app| {
            apply(app, &fix, &old_text)
        })],
    }
}

/// A fix is a whole new text, so it fits only the `old_text` that it was made from.
fn apply(app: &mut App, fix: &Fix, old_text: &str) -> Result<()> {
    let entry = app.rules_mut().require_current_mut()?;
    let toml = entry
        .toml_mut()
        .filter(|toml| toml.text() == old_text)
        .context("The rule has changed meanwhile.")?;
    toml.replace(&fix.text);
    toml.jump(first_changed_line(old_text, &fix.text), 0);

    let notice = styled!(Good => "Applied. ")
        .then(report::review::fix(fix))
        .then(styled!(Muted => " in all sessions; u undoes it"));
    app.screen_mut().show_notice(notice);
    Ok(())
}

fn first_changed_line(old: &str, new: &str) -> usize {
    old.lines()
        .zip(new.lines())
        .take_while(|(old, new)| old == new)
        .count()
}

/// Opens a menu of the firings, grouped by their target and cause.
pub fn list_groups(app: &mut App) -> Result<()> {
    let study = Arc::new(RuleStudy::of(app)?);
    app.open_overlay_later("Grouping the firings", move || {
        let replay = study.replay();
        let items = groups::groups(study.rule(), &replay.recordings, &replay.results)
            .into_iter()
            .map(|group| group_item(Arc::new(group), study.clone(), &replay.recordings))
            .collect();
        let title = format!("Firings of {} in all sessions", study.rule().id);
        Ok(Overlay::menu(
            title,
            "Nothing in these sessions sets the rule off.",
            items,
        ))
    });
    Ok(())
}

fn group_item(group: Arc<Group>, study: Arc<RuleStudy>, recordings: &[Arc<Recording>]) -> MenuItem {
    let label = report::review::group(&group);
    let preview = report::review::examples(
        study.rule(),
        Role::Muted,
        "",
        &group.members,
        recordings,
        GROUP_EXAMPLES,
    );

    let shown = rows_of(&group, recordings);
    let list = Choice::on_enter("list them", move |app| {
        app.timeline_mut().widen_to_all_sessions();
        app.timeline_mut().show_only(shown.clone());
        Ok(())
    });
    let exempt = Choice::on_key('x', "exempt them", move |app| {
        offer_exemption(app, study.clone(), group.clone());
        Ok(())
    });
    MenuItem {
        label,
        preview,
        choices: vec![list, exempt],
    }
}

/// The timeline rows of the group's firings. A firing on an event that follows a call is listed in
/// the call's row, whose step is its `anchor`.
fn rows_of(group: &Group, recordings: &[Arc<Recording>]) -> ShownRows {
    let rows = group
        .members
        .iter()
        .map(|&StepRef { recording, step }| StepRef {
            recording,
            step: recordings[recording].step(step).anchor,
        });
    ShownRows::Group(group.shape.text.clone(), Arc::new(rows.collect()))
}

/// Proposes the edit that stops the rule from firing on this group.
fn offer_exemption(app: &mut App, study: Arc<RuleStudy>, group: Arc<Group>) {
    app.open_overlay_later("Replaying the exemption", move || {
        let item = study
            .with_fix_finder(|finder| Some(fix_item(finder.exemption(&group)?, finder)))?
            .context("No condition singles this group out; F proposes other fixes.")?;
        Ok(Overlay::page(
            item.label.plain(),
            item.preview,
            item.choices,
        ))
    });
}
