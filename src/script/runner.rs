//! The runner: a confined copy of dryhook that starts a script for each event of one session.
//!
//! With one runner for the whole session, the sandbox is set up once, and the script's scratch
//! files last from one event to the next. It is told a [`RunnerSetup`], and then one
//! [`RunnerRequest`] for each run. Each is a line of JSON, and so is each reply.
//!
//! Its threads are confined to different degrees. Those that wait for the end are free, to find
//! and stop what is left. The one that handles files can open only what a script can. The one that
//! starts scripts has their limits on system calls too.

use std::fs;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::{self, Child, Command};
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::mirror::MirrorPlan;
use super::moves::PathMoves;
use super::placed::PlacedFiles;
use super::platform::{self, SandboxVersion};
use super::process::{Launch, ScriptRun};
use super::read_watch::ReadWatch;
use super::view::{self, FileAccess};

/// The hidden command of dryhook that makes it a runner.
pub const RUNNER_COMMAND: &str = "script-runner";

/// Whether scripts run in the sandbox.
#[derive(Clone, Copy, PartialEq)]
pub enum ScriptIsolation {
    Sandboxed,
    /// The user passed `--no-sandbox`.
    Unconfined,
}

#[derive(Serialize, Deserialize)]
pub(super) struct RunnerSetup {
    pub version: SandboxVersion,
    pub access: FileAccess,
    pub mirror: MirrorPlan,
    /// The copies of the hook's own files, and how the paths that they spell out have moved.
    pub own_files: Vec<PathBuf>,
    pub moves: PathMoves,
    /// A folder for the runner's own use.
    pub originals: PathBuf,
}

#[derive(Serialize, Deserialize)]
pub(super) struct RunnerRequest {
    pub launch: Launch,
    /// One for each of the launch's files.
    pub places: Vec<PathBuf>,
}

/// The reply to a setup, or to a request. An error ends the runner.
pub(super) type RunnerReply = Result<Option<ScriptRun>, String>;

/// The thread that starts scripts.
struct Spawner {
    commands: Sender<Command>,
    children: Receiver<io::Result<Child>>,
}

/// The runner itself. It ends with its stdin, even during a run, and takes its scripts with it.
pub fn serve(isolation: ScriptIsolation) -> Result<()> {
    platform::start_session()?;
    let (sender, lines) = mpsc::channel();
    thread::spawn(move || {
        for line in io::stdin().lines().map_while(Result::ok) {
            let _ = sender.send(line);
        }
        end();
    });

    let worker = thread::spawn(move || {
        if let Err(error) = work(&lines, isolation) {
            let _ = reply(&Err(format!("{error:#}")));
        }
    });
    let _ = worker.join();
    end()
}

fn end() -> ! {
    platform::kill_rest_of_session(process::id());
    process::exit(0)
}

fn work(lines: &Receiver<String>, isolation: ScriptIsolation) -> Result<()> {
    let setup: RunnerSetup = serde_json::from_str(&lines.recv()?)?;
    let mut version = None;
    if isolation == ScriptIsolation::Sandboxed {
        platform::restrict_files(&setup.access, setup.version)?;
        version = Some(setup.version);
    }
    let spawner = Spawner::start(version)?;
    let copied = setup.mirror.carry_out().and_then(|()| move_paths(&setup));
    copied.context("cannot copy the project")?;
    reply(&Ok(None))?;

    let mut placed = PlacedFiles::new(setup.access.writable, setup.originals);
    for line in lines {
        let RunnerRequest { mut launch, places } = serde_json::from_str(&line)?;
        for (file, place) in launch.files.iter().zip(&places) {
            let put = placed.put(file, place);
            put.with_context(|| format!("cannot put {} in place", file.path))?;
        }
        launch.move_paths(&setup.moves);

        let watch = ReadWatch::start(&launch.files, &places);
        let mut run = launch.run_by(|command| spawner.spawn(command));
        run.has_read_stand_in = watch.map(ReadWatch::has_seen_a_read);
        run.changes = placed.take_changes().context("cannot put a file back")?;
        reply(&Ok(Some(run)))?;
    }
    Ok(())
}

fn move_paths(setup: &RunnerSetup) -> io::Result<()> {
    for file in &setup.own_files {
        // A file that is only linked is the real one.
        if let Ok(file) = file.canonicalize()
            && file.starts_with(&setup.mirror.root)
            && let Some(text) = view::text_of_script(&file)
        {
            let moved = setup.moves.apply(&text);
            if moved != text {
                let permissions = file.metadata()?.permissions();
                fs::remove_file(&file)?;
                fs::write(&file, moved)?;
                fs::set_permissions(&file, permissions)?;
            }
        }
    }
    Ok(())
}

impl Spawner {
    /// Without a version, the scripts are not confined.
    fn start(version: Option<SandboxVersion>) -> Result<Self> {
        let (commands, to_start) = mpsc::channel::<Command>();
        let (started, children) = mpsc::channel();
        let (ready, readiness) = mpsc::channel();
        thread::spawn(move || {
            let restricted = version.map_or(Ok(()), platform::restrict_calls);
            let _ = ready.send(restricted);
            for mut command in to_start {
                let _ = started.send(command.spawn());
            }
        });
        readiness.recv()??;
        Ok(Self { commands, children })
    }

    fn spawn(&self, command: Command) -> io::Result<Child> {
        self.commands.send(command).map_err(io::Error::other)?;
        self.children.recv().map_err(io::Error::other)?
    }
}

fn reply(reply: &RunnerReply) -> Result<()> {
    Ok(io::stdout().write_all(json_line(reply)?.as_bytes())?)
}

pub(super) fn json_line(message: &impl Serialize) -> Result<String> {
    Ok(serde_json::to_string(message)? + "\n")
}
