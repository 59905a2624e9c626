//! One session's runner, as it is seen from outside the sandbox.

use std::io::{BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::{Child, ChildStdout, Command, Stdio};

use anyhow::{Context, Result};
use serde::Serialize;

use super::paths::{RecordedPlaces, ScratchPaths};
use super::process::{Launch, ScriptRun};
use super::runner::{RunnerReply, RunnerRequest, RunnerSetup, json_line};
use super::scratch::{self, SessionFolders};

const NO_PIPE: &str = "no pipe to the sandbox";
const HAS_ENDED: &str = "the sandbox has ended";

/// Dropping it stops whatever still runs in it, and throws its files away.
pub struct SandboxProcess {
    child: Child,
    replies: BufReader<ChildStdout>,
    /// A new folder that both sides see under this name. Once a script has run, it may hold links.
    pub scratch: PathBuf,
    pub paths: ScratchPaths,
    folders: SessionFolders,
}

impl SandboxProcess {
    /// Starts the runner, and waits until it has copied the project.
    pub(super) fn start(
        mut command: Command,
        setup: &RunnerSetup,
        paths: ScratchPaths,
        folders: SessionFolders,
    ) -> Result<Self> {
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()?;
        scratch::note_runner(child.id());

        let replies = BufReader::new(child.stdout.take().context(NO_PIPE)?);
        let mut process = Self {
            child,
            replies,
            scratch: folders.own().into(),
            paths,
            folders,
        };
        process.ask(setup)?;
        process.folders.keep_mirror();
        Ok(process)
    }

    /// Has the runner place the launch's files and run it, and waits for what came of it.
    pub fn run(&mut self, launch: Launch, recorded: RecordedPlaces) -> Result<ScriptRun> {
        let files = launch.files.iter();
        let places = files.map(|file| self.paths.place(&file.path, recorded));
        let places = places.collect();
        self.ask(&RunnerRequest { launch, places })?
            .context(HAS_ENDED)
    }

    fn ask(&mut self, message: &impl Serialize) -> Result<Option<ScriptRun>> {
        let requests = self.child.stdin.as_mut().context(NO_PIPE)?;
        let request = json_line(message)?;
        requests.write_all(request.as_bytes()).context(HAS_ENDED)?;

        let mut line = String::new();
        self.replies.read_line(&mut line)?;
        // A dead runner leaves an empty or torn line, whose parse error would tell nothing.
        let reply: RunnerReply = serde_json::from_str(&line).ok().context(HAS_ENDED)?;
        reply.map_err(anyhow::Error::msg)
    }
}

impl Drop for SandboxProcess {
    fn drop(&mut self) {
        // Until the runner is waited for, no other session can get its number.
        let _ = self.child.kill();
        scratch::stop_runner(self.child.id());
        let _ = self.child.wait();
    }
}
