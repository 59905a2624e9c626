//! One run of a hook's command, with limits on its time and its output.
//!
//! A `Handler` is that command. With `args` it is in the *exec form*, and starts without a shell.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdin, Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::moves::PathMoves;
use super::pipes::{OutputPipes, OutputStream, PipeNews};
use super::placed::{ChangedFile, PlacedFile};
use super::platform;
use crate::protocol::{Handler, HookOutput};

/// A script that prints more on one stream is stopped.
const MAX_OUTPUT_BYTES: usize = 4 << 20;
/// How much of each stream is kept of a script that was stopped.
const STOPPED_OUTPUT_BYTES: usize = 4096;
/// What any pipe takes without blocking the writer.
const PIPE_BYTES: usize = 4096;

/// The longest time between two looks at whether the script has exited. It is also how long output
/// is awaited after that, when a child of the script still holds the pipe.
const LONGEST_WAIT: Duration = Duration::from_millis(50);
/// The first wait for the exit of a script that has closed its output, which mostly follows at
/// once.
const SHORTEST_WAIT: Duration = Duration::from_micros(20);

const PLUGIN_ROOT: &str = "CLAUDE_PLUGIN_ROOT";

/// The exit code that a shell gives for a program that it cannot find.
const EXIT_NOT_STARTED: i32 = 127;
/// The exit code that stands for an end by a signal.
const EXIT_BY_SIGNAL: i32 = 128;

/// Everything needed to start a hook. It is sent into the sandbox as JSON.
#[derive(Serialize, Deserialize)]
pub struct Launch {
    /// The program, then its arguments.
    argv: Vec<String>,
    /// The variables that Claude Code adds to the environment, by name.
    env: Vec<(String, String)>,
    pub cwd: PathBuf,
    /// The payload, without its line end.
    pub stdin: String,
    pub timeout: Duration,
    /// What a sandbox puts in place before the run.
    pub files: Vec<PlacedFile>,
}

/// What came of a launch.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ScriptRun {
    pub output: HookOutput,
    pub time: Duration,
    /// Why it was stopped, with its children; `None` if it ended by itself.
    pub stopped: Option<String>,
    /// What it did to the files that a sandbox had placed, all of which has been undone.
    pub changes: Vec<ChangedFile>,
    /// `None` if it got no stand-in, or the file system does not tell.
    pub has_read_stand_in: Option<bool>,
}

/// How a script's process ended.
enum ProcessEnd {
    Exited(i32),
    /// It went over a limit, for the reason given.
    Stopped(String),
}

/// What a script has printed so far.
#[derive(Default)]
struct PrintedBytes {
    stdout: Vec<u8>,
    stderr: Vec<u8>,
}

impl Launch {
    /// Starts the handler as Claude Code does, in the project's root.
    pub fn new(
        handler: &Handler,
        project: &Path,
        session_id: &str,
        stdin: String,
        timeout: Duration,
    ) -> Self {
        let mut env = vec![variable("CLAUDE_PROJECT_DIR", &project.to_string_lossy())];
        if let Some(root) = &handler.plugin_root {
            env.push(variable(PLUGIN_ROOT, &root.to_string_lossy()));
        }

        // The exec form has only the folders filled in, so the other variables come afterwards.
        let argv = argv(handler, &env);
        env.push(variable("CLAUDECODE", "1"));
        env.push(variable("CLAUDE_CODE_SESSION_ID", session_id));

        Self {
            argv,
            env,
            cwd: project.into(),
            stdin,
            timeout,
            files: Vec::new(),
        }
    }

    pub fn set_variable(&mut self, name: &str, value: &str) {
        self.env.push(variable(name, value));
    }

    /// Has the command and the plugin's root name the copies of what they name.
    pub(super) fn move_paths(&mut self, moves: &PathMoves) {
        for word in &mut self.argv {
            *word = moves.apply(word);
        }
        for (name, value) in &mut self.env {
            if name == PLUGIN_ROOT {
                *value = moves.apply(value);
            }
        }
    }

