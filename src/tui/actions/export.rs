//! Installing rules, removing them, and switching them off.

use anyhow::{Context, Result, bail, ensure};

use crate::replay::ScriptPolicy;
use crate::replay::check::{TestResult, run_tests};
use crate::report::{self, Line, pad};
use crate::rule::config::{Config, Switch};
use crate::rule::drafts::{self, Draft};
use crate::settings::codex::{self, CodexChoice};
use crate::settings::export::{self, ExportOptions};
use crate::settings::{Plan, Scope, ScopedRule, Subfolders};
use crate::styled;
use crate::tui::App;
use crate::tui::entry::{RuleEntry, Subject};
use crate::tui::overlay::{Choice, MenuItem, Overlay};
use crate::workspace::{SubfolderSessions, Workspace};

pub fn export(app: &mut App) -> Result<()> {
    let entry = app.rules().require_current()?;
    let draft = entry
        .draft()
        .context("This hook is installed already; a adopts it as a draft.")?;
    let scope = match app.rules().find_installed(&draft.id) {
        Some(installed) => installed.scope,
        None if draft.path.starts_with(drafts::user_folder(app.places())) => Scope::User,
        None => Scope::Project,
    };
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
    let rules = rules_to_export(app, options)?;
    let subjects: Vec<Subject> = rules.iter().map(|rule| rule.subject.clone()).collect();
    let offer = ExportOffer {
        rules,
        options,
        policy: app.script_policy(&subjects)?,
        workspace: app.workspace().clone(),
    };
    app.open_overlay_later("Running the tests", move || Ok(offer.page()));
    Ok(())
}

/// An entry that is fit to be exported.
struct RuleToExport {
    entry_index: usize,
    draft: Draft,
    subject: Subject,
}

/// The open rule, or with `replaces_all` all that belong in the scope.
fn rules_to_export(app: &App, options: ExportOptions) -> Result<Vec<RuleToExport>> {
    let entries = app.rules().entries();
    let all_drafts = entries.iter().filter_map(RuleEntry::draft).collect();
    let of_scope = export::default_drafts(all_drafts, options.scope, app.places())?;

    let mut rules = Vec::new();
    for (entry_index, entry) in entries.iter().enumerate() {
        let Some(draft) = entry.draft() else {
            continue;
        };
        let is_wanted = if options.replaces_all {
            of_scope.iter().any(|wanted| wanted.path == draft.path)
        } else {
            entry_index == app.rules().current_index()
        };
        if is_wanted {
            let subject = exportable_subject(entry)?;
            rules.push(RuleToExport {
                entry_index,
                draft,
                subject,
            });
        }
    }
    Ok(rules)
}

fn exportable_subject(entry: &RuleEntry) -> Result<Subject> {
    let Ok(subject) = entry.valid_subject() else {
        bail!("Correct {} first.", entry.id());
    };
    // The tests run the script on disk, so they would say nothing of an unsaved one.
    let is_script_saved = entry.script().is_none_or(|script| !script.is_unsaved());
    ensure!(is_script_saved, "Save the script of {} first.", entry.id());
    Ok(subject.clone())
}

/// All that the export page is made from, for work on another thread.
struct ExportOffer {
    rules: Vec<RuleToExport>,
    options: ExportOptions,
    policy: ScriptPolicy,
    workspace: Workspace,
}

