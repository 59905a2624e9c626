//! Marks, fixes, groups, and the reports on a rule.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};

use super::navigate::show_only;
use crate::author::fixes::{Fix, FixFinder};
use crate::author::marks;
use crate::author::suggest::{Suggestion, Suggestions};
use crate::base::parallel;
use crate::places::Places;
use crate::replay::check::TestResult;
use crate::replay::{Recording, ScriptPolicy};
use crate::report::{self, Line, Role};
use crate::review::drift::Drift;
use crate::review::groups::Group;
use crate::review::{self, Reviewed};
use crate::rule::Mark;
use crate::rule::drafts::Draft;
use crate::styled;
use crate::tui::App;
use crate::tui::entry::Subject;
use crate::tui::overlay::{Item, Menu, Overlay, choice};
use crate::tui::view::{ShownRows, StepRef, TimelineSession};

const GROUP_EXAMPLES: usize = 30;

/// The rule in the editor with all that is loaded, for work on another thread.
#[derive(Clone)]
struct Study {
    subject: Subject,
    draft: Option<Draft>,
    loaded: Vec<TimelineSession>,
    places: Places,
    wrappers: Arc<[String]>,
    scripts: ScriptPolicy,
}

impl Study {
    fn of(app: &mut App) -> Result<Self> {
        let subject = app.valid_subject()?;
        let (scripts, draft) = (
            app.scripts_for(std::slice::from_ref(&subject))?,
            app.entry_mut()?.draft(),
        );
        let (places, wrappers) = (app.options.places.clone(), app.wrappers.clone());
        Ok(Self {
            subject,
            draft,
            loaded: app.loaded.clone(),
            places,
            wrappers,
            scripts,
        })
    }

    fn replay(&self) -> (Vec<Arc<Recording>>, Vec<Reviewed>) {
        let result = |loaded: &TimelineSession| {
            if self.subject.may_run && !loaded.results.has_run(&self.subject) {
                loaded
                    .results
                    .run(&self.subject, &loaded.recording, &self.scripts);
            }
            (
                loaded.recording.clone(),
                loaded
                    .results
                    .of(&[&self.subject], &loaded.recording)
                    .remove(0),
            )
        };
        parallel::map(&self.loaded, result).into_iter().unzip()
    }

    fn with_case<T>(&self, work: impl FnOnce(FixFinder) -> T) -> Result<T> {
        let draft = self
            .draft
            .as_ref()
            .context("An installed hook has no rule to edit; a adopts it as a draft.")?;
        let (recordings, results) = self.replay();
        let Self {
            subject,
            places,
            wrappers,
            scripts,
            ..
        } = self;
        Ok(work(FixFinder {
            draft,
            rule: &subject.rule,
            recordings: &recordings,
            results: &results,
            places,
            wrappers,
            scripts,
        }))
    }
}

/// `is_right` is what the person says of what the rule does on the row.
pub fn mark(app: &mut App, is_right: Option<bool>) -> Result<()> {
    let (subject, row) = (app.valid_subject()?, app.selected_row()?);
    let view = app.view.clone();
    let step = view
        .request
        .current
        .and_then(|current| view.asked_step(current, row.at()));
    let step = step.with_context(|| {
        format!(
            "{} is not asked about this row, so there is nothing to mark.",
            subject.rule.id
        )
    })?;
    let fires = row
        .own
        .is_some_and(|verdict| verdict != crate::protocol::Verdict::Error);
    let mark = is_right.map(|is_right| match (is_right, fires) {
        (true, _) => Mark::Right,
        (false, true) => Mark::Wrong,
        (false, false) => Mark::Missed,
    });
    let toml = app
        .entry_mut()?
        .toml
        .as_mut()
        .context("Marks are kept in a rule file; a adopts this hook as a draft.")?;
    toml.replace_and_keep_saved(&marks::apply(
        &toml.text(),
        &subject.rule,
        view.recording(row.at().recording),
        step,
        mark,
        fires,
    )?)?;
    let kept = if toml.is_unsaved() {
        "a test in the unsaved draft"
    } else {
        "saved as a test"
    };
    match mark {
        None => app.say("The mark is gone."),
        Some(Mark::Right) => app.say(format!("Marked right, and {kept}. u undoes it.")),
        Some(mark) => app.say(format!(
            "Marked {}, and {kept}. F proposes fixes, and u undoes it.",
            mark.name()
        )),
    }
    let lists_passes = app.show != ShownRows::All;
    if mark.is_some() {
        app.seek(true, |next| {
            next.should_fire.is_none() && (next.own.is_some() || lists_passes)
        });
    }
    Ok(())
}

