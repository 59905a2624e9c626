//! The narrowest exception for some firings: one that names the very files or operands that they are about.

use serde_json::{Value, json};

use crate::base::{glob, path, secrets};
use crate::facts::Facts;
use crate::review::groups;
use crate::rule::{Rule, edit};
use crate::shell::UNKNOWN_FOLDER;
use crate::shell::options::Args;

/// A longer list would only copy the recordings.
const MAX_OPERANDS: usize = 8;

/// The globs, and the `[unless]` that has them.
pub fn exception<'a>(
    rule: &Rule,
    firings: impl Iterator<Item = Facts<'a>>,
) -> Option<(Vec<String>, Value)> {
    let (mut key, mut globs) = (None, Vec::new());
    for facts in firings {
        let (own_key, glob) = operand(rule, &facts)?;
        if !globs.contains(&glob) {
            globs.push(glob);
        }
        if *key.get_or_insert(own_key) != own_key || globs.len() > MAX_OPERANDS {
            return None;
        }
    }
    let value = edit::one_or_all(&globs);
    Some((globs, json!({ key?: value })))
}

/// The act's file, or else its first operand after the subcommand. Rule files get committed, so nothing private.
fn operand(rule: &Rule, facts: &Facts) -> Option<(&'static str, String)> {
    let (act, home) = (groups::act(rule, facts), &*facts.event.context.home);
    let (key, text) = match (act.target, act.command) {
        (Some(target), _) if path::below(&target.path, UNKNOWN_FOLDER).is_some() => return None,
        (Some(target), _) => {
            let name = Some(facts.session.project.name(&target.path, home))
                .filter(|name| name != "." && name != "/")?;
            (
                groups::key_of(target.access),
                if name.starts_with("~/") {
                    name
                } else {
                    format!("/{name}")
                },
            )
        }
        (None, Some((_, command))) => {
            let subcommands = groups::name(command).matches(' ').count();
            (
                "args",
                Args::of(&command.words)
                    .operands()
                    .nth(subcommands)?
                    .text
                    .clone(),
            )
        }
        (None, None) => return None,
    };
    let is_private = secrets::mask(&text) != text || (!home.is_empty() && text.contains(home));
    (!is_private).then(|| (key, glob::escape(&text)))
}
