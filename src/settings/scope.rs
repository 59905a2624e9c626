//! The three places where hooks can be installed.

use std::path::{Path, PathBuf};

use crate::base::git;
use crate::places::Places;

/// Whom a settings file holds for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Scope {
    /// This user, in every project.
    User,
    /// Everybody in this project. Its files are committed.
    #[default]
    Project,
    /// This user, in this project.
    Local,
}

/// A settings file and its lock. Neither need exist.
#[derive(Clone, Debug, PartialEq)]
pub struct ScopeFiles {
    pub scope: Scope,
    pub settings: PathBuf,
    pub lock: PathBuf,
}

impl Scope {
    /// In the order in which their rules answer.
    pub const ALL: [Self; 3] = [Self::User, Self::Project, Self::Local];

    /// As it is written after `--scope`.
    pub fn name(self) -> &'static str {
        match self {
            Self::User => "user",
            Self::Project => "project",
            Self::Local => "local",
        }
    }

    /// The files that an export to this scope writes.
    pub fn files(self, places: &Places) -> ScopeFiles {
        self.files_in(&self.claude_folder(places))
    }

    /// The folder of the scope's settings and skills.
    pub(super) fn claude_folder(self, places: &Places) -> PathBuf {
        match self {
            Self::User => places.claude.clone(),
            Self::Project | Self::Local => places.project_claude(),
        }
    }

    fn files_in(self, folder: &Path) -> ScopeFiles {
        match self {
            Self::User | Self::Project => ScopeFiles {
                scope: self,
                settings: folder.join("settings.json"),
                lock: folder.join("dryhook.lock"),
            },
            Self::Local => ScopeFiles {
                scope: self,
                settings: folder.join("settings.local.json"),
                lock: folder.join("dryhook.local.lock"),
            },
        }
    }
}

impl ScopeFiles {
    /// Every settings file that Claude Code reads for the project. From a worktree or a subfolder,
    /// that includes the local one of the main checkout.
    pub fn in_force(places: &Places) -> Vec<Self> {
        let mut all: Vec<Self> = Scope::ALL.iter().map(|scope| scope.files(places)).collect();
        if let Some(main) = git::main_checkout(&places.project) {
            all.push(Scope::Local.files_in(&main.join(".claude")));
        }

        // Two are one file when the project is the main checkout, or the home folder.
        all.dedup_by(|a, b| a.settings == b.settings);
        all
    }
}