impl ExportOffer {
    fn page(mut self) -> Overlay {
        self.options.recent_client = self.workspace.recent_client();
        let sessions = match self.options.scope {
            Scope::Project => self.workspace.subfolder_sessions(),
            Scope::User | Scope::Local => SubfolderSessions::default(),
        };
        let subfolder_choice = self.offer_subfolders(sessions);

        let places = self.workspace.places();
        let mut lines = Vec::new();
        if sessions.reachable > 0 && !export::reaches_subfolders(places) {
            lines.push(styled!(Warn => "note: ", Plain => sessions.offer()));
        }
        if let Some(warning) = sessions.warning() {
            lines.push(styled!(Warn => "warning: ", Plain => warning));
        }

        let mut choices = Vec::new();
        match self.test(&mut lines).and_then(|()| self.plan()) {
            Err(error) => {
                let text = format!("{error:#}");
                lines.extend(text.lines().map(|line| styled!(Bad => line)));
            }
            Ok(plan) if plan.changes.is_empty() => {
                lines.push(styled!(Good => "It is installed just like this already."));
            }
            Ok(plan) => {
                lines.extend(report::changes::plan(&plan, places));
                choices.push(self.confirm_choice(plan));
            }
        }
        choices.extend(subfolder_choice);
        choices.extend(option_choices(self.options));
        choices.extend(self.codex_choice());

        let settings = self.options.scope.files(places).settings;
        Overlay::page(
            format!("Export to {}", places.show(&settings)),
            lines,
            choices,
        )
    }

    /// Where subfolders matter, reaches them unless the user has said no, and gives the key for it.
    fn offer_subfolders(&mut self, sessions: SubfolderSessions) -> Option<Choice> {
        let matters = sessions.reachable > 0 || export::reaches_subfolders(self.workspace.places());
        if !matters || self.options.scope != Scope::Project {
            return None;
        }

        let is_on = self.options.subfolders != Subfolders::LeftOut;
        let mut changed = self.options;
        if is_on {
            self.options.subfolders = Subfolders::Reached;
            changed.subfolders = Subfolders::LeftOut;
        } else {
            changed.subfolders = Subfolders::Reached;
        }
        Some(option_choice('r', "subfolders", on_or_off(is_on), changed))
    }

    /// The key for Codex, where there is a sign of it and the scope has a say.
    fn codex_choice(&self) -> Option<Choice> {
        let places = self.workspace.places();
        let mut changed = self.options;
        let has_codex = places.codex.exists() || places.project.join(".codex").exists();
        if !has_codex || changed.scope == Scope::Local {
            return None;
        }

        let is_on = codex::is_wanted(changed.codex, changed.scope, places);
        changed.codex = if is_on {
            CodexChoice::LeftOut
        } else {
            CodexChoice::Registered
        };
        Some(option_choice('c', "Codex", on_or_off(is_on), changed))
    }

    /// Runs every rule's tests, and adds the results to `lines`. Fails if a test does.
    fn test(&self, lines: &mut Vec<Line>) -> Result<()> {
        let mut all_pass = true;
        let mut warnings = report::replay::RuleWarnings::default();
        for RuleToExport { draft, subject, .. } in &self.rules {
            let rule = &subject.rule;
            let results = run_tests(rule, self.workspace.wrappers(), &self.policy);
            all_pass &= !results.contains(&TestResult::Failed);

            let name = styled!(Strong => format!("{}  ", draft.id));
            lines.push(name.then(report::replay::tests(rule, &results)));
            let file = format!("{}.toml", draft.id);
            lines.extend(report::replay::test_failures(
                rule,
                &results,
                &file,
                &draft.text,
            ));
            warnings.add(rule, &file, &draft.text);
        }
        lines.extend(warnings.lines());
        ensure!(
            all_pass,
            "A test fails, so nothing can be exported. F proposes fixes."
        );
        Ok(())
    }

    fn plan(&self) -> Result<Plan> {
        let rules: Vec<_> = self
            .rules
            .iter()
            .map(|rule| rule.subject.rule.clone())
            .collect();
        export::install(&rules, self.options, self.workspace.places())
    }

    fn confirm_choice(&self, plan: Plan) -> Choice {
        let entry_indexes: Vec<usize> = self.rules.iter().map(|rule| rule.entry_index).collect();
        let scope = self.options.scope.name();
        let done = format!("Exported. To undo it: X here, or `dryhook remove --scope {scope}`.");
        Choice::on_key('y', "export", move |app| {
            for index in &entry_indexes {
                app.save_entry(*index)?;
            }
            carry_out(app, &plan, &done)
        })
    }
}

