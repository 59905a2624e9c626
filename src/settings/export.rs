//! Plans an export or a removal, and tells what is installed.
//!
//! Both work out the scope's new lock first. The changes to the settings, and to the docs, follow
//! from the difference between that and the old one.

use std::sync::Arc;

use anyhow::{Result, bail, ensure};

use super::codex::{self, CodexChoice};
use super::finding::Finding;
use super::lock::{Lock, LockedRule};
use super::plan::Plan;
use super::recovery::{LockCondition, RecoveredLock};
use super::register::EditPurpose;
use super::registration::{Registrar, Subfolders};
use super::scope::{Scope, ScopeFiles};
use super::{client_gaps, docs, leftovers, min_client, obstacles, reach};
use crate::base::files;
use crate::places::Places;
use crate::protocol::{EventKind, Version};
use crate::rule::Effect;
use crate::rule::config::{self, Config};
use crate::rule::drafts::{self, Draft};
use crate::rule::{Rule, script_command};

/// Where rules are exported to, and how.
#[derive(Clone, Copy, Default)]
pub struct ExportOptions {
    pub scope: Scope,
    /// The rules only log what they would have done.
    pub shadow: bool,
    /// Their reasons go into CLAUDE.md, and their reminders into skills.
    pub docs: bool,
    /// The rules are all that the scope should have, so others are taken out.
    pub replaces_all: bool,
    /// The oldest Claude Code in the team, if the user has named it.
    pub min_client: Option<Version>,
    /// The oldest Claude Code of this user's latest sessions, if there are any.
    pub recent_client: Option<Version>,
    pub subfolders: Subfolders,
    pub codex: CodexChoice,
}

impl ExportOptions {
    /// Whether a locked rule that is not among the exported ones has to go.
    pub(super) fn drops_other_rules(self) -> bool {
        // The user's lock may hold rules from the drafts of other projects.
        self.replaces_all && self.scope != Scope::User
    }
}

/// The drafts that an export without names installs: those of the scope's own folder, and those it
/// has already. Personal drafts never reach a project's shared settings unless they are named.
pub fn default_drafts(drafts: Vec<Draft>, scope: Scope, places: &Places) -> Result<Vec<Draft>> {
    let lock = RecoveredLock::of(scope, places)?.lock;
    let folder = match scope {
        Scope::User => drafts::user_folder(places),
        Scope::Project | Scope::Local => drafts::project_folder(places),
    };
    let (mut own, mut others): (Vec<Draft>, Vec<Draft>) = drafts
        .into_iter()
        .partition(|draft| draft.path.starts_with(&folder));

    // A personal scope with no drafts of its own can only be meant for the others.
    let takes_all = own.is_empty() && scope != Scope::Project;
    if !takes_all {
        others.retain(|draft| lock.get(&draft.id).is_some());
    }
    others.retain(|draft| own.iter().all(|own| own.id != draft.id));

    own.append(&mut others);
    Ok(own)
}

/// An installed rule, with the scope whose lock has it.
pub struct ScopedRule {
    pub scope: Scope,
    pub locked: LockedRule,
}

/// The rules that the live hook and Claude Code run in this project, in the order in which they
/// answer.
pub fn installed(places: &Places) -> Result<Vec<ScopedRule>> {
    let mut all = Vec::new();
    for files in ScopeFiles::in_force(places) {
        let lock = Lock::read(&files.lock)?.unwrap_or_default();
        all.extend(lock.rules.into_iter().map(|locked| ScopedRule {
            scope: files.scope,
            locked,
        }));
    }
    Ok(all)
}

/// The installed rules that act, each once.
pub fn installed_rules(places: &Places) -> Result<Vec<Arc<Rule>>> {
    let mut rules: Vec<Arc<Rule>> = Vec::new();
    for ScopedRule { locked, .. } in installed(places)? {
        let is_repeated = rules
            .iter()
            .any(|rule| rule.id == locked.id && locked.is(rule));
        if !locked.shadow && !is_repeated {
            rules.push(locked.into_rule()?.into());
        }
    }
    Ok(rules)
}

