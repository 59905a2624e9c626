//! The real binary in a scratch project, with a scratch home and a cleared environment.

use std::ffi::OsStr;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use dryhook::base::{files, json};
use dryhook::places::Places;
use dryhook::settings::live_command;
use serde_json::{Value, json};
use tempfile::TempDir;

pub const SETTINGS: &str = ".claude/settings.json";
pub const LOCK: &str = ".claude/dryhook.lock";

/// Where in the home folder the system has programs keep their state.
const STATE_FOLDER: &str = if cfg!(windows) {
    r"AppData\Local"
} else if cfg!(target_os = "macos") {
    "Library/Application Support"
} else {
    ".local/state"
};
#[cfg(windows)]
const WINDOWS_TEMP: &str = r"AppData\Local\Temp";

/// A temporary folder that holds the project `shop`, the home `home`, and `bin` for the `PATH`.
pub struct Scratch {
    pub binary: PathBuf,
    pub project: PathBuf,
    pub home: PathBuf,
    _folder: TempDir,
}

impl Scratch {
    pub fn with_binary(binary: &Path) -> Self {
        let folder = tempfile::tempdir_in(scratch_parent()).unwrap();
        // dryhook sees its current folder with links resolved, and tests compare paths with it.
        let root = files::real(folder.path()).unwrap();
        let project = root.join("shop");
        let home = root.join("home");

        fs::create_dir_all(project.join(".claude")).unwrap();
        fs::create_dir_all(home.join(".claude")).unwrap();
        #[cfg(windows)]
        fs::create_dir_all(home.join(WINDOWS_TEMP)).unwrap();
        Self {
            binary: binary.into(),
            project,
            home,
            _folder: folder,
        }
    }

    /// The folder that holds both the project and the home.
    pub fn root(&self) -> &Path {
        self.home.parent().unwrap()
    }

    /// What the binary would find.
    pub fn places(&self) -> Places {
        Places {
            state: self.home.join(STATE_FOLDER).join("dryhook"),
            ..Places::scratch(self.root(), "shop")
        }
    }

    /// The whole environment of a command.
    #[cfg(unix)]
    pub fn env(&self) -> Vec<(&str, String)> {
        let built = self.binary.parent().unwrap().display();
        let root = self.root().display();
        vec![
            ("HOME", self.home.display().to_string()),
            ("PATH", format!("{built}:{root}/bin:/usr/bin:/bin")),
            ("DRYHOOK_MANAGED_DIR", format!("{root}/managed")),
            ("LANG", "C.UTF-8".into()),
            ("TZ", "UTC".into()),
        ]
    }

    #[cfg(windows)]
    pub fn env(&self) -> Vec<(&str, String)> {
        let built = self.binary.parent().unwrap().display();
        let root = self.root().display();
        let system = env::var("SystemRoot").unwrap();
        let temp = self.home.join(WINDOWS_TEMP).display().to_string();
        vec![
            ("USERPROFILE", self.home.display().to_string()),
            ("PATH", format!(r"{built};{root}\bin;{system}\System32")),
            ("PATHEXT", ".EXE".into()),
            ("SystemRoot", system),
            ("TMP", temp),
            ("DRYHOOK_MANAGED_DIR", format!(r"{root}\managed")),
            ("TZ", "UTC".into()),
        ]
    }

    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command
            .env_clear()
            .envs(self.env())
            .current_dir(&self.project);
        command
    }

    /// dryhook, not yet started, with arguments that are split as a shell would.
    pub fn dryhook(&self, args: &str) -> Command {
        let mut command = self.command(&self.binary);
        command.args(shlex::split(args).unwrap());
        command
    }

    /// Runs dryhook to its end.
    pub fn run(&self, args: &str) -> Ran {
        finish(self.dryhook(args), "")
    }

    /// Installs all of the project's drafts.
    #[track_caller]
    pub fn export(&self) -> Ran {
        self.run("export --yes").exits(0)
    }

    /// Writes a file, relative to the project. A new script becomes executable.
    pub fn write(&self, path: impl AsRef<Path>, text: &str) -> PathBuf {
        let path = self.project.join(path);
        if path.exists() {
            files::write(&path, text).unwrap();
        } else {
            files::create(&path, text).unwrap();
        }
        path
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.project.join(path)).unwrap()
    }

    pub fn has(&self, path: &str) -> bool {
        self.project.join(path).exists()
    }

    /// Saves a draft in the project.
    pub fn rule(&self, id: &str, text: &str) {
        self.write(draft_path(id), text);
    }

    pub fn read_rule(&self, id: &str) -> String {
        self.read(&draft_path(id))
    }

    /// A payload of the session `live`, whose transcript is `live.jsonl`, with the given fields.
    pub fn payload(&self, event: &str, fields: Value) -> String {
        let common = json!({
            "session_id": "live",
            "transcript_path": self.project.join("live.jsonl"),
            "cwd": self.project,
            "hook_event_name": event,
        });
        with_fields(common, fields).to_string()
    }

    /// The exported command for an event, as Claude Code would start it.
    pub fn exported(&self, event: &str) -> Command {
        let settings: Value = serde_json::from_str(&self.read(SETTINGS)).unwrap();
        let Some(groups) = settings["hooks"][event].as_array() else {
            panic!("{event} is not registered");
        };
        // Export puts its group after the user's own.
        let line = groups.last().unwrap()["hooks"][0]["command"]
            .as_str()
            .unwrap();

        let mut command = self.in_shell(line);
        command.env("CLAUDE_PROJECT_DIR", &self.project);
        command
    }

    /// A line for the shell that starts hooks. Windows need not have an `sh`, so there it has to
    /// be the registered command, whose like is given to `cmd`.
    pub fn in_shell(&self, line: &str) -> Command {
        if cfg!(windows) {
            assert!(live_command::is_standard(line), "`{line}` needs sh");
            let mut cmd = self.command("cmd.exe");
            let mut parts = line.split(';').map(str::trim);
            let hook = parts.find(|part| part.starts_with("dryhook hook"));
            let hook = hook.unwrap_or("dryhook hook");
            cmd.args(["/d", "/c", &format!("{hook} & exit 0")]);
            return cmd;
        }
        let mut sh = self.command("/bin/sh");
        sh.args(["-c", line]);
        sh
    }

    /// Gives the exported command one event.
    pub fn hook(&self, event: &str, fields: Value) -> Ran {
        finish(self.exported(event), &self.payload(event, fields))
    }

    /// Gives the exported command one event about a Bash call. The command line is never run.
    pub fn bash(&self, event: &str, id: &str, command: &str) -> Ran {
        self.hook(event, bash_fields(id, command))
    }
}

