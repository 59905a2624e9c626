//! One isolated project with the real client, and the checks on what it did.

use std::collections::BTreeMap;
use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use dryhook::base::files;
use serde_json::{Value, json};

use crate::model::{self, Script, Turn};

pub const PROJECT: &str = "/tmp/demo/shop";
pub const HOME: &str = "/tmp/demo/home";
pub const BIN: &str = "/tmp/rig/bin";
const SPIED: &str = "/tmp/rig/spied";

/// Wraps a hook so that its stdin and stdout are kept. In a replay's sandbox the folder is missing, and nothing is.
pub fn spying_on(command: &str) -> String {
    format!(
        "#!/bin/sh\nhook() {{ {command}; }}\n[ -d {SPIED} ] || {{ hook \"$@\"; exit; }}\nf=$(mktemp {SPIED}/XXXXXX)\ncat >$f\nhook \"$@\" <$f >$f.out\ncode=$?\ncat $f.out\nexit $code\n"
    )
}

/// A prompt, and the turns that answer it.
pub type Exchange<'a> = (&'a str, Vec<Turn>);

pub struct Rig {
    pub script: Arc<Mutex<Script>>,
    port: u16,
    /// Where dryhook and the client are started.
    pub cwd: PathBuf,
    /// The tools that need no permission.
    pub allowed: &'static str,
    /// How long the client is kept after its last answer, for background work.
    pub linger: Duration,
    /// What the client printed, and the inputs that it asked permission for. The answer is always no.
    pub printed: String,
    pub asked: Vec<Value>,
    rules: Vec<String>,
}

impl Rig {
    pub fn new() -> Result<Self> {
        let script = Arc::default();
        let port = model::serve(Arc::clone(&script))?;
        let allowed = "Bash,Read,Edit,Write,Grep,Glob,Agent,WebFetch,WebSearch";
        let (linger, printed, asked, rules) = Default::default();
        let rig = Self {
            script,
            port,
            cwd: PROJECT.into(),
            allowed,
            linger,
            printed,
            asked,
            rules,
        };
        let trust = json!({ "hasTrustDialogAccepted": true });
        let state = json!({ "hasCompletedOnboarding": true, "customApiKeyResponses": { "approved": ["dummy"] }, "projects": { PROJECT: trust } });
        rig.file(&format!("{HOME}/.claude/.claude.json"), &state.to_string())?;
        rig.file(
            &format!("{HOME}/.gitconfig"),
            "[user]\nname = shop\nemail = shop@example.com\n",
        )?;
        rig.file(
            &format!("{BIN}/dryhook"),
            &spying_on("/tmp/rig/dryhook \"$@\""),
        )?;
        rig.file("README.md", "# Shop\n")?;
        fs::create_dir_all(SPIED)?;
        rig.shell("git init -qb main && git add -A && git commit -qm Start")?;
        Ok(rig)
    }

    /// Writes a file, relative to the project.
    pub fn file(&self, path: &str, text: &str) -> Result<()> {
        let path = Path::new(PROJECT).join(path);
        if path.exists() {
            files::write(&path, text)
        } else {
            files::create(&path, text)
        }
    }

    fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.env_clear().current_dir(&self.cwd).envs([
            ("HOME", HOME),
            ("CLAUDE_CONFIG_DIR", &format!("{HOME}/.claude")),
            ("PATH", &format!("{BIN}:/usr/local/bin:/usr/bin:/bin")),
            ("SHELL", "/bin/bash"),
            (
                "ANTHROPIC_BASE_URL",
                &format!("http://127.0.0.1:{}", self.port),
            ),
            ("ANTHROPIC_API_KEY", "dummy"),
            ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1"),
            ("DISABLE_AUTOUPDATER", "1"),
        ]);
        command
    }

    pub fn shell(&self, line: &str) -> Result<String> {
        let output = self
            .command("sh")
            .args(["-ec", line])
            .stdin(Stdio::null())
            .output()?;
        let [stdout, stderr] = [output.stdout, output.stderr]
            .map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        ensure!(output.status.success(), "`{line}` failed: {stdout}{stderr}");
        Ok(stdout)
    }

    pub fn dryhook(&self, args: &str) -> Result<String> {
        self.shell(&format!("/tmp/rig/dryhook {args}"))
    }

    /// Adds a draft. Its message is `<id>`, by which its firings are known in the hook's replies.
    pub fn rule_in(
        &mut self,
        claude: &str,
        id: &str,
        on: &str,
        action: &str,
        rest: &str,
    ) -> Result<()> {
        self.rules.push(id.into());
        let effect = if action.ends_with(".sh") {
            format!("script = '{action}'")
        } else {
            format!("action = '{action}'\nmessage = '<{id}>'")
        };
        self.file(
            &format!("{claude}/dryhook/{id}.toml"),
            &format!("on = '{on}'\n{effect}\n{rest}\n"),
        )
    }

    pub fn rule(&mut self, id: &str, on: &str, action: &str, rest: &str) -> Result<()> {
        self.rule_in(".claude", id, on, action, rest)
    }

    pub fn export(&self) -> Result<String> {
        self.dryhook("export --yes --min-client 2.1.300")
    }

    /// Scripts a subagent, or a prompt that is sent some other way.
    pub fn answer(&self, prompt: &str, turns: Vec<Turn>) {
        self.script
            .lock()
            .unwrap()
            .turns
            .insert(prompt.into(), turns.into());
    }

    /// One process of the client, which gets the prompts one after the other.
    pub fn session(&mut self, args: &[&str], exchanges: Vec<Exchange>) -> Result<()> {
        self.client(&["/tmp/rig/claude"], args, exchanges)
    }

    pub fn old_session(&mut self, exchanges: Vec<Exchange>) -> Result<()> {
        self.client(&["node", "/tmp/rig/old/cli.js"], &[], exchanges)
    }

    fn client(&mut self, program: &[&str], args: &[&str], exchanges: Vec<Exchange>) -> Result<()> {
        let mut command = self.command(program[0]);
        command.args(&program[1..]).args(args).args([
            "--allowedTools",
            self.allowed,
            "--permission-prompt-tool",
            "stdio",
        ]);
        command.args([
            "-p",
            "--verbose",
            "--input-format",
            "stream-json",
            "--output-format",
            "stream-json",
        ]);
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()?;
        let mut stdin = child.stdin.take().context("no stdin")?;
        let mut lines = BufReader::new(child.stdout.take().context("no stdout")?).lines();
        for (prompt, turns) in exchanges {
            self.answer(prompt, turns);
            writeln!(
                stdin,
                "{}",
                json!({ "type": "user", "message": { "role": "user", "content": prompt } })
            )?;
            loop {
                let line = lines.next().context("the client ended early")??;
                let event: Value = serde_json::from_str(&line)?;
                self.printed += &line;
                if event["type"] == "control_request" {
                    self.asked.push(event["request"]["input"].clone());
                    let refusal = json!({ "subtype": "success", "request_id": event["request_id"], "response": { "behavior": "deny", "message": "No." } });
                    writeln!(
                        stdin,
                        "{}",
                        json!({ "type": "control_response", "response": refusal })
                    )?;
                } else if event["type"] == "result" {
                    break;
                }
            }
        }
        std::thread::sleep(self.linger);
        drop(stdin);
        self.printed.extend(lines.map_while(Result::ok));
        ensure!(child.wait()?.success(), "the client failed");
        Ok(())
    }

    /// Checks which files the calls left, and so which of them ran. A name with `!` must be missing.
    pub fn ran(&self, names: &str) -> Result<()> {
        for name in names.split(' ') {
            let exists = Path::new(PROJECT)
                .join(name.trim_start_matches('!'))
                .exists();
            ensure!(
                exists != name.starts_with('!'),
                "{name}: the file is {}",
                if exists { "there" } else { "missing" }
            );
        }
        Ok(())
    }

    /// Checks whose messages reached the model. An id with `!` must not have.
    pub fn told(&self, ids: &str) -> Result<()> {
        let heard = &self.script.lock().unwrap().heard;
        for id in ids.split(' ') {
            ensure!(
                heard.contains(&format!("<{}>", id.trim_start_matches('!'))) != id.starts_with('!'),
                "{id}: the model was told otherwise"
            );
        }
        Ok(())
    }

    /// Requires that replaying the transcripts gives the firings that happened live, and that each rule fired as
    /// often as expected.
    pub fn agree(&self, expected: &str) -> Result<()> {
        let name = |rule: &str, event: &Value, call: &Value| {
            let event = event.as_str().unwrap_or_default();
            format!(
                "{rule} {event} {}",
                call.as_str()
                    .filter(|_| event != "PostToolBatch")
                    .unwrap_or_default()
            )
        };
        let mut live = Vec::new();
        for input in files::entries(Path::new(SPIED))
            .iter()
            .filter(|path| path.extension().is_none())
        {
            let (payload, reply) = (
                files::read_existing(input)?,
                files::read_existing(&input.with_extension("out"))?,
            );
            let payload: Value = serde_json::from_str(&payload).unwrap_or_default();
            let fired = self
                .rules
                .iter()
                .filter(|id| reply.contains(&format!("<{id}>")));
            live.extend(
                fired.map(|id| name(id, &payload["hook_event_name"], &payload["tool_use_id"])),
            );
        }
        let rows = self.dryhook("replay --all --json --run-scripts")?;
        let rows = rows
            .lines()
            .map(serde_json::from_str)
            .collect::<Result<Vec<Value>, _>>()?;
        let mut replayed: Vec<_> = rows
            .iter()
            .map(|row| {
                name(
                    row["rule"].as_str().unwrap_or_default(),
                    &row["event"],
                    &row["tool_use_id"],
                )
            })
            .collect();
        live.sort();
        replayed.sort();
        ensure!(
            live == replayed,
            "replay and live disagree:\n  live   {live:?}\n  replay {replayed:?}"
        );
        let mut counts: BTreeMap<&str, usize> =
            self.rules.iter().map(|id| (id.as_str(), 0)).collect();
        live.iter().for_each(|firing| {
            *counts
                .entry(firing.split(' ').next().unwrap_or_default())
                .or_default() += 1
        });
        let counts: Vec<String> = self
            .rules
            .iter()
            .map(|id| format!("{id}={}", counts[id.as_str()]))
            .collect();
        ensure!(
            counts.join(" ") == expected,
            "expected {expected}\n     got {}",
            counts.join(" ")
        );
        Ok(())
    }
}