/// Plans the export of these rules.
pub fn install(rules: &[Arc<Rule>], options: ExportOptions, places: &Places) -> Result<Plan> {
    let scope = options.scope;
    scope.ensure_distinct(places)?;
    let _turn = scope.take_turn(places)?;
    ensure_no_obstacle(options, places)?;

    let mut plan = empty_plan(scope, places);
    plan.warnings = warnings(rules, options);
    // Only an export of all drafts can make up for what a damaged lock has lost.
    if !options.replaces_all {
        Lock::of(scope, places)?;
    }
    let mut recovered = recover_lock(&mut plan, scope, places)?;
    recovered.claim(rules);
    let old = recovered.lock;
    let mut new = with_rules(&old, rules, options)?;
    codex::choose(options.codex, &mut new, scope, places)?;
    if codex::is_wanted(options.codex, scope, places) {
        plan.warnings.extend(client_gaps::of_codex(rules));
    }

    // Only the project's settings reach people whose client may be older than the user's.
    if scope == Scope::Project {
        min_client::require(&mut plan, &mut new, options.min_client, places)?;
    }
    let registrar = registrar(&plan, options, places)?;
    replace_lock(&mut plan, &old, &new, scope, &registrar)?;

    let left = leftovers::in_settings(&plan, &old, &new, scope, places)?;
    plan.warnings.extend(left);
    plan.warnings
        .extend(registrar.skill_gap(scope, &new.rules)?);
    for finding in obstacles::partial(scope, places)? {
        plan.warnings.push(finding.located(places));
    }
    let local_lock = Scope::Local.files(places).lock;
    let mut created = plan.changes.iter().filter(|change| change.before.is_none());
    if created.any(|change| change.path == local_lock) {
        let advice = "keep .claude/dryhook.local.lock out of git, like settings.local.json";
        plan.warnings.push(advice.into());
    }
    Ok(plan)
}

fn empty_plan(scope: Scope, places: &Places) -> Plan {
    Plan {
        turn_folder: scope.turn_folder(places).to_owned(),
        ..Plan::default()
    }
}

/// The scope's lock, or what is left of it, which the plan then warns of.
fn recover_lock(plan: &mut Plan, scope: Scope, places: &Places) -> Result<RecoveredLock> {
    let recovered = RecoveredLock::of(scope, places)?;
    if recovered.condition == LockCondition::Damaged {
        plan.warnings.push(format!(
            "{} is damaged, so this goes by the drafts and by what can still be read of it",
            places.show(&scope.files(places).lock)
        ));
    }
    Ok(recovered)
}

/// Whether an export from here can reach the sessions that begin in a subfolder.
pub fn can_reach_subfolders(places: &Places) -> bool {
    reach::shared_checkout(places).is_some_and(|main| main == places.project)
}

/// Whether an earlier one has been asked to.
pub fn reaches_subfolders(places: &Places) -> bool {
    Lock::of(Scope::Local, places).is_ok_and(|lock| lock.relays_project)
}

fn ensure_no_obstacle(options: ExportOptions, places: &Places) -> Result<()> {
    let found = obstacles::find(options.scope, places)?;
    ensure!(
        found.is_empty(),
        "the rules would not run, so nothing was exported\n{}",
        listed(&found, places)
    );

    let relays = match options.subfolders {
        Subfolders::AsBefore => reaches_subfolders(places),
        Subfolders::Reached => true,
        Subfolders::LeftOut => false,
    };
    if relays && options.scope == Scope::Project {
        ensure!(
            options.subfolders != Subfolders::Reached || can_reach_subfolders(places),
            "subfolders can be reached only from the top of a git repository's main checkout"
        );
        let found = obstacles::in_file(Scope::Local, places)?;
        ensure!(
            found.is_empty(),
            "the rules would not run in subfolders, so nothing was exported; \
             --no-subfolders does without them\n{}",
            listed(&found, places)
        );
    }
    Ok(())
}

fn listed(findings: &[Finding], places: &Places) -> String {
    let lines: Vec<String> = findings.iter().map(|found| found.located(places)).collect();
    lines.join("\n")
}

/// Gathers what is known of the clients that will read the settings.
fn registrar<'a>(plan: &Plan, options: ExportOptions, places: &'a Places) -> Result<Registrar<'a>> {
    let promised = options.min_client.or(Config::load(places)?.min_client);
    let raised = plan.raises_client.map(|need| need.version);
    // A low version for the team says nothing of this user's own client.
    let needed = EventKind::PreSkillShellCommand.needs_client();
    let named = options.min_client.filter(|named| Some(*named) >= needed);
    let shared = promised.filter(|promised| Some(*promised) >= needed);

    Ok(Registrar {
        places,
        purpose: EditPurpose::Export,
        subfolders: options.subfolders,
        // With no promise, a teammate may have any client at all.
        team_client: raised.or(promised).or(Some(Version([0, 0, 0]))),
        own_client: named.or(options.recent_client).or(shared),
    })
}

