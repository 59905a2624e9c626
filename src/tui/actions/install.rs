//! Exporting, and working with what is installed.

use std::sync::atomic::Ordering;

use anyhow::{Context, Result, bail, ensure};

use crate::author::seed;
use crate::base::{files, parallel};
use crate::replay::ScriptPolicy;
use crate::replay::check::{TestResult, run_tests};
use crate::report::{self, Line};
use crate::rule::config::Config;
use crate::rule::config::Switch;
use crate::script::{Sandbox, consent};
use crate::settings::export::{self, ExportOptions};
use crate::settings::{LockedRule, Plan, Scope, doctor, hooks};
use crate::tui::App;
use crate::tui::entry::{Entry, Subject};
use crate::tui::overlay::{Choice, Item, Menu, Overlay, choice};
use crate::tui::view::ViewRequest;
use crate::{live, styled};

impl App {
    /// Where the entry stands with Claude Code.
    pub fn standing(&self, entry: &Entry) -> String {
        let locked = self
            .installed
            .iter()
            .rfind(|(_, locked)| locked.id == entry.id);
        match (&entry.hook, locked) {
            (Some(hook), _) => format!(
                "installed: {}:{}",
                self.options.places.show(&hook.file),
                hook.line
            ),
            (_, None) => "not installed".into(),
            (_, Some(_)) if self.config.off.contains(&entry.id) => "switched off for you".into(),
            (_, Some((scope, locked))) => {
                let is_current = entry
                    .subject
                    .as_ref()
                    .is_some_and(|subject| locked.is(&subject.rule));
                format!(
                    "{} in {} scope{}",
                    if locked.shadow { "shadow" } else { "installed" },
                    scope.name(),
                    if is_current { "" } else { ", but differs" }
                )
            }
        }
    }

    /// Permission to run those of the subjects' scripts that the user has agreed to.
    pub fn scripts_for(&mut self, subjects: &[Subject]) -> Result<ScriptPolicy> {
        let agreed = subjects
            .iter()
            .filter(|subject| subject.may_run)
            .filter_map(|subject| subject.rule.script());
        let allowed: Vec<String> = agreed.map(|handler| handler.line()).collect();
        if !allowed.is_empty() && self.sandbox.is_none() {
            let places = &self.options.places;
            self.sandbox = Some(if self.options.no_sandbox {
                Sandbox::none(places)
            } else {
                Sandbox::new(places)?
            });
        }
        Ok(ScriptPolicy {
            sandbox: self.sandbox.clone(),
            allowed,
            ..ScriptPolicy::default()
        })
    }

    /// Runs the agreed scripts on the sessions in view that they have not seen.
    pub fn run_scripts(&mut self, request: &ViewRequest) -> Result<()> {
        let subjects: Vec<Subject> = request
            .subjects
            .iter()
            .filter(|subject| subject.may_run)
            .cloned()
            .collect();
        let in_view = request
            .loaded
            .iter()
            .enumerate()
            .filter(|(index, _)| request.is_in_view(*index) && !self.picker.is_open);
        let pairs = in_view.flat_map(|(_, loaded)| {
            subjects
                .iter()
                .map(move |subject| (subject.clone(), loaded.clone()))
        });
        let jobs: Vec<_> = pairs
            .filter(|(subject, loaded)| !loaded.results.has_run(subject))
            .collect();
        let untested: Vec<Subject> = subjects
            .iter()
            .filter(|subject| self.cache.tests(subject).is_none())
            .cloned()
            .collect();
        let keys: Vec<u64> = subjects
            .iter()
            .map(|subject| subject.key)
            .chain(request.session.map(|session| session as u64))
            .collect();
        match &self.running {
            Some((running, _)) if *running == keys => return Ok(()),
            Some((_, scripts)) => scripts.cancelled.store(true, Ordering::Relaxed),
            None => {}
        }
        self.running = None;
        if self.scripts_are_stopped || jobs.len() + untested.len() == 0 {
            return Ok(());
        }
        let scripts = self
            .scripts_for(&subjects)
            .inspect_err(|_| self.scripts_are_stopped = true)?;
        self.running = Some((keys, scripts.clone()));
        let (cache, post, wrappers) =
            (self.cache.clone(), self.post.clone(), self.wrappers.clone());
        let work = move || {
            parallel::map(&jobs, |(subject, loaded)| {
                loaded.results.run(subject, &loaded.recording, &scripts);
                post.send(|app| app.outdated.view = true);
            });
            untested
                .iter()
                .for_each(|subject| cache.test(subject, &wrappers, &scripts));
            scripts.is_cancelled()
        };
        self.workers
            .scripts
            .run(&self.post, work, |app, was_cancelled| {
                if !was_cancelled {
                    (app.running, app.outdated.view) = (None, true);
                    app.seeks_firing |= std::mem::take(&mut app.seeks_after_scripts);
                }
            });
        Ok(())
    }
}

