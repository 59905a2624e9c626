//! Works out what earlier exports did, when the lock that should say so is damaged or gone.

use std::sync::Arc;

use anyhow::Result;
use serde::Deserialize;

use super::live_command::is_registered;
use super::lock::{Lock, LockedRule};
use super::scope::Scope;
use crate::base::files;
use crate::places::Places;
use crate::rule::Rule;
use crate::rule::drafts::{self, Draft};

/// How the command of a script in the project's or the user's drafts folder names that folder.
const DRAFTS_FOLDERS: [&str; 2] = [".claude/dryhook/", ".claude}\"/dryhook/"];

/// A scope's lock, or what is left of it.
pub struct RecoveredLock {
    pub lock: Lock,
    pub condition: LockCondition,
}

#[derive(Clone, Copy, PartialEq)]
pub enum LockCondition {
    /// It was read, or nothing shows that there ever was one.
    Sound,
    /// The settings start the live hook, but there is no lock.
    Missing,
    Damaged,
}

impl RecoveredLock {
    pub fn of(scope: Scope, places: &Places) -> Result<Self> {
        let paths = scope.files(places);
        let (lock, condition) = match Lock::read(&paths.lock) {
            Ok(Some(lock)) => (lock, LockCondition::Sound),
            Ok(None) if files::read(&paths.settings)?.is_some_and(|text| is_registered(&text)) => {
                (Lock::default(), LockCondition::Missing)
            }
            Ok(None) => (Lock::default(), LockCondition::Sound),
            Err(error) => {
                let text = files::read_existing(&paths.lock)?;
                if Lock::is_newer(&text) {
                    return Err(error);
                }
                (salvage(&text), LockCondition::Damaged)
            }
        };
        Ok(Self { lock, condition })
    }

    /// Takes entries that are just like those of these rules for dryhook's own. With a sound lock,
    /// that holds only for scripts among the drafts: the user may have registered any other.
    pub fn claim(&mut self, rules: &[Arc<Rule>]) {
        for locked in rules.iter().map(|rule| LockedRule::of(rule)) {
            let is_among_drafts = locked.command.as_deref().is_some_and(runs_draft_script);
            if is_among_drafts || self.condition != LockCondition::Sound {
                self.lock.unlisted.push(locked);
            }
        }
    }

    /// Claims the entries of every draft that can be read.
    pub fn claim_drafts(&mut self, places: &Places) {
        let drafts = drafts::files(&[], places).into_iter().flat_map(Draft::read);
        let rules = drafts.flat_map(|draft| draft.parse(places));
        self.claim(&rules.map(Arc::new).collect::<Vec<_>>());
    }
}

/// Whether a hook's command names a file in a folder of drafts.
pub fn runs_draft_script(command: &str) -> bool {
    DRAFTS_FOLDERS.iter().any(|folder| command.contains(folder))
}

/// All that can still be read of a damaged lock. Of a merge conflict, that is both sides.
fn salvage(text: &str) -> Lock {
    let mut lock = Lock::default();
    for side in sides_of_conflicts(files::without_bom(text)) {
        if let Ok(whole) = serde_json::from_str::<Lock>(&side) {
            lock.created.extend(whole.created);
            lock.relays_project |= whole.relays_project;
            lock.codex = lock.codex.or(whole.codex);
        }
        for locked in rules_within(&side) {
            match lock.get(&locked.id) {
                None => lock.rules.push(locked),
                Some(known) if *known != locked => lock.unlisted.push(locked),
                Some(_) => {}
            }
        }
    }
    lock
}

/// The text as each side of git's conflict markers has it.
fn sides_of_conflicts(text: &str) -> [String; 2] {
    let mut sides = [String::new(), String::new()];
    let mut receivers = 0..2;
    for line in text.split_inclusive('\n') {
        match line.get(..7) {
            Some("<<<<<<<") => receivers = 0..1,
            Some("|||||||") => receivers = 0..0,
            Some("=======") => receivers = 1..2,
            Some(">>>>>>>") => receivers = 0..2,
            _ => {
                for side in &mut sides[receivers.clone()] {
                    side.push_str(line);
                }
            }
        }
    }
    sides
}

/// Each object in the text that is a whole locked rule, whatever stands around it.
fn rules_within(text: &str) -> Vec<LockedRule> {
    let mut rules = Vec::new();
    for (start, _) in text.match_indices('{') {
        let mut reader = serde_json::Deserializer::from_str(&text[start..]);
        rules.extend(LockedRule::deserialize(&mut reader));
    }
    rules
}

#[cfg(test)]
mod tests {
    use super::*;

    /// In the text, `A` and `B` stand for whole rules.
    #[track_caller]
    fn check(text: &str, expected: &[&str]) {
        let text = text
            .replace('A', r#"{"id": "a", "rule": {}}"#)
            .replace('B', r#"{"id": "b", "rule": {}}"#);
        let lock = salvage(&text);
        let ids: Vec<&str> = lock.rules.iter().map(|locked| &*locked.id).collect();
        assert_eq!(ids, expected);
    }

    #[test]
    fn every_whole_rule_is_salvaged() {
        check("", &[]);
        check(r#"{"rules": [A, {"id": "cut"#, &["a"]);
        check("[\n<<<<<<< x\nA\n=======\nB\n>>>>>>> y\n]", &["a", "b"]);
        check("<<<<<<< x\nA\n||||||| z\nB\n=======\n>>>>>>> y\n", &["a"]);
    }
}
