//! The live hook's registration in Codex, which does not read Claude Code's settings.
//!
//! Codex skips a hook that has changed until each user has trusted it again. So the registration is
//! the same whatever the rules are: every event, and no matcher. The live hook also starts the
//! scripts, whose commands need a variable that Codex does not set.

use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use toml_edit::DocumentMut;

use super::compare::StaleFile;
use super::finding::{Diagnosis, Finding, FindingCode};
use super::groups::NeededGroups;
use super::live_command::Caller;
use super::lock::{CodexRegistration, Lock};
use super::plan::FileChange;
use super::register::{self, EditPurpose, GroupChange};
use super::scope::Scope;
use crate::base::files;
use crate::places::Places;
use crate::protocol::EventKind::{self, *};

/// The events that both Codex and Claude Code have.
pub const EVENTS: [EventKind; 11] = [
    SessionStart,
    UserPromptSubmit,
    PreToolUse,
    PermissionRequest,
    PostToolUse,
    SubagentStart,
    SubagentStop,
    PreCompact,
    PostCompact,
    Stop,
    SessionEnd,
];

const PROJECT_FILE: &str = ".codex/hooks.json";

pub const HOW_TO_TRUST: &str = "start `codex` in the project, and at \"Hooks need review\" \
    choose \"Trust all and continue\", or go through them with /hooks";

/// What an export does about Codex.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum CodexChoice {
    /// The hook stays registered if it is, and else stays out.
    #[default]
    AsBefore,
    Registered,
    LeftOut,
}

/// One of Codex's files of hooks, and who starts the live hook from there.
struct HooksFile {
    path: PathBuf,
    caller: Caller,
}

impl HooksFile {
    /// Codex has nothing like local scope.
    fn of(scope: Scope, places: &Places) -> Option<Self> {
        let (path, caller) = match scope {
            Scope::User => (places.codex.join("hooks.json"), Caller::CodexUser),
            Scope::Project => (places.project.join(PROJECT_FILE), Caller::CodexProject),
            Scope::Local => return None,
        };
        Some(Self { path, caller })
    }

    fn registers(&self, caller: Caller) -> bool {
        let text = files::read(&self.path).ok().flatten();
        text.is_some_and(|text| text.contains(&caller.arguments()))
    }
}

/// Whether the scope's rules are meant to hold in Codex. Local ones do if the project's do.
pub fn is_in_use(scope: Scope, places: &Places) -> bool {
    let Some(file) = HooksFile::of(scope, places) else {
        return is_in_use(Scope::Project, places);
    };
    // An export by 0.1.0, or damage, can make the lock forget.
    Lock::of(scope, places).is_ok_and(|lock| lock.codex.is_some()) || file.registers(file.caller)
}

/// Whether the scope's rules hold in Codex after an export with this choice.
pub fn is_wanted(choice: CodexChoice, scope: Scope, places: &Places) -> bool {
    match choice {
        CodexChoice::AsBefore => is_in_use(scope, places),
        CodexChoice::Registered => true,
        CodexChoice::LeftOut => false,
    }
}

/// The project whose registration a session of Codex has read, if it began in `places.project`.
pub fn project_of_session(places: &Places) -> Option<PathBuf> {
    let above = places.project.ancestors();
    let mut candidates = above.take_while(|folder| *folder != places.home);
    let found = candidates.find(|folder| {
        folder.join(PROJECT_FILE).exists() && Scope::Project.files_of(folder).lock.exists()
    });
    found.map(PathBuf::from)
}