pub fn hooks(app: &mut App) -> Result<()> {
    let places = app.options.places.clone();
    let all = hooks::installed(&places)?;
    let found = hooks::in_force(&all);
    ensure!(
        !all.iter().any(|settings| settings.is_dropped) || !found.is_empty(),
        "Claude Code drops your settings file; D says why."
    );
    ensure!(
        !found.is_empty() || app.installed.is_empty(),
        "The only hooks are dryhook's own rules: r lists the drafts, and X what is installed."
    );
    ensure!(
        !found.is_empty(),
        "No hook is installed in your user, project or local settings, or by a plugin."
    );
    app.entries
        .retain(|entry| entry.hook.is_none() || entry.is_unsaved());
    let first = app.entries.len();
    for entry in found.into_iter().map(|hook| Entry::of_hook(hook, &places)) {
        app.entries.extend(
            app.entries
                .iter()
                .all(|other| other.id != entry.id)
                .then_some(entry),
        );
    }
    app.select_entry(first.min(app.entries.len() - 1));
    app.check_entries();
    app.reload()?;
    app.lists_rules = true;
    Ok(())
}

/// Asks about the entry's script, unless it has been agreed to.
pub fn offer_to_run(app: &mut App) -> Result<()> {
    let needs_consent = app
        .entry()
        .and_then(|entry| entry.subject.as_ref())
        .is_some_and(|subject| subject.rule.script().is_some() && !subject.may_run);
    if needs_consent {
        run_script(app)
    } else {
        Ok(())
    }
}

pub fn run_script(app: &mut App) -> Result<()> {
    if let Some((_, scripts)) = app.running.take() {
        scripts.cancelled.store(true, Ordering::Relaxed);
        app.scripts_are_stopped = true;
        app.say("Stopped. ! runs the rest.");
        return Ok(());
    }
    let subject = app.valid_subject()?;
    let handler = subject
        .rule
        .script()
        .context("This rule has no script.")?
        .clone();
    (app.scripts_are_stopped, app.outdated.view) = (false, true);
    if subject.may_run {
        return Ok(());
    }
    let places = app.options.places.clone();
    let walls = match app.options.no_sandbox {
        true => styled!(Bad => "You passed --no-sandbox: it runs for real, once for every event."),
        false => {
            styled!(Plain => "It runs in a sandbox, once for every event: no network, nothing real written, a scratch home.")
        }
    };
    let mut lines = vec![
        walls,
        styled!(Muted => "It can read today's files. If the script changes, you are asked again."),
        Line::default(),
        styled!(Strong => format!("$ {}", handler.line())),
        Line::default(),
    ];
    let digest = consent::digest(&handler, &places);
    lines.extend(
        app.entry_mut()?
            .script
            .iter()
            .flat_map(|script| &script.saved)
            .flat_map(|text| text.lines())
            .map(|line| styled!(Plain => line)),
    );
    let agree = move |app: &mut App| {
        ensure!(
            consent::digest(&handler, &places) == digest,
            "The script has changed meanwhile."
        );
        (app.outdated.files, app.seeks_after_scripts) = (true, true);
        consent::give(&handler, &places)
    };
    app.overlay = Some(Overlay::page(
        format!("Run {} on the recorded events?", subject.rule.id),
        lines,
        vec![choice('y', "run it", agree)],
    ));
    Ok(())
}

