//! The runner: a confined copy of dryhook that starts a script for each event of one session.
//!
//! With one runner for the whole session, the mounts are set up once, and the script's scratch
//! files last from one event to the next. Both ends of its pipes are here: [`SandboxProcess`]
//! outside, and [`serve`] inside. A [`Launch`] goes in and a [`ScriptRun`] comes back, each as one
//! line of JSON.

use std::io::{self, BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::{Child, ChildStdout, Command, Stdio};

use anyhow::{Context, Result};
use serde::Serialize;
use tempfile::TempDir;

use super::platform;
use super::process::{Launch, ScriptRun};

/// The hidden command of dryhook that makes it a runner.
pub const RUNNER_COMMAND: &str = "script-runner";

const NO_PIPE: &str = "no pipe to the sandbox";
const HAS_ENDED: &str = "the sandbox has ended";

/// One session's runner. Dropping it stops whatever still runs in it, and deletes its files.
pub struct SandboxProcess {
    child: Child,
    replies: BufReader<ChildStdout>,
    /// A folder that both sides see under this name.
    pub scratch: PathBuf,
    /// Deletes `scratch` when it is dropped.
    _folder: TempDir,
}

impl SandboxProcess {
    /// Starts the runner. `scratch` is the real path of `folder`.
    pub(super) fn start(mut command: Command, scratch: PathBuf, folder: TempDir) -> Result<Self> {
        platform::own_group(&mut command);
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()?;

        let replies = BufReader::new(child.stdout.take().context(NO_PIPE)?);
        Ok(Self {
            child,
            replies,
            scratch,
            _folder: folder,
        })
    }

    /// Has the runner run the launch, and waits for what came of it.
    pub fn run(&mut self, launch: &Launch) -> Result<ScriptRun> {
        let requests = self.child.stdin.as_mut().context(NO_PIPE)?;
        let request = json_line(launch)?;
        requests.write_all(request.as_bytes()).context(HAS_ENDED)?;

        let mut reply = String::new();
        self.replies.read_line(&mut reply)?;
        // A dead runner leaves an empty or torn line, whose parse error would tell nothing.
        serde_json::from_str(&reply).ok().context(HAS_ENDED)
    }
}

impl Drop for SandboxProcess {
    fn drop(&mut self) {
        platform::kill_group(&mut self.child);
    }
}

/// Whether scripts run in the sandbox.
#[derive(Clone, Copy, PartialEq)]
pub enum ScriptIsolation {
    Sandboxed,
    /// The user passed `--no-sandbox`.
    Unconfined,
}

/// The runner itself: runs each launch that comes on stdin, and prints what came of it.
pub fn serve(isolation: ScriptIsolation) -> Result<()> {
    if isolation == ScriptIsolation::Sandboxed {
        platform::close_sockets()?;
    }

    for line in io::stdin().lines() {
        let launch: Launch = serde_json::from_str(&line?)?;
        let reply = json_line(&launch.run())?;
        io::stdout().write_all(reply.as_bytes())?;
    }
    Ok(())
}

fn json_line(message: &impl Serialize) -> Result<String> {
    Ok(serde_json::to_string(message)? + "\n")
}