fn option_choices(options: ExportOptions) -> [Choice; 4] {
    let ExportOptions {
        scope,
        replaces_all,
        shadow,
        docs,
        ..
    } = options;
    let next_scope = Scope::ALL[(scope as usize + 1) % Scope::ALL.len()];

    [
        option_choice(
            's',
            "scope",
            scope.name(),
            ExportOptions {
                scope: next_scope,
                codex: CodexChoice::AsBefore,
                ..options
            },
        ),
        option_choice(
            'a',
            "all rules",
            on_or_off(replaces_all),
            ExportOptions {
                replaces_all: !replaces_all,
                ..options
            },
        ),
        option_choice(
            'w',
            "shadow",
            on_or_off(shadow),
            ExportOptions {
                shadow: !shadow,
                ..options
            },
        ),
        option_choice(
            'd',
            "docs",
            on_or_off(docs),
            ExportOptions {
                docs: !docs,
                ..options
            },
        ),
    ]
}

/// A key that shows an option's present value, and offers the export again as `changed`.
fn option_choice(key: char, name: &str, value: &str, changed: ExportOptions) -> Choice {
    Choice::on_key(key, &format!("{name}: {value}"), move |app| {
        offer_export(app, changed)
    })
}

fn on_or_off(is_on: bool) -> &'static str {
    if is_on { "on" } else { "off" }
}

/// Removes the open rule if it is installed, or else one that the user picks.
pub fn remove(app: &mut App) -> Result<()> {
    let rules = app.rules();
    if let Some(entry) = rules.current()
        && let Some(ScopedRule { scope, locked }) = rules.find_installed(entry.id())
    {
        return offer_removal(app, locked.id.clone(), *scope);
    }

    let installed = rules.installed().iter();
    let items = installed
        .map(|rule| removal_item(rule.locked.id.clone(), rule.scope))
        .collect();
    let when_empty = "dryhook has installed no rule.";
    app.open_overlay(Overlay::menu("Remove an installed rule", when_empty, items));
    Ok(())
}

fn removal_item(id: String, scope: Scope) -> MenuItem {
    MenuItem {
        label: styled!(Strong => pad(&id, 32), Muted => format!("{} scope", scope.name())),
        preview: Vec::new(),
        choices: vec![Choice::on_enter("remove…", move |app| {
            offer_removal(app, id.clone(), scope)
        })],
    }
}

fn offer_removal(app: &mut App, id: String, scope: Scope) -> Result<()> {
    let title = format!("Remove {id}");
    let plan = export::remove(&[id], scope, app.places())?;
    let lines = report::changes::plan(&plan, app.places());
    let done = if plan.is_partial {
        "Done only in part: what the warnings named still runs."
    } else {
        "Removed. Drafts stay as they are."
    };
    let confirm = Choice::on_key('y', "remove", move |app| carry_out(app, &plan, done));
    app.open_overlay(Overlay::page(title, lines, vec![confirm]));
    Ok(())
}

fn carry_out(app: &mut App, plan: &Plan, done: &str) -> Result<()> {
    plan.apply()?;
    app.say(done);
    app.reload()
}

/// Switches the open rule off or on, for this user alone.
pub fn switch(app: &mut App) -> Result<()> {
    let rule = app.valid_subject()?.rule;
    ensure!(
        rule.plain_script().is_none(),
        "Claude Code runs this script itself, so dryhook cannot switch it off."
    );

    let turns_on = app.workspace().config().off.contains(&rule.id);
    let switch = if turns_on { Switch::On } else { Switch::Off };
    Config::switch(app.places(), &rule.id, switch)?;
    let state = on_or_off(turns_on);
    app.say(format!(
        "{} is {state} for you, at once. Replay still shows it.",
        rule.id
    ));
    app.reload()
}
