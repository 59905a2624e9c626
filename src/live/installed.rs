//! The rules that the live hook enforces: those of every lock in force, each once.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::UNIX_EPOCH;

use super::troubles::Troubles;
use crate::base::hash;
use crate::places::Places;
use crate::rule::Rule;
use crate::rule::config::Config;
use crate::settings::{Lock, LockedRule, ScopeFiles};

pub struct InstalledRule {
    pub rule: Rule,
    /// It only logs what it would do.
    pub shadow: bool,
}

pub struct Installation {
    pub rules: Vec<InstalledRule>,
    pub wrappers: Arc<[String]>,
    locks: Vec<PathBuf>,
}

impl Installation {
    pub fn load(places: &Places, troubles: &mut Troubles) -> Self {
        let config = troubles.attempt(Config::load(places)).unwrap_or_default();
        let mut installation = Self {
            rules: Vec::new(),
            wrappers: config.wrappers.into(),
            locks: Vec::new(),
        };

        for files in ScopeFiles::in_force(places) {
            let Some(lock) = troubles.attempt(Lock::in_force(&files)).flatten() else {
                continue;
            };
            installation.locks.push(files.lock);
            for locked in lock.rules {
                if !config.off.contains(&locked.id) {
                    installation.add(locked, troubles);
                }
            }
        }

        // Claude Code runs a script without conditions itself, unless that is only to be logged.
        let rules = &mut installation.rules;
        rules.retain(|installed| installed.shadow || installed.rule.plain_script().is_none());
        installation
    }

    /// A rule that several scopes have is enforced if any of them enforces it.
    fn add(&mut self, locked: LockedRule, troubles: &mut Troubles) {
        let shadow = locked.shadow;
        let mut others = self.rules.iter_mut();
        let same = others.find(|other| other.rule.id == locked.id && locked.is(&other.rule));
        if let Some(same) = same {
            same.shadow &= shadow;
        } else if let Some(rule) = troubles.attempt(locked.into_rule()) {
            self.rules.push(InstalledRule { rule, shadow });
        }
    }

    /// The rules whose verdicts depend on earlier events.
    pub fn remembering(&self) -> Vec<&Rule> {
        let rules = self.rules.iter().map(|installed| &installed.rule);
        rules.filter(|rule| rule.has_memory()).collect()
    }

    /// Changes whenever a lock or the user's switches are written.
    pub fn stamp(&self, places: &Places) -> u64 {
        let mut stamp = 0;
        for file in self.locks.iter().chain([&Config::user_file(places)]) {
            if let Ok(written) = file.metadata().and_then(|metadata| metadata.modified())
                && let Ok(time) = written.duration_since(UNIX_EPOCH)
            {
                stamp = hash::mix(stamp, time.as_nanos() as u64);
            }
        }
        stamp
    }
}
