//! The project that a command or the TUI works in: its folders, its configuration and its rules.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Result, ensure};

use crate::places::Places;
use crate::replay::Loader;
use crate::rule::Rule;
use crate::rule::config::Config;
use crate::rule::drafts::{self, Draft};
use crate::settings::{ScopedRule, export};

#[derive(Clone)]
pub struct Workspace {
    places: Places,
    config: Config,
    /// As they were on opening, since every session that has been read was parsed with them.
    wrappers: Arc<[String]>,
}

impl Workspace {
    /// The workspace of a command typed in the current folder.
    pub fn here() -> Result<Self> {
        Self::open(Places::here()?)
    }

    pub fn open(places: Places) -> Result<Self> {
        let config = Config::load(&places)?;
        Ok(Self {
            wrappers: config.wrappers.clone().into(),
            places,
            config,
        })
    }

    pub fn places(&self) -> &Places {
        &self.places
    }

    pub fn config(&self) -> &Config {
        &self.config
    }

    pub fn wrappers(&self) -> &Arc<[String]> {
        &self.wrappers
    }

    /// Reads both `dryhook.toml` files again.
    pub fn reload_config(&mut self) -> Result<()> {
        self.config = Config::load(&self.places)?;
        Ok(())
    }

    /// A reader of sessions that has read none yet.
    pub fn loader(&self) -> Loader {
        Loader::new(&self.places, &self.wrappers)
    }

    /// The named rule files, or else the drafts, narrowed to the ids. There is at least one.
    pub fn drafts(&self, paths: &[PathBuf], ids: &[String]) -> Result<Vec<Draft>> {
        let found = drafts::pick(drafts::load(paths, &self.places)?, ids)?;
        let default_folder = drafts::project_folder(&self.places);
        ensure!(
            !found.is_empty(),
            "there are no rules in {}; start one with `dryhook new NAME`",
            self.places.show(paths.first().unwrap_or(&default_folder))
        );
        Ok(found)
    }

    /// The rule of each draft, or the first draft's error.
    pub fn rules(&self, drafts: &[Draft]) -> Result<Vec<Arc<Rule>>> {
        drafts
            .iter()
            .map(|draft| draft.rule(&self.places).map(Arc::new))
            .collect()
    }

    /// The rules in every lock that is in force here.
    pub fn installed(&self) -> Result<Vec<ScopedRule>> {
        export::installed(&self.places)
    }
}
