//! The sandbox of a replay: it sets up a runner, with scratch folders, for each session.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;
use std::{env, fs};

use anyhow::{Result, anyhow};

use super::moves::{self, PathMoves};
use super::paths::{self, ScratchPaths};
use super::platform::{self, SandboxVersion};
use super::runner::{RUNNER_COMMAND, RunnerSetup};
use super::scratch::SessionFolders;
use super::session::SandboxProcess;
use super::survey::Surveys;
use super::view::{FileAccess, HookView};
use crate::places::Places;
use crate::protocol::Handler;

/// Without these, `uv run` and `npx` would try to install what the project already has, or wait
/// for a registry.
const OFFLINE_SETTINGS: [(&str, &str); 4] = [
    ("UV_NO_SYNC", "1"),
    ("UV_OFFLINE", "1"),
    ("npm_config_offline", "true"),
    ("npm_config_update_notifier", "false"),
];

/// How scripts are confined on this machine. It starts one [`SandboxProcess`] for each session.
#[derive(Clone)]
pub struct Sandbox {
    places: Places,
    /// `None` if they are not.
    version: Option<SandboxVersion>,
    /// The real files, as the first session found them. Clones share these.
    surveys: Arc<Surveys>,
}

impl Sandbox {
    /// The error says how to get a sandbox.
    pub fn new(places: &Places) -> Result<Self> {
        platform::ensure_scripts_replay()?;
        let version = platform::sandbox_version().map_err(|error| {
            anyhow!("no sandbox for scripts ({error:#}); --no-sandbox runs them for real")
        })?;
        Ok(Self {
            places: places.clone(),
            version: Some(version),
            surveys: Arc::default(),
        })
    }

    /// The scratch folders and a cleared environment, but no confinement.
    pub fn none(places: &Places) -> Result<Self> {
        platform::ensure_scripts_replay()?;
        Ok(Self {
            places: places.clone(),
            version: None,
            surveys: Arc::default(),
        })
    }

    /// The same sandbox for a later replay, by which time the real files may have changed.
    pub fn afresh(&self) -> Self {
        Self {
            surveys: Arc::default(),
            ..self.clone()
        }
    }

    /// The real project, whose copy the scripts see.
    pub fn project(&self) -> &Path {
        &self.places.project
    }

    /// The real paths of the handler's own code.
    pub fn files_of(&self, handler: &Handler) -> Vec<PathBuf> {
        super::consent::code_of_hook(handler, &self.places)
    }

    /// Starts a fresh process for one session's runs of the handler.
    pub fn open(&self, handler: &Handler) -> Result<SandboxProcess> {
        let view = HookView::new(handler, &self.places);
        // An earlier script may have left a mirror that cannot be reset, which is then dropped.
        self.start(handler, &view)
            .or_else(|_| self.start(handler, &view))
    }

    fn start(&self, handler: &Handler, view: &HookView) -> Result<SandboxProcess> {
        let folders = SessionFolders::new()?;
        let mirror = folders.mirror();
        let tmp = folders.own().join("tmp");
        fs::create_dir(&tmp)?;
        let access = FileAccess {
            readable: view.readable(),
            writable: vec![mirror.clone(), folders.own().into()],
        };

        let mut paths = self.paths(view, &folders);
        if self.version.is_some() {
            let code = format!("{}\n{}", view.code, handler.line());
            paths.tmp_moves = moves_of_tmp(&code, &tmp, &access);
        }
        let mut moves = paths.tmp_moves.clone();
        for real in view.copied.iter().chain([&self.places.claude]) {
            moves.add(&text(real), &text(&view.place(&mirror, real)));
        }

        let mut command = self.runner_command(&access)?;
        set_environment(&mut command, &paths.home, &tmp);
        let own_files = view.own_files.iter();
        let setup = RunnerSetup {
            version: self.version.unwrap_or_default(),
            access,
            mirror: view.plan(&mirror, &self.surveys),
            own_files: own_files.map(|file| view.place(&mirror, file)).collect(),
            moves,
            originals: folders.own().join("originals"),
        };
        SandboxProcess::start(command, &setup, paths, folders)
    }

    fn paths(&self, view: &HookView, folders: &SessionFolders) -> ScratchPaths {
        let mirror = folders.mirror();
        let elsewhere = folders.own().join("elsewhere");
        let mut to_real = PathMoves::default();
        to_real.add(&text(&mirror), "");
        to_real.add(&text(&elsewhere), "");
        to_real.add(&text(&folders.own().join("tmp")), "/tmp");
        ScratchPaths {
            tree: view.place(&mirror, &self.places.project),
            home: view.place(&mirror, &self.places.home),
            elsewhere,
            placed_elsewhere: BTreeSet::new(),
            knows_project: paths::knows_project(&view.code, &self.places.project),
            knows_home: paths::knows_home(&view.code),
            tmp_moves: PathMoves::default(),
            to_real,
        }
    }

    /// The command line that starts this program as a runner.
    fn runner_command(&self, access: &FileAccess) -> Result<Command> {
        let runner = env::current_exe()?;
        if self.version.is_none() {
            let mut command = Command::new(runner);
            command.arg(RUNNER_COMMAND);
            return Ok(command);
        }
        let mut command = platform::confined(&runner, access);
        command.args([RUNNER_COMMAND, "--confined"]);
        Ok(command)
    }
}

/// The real `/tmp` cannot be opened to a script without opening other programs' files to it. So
/// the entries that its code spells out move to the session's own, unless it reads from them.
fn moves_of_tmp(code: &str, own_tmp: &Path, access: &FileAccess) -> PathMoves {
    let mut moves = PathMoves::default();
    for name in moves::names_in_tmp(code) {
        let entry = PathBuf::from("/tmp").join(name);
        let real = entry.canonicalize().unwrap_or_else(|_| entry.clone());
        if !access.readable.iter().any(|path| path.starts_with(&real)) {
            moves.add(&text(&entry), &text(&own_tmp.join(name)));
        }
    }
    moves
}

fn text(path: &Path) -> String {
    path.to_string_lossy().into()
}

/// Passes on only `PATH` and the locale, since any other variable may hold a secret.
fn set_environment(command: &mut Command, home: &Path, tmp: &Path) {
    command.env_clear();
    for (name, value) in env::vars_os() {
        // Without its home, rustup's `cargo` and `rustfmt` find no toolchain.
        if name == "LANG" || name == "RUSTUP_HOME" || name.to_string_lossy().starts_with("LC_") {
            command.env(name, value);
        }
    }

    command
        .envs(OFFLINE_SETTINGS)
        .env("PATH", env::var_os("PATH").unwrap_or_default())
        .env("HOME", home)
        .env("TMPDIR", tmp)
        .env("CLAUDE_ENV_FILE", tmp.join("env"))
        .env("CLAUDE_PLUGIN_DATA", tmp);
}
