//! The narrowest exception for some firings: one that names the very files or operands that they
//! are about.

use crate::base::{glob, path, secrets};
use crate::facts::Facts;
use crate::review::acts;
use crate::review::conditions::{ConditionSet, file_key};
use crate::rule::{ConditionKey, Rule, edit};
use crate::shell::options::Args;
use crate::shell::{Command, Target, UNKNOWN_FOLDER};

/// A longer list would only copy the recordings.
const MAX_OPERANDS: usize = 8;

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

    pub fn conditions(&self) -> ConditionSet {
        ConditionSet::of(self.key, edit::one_or_all(&self.globs))
    }
}

/// The file of the act that the rule is about, or else the first operand of its command.
fn operand(rule: &Rule, facts: &Facts) -> Option<NamedOperand> {
    let act = acts::act(rule, facts);
    let operand = match act.target {
        Some(target) => file_operand(target, facts)?,
        None => command_operand(act.command?.1)?,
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

fn file_operand(target: &Target, facts: &Facts) -> Option<NamedOperand> {
    if path::below(&target.path, UNKNOWN_FOLDER).is_some() {
        return None;
    }
    let home = &facts.event.context.home;
    let name = facts.session.project.name(&target.path, home);
    // An exception for a root would excuse everything below it.
    if name == "." || name == "/" {
        return None;
    }

    // One more slash ties a name to the project root, and an absolute path to the system's.
    let text = if name.starts_with("~/") {
        name
    } else {
        format!("/{name}")
    };
    Some(NamedOperand {
        key: file_key(target.access),
        text,
    })
}

fn command_operand(command: &Command) -> Option<NamedOperand> {
    let subcommands = acts::subcommand_count(&acts::command_name(command));
    let word = Args::of(&command.words).operands().nth(subcommands)?;
    Some(NamedOperand {
        key: ConditionKey::Args,
        text: word.text.clone(),
    })
}
