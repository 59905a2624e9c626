//! Plans an export or a removal.

use std::sync::Arc;

use anyhow::{Result, bail, ensure};

use super::{Lock, LockedRule, Plan, Scope, docs, register};
use crate::base::files;
use crate::places::Places;
use crate::protocol::Version;
use crate::rule::config::{self, Config};
use crate::rule::drafts::{self, Draft};
use crate::rule::{Rule, edit};

#[derive(Clone, Copy, Default)]
pub struct ExportOptions {
    pub scope: Scope,
    pub shadow: bool,
    pub docs: bool,
    /// The rules are all that the scope should have, so others are taken out.
    pub is_complete: bool,
    pub min_client: Option<Version>,
}

fn lock_of(scope: Scope, places: &Places) -> Result<Lock> {
    Ok(Lock::read(&scope.files(places).lock)?.unwrap_or_default())
}

/// The drafts that an export without names installs: those of the scope's own folder, and those it has already.
/// Personal drafts never reach a project's shared settings unless they are named.
pub fn default_drafts(drafts: Vec<Draft>, scope: Scope, places: &Places) -> Result<Vec<Draft>> {
    let lock = lock_of(scope, places)?;
    let folder = if scope == Scope::User {
        drafts::user_folder(places)
    } else {
        drafts::project_folder(places)
    };
    let (mut own, others): (Vec<_>, Vec<_>) = drafts
        .into_iter()
        .partition(|draft| draft.path.starts_with(&folder));
    let takes_all = own.is_empty() && scope != Scope::Project;
    let is_wanted = |draft: &Draft| {
        (takes_all || lock.get(&draft.id).is_some()) && own.iter().all(|own| own.id != draft.id)
    };
    own.extend(others.into_iter().filter(is_wanted).collect::<Vec<_>>());
    Ok(own)
}

/// The rules that the live hook and Claude Code run in this project, in the order in which they answer.
pub fn installed(places: &Places) -> Result<Vec<(Scope, LockedRule)>> {
    let mut all = Vec::new();
    for files in super::ScopeFiles::in_force(places) {
        let rules = Lock::read(&files.lock)?
            .map(|lock| lock.rules)
            .unwrap_or_default();
        all.extend(rules.into_iter().map(|locked| (files.scope, locked)));
    }
    Ok(all)
}

/// The installed rules that act, each once.
pub fn installed_rules(places: &Places) -> Result<Vec<Arc<Rule>>> {
    let mut rules: Vec<Arc<Rule>> = Vec::new();
    for (_, locked) in installed(places)? {
        if !locked.shadow
            && !rules
                .iter()
                .any(|rule| rule.id == locked.id && locked.is(rule))
        {
            rules.push(locked.into_rule()?.into());
        }
    }
    Ok(rules)
}

pub fn install(rules: &[Arc<Rule>], options: ExportOptions, places: &Places) -> Result<Plan> {
    let old = lock_of(options.scope, places)?;
    let (mut new, mut plan) = (old.clone(), Plan::default());
    // The user's lock may hold rules from the drafts of other projects.
    let drops_others = options.is_complete && options.scope != Scope::User;
    new.rules
        .retain(|locked| !drops_others && rules.iter().all(|rule| rule.id != locked.id));
    for rule in rules {
        ensure!(
            new.get(&rule.id).is_none(),
            "two drafts are called `{}`; rename one",
            rule.id
        );
        if let Some(script) = rule.script().filter(|script| {
            options.scope == Scope::Project && drafts::is_personal(&script.command)
        }) {
            bail!(
                "{} runs {}, which teammates do not have; move it into the project, or use --scope local",
                rule.id,
                script.command
            );
        }
        let docs = options.docs || old.get(&rule.id).is_some_and(|locked| locked.docs);
        new.rules.push(LockedRule {
            shadow: options.shadow,
            docs,
            ..LockedRule::of(rule)
        });
        if options.docs && rule.why.is_none() && rule.skill.is_none() {
            plan.warnings.push(format!(
                "{} has no `why` and no `skill`, so there is nothing to document",
                rule.id
            ));
        }
    }
    new.rules.sort_by(|a, b| a.id.cmp(&b.id));
    if options.scope == Scope::Project {
        require_client(&mut plan, &mut new, options.min_client, places)?;
    }
    if rules.iter().any(|rule| rule.plain_script().is_none()) && files::on_path("dryhook").is_none()
    {
        plan.warnings
            .push("`dryhook` is not on PATH, so nothing is enforced until it is".into());
    }
    if options.scope == Scope::Local && old.rules.is_empty() {
        plan.warnings
            .push("keep .claude/dryhook.local.lock out of git, like settings.local.json".into());
    }
    finish(plan, &old, new, options.scope, places)
}