fn fix_item(fix: Fix, case: &FixFinder) -> Item {
    let (label, preview) = (
        report::review::fix(&fix),
        report::review::fix_detail(&fix, &case.draft.text, case.recordings),
    );
    let before = case.draft.text.clone();
    let apply = move |app: &mut App| {
        let toml = app
            .entry_mut()?
            .toml
            .as_mut()
            .filter(|toml| toml.text() == before)
            .context("The rule has changed meanwhile.")?;
        toml.replace(&fix.text);
        toml.jump(
            before
                .lines()
                .zip(fix.text.lines())
                .take_while(|(old, new)| old == new)
                .count(),
            0,
        );
        app.notice = Some(
            styled!(Good => "Applied. ")
                .then(report::review::fix(&fix))
                .then(styled!(Muted => " in all sessions; u undoes it")),
        );
        Ok(())
    };
    Item {
        label,
        preview,
        choices: vec![choice('\n', "apply", apply)],
    }
}

pub fn fixes(app: &mut App) -> Result<()> {
    let study = Study::of(app)?;
    let has_failing_test = app
        .cache
        .tests(&study.subject)
        .is_some_and(|results| results.contains(&TestResult::Failed));
    app.open_later("Replaying each fix on all sessions", move || {
        let items = study.with_case(|case| case.fixes().into_iter().map(|fix| fix_item(fix, &case)).collect())?;
        let none = match has_failing_test {
            true => "No edit that dryhook knows meets the failing marks and keeps the others. Edit the rule by hand, or take a mark away with M.",
            false => "No edit is proposed. Mark a wrong firing with w, and ask again.",
        };
        Ok(Overlay::Menu(Menu::new(
            format!("Fixes for {}, replayed on all sessions", study.subject.rule.id),
            none,
            items,
        )))
    })
}

pub fn groups(app: &mut App) -> Result<()> {
    let study = Arc::new(Study::of(app)?);
    app.open_later("Grouping the firings", move || {
        let (recordings, results) = study.replay();
        let item = |group: Group| {
            let (label, preview) = (
                report::review::group(&group),
                report::review::examples(
                    (Role::Muted, ""),
                    &group.members,
                    &recordings,
                    GROUP_EXAMPLES,
                ),
            );
            let rows = group.members.iter().map(|(recording, step)| StepRef {
                recording: *recording,
                step: recordings[*recording].step(*step).anchor,
            });
            let (show, study, group) = (
                ShownRows::Group(group.shape.text.clone(), Arc::new(rows.collect())),
                study.clone(),
                Arc::new(group),
            );
            let list = move |app: &mut App| {
                app.session = None;
                show_only(app, show.clone())
            };
            Item {
                label,
                preview,
                choices: vec![
                    choice('\n', "list them", list),
                    choice('x', "exempt them", move |app| {
                        exempt(app, study.clone(), group.clone())
                    }),
                ],
            }
        };
        let items = review::groups::groups(&study.subject.rule, &recordings, &results)
            .into_iter()
            .map(item)
            .collect();
        Ok(Overlay::Menu(Menu::new(
            format!("Firings of {} in all sessions", study.subject.rule.id),
            "The rule never fires.",
            items,
        )))
    })
}