/// Plans the removal of these rules. With no ids, all rules go.
pub fn remove(ids: &[String], scope: Scope, places: &Places) -> Result<Plan> {
    scope.ensure_distinct(places)?;
    let _turn = scope.take_turn(places)?;

    let mut plan = empty_plan(scope, places);
    let old = if ids.is_empty() {
        // A damaged lock must not stand in the way of uninstalling.
        let mut recovered = recover_lock(&mut plan, scope, places)?;
        recovered.claim_drafts(places);
        recovered.lock
    } else {
        sound_lock(scope, places)?
    };
    if let Some(id) = ids.iter().find(|id| old.get(id).is_none()) {
        bail!("`{id}` is not installed in {} scope", scope.name());
    }

    let mut new = old.clone();
    if ids.is_empty() {
        new.rules.clear();
    } else {
        new.rules.retain(|locked| !ids.contains(&locked.id));
    }
    let removes_all = new.rules.is_empty();

    let registrar = Registrar::following(places, EditPurpose::Removal);
    replace_lock(&mut plan, &old, &new, scope, &registrar)?;
    if removes_all {
        docs::plan_sweep(&mut plan, scope, places)?;
    }

    let mut left = leftovers::in_settings(&plan, &old, &new, scope, places)?;
    left.extend(leftovers::in_other_scopes(&old, &new, scope, places));
    plan.is_partial = !left.is_empty();
    plan.warnings.append(&mut left);
    if removes_all && new.relays_project {
        let advice = "the local settings still bring the project's rules to subfolders; \
                      `dryhook export --no-subfolders` ends that";
        plan.warnings.push(advice.into());
    }
    if removes_all && old.created.iter().any(|name| name == config::FILE) {
        min_client::remove_created_config(&mut plan, places)?;
    }
    Ok(plan)
}

/// The lock, for a removal of some rules. What is left of a damaged one may lack others, which
/// would go too without a word.
fn sound_lock(scope: Scope, places: &Places) -> Result<Lock> {
    let recovered = RecoveredLock::of(scope, places)?;
    let fault = match recovered.condition {
        LockCondition::Sound => return Ok(recovered.lock),
        LockCondition::Missing => "missing",
        LockCondition::Damaged => "damaged",
    };
    let lock = places.show(&scope.files(places).lock);
    let scope = scope.name();
    bail!(
        "{lock} is {fault}, so it is not known which rules should stay; nothing was removed\n\
         To remove all of them: dryhook remove --scope {scope}\n\
         To keep the others, first install all drafts anew: dryhook export --scope {scope}"
    )
}

pub(super) fn is_among(locked: &LockedRule, rules: &[Arc<Rule>]) -> bool {
    rules.iter().any(|rule| rule.id == locked.id)
}

/// The lock as it is after the export of these rules.
fn with_rules(old: &Lock, rules: &[Arc<Rule>], options: ExportOptions) -> Result<Lock> {
    let mut new = old.clone();
    if options.drops_other_rules() {
        new.rules.clear();
    } else {
        new.rules.retain(|locked| !is_among(locked, rules));
    }

    for rule in rules {
        let id = &rule.id;
        ensure!(
            new.get(id).is_none(),
            "two drafts are called `{id}`; rename one"
        );
        if options.scope == Scope::Project {
            ensure_teammates_can_run(rule)?;
        }
        if options.shadow {
            ensure_shadow_is_harmless(rule)?;
        }

        // A rule that is documented stays so, without the option being given again.
        let was_documented = old.get(id).is_some_and(|locked| locked.docs);
        new.rules.push(LockedRule {
            shadow: options.shadow,
            docs: options.docs || was_documented,
            ..LockedRule::of(rule)
        });
    }

    new.rules.sort_by(|a, b| a.id.cmp(&b.id));
    Ok(new)
}

/// A shadow answers nothing, so work that Claude Code leaves to it stays undone.
fn ensure_shadow_is_harmless(rule: &Rule) -> Result<()> {
    for kind in &rule.events {
        if let Some(work) = kind.traits().hands_over {
            bail!(
                "{} cannot be a shadow, since any hook on {kind} has to {work}; \
                 export it without --shadow",
                rule.id
            );
        }
    }
    Ok(())
}

fn ensure_teammates_can_run(rule: &Rule) -> Result<()> {
    if let Effect::Script(script) = &rule.effect {
        ensure!(
            !script_command::is_personal(&script.command),
            "{} runs {}, which teammates do not have; \
             move it into the project, or use --scope local",
            rule.id,
            script.command
        );
    }
    Ok(())
}

