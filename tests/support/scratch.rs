//! The real binary in a scratch project, with a scratch home and a cleared environment.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::LazyLock;

use dryhook::base::files;
use dryhook::places::Places;
use serde_json::{Value, json};
use tempfile::TempDir;

pub struct Scratch {
    pub binary: PathBuf,
    pub project: PathBuf,
    pub home: PathBuf,
    _folder: TempDir,
}

#[derive(Debug)]
pub struct Ran {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Ran {
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "{}{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(
            self.stdout.contains(text) || self.stderr.contains(text),
            "no `{text}` in:\n{}{}",
            self.stdout,
            self.stderr
        );
        self
    }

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
            .map(|row| dryhook::base::json::plain(&row[key]).into())
            .collect()
    }
}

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
    let [stdout, stderr] =
        [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Ran {
        code: output.status.code().unwrap_or(-1),
        stdout,
        stderr,
    }
}

/// Whether this machine has bubblewrap 0.11 or later. Without it, scripts are replayed with no walls around them.
pub fn has_walls() -> bool {
    static WORKS: LazyLock<bool> = LazyLock::new(|| {
        let args =
            "--unshare-all --ro-bind / / --overlay-src /usr --tmp-overlay /usr true".split(' ');
        let tried = Command::new("bwrap")
            .env_clear()
            .env("PATH", "/usr/bin:/bin")
            .args(args)
            .output();
        tried.is_ok_and(|output| output.status.success())
    });
    *WORKS
}

impl Scratch {
    pub fn with_binary(binary: &Path) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let base = folder.path().canonicalize().unwrap();
        let (project, home) = (base.join("shop"), base.join("home"));
        [&project, &home]
            .iter()
            .for_each(|root| fs::create_dir_all(root.join(".claude")).unwrap());
        if !has_walls() {
            let stand_in =
                "#!/bin/sh\nwhile [ \"$1\" != -- ]; do shift; done; shift; exec \"$@\"\n";
            files::create(&base.join("bin/bwrap"), stand_in).unwrap();
        }
        Self {
            binary: binary.into(),
            project,
            home,
            _folder: folder,
        }
    }

    /// What the binary would find.
    pub fn places(&self) -> Places {
        let scratch = Places::scratch(self.home.parent().unwrap(), "shop");
        Places {
            state: self.home.join(".local/state/dryhook"),
            ..scratch
        }
    }

    pub fn env(&self) -> Vec<(&str, String)> {
        let path = format!(
            "{}:{}:/usr/bin:/bin",
            self.binary.parent().unwrap().display(),
            self.home.with_file_name("bin").display()
        );
        vec![
            ("HOME", self.home.display().to_string()),
            ("PATH", path),
            ("LANG", "C.UTF-8".into()),
            ("TZ", "UTC".into()),
        ]
    }

    pub fn command(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        command
            .env_clear()
            .envs(self.env())
            .current_dir(&self.project);
        command
    }

    /// Runs dryhook with arguments that are split as a shell would.
    pub fn run(&self, args: &str) -> Ran {
        let mut command = self.command(&self.binary);
        command.args(shlex::split(args).unwrap());
        finish(command, "")
    }

    /// Writes a file, relative to the project. A script becomes executable.
    pub fn write(&self, path: impl AsRef<Path>, text: &str) -> PathBuf {
        let path = self.project.join(path);
        if path.exists() {
            files::write(&path, text)
        } else {
            files::create(&path, text)
        }
        .unwrap();
        path
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.project.join(path)).unwrap()
    }

    pub fn rule(&self, id: &str, text: &str) {
        self.write(format!(".claude/dryhook/{id}.toml"), text);
    }

    /// A payload of the session `live`, with the given fields.
    pub fn payload(&self, event: &str, fields: Value) -> String {
        let mut payload = json!({
            "session_id": "live",
            "transcript_path": self.project.join("live.jsonl"),
            "cwd": self.project,
            "hook_event_name": event,
        });
        payload
            .as_object_mut()
            .unwrap()
            .extend(fields.as_object().unwrap().clone());
        payload.to_string()
    }

    /// The exported command for an event, as Claude Code would start it.
    pub fn exported(&self, event: &str) -> Command {
        let settings: Value = serde_json::from_str(&self.read(".claude/settings.json")).unwrap();
        let group = settings["hooks"][event]
            .as_array()
            .unwrap_or_else(|| panic!("{event} is not registered"))
            .last()
            .unwrap();
        let mut command = self.command("/bin/sh");
        command
            .args(["-c", group["hooks"][0]["command"].as_str().unwrap()])
            .env("CLAUDE_PROJECT_DIR", &self.project);
        command
    }

    pub fn hook(&self, event: &str, fields: Value) -> Ran {
        finish(self.exported(event), &self.payload(event, fields))
    }

    pub fn bash(&self, event: &str, id: &str, command: &str) -> Ran {
        self.hook(
            event,
            json!({ "tool_name": "Bash", "tool_use_id": id, "tool_input": { "command": command } }),
        )
    }
}