/// Notes the choice in the scope's new lock.
pub(super) fn choose(
    choice: CodexChoice,
    lock: &mut Lock,
    scope: Scope,
    places: &Places,
) -> Result<()> {
    let Some(file) = HooksFile::of(scope, places) else {
        if choice == CodexChoice::AsBefore {
            return Ok(());
        }
        bail!(
            "Codex has no local settings. Local rules hold there together with the project's, \
             after `dryhook export --client codex` in project scope"
        );
    };
    if !is_wanted(choice, scope, places) {
        lock.codex = None;
        return Ok(());
    }

    let mut others = Caller::OF_CODEX.into_iter();
    ensure!(
        !others.any(|other| other != file.caller && file.registers(other)),
        "{} already starts the hook for another scope, since CODEX_HOME lies in the project",
        places.show(&file.path)
    );
    lock.codex.get_or_insert_default();
    Ok(())
}

/// What becomes of the scope's file of hooks when `new` takes the place of `old`; `None` if it
/// stays as it is. What had to be created in it is noted in `new`.
pub(super) fn change(
    old: &Lock,
    new: &mut Lock,
    scope: Scope,
    purpose: EditPurpose,
    places: &Places,
) -> Result<Option<FileChange>> {
    let Some(file) = HooksFile::of(scope, places) else {
        return Ok(None);
    };
    let stays = new.codex.take().is_some() && !new.rules.is_empty();
    if !stays && old.codex.is_none() && !file.registers(file.caller) {
        return Ok(None);
    }

    let mut groups = GroupChange::default();
    if stays {
        groups.wanted = NeededGroups::for_every_call(&EVENTS, file.caller)?;
    }
    let mut created = old.codex.clone().unwrap_or_default().created;
    let change = FileChange::by_editing(file.path, |text| {
        register::replace_groups(text, &groups, &mut created, purpose)
    })?;

    if stays {
        new.codex = Some(CodexRegistration { created });
    }
    Ok((change.before != change.after).then_some(change))
}

/// How the scope's file of hooks differs from what the lock says.
pub(super) fn difference(lock: &Lock, scope: Scope, places: &Places) -> Option<StaleFile> {
    match change(lock, &mut lock.clone(), scope, EditPurpose::Check, places) {
        Ok(change) => {
            let shown = places.show(&change?.path);
            Some(StaleFile::Other(format!("{shown} does not match the lock")))
        }
        Err(error) => Some(StaleFile::Damaged(format!("{error:#}"))),
    }
}

/// A finding if this user has Codex, and has never trusted the scope's hook in it.
pub(super) fn check_trust(scope: Scope, places: &Places) -> Option<Finding> {
    let file = HooksFile::of(scope, places)?;
    // A linked worktree may be trusted under the main checkout's path.
    if !file.registers(file.caller) || places.project.join(".git").is_file() {
        return None;
    }
    let config = files::read(&places.codex.join("config.toml")).ok()??;
    let hooks = files::read(&file.path).ok()??;
    let index = register::index_of_live_hook(&hooks, PreToolUse)?;

    let place = format!(":pre_tool_use:{index}:0");
    let trusted = trusted_hooks(&config.parse().ok()?);
    let mut paths = trusted.iter().filter_map(|key| key.strip_suffix(&place));
    if paths.any(|path| files::is_same(path.as_ref(), &file.path)) {
        return None;
    }
    let diagnosis = Diagnosis {
        code: FindingCode::UntrustedHook,
        what: "dryhook's hook is not trusted in your Codex".into(),
        consequence: "no rule is enforced there, and `codex exec` does not say so".into(),
        fix: HOW_TO_TRUST.into(),
    };
    Some(diagnosis.at(&file.path, 1))
}

/// The hooks that Codex's config trusts and leaves on, each as `FILE:EVENT:GROUP:HANDLER`.
fn trusted_hooks(config: &DocumentMut) -> Vec<String> {
    let states = config.get("hooks").and_then(|hooks| hooks.get("state"));
    let Some(states) = states.and_then(|states| states.as_table_like()) else {
        return Vec::new();
    };

    let mut trusted = Vec::new();
    for (key, state) in states.iter() {
        let is_on = state.get("enabled").and_then(|flag| flag.as_bool()) != Some(false);
        if is_on && state.get("trusted_hash").is_some() {
            trusted.push(key.into());
        }
    }
    trusted
}
