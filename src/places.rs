//! Where Claude Code and dryhook keep their files on this machine.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::base::{files, git};

/// The name of Claude Code's folder, in a project and in the home folder.
const CLAUDE_FOLDER: &str = ".claude";
const CODEX_FOLDER: &str = ".codex";
/// The name of our own folder, within the system's folders for state and configuration.
const OWN_FOLDER: &str = "dryhook";

/// The folders that dryhook works in.
#[derive(Clone, Debug)]
pub struct Places {
    /// The top folder of the project.
    pub project: PathBuf,
    pub home: PathBuf,
    /// The user's Claude folder, with their settings and transcripts.
    pub claude: PathBuf,
    /// The user's Codex folder.
    pub codex: PathBuf,
    /// dryhook's own folder for memories, logs and consent.
    pub state: PathBuf,
    /// dryhook's own folder for themes.
    pub config: PathBuf,
}

impl Places {
    /// The places of a command typed in the current folder. The project is the nearest folder that
    /// has a `.claude` or a `.git`, or else the current one.
    pub fn here() -> Result<Self> {
        let cwd = env::current_dir().context("cannot tell the current folder")?;
        let mut places = Self::of_project(cwd.clone())?;
        // `HOME` may name the home folder through a link, which the current folder never does.
        if let Some(root) = places.nearest_project(&cwd)
            && !files::is_same(root, &places.home)
        {
            places.project = root.to_owned();
        }
        Ok(places)
    }

    /// The nearest folder, from this one upwards, that has a `.claude` or a `.git`.
    pub fn nearest_project<'a>(&self, folder: &'a Path) -> Option<&'a Path> {
        // The search stops below the home folder, whose `.claude` is the user's and no project's.
        let mut above = folder.ancestors().take_while(|above| *above != self.home);
        above.find(|above| is_project_root(above))
    }

    /// The project that a session belongs to which started in a subfolder of one: this project if
    /// they share a checkout, or else the nearest.
    pub fn project_around<'a>(&'a self, started_in: &'a Path) -> Option<&'a Path> {
        // A folder that is not on this machine may only happen to lie below a project here.
        if !started_in.is_dir() && !started_in.starts_with(&self.project) {
            return None;
        }
        let nearest = self.nearest_project(started_in)?;
        let is_own = nearest.starts_with(&self.project)
            && self.nearest_project(&self.project) == Some(&self.project)
            && git::checkout(nearest) == git::checkout(&self.project);

        let project = if is_own { &self.project } else { nearest };
        (project != started_in).then_some(project)
    }

    /// The places of a known project.
    pub fn of_project(project: PathBuf) -> Result<Self> {
        let UserFolders {
            home,
            state,
            config,
        } = UserFolders::find()?;
        let claude = named_folder("CLAUDE_CONFIG_DIR").unwrap_or_else(|| home.join(CLAUDE_FOLDER));
        let codex = named_folder("CODEX_HOME").unwrap_or_else(|| home.join(CODEX_FOLDER));

        Ok(Self {
            project,
            home,
            claude,
            codex,
            state: state.join(OWN_FOLDER),
            config: config.join(OWN_FOLDER),
        })
    }

    /// A project and a home of their own inside one scratch folder.
    pub fn scratch(folder: &Path, project: &str) -> Self {
        let home = folder.join("home");
        Self {
            project: folder.join(project),
            claude: home.join(CLAUDE_FOLDER),
            codex: home.join(CODEX_FOLDER),
            state: home.join("state"),
            config: home.join("config"),
            home,
        }
    }

    /// The project's `.claude` folder.
    pub fn project_claude(&self) -> PathBuf {
        self.project.join(CLAUDE_FOLDER)
    }

    /// A path as a person would write it: from the project, or from `~`.
    pub fn show(&self, path: &Path) -> String {
        // Seen from the project, the project itself would be an empty path.
        if let Ok(in_project) = path.strip_prefix(&self.project)
            && !in_project.as_os_str().is_empty()
        {
            return files::with_slashes(in_project);
        }
        match path.strip_prefix(&self.home) {
            Ok(in_home) => format!("~/{}", files::with_slashes(in_home)),
            Err(_) => path.display().to_string(),
        }
    }
}

/// The system's folders for this user.
struct UserFolders {
    home: PathBuf,
    state: PathBuf,
    config: PathBuf,
}

impl UserFolders {
    #[cfg(not(windows))]
    fn find() -> Result<Self> {
        let base = directories::BaseDirs::new().context("cannot tell the home folder; set HOME")?;
        Ok(Self {
            home: base.home_dir().into(),
            // macOS has no folder for state.
            state: base.state_dir().unwrap_or(base.data_local_dir()).into(),
            config: base.config_dir().into(),
        })
    }

    /// The environment comes before the system's own answer, as it does for Claude Code.
    #[cfg(windows)]
    fn find() -> Result<Self> {
        let home = env::home_dir().context("cannot tell the home folder; set USERPROFILE")?;
        Ok(Self {
            state: named_folder("LOCALAPPDATA").unwrap_or_else(|| home.join(r"AppData\Local")),
            config: named_folder("APPDATA").unwrap_or_else(|| home.join(r"AppData\Roaming")),
            home,
        })
    }
}

fn named_folder(variable: &str) -> Option<PathBuf> {
    let folder = env::var_os(variable)?;
    (!folder.is_empty()).then(|| folder.into())
}

fn is_project_root(folder: &Path) -> bool {
    // In a worktree or a submodule, `.git` is a file.
    folder.join(CLAUDE_FOLDER).is_dir() || folder.join(".git").exists()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_is_shown_from_the_nearest_known_folder() {
        let places = Places::scratch(Path::new("/scratch"), "home/shop");
        for (path, expected) in [
            ("/scratch/home/shop/src/a.rs", "src/a.rs"),
            ("/scratch/home/shop", "~/shop"),
            ("/scratch/home/notes", "~/notes"),
            ("/etc/hosts", "/etc/hosts"),
        ] {
            assert_eq!(places.show(Path::new(path)), expected);
        }
    }
}
