//! One isolated project, with dryhook, the real client and the scripted model.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::thread;
use std::time::Duration;

use anyhow::{Result, ensure};
use dryhook::base::files;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::client::{Client, UserView};
use crate::isolation::{BIN, CLIENT, DRYHOOK, HOME, OLD_CLIENT, PROJECT};
use crate::model::Model;
use crate::spy;
use crate::turn::Turn;

/// Something to do in a rig of its own.
pub struct Scenario {
    pub name: &'static str,
    pub play: fn(&mut Rig) -> Result<()>,
}

impl Scenario {
    pub const fn new(name: &'static str, play: fn(&mut Rig) -> Result<()>) -> Self {
        Self { name, play }
    }
}

/// A prompt, and the turns that answer it.
#[derive(Clone, Serialize, Deserialize)]
pub struct Exchange {
    /// What an editor sends ahead of the typed words.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ide_block: Option<String>,
    pub prompt: String,
    pub turns: Vec<Turn>,
}

pub fn exchange(prompt: &str, turns: impl Into<Vec<Turn>>) -> Exchange {
    Exchange {
        ide_block: None,
        prompt: prompt.into(),
        turns: turns.into(),
    }
}

/// The message of the rule with this id. Its firings are known by it wherever they show.
pub fn tag(id: &str) -> String {
    format!("<{id}>")
}

pub struct Rig {
    pub model: Model,
    pub user: UserView,
    /// Where dryhook and the client are started.
    pub cwd: PathBuf,
    /// The tools that need no permission.
    pub allowed_tools: &'static str,
    /// How long the client is kept after its last answer, for background work.
    pub linger: Duration,
    rule_ids: Vec<String>,
}

impl Rig {
    /// A rig around what an earlier run left.
    pub fn in_existing_project() -> Result<Self> {
        Ok(Self {
            model: Model::start()?,
            user: UserView::default(),
            cwd: PROJECT.into(),
            allowed_tools: "Bash,Read,Edit,Write,Grep,Glob,Agent,WebFetch,WebSearch",
            linger: Duration::ZERO,
            rule_ids: Vec::new(),
        })
    }

    /// A git repository with one commit, and a home in which the client has nothing to ask.
    pub fn new() -> Result<Self> {
        let rig = Self::in_existing_project()?;
        let client_state = json!({
            "hasCompletedOnboarding": true,
            "customApiKeyResponses": { "approved": ["dummy"] },
            "projects": { PROJECT: { "hasTrustDialogAccepted": true } },
        });
        rig.file(
            &format!("{HOME}/.claude/.claude.json"),
            &client_state.to_string(),
        )?;

        spy::start()?;
        let spied_dryhook = spy::around(&format!("{DRYHOOK} \"$@\""));
        rig.file(&format!("{BIN}/dryhook"), &spied_dryhook)?;

        let identity = "[user]\nname = shop\nemail = shop@example.com\n";
        rig.file(&format!("{HOME}/.gitconfig"), identity)?;
        rig.file("README.md", "# Shop\n")?;
        rig.shell("git init -qb main && git add -A && git commit -qm Start")?;
        Ok(rig)
    }

    /// Writes a file, relative to the project. A new script becomes executable.
    pub fn file(&self, path: &str, text: &str) -> Result<()> {
        let path = Path::new(PROJECT).join(path);
        if path.exists() {
            files::write(&path, text)
        } else {
            files::create(&path, text)
        }
    }

    /// Runs a line that must succeed, and returns its stdout.
    pub fn shell(&self, line: &str) -> Result<String> {
        let output = self
            .command("sh")
            .args(["-ec", line])
            .stdin(Stdio::null())
            .output()?;

        let stdout = String::from_utf8_lossy(&output.stdout);
        let stderr = String::from_utf8_lossy(&output.stderr);
        ensure!(output.status.success(), "`{line}` failed: {stdout}{stderr}");
        Ok(stdout.into_owned())
    }

