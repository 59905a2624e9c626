//! The hooks that `replay` can take in place of rules. Each becomes a rule with a script.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, bail};

use crate::base::alike::AlikeNotes;
use crate::cli::args::ReplayArgs;
use crate::cli::output::tell;
use crate::places::Places;
use crate::protocol::{EventKind, Handler, Matcher};
use crate::rule::Rule;
use crate::settings::hooks::{self, InstalledHook, Settings};

/// The hooks of `--hook`, `--settings` or `--installed`. `None` if the arguments have none of them.
pub fn chosen(args: &ReplayArgs, places: &Places) -> Result<Option<Vec<Arc<Rule>>>> {
    if let Some(command) = &args.hook
        && let Some(event) = args.on
    {
        let matcher = args.matcher.as_deref().unwrap_or_default();
        return Ok(Some(vec![of_command(command, event, matcher)?]));
    }

    let files = if let Some(file) = &args.settings {
        vec![read_named(file)?]
    } else if args.installed {
        hooks::installed(places)?
    } else {
        return Ok(None);
    };
    tell_what_is_left_out(&files);
    narrowed(replayable(&files, places), &args.common.ids).map(Some)
}

/// The hooks that `--rule` names, or all if it names none.
fn narrowed(mut rules: Vec<Arc<Rule>>, ids: &[String]) -> Result<Vec<Arc<Rule>>> {
    let known: Vec<&str> = rules.iter().map(|rule| rule.id.as_str()).collect();
    if let Some(id) = ids.iter().find(|id| !known.contains(&id.as_str())) {
        if known.is_empty() {
            bail!("there is no hook `{id}` to replay");
        }
        bail!("there is no hook `{id}` among {}", known.join(", "));
    }
    rules.retain(|rule| ids.is_empty() || ids.contains(&rule.id));
    Ok(rules)
}

fn of_command(command: &str, event: EventKind, matcher: &str) -> Result<Arc<Rule>> {
    let matcher = Matcher::new(matcher);
    if let Some(error) = matcher.error() {
        bail!("the matcher is no valid regex ({error}), so Claude Code would never run the hook");
    }
    let rule = Rule::of_handler("hook", event, matcher, Handler::shell(command));
    Ok(Arc::new(rule))
}

/// Reads the one file to replay. If Claude Code would drop it, nothing is left to do.
fn read_named(file: &Path) -> Result<Settings> {
    let settings = Settings::read(file)?;
    if settings.is_dropped {
        let findings = settings.findings.iter();
        let causes: Vec<&str> = findings.map(|finding| finding.what.as_str()).collect();
        bail!("{}: {}", not_in_force(&settings), causes.join("; "));
    }
    Ok(settings)
}

fn not_in_force(settings: &Settings) -> String {
    let file = settings.file.display();
    format!("no hook of {file} is in force; `dryhook doctor` says why")
}

fn tell_what_is_left_out(files: &[Settings]) {
    for settings in files {
        if settings.is_dropped || settings.value["disableAllHooks"] == true {
            tell(&format!("warning: {}", not_in_force(settings)));
        }
    }

    let mut all_hooks = files.iter().flat_map(|settings| &settings.hooks);
    if all_hooks.any(InstalledHook::is_own) {
        tell(
            "note: dryhook's own rules are left out; replay them with `dryhook replay`, \
             or compare with `dryhook diff`",
        );
    }
}

/// The hooks in force that can be replayed. Each of the others is named on stderr, with why not.
fn replayable(files: &[Settings], places: &Places) -> Vec<Arc<Rule>> {
    let mut rules = Vec::new();
    let mut left_out = AlikeNotes::default();
    for hook in hooks::in_force(files) {
        match hook.obstacle() {
            None => rules.push(Arc::new(hook.rule(places))),
            Some(obstacle) => {
                let id = hook.id(places);
                left_out.add(format!("{id} on {}", hook.kind), obstacle);
            }
        }
    }

    for group in left_out.groups() {
        tell(&format!("not replayed: {}", group.line()));
    }
    rules
}
