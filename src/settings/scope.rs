//! The three places where hooks can be installed.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use crate::base::files;
use crate::base::write_turn::{self, WriteTurn};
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
    /// The folder of the project that holds the lock, where its rules' globs start and where their
    /// scripts expect `CLAUDE_PROJECT_DIR` to be. `None` in user scope.
    pub project: Option<PathBuf>,
    /// The client does not read the settings beside the lock, and so starts none of its scripts
    /// itself. That is so in Codex, and for the project's lock in a session that began in a
    /// subfolder, where `settings` are the local ones.
    pub is_relayed: bool,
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
        match self {
            Self::User => self.files_in(&places.claude, None),
            Self::Project | Self::Local => self.files_of(&places.project),
        }
    }

    /// Keeps other dryhook processes from changing the scope's files until it is dropped.
    pub fn take_turn(self, places: &Places) -> Result<WriteTurn> {
        WriteTurn::in_folder(self.turn_folder(places), write_turn::PATIENT)
    }

    /// Unlike a Claude folder, these are there before the first export.
    pub(super) fn turn_folder(self, places: &Places) -> &Path {
        match self {
            Self::User => &places.home,
            Self::Project | Self::Local => &places.project,
        }
    }

    /// Fails for a project scope whose files are the user's, as in the home folder. Work on it
    /// would change the rules of every other project.
    pub(super) fn ensure_distinct(self, places: &Places) -> Result<()> {
        if self != Self::Project {
            return Ok(());
        }
        let settings = self.files(places).settings;
        let is_users = files::is_same(&places.project_claude(), &places.claude)
            || files::is_same(&settings, &Self::User.files(places).settings);
        ensure!(
            !is_users,
            "{} holds your settings for every project, so there is no project scope here; \
             use --scope user or --scope local",
            settings.display()
        );
        Ok(())
    }

    /// The files of project or local scope, in any checkout.
    pub(super) fn files_of(self, project: &Path) -> ScopeFiles {
        self.files_in(&project.join(".claude"), Some(project))
    }

    /// The folder of the scope's settings and skills.
    pub(super) fn claude_folder(self, places: &Places) -> PathBuf {
        match self {
            Self::User => places.claude.clone(),
            Self::Project | Self::Local => places.project_claude(),
        }
    }

    fn files_in(self, folder: &Path, project: Option<&Path>) -> ScopeFiles {
        let (settings, lock) = match self {
            Self::User | Self::Project => ("settings.json", "dryhook.lock"),
            Self::Local => ("settings.local.json", "dryhook.local.lock"),
        };
        ScopeFiles {
            scope: self,
            settings: folder.join(settings),
            lock: folder.join(lock),
            project: project.map(Path::to_owned),
            is_relayed: false,
        }
    }
}