pub fn adopt(app: &mut App) -> Result<()> {
    let (folder, places, subject) = (
        app.draft_folder(),
        app.options.places.clone(),
        app.valid_subject()?,
    );
    let entry = app.entry_mut()?;
    let hook = entry
        .hook
        .clone()
        .context("This is a draft already. H lists your installed hooks.")?;
    let id = seed::slug(
        &entry
            .script
            .as_ref()
            .map_or(format!("{} hook", hook.kind), |script| {
                files::stem(&script.path)
            }),
    );
    // The draft gets a copy, so that the installed hook stays as it is while this one is worked on.
    let own = entry.script.as_ref().filter(|script| {
        hook.handler.args.is_none()
            && hook.handler.command.split_whitespace().count() <= 2
            && script.text().starts_with("#!")
    });
    let (name, text) = match own {
        Some(script) => (
            script
                .path
                .file_name()
                .unwrap_or_default()
                .to_string_lossy()
                .into_owned(),
            script.text(),
        ),
        None => (
            format!("{id}.sh"),
            format!("#!/bin/sh\n{}\n", hook.handler.line()),
        ),
    };
    let draft = seed::from_hook(hook.kind, &hook.matcher, &hook.handler, &name)?;
    files::create(&folder.join(&name), &text)?;
    app.add_draft(&id, &draft)?;
    app.check_entries();
    if let Some(handler) = app
        .valid_subject()?
        .rule
        .script()
        .filter(|_| subject.may_run)
    {
        consent::give(handler, &places)?;
        app.outdated.files = true;
    }
    app.entries
        .retain(|entry| entry.hook.is_none() || entry.is_unsaved() || entry.id != subject.rule.id);
    app.select_entry(app.entries.len() - 1);
    app.say(format!(
        "The draft has a copy of the script (Ctrl-O). After exporting it, delete the hook at {}:{}.",
        places.show(&hook.file),
        hook.line
    ));
    Ok(())
}

pub fn doctor(app: &mut App) -> Result<()> {
    let places = app.options.places.clone();
    app.open_later("Reading the settings", move || {
        Ok(Overlay::page(
            "Doctor",
            report::findings::doctor(&doctor::examine(None, &places)?, &places),
            Vec::new(),
        ))
    })
}

pub fn shadow_log(app: &mut App) -> Result<()> {
    let lines = report::findings::shadow(&live::shadow::read(&app.options.places)?);
    app.overlay = Some(Overlay::page(
        "What shadow rules would have done",
        lines,
        vec![choice('r', "read it again", shadow_log)],
    ));
    Ok(())
}

pub fn switch(app: &mut App) -> Result<()> {
    let subject = app.valid_subject()?;
    ensure!(
        subject.rule.plain_script().is_none(),
        "Claude Code runs this script itself, so dryhook cannot switch it off."
    );
    let on = app.config.off.contains(&subject.rule.id);
    let switch = if on { Switch::On } else { Switch::Off };
    Config::switch(&app.options.places, &subject.rule.id, switch)?;
    app.say(format!(
        "{} is {} for you, at once. Replay still shows it.",
        subject.rule.id,
        if on { "on" } else { "off" }
    ));
    app.reload()
}

pub fn export(app: &mut App) -> Result<()> {
    let entry = app.entry_mut()?;
    let draft = entry
        .draft()
        .context("This hook is installed already; a adopts it as a draft.")?;
    let installed = app
        .installed
        .iter()
        .rfind(|(_, locked)| locked.id == draft.id)
        .map(|(scope, _)| *scope);
    let is_personal = draft
        .path
        .starts_with(crate::rule::drafts::user_folder(&app.options.places));
    let scope = installed.unwrap_or(if is_personal {
        Scope::User
    } else {
        Scope::Project
    });
    offer_export(
        app,
        ExportOptions {
            scope,
            ..ExportOptions::default()
        },
    )
}

