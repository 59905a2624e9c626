//! Everything that one random run does, as data, so that it can be shrunk and kept.

use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::dice::Dice;
use super::{rules, sessions};
use crate::isolation::PROJECT;
use crate::rig::{Exchange, Rig};
use crate::turn::Turn;

const SESSION: &str = "00000000-0000-4000-8000-000000000001";
/// Two branches, and a repository of its own in `vendor`.
const SET_UP: &str = "mkdir -p src/lib docs vendor
    echo 1 > a.py; echo 1 > src/a.py; echo 1 > src/lib/a.py; echo 1 > docs/b.md
    echo '{\"cells\": [], \"metadata\": {}, \"nbformat\": 4, \"nbformat_minor\": 5}' > n.ipynb
    echo vendor > .gitignore; git init -qb main vendor; git -C vendor commit -qm Start --allow-empty
    git add -A; git commit -qm Files; git branch feat";
/// Long enough for the plans' background work to end and be announced.
const LINGER: Duration = Duration::from_millis(2500);

#[derive(Clone, Serialize, Deserialize)]
pub struct Plan {
    pub rules: Vec<PlannedRule>,
    pub start: Start,
    pub processes: Vec<Process>,
    /// What each subagent does, by the prompt that it is given.
    pub subagents: Vec<Exchange>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct PlannedRule {
    pub id: String,
    pub on: String,
    pub action: String,
    /// The TOML after its event, action and message.
    pub rest: String,
}

/// Where the client is started, and where the rules are installed.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Start {
    Root,
    /// In a subfolder, where only local scope reaches.
    SubfolderWithLocalScope,
    SubfolderWithProjectScope,
    /// With `--worktree`, after the rules were committed.
    Worktree,
}

/// One run of the client.
#[derive(Clone, Serialize, Deserialize)]
pub struct Process {
    /// Only a later process can fork. One that does not resumes the first session.
    pub forks: bool,
    pub args: Vec<String>,
    pub exchanges: Vec<Exchange>,
}

impl Plan {
    pub fn of(seed: u64) -> Self {
        let mut dice = Dice::new(seed);
        let rules = rules::generate(seed, &mut dice);
        Self {
            rules,
            ..sessions::generate(&mut dice)
        }
    }

    pub fn play(&self, rig: &mut Rig) -> Result<()> {
        rig.allowed_tools = sessions::TOOLS;
        rig.shell(SET_UP)?;
        self.install(rig)?;

        for subagent in &self.subagents {
            rig.answer(&subagent.prompt, subagent.turns.clone());
        }
        for (index, process) in self.processes.iter().enumerate() {
            let mut args: Vec<&str> = process.args.iter().map(String::as_str).collect();
            args.extend(self.session_args(index));

            let mut turns = process.exchanges.iter().flat_map(|one| &one.turns);
            let has_background_work = turns.any(Turn::starts_background_work);
            rig.linger = LINGER * u32::from(has_background_work);
            rig.session(&args, process.exchanges.clone())?;
        }
        Ok(())
    }

    fn install(&self, rig: &mut Rig) -> Result<()> {
        for rule in &self.rules {
            rig.rule(&rule.id, &rule.on, &rule.action, &rule.rest)?;
        }
        match self.start {
            Start::SubfolderWithLocalScope => rig.dryhook("export --yes --scope local")?,
            _ => rig.export()?,
        };

        match self.start {
            Start::Root => {}
            Start::SubfolderWithLocalScope | Start::SubfolderWithProjectScope => {
                rig.cwd = Path::new(PROJECT).join("src");
            }
            Start::Worktree => {
                rig.shell("git add -A; git commit -qm Rules; git branch -f feat")?;
            }
        }
        Ok(())
    }

    fn session_args(&self, index: usize) -> Vec<&'static str> {
        match (index, self.start) {
            (0, Start::Worktree) => vec!["--session-id", SESSION, "--worktree", "task"],
            (0, _) => vec!["--session-id", SESSION],
            _ if self.processes[index].forks => vec!["--resume", SESSION, "--fork-session"],
            _ => vec!["--resume", SESSION],
        }
    }
}