/// On Windows the temporary folder lies in the real home, whose `.claude` would be taken for that
/// of a project around the scratch folder.
fn scratch_parent() -> PathBuf {
    if cfg!(windows) {
        return env::var_os("ProgramData").unwrap().into();
    }
    env::temp_dir()
}

fn draft_path(id: &str) -> String {
    format!(".claude/dryhook/{id}.toml")
}

/// The fields of a payload that describe a Bash call.
pub fn bash_fields(id: &str, command: &str) -> Value {
    json!({ "tool_name": "Bash", "tool_use_id": id, "tool_input": { "command": command } })
}

/// The object, with these fields added or replaced.
pub fn with_fields(mut object: Value, fields: Value) -> Value {
    for (key, value) in fields.as_object().unwrap() {
        object[key] = value.clone();
    }
    object
}

/// Runs a command to its end, with this input.
pub fn finish(mut command: Command, stdin: &str) -> Ran {
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    // A command need not read its input.
    let _ = child.stdin.take().unwrap().write_all(stdin.as_bytes());

    let output = child.wait_with_output().unwrap();
    Ran {
        code: output.status.code(),
        stdout: String::from_utf8(output.stdout).unwrap(),
        stderr: String::from_utf8(output.stderr).unwrap(),
    }
}

/// A command that has ended. The methods that return it again are assertions.
#[derive(Debug)]
pub struct Ran {
    /// `None` if a signal ended it.
    code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Ran {
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "{}{}", self.stdout, self.stderr);
        self
    }

    /// The text is on stdout or stderr.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        let Self { stdout, stderr, .. } = &self;
        assert!(
            stdout.contains(text) || stderr.contains(text),
            "no `{text}` in:\n{stdout}{stderr}"
        );
        self
    }

    /// Stdout is empty, which from a hook means that it has no objection.
    #[track_caller]
    pub fn gives_no_reply(self) -> Self {
        assert_eq!(self.stdout, "");
        self
    }

    /// The exported command exits 0, and its reply is only a message to the user, with this cause.
    #[track_caller]
    pub fn only_tells_of_failure(self, cause: &str) -> Self {
        let reply: Value = serde_json::from_str(&self.stdout).unwrap();
        let message = reply["systemMessage"].as_str().unwrap();
        assert_eq!(reply.as_object().unwrap().len(), 1, "{reply}");
        assert!(message.starts_with("dryhook hook: "), "{message}");
        assert!(message.contains(cause), "{message}");
        self.exits(0)
    }

    /// Stdout, as one JSON value a line.
    pub fn rows(&self) -> Vec<Value> {
        self.stdout
            .lines()
            .map(|line| serde_json::from_str(line).unwrap())
            .collect()
    }

    /// One field of every row, as text.
    pub fn column(&self, key: &str) -> Vec<String> {
        self.rows()
            .iter()
            .map(|row| json::plain(&row[key]).into())
            .collect()
    }
}
