//! One run of a hook's command.

use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::platform;
use crate::protocol::{Handler, HookOutput};

/// A script that prints more is stopped.
const MAX_OUTPUT_BYTES: usize = 4 << 20;
/// What any pipe takes without blocking the writer.
const PIPE_BYTES: usize = 4096;
/// How long output is awaited after the script has exited, when a child of its still holds the pipe.
const PATIENCE: Duration = Duration::from_millis(50);

/// Everything needed to start a hook.
#[derive(Serialize, Deserialize)]
pub struct Launch {
    argv: Vec<String>,
    env: Vec<(String, String)>,
    pub cwd: PathBuf,
    pub stdin: String,
    pub timeout: Duration,
}

/// What came of it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ScriptRun {
    pub output: HookOutput,
    pub time: Duration,
    /// Why it was stopped, with its children.
    pub stopped: Option<String>,
}

impl Launch {
    pub fn new(
        handler: &Handler,
        project: &Path,
        session_id: &str,
        stdin: String,
        timeout: Duration,
    ) -> Self {
        let mut env = vec![(
            "CLAUDE_PROJECT_DIR".to_owned(),
            project.to_string_lossy().into_owned(),
        )];
        env.extend(
            handler
                .plugin_root
                .iter()
                .map(|root| ("CLAUDE_PLUGIN_ROOT".into(), root.to_string_lossy().into())),
        );
        let filled = |word: &String| {
            env.iter().fold(word.clone(), |word, (name, value)| {
                word.replace(&format!("${{{name}}}"), value)
            })
        };
        let argv = match &handler.args {
            Some(args) => [&handler.command]
                .into_iter()
                .chain(args)
                .map(filled)
                .collect(),
            None => vec![platform::SHELL.into(), "-c".into(), handler.command.clone()],
        };
        env.extend([
            ("CLAUDECODE".into(), "1".into()),
            ("CLAUDE_CODE_SESSION_ID".into(), session_id.into()),
        ]);
        Self {
            argv,
            env,
            cwd: project.into(),
            stdin,
            timeout,
        }
    }

    pub fn run(&self) -> ScriptRun {
        let began = Instant::now();
        let mut command = Command::new(&self.argv[0]);
        command
            .args(&self.argv[1..])
            .envs(self.env.iter().cloned())
            .current_dir(&self.cwd);
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        platform::own_group(&mut command);
        let (reply, stopped) = match command.spawn() {
            Ok(child) => self.watch(child, began),
            Err(error) => (
                HookOutput {
                    exit: Some(127),
                    stdout: String::new(),
                    stderr: format!("{}: {error}", self.argv[0]),
                },
                None,
            ),
        };
        ScriptRun {
            output: reply,
            time: began.elapsed(),
            stopped,
        }
    }

    fn watch(&self, mut child: Child, began: Instant) -> (HookOutput, Option<String>) {
        if let Some(mut stdin) = child.stdin.take() {
            let line = format!("{}\n", self.stdin);
            let is_short = line.len() <= PIPE_BYTES;
            // A script need not read its input.
            let mut write = move || drop(stdin.write_all(line.as_bytes()));
            if is_short {
                write()
            } else {
                drop(thread::spawn(write))
            }
        }
        let (sender, chunks) = mpsc::channel();
        forward(child.stdout.take(), 0, sender.clone());
        forward(child.stderr.take(), 1, sender);
        let (mut output, mut pause) = ([Vec::new(), Vec::new()], Duration::from_micros(20));
        let ended = loop {
            if output.iter().any(|bytes| bytes.len() > MAX_OUTPUT_BYTES) {
                break Err(format!(
                    "it printed more than {} MiB",
                    MAX_OUTPUT_BYTES >> 20
                ));
            }
            let Some(left) = self.timeout.checked_sub(began.elapsed()) else {
                break Err(format!("it took longer than {:?}", self.timeout));
            };
            match chunks.recv_timeout(left.min(PATIENCE)) {
                Ok((stream, bytes)) => output[stream].extend(bytes),
                Err(_) if let Ok(Some(status)) = child.try_wait() => {
                    break Ok(status.code().unwrap_or(128));
                }
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => {
                    thread::sleep(pause);
                    pause = PATIENCE.min(pause * 2);
                }
            }
        };
        if ended.is_err() {
            platform::kill_group(&mut child);
            output
                .iter_mut()
                .for_each(|bytes| bytes.truncate(PIPE_BYTES));
        }
        let [stdout, stderr] = output.map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        (
            HookOutput {
                exit: ended.clone().ok(),
                stdout,
                stderr,
            },
            ended.err(),
        )
    }
}

fn forward(
    pipe: Option<impl Read + Send + 'static>,
    stream: usize,
    chunks: Sender<(usize, Vec<u8>)>,
) {
    let Some(mut pipe) = pipe.map(|pipe| pipe.take(MAX_OUTPUT_BYTES as u64 + 1)) else {
        return;
    };
    thread::spawn(move || {
        let mut buffer = [0; 8192];
        while let Ok(read @ 1..) = pipe.read(&mut buffer)
            && chunks.send((stream, buffer[..read].to_vec())).is_ok()
        {}
    });
}