/// Shows the tests and the exact diff. Each option is a key that shows them again.
fn offer_export(app: &mut App, options: ExportOptions) -> Result<()> {
    app.valid_subject()?;
    let (places, wrappers, scope) = (
        app.options.places.clone(),
        app.wrappers.clone(),
        options.scope,
    );
    let all = export::default_drafts(
        app.entries.iter().filter_map(Entry::draft).collect(),
        scope,
        &places,
    )?;
    let is_wanted = |(index, entry): &(usize, &Entry)| match options.is_complete {
        true => entry
            .draft()
            .is_some_and(|draft| all.iter().any(|wanted| wanted.path == draft.path)),
        false => *index == app.current,
    };
    let (mut indexes, mut drafts, mut subjects) = (Vec::new(), Vec::new(), Vec::new());
    for (index, entry) in app.entries.iter().enumerate().filter(is_wanted) {
        let (Some(subject), None) = (&entry.subject, &entry.problem) else {
            bail!("Correct {} first.", entry.id)
        };
        ensure!(
            entry
                .script
                .as_ref()
                .is_none_or(|script| !script.is_unsaved()),
            "Save the script of {} first.",
            entry.id
        );
        indexes.push(index);
        drafts.extend(entry.draft());
        subjects.push(subject.clone());
    }
    let scripts = app.scripts_for(&subjects)?;
    app.open_later("Running the tests", move || {
        let (mut lines, mut all_pass) = (Vec::new(), true);
        for (draft, subject) in drafts.iter().zip(&subjects) {
            let results = run_tests(&subject.rule, &wrappers, &scripts);
            all_pass &= !results.contains(&TestResult::Failed);
            lines.push(
                styled!(Strong => format!("{}  ", draft.id))
                    .then(report::replay::tests(&subject.rule, &results)),
            );
            lines.extend(report::replay::test_troubles(
                &subject.rule,
                &results,
                &format!("{}.toml", draft.id),
                &draft.text,
            ));
        }
        let rules: Vec<_> = subjects
            .iter()
            .map(|subject| subject.rule.clone())
            .collect();
        let mut choices = Vec::new();
        match export::install(&rules, options, &places) {
            _ if !all_pass => lines.push(
                styled!(Bad => "A test fails, so nothing can be exported. F proposes fixes."),
            ),
            Err(error) => lines.push(styled!(Bad => format!("{error:#}"))),
            Ok(plan) if plan.changes.is_empty() => {
                lines.push(styled!(Good => "It is installed just like this already."))
            }
            Ok(plan) => {
                lines.extend(report::changes::plan(&plan, &places));
                let done = format!(
                    "Exported. To undo it: X here, or `dryhook remove --scope {}`.",
                    scope.name()
                );
                choices.push(choice('y', "export", move |app| {
                    indexes
                        .iter()
                        .try_for_each(|index| app.save_entry(*index))?;
                    carry_out(app, &plan, &done)
                }));
            }
        }
        choices.extend(option_keys(options));
        Ok(Overlay::page(
            format!("Export to {}", places.show(&scope.files(&places).settings)),
            lines,
            choices,
        ))
    })
}

fn option_keys(options: ExportOptions) -> [Choice; 4] {
    let key = |key, label: &str, changed: ExportOptions| {
        choice(key, label, move |app| offer_export(app, changed))
    };
    let state = |name: &str, is_on: bool| format!("{name}: {}", if is_on { "on" } else { "off" });
    let next_scope = Scope::ALL[(options.scope as usize + 1) % Scope::ALL.len()];
    [
        key(
            's',
            &format!("scope: {}", options.scope.name()),
            ExportOptions {
                scope: next_scope,
                ..options
            },
        ),
        key(
            'a',
            &state("all rules", options.is_complete),
            ExportOptions {
                is_complete: !options.is_complete,
                ..options
            },
        ),
        key(
            'w',
            &state("shadow", options.shadow),
            ExportOptions {
                shadow: !options.shadow,
                ..options
            },
        ),
        key(
            'd',
            &state("docs", options.docs),
            ExportOptions {
                docs: !options.docs,
                ..options
            },
        ),
    ]
}

/// The open rule if it is installed, or else one to pick from those that are.
pub fn remove(app: &mut App) -> Result<()> {
    let own = app
        .installed
        .iter()
        .rfind(|(_, locked)| app.entry().is_some_and(|entry| entry.id == locked.id));
    if let Some((scope, locked)) = own.cloned() {
        return offer_removal(app, &locked.id, scope);
    }
    let item = |(scope, locked): (Scope, LockedRule)| Item {
        label: styled!(Strong => report::pad(&locked.id, 32), Muted => format!("{} scope", scope.name())),
        preview: Vec::new(),
        choices: vec![choice('\n', "remove…", move |app| {
            offer_removal(app, &locked.id, scope)
        })],
    };
    let items = app.installed.iter().cloned().map(item).collect();
    app.overlay = Some(Overlay::Menu(Menu::new(
        "Remove an installed rule",
        "dryhook has installed no rule.",
        items,
    )));
    Ok(())
}

fn offer_removal(app: &mut App, id: &str, scope: Scope) -> Result<()> {
    let plan = export::remove(&[id.into()], scope, &app.options.places)?;
    let lines = report::changes::plan(&plan, &app.options.places);
    let remove = choice('y', "remove", move |app| {
        carry_out(app, &plan, "Removed. Drafts stay as they are.")
    });
    app.overlay = Some(Overlay::page(format!("Remove {id}"), lines, vec![remove]));
    Ok(())
}

fn carry_out(app: &mut App, plan: &Plan, done: &str) -> Result<()> {
    plan.apply()?;
    app.say(done);
    app.reload()
}