fn exempt(app: &mut App, study: Arc<Study>, group: Arc<Group>) -> Result<()> {
    app.open_later("Replaying the exemption", move || {
        let item =
            study.with_case(|case| case.exemption(&group).map(|fix| fix_item(fix, &case)))?;
        let item = item.context("No condition singles this group out; F proposes other fixes.")?;
        Ok(Overlay::page(
            item.label.plain(),
            item.preview,
            item.choices,
        ))
    })
}

pub fn respell(app: &mut App) -> Result<()> {
    let (study, row) = (Study::of(app)?, app.selected_row()?);
    let recording = app.view.recording(row.at().recording).clone();
    let step = app
        .view
        .request
        .current
        .and_then(|current| app.view.asked_step(current, row.at()))
        .filter(|_| row.own.is_some());
    let step = step.context("Select a command that the rule catches: n finds one.")?;
    app.open_later("Judging other spellings", move || {
        let spellings =
            crate::author::respell::of_step(&study.subject.rule, &recording, step, &study.scripts);
        ensure!(!spellings.is_empty(), "Only a command can be respelled.");
        Ok(Overlay::page(
            "Other spellings",
            report::review::spellings(&spellings),
            Vec::new(),
        ))
    })
}

pub fn drift(app: &mut App) -> Result<()> {
    let study = Study::of(app)?;
    app.open_later("Counting", move || {
        let (mut drift, (recordings, results)) = (Drift::default(), study.replay());
        recordings
            .iter()
            .zip(&results)
            .for_each(|(recording, result)| {
                drift.add(&study.subject.rule, &result.replay, recording)
            });
        Ok(Overlay::page(
            "Drift, over all sessions",
            report::review::drift(&study.subject.rule, &drift),
            Vec::new(),
        ))
    })
}

pub fn overlap(app: &mut App) -> Result<()> {
    let view = app.view.clone();
    app.open_later("Counting", move || {
        let rules: Vec<_> = view
            .request
            .subjects
            .iter()
            .map(|subject| subject.rule.clone())
            .collect();
        let of_session = |(index, results): (usize, &Vec<Reviewed>)| {
            report::review::overlap(
                &review::overlap::overlap(&rules, results, view.recording(index)),
                view.recording(index),
            )
        };
        let lines: Vec<Line> = view
            .results
            .iter()
            .enumerate()
            .flat_map(of_session)
            .collect();
        ensure!(
            !lines.is_empty(),
            "No rule reminds, and no two fire on one event."
        );
        Ok(Overlay::page(
            "Many rules at once, in all sessions",
            lines,
            Vec::new(),
        ))
    })
}

pub fn suggest(app: &mut App) -> Result<()> {
    let (places, loaded) = (app.options.places.clone(), app.loaded.clone());
    app.open_later("Reading CLAUDE.md, and replaying its rules", move || {
        let mut suggestions = Suggestions::new(&places)?;
        let rules = suggestions.rules();
        let results = parallel::map(&loaded, |loaded| {
            Suggestions::replay(&rules, &loaded.recording)
        });
        loaded
            .iter()
            .zip(&results)
            .for_each(|(loaded, results)| suggestions.add(&loaded.recording, results));
        let item = |suggestion: Suggestion| {
            let label = report::review::suggestion(&suggestion);
            let Some((rule, text)) = suggestion.draft else {
                return Item {
                    label,
                    preview: vec![
                        styled!(Muted => "It names no command or path, so it is a judgment call."),
                    ],
                    choices: Vec::new(),
                };
            };
            let preview = super::draft::preview(&text);
            let start = move |app: &mut App| {
                (app.session, app.seeks_firing) = (None, true);
                app.add_draft(&rule.id, &text)
            };
            Item {
                label,
                preview,
                choices: vec![choice('\n', "start a draft", start)],
            }
        };
        let none = "CLAUDE.md and AGENTS.md have no hard line, and you refused no call twice.";
        Ok(Overlay::Menu(Menu::new(
            "Suggested rules, by real violations",
            none,
            suggestions.ranked().into_iter().map(item).collect(),
        )))
    })
}