    /// Runs dryhook past the spy, which is there for hooks alone.
    pub fn dryhook(&self, args: &str) -> Result<String> {
        self.shell(&format!("{DRYHOOK} {args}"))
    }

    /// Adds a draft to the project. `rest` is the TOML after its event, action and message.
    pub fn rule(&mut self, id: &str, on: &str, action: &str, rest: &str) -> Result<()> {
        self.add_draft(PROJECT, id, &action_rule(id, on, action, rest))
    }

    /// Like `rule`, in the user's own Claude folder.
    pub fn user_rule(&mut self, id: &str, on: &str, action: &str, rest: &str) -> Result<()> {
        self.add_draft(HOME, id, &action_rule(id, on, action, rest))
    }

    /// Adds a draft on PreToolUse that runs the script, which must answer with the rule's `tag`.
    pub fn script_rule(&mut self, id: &str, script: &str, rest: &str) -> Result<()> {
        self.file(&format!(".claude/dryhook/{id}.sh"), script)?;
        let text = format!("on = 'PreToolUse'\nscript = '{id}.sh'\n{rest}\n");
        self.add_draft(PROJECT, id, &text)
    }

    /// In the order in which the rules were added.
    pub fn rule_ids(&self) -> &[String] {
        &self.rule_ids
    }

    /// Installs the project's drafts, on whatever events they need.
    pub fn export(&self) -> Result<String> {
        self.dryhook("export --yes --min-client 2.1.300")
    }

    /// Scripts a subagent, by the prompt that it is given.
    pub fn answer(&self, prompt: &str, turns: impl Into<Vec<Turn>>) {
        self.model.script(prompt, turns.into());
    }

    /// A session of one prompt, whose words do not matter.
    pub fn work(&mut self, turns: impl Into<Vec<Turn>>) -> Result<()> {
        self.session(&[], [exchange("Go.", turns)])
    }

    /// One process of the client, which gets the prompts one after the other.
    pub fn session(&mut self, args: &[&str], exchanges: impl Into<Vec<Exchange>>) -> Result<()> {
        let mut command = self.command(CLIENT);
        command.args(args);
        self.converse(command, exchanges.into())
    }

    /// Like `work`, with the old client.
    pub fn work_with_old_client(&mut self, turns: impl Into<Vec<Turn>>) -> Result<()> {
        let mut command = self.command("node");
        command.arg(format!("{OLD_CLIENT}/cli.js"));
        self.converse(command, vec![exchange("Go.", turns)])
    }

    fn converse(&mut self, command: Command, exchanges: Vec<Exchange>) -> Result<()> {
        let mut client = Client::start(command, self.allowed_tools, &mut self.user)?;
        for exchange in exchanges {
            self.model.script(&exchange.prompt, exchange.turns);
            client.prompt(exchange.ide_block.as_deref(), &exchange.prompt)?;
        }

        thread::sleep(self.linger);
        client.finish()
    }

    fn add_draft(&mut self, root: &str, id: &str, text: &str) -> Result<()> {
        self.rule_ids.push(id.into());
        self.file(&format!("{root}/.claude/dryhook/{id}.toml"), text)
    }

    /// A program in the rig, with nothing of the machine's environment.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let model_url = format!("http://127.0.0.1:{}", self.model.port);
        let mut command = Command::new(program);
        command
            .current_dir(&self.cwd)
            .env_clear()
            .env("HOME", HOME)
            .env("CLAUDE_CONFIG_DIR", format!("{HOME}/.claude"))
            .env("PATH", format!("{BIN}:/usr/local/bin:/usr/bin:/bin"))
            .env("SHELL", "/bin/bash")
            .env("ANTHROPIC_BASE_URL", model_url)
            .env("ANTHROPIC_API_KEY", "dummy")
            .env("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1")
            .env("DISABLE_AUTOUPDATER", "1");
        command
    }
}

pub fn action_rule(id: &str, on: &str, action: &str, rest: &str) -> String {
    let message = tag(id);
    format!("on = '{on}'\naction = '{action}'\nmessage = '{message}'\n{rest}\n")
}
