//! `dryhook.toml`: extra wrappers, the oldest client in use, and the rules that a user has switched
//! off. A project and a user can each have one.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};

use super::edit;
use super::node::Node;
use super::problem::Problem;
use crate::base::files;
use crate::places::Places;
use crate::protocol::Version;

pub const FILE: &str = "dryhook.toml";

const KEYS: [&str; 3] = ["wrappers", "min_client", "off"];

/// The position of a user's own switch for a rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Switch {
    On,
    Off,
}

#[derive(Clone, Debug, Default)]
pub struct Config {
    /// Commands that run the command after them, besides those that are built in.
    pub wrappers: Vec<String>,
    /// The oldest Claude Code that exported settings have to work with.
    pub min_client: Option<Version>,
    /// The ids of the rules that are switched off.
    pub off: Vec<String>,
}

impl Config {
    /// Both files' wrappers, the project's `min_client`, and the user's `off`.
    pub fn load(places: &Places) -> Result<Self> {
        let user = Self::read(&Self::user_file(places))?;
        let project = Self::read(&Self::project_file(places))?;
        Ok(Self {
            wrappers: [user.wrappers, project.wrappers].concat(),
            min_client: project.min_client,
            off: user.off,
        })
    }

    pub fn user_file(places: &Places) -> PathBuf {
        places.claude.join(FILE)
    }

    pub fn project_file(places: &Places) -> PathBuf {
        places.project_claude().join(FILE)
    }

    /// Switches a rule off, or on again, for this user alone. The live hook obeys at once.
    pub fn switch(places: &Places, id: &str, switch: Switch) -> Result<()> {
        let path = Self::user_file(places);
        let mut off = Self::read(&path)?.off;
        off.retain(|other| other != id);
        if switch == Switch::Off {
            off.push(id.to_owned());
        }

        let before = files::read(&path)?.unwrap_or_default();
        let after = edit::set(&files::plain(&before), "off", &off.into())?;
        files::write(&path, &files::styled_like(&after, &before))
    }

    /// One file's settings; the defaults if there is no such file.
    fn read(path: &Path) -> Result<Self> {
        let Some(text) = files::read(path)? else {
            return Ok(Self::default());
        };
        let text = files::plain(&text);
        Self::parse(&text)
            .map_err(|problem| anyhow!(problem.located(&path.to_string_lossy(), &text)))
    }

    fn parse(text: &str) -> Result<Self, Problem> {
        let mut config = Self::default();
        for entry in Node::from_toml(text)?.entries()? {
            match entry.key.as_str() {
                "wrappers" => config.wrappers = string_list(&entry.node)?,
                "min_client" => config.min_client = entry.node.each_text(str::parse)?.pop(),
                "off" => config.off = string_list(&entry.node)?,
                key => return Err(Problem::unknown(&entry.key_span, "key", key, KEYS)),
            }
        }
        Ok(config)
    }
}

/// One string or a list. Unlike a rule's lists it may be empty, as `off` is once every rule is on.
fn string_list(node: &Node) -> Result<Vec<String>, Problem> {
    node.items().iter().map(Node::owned_text).collect()
}
