//! The sandbox of a replay. Each session gets a room: one confined copy of dryhook that starts the script for each
//! event, so that the walls are built once and the script's scratch files last through the session.

use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::{Mutex, PoisonError};
use std::{env, fs};

use anyhow::{Context, Result, anyhow};
use tempfile::TempDir;

use super::named::{self, Script};
use super::platform::{self, Walls};
use super::{Launch, ScriptRun, home};
use crate::places::Places;
use crate::protocol::Handler;

/// The hidden command that runs inside a room.
pub const RUNNER_COMMAND: &str = "script-runner";

static ROOMS: Mutex<Option<TempDir>> = Mutex::new(None);

/// How scripts are confined on this machine.
#[derive(Clone)]
pub struct Sandbox {
    places: Places,
    /// `None` without any walls; else whether writes to the project and the scripts' folders seem to succeed.
    overlay: Option<bool>,
}

impl Sandbox {
    /// Tries the sandbox out. The error says what is missing.
    pub fn new(places: &Places) -> Result<Self> {
        let attempt = |overlay| -> Result<Self> {
            let sandbox = Self {
                places: places.clone(),
                overlay: Some(overlay),
            };
            let scratch = tempfile::tempdir()?;
            let output = sandbox
                .command(&Handler::default(), &[], scratch.path())?
                .stdin(Stdio::null())
                .output()?;
            let said = String::from_utf8_lossy(&output.stderr);
            output
                .status
                .success()
                .then_some(sandbox)
                .ok_or_else(|| anyhow!("{}", said.trim()))
        };
        // An overlay takes bubblewrap 0.11 and Linux 5.11. Without one, the project is read-only.
        let sandbox = attempt(true).or_else(|_| attempt(false));
        sandbox.map_err(|error| {
            anyhow!("no sandbox for scripts ({error:#}); --no-sandbox runs them for real")
        })
    }

    /// A scratch home and a cleared environment, but no walls.
    pub fn none(places: &Places) -> Self {
        Self {
            places: places.clone(),
            overlay: None,
        }
    }

    pub fn project(&self) -> &Path {
        &self.places.project
    }

    fn command(&self, handler: &Handler, scripts: &[Script], scratch: &Path) -> Result<Command> {
        let (places, runner) = (&self.places, env::current_exe()?);
        let path = env::var_os("PATH").unwrap_or_default();
        let mut command = Command::new(&runner);
        if let Some(overlay) = self.overlay {
            let folder_of = |file: PathBuf| {
                file.parent()
                    .filter(|f| *f != Path::new("/tmp"))
                    .map_or(file.clone(), Path::to_owned)
            };
            let mut visible = vec![places.home.clone(), places.claude.clone(), runner.clone()];
            visible.extend(env::split_paths(&path).chain(handler.plugin_root.clone()));
            visible.extend(scripts.iter().map(|script| folder_of(script.path.clone())));
            visible.push(places.project.clone());
            let overlaid = if overlay {
                home::own_folders(scripts, places)
            } else {
                Vec::new()
            };
            let walls = Walls {
                scratch,
                overlaid: &overlaid,
                visible: &visible,
                hidden: &home::secrets(places),
            };
            command = platform::confined(&walls).map_err(|why| anyhow!(why))?;
            command.arg(&runner);
        }
        command
            .arg(RUNNER_COMMAND)
            .args(self.overlay.map(|_| "--confined"))
            .env_clear();
        command.envs(
            env::vars_os()
                .filter(|(name, _)| name == "LANG" || name.to_string_lossy().starts_with("LC_")),
        );
        command
            .env("PATH", path)
            .env("HOME", scratch.join("home"))
            .env("TMPDIR", scratch.join("tmp"));
        command
            .env("CLAUDE_ENV_FILE", scratch.join("tmp/env"))
            .env("CLAUDE_PLUGIN_DATA", scratch.join("tmp"));
        Ok(command)
    }

    /// A fresh room for one session's runs of the handler.
    pub fn open(&self, handler: &Handler) -> Result<SandboxProcess> {
        let folder = tempfile::tempdir_in(private_folder()?)?;
        let scratch = folder.path().canonicalize()?;
        fs::create_dir(scratch.join("tmp"))?;
        let scripts = named::scripts(handler, &self.places);
        home::furnish(
            &scratch.join("home"),
            handler,
            &scripts,
            &self.places,
            self.overlay == Some(true),
        )?;
        let mut command = self.command(handler, &scripts, &scratch)?;
        platform::own_group(&mut command);
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()?;
        let replies = BufReader::new(child.stdout.take().context("no pipe to the sandbox")?);
        Ok(SandboxProcess {
            child,
            replies,
            scratch,
            _folder: folder,
        })
    }
}

/// The folder of all rooms, which only the user can enter: they hold copies of transcripts.
fn private_folder() -> io::Result<PathBuf> {
    let mut folder = ROOMS.lock().unwrap_or_else(PoisonError::into_inner);
    let made = folder.take().map_or_else(platform::private_folder, Ok)?;
    Ok(folder.insert(made).path().into())
}

/// Deletes every room, also those whose scripts still run. It is for the end of the process.
pub fn clean_up() {
    let folder = ROOMS.lock().unwrap_or_else(PoisonError::into_inner);
    // The name stays, so that no later room can be opened.
    folder
        .iter()
        .for_each(|folder| drop(fs::remove_dir_all(folder.path())));
}

/// One session's sandbox. Dropping it stops whatever still runs in it, and deletes its files.
pub struct SandboxProcess {
    child: Child,
    replies: BufReader<ChildStdout>,
    /// A folder that both sides see under this name.
    pub scratch: PathBuf,
    _folder: TempDir,
}

impl SandboxProcess {
    pub fn run(&mut self, launch: &Launch) -> Result<ScriptRun> {
        let requests = self
            .child
            .stdin
            .as_mut()
            .context("no pipe to the sandbox")?;
        requests
            .write_all((serde_json::to_string(launch)? + "\n").as_bytes())
            .context("the sandbox has ended")?;
        let mut line = String::new();
        self.replies.read_line(&mut line)?;
        serde_json::from_str(&line).map_err(|_| anyhow!("the sandbox has ended"))
    }
}

impl Drop for SandboxProcess {
    fn drop(&mut self) {
        platform::kill_group(&mut self.child);
    }
}

/// The inside of a room: runs each launch that comes on stdin, and prints what came of it.
pub fn serve(confined: bool) -> Result<()> {
    if confined {
        platform::close_sockets()?;
    }
    for line in io::stdin().lines() {
        let run = serde_json::from_str::<Launch>(&line?)?.run();
        io::stdout().write_all((serde_json::to_string(&run)? + "\n").as_bytes())?;
    }
    Ok(())
}
