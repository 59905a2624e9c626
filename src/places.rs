//! Where Claude Code and dryhook keep their files on this machine.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use directories::BaseDirs;

/// The folders that dryhook works in.
#[derive(Clone, Debug)]
pub struct Places {
    pub project: PathBuf,
    pub home: PathBuf,
    /// The user's Claude folder.
    pub claude: PathBuf,
    /// dryhook's own folder for memories, logs and consent.
    pub state: PathBuf,
    /// dryhook's own folder for themes.
    pub config: PathBuf,
}

impl Places {
    /// The places of a command typed in the current folder. The project is the nearest folder that has a
    /// `.claude` or a `.git`, or else the current one.
    pub fn here() -> Result<Self> {
        let cwd = env::current_dir().context("cannot tell the current folder")?;
        let mut places = Self::of_project(cwd.clone())?;
        let is_root =
            |folder: &&Path| folder.join(".claude").is_dir() || folder.join(".git").exists();
        if let Some(root) = cwd
            .ancestors()
            .take_while(|folder| *folder != places.home)
            .find(is_root)
        {
            places.project = root.to_owned();
        }
        Ok(places)
    }

    /// The places of a known project.
    pub fn of_project(project: PathBuf) -> Result<Self> {
        let base = BaseDirs::new().context("cannot tell the home folder; set HOME")?;
        let home = base.home_dir().to_owned();
        let claude = env::var_os("CLAUDE_CONFIG_DIR").filter(|folder| !folder.is_empty());
        Ok(Self {
            project,
            claude: claude.map_or_else(|| home.join(".claude"), PathBuf::from),
            state: base
                .state_dir()
                .unwrap_or(base.data_local_dir())
                .join("dryhook"),
            config: base.config_dir().join("dryhook"),
            home,
        })
    }

    /// A project and a home of their own inside one scratch folder.
    pub fn scratch(folder: &Path, project: &str) -> Self {
        let home = folder.join("home");
        Self {
            project: folder.join(project),
            claude: home.join(".claude"),
            state: home.join("state"),
            config: home.join("config"),
            home,
        }
    }

    /// The project's `.claude` folder.
    pub fn project_claude(&self) -> PathBuf {
        self.project.join(".claude")
    }

    /// A path as a person would write it: from the project, or from `~`.
    pub fn show(&self, path: &Path) -> String {
        match (
            path.strip_prefix(&self.project),
            path.strip_prefix(&self.home),
        ) {
            (Ok(rest), _) if !rest.as_os_str().is_empty() => rest.display().to_string(),
            (_, Ok(rest)) => format!("~/{}", rest.display()),
            _ => path.display().to_string(),
        }
    }
}
