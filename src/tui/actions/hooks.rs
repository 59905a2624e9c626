//! The hooks that are installed without dryhook: listing them, and adopting one as a draft.

use anyhow::{Context, Result, bail, ensure};

use super::{rules, scripts};
use crate::activity::HookKey;
use crate::author::definition::slug;
use crate::author::seed;
use crate::base::files;
use crate::settings::hooks::{self, InstalledHook};
use crate::tui::App;
use crate::tui::buffer::Buffer;

const NOT_INSTALLED: &str = "No hook in your settings has this command, and a recorded one is never run. H lists those that are installed.";

/// Adds the installed hooks to the list of rules, and opens that list.
pub fn list(app: &mut App) -> Result<()> {
    let settings = hooks::installed(app.places())?;
    let found = hooks::in_force(&settings);
    if found.is_empty() {
        ensure!(
            !settings.iter().any(|file| file.is_dropped),
            "Claude Code drops your settings file; D says why."
        );
        ensure!(
            app.rules().installed().is_empty(),
            "The only hooks are dryhook's own rules: r lists the drafts, and X what is installed."
        );
        bail!("No hook is installed in your user, project or local settings, or by a plugin.");
    }

    app.add_hooks(found)?;
    // The list shows each hook's totals, so it waits for them.
    app.act_after_replay(rules::list);
    Ok(())
}

/// Replays a hook whose runs are recorded, as it is installed now. The command in the record is
/// only looked up, and never run.
pub fn replay_recorded(app: &mut App, key: &HookKey) -> Result<()> {
    let id = match &key.rule {
        Some(id) => id.clone(),
        None => {
            let found = hooks::in_force(&hooks::installed(app.places())?);
            let hook = found.iter().find(|hook| {
                let name = key.command.as_deref();
                *key.event == *hook.kind.name()
                    && name.is_some_and(|name| hook.is_recorded_as(name))
            });
            let id = hook.context(NOT_INSTALLED)?.id(app.places());
            app.add_hooks(found)?;
            id
        }
    };

    let mut entries = app.rules().entries().iter();
    let index = entries.position(|entry| entry.id() == id);
    let index = index.with_context(|| format!("{id} is installed, but has no draft here."))?;
    app.open_session(None);
    app.select_entry(index);
    app.valid_subject()?;
    scripts::offer_to_run(app)
}

/// The script of an adopted hook. The draft gets a file of its own, so that the installed hook
/// stays as it is while the draft is worked on.
struct AdoptedScript {
    file_name: String,
    text: String,
}

impl AdoptedScript {
    /// A copy of the hook's script if that is all that it runs, or else its command as a script.
    fn of(hook: &InstalledHook, script: Option<&Buffer>, id: &str) -> Self {
        // Two words leave room for an interpreter, whose place the `#!` line takes.
        let has_no_arguments =
            hook.handler.args.is_none() && hook.handler.command.split_whitespace().count() <= 2;
        if has_no_arguments
            && let Some(script) = script
            && script.text().starts_with("#!")
        {
            let file_name = script.path().file_name().unwrap_or_default();
            return Self {
                file_name: file_name.to_string_lossy().into(),
                text: script.text(),
            };
        }
        Self {
            file_name: format!("{id}.sh"),
            text: format!("#!/bin/sh\n{}\n", hook.handler.line()),
        }
    }
}

/// Turns the hook in the editor into a draft: a rule file that runs a copy of its script. The hook
/// itself stays installed.
pub fn adopt(app: &mut App) -> Result<()> {
    let subject = app.valid_subject()?;
    let entry = app.rules().require_current()?;
    let hook = entry
        .hook()
        .context("This is a draft already. H lists your installed hooks.")?;
    let id = draft_id(hook, entry.script());
    let script = AdoptedScript::of(hook, entry.script(), &id);
    let hook_place = format!("{}:{}", app.places().show(&hook.file), hook.line);

    let text = seed::from_hook(hook.kind, &hook.matcher, &hook.handler, &script.file_name)?;
    let folder = app.rules().draft_folder(app.places());
    files::create(&folder.join(&script.file_name), &script.text)?;
    app.add_draft(&id, &text)?;

    // Whoever agreed to run the hook has agreed to its copy.
    app.notice_edits();
    let adopted = app.valid_subject()?;
    if subject.may_run
        && let Some(handler) = adopted.rule.script()
    {
        app.consent_to_script(handler)?;
    }

    app.rules_mut().remove_hook(&subject.rule.id);
    app.select_last_entry();
    app.say(format!(
        "The draft has a copy of the script (Ctrl-O). \
         After exporting it, delete the hook at {hook_place}."
    ));
    Ok(())
}

fn draft_id(hook: &InstalledHook, script: Option<&Buffer>) -> String {
    match script {
        Some(script) => slug(&files::stem(script.path())),
        None => slug(&format!("{} hook", hook.kind)),
    }
}
