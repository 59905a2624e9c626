//! `dryhook.toml`: extra wrappers, the oldest client in use, and the rules that a user has switched
//! off. A project and a user can each have one.

use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Error, Result, anyhow};

use super::edit;
use super::node::Node;
use super::problem::Problem;
use crate::base::files;
use crate::base::write_turn::{self, WriteTurn};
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
        let mut errors = Vec::new();
        let config = Self::load_sound_parts(places, &mut errors);
        errors.into_iter().next().map_or(Ok(config), Err)
    }

    /// Like `load`, but a mistake costs only its own key, or its own file if that is no TOML.
    pub fn load_sound_parts(places: &Places, errors: &mut Vec<Error>) -> Self {
        let user = Self::read(&Self::user_file(places), errors);
        let project = Self::read(&Self::project_file(places), errors);
        Self {
            wrappers: [user.wrappers, project.wrappers].concat(),
            min_client: project.min_client,
            off: user.off,
        }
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
        let _turn = WriteTurn::in_folder(&places.home, write_turn::PATIENT)?;
        let mut errors = Vec::new();
        let mut off = Self::read(&path, &mut errors).off;
        if let Some(error) = errors.into_iter().next() {
            return Err(error);
        }

        off.retain(|other| other != id);
        if switch == Switch::Off {
            off.push(id.to_owned());
        }

        let before = files::read(&path)?.unwrap_or_default();
        let after = edit::set(&files::plain(&before), "off", &off.into())?;
        files::write(&path, &files::styled_like(&after, &before))
    }

    /// One file's settings; the defaults if there is no such file.
    fn read(path: &Path, errors: &mut Vec<Error>) -> Self {
        let mut config = Self::default();
        match files::read(path) {
            Ok(None) => {}
            Ok(Some(text)) => {
                let text = files::plain(&text);
                if let Err(problem) = config.take_from(&text) {
                    errors.push(anyhow!(problem.located(&path.to_string_lossy(), &text)));
                }
            }
            Err(error) => errors.push(error),
        }
        config
    }

    /// Takes every sound key, and returns the first problem.
    fn take_from(&mut self, text: &str) -> Result<(), Problem> {
        let mut outcome = Ok(());
        for entry in Node::from_toml(text)?.entries()? {
            outcome = outcome.and(self.take(&entry.key, &entry.key_span, &entry.node));
        }
        outcome
    }

    fn take(&mut self, key: &str, key_span: &Range<usize>, node: &Node) -> Result<(), Problem> {
        match key {
            "wrappers" => self.wrappers = string_list(node)?,
            "min_client" => self.min_client = node.each_text(str::parse)?.pop(),
            "off" => self.off = string_list(node)?,
            _ => return Err(Problem::unknown(key_span, "key", key, KEYS)),
        }
        Ok(())
    }
}

/// One string or a list. Unlike a rule's lists it may be empty, as `off` is once every rule is on.
fn string_list(node: &Node) -> Result<Vec<String>, Problem> {
    node.items().iter().map(Node::owned_text).collect()
}