    /// Runs the command and waits for its end. This sets up no sandbox: the command is confined
    /// only if the calling process is.
    pub fn run(&self) -> ScriptRun {
        self.run_by(|mut command| command.spawn())
    }

    pub(super) fn run_by(&self, spawn: impl FnOnce(Command) -> io::Result<Child>) -> ScriptRun {
        let began = Instant::now();
        let mut printed = PrintedBytes::default();
        let end = match spawn(self.command()) {
            Ok(child) => self.supervise(child, began, &mut printed),
            Err(error) => {
                printed.stderr = platform::start_failure(&self.argv[0], &error).into_bytes();
                ProcessEnd::Exited(EXIT_NOT_STARTED)
            }
        };

        let mut output = printed.into_output();
        let mut stopped = None;
        match end {
            ProcessEnd::Exited(code) => output.exit = Some(code),
            ProcessEnd::Stopped(why) => stopped = Some(why),
        }
        ScriptRun {
            output,
            time: began.elapsed(),
            stopped,
            changes: Vec::new(),
            has_read_stand_in: None,
        }
    }

    fn command(&self) -> Command {
        let mut command = Command::new(&self.argv[0]);
        command
            .args(&self.argv[1..])
            .envs(self.env.iter().cloned())
            .current_dir(&self.cwd)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        platform::own_group(&mut command);
        command
    }

    /// Feeds the child and collects what it prints, until it exits or has to be stopped.
    fn supervise(
        &self,
        mut child: Child,
        began: Instant,
        printed: &mut PrintedBytes,
    ) -> ProcessEnd {
        if let Some(stdin) = child.stdin.take() {
            feed(stdin, format!("{}\n", self.stdin));
        }
        let mut pipes = OutputPipes::of(&mut child);

        let end = self.await_end(&mut child, began, &mut pipes, printed);
        if let ProcessEnd::Stopped(_) = end {
            platform::kill_group(&mut child);
            printed.truncate(STOPPED_OUTPUT_BYTES);
        }
        end
    }

    fn await_end(
        &self,
        child: &mut Child,
        began: Instant,
        pipes: &mut OutputPipes,
        printed: &mut PrintedBytes,
    ) -> ProcessEnd {
        let mut pause = SHORTEST_WAIT;
        let mut exit = None;
        loop {
            if printed.is_over_limit() {
                let limit = MAX_OUTPUT_BYTES >> 20;
                return ProcessEnd::Stopped(format!("it printed more than {limit} MiB"));
            }
            if let Some(code) = exit {
                return ProcessEnd::Exited(code);
            }
            let Some(time_left) = self.timeout.checked_sub(began.elapsed()) else {
                return ProcessEnd::Stopped(format!("it took longer than {:?}", self.timeout));
            };

            let news = pipes.next(time_left.min(LONGEST_WAIT));
            let status = child.try_wait().ok().flatten();
            exit = status.map(|status| status.code().unwrap_or(EXIT_BY_SIGNAL));
            match news {
                PipeNews::Printed(stream, bytes) => printed.add(stream, bytes),
                PipeNews::BothClosed if exit.is_none() => {
                    // With both pipes closed there is nothing to wait on, and the loop would spin.
                    thread::sleep(pause);
                    pause = LONGEST_WAIT.min(pause * 2);
                }
                PipeNews::BothClosed | PipeNews::Quiet => {}
            }
            if exit.is_some() {
                printed.add_rest(pipes);
            }
        }
    }
}

impl PrintedBytes {
    fn add(&mut self, stream: OutputStream, bytes: Vec<u8>) {
        match stream {
            OutputStream::Stdout => self.stdout.extend(bytes),
            OutputStream::Stderr => self.stderr.extend(bytes),
        }
    }

