//! The three places where hooks can be installed.

use std::path::{Path, PathBuf};

use crate::base::git;
use crate::places::Places;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Scope {
    User,
    #[default]
    Project,
    Local,
}

/// A settings file and its lock.
#[derive(Clone, Debug, PartialEq)]
pub struct ScopeFiles {
    pub scope: Scope,
    pub settings: PathBuf,
    pub lock: PathBuf,
}

impl Scope {
    /// In the order in which their rules answer.
    pub const ALL: [Self; 3] = [Self::User, Self::Project, Self::Local];

    pub fn name(self) -> &'static str {
        match self {
            Self::User => "user",
            Self::Project => "project",
            Self::Local => "local",
        }
    }

    pub fn files(self, places: &Places) -> ScopeFiles {
        self.files_in(&if self == Self::User {
            places.claude.clone()
        } else {
            places.project_claude()
        })
    }

    fn files_in(self, folder: &Path) -> ScopeFiles {
        let (settings, lock) = match self {
            Self::Local => ("settings.local.json", "dryhook.local.lock"),
            _ => ("settings.json", "dryhook.lock"),
        };
        ScopeFiles {
            scope: self,
            settings: folder.join(settings),
            lock: folder.join(lock),
        }
    }
}

impl ScopeFiles {
    /// Every settings file that Claude Code reads for the project. From a worktree or a subfolder, that includes
    /// the local one of the main checkout.
    pub fn in_force(places: &Places) -> Vec<Self> {
        let mut all: Vec<Self> = Scope::ALL.iter().map(|scope| scope.files(places)).collect();
        all.extend(
            git::main_checkout(&places.project)
                .map(|main| Scope::Local.files_in(&main.join(".claude"))),
        );
        all.dedup_by(|a, b| a.settings == b.settings);
        all
    }
}