/// With no ids, all rules go.
pub fn remove(ids: &[String], scope: Scope, places: &Places) -> Result<Plan> {
    // A damaged lock must not stand in the way of uninstalling.
    let old = lock_of(scope, places).or_else(|error| {
        if ids.is_empty() {
            Ok(Lock::default())
        } else {
            Err(error)
        }
    })?;
    if let Some(id) = ids.iter().find(|id| old.get(id).is_none()) {
        bail!("`{id}` is not installed in {} scope", scope.name());
    }
    let mut new = old.clone();
    new.rules
        .retain(|locked| !ids.is_empty() && !ids.contains(&locked.id));
    let takes_config = new.rules.is_empty() && old.created.iter().any(|name| name == config::FILE);
    let mut plan = finish(Plan::default(), &old, new, scope, places)?;
    if takes_config {
        // Export made this file. It goes too, unless somebody has added to it.
        let is_untouched = |text: &&str| {
            text.starts_with("min_client") && text.lines().count() == 1 && !text.contains('#')
        };
        plan.edit(Config::project_file(places), |text| {
            Ok(text.filter(|text| !is_untouched(text)).map(String::from))
        })?;
    }
    Ok(plan)
}

/// An old client drops the whole settings file over an event that it does not know.
fn require_client(
    plan: &mut Plan,
    lock: &mut Lock,
    given: Option<Version>,
    places: &Places,
) -> Result<()> {
    let set = Config::load(places)?.min_client;
    let groups = register::groups(&lock.rules)?;
    let needed = groups
        .keys()
        .filter_map(|kind| Some((kind.needs_client()?, kind.name())))
        .max();
    plan.raises_client = needed.filter(|(version, _)| given.or(set) < Some(*version));
    if let (Some(given), Some((version, event))) = (given, plan.raises_client) {
        bail!("these rules need {event}, which takes Claude Code {version}, not {given}");
    }
    let Some(version) = given.or(plan.raises_client.map(|(version, _)| version)) else {
        return Ok(());
    };
    plan.edit(Config::project_file(places), |text| {
        lock.created
            .extend((text.is_none() && given.is_none()).then(|| config::FILE.into()));
        let text = text.unwrap_or_default();
        Ok(Some(files::styled_like(
            &edit::set(
                &files::plain(text),
                "min_client",
                &version.to_string().into(),
            )?,
            text,
        )))
    })
}

fn finish(
    mut plan: Plan,
    old: &Lock,
    mut new: Lock,
    scope: Scope,
    places: &Places,
) -> Result<Plan> {
    let files = scope.files(places);
    let mut settings = Plan::default();
    settings.edit(files.settings, |text| register::apply(text, old, &mut new))?;
    // The hook is never registered without its lock.
    if new.rules.is_empty() {
        plan.changes.append(&mut settings.changes);
    }
    let lock = (!new.rules.is_empty()).then(|| new.text()).transpose()?;
    plan.edit(files.lock, |text| {
        Ok(lock.map(|lock| files::styled_like(&lock, text.unwrap_or_default())))
    })?;
    plan.changes.append(&mut settings.changes);
    docs::plan(&mut plan, old, &new, scope, places)?;
    for locked in &new.rules {
        let what = match old.get(&locked.id) {
            Some(before) if before == locked => continue,
            _ if locked.shadow => "shadow",
            Some(before) if before.shadow => "enforce",
            Some(_) => "update",
            None => "install",
        };
        plan.notes.push(format!("{what} {}", locked.id));
    }
    let gone = old
        .rules
        .iter()
        .filter(|locked| new.get(&locked.id).is_none());
    plan.notes
        .extend(gone.map(|locked| format!("remove {}", locked.id)));
    Ok(plan)
}

/// How the installation differs from the drafts; nothing if it is current.
pub fn differences(
    rules: &[Arc<Rule>],
    options: ExportOptions,
    places: &Places,
) -> Result<Vec<String>> {
    let lock = lock_of(options.scope, places)?;
    let mut found = Vec::new();
    for rule in rules {
        match lock.get(&rule.id) {
            None => found.push(format!("{} is not installed", rule.id)),
            Some(locked) if !locked.is(rule) => {
                found.push(format!("{} differs from its draft", rule.id))
            }
            Some(_) => {}
        }
    }
    if options.is_complete && options.scope != Scope::User {
        let orphans = lock
            .rules
            .iter()
            .filter(|locked| rules.iter().all(|rule| rule.id != locked.id));
        found.extend(orphans.map(|locked| format!("{} is installed, but has no draft", locked.id)));
    }
    let unchanged = finish(Plan::default(), &lock, lock.clone(), options.scope, places)?;
    let stale = unchanged
        .changes
        .iter()
        .filter(|change| change.path != options.scope.files(places).lock);
    found.extend(
        stale.map(|change| format!("{} does not match the lock", places.show(&change.path))),
    );
    Ok(found)
}
