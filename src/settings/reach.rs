//! Which of a project's sessions get the rules of its project scope.
//!
//! Claude Code reads `.claude/settings.json` only in the very folder in which it is started. From
//! any folder of a repository, it also reads the `settings.local.json` of the main checkout. So
//! that file can start the live hook on the project's behalf, which is called the relay here.

use std::path::{Path, PathBuf};

use super::lock::Lock;
use super::scope::{Scope, ScopeFiles};
use crate::base::{files, git};
use crate::places::Places;

impl ScopeFiles {
    /// Every settings file that Claude Code reads in a session that begins in `places.project`.
    /// From a worktree or a subfolder, that includes the local one of the main checkout.
    pub fn of_client(places: &Places) -> Vec<Self> {
        let mut all: Vec<Self> = Scope::ALL.iter().map(|scope| scope.files(places)).collect();
        if let Some(main) = shared_checkout(places) {
            all.push(Scope::Local.files_of(&main));
        }

        // Two are one file when the project is the main checkout, or the home folder.
        all.dedup_by(|a, b| a.settings == b.settings);
        all
    }

    /// Every lock that counts in such a session, with the settings that have to register it.
    pub fn in_force(places: &Places) -> Vec<Self> {
        let mut all = Self::of_client(places);
        if let Some(relayed) = all
            .last()
            .and_then(|local| local.relayed_to(&places.project))
        {
            // Rules answer in the order of their scopes, wherever the session began.
            let index = all.partition_point(|files| files.scope != Scope::Local);
            all.insert(index, relayed);
        }
        all
    }

    /// The project's lock, if these local files bring it to a session that begins in `folder`.
    fn relayed_to(&self, folder: &Path) -> Option<Self> {
        // The usual session begins at the top, and is spared any further look at the disk.
        if self.project.as_deref() == Some(folder) {
            return None;
        }

        // A worktree has a lock of its own, which may differ from that of the main checkout.
        let top = folder.ancestors().find(|above| is_checkout(above))?;
        let project = Scope::Project.files_of(top);
        let is_relayed = top != folder && self.has_relay() && project.lock.exists();
        is_relayed.then(|| Self {
            settings: self.settings.clone(),
            is_relayed,
            ..project
        })
    }

    /// Whether these local files have the relay. A damaged lock is reported with its own rules.
    pub fn has_relay(&self) -> bool {
        matches!(Lock::in_force(self), Ok(Some(lock)) if lock.relays_project)
    }
}

/// The checkout whose local settings Claude Code reads from every folder of the repository.
pub(super) fn shared_checkout(places: &Places) -> Option<PathBuf> {
    // A home folder that is kept in git does not count as one.
    git::main_checkout(&places.project).filter(|main| *main != places.home)
}

fn is_checkout(folder: &Path) -> bool {
    folder.join(".git").exists()
}

/// How the project's rules get to a session, or why they do not.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    /// It starts at the top of the project or of a worktree, and reads the project's settings.
    Direct,
    /// It starts in a subfolder, and the relay is registered.
    Relayed,
    /// It starts in a subfolder, and the relay would reach it.
    Missed,
    /// It starts in a subfolder from which the client reads none of the project's files: the
    /// project is not the top of a repository, or the folder is in a repository of its own.
    Unreachable,
    /// It starts outside the project and its worktrees, or on another machine.
    Elsewhere,
}

impl Reach {
    /// For a session that is started in `folder`, with the settings as they are now. The folder
    /// need not exist any more.
    pub fn of(folder: &Path, places: &Places) -> Self {
        let Some(top) = checkout_around(folder, places) else {
            return Self::Elsewhere;
        };
        // The settings of a project that is the home folder are the user's, which hold anywhere.
        if folder == top || places.project_claude() == places.claude {
            return Self::Direct;
        }

        let mut on_the_way = folder.ancestors().take_while(|above| *above != top);
        if on_the_way.any(is_checkout) || !is_checkout(&places.project) {
            return Self::Unreachable;
        }
        match shared_checkout(places) {
            Some(main) if Scope::Local.files_of(&main).has_relay() => Self::Relayed,
            Some(_) => Self::Missed,
            None => Self::Unreachable,
        }
    }

    /// Whether the project's rules run in such a session.
    pub fn is_enforced(self) -> bool {
        matches!(self, Self::Direct | Self::Relayed)
    }
}

/// The top of the project, or of the worktree of it, that `folder` lies in.
fn checkout_around<'a>(folder: &'a Path, places: &Places) -> Option<&'a Path> {
    if folder == places.project {
        return Some(folder);
    }

    let worktrees = git::worktrees(&places.project.to_string_lossy());
    // Git forgets a worktree that was removed, but the client's own are known by their place.
    let of_client = places.project_claude().join("worktrees");
    folder.ancestors().find(|above| {
        *above == places.project
            || above.parent() == Some(&of_client)
            || worktrees.iter().any(|top| files::native(top) == *above)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A repository with a project's lock, a repository inside it, and a worktree beside it.
    fn repository(folder: &Path, local_lock: &str) -> Places {
        let shop = folder.join("shop").display().to_string();
        let side = folder.join("side").display().to_string();
        for (path, text) in [
            ("shop/.git/worktrees/side/gitdir", format!("{side}/.git")),
            ("side/.git", format!("gitdir: {shop}/.git/worktrees/side")),
            ("shop/vendor/.git/HEAD", String::new()),
            ("shop/.claude/dryhook.lock", String::new()),
            ("side/.claude/dryhook.lock", String::new()),
            ("shop/.claude/dryhook.local.lock", local_lock.into()),
            (
                "shop/.claude/settings.local.json",
                r#""dryhook hook""#.into(),
            ),
        ] {
            files::write(&folder.join(path), &text).unwrap();
        }
        Places::scratch(folder, "shop")
    }

    /// Expects the reach, and the folder whose lock the live hook gets by the relay.
    #[track_caller]
    fn check(local_lock: &str, launch: &str, reach: Reach, relayed: Option<&str>) {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path();
        let places = repository(root, local_lock);
        assert_eq!(Reach::of(&root.join(launch), &places), reach);

        let in_force = ScopeFiles::in_force(&Places::scratch(root, launch));
        let found = in_force.into_iter().find(|files| files.is_relayed);
        let expected = relayed.map(|name| root.join(name));
        assert_eq!(found.and_then(|files| files.project), expected);
    }

    #[test]
    fn the_relay_reaches_the_subfolders_of_each_checkout() {
        let lock = r#"{"version": 1, "rules": [], "relays_project": true}"#;
        check(lock, "shop", Reach::Direct, None);
        check(lock, "side", Reach::Direct, None);
        check(lock, "shop/api/deep", Reach::Relayed, Some("shop"));
        check(lock, "side/api", Reach::Relayed, Some("side"));
        check(lock, "shop/vendor", Reach::Unreachable, None);
        check(lock, "shop/vendor/src", Reach::Unreachable, None);
        check(lock, "shop-api", Reach::Elsewhere, None);
    }

    #[test]
    fn local_rules_alone_do_not_bring_the_projects() {
        let lock = r#"{"version": 1, "rules": []}"#;
        check(lock, "shop/api", Reach::Missed, None);
        check(lock, "shop/.claude/worktrees/gone", Reach::Direct, None);
    }
}
