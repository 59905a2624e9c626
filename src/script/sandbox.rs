//! The sandbox of a replay: how scripts can be confined on this machine, and what they see inside.
//!
//! The scripts of one session are started by a *runner*, a confined copy of dryhook. An *overlay*
//! is a mount that takes the writes to a folder and throws them away.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use anyhow::{Result, anyhow, ensure};

use super::home::{self, ClaudeLinks};
use super::named::{self, NamedScript};
use super::platform::{self, Mounts};
use super::runner::{RUNNER_COMMAND, SandboxProcess};
use super::scratch;
use crate::places::Places;
use crate::protocol::Handler;

/// How scripts are confined on this machine. It starts one [`SandboxProcess`] for each session.
#[derive(Clone)]
pub struct Sandbox {
    places: Places,
    confinement: Confinement,
}

/// What becomes of a script's writes to the project, the Claude folder and the script's own folder.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Confinement {
    /// They succeed, and are thrown away.
    Overlaid,
    /// They fail.
    ReadOnly,
    /// They are real, as is all else that the script does.
    Unconfined,
}

impl Sandbox {
    /// Tries the sandbox out. The error says what is missing.
    pub fn new(places: &Places) -> Result<Self> {
        // An overlay takes bubblewrap 0.11 and Linux 5.11. Without one, the project is read-only.
        Self::try_out(places, Confinement::Overlaid)
            .or_else(|_| Self::try_out(places, Confinement::ReadOnly))
            .map_err(|error| {
                anyhow!("no sandbox for scripts ({error:#}); --no-sandbox runs them for real")
            })
    }

    /// A scratch home and a cleared environment, but no confinement.
    pub fn none(places: &Places) -> Self {
        Self {
            places: places.clone(),
            confinement: Confinement::Unconfined,
        }
    }

    /// The project whose files the scripts see.
    pub fn project(&self) -> &Path {
        &self.places.project
    }

    /// Starts a fresh process, with a scratch folder of its own, for one session's runs of the
    /// handler.
    pub fn open(&self, handler: &Handler) -> Result<SandboxProcess> {
        let folder = scratch::new_folder()?;
        let scratch = folder.path().canonicalize()?;
        fs::create_dir(scratch.join("tmp"))?;

        let scripts = named::scripts(handler, &self.places);
        let claude_links = match self.confinement {
            Confinement::Overlaid => ClaudeLinks::Everything,
            Confinement::ReadOnly | Confinement::Unconfined => ClaudeLinks::Tools,
        };
        let scratch_home = scratch.join("home");
        home::link_home(&scratch_home, handler, &scripts, &self.places, claude_links)?;

        let command = self.runner_command(handler, &scripts, &scratch)?;
        SandboxProcess::start(command, scratch, folder)
    }

    /// The sandbox, if a runner can start in it.
    fn try_out(places: &Places, confinement: Confinement) -> Result<Self> {
        let sandbox = Self {
            places: places.clone(),
            confinement,
        };
        let scratch = tempfile::tempdir()?;

        // With nothing on its stdin, the runner exits as soon as it has started.
        let mut command = sandbox.runner_command(&Handler::default(), &[], scratch.path())?;
        let trial = command.stdin(Stdio::null()).output()?;

        let complaint = String::from_utf8_lossy(&trial.stderr);
        ensure!(trial.status.success(), "{}", complaint.trim());
        Ok(sandbox)
    }

    /// The command line that starts this program as a runner, confined as far as it can be.
    fn runner_command(
        &self,
        handler: &Handler,
        scripts: &[NamedScript],
        scratch: &Path,
    ) -> Result<Command> {
        let runner = env::current_exe()?;
        let mut command;
        if self.confinement == Confinement::Unconfined {
            command = Command::new(&runner);
            command.arg(RUNNER_COMMAND);
        } else {
            command = platform::confined(&Mounts {
                scratch,
                overlaid: &self.overlaid_folders(scripts),
                visible: &self.needed_paths(&runner, handler, scripts),
                hidden: &home::secrets(&self.places),
            })?;
            command.arg(&runner).args([RUNNER_COMMAND, "--confined"]);
        }

        set_environment(&mut command, scratch);
        Ok(command)
    }

    fn overlaid_folders(&self, scripts: &[NamedScript]) -> Vec<PathBuf> {
        match self.confinement {
            Confinement::Overlaid => home::own_folders(scripts, &self.places),
            Confinement::ReadOnly | Confinement::Unconfined => Vec::new(),
        }
    }

    /// What the runner and the handler have to read, wherever it lies.
    fn needed_paths(
        &self,
        runner: &Path,
        handler: &Handler,
        scripts: &[NamedScript],
    ) -> Vec<PathBuf> {
        let places = &self.places;
        let mut paths = vec![places.home.clone(), places.claude.clone(), runner.into()];
        paths.extend(env::split_paths(&env::var_os("PATH").unwrap_or_default()));
        if let Some(root) = &handler.plugin_root {
            paths.push(root.clone());
        }
        for script in scripts {
            paths.push(needed_by_script(&script.path).into());
        }
        paths.push(places.project.clone());
        paths
    }
}

/// A script's folder, since it may load the files beside it. `/tmp` is everybody's, so a script
/// right in it is shown alone.
fn needed_by_script(script: &Path) -> &Path {
    match script.parent() {
        Some(folder) if folder != Path::new("/tmp") => folder,
        _ => script,
    }
}

/// Passes on only `PATH` and the locale, since any other variable may hold a secret. The places
/// that hooks write to all lie in `scratch`.
fn set_environment(command: &mut Command, scratch: &Path) {
    command.env_clear();
    for (name, value) in env::vars_os() {
        if name == "LANG" || name.to_string_lossy().starts_with("LC_") {
            command.env(name, value);
        }
    }

    command
        .env("PATH", env::var_os("PATH").unwrap_or_default())
        .env("HOME", scratch.join("home"))
        .env("TMPDIR", scratch.join("tmp"))
        .env("CLAUDE_ENV_FILE", scratch.join("tmp/env"))
        .env("CLAUDE_PLUGIN_DATA", scratch.join("tmp"));
}
