//! `dryhook.toml`: extra wrappers, the oldest client in use, and the rules that a user has switched off.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};

use super::Problem;
use super::node::Node;
use crate::base::files;
use crate::places::Places;
use crate::protocol::Version;

pub const FILE: &str = "dryhook.toml";

/// The position of a user's own switch for a rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Switch {
    On,
    Off,
}

#[derive(Clone, Debug, Default)]
pub struct Config {
    pub wrappers: Vec<String>,
    pub min_client: Option<Version>,
    pub off: Vec<String>,
}

impl Config {
    /// Both files' wrappers, the project's `min_client`, and the user's `off`.
    pub fn load(places: &Places) -> Result<Self> {
        let (user, project) = (
            Self::read(&Self::user_file(places))?,
            Self::read(&Self::project_file(places))?,
        );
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

    fn read(path: &Path) -> Result<Self> {
        let Some(text) = files::read(path)?.map(|text| files::plain(&text)) else {
            return Ok(Self::default());
        };
        Self::parse(&text)
            .map_err(|problem| anyhow!(problem.located(&path.to_string_lossy(), &text)))
    }

    fn parse(text: &str) -> Result<Self, Problem> {
        let mut config = Self::default();
        for entry in Node::from_toml(text)?.entries()? {
            let texts = || {
                entry
                    .node
                    .items()
                    .iter()
                    .map(|item| item.text().map(String::from))
                    .collect::<Result<_, _>>()
            };
            match entry.key.as_str() {
                "wrappers" => config.wrappers = texts()?,
                "off" => config.off = texts()?,
                "min_client" => config.min_client = entry.node.texts(str::parse)?.pop(),
                key => {
                    return Err(Problem::unknown(
                        &entry.key_span,
                        "key",
                        key,
                        ["wrappers", "min_client", "off"],
                    ));
                }
            }
        }
        Ok(config)
    }

    /// Switches a rule off, or on again, for this user alone. The live hook obeys at once.
    pub fn switch(places: &Places, id: &str, switch: Switch) -> Result<()> {
        let path = Self::user_file(places);
        let mut off = Self::read(&path)?.off;
        off.retain(|other| other != id);
        off.extend((switch == Switch::Off).then(|| id.to_owned()));
        let before = files::read(&path)?.unwrap_or_default();
        files::write(
            &path,
            &files::styled_like(
                &super::edit::set(&files::plain(&before), "off", &off.into())?,
                &before,
            ),
        )
    }
}