/// What the user should know about an export, though it does not stop it.
fn warnings(rules: &[Arc<Rule>], options: ExportOptions) -> Vec<String> {
    let mut warnings = Vec::new();
    let undocumented: Vec<&str> = rules
        .iter()
        .filter(|rule| rule.why.is_none() && rule.skill.is_none())
        .map(|rule| rule.id.as_str())
        .collect();
    if options.docs && !undocumented.is_empty() {
        let verb = if undocumented.len() == 1 {
            "has"
        } else {
            "have"
        };
        warnings.push(format!(
            "{} {verb} no `why` and no `skill`, so there is nothing to document",
            undocumented.join(", ")
        ));
    }

    let needs_binary = options.codex == CodexChoice::Registered
        || rules.iter().any(|rule| rule.plain_script().is_none());
    if needs_binary && files::on_path("dryhook").is_none() {
        warnings.push("`dryhook` is not on PATH, so nothing is enforced until it is".into());
    }
    warnings
}

/// Plans all that follows when `new` takes the place of `old`: the lock file, the settings, the
/// docs, and a note for each rule that changes.
fn replace_lock(
    plan: &mut Plan,
    old: &Lock,
    new: &Lock,
    scope: Scope,
    registrar: &Registrar,
) -> Result<()> {
    plan.notes.extend(notes(old, new));
    plan_lock_and_registrations(plan, old, new.clone(), scope, registrar)?;
    if scope == Scope::Project {
        registrar.plan_relay(plan, &new.rules)?;
    }
    docs::plan(plan, old, new, scope, registrar.places)?;
    Ok(())
}

fn plan_lock_and_registrations(
    plan: &mut Plan,
    old: &Lock,
    mut new: Lock,
    scope: Scope,
    registrar: &Registrar,
) -> Result<()> {
    let change = codex::change(old, &mut new, scope, registrar.purpose, registrar.places)?;
    let Some(change) = change else {
        return registrar.plan(plan, scope, old, &new);
    };

    // The order of the writes is such that the hook is never registered without its lock.
    if new.codex.is_none() {
        plan.notes.push("take the hook out of Codex".into());
        plan.add(change);
        return registrar.plan(plan, scope, old, &new);
    }
    registrar.plan(plan, scope, old, &new)?;
    plan.add(change);
    plan.notes.push("register the hook for Codex".into());
    plan.warnings.push(format!(
        "Codex skips the hook until each user has trusted it, and `codex exec` does so silently. \
         To trust it, {}. That lasts through later exports",
        codex::HOW_TO_TRUST
    ));
    Ok(())
}

/// What happens to each rule that changes.
fn notes(old: &Lock, new: &Lock) -> Vec<String> {
    let mut notes = Vec::new();
    for locked in &new.rules {
        let verb = match old.get(&locked.id) {
            Some(before) if before == locked => continue,
            _ if locked.shadow => "shadow",
            Some(before) if before.shadow => "enforce",
            Some(_) => "update",
            None => "install",
        };
        notes.push(format!("{verb} {}", locked.id));
    }

    for locked in &old.rules {
        if new.get(&locked.id).is_none() {
            notes.push(format!("remove {}", locked.id));
        }
    }
    notes
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rule(id: &str, message: &str) -> Arc<Rule> {
        let draft = format!("on = 'PreToolUse'\naction = 'block'\nmessage = '{message}'");
        Rule::parse(id, &draft).unwrap().into()
    }

    /// Exports `rules` over a lock that enforces `a` and has `b` as a shadow.
    #[track_caller]
    fn check(rules: &[Arc<Rule>], options: ExportOptions, expected: &[&str]) {
        let mut old = Lock::default();
        old.rules.push(LockedRule::of(&rule("a", "No.")));
        old.rules.push(LockedRule {
            shadow: true,
            ..LockedRule::of(&rule("b", "No."))
        });

        let new = with_rules(&old, rules, options).unwrap();
        assert_eq!(notes(&old, &new), expected);
    }

    #[test]
    fn each_change_of_a_rule_has_its_note() {
        let plain = ExportOptions::default();
        check(&[rule("a", "No.")], plain, &[]);
        check(&[rule("a", "Never.")], plain, &["update a"]);
        check(&[rule("b", "No.")], plain, &["enforce b"]);
        check(&[rule("c", "No.")], plain, &["install c"]);

        let shadow = ExportOptions {
            shadow: true,
            ..plain
        };
        check(&[rule("a", "No.")], shadow, &["shadow a"]);
    }

    #[test]
    fn a_complete_export_drops_other_rules_except_in_user_scope() {
        let mut options = ExportOptions {
            replaces_all: true,
            ..ExportOptions::default()
        };
        check(&[rule("a", "No.")], options, &["remove b"]);

        options.scope = Scope::User;
        check(&[rule("a", "No.")], options, &[]);
    }
}
