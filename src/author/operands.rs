//! Exceptions for some firings, which name the very files or operands that they are about, or the
//! folders that those share.

use std::collections::BTreeMap;

use crate::base::{glob, secrets};
use crate::facts::Facts;
use crate::review::acts;
use crate::review::conditions::{ConditionSet, file_key};
use crate::review::shape::{self, TEMPORARY_FOLDER};
use crate::rule::{ConditionKey, Rule, edit};
use crate::shell::options::Args;
use crate::shell::{Command, Target};

/// A longer list would only copy the recordings.
const MAX_OPERANDS: usize = 8;
/// So many firings in one folder speak for the whole folder.
const FIRINGS_FOR_A_FOLDER: usize = 3;

/// One condition that lists what some firings are about.
pub struct OperandException {
    key: ConditionKey,
    pub globs: Vec<String>,
}

/// What one firing is about, and the condition that can name it.
struct NamedOperand {
    key: ConditionKey,
    text: String,
}

impl OperandException {
    /// `None` if there is no firing, or if one short condition cannot name them all.
    pub fn of<'a>(rule: &Rule, mut firings: impl Iterator<Item = Facts<'a>>) -> Option<Self> {
        let first = operand(rule, &firings.next()?)?;
        let mut globs = vec![glob::escape(&first.text)];

        for facts in firings {
            let operand = operand(rule, &facts)?;
            let glob = glob::escape(&operand.text);
            if !globs.contains(&glob) {
                globs.push(glob);
            }
            if operand.key != first.key || globs.len() > MAX_OPERANDS {
                return None;
            }
        }
        Some(Self {
            key: first.key,
            globs,
        })
    }

    /// Like `of`, but with a folder in place of the files that it has several of. `None` if there
    /// is no such folder.
    pub fn of_folders<'a>(rule: &Rule, firings: impl Iterator<Item = Facts<'a>>) -> Option<Self> {
        let files: Vec<NamedOperand> = firings
            .filter_map(|facts| operand(rule, &facts))
            .filter(|operand| operand.key != ConditionKey::Args)
            .collect();
        let mut by_top: BTreeMap<&str, Vec<&NamedOperand>> = BTreeMap::new();
        for file in &files {
            by_top
                .entry(shape::top_folder(&file.text))
                .or_default()
                .push(file);
        }

        let mut key = None;
        let mut globs = Vec::new();
        for (top, files) in by_top {
            let names: Vec<&str> = files.iter().map(|file| file.text.as_str()).collect();
            if let Some(folder) = shared_folder(top, &names)
                && *key.get_or_insert(files[0].key) == files[0].key
            {
                globs.push(glob::escape(folder));
            }
        }
        Some(Self { key: key?, globs })
    }

    pub fn conditions(&self) -> ConditionSet {
        ConditionSet::of(self.key, edit::one_or_all(&self.globs))
    }
}

/// The deepest folder with all these files, which lie in `top`, if they are enough to speak for it.
fn shared_folder<'a>(top: &'a str, files: &[&'a str]) -> Option<&'a str> {
    if files.len() < FIRINGS_FOR_A_FOLDER || !top.ends_with('/') {
        return None;
    }
    // The folders in there have other names next time.
    if top == TEMPORARY_FOLDER {
        return Some(top);
    }
    let first = files[0];
    if files.iter().all(|file| *file == first) {
        return None;
    }
    first
        .rmatch_indices('/')
        .map(|(slash, _)| &first[..=slash])
        .find(|folder| files.iter().all(|file| file.starts_with(folder)))
}

/// The file of the act that the rule is about, or else the first operand of its command.
fn operand(rule: &Rule, facts: &Facts) -> Option<NamedOperand> {
    let act = acts::act(rule, facts);
    let operand = match (act.named, act.target) {
        (Some(named), _) => file_operand(ConditionKey::Names, named, facts)?,
        (None, Some(target)) => file_operand(file_key(target.access), target, facts)?,
        (None, None) => command_operand(act.command?.1)?,
    };

    // Rule files get committed, so an exception names nothing private.
    let home = &*facts.event.context.home;
    let has_secret = !secrets::known(&operand.text).is_empty();
    let has_home = !home.is_empty() && operand.text.contains(home);
    if has_secret || has_home {
        return None;
    }
    Some(operand)
}

fn file_operand(key: ConditionKey, target: &Target, facts: &Facts) -> Option<NamedOperand> {
    let text = shape::anchored_name(target, facts)?;
    Some(NamedOperand { key, text })
}

fn command_operand(command: &Command) -> Option<NamedOperand> {
    let subcommands = acts::subcommand_count(&acts::command_name(command));
    let word = Args::of(&command.words).operands().nth(subcommands)?;
    Some(NamedOperand {
        key: ConditionKey::Args,
        text: word.text.clone(),
    })
}