    /// Takes what is still on its way after the exit, as through a `tee`. What the script has left
    /// running may print for ever, so the pipes need not close.
    fn add_rest(&mut self, pipes: &mut OutputPipes) {
        let exited = Instant::now();
        while !self.is_over_limit()
            && let PipeNews::Printed(stream, bytes) =
                pipes.next(LONGEST_WAIT.saturating_sub(exited.elapsed()))
        {
            self.add(stream, bytes);
        }
    }

    fn is_over_limit(&self) -> bool {
        self.stdout.len() > MAX_OUTPUT_BYTES || self.stderr.len() > MAX_OUTPUT_BYTES
    }

    fn truncate(&mut self, length: usize) {
        self.stdout.truncate(length);
        self.stderr.truncate(length);
    }

    /// The text of both streams, with no exit code yet.
    fn into_output(self) -> HookOutput {
        HookOutput {
            exit: None,
            stdout: String::from_utf8_lossy(&self.stdout).into_owned(),
            stderr: String::from_utf8_lossy(&self.stderr).into_owned(),
        }
    }
}

fn variable(name: &str, value: &str) -> (String, String) {
    (name.into(), value.into())
}

/// The program and its arguments. A handler with `args` gets no shell.
fn argv(handler: &Handler, variables: &[(String, String)]) -> Vec<String> {
    let Some(args) = &handler.args else {
        return vec![platform::shell(), "-c".into(), handler.command.clone()];
    };
    let mut argv = vec![fill_in(&handler.command, variables)];
    argv.extend(args.iter().map(|arg| fill_in(arg, variables)));
    argv
}

/// The word with each `${NAME}` replaced by its value.
fn fill_in(word: &str, variables: &[(String, String)]) -> String {
    let mut filled = word.to_owned();
    for (name, value) in variables {
        filled = filled.replace(&format!("${{{name}}}"), value);
    }
    filled
}

/// Gives the script its input without ever blocking, since the script may never read it.
fn feed(stdin: ChildStdin, input: String) {
    if input.len() <= PIPE_BYTES {
        write_and_close(stdin, &input);
    } else {
        thread::spawn(move || write_and_close(stdin, &input));
    }
}

fn write_and_close(mut stdin: ChildStdin, input: &str) {
    // A script that exits without reading breaks the pipe, which is no fault.
    let _ = stdin.write_all(input.as_bytes());
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(command: &str, args: Option<&[&str]>, expected: &[&str]) {
        let handler = Handler {
            args: args.map(|args| args.iter().map(|arg| arg.to_string()).collect()),
            plugin_root: Some("/plugin".into()),
            ..Handler::shell(command)
        };
        let project = Path::new("/shop");
        let launch = Launch::new(&handler, project, "id", String::new(), Duration::ZERO);
        assert_eq!(launch.argv, expected);
    }

    #[test]
    fn a_plain_command_is_left_to_the_shell() {
        let command = "${CLAUDE_PROJECT_DIR}/a.sh";
        check(command, None, &[&platform::shell(), "-c", command]);
    }

    #[test]
    #[cfg(unix)]
    fn a_script_ends_though_what_it_leaves_running_goes_on_printing() {
        let script = "(for i in $(seq 500); do echo early; sleep 0.01; done; echo late) & exit 2";
        let handler = Handler::shell(script);
        let timeout = Duration::from_secs(60);
        let launch = Launch::new(&handler, Path::new("/"), "id", String::new(), timeout);

        let output = launch.run().output;
        assert_eq!(output.exit, Some(2));
        assert!(!output.stdout.contains("late"));
    }

    #[test]
    fn the_exec_form_has_only_its_folders_filled_in() {
        check("${CLAUDE_PROJECT_DIR}/a", Some(&[]), &["/shop/a"]);
        check("a", Some(&["${CLAUDE_PLUGIN_ROOT}"]), &["a", "/plugin"]);
        for literal in ["$CLAUDE_PROJECT_DIR", "${CLAUDECODE}"] {
            check("a", Some(&[literal]), &["a", literal]);
        }
    }
}
